"""Stacked histograms on a shared axis. They show the selection, and a brush makes one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .base import ALONE, MUTED, SHOWS_SELECTION, Figure, Links, axis, faded, figure

INSIDE_RIGHT = {"xref": "paper", "yref": "paper", "x": 1, "xanchor": "right", "yanchor": "top"}
ALONG_THE_LEFT = INSIDE_RIGHT | {
    "x": 0,
    "y": 0.5,
    "xanchor": "left",
    "yanchor": "middle",
    "xshift": -46,
    "textangle": -90,
}


def histograms(
    values: pd.DataFrame,
    shades: Mapping[str, str],
    x_title: str,
    span: tuple[float, float] = (0, 1),
    bins: int = 100,
    titles: Mapping[str, str] | None = None,
    links: Links = ALONE,
    **layout: Any,
) -> Figure:
    """One histogram per column in `shades`, top to bottom on the axes y, y2, y3... `titles` renames the columns."""
    edges = np.linspace(*span, bins + 1)
    every = np.ones(len(values), dtype=bool)
    chosen = None if links.selected is None else links.selected.reindex(values.index, fill_value=False).to_numpy()
    traces, axes, labels = [], {}, []
    for place, (key, shade) in enumerate(shades.items()):
        column, suffix = values[key].to_numpy(dtype=float), str(place + 1) if place else ""
        layers = [(every, shade)] if chosen is None else [(every, faded(shade, 0.22)), (chosen, shade)]
        for members, fill in layers:
            counts = np.histogram(column[members], edges)[0]
            traces.append({
                "type": "scatter", "mode": "lines", "x": edges.round(6), "y": np.append(counts, counts[-1]),
                "line": {"shape": "hv", "width": 0}, "fill": "tozeroy", "fillcolor": fill, "yaxis": f"y{suffix}",
                "hovertemplate": "%{y} samples from %{x}<extra></extra>", "meta": {"brush": key},
            })  # fmt: skip
        top = 1 - place / len(shades)
        domain = [top - 0.86 / len(shades), top]
        axes[f"yaxis{suffix}"] = {"domain": domain, "nticks": 3, "fixedrange": True, "automargin": False}
        labels.append({"text": (titles or {}).get(key, key), "y": top, "font": {"color": MUTED}, **INSIDE_RIGHT})
    labels.append({"text": "Samples", **ALONG_THE_LEFT})
    xaxis = axis(x_title, range=list(span), anchor=f"y{suffix}", fixedrange=False)
    layout = {"xaxis": xaxis, **axes, "annotations": labels, "dragmode": "select", "selectdirection": "h", **layout}
    for whole in traces if chosen is None else traces[::2]:
        _cut_first_bar(layout, whole)
    return figure(traces, showlegend=False, meta=dict(SHOWS_SELECTION), **layout)


def _cut_first_bar(layout: dict[str, Any], trace: dict[str, Any]) -> None:
    """Many tumours have none of another subtype. Their bar would flatten the rest, so it is cut and its count given."""
    first, top = trace["y"][0], 1.25 * trace["y"][1:].max()
    if first > 2 * top > 0:
        layout[trace["yaxis"].replace("y", "yaxis")]["range"] = [0, top]
        place = {"x": trace["x"][1], "y": top, "yref": trace["yaxis"], "xanchor": "left", "yanchor": "top"}
        layout["annotations"].append(
            {"text": f"↑ {first:,}", "font": {"size": 10, "color": MUTED}, "bgcolor": "white", **place}
        )
