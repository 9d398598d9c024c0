"""A forest plot of hazard ratios, with its numbers in columns. It needs half the page's width."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby

import numpy as np
import pandas as pd
from markupsafe import Markup

from subtype_explorer.analysis.comparisons import fdr, format_p
from subtype_explorer.analysis.cox import Term
from subtype_explorer.components.figures.base import ACCENT, MUTED, axis, figure, line_at
from subtype_explorer.components.figures.labels import BARE_AXIS, shortened
from subtype_explorer.components.panel import Figure
from subtype_explorer.fields import CLINICAL_COLUMNS

ROW, TITLE_LINE = 21, 16  # pixels
UNITS = {CLINICAL_COLUMNS["age"].label: "year"}
TICKS = (0.001, 0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 100, 1000)


def forest_table(terms: Sequence[Term], with_fdr: bool = False) -> pd.DataFrame:
    """The numbers of a forest plot, for download."""
    table = pd.DataFrame(map(asdict, terms))
    return table.assign(fdr=fdr(table["p"])) if with_fdr else table


def forest(terms: Sequence[Term], outcome: Sequence[str] = (), with_fdr: bool = False) -> Figure:
    """A line per term, under its variable's name. `outcome` adds lines to the axis title.

    Ask for the FDR when the terms come from separate models.
    """
    labels: list[str] = []
    rows = []
    for variable, own in groupby(terms, key=lambda term: term.variable):
        for place, term in enumerate(own):
            if term.level and not place:
                labels.append(Markup("<b>{}</b>").format(shortened(variable)))
            rows.append(len(labels))
            unit = UNITS.get(variable, "unit")
            labels.append(shortened(term.level) or Markup("<b>{}</b>, per {}").format(shortened(variable), unit))
    table = forest_table(terms, with_fdr).set_axis(rows)
    fitted, references = table[table["note"] == ""], table[table["note"] == "Reference"]

    columns = [
        ("Events / n", 68, [f"{term.events:,} / {term.patients:,}" for term in terms]),
        ("Ratio (95% CI)", 118, [term.note or ratio_text(term) for term in terms]),
        *(
            (name, 56, ["" if np.isnan(p) else format_p(p) for p in table[column]])
            for name, column in (("p", "p"), ("FDR", "fdr"))
            if column in table
        ),
    ]
    annotations, shift = [], 8
    for heading, width, cells in columns:
        style = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": shift}
        annotations.append({"text": heading, "y": -1, "font": {"color": MUTED, "size": 11}, **style})
        annotations += [
            {"text": cell, "y": row, "font": {"size": 11}, **style}
            for row, cell in zip(rows, cells, strict=True)
            if cell
        ]
        shift += width + 6

    bars = {"array": fitted["upper"] - fitted["hazard_ratio"], "arrayminus": fitted["hazard_ratio"] - fitted["lower"]}
    points = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
    traces = [
        points | {
            "x": fitted["hazard_ratio"], "y": fitted.index, "marker": {"symbol": "square", "size": 8, "color": ACCENT},
            "error_x": {"type": "data", "symmetric": False, "color": ACCENT, "thickness": 1.5, "width": 0, **bars},
        },
        points | {
            "x": [1] * len(references), "y": references.index,
            "marker": {"symbol": "square-open", "size": 7, "color": MUTED},
        },
    ]  # fmt: skip
    span = np.log10(np.clip([min(0.45, fitted["lower"].min()), max(2.2, fitted["upper"].max())], 1e-3, 1e3))
    ticks = [tick for tick in TICKS if np.ptp(span) < 2 or np.log10(tick).is_integer()]
    bottom = 42 + TITLE_LINE * len(outcome)
    return figure(
        traces,
        xaxis=axis(
            Markup("<br>").join(["Hazard ratio", *outcome]), type="log", tickangle=0, fixedrange=True,
            range=(span + np.array([-0.05, 0.05])).tolist(), tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks],
        ),
        yaxis=axis(
            range=[len(labels) - 0.4, -1.5], tickvals=list(range(len(labels))), ticktext=labels,
            **BARE_AXIS,
        ),
        shapes=[line_at("x", 1)], annotations=annotations, showlegend=False,
        height=ROW * (len(labels) + 1) + 6 + bottom, margin={"l": 60, "r": shift, "t": 4, "b": bottom},
    )  # fmt: skip


def ratio_text(term: Term) -> str:
    """As in "1.84 (0.97–3.51)"."""
    ratio, lower, upper = (
        f"{value:.2f}" if 0.01 <= value < 100 else f"{value:.2g}" if value < 1 else f"{value:.3g}"
        for value in (term.hazard_ratio, term.lower, term.upper)
    )
    return f"{ratio} ({lower}–{upper})"
