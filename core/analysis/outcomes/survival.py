"""Kaplan-Meier curves and log-rank tests, as R's survival package gives them. Times are in years.

These are redrawn on every selection, so they are plain numpy: importing lifelines alone takes seconds.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype
from scipy.special import chdtrc

from ...errors import Unavailable
from ...vocabulary.fields import DAYS_PER_YEAR, ENDPOINTS
from ..display import Shown
from ..groups.comparisons import TOO_SMALL, Comparison, fdr, testable
from ..memory import remembered
from .endpoint import Patients, PerPatient, complete_cases, of_patient, one_per_patient

FEWEST_EVENTS = 5  # with fewer, the chi-squared approximation gives p-values that mislead
Z_95 = 1.959963984540054
FEW_AT_RISK, FEW_SHARE = 10, 0.2  # a curve is drawn while this many patients, or this share of its group, remain
NO_FOLLOW_UP = "Add a clinical file with a survival time and status (os_days, os_event) to fill this in."


@dataclass(frozen=True, kw_only=True)
class FollowUp(Patients):
    """`Patients` with their times."""

    key: str  # the endpoint's, such as "os"
    years: np.ndarray  # to the event, or to the last contact


@dataclass(frozen=True)
class Curve(Shown):
    """A Kaplan-Meier estimate: one entry for time zero, then one for each time at which someone left."""

    years: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    censored: np.ndarray
    survival: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(vars(self)).set_index("years")

    @property
    def patients(self) -> int:
        return int(self.at_risk[0])

    @property
    def reliable_until(self) -> float:
        """The time after which few are at risk, so that one event would move the curve a long way."""
        fewest = min(FEW_AT_RISK, FEW_SHARE * self.patients)
        return float(self.years[self.at_risk >= fewest][-1])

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


@remembered
def endpoints(table: pd.DataFrame) -> dict[str, str]:
    """The endpoints that have a time and a status for some sample: key and name, the familiar ones first."""
    keys = dict.fromkeys([*ENDPOINTS, *(name.removesuffix("_days") for name in table if name.endswith("_days"))])
    return {key: ENDPOINTS.get(key, key) for key in keys if _recorded(table, key)}


def follow_up(
    table: pd.DataFrame,
    endpoint: str | None = None,
    groups: pd.Series | None = None,
    horizon: float | None = None,
    among: np.ndarray | None = None,
) -> FollowUp:
    """Take the usable rows of a sample table, one per patient, and censor them at `horizon` years.

    Without `endpoint`, the first that the table has. Without `groups`, everyone is in one group. `among` is a mask
    of the rows to take.
    """
    available = endpoints(table)
    if not available and not endpoint:
        raise Unavailable(NO_FOLLOW_UP)
    endpoint = endpoint or next(iter(available))
    if endpoint not in available:
        raise Unavailable(f"No sample here has a time and a status for {ENDPOINTS.get(endpoint, endpoint).lower()}.")
    days, status = of_patient(table, f"{endpoint}_days", f"{endpoint}_event").astype(float)
    faults = {
        "with no follow-up": np.isnan(days) & np.isnan(status),
        "with a status but no time": ~np.isfinite(days),
        "with a time but no status": ~np.isin(status, (0, 1)),
        "with a negative time": days < 0,
    }
    rows, groups, excluded = one_per_patient(table, groups, faults, among)
    years, event = days[rows] / DAYS_PER_YEAR, status[rows] == 1
    if horizon:
        years, event = np.minimum(years, horizon), event & (years <= horizon)
    result = FollowUp(
        key=endpoint, endpoint=available[endpoint], years=years, event=event, groups=groups, excluded=excluded
    )
    if not len(rows):
        raise Unavailable(f"No patient here has usable follow-up. {result.exclusions}")
    return result


def kaplan_meier(years: PerPatient, event: PerPatient) -> Curve:
    """The product-limit estimate, with Greenwood's variance and log-log intervals."""
    known = complete_cases(event, years=years)
    return _product_limit(known["years"].to_numpy(float), known["event"].to_numpy())


def _product_limit(years: np.ndarray, event: np.ndarray) -> Curve:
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
    codes = followed.groups.array.codes
    return {
        name: _product_limit(followed.years[codes == code], followed.event[codes == code])
        for code, name in enumerate(followed.groups.cat.categories)
    }


def log_rank(followed: FollowUp) -> Comparison:
    """Whether survival differs between any of the groups that are large enough to test, within any strata."""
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
    names = [f"{endpoint}_{part}" for part in ("days", "event")]
    return all(name in table and is_numeric_dtype(table[name]) and pd.notna(table[name].array).any() for name in names)


def _rows_by_group(followed: FollowUp) -> tuple[dict[str, np.ndarray], tuple[str, ...]]:
    return testable(pd.Series(np.arange(len(followed.years)), followed.samples), followed.groups)


def _log_rank(followed: FollowUp, members: list[np.ndarray], too_small: tuple[str, ...]) -> Comparison:
    name = "log-rank" if followed.strata is None else "stratified log-rank"
    if len(members) < 2:
        return Comparison(name, reason=TOO_SMALL)
    if followed.event[np.concatenate(members)].sum() < FEWEST_EVENTS:
        return Comparison(name, reason=f"there are fewer than {FEWEST_EVENTS} events")
    stratum = np.zeros(len(followed.years), int) if followed.strata is None else pd.factorize(followed.strata)[0]
    parts = [
        _excess_events(followed, [rows[stratum[rows] == code] for rows in members]) for code in range(stratum.max() + 1)
    ]
    excess, variance = (np.sum(part, axis=0) for part in zip(*parts, strict=True))
    freedom = np.linalg.matrix_rank(variance, tol=1e-9, hermitian=True)
    if freedom == 0:
        return Comparison(name, reason="the groups were never at risk at the same event")
    statistic = float(excess[1:] @ np.linalg.pinv(variance[1:, 1:], rcond=1e-12, hermitian=True) @ excess[1:])
    return Comparison(name, statistic, float(chdtrc(freedom, max(statistic, 0))), too_small)


def _excess_events(followed: FollowUp, members: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each group's observed minus expected events, and their covariance."""
    everyone = np.concatenate(members)
    times, events = np.unique(followed.years[everyone][followed.event[everyone]], return_counts=True)
    at_risk = np.array([len(rows) - np.searchsorted(np.sort(followed.years[rows]), times) for rows in members])
    total = at_risk.sum(axis=0)
    share = at_risk / total
    weight = events * (total - events) / np.maximum(total - 1, 1)
    observed = np.array([followed.event[rows].sum() for rows in members])
    return observed - share @ events, np.diag(share @ weight) - (share * weight) @ share.T
