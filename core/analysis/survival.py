"""Kaplan-Meier curves and log-rank tests, as R's survival package gives them. Times are in years.

These are redrawn on every selection, so they are plain numpy: importing lifelines alone takes seconds.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from subtype_explorer.analysis.comparisons import TOO_SMALL, Comparison, fdr, testable
from subtype_explorer.analysis.patients import Specimen, identify, representatives
from subtype_explorer.errors import Unavailable
from subtype_explorer.fields import ENDPOINTS

DAYS_PER_YEAR = 365.25
FEWEST_EVENTS = 5  # with fewer, the chi-squared approximation gives p-values that mislead
Z_95 = 1.959963984540054
EVERYONE = "All"
NO_FOLLOW_UP = "Add a clinical file with a survival time and status (os_days, os_event) to fill this in."


@dataclass(frozen=True)
class FollowUp:
    """One row per usable patient. `groups` is categorical, and indexed by the sample that stands for her."""

    endpoint: str  # its name in words
    years: np.ndarray
    event: np.ndarray
    groups: pd.Series
    excluded: Mapping[str, int]  # samples, by reason

    @property
    def samples(self) -> pd.Index:
        return self.groups.index

    @property
    def exclusions(self) -> str:
        """A sentence for a caption; empty when every sample was used."""
        counts = ", ".join(f"{count:,} {reason}" for reason, count in self.excluded.items())
        return f"Samples left out: {counts}." if counts else ""


@dataclass(frozen=True)
class Curve:
    """A Kaplan-Meier estimate: one entry for time zero, then one for each time at which someone left."""

    years: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    censored: np.ndarray
    survival: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @property
    def patients(self) -> int:
        return int(self.at_risk[0])

    def at_risk_at(self, years: ArrayLike) -> np.ndarray:
        return np.append(self.at_risk, 0)[np.searchsorted(self.years, years)]

    def rate(self, years: float) -> tuple[float, float, float]:
        """Survival and its 95% interval at one time; NaN beyond the follow-up, where nothing is known."""
        if years > self.years[-1] and self.survival[-1] > 0:
            return np.nan, np.nan, np.nan
        step = np.searchsorted(self.years, years, side="right") - 1
        return self.survival[step], self.lower[step], self.upper[step]

    @property
    def median(self) -> tuple[float, float, float]:
        """The median time and its 95% interval; NaN for each that is not reached."""
        return self._halfway(self.survival), self._halfway(self.lower), self._halfway(self.upper)

    def _halfway(self, curve: np.ndarray) -> float:
        """Where the curve rests at exactly a half, the middle of that stretch, as in R."""
        reached, passed = self.years[curve <= 0.5 + 1e-9], self.years[curve < 0.5 - 1e-9]
        if not len(reached):
            return np.nan
        return float(reached[0] + (passed[0] if len(passed) else self.years[-1])) / 2


def endpoints(table: pd.DataFrame) -> dict[str, str]:
    """The endpoints that have a time and a status for some sample: key and name, the familiar ones first."""
    keys = dict.fromkeys([*ENDPOINTS, *(name.removesuffix("_days") for name in table if name.endswith("_days"))])
    return {key: ENDPOINTS.get(key, key) for key in keys if _recorded(table, key)}


def follow_up(
    table: pd.DataFrame, endpoint: str | None = None, groups: pd.Series | None = None, horizon: float | None = None
) -> FollowUp:
    """Take the usable rows of a sample table, one per patient, and censor them at `horizon` years.

    Without `endpoint`, the first that the table has. Without `groups`, everyone is in one group.
    """
    available = endpoints(table)
    if not available and not endpoint:
        raise Unavailable(NO_FOLLOW_UP)
    endpoint = endpoint or next(iter(available))
    if endpoint not in available:
        raise Unavailable(f"No sample here has a time and a status for {ENDPOINTS.get(endpoint, endpoint).lower()}.")
    groups = pd.Series(EVERYONE, table.index) if groups is None else groups.reindex(table.index)
    groups = groups.astype("category")
    days, status = table[f"{endpoint}_days"].to_numpy(float), table[f"{endpoint}_event"].to_numpy(float)
    patients, specimens = identify(table)
    codes = groups.cat.codes.to_numpy()
    followed = np.isfinite(days) & (days >= 0) & np.isin(status, (0, 1))
    chosen, torn = representatives(table.index, patients, specimens + len(Specimen) * ~followed, codes)
    faults = {
        "of normal tissue": specimens == Specimen.NORMAL,
        "with no follow-up": np.isnan(days) & np.isnan(status),
        "with a status but no time": ~np.isfinite(days),
        "with a time but no status": ~np.isin(status, (0, 1)),
        "with a negative time": days < 0,
        "from patients who fall in more than one group": torn,
        "from patients already counted": ~chosen,
        "in no group": codes < 0,
    }
    usable, excluded = np.ones(len(table), dtype=bool), {}
    for reason, fault in faults.items():
        if count := int((usable & fault).sum()):
            excluded[reason] = count
        usable &= ~fault

    years, event = days[usable] / DAYS_PER_YEAR, status[usable] == 1
    if horizon:
        years, event = np.minimum(years, horizon), event & (years <= horizon)
    result = FollowUp(available[endpoint], years, event, groups[usable].cat.remove_unused_categories(), excluded)
    if not usable.any():
        raise Unavailable(f"No patient here has usable follow-up. {result.exclusions}")
    return result


def kaplan_meier(years: np.ndarray, event: np.ndarray) -> Curve:
    """The product-limit estimate, with Greenwood's variance and log-log intervals."""
    times, step = np.unique(years, return_inverse=True)
    leaving = np.bincount(step + 1)
    events = np.bincount(step + 1, weights=event).astype(int)
    at_risk = leaving[::-1].cumsum()[::-1]
    survival = np.cumprod(1 - events / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):  # the interval is undefined once the curve is at zero
        spread = np.exp(Z_95 * np.sqrt(np.cumsum(events / at_risk / (at_risk - events))) / -np.log(survival))
        lower, upper = survival**spread, survival ** (1 / spread)
    return Curve(np.append(0.0, times), at_risk, events, leaving - events, survival, lower, upper)


