"""A forest plot of hazard or odds ratios, with its numbers in columns."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis.groups.comparisons import fdr, format_p
from ..analysis.outcomes.regression import REFERENCE, Term, events_of, terms_table
from ..vocabulary.fields import CLINICAL_COLUMNS
from .base import ACCENT, INK, MUTED, Figure, axis, figure, line_at
from .labels import BARE_AXIS, shortened

ROW, TITLE_LINE, LETTER, GAP, NARROWEST_PLOT = 21, 16, 6.1, 9, 125  # pixels
HAZARD_RATIO = "Hazard ratio"
UNITS = {
    CLINICAL_COLUMNS[key].label: unit for key, unit in (("age", "year"), ("size_mm", "mm"), ("positive_nodes", "node"))
}
LOWEST, HIGHEST = 0.001, 1000  # the ends of the axis
TICKS = {  # by the most powers of ten that the axis spans
    1.5: (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20),
    2.2: (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
    4: (0.001, 0.01, 0.1, 1, 10, 100, 1000),
    6: (0.01, 1, 100),
}


def forest_table(terms: Sequence[Term], with_fdr: bool = False, ratio: str = HAZARD_RATIO) -> pd.DataFrame:
    """The numbers of a forest plot, for download."""
    table = terms_table(terms, ratio)
    return table.assign(fdr=fdr(table["p"])) if with_fdr else table


def forest(
    terms: Sequence[Term],
    outcome: Sequence[str] = (),
    with_fdr: bool = False,
    ratio: str = HAZARD_RATIO,
    units: Mapping[str, str] | None = None,
    interactions: Mapping[str, float] | None = None,
    total: Term | None = None,
    fdrs: Sequence[float] | None = None,
    picks: tuple[str, Sequence[str]] | None = None,
) -> Figure:
    """A line per term, under its variable's name. `outcome` adds lines to the axis title, which starts with `ratio`.

    Ask for the FDR when the terms come from separate models. `units` says, by variable, what a number's ratio is per.
    `interactions` gives each variable's p-value in place of its classes'. `total` is drawn last, as a diamond.
    `fdrs` are those of a longer list than is drawn. `picks` is an option, and the value to which each term sets it.
    """
    labels: list[str] = []
    rows, heading_rows, levels = [], {}, [term.level for term in terms]
    for variable, own in groupby(terms, key=lambda term: term.variable):
        for place, term in enumerate(own):
            if term.level and variable and not place:
                heading_rows[variable] = len(labels)
                labels.append(_bold(variable))
            rows.append(len(labels))
            unit = {**UNITS, **(units or {})}.get(variable, "unit")
            labels.append(shortened(term.level, 36, levels) or Markup("{}, per {}").format(_bold(variable), unit))
    traces = _marks(dict(zip(rows, terms, strict=True)))
    if picks:
        values = [value for value, term in zip(picks[1], terms, strict=True) if not term.note]
        traces[0] |= {"meta": {"option": picks[0]}, "customdata": values, "hoverinfo": "x"}
    if total:
        traces.append(_diamond(total, len(labels)))
        terms, rows, labels = [*terms, total], [*rows, len(labels)], [*labels, _bold(total.level)]

    lines, p = dict(zip(rows, terms, strict=True)), np.array([term.p for term in terms])
    counts = {row: f"{term.events:,} / {term.patients:,}" for row, term in lines.items() if term.patients}
    columns = {
        "Ratio (95% CI)": {row: term.note or ratio_text(term) for row, term in lines.items()},
        f"{events_of(ratio).capitalize()} / n": counts,
    }
    if interactions is None:
        adjusted = fdr(p) if fdrs is None else np.array(fdrs)
        columns |= {"p": _p_cells(rows, p)} | ({"FDR": _p_cells(rows, adjusted)} if with_fdr else {})
    else:
        columns["Interaction p"] = {heading_rows[variable]: format_p(each) for variable, each in interactions.items()}
    annotations, right = _text_columns(columns)

    ends = np.array([0.45, 2.2, *(end for term in terms if not term.note for end in (term.lower, term.upper))])
    span = np.log10(np.clip([ends.min(), ends.max()], LOWEST, HIGHEST))
    ticks = next(ticks for widest, ticks in TICKS.items() if np.ptp(span) <= widest)
    left = round(LETTER * max(len(Markup(label).striptags()) + 2 for label in labels)) + 2 * GAP
    bottom = 42 + TITLE_LINE * len(outcome)
    return figure(
        traces,
        xaxis=axis(
            Markup("<br>").join([ratio, *outcome]), type="log", tickangle=0, fixedrange=True,
            range=(span + np.array([-0.05, 0.05])).tolist(), tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks],
        ),
        yaxis=axis(range=[len(labels) - 0.4, -1.5], tickvals=list(range(len(labels))), ticktext=labels, **BARE_AXIS),
        shapes=[line_at("x", 1)], annotations=annotations, showlegend=False,
        height=ROW * (len(labels) + 1) + 6 + bottom, margin={"l": left, "r": right, "t": 4, "b": bottom},
        meta={"min_width": left + NARROWEST_PLOT + right},
    )  # fmt: skip


def ratio_text(term: Term) -> str:
    """As in "1.84 (0.97–3.51)"."""
    decimals = 3 if term.upper - term.lower < 0.05 else 2
    ratio, lower, upper = (
        f"{value:.{decimals}f}" if 0.01 <= value < 100 else f"{value:.2g}" if value < 1 else f"{value:.3g}"
        for value in (term.ratio, term.lower, term.upper)
    )
    return f"{ratio} ({lower}–{upper})"


def _bold(name: str) -> Markup:
    return Markup("<b>{}</b>").format(shortened(name, 32))


def _p_cells(rows: Sequence[int], p_values: np.ndarray) -> dict[int, str]:
    return {row: format_p(p) for row, p in zip(rows, p_values, strict=True) if not np.isnan(p)}


def _text_columns(columns: Mapping[str, Mapping[int, str]]) -> tuple[list[dict[str, Any]], int]:
    """The cells as annotations to the right of the plot, and the room that they take."""
    annotations, shift = [], GAP
    for heading, cells in columns.items():
        style = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": shift}
        annotations.append({"text": heading, "y": -1, "font": {"color": MUTED, "size": 11}, **style})
        annotations += [{"text": cell, "y": row, "font": {"size": 11}, **style} for row, cell in cells.items()]
        shift += round(0.92 * LETTER * max(map(len, [heading, *cells.values()]))) + GAP
    return annotations, shift


def _marks(lines: Mapping[int, Term]) -> list[dict[str, Any]]:
    fitted = {row: term for row, term in lines.items() if not term.note}
    references = [row for row, term in lines.items() if term.note == REFERENCE]
    values = np.reshape([(term.ratio, term.lower, term.upper) for term in fitted.values()], (-1, 3))
    ratio, lower, upper = values.clip(LOWEST / 10, HIGHEST * 10).T
    points = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
    bars = {"array": upper - ratio, "arrayminus": ratio - lower, "color": ACCENT, "thickness": 1.5, "width": 0}
    return [
        points | {
            "x": ratio, "y": list(fitted), "marker": {"symbol": "square", "size": 8, "color": ACCENT},
            "error_x": {"type": "data", "symmetric": False, **bars},
        },
        points | {
            "x": [1] * len(references), "y": references, "marker": {"symbol": "square-open", "size": 7, "color": MUTED}
        },
    ]  # fmt: skip


def _diamond(term: Term, row: int) -> dict[str, Any]:
    return {
        "type": "scatter", "mode": "none", "fill": "toself", "fillcolor": INK, "hoverinfo": "skip",
        "x": [term.lower, term.ratio, term.upper, term.ratio], "y": [row, row - 0.3, row, row + 0.3],
    }  # fmt: skip
