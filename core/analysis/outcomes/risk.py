"""The comparisons of Staaf 2022: two-group ROR, predicted markers against pathology, and the split of grade 2."""

from dataclasses import dataclass

import pandas as pd

from ...errors import Unavailable
from ...vocabulary.codings import UNDETERMINED
from ..groups.patients import independent, normal_tissue

LOWER_RISK = "Low or Intermediate"
GRADE_SPLIT = ("1", "2, predicted 1", "2, predicted 2", "2, predicted 3", "3")


def ordered(values: pd.Series, classes: tuple[str, ...], name: str) -> pd.Series:
    """A named categorical with these classes; any other value becomes missing."""
    known = values.astype(object).where(values.isin(classes))
    return known.astype(pd.CategoricalDtype(classes, ordered=True)).rename(name)


def two_groups(risk_group: pd.Series) -> pd.Series:
    """Low and Intermediate together, against High (Bartlett 2016)."""
    merged = risk_group.astype(object).replace({"Low": LOWER_RISK, "Intermediate": LOWER_RISK})
    return ordered(merged, (LOWER_RISK, "High", UNDETERMINED), "Two-group ROR").cat.remove_unused_categories()


@dataclass(frozen=True)
class Paired:
    """A report and a prediction for one sample of each patient, as categoricals with the same classes."""

    reported: pd.Series
    predicted: pd.Series


def pair_up(table: pd.DataFrame, reported: pd.Series, predicted: pd.Series, classes: tuple[str, ...]) -> Paired:
    """Equivocal reports are left out, and so is normal tissue that carries its patient's tumour report."""
    reported = ordered(reported, classes, str(reported.name))
    predicted = ordered(predicted, classes, str(predicted.name))
    both = reported[reported.notna() & predicted.notna() & ~normal_tissue(table)]
    if both.empty:
        raise Unavailable("No sample here has both a clear pathology result and a prediction.")
    samples = independent(table, both).index
    return Paired(reported[samples], predicted[samples])


def split_grade_2(grades: Paired) -> pd.Series:
    """Grade 2 by its predicted grade, between grades 1 and 3 as reported."""
    reported, predicted = grades.reported.astype(str), grades.predicted.astype(str)
    if not (reported == "2").any():
        raise Unavailable("No tumour here is grade 2.")
    split = reported.mask(reported == "2", "2, predicted " + predicted)
    return ordered(split, GRADE_SPLIT, "Grade").cat.remove_unused_categories()