def curves(followed: FollowUp) -> dict[str, Curve]:
    codes = followed.groups.cat.codes.to_numpy()
    return {
        name: kaplan_meier(followed.years[codes == code], followed.event[codes == code])
        for code, name in enumerate(followed.groups.cat.categories)
    }


def log_rank(followed: FollowUp) -> Comparison:
    """Whether survival differs between any of the groups that are large enough to test."""
    members, too_small = _rows_by_group(followed)
    return _log_rank(followed, list(members.values()), too_small)


def pairwise_log_rank(followed: FollowUp) -> pd.DataFrame:
    """One row per pair of groups: `first`, `second`, `statistic`, `p`, `fdr`, and the `reason` where there is no p."""
    members, _ = _rows_by_group(followed)
    rows = []
    for pair in combinations(followed.groups.cat.categories, 2):
        test = _log_rank(followed, [members[name] for name in pair if name in members], ())
        rows.append((*pair, test.statistic, test.p, test.reason))
    pairs = pd.DataFrame(rows, columns=["first", "second", "statistic", "p", "reason"])
    return pairs.assign(fdr=fdr(pairs["p"]))


def _recorded(table: pd.DataFrame, endpoint: str) -> bool:
    columns = [table.get(f"{endpoint}_{part}") for part in ("days", "event")]
    return all(pd.api.types.is_numeric_dtype(column) and column.count() for column in columns)


def _rows_by_group(followed: FollowUp) -> tuple[dict[str, np.ndarray], tuple[str, ...]]:
    return testable(pd.Series(np.arange(len(followed.years)), followed.samples), followed.groups)


def _log_rank(followed: FollowUp, members: list[np.ndarray], too_small: tuple[str, ...]) -> Comparison:
    if len(members) < 2:
        return Comparison("log-rank", reason=TOO_SMALL)
    observed = np.array([followed.event[rows].sum() for rows in members])
    if observed.sum() < FEWEST_EVENTS:
        return Comparison("log-rank", reason=f"there are fewer than {FEWEST_EVENTS} events")
    everyone = np.concatenate(members)
    times, events = np.unique(followed.years[everyone][followed.event[everyone]], return_counts=True)
    at_risk = np.array([len(rows) - np.searchsorted(np.sort(followed.years[rows]), times) for rows in members])
    total = at_risk.sum(axis=0)
    share = at_risk / total
    weight = events * (total - events) / np.maximum(total - 1, 1)
    variance = np.diag(share @ weight) - (share * weight) @ share.T
    freedom = np.linalg.matrix_rank(variance, tol=1e-9, hermitian=True)
    if freedom == 0:
        return Comparison("log-rank", reason="the groups were never at risk at the same event")
    excess = observed - share @ events
    statistic = float(excess[1:] @ np.linalg.pinv(variance[1:, 1:], rcond=1e-12, hermitian=True) @ excess[1:])
    return Comparison("log-rank", statistic, float(chdtrc(freedom, max(statistic, 0))), too_small)
