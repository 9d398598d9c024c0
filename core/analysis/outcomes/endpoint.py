"""The patients of an outcome analysis: one sample each, and whether she had the event."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from ..arguments import named_as, yes_or_no
from ..display import Shown
from ..groups.patients import Specimen, after_baseline, cohort_numbers, identify, preference, representatives, some_of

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


def everyone(samples: pd.Index) -> pd.Series:
    """One group of all."""
    return pd.Series(pd.Categorical.from_codes(np.zeros(len(samples), int), [EVERYONE]), samples)


def complete_cases(event: PerPatient, **given: PerPatient | None) -> pd.DataFrame:
    """`event`, as true or false, beside the others, for the patients who have all. Series are matched by sample."""
    known = pd.DataFrame({"event": event} | {name: each for name, each in given.items() if each is not None}).dropna()
    if known["event"].dtype == bool:
        return known
    return known.assign(event=yes_or_no(known["event"].reset_index(drop=True), "event").to_numpy() == 1)


def of_patient(table: pd.DataFrame, *columns: str) -> np.ndarray:
    """Columns x samples. An outcome is the patient's: a sample without any value takes her first sample's with all."""
    values = np.array([table[name].to_numpy() for name in columns])
    patients, missing = identify(table)[0], pd.isna(values)
    complete = np.flatnonzero(~missing.any(axis=0))[::-1]
    donor = np.full(patients.max(initial=0) + 1, -1)
    donor[patients[complete]] = complete
    borrows = missing.all(axis=0) & (donor[patients] >= 0)
    return values[:, np.where(borrows, donor[patients], np.arange(len(table)))]


def one_per_patient(
    table: pd.DataFrame, groups: pd.Series | None, faults: Mapping[str, np.ndarray], among: np.ndarray | None
) -> tuple[np.ndarray, pd.Series, dict[str, int]]:
    """Which rows stand for a patient, their groups, and how many of the others were left out for each reason.

    `faults` marks, by reason, the rows whose outcome cannot be used. Only the rows marked by `among` are looked at.
    """
    among = np.ones(len(table), dtype=bool) if among is None else among
    groups = everyone(table.index) if groups is None else groups.reindex(table.index).astype("category", copy=False)
    patients, specimens = (column[among] for column in identify(table))
    codes = groups.array.codes[among]
    normal, later = specimens == Specimen.NORMAL, after_baseline(table)[among]
    faults = {
        "of normal tissue": normal,
        "taken after the baseline": later & (~later & ~normal).any(),  # later samples alone are there on purpose
        **{reason: fault[among] for reason, fault in faults.items()},
    }
    faulty = np.any(list(faults.values()), axis=0)
    ranks = preference(table)[among] + len(table) * faulty
    chosen, torn = representatives(table.index[among], patients, ranks, codes, cohort_numbers(table)[among])
    faults |= {
        "from patients who fall in more than one group": torn,
        "from patients already counted": ~chosen,
        "in no group": codes < 0,
    }
    usable, excluded = np.ones(len(codes), dtype=bool), {}
    for reason, fault in faults.items():
        if count := int((usable & fault).sum()):
            excluded[reason] = count
        usable &= ~fault
    rows = np.flatnonzero(among)[usable]
    return rows, some_of(groups, rows), excluded
