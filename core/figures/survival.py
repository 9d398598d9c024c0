"""Curves over time, with a legend beside them and their numbers at risk below. A click on a curve selects its group."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis.outcomes.incidence import Incidence
from ..analysis.outcomes.survival import Curve
from ..views.view import Condition
from .base import MUTED, Figure, axis, colours, faded, figure
from .labels import BARE_AXIS, shortened

ROW, AXIS_ROOM, TOP = 14, 40, 8  # pixels: a row of numbers at risk, the time axis above them, the top margin
LEFT, LETTER, LEGEND_KEY, TICK_ROOM = 56, 6.3, 49, 31  # pixels
LEGEND_LINE = 16  # letters
ROWS_IN_HEIGHT = 5  # more groups than this make the figure taller
MOST_WITH_BANDS = 2  # more bands hide the curves
CLICKABLE_POINTS = 50  # Plotly answers the pointer only near a point, so flat stretches need some too
CENSOR_PLACES = 400  # marks that would fall on the same pixel are drawn once


def survival_curves(
    curves: Mapping[str, Curve],
    shades: Mapping[str, str] | None = None,
    conditions: Mapping[str, Condition] | None = None,
    y_title: str = "Survival",
    height: int = 420,
    intervals: bool | None = None,
    censor_marks: bool = True,
    whole: bool = False,
    legend_title: str = "",
    remark: str = "",
    beside: Sequence[Mapping[str, Curve]] = (),
) -> Figure:
    """Each curve stops where few are at risk, unless `whole`. By default only one or two curves get `intervals`.

    `remark`, such as a test's result, is written under falling curves, and above rising ones. Figures that
    stand `beside` each other get one time axis, and a row at risk for each group that any of them has.
    """
    shades = shades or colours(list(curves))
    drawn = {name: curve if whole else _until(curve, curve.reliable_until) for name, curve in curves.items()}
    every = [curve for each in (curves, *beside) for curve in each.values()]
    end = max(curve.years[-1] if whole else curve.reliable_until for curve in every) or 1.0
    rows = [name for name in shades if any(name in each for each in beside)] or list(curves)
    ticks = _ticks(end)
    banded = has_bands(len(rows), intervals)
    traces = [_band(curve, shades[name]) for name, curve in drawn.items() if banded]
    for name, curve in drawn.items():
        traces += [_censored(curve, shades[name], end)] if censor_marks else []
        years = np.union1d(
            curve.years[curve.events > 0], np.linspace(0, end, CLICKABLE_POINTS).clip(max=curve.years[-1])
        )
        share = curve.survival[np.searchsorted(curve.years, years, side="right") - 1]
        traces.append(_line(name, np.append(0, years), np.append(curve.survival[0], share), shades, conditions))
    at_risk = {
        "type": "scatter", "mode": "text", "yaxis": "y2", "hoverinfo": "skip", "cliponaxis": False, "showlegend": False,
        "x": np.tile(ticks, len(curves)), "y": np.repeat([rows.index(name) for name in curves], len(ticks)),
        "textfont": {"size": 11},
        "text": [f"{count:,}" for curve in curves.values() for count in curve.at_risk_at(ticks)],
    }  # fmt: skip

    height += 2 * ROW * max(len(rows) - ROWS_IN_HEIGHT, 0)
    rising = all(curve.survival[0] == 0 for curve in curves.values())
    above = TOP + ROW * (rising and bool(remark))
    table_top, inner = ROW * len(rows), height - above - 2
    highest = max(np.nanmax(curve.upper if banded else curve.survival) for curve in drawn.values())
    top = min(1.15 * highest + 0.03, 1.02) if rising else 1.02
    heading = {
        "text": "At risk", "xref": "paper", "yref": "paper", "x": 0, "y": table_top / inner,
        "xanchor": "right", "yanchor": "bottom", "font": {"size": 11, "color": MUTED},
    }  # fmt: skip
    corner = {
        "text": remark, "xref": "paper", "x": 0.02, "xanchor": "left", "align": "left",
        "y": 1 if rising else 0.02, "yref": "paper" if rising else "y", "yanchor": "bottom",
    }  # fmt: skip
    key = Markup('<span style="color:{}">■</span> {}')
    names = [key.format(shades[name], shortened(name, LEGEND_LINE + 5, rows)) for name in rows]
    legend, right = _legend(rows, legend_title)
    return figure(
        [*traces, at_risk],
        xaxis=axis("Years", range=[-0.06 * end, 1.06 * end], tickvals=ticks, fixedrange=True, automargin=False),
        yaxis=axis(
            _wrapped(y_title, int((inner - table_top - AXIS_ROOM) / LETTER)), range=[0, top], tickformat=".1~%",
            domain=[(table_top + AXIS_ROOM) / inner, 1], fixedrange=True, automargin="left",
        ),
        yaxis2=axis(
            domain=[0, table_top / inner], range=[len(rows) - 0.5, -0.5], tickvals=list(range(len(rows))),
            ticktext=names, tickfont={"size": 11}, side="right", automargin="right", **BARE_AXIS,
        ),
        annotations=[heading, *([corner] if remark else [])], legend=legend, showlegend=True, height=height,
        margin={"l": LEFT, "r": right, "t": above, "b": 2}, meta={"min_width": LEFT + TICK_ROOM * len(ticks) + right},
    )  # fmt: skip


def incidence_curves(incidences: Mapping[str, Incidence], y_title: str = "Cumulative incidence", **more: Any) -> Figure:
    """As `survival_curves`, whose other arguments it takes."""
    curves = {
        name: replace(each.either, survival=each.share, lower=each.lower, upper=each.upper)
        for name, each in incidences.items()
    }
    return survival_curves(curves, y_title=y_title, censor_marks=False, **more)


def predicted_curves(
    survival: pd.DataFrame,
    shades: Mapping[str, str] | None = None,
    conditions: Mapping[str, Condition] | None = None,
    y_title: str = "Survival",
    legend_title: str = "",
) -> Figure:
    """A model's curves: years x groups, missing where a curve has stopped."""
    shades = shades or colours(list(survival))
    known = {name: curve.dropna() for name, curve in survival.items()}
    traces = [
        _line(name, curve.index.to_numpy(), curve.to_numpy(), shades, conditions) for name, curve in known.items()
    ]
    legend, right = _legend(known, legend_title)
    end = survival.dropna(how="all").index.max() or 1.0
    return figure(
        traces, xaxis=axis("Years", range=[0, 1.06 * end], tickvals=_ticks(end)),
        yaxis=axis(y_title, range=[0, 1.02], tickformat=".0%"), legend=legend,
        showlegend=True, margin={"r": right}, meta={"min_width": LEFT + 5 * TICK_ROOM + right},
    )  # fmt: skip


