"""Sums over the patients who are at risk at each event, from which a Cox model's score and information follow.

With Efron's rule, the k-th (from 0) of d events at one time counts each of those d patients only by 1 - k / d.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse


class RiskSets:
    """The events, stratum by stratum and from the last to the first. A patient is at risk in her own stratum only.

    Strata are numbered from 0.
    """

    def __init__(self, years: np.ndarray, event: np.ndarray, strata: np.ndarray) -> None:
        moments = np.unique(-years, return_inverse=True)[1] + len(years) * strata.astype(np.int64)
        order = np.argsort(moments, kind="stable")
        self.events = order[event[order]]  # the patient of each event
        bounds = np.flatnonzero(np.diff(strata[self.events], prepend=-1, append=-1))
        self._strata = [slice(*ends) for ends in pairwise(bounds)]

        # Events x patients: its running sum down a stratum's events is each patient's weight at each. Going back in
        # time, a censored patient joins at the first event that she lived to see. Efron's weights 1 - k / d are taken
        # in rising order, so each of d patients with tied events joins by 1 / d at each of those events.
        first, end = (np.searchsorted(moments[self.events], moments, side) for side in ("left", "right"))
        steps = np.where(event, end - first, np.append(strata[self.events], -1)[first] == strata)
        starts = np.append(0, steps.cumsum())
        rows = np.arange(starts[-1]) + np.repeat(first - starts[:-1], steps)
        self._by_patient = sparse.csr_array((1 / np.repeat(steps, steps), rows, starts), (len(years), len(self.events)))
        self._changes = self._by_patient.T

    def times(self, factors: np.ndarray) -> sparse.csc_array:
        """For `sums`, which then sums the values times each column of these, patients x factors, in one pass."""
        changes, count = self._changes, factors.shape[1]
        weights = changes.data[:, None] * np.repeat(factors, np.diff(changes.indptr), axis=0)
        rows = changes.indices[:, None] + len(self.events) * np.arange(count)
        shape = count * len(self.events), len(factors)
        return sparse.csc_array((weights.ravel(), rows.ravel(), count * changes.indptr), shape)

    def sums(self, values: np.ndarray, times: sparse.csc_array | None = None) -> np.ndarray:
        """From patients x columns to factors x events x columns: the sum over those at risk. One factor by default."""
        sums = ((self._changes if times is None else times) @ values).reshape(-1, len(self.events), values.shape[1])
        for rows in self._strata:
            np.cumsum(sums[:, rows], axis=1, out=sums[:, rows])
        return sums

    def exposures(self, values: np.ndarray) -> np.ndarray:
        """From events x columns to patients x columns: the sum over the events at which she was at risk."""
        later = np.concatenate([np.cumsum(values[rows][::-1], axis=0)[::-1] for rows in self._strata])
        return self._by_patient @ later
