"""Figures with one point per sample. They show the selection, and a lasso or a click makes one."""

from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from .base import ACCENT, ALONE, INK, UNKNOWN, Figure, Links, axis, faded, figure

TICK_ROOM, TICK_LINE = 32, 15  # pixels below boxes: for the axis, and for each line of the classes' names


def sample_points(
    x: pd.Series, y: pd.Series, marker: dict[str, Any], links: Links = ALONE, **more: Any
) -> dict[str, Any]:
    """A trace of the samples that index `x` and `y`."""
    total, ids = links.samples or len(x), x.index.tolist()
    selected = None if links.selected is None else np.flatnonzero(links.selected.reindex(x.index, fill_value=False))
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x.to_numpy(dtype=float).round(3),
        "y": y.to_numpy(dtype=float).round(3),
        "customdata": ids,
        "hovertext": ids,
        "hovertemplate": "%{hovertext}<br>%{x:.2f}, %{y:.2f}<extra></extra>",
        "meta": {"select": "samples"},
        "marker": {"size": 10 if total < 30 else 5 if total <= 2500 else 3, "opacity": 0.8, **marker},
        "selectedpoints": selected,
        "unselected": {"marker": {"opacity": 0.12 if total <= 2500 else 0.05}},
        "showlegend": False,
        **more,
    }


def coloured_points(
    x: pd.Series, y: pd.Series, colour: pd.Series | None, colour_title: str = "", links: Links = ALONE
) -> list[dict[str, Any]]:
    """Traces coloured by a categorical, with a legend, or by a number, with a scale. Grey stands for unknown."""
    known = x.notna() & y.notna()
    x, y = x[known], y[known]
    if colour is None:
        return [sample_points(x, y, {"color": ACCENT}, links)]
    values = colour.reindex(x.index)
    missing = values.isna()
    traces = [sample_points(x[missing], y[missing], {"color": UNKNOWN}, links, name="Unknown", showlegend=True)]
    traces = traces if missing.any() else []
    if pd.api.types.is_numeric_dtype(colour):
        bar = {"thickness": 9, "len": 0.8, "outlinewidth": 0, "title": {"text": colour_title, "side": "right"}}
        marker = {"color": values[~missing].to_numpy(), "colorscale": "Viridis", "colorbar": bar}
        hover = "%{hovertext}<br>%{marker.color:.3g}<extra></extra>"
        return [*traces, sample_points(x[~missing], y[~missing], marker, links, hovertemplate=hover)]
    shades = links.colours(colour)
    for level in colour.cat.categories:
        if (rows := (values == level).to_numpy()).any():
            named = {"name": level, "hovertemplate": f"%{{hovertext}}<br>{escape(level)}<extra></extra>"}
            traces.append(sample_points(x[rows], y[rows], {"color": shades[level]}, links, showlegend=True, **named))
    return traces


def scatter(traces: list[dict[str, Any]], x_title: str, y_title: str, **layout: Any) -> Figure:
    return figure(traces, **{"xaxis": axis(x_title), "yaxis": axis(y_title), "dragmode": "lasso", **layout})


def boxes(values: pd.Series, groups: pd.Series, y_title: str, links: Links = ALONE, **layout: Any) -> Figure:
    """A box per class of the categorical `groups`, over its samples. Classes stand at x = 0, 1, 2..."""
    levels, shades = list(groups.cat.categories), links.colours(groups)
    jitter = pd.Series(np.random.default_rng(0).uniform(-0.28, 0.28, len(values)), index=values.index)
    codes, traces, ticks = groups.reindex(values.index).cat.codes.to_numpy(), [], []
    for place, level in enumerate(levels):
        rows = (codes == place) & values.notna().to_numpy()
        ticks.append(_tick(level, rows.sum()))
        if rows.any():
            hover = "%{hovertext}<br>%{y:.2f}<extra></extra>"
            traces.append(
                sample_points(jitter[rows] + place, values[rows], {"color": shades[level]}, links, hovertemplate=hover)
            )
    xaxis = axis(tickvals=list(range(len(levels))), ticktext=ticks, range=[-0.6, len(levels) - 0.4], fixedrange=True)
    layout = {"xaxis": xaxis, "yaxis": axis(y_title), "dragmode": "lasso", **layout}
    lines = max((tick.count("<br>") + 1 for tick in ticks), default=1)
    layout["margin"] = {"b": TICK_ROOM + TICK_LINE * lines} | layout.get("margin", {})
    return figure([*traces, _outlines(values.to_numpy(dtype=float), codes)], **layout)


def _tick(level: str, n: int) -> Markup:
    """A long name is wrapped, so that five boxes fit a third of the page without slanted labels."""
    return Markup("<br>").join([*wrap(level, max(10, len(level) // 2 + 2), break_long_words=False), f"n = {n:,}"])


def _outlines(values: np.ndarray, codes: np.ndarray) -> dict[str, Any]:
    """Median, quartiles and Tukey's whiskers of every class as one line, which draws faster than box traces."""
    x: list[float | None] = []
    y: list[float | None] = []
    for place in np.unique(codes[codes >= 0]).tolist():
        own = values[(codes == place) & ~np.isnan(values)]
        if len(own) < 3:
            continue
        low, median, high = np.percentile(own, [25, 50, 75])
        inside = own[(own >= low - 1.5 * (high - low)) & (own <= high + 1.5 * (high - low))]
        left, right = place - 0.33, place + 0.33
        x += [left, right, right, left, left, None, left, right, None, place, place, None, place, place, None]
        y += [low, low, high, high, low, None, median, median, None, high, inside.max(), None, low, inside.min(), None]
    line = {"color": faded(INK, 0.8), "width": 1.2}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip", "showlegend": False}
