"""Figures with one point per sample. They show the selection, and a lasso or a click makes one."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from subtype_explorer.components.figures.base import ACCENT, INK, UNKNOWN, axis, colours, faded, figure
from subtype_explorer.components.grouping import class_colours
from subtype_explorer.components.panel import Figure
from subtype_explorer.scene import Scene


def sample_points(scene: Scene, x: pd.Series, y: pd.Series, marker: dict[str, Any], **more: Any) -> dict[str, Any]:
    """A trace of the samples that index `x` and `y`."""
    total, ids = len(scene.table), x.index.tolist()
    selected = None if scene.selected is None else np.flatnonzero(scene.selected.reindex(x.index, fill_value=False))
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
        "unselected": {"marker": {"opacity": 0.12}},
        "showlegend": False,
        **more,
    }


def coloured_points(scene: Scene, x: pd.Series, y: pd.Series, colour: str | None) -> list[dict[str, Any]]:
    """Traces coloured by the variable of that key: a legend for classes, a scale for numbers, grey where unknown."""
    known = x.notna() & y.notna()
    x, y = x[known], y[known]
    if colour is None or not scene.has(colour):
        return [sample_points(scene, x, y, {"color": ACCENT})]
    values = scene.all_values(colour).reindex(x.index)
    missing = values.isna()
    traces = [sample_points(scene, x[missing], y[missing], {"color": UNKNOWN}, name="Unknown", showlegend=True)]
    traces = traces if missing.any() else []
    if scene.is_numeric(colour):
        bar = {"thickness": 9, "len": 0.8, "outlinewidth": 0, "title": {"text": scene.label(colour), "side": "right"}}
        marker = {"color": values[~missing].to_numpy(), "colorscale": "Viridis", "colorbar": bar}
        hover = "%{hovertext}<br>%{marker.color:.3g}<extra></extra>"
        return [*traces, sample_points(scene, x[~missing], y[~missing], marker, hovertemplate=hover)]
    for level, shade in colours(scene.levels(colour)).items():
        if (rows := (values == level).to_numpy()).any():
            hover = f"%{{hovertext}}<br>{escape(level)}<extra></extra>"
            traces.append(
                sample_points(
                    scene, x[rows], y[rows], {"color": shade}, name=level, showlegend=True, hovertemplate=hover
                )
            )
    return traces


def scatter(
    scene: Scene, x: pd.Series, y: pd.Series, colour: str | None, x_title: str, y_title: str, **layout: Any
) -> Figure:
    layout = {"xaxis": axis(x_title), "yaxis": axis(y_title), "dragmode": "lasso", **layout}
    return figure(coloured_points(scene, x, y, colour), **layout)


def boxes(scene: Scene, values: pd.Series, groups: pd.Series, y_title: str, **layout: Any) -> Figure:
    """A box per class of the categorical `groups`, over its samples. Classes stand at x = 0, 1, 2..."""
    levels, shades = list(groups.cat.categories), class_colours(scene, groups)
    jitter = pd.Series(np.random.default_rng(0).uniform(-0.28, 0.28, len(values)), index=values.index)
    codes, traces, ticks = groups.reindex(values.index).cat.codes.to_numpy(), [], []
    for place, level in enumerate(levels):
        rows = (codes == place) & values.notna().to_numpy()
        ticks.append(_tick(level, rows.sum()))
        if rows.any():
            hover = "%{hovertext}<br>%{y:.2f}<extra></extra>"
            traces.append(
                sample_points(scene, jitter[rows] + place, values[rows], {"color": shades[level]}, hovertemplate=hover)
            )
    xaxis = axis(tickvals=list(range(len(levels))), ticktext=ticks, range=[-0.6, len(levels) - 0.4], fixedrange=True)
    layout = {"xaxis": xaxis, "yaxis": axis(y_title), "dragmode": "lasso", **layout}
    return figure([*traces, _outlines(values.to_numpy(dtype=float), codes)], **layout)


def _tick(level: str, n: int) -> Markup:
    return Markup("{}<br>n = {}").format(level, f"{n:,}")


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
