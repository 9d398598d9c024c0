"""Cumulative incidence where other deaths compete (Aalen and Johansen 1978), as R's `survfit` gives it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..display import Shown
from .survival import Z_95, Curve, FollowUp, kaplan_meier

SAME_VISIT = 1 / 12  # years: sheets round their times, often to months


@dataclass(frozen=True)
class Incidence(Shown):
    """The share of patients who have had the event, at each of the times of `either`."""

    either: Curve  # free of both the event and the competing one
    events: int
    share: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @property
    def table(self) -> pd.DataFrame:
        return self.either.table[["at_risk"]].assign(share=self.share, lower=self.lower, upper=self.upper)

    def at(self, years: float) -> tuple[float, float, float]:
        """The share and its 95% interval at one time; NaN beyond the follow-up."""
        if np.isnan(self.either.rate(years)[0]):
            return np.nan, np.nan, np.nan
        step = np.searchsorted(self.either.years, years, side="right") - 1
        return self.share[step], self.lower[step], self.upper[step]


def aalen_johansen(years: np.ndarray, event: np.ndarray, competing: np.ndarray) -> Incidence:
    """One minus Kaplan-Meier would overstate the share, since it treats those who died otherwise as still at risk.

    The variance is the delta method's (Marubini and Valsecchi 1995), and the interval is log-log.
    """
    either = kaplan_meier(years, event | competing)
    own = np.bincount(np.unique(years, return_inverse=True)[1] + 1, weights=event)
    at_risk, free_before = either.at_risk.astype(float), np.append(1, either.survival[:-1])
    share = np.cumsum(free_before * own / at_risk)

    greenwood = either.events / at_risk / np.maximum(at_risk - either.events, 1)
    cross = free_before * own / at_risk**2
    variance = (
        share**2 * np.cumsum(greenwood) - 2 * share * np.cumsum(share * greenwood) + np.cumsum(share**2 * greenwood)
        + np.cumsum(free_before**2 * own * (at_risk - own) / at_risk**3)
        - 2 * (share * np.cumsum(cross) - np.cumsum(share * cross))
    )  # fmt: skip
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):  # no interval where the share is 0 or 1
        spread = np.exp(Z_95 * np.sqrt(variance.clip(0)) / -(share * np.log(share)))
        inside = (share > 0) & (share < 1 - 1e-12)
        lower, upper = (np.where(inside, share**power, share) for power in (spread, 1 / spread))
    return Incidence(either, int(event.sum()), share, lower, upper)


def cumulative_incidence(followed: FollowUp, competing: pd.Series) -> dict[str, Incidence]:
    """By group. `competing` marks, by sample, the patients whose follow-up ended in the competing event."""
    ended = competing.reindex(followed.samples, fill_value=False).to_numpy(bool) & ~followed.event
    members = {name: (followed.groups == name).to_numpy() for name in followed.groups.cat.categories}
    return {
        name: aalen_johansen(followed.years[rows], followed.event[rows], ended[rows]) for name, rows in members.items()
    }


def competing_deaths(followed: FollowUp, overall: FollowUp) -> pd.Series:
    """Which of the `followed` patients died without their event, by overall survival at the same horizon.

    A death long after the last look for the event is not known to have come first, so that patient stays censored.
    """
    died = pd.Series(np.where(overall.event, overall.years, np.nan), overall.samples).reindex(followed.samples)
    return ((died - followed.years).abs() <= SAME_VISIT) & ~followed.event
