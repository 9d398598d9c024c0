"""Kaplan-Meier curves over their numbers at risk. A click on a curve selects its group."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
from markupsafe import Markup

from subtype_explorer.analysis.survival import Curve
from subtype_explorer.components.figures.base import MUTED, axis, faded, figure
from subtype_explorer.components.figures.labels import BARE_AXIS, shortened
from subtype_explorer.components.panel import Figure
from subtype_explorer.view import Condition

ROW, AXIS_ROOM, TOP = 14, 40, 8  # pixels: a row of numbers at risk, the time axis above them, the top margin
ROWS_IN_HEIGHT = 5  # more groups than this make the figure taller
CLICKABLE_POINTS = 50  # Plotly answers the pointer only near a point, so flat stretches need some too
CENSOR_PLACES = 400  # marks that would fall on the same pixel are drawn once


def survival_curves(
    curves: Mapping[str, Curve],
    shades: Mapping[str, str],
    conditions: Mapping[str, Condition],
    y_title: str,
    height: int,
    intervals: bool = True,
    censor_marks: bool = True,
) -> Figure:
    """The rows of numbers at risk double as the legend."""
    end = max(curve.years[-1] for curve in curves.values()) or 1.0
    ticks = _ticks(end)
    traces = [_band(curve, shades[name]) for name, curve in curves.items() if intervals]
    for name, curve in curves.items():
        meta = {"conditions": [conditions[name]]} if name in conditions else {}
        traces += [_censored(curve, shades[name], end)] if censor_marks else []
        traces.append(_line(name, curve, shades[name], end) | {"meta": meta})
    at_risk = {
        "type": "scatter", "mode": "text", "yaxis": "y2", "hoverinfo": "skip", "cliponaxis": False,
        "x": np.tile(ticks, len(curves)), "y": np.repeat(np.arange(len(curves)), len(ticks)), "textfont": {"size": 11},
        "text": [f"{count:,}" for curve in curves.values() for count in curve.at_risk_at(ticks)],
    }  # fmt: skip

    height += ROW * max(len(curves) - ROWS_IN_HEIGHT, 0)
    table_top, inner = ROW * len(curves), height - TOP - 2
    heading = {
        "text": "At risk", "xref": "paper", "yref": "paper", "x": 0, "y": table_top / inner,
        "xanchor": "right", "yanchor": "bottom", "font": {"size": 11, "color": MUTED},
    }  # fmt: skip
    names = [Markup('{} <span style="color:{}">■</span>').format(shortened(name), shades[name]) for name in curves]
    return figure(
        [*traces, at_risk],
        xaxis=axis("Years", range=[-0.045 * end, 1.04 * end], tickvals=ticks, fixedrange=True, automargin=False),
        yaxis=axis(
            y_title, range=[0, 1.02], tickformat=".0%", domain=[(table_top + AXIS_ROOM) / inner, 1], fixedrange=True
        ),
        yaxis2=axis(
            domain=[0, table_top / inner], range=[len(curves) - 0.5, -0.5], tickvals=list(range(len(curves))),
            ticktext=names, tickfont={"size": 11}, **BARE_AXIS,
        ),
        annotations=[heading], showlegend=False, height=height, margin={"l": 56, "r": 8, "t": TOP, "b": 2},
    )  # fmt: skip


def _ticks(end: float) -> np.ndarray:
    step = next((step for step in (0.1, 0.25, 0.5, 1, 2, 5, 10) if end / step < 8), np.ceil(end / 7))
    return np.arange(0, end + 1e-9, step).round(2)


def _line(name: str, curve: Curve, shade: str, end: float) -> dict[str, Any]:
    years = np.union1d(curve.years[curve.events > 0], np.linspace(0, end, CLICKABLE_POINTS).clip(max=curve.years[-1]))
    survival = curve.survival[np.searchsorted(curve.years, years, side="right") - 1]
    return {
        "type": "scatter", "mode": "lines", "name": name, "line": {"shape": "hv", "color": shade, "width": 2},
        "x": np.append(0, years).round(3), "y": np.append(1, survival).round(4),
        "hovertemplate": f"{escape(name)}: %{{y:.0%}} at %{{x:.1f}} years<extra></extra>",
    }  # fmt: skip


def _band(curve: Curve, shade: str) -> dict[str, Any]:
    steps = curve.events > 0
    starts = curve.years[steps]
    x = np.column_stack([starts, np.append(starts, curve.years[-1])[1:]]).ravel()
    lower, upper = (np.repeat(np.nan_to_num(edge[steps]), 2) for edge in (curve.lower, curve.upper))
    return {
        "type": "scatter", "mode": "none", "fill": "toself", "fillcolor": faded(shade, 0.1), "hoverinfo": "skip",
        "x": np.append(x, x[::-1]).round(3), "y": np.append(upper, lower[::-1]).round(4),
    }  # fmt: skip


def _censored(curve: Curve, shade: str, end: float) -> dict[str, Any]:
    steps = np.flatnonzero(curve.censored)
    steps = steps[np.unique((curve.years[steps] / end * CENSOR_PLACES).round(), return_index=True)[1]]
    marker = {"symbol": "line-ns-open", "size": 5, "color": shade, "line": {"width": 1}}
    return {
        "type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "skip",
        "x": curve.years[steps].round(3), "y": curve.survival[steps].round(4),
    }  # fmt: skip
