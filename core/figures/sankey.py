"""Where the samples of each class of one labelling go in another. A click on a ribbon selects its samples."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.subtypes.agreement import cross_tab
from ..views.view import Condition
from .base import ALONE, MUTED, SHOWS_SELECTION, Figure, Links, faded, figure
from .labels import BARE_AXIS, room_for, shortened

GAPS = 0.22  # the share of the height that lies between the classes
BAR = 0.025
ALONG = np.linspace(0, 1, 17)
EASED = (1 - np.cos(np.pi * ALONG)) / 2


def sankey(left: pd.Series, right: pd.Series, left_title: str, right_title: str, links: Links = ALONE) -> Figure:
    """Drawn from plain shapes, since Plotly's own Sankey reorders the classes. A selection darkens its share."""
    counts = cross_tab(left, right)
    total = counts.to_numpy().sum()
    flows = counts.to_numpy() / total * (1 - GAPS)
    chosen = None if links.selected is None else cross_tab(left.where(links.selected), right).to_numpy()
    left_tops, right_tops = _tops(flows.sum(axis=1)), _tops(flows.sum(axis=0))
    starts = left_tops[:, None] + flows.cumsum(axis=1) - flows
    ends = right_tops + flows.cumsum(axis=0) - flows
    shades, from_left, from_right = links.colours(left), links.conditions(left), links.conditions(right)

    traces, handles = [], []
    for row, column in zip(*np.nonzero(flows), strict=True):
        source, target, count = counts.index[row], counts.columns[column], counts.iat[row, column]
        top, width = starts[row, column] + EASED * (ends[row, column] - starts[row, column]), flows[row, column]
        traces.append(_ribbon(top, width, faded(shades[source], 0.45 if chosen is None else 0.15)))
        if chosen is not None and chosen[row, column]:
            traces.append(_ribbon(top, width * chosen[row, column] / count, faded(shades[source], 0.8)))
        across = np.linspace(0, width, int(width / 0.08) + 3)[1:-1]  # Plotly answers the pointer only near a point
        handles.append({
            "type": "scatter", "mode": "none", "x": np.tile(ALONG[1:-1], len(across)).round(3),
            "y": (top[1:-1] + across[:, None]).ravel().round(3),
            "hovertemplate": f"{escape(source)} → {escape(target)}: {count:,}<extra></extra>",
            "meta": {"conditions": _both(from_left[source], from_right[target])} if from_left else {},
        })  # fmt: skip

    sides = (
        (left, counts.sum(axis=1), left_tops, -BAR, left_title, "left", "yaxis"),
        (right, counts.sum(axis=0), right_tops, 1, right_title, "right", "yaxis2"),
    )
    layout: dict[str, Any] = {"annotations": [], "meta": dict(SHOWS_SELECTION)}
    for groups, sizes, tops, x, title, side, name in sides:
        heights, present = sizes.to_numpy() / total * (1 - GAPS), sizes.to_numpy() > 0
        traces.append({
            "type": "bar", "x": [x + BAR / 2] * len(sizes), "base": tops, "y": heights, "width": BAR,
            "marker": {"color": [links.colours(groups)[level] for level in sizes.index]},
            "yaxis": name.replace("axis", ""), "hoverinfo": "skip",
        })  # fmt: skip
        layout[name] = {
            "range": [1.01, -0.01], "side": side, "tickvals": (tops + heights / 2)[present],
            "ticktext": [f"{shortened(level, 18, sizes.index)} ({size:,})" for level, size in sizes[present].items()],
            "automargin": side, **BARE_AXIS, **({"overlaying": "y"} if side == "right" else {}),
        }  # fmt: skip
        corner = {"xref": "paper", "yref": "paper", "x": int(side == "right"), "y": 1, "yanchor": "bottom"}
        layout["annotations"].append(
            {"text": shortened(title, 30), "xanchor": side, "font": {"color": MUTED}, **corner}
        )
    xaxis = {"range": [-BAR - 0.01, 1 + BAR + 0.01], "visible": False, "fixedrange": True}
    margin = {"l": room_for(layout["yaxis"]["ticktext"]), "r": room_for(layout["yaxis2"]["ticktext"]), "t": 24, "b": 8}
    return figure([*traces, *handles], xaxis=xaxis, barmode="overlay", showlegend=False, margin=margin, **layout)


def _both(first: Condition, second: Condition) -> list[Condition]:
    """Two lists of samples become one, so that a ribbon carries no ids but its own."""
    if first.column != second.column:
        return [first, second]
    shared = tuple(sorted(map(str, set(first.values or ()).intersection(second.values or ()))))
    return [Condition(column=first.column, values=shared, label=first.label and f"{first.label} and {second.label}")]


def _tops(heights: np.ndarray) -> np.ndarray:
    present = heights > 0
    if present.sum() == 1:
        return np.full(len(heights), GAPS / 2)
    spaced = heights + present * GAPS / (present.sum() - 1)
    return spaced.cumsum() - spaced


def _ribbon(top: np.ndarray, width: float, shade: str) -> dict[str, Any]:
    return {
        "type": "scatter", "mode": "none", "fill": "toself", "fillcolor": shade, "hoverinfo": "skip",
        "x": np.append(ALONG, ALONG[::-1]), "y": np.append(top, top[::-1] + width).round(4),
    }  # fmt: skip
