"""Table 1 of a paper: the patients' characteristics, overall and by group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..display import Shown
from ..groups.comparisons import Comparison, fdr, format_p, kruskal_wallis, trend, trend_in_proportions
from ..groups.contingency import association
from ..outcomes.response import as_classes

FEWEST_VALUES = 6  # a number with fewer different values, such as a grade, is shown as classes
INDENT = "\N{EM SPACE}"


@dataclass(frozen=True)
class TableOne(Shown):
    """The patients' characteristics, overall and by group."""

    table: pd.DataFrame  # text, ready to print: a variable's classes are indented under it
    tests: dict[str, Comparison]  # by variable; empty without groups
    footnote: str


def table_one(
    values: pd.DataFrame,
    groups: pd.Series | None = None,
    strata: pd.Series | None = None,
    again: Sequence[str] = (),
    ordered: bool = False,
    with_fdr: bool = False,
) -> TableOne:
    """`values` has a row per patient and a column per variable. A patient in none of the `groups` is left out.

    A number gets its median, quartiles and a rank test. Classes get counts, shares of the known values, and the test of
    `association`. With `strata`, the tests compare patients within each. The rows `again` are of patients who also
    stand in another group: they count in their group's column, but not in all patients or in the tests.
    If the groups are `ordered`, numbers and variables of two classes are tested for a trend.
    """
    members = {}
    if groups is not None:
        groups = groups.reindex(values.index).dropna().astype("category").cat.remove_unused_categories()
        values = values.loc[groups.index]
        members = {name: groups.array.codes == code for code, name in enumerate(groups.cat.categories)}
    once = ~values.index.isin(again)
    members = {f"{name} (n = {rows.sum():,})": rows for name, rows in [("All patients", once), *members.items()]}
    rows, tests = [], {}
    for label, column in values.items():
        missing = column.isna().to_numpy()
        known = [member & ~missing for member in members.values()]
        if pd.api.types.is_numeric_dtype(column) and column.nunique() >= FEWEST_VALUES:
            lines = [[label, *(_quartiles(column.to_numpy(float)[part]) for part in known)]]
        else:
            column = as_classes(column).astype("category").cat.remove_unused_categories()
            lines = [[label, *[""] * len(members)]]
            for code, level in enumerate(column.cat.categories):
                in_class = column.array.codes == code
                lines.append([f"{INDENT}{level}", *(_count(in_class[part].sum(), part.sum()) for part in known)])
        if missing.any():
            lines.append([f"{INDENT}Missing", *(f"{missing[member].sum():,}" for member in members.values())])
        if groups is not None and groups.nunique() > 1:
            tests[label] = test = _test(column[once], groups[once], strata, ordered)
            lines[0] += [format_p(test.p), "" if test.reason else _capitalised(test.name)]
        rows += lines
    table = pd.DataFrame(rows, columns=["Characteristic", *members, *(["p", "Test"] if tests else [])]).fillna("")
    if tests and with_fdr:
        adjusted = pd.Series(fdr([test.p for test in tests.values()]), table.index[table["p"] != ""])
        table.insert(table.shape[1] - 1, "FDR", adjusted.map(format_p).reindex(table.index, fill_value=""))
    untested = dict.fromkeys(name for test in tests.values() for name in test.too_small)
    corrected = "only the FDR is" if with_fdr else "are not"
    notes = [
        "Median (quartiles), or n (% of the known values).",
        f"Tests leave out missing values, and {corrected} corrected for their number." if tests else "",
        "Trend tests are Jonckheere-Terpstra for numbers and Cochran-Armitage for shares." if tests and ordered else "",
        "They are stratified by cohort." if tests and strata is not None else "",
        f"Rank tests leave out groups that are too small: {', '.join(untested)}." if untested else "",
    ]
    return TableOne(table, tests, " ".join(filter(None, notes)))


def _test(values: pd.Series, groups: pd.Series, strata: pd.Series | None, ordered: bool) -> Comparison:
    if pd.api.types.is_numeric_dtype(values):
        return (trend if ordered else kruskal_wallis)(values, groups, strata)
    if ordered and values.nunique() == 2:
        return trend_in_proportions(values.cat.codes.where(values.notna()), groups, strata)
    return association(values, groups, strata)


def _quartiles(values: np.ndarray) -> str:
    if not len(values):
        return "–"
    numbers = np.quantile(values, [0.5, 0.25, 0.75])
    median, lower, upper = (f"{each:,.0f}" if abs(each) >= 100 else f"{each:.3g}" for each in numbers)
    return median if len(values) == 1 else f"{median} ({lower}{' to ' if np.any(numbers < 0) else '–'}{upper})"


def _count(count: int, known: int) -> str:
    return f"{count:,} ({percent(count / known)})" if known else "–"


def percent(share: float) -> str:
    """Whole percents, but a share is never rounded to none or to all."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def _capitalised(name: str) -> str:
    return name[0].upper() + name[1:]
