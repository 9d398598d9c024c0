"""Tests between groups of samples. `groups` is text or a categorical, with missing values for "in no group".

With `strata`, such as each sample's cohort in a pool, a test compares samples within a stratum only.

scipy.stats is imported where it is used: it takes most of a second, and the Explore page does not need it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..display import Shown
from .stratified import mantel_haenszel, ranks_within

SMALLEST_GROUP = 5  # a smaller group is drawn, but never tested
TOO_SMALL = f"it needs two groups of at least {SMALLEST_GROUP}"
NO_VARIATION = "every sample has the same value"
CONFOUNDED = "the groups do not meet within any cohort"
SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Comparison(Shown):
    """The outcome of one test. Where there could be none, `p` is NaN and `reason` says why."""

    name: str
    statistic: float = np.nan
    p: float = np.nan
    too_small: tuple[str, ...] = ()  # the groups that were left out
    reason: str = ""

    @property
    def headline(self) -> str:
        return f"{self.name[0].upper()}{self.name[1:]} {p_equals(self.p)}"

    @property
    def sentence(self) -> str:
        if self.reason:
            opening = "The groups are too small for" if self.reason == TOO_SMALL else "No p-value from"
            return f"{opening} the {self.name} test: {self.reason}."
        left_out = f" Too small to test: {', '.join(self.too_small)}." if self.too_small else ""
        return f"{self.headline}.{left_out}"


def format_p(p: float) -> str:
    if np.isnan(p):
        return "–"
    return "< 0.0001" if p < 0.0001 else f"{p:#.2g}" if p < 0.995 else "1.0"


def p_equals(p: float, name: str = "p") -> str:
    """As in "p = 0.012" or "p < 0.0001"."""
    text = format_p(p)
    return f"{name} {text}" if text.startswith("<") else f"{name} = {text}"


def fdr(p_values: ArrayLike) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values. A missing p-value stays missing and does not count as a test."""
    p = np.asarray(p_values, dtype=float)
    tested = int(np.isfinite(p).sum())
    falling = np.argsort(p)[:tested][::-1]
    adjusted = np.full(len(p), np.nan)
    adjusted[falling] = np.minimum.accumulate(p[falling] * tested / np.arange(tested, 0, -1))
    return adjusted


def testable(values: pd.Series, groups: pd.Series) -> tuple[dict[str, np.ndarray], tuple[str, ...]]:
    """The known values of each group that is large enough, in the groups' order, and the names of the others."""
    classes, known = pd.Categorical(groups.reindex(values.index, copy=False)), values.to_numpy()
    codes = np.where(pd.isna(known), -1, classes.codes)
    members = {name: known[codes == code] for code, name in enumerate(classes.categories)}
    too_small = tuple(name for name, member in members.items() if 0 < len(member) < SMALLEST_GROUP)
    return {name: member for name, member in members.items() if len(member) >= SMALLEST_GROUP}, too_small


def with_stratum(groups: pd.Series, strata: pd.Series | None) -> pd.Series:
    """A sample of no known stratum cannot be compared within one, so it is in no group."""
    return groups if strata is None else groups.where(strata.reindex(groups.index).notna())


def kruskal_wallis(values: pd.Series, groups: pd.Series, strata: pd.Series | None = None) -> Comparison:
    """Whether any group's values tend to be higher than another's. With strata, it is van Elteren's test."""
    from scipy.stats import kruskal

    def plain(places: np.ndarray, known: np.ndarray) -> tuple[float, float]:
        return kruskal(*(known[places == place] for place in np.unique(places)))

    return _compare("Kruskal-Wallis", plain, values, groups, strata, ordered=False)


def all_pairs(values: pd.Series, groups: pd.Series, strata: pd.Series | None = None) -> pd.DataFrame:
    """The Dwass-Steel-Critchlow-Fligner test: one row per pair, with `first`, `second`, `statistic` and `p`.

    Each pair is ranked on its own. Its rank-sum z, times the root of two, is referred to the studentised range of all
    the groups, so `p` already allows for the number of pairs. A positive statistic means that `first` is higher.
    """
    from scipy.stats import studentized_range

    tested = _Tested.of(values, groups, strata)
    rows = []
    for (place, first), (other, second) in combinations(tested.names.items(), 2):
        pair = np.isin(tested.places, (place, other))
        known, within = tested.values[pair], tested.strata[pair]
        z, _, freedom = mantel_haenszel(tested.places[pair] == place, ranks_within(known, within), within)
        p = float(studentized_range.sf(np.sqrt(2) * abs(z), len(tested.names), np.inf)) if freedom else np.nan
        rows.append((first, second, np.sqrt(2) * z, p if np.ptp(known) else 1.0))
    return pd.DataFrame(rows, columns=["first", "second", "statistic", "p"])