def has_bands(groups: int, intervals: bool | None) -> bool:
    return groups <= MOST_WITH_BANDS if intervals is None else intervals


def _until(curve: Curve, years: float) -> Curve:
    return Curve(**{name: values[curve.years <= years] for name, values in vars(curve).items()})


def _wrapped(text: str, letters: int) -> Markup:
    return Markup("<br>").join(wrap(text, letters))


def _legend(names: Iterable[str], title: str) -> tuple[dict[str, Any], int]:
    """A legend to the right of the curves, and the margin that it takes."""
    letters = min(max(map(len, names)), LEGEND_LINE)
    heading = {"text": _wrapped(shortened(title, 64), max(letters + 6, 14)), "font": {"size": 11, "color": MUTED}}
    legend = {
        "orientation": "v", "x": 1, "xanchor": "left", "y": 1, "yanchor": "top", "title": heading, "font": {"size": 11},
        "itemclick": False, "itemdoubleclick": False, "traceorder": "normal",
    }  # fmt: skip
    return legend, round(LEGEND_KEY + LETTER * max(letters, 8 if title else 0))


def _ticks(end: float) -> np.ndarray:
    step = next((step for step in (0.1, 0.25, 0.5, 1, 2, 3, 5, 10) if end / step < 6), np.ceil(end / 5))
    return np.arange(0, end + 1e-9, step).round(2)


def _line(
    name: str,
    years: np.ndarray,
    share: np.ndarray,
    shades: Mapping[str, str],
    conditions: Mapping[str, Condition] | None,
) -> dict[str, Any]:
    return {
        "type": "scatter", "mode": "lines", "name": _wrapped(shortened(name, 2 * LEGEND_LINE, shades), LEGEND_LINE),
        "line": {"shape": "hv", "color": shades[name], "width": 2}, "x": years.round(3), "y": share.round(4),
        "hovertemplate": f"{escape(name)}: %{{y:.0%}} at %{{x:.1f}} years<extra></extra>",
        "meta": {"conditions": [conditions[name]]} if conditions and name in conditions else {},
    }  # fmt: skip


def _band(curve: Curve, shade: str) -> dict[str, Any]:
    steps = curve.events > 0
    starts = curve.years[steps]
    x = np.column_stack([starts, np.append(starts, curve.years[-1])[1:]]).ravel()
    lower, upper = (np.repeat(np.nan_to_num(edge[steps]), 2) for edge in (curve.lower, curve.upper))
    return {
        "type": "scatter", "mode": "none", "fill": "toself", "fillcolor": faded(shade, 0.1), "hoverinfo": "skip",
        "x": np.append(x, x[::-1]).round(3), "y": np.append(upper, lower[::-1]).round(4), "showlegend": False,
    }  # fmt: skip


def _censored(curve: Curve, shade: str, end: float) -> dict[str, Any]:
    steps = np.flatnonzero(curve.censored)
    steps = steps[np.unique((curve.years[steps] / end * CENSOR_PLACES).round(), return_index=True)[1]]
    marker = {"symbol": "line-ns-open", "size": 5, "color": shade, "line": {"width": 1}}
    return {
        "type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "skip", "showlegend": False,
        "x": curve.years[steps].round(3), "y": curve.survival[steps].round(4),
    }  # fmt: skip
