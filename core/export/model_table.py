"""Univariable and multivariable ratios side by side, as text that is rounded as journals want it."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from ..analysis.outcomes.regression import Term, events_of
from ..analysis.summary.table_one import INDENT
from ..figures.forest import UNITS, ratio_text


def model_table(univariable: Sequence[Term], multivariable: Sequence[Term], ratio: str) -> pd.DataFrame:
    """A row for each number and each class. `ratio` names the kind, such as "Hazard ratio"."""
    models = {"Univariable": univariable} | ({"Multivariable": multivariable} if multivariable else {})
    by_key = [{(term.variable, term.level): term for term in terms} for terms in models.values()]
    keys = list(dict.fromkeys(key for terms in by_key for key in terms))
    variables = list(dict.fromkeys(variable for variable, _ in keys))
    rows = []
    for variable, own in groupby(sorted(keys, key=lambda key: variables.index(key[0])), lambda key: key[0]):
        for place, (_, level) in enumerate(own):
            rows += [[variable]] if level and not place else []
            name = f"{INDENT}{level}" if level else f"{variable}, per {UNITS.get(variable, 'unit')}"
            rows.append([name, *(cell for terms in by_key for cell in _cells(terms.get((variable, level))))])
    of_each = f"{events_of(ratio)} / n", f"{ratio.lower()} (95% CI)", "p"
    heads = [f"{model}: {head}" for model in models for head in of_each]
    return pd.DataFrame(rows, columns=["Variable", *heads]).fillna("")


def journal_p(p: float) -> str:
    """Two decimals; three under 0.01, and where two would hide on which side of 0.05 it lies."""
    if p < 0.001 or p > 0.99:
        return "< 0.001" if p < 0.001 else "> 0.99"
    return f"{p:.3f}" if p < 0.01 or f"{p:.2f}" == "0.05" else f"{p:.2f}"


def _cells(term: Term | None) -> list[str]:
    if term is None:
        return ["", "Not in the model", ""]
    counts = f"{term.events:,} / {term.patients:,}"
    return [counts, term.note, ""] if term.note else [counts, ratio_text(term), journal_p(term.p)]
