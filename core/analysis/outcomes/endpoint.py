"""The patients of an outcome analysis: one sample each, and whether she had the event."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from ..arguments import named_as, yes_or_no
from ..display import Shown
from ..groups.patients import Specimen, after_baseline, cohort_numbers, identify, preference, representatives

EVERYONE = "All"
PerPatient: TypeAlias = np.ndarray | pd.Series


@dataclass(frozen=True, kw_only=True)
class Patients(Shown):
    """One row per usable patient. `groups` is categorical, and indexed by the sample that stands for her."""

    endpoint: str  # its name in words
    event: np.ndarray
    groups: pd.Series
    strata: pd.Series | None = None  # if set, tests and models compare patients within these classes only
    excluded: Mapping[str, int]  # samples, by reason

    @property
    def samples(self) -> pd.Index:
        return self.groups.index

    @property
    def exclusions(self) -> str:
        """A sentence for a caption; empty when every sample was used."""
        counts = ", ".join(f"{count:,} {reason}" for reason, count in self.excluded.items())
        return f"Samples left out: {counts}." if counts else ""

    def where(self, kept: PerPatient) -> Self:
        """Those of the patients for whom `kept` is true: a Series by sample, or an array in their order."""
        if isinstance(kept, pd.Series):
            kept = (yes_or_no(kept, "kept", self.samples) == 1).to_numpy()
        parts = vars(self).items()
        fewer: dict[str, Any] = {name: part[kept] for name, part in parts if isinstance(part, np.ndarray | pd.Series)}
        return replace(self, **fewer)

    def stratified(self, strata: pd.Series | None) -> Self:
        """The same patients, to be compared only within these classes."""
        return replace(self, strata=None if strata is None else named_as(strata, self.samples).reindex(self.samples))


def complete_cases(event: PerPatient, **given: PerPatient | None) -> pd.DataFrame:
    """`event`, as true or false, beside the others, for the patients who have all. Series are matched by sample."""
    known = pd.DataFrame({"event": event} | {name: each for name, each in given.items() if each is not None}).dropna()
    if known["event"].dtype == bool:
        return known
    return known.assign(event=yes_or_no(known["event"].reset_index(drop=True), "event").to_numpy() == 1)


def of_patient(table: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """An outcome is the patient's: a sample without any of these values takes those of her first sample with all."""
    patients, complete = identify(table)[0], values.notna().all(axis=1).to_numpy()
    donor = np.full(patients.max(initial=0) + 1, -1)
    donor[patients[complete][::-1]] = np.flatnonzero(complete)[::-1]
    borrows = values.isna().all(axis=1).to_numpy() & (donor[patients] >= 0)
    return values.iloc[np.where(borrows, donor[patients], np.arange(len(values)))].set_axis(values.index)


def one_per_patient(
    table: pd.DataFrame, groups: pd.Series | None, faults: Mapping[str, np.ndarray], among: np.ndarray | None
) -> tuple[np.ndarray, pd.Series, dict[str, int]]:
    """Which rows stand for a patient, their groups, and how many of the others were left out for each reason.

    `faults` marks, by reason, the rows whose outcome cannot be used. Only the rows marked by `among` are looked at.
    """
    among = np.ones(len(table), dtype=bool) if among is None else among
    groups = pd.Series(EVERYONE, table.index) if groups is None else groups.reindex(table.index)
    groups = groups.astype("category")[among]
    patients, specimens = (column[among] for column in identify(table))
    codes = groups.cat.codes.to_numpy()
    normal, later = specimens == Specimen.NORMAL, after_baseline(table)[among]
    faults = {
        "of normal tissue": normal,
        "taken after the baseline": later & (~later & ~normal).any(),  # later samples alone are there on purpose
        **{reason: fault[among] for reason, fault in faults.items()},
    }
    faulty = np.any(list(faults.values()), axis=0)
    ranks = preference(table)[among] + len(table) * faulty
    chosen, torn = representatives(groups.index, patients, ranks, codes, cohort_numbers(table)[among])
    faults |= {
        "from patients who fall in more than one group": torn,
        "from patients already counted": ~chosen,
        "in no group": codes < 0,
    }
    usable, excluded = np.ones(len(groups), dtype=bool), {}
    for reason, fault in faults.items():
        if count := int((usable & fault).sum()):
            excluded[reason] = count
        usable &= ~fault
    return np.flatnonzero(among)[usable], groups[usable].cat.remove_unused_categories(), excluded
