"""The test that suits a table of counts, however small its cells."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import chdtrc, gammaln

from .comparisons import CONFOUNDED, NO_VARIATION, SMALLEST_GROUP, TOO_SMALL, Comparison, with_stratum
from .stratified import mantel_haenszel

SMALLEST_EXPECTED = 5  # below this count in any cell, Pearson's approximation gives way to Fisher's test
RANDOM_TABLES = 20_000
MOST_CELLS = 600  # so many random tables of this size take 100 MB
FISHER, PEARSON, STRATIFIED = "Fisher's exact", "chi-squared", "Cochran-Mantel-Haenszel"


def association(classes: pd.Series, groups: pd.Series, strata: pd.Series | None = None) -> Comparison:
    """Whether the groups differ in their mix of classes. Every table of counts is tested by this one rule.

    Fisher's exact test for 2 x 2, whose statistic is the odds ratio. For a larger table Pearson's chi-squared, or where
    a cell is small Fisher's again, from seeded random tables with the same margins. Within strata, the
    Cochran-Mantel-Haenszel test.
    """
    groups = with_stratum(groups.reindex(classes.index), strata)
    known = pd.notna(classes.array) & pd.notna(groups.array)
    rows, columns = _indicators(groups, known), _indicators(classes, known)
    if (rows.sum(axis=0) >= SMALLEST_GROUP).sum() < 2:
        return Comparison(FISHER, reason=TOO_SMALL)
    if columns.shape[1] < 2:
        return Comparison(FISHER, reason=NO_VARIATION)
    if strata is not None:
        within = pd.factorize(strata.reindex(classes.index)[known])[0]
        statistic, p, freedom = mantel_haenszel(rows, columns, within)
        return Comparison(STRATIFIED, statistic, p) if freedom else Comparison(STRATIFIED, reason=CONFOUNDED)
    counts = rows.T @ columns
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    if counts.shape != (2, 2) and expected.min() >= SMALLEST_EXPECTED:
        statistic = float(((counts - expected) ** 2 / expected).sum())
        return Comparison(PEARSON, statistic, float(chdtrc(np.prod(np.subtract(counts.shape, 1)), statistic)))
    if counts.size > MOST_CELLS:
        return Comparison(FISHER, reason="there are too many small classes")
    return Comparison(FISHER, *_fisher(tuple(map(tuple, counts.astype(int)))))


def _indicators(labels: pd.Series, known: np.ndarray) -> np.ndarray:
    """Samples x the classes that occur, in their order."""
    codes = pd.factorize(labels.values[known], sort=True)[0]
    return np.equal.outer(codes, np.unique(codes)).astype(float)


@lru_cache(maxsize=256)
def _fisher(counts: tuple[tuple[int, ...], ...]) -> tuple[float, float]:
    """The odds ratio, which only a 2 x 2 table has, and p."""
    from scipy.stats import fisher_exact, random_table

    table = np.array(counts)
    if table.shape == (2, 2):
        odds_ratio, p = fisher_exact(table)
        return float(odds_ratio), float(p)
    margins = sorted(sorted(table.sum(axis=side)) for side in (0, 1))  # so that its layout cannot change p
    drawn = random_table(*margins).rvs(RANDOM_TABLES, random_state=0)
    log_factorials = gammaln(np.arange(table.sum() + 1) + 1)  # the greater their sum, the less likely a table is
    as_unlikely = log_factorials[drawn.astype(int)].sum(axis=(1, 2)) >= log_factorials[table].sum() - 1e-7
    return np.nan, float(as_unlikely.sum() + 1) / (RANDOM_TABLES + 1)