def trend(values: pd.Series, groups: pd.Series, strata: pd.Series | None = None) -> Comparison:
    """Jonckheere and Terpstra's test that values rise or fall along ordered groups. The statistic is Kendall's tau.

    With strata, it is Mantel's test on the ranks, and the statistic is its z.
    """
    from scipy.stats import kendalltau

    return _compare("trend", partial(kendalltau, method="asymptotic"), values, groups, strata)


def trend_in_proportions(has_feature: pd.Series, groups: pd.Series, strata: pd.Series | None = None) -> Comparison:
    """Cochran and Armitage's test that a share rises or falls along ordered groups. `has_feature` is 1, 0 or NaN."""
    from scipy.special import ndtr

    def plain(places: np.ndarray, known: np.ndarray) -> tuple[float, float]:
        z = np.corrcoef(places, known)[0, 1] * np.sqrt(len(known))
        return z, 2 * ndtr(-abs(z))

    return _compare("trend", plain, has_feature, groups, strata, ranked=False)


def signed_rank(changes: pd.Series) -> Comparison:
    """Wilcoxon's test that the changes within pairs tend to one side."""
    from scipy.stats import wilcoxon

    changes = changes.dropna()
    if len(changes) < SMALLEST_GROUP:
        return Comparison("Wilcoxon signed-rank", reason=f"it needs {SMALLEST_GROUP} pairs")
    if not changes.any():
        return Comparison("Wilcoxon signed-rank", reason="no pair changed")
    changed = changes[changes != 0].round(9)
    exact = len(changed) <= 50 and changed.abs().is_unique
    statistic, p = wilcoxon(changed, method="exact" if exact else "approx", correction=True)
    return Comparison("Wilcoxon signed-rank", statistic, p)


def fisher_enriched(inside: ArrayLike, group_size: ArrayLike, overall: ArrayLike, total: ArrayLike) -> np.ndarray:
    """Fisher's right-tailed p that `inside` of `group_size` is more than `overall` of `total` would give by chance."""
    from scipy.stats import hypergeom

    return hypergeom.sf(np.asarray(inside) - 1, total, overall, group_size)


@dataclass(frozen=True)
class _Tested:
    """The samples that have a value and are in a group that is large enough. Groups and strata are numbered."""

    places: np.ndarray
    values: np.ndarray
    strata: np.ndarray
    names: dict[int, str]  # of the groups, by their place in the order
    too_small: tuple[str, ...]

    @classmethod
    def of(cls, values: pd.Series, groups: pd.Series, strata: pd.Series | None) -> "_Tested":
        groups = with_stratum(groups, strata).astype("category").reindex(values.index)
        members, too_small = testable(values, groups)
        names = {place: name for place, name in enumerate(groups.cat.categories) if name in members}
        places = groups.cat.codes.to_numpy(int)
        within = np.zeros_like(places) if strata is None else pd.factorize(strata.reindex(values.index))[0]
        kept = np.isin(places, list(names)) & values.notna().to_numpy()
        return cls(places[kept], values.to_numpy(float)[kept], within[kept], names, too_small)


def _compare(
    name: str,
    plain: Callable[[np.ndarray, np.ndarray], tuple[float, float]],
    values: pd.Series,
    groups: pd.Series,
    strata: pd.Series | None,
    ordered: bool = True,
    ranked: bool = True,
) -> Comparison:
    """`plain` gives the statistic and p from each sample's place and value. Within strata, the test is Mantel's."""
    tested = _Tested.of(values, groups, strata)
    if len(tested.names) < 2 or not np.ptp(tested.values):
        return Comparison(name, reason=TOO_SMALL if len(tested.names) < 2 else NO_VARIATION)
    if strata is None:
        return Comparison(name, *plain(tested.places, tested.values), tested.too_small)
    sides = tested.places if ordered else np.equal.outer(tested.places, list(tested.names))
    scores = ranks_within(tested.values, tested.strata) if ranked else tested.values
    statistic, p, freedom = mantel_haenszel(sides, scores, tested.strata)
    if not freedom:
        return Comparison(f"stratified {name}", reason=CONFOUNDED)
    return Comparison(f"stratified {name}", statistic, p, tested.too_small)
