"""A yes-or-no outcome, such as pathological complete response: its rates by group, and ROC curves."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...errors import InputError, Unavailable
from ..groups.comparisons import Comparison
from ..groups.contingency import association
from ..groups.cuts import class_name
from .endpoint import Patients, PerPatient, complete_cases, of_patient, one_per_patient
from .survival import Z_95

MEANS_YES = re.compile(r"y|yes|true|1|pos(itive)?|high|p?cr|respon(se|der|ded)|sensitive", re.IGNORECASE)
MEANS_NO = re.compile(r"n|no|false|0|neg(ative)?|low|rd|(no|non|not)[ _-]?\w.*|resistant", re.IGNORECASE)


def as_classes(values: pd.Series) -> pd.Series:
    """Numbers as text, so that a column of 0 and 1 has the classes "0" and "1"."""
    if not pd.api.types.is_numeric_dtype(values):
        return values
    return values.astype(float).map(class_name, na_action="ignore").astype(object)


def yes_first(classes: Sequence[str]) -> list[str]:
    """The classes, led by the one that most likely means yes."""
    return sorted(
        sorted(classes, reverse=True), key=lambda name: bool(MEANS_NO.fullmatch(name)) - bool(MEANS_YES.fullmatch(name))
    )


def responses(
    table: pd.DataFrame,
    outcome: str = "pcr",
    groups: pd.Series | None = None,
    yes: str | None = None,
    among: np.ndarray | None = None,
) -> Patients:
    """Take the usable rows of a sample table, one per patient. The event is the class `yes` of the column `outcome`.

    Without `groups`, everyone is in one group. `among` is a mask of the rows to take.
    """
    if outcome not in table or table[outcome].isna().all():
        raise Unavailable(f"No sample here has a value for {outcome}.")
    values = as_classes(pd.Series(of_patient(table, outcome)[0]))
    classes = yes_first(list(values.dropna().unique()))
    if yes is None and len(classes) != 2:
        raise Unavailable(f"{outcome} does not have two classes. Say which class is the outcome, with `yes`.")
    yes = classes[0] if yes is None else yes
    rows, groups, excluded = one_per_patient(table, groups, {"with no outcome": values.isna().to_numpy()}, among)
    result = Patients(
        endpoint=f"{outcome}: {yes}", event=values.to_numpy()[rows] == yes, groups=groups, excluded=excluded
    )
    if not len(rows):
        raise Unavailable(f"No patient here has a known outcome. {result.exclusions}")
    return result


def wilson(count: ArrayLike, total: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of a share (Wilson 1927), which stays sound at 0% and 100%."""
    count, total = np.asarray(count, float), np.asarray(total, float)
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    reach = Z_95 * np.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    return np.where(count == 0, 0, centre - reach), np.where(count == total, 1, centre + reach)


def response_rates(patients: Patients) -> pd.DataFrame:
    """One row per group: `patients`, `events`, `rate`, and its Wilson interval, `lower_95` to `upper_95`."""
    events = pd.Series(patients.event, patients.samples).groupby(patients.groups, observed=True)
    rates = events.agg(patients="size", events="sum", rate="mean").rename_axis("group")
    lower, upper = wilson(rates["events"], rates["patients"])
    return rates.assign(lower_95=lower, upper_95=upper)


def compare_rates(patients: Patients) -> Comparison:
    """Whether the rates of the groups differ, within any strata."""
    return association(pd.Series(patients.event, patients.samples), patients.groups, patients.strata)


def roc(score: PerPatient, event: PerPatient) -> pd.DataFrame:
    """`sensitivity` and `specificity` of calling the event where the score is at least each `threshold`."""
    known = complete_cases(event, score=score)
    event = known["event"].to_numpy()
    negated, step = np.unique(-known["score"].to_numpy(float), return_inverse=True)
    if event.all() or not event.any():
        raise InputError("`event` must hold both true and false, 1 and 0, or Yes and No.")
    hits, false_alarms = (np.bincount(step + 1, weights=kind).cumsum() / kind.sum() for kind in (event, ~event))
    return pd.DataFrame(
        {"threshold": np.append(np.inf, -negated), "sensitivity": hits, "specificity": 1 - false_alarms}
    )
