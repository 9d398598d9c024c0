"""Differential expression by the moderated t-test, as limma's `eBayes` gives it (Smyth 2004)."""

import numpy as np
import pandas as pd
from scipy.special import digamma, polygamma, stdtr

from subtype_explorer.analysis.comparisons import fdr
from subtype_explorer.errors import Unavailable

FEWEST_REPLICATES = 3  # variances are shared between genes, so this test needs fewer samples than the others
BLOCK = 512  # genes at a time, so that the matrix is never copied whole


def moderated_t(expression: pd.DataFrame, first: pd.Index, second: pd.Index) -> pd.DataFrame:
    """Compare two sets of samples on log2 values: one row per gene, in the matrix's order.

    The columns are `log2_fold_change` (first minus second), `mean`, `t`, `p` and `fdr`. Each gene's variance is
    shrunk towards the one that is typical of all genes. Empty cells are skipped. A gene that never varies, or has too
    few values in a group, is not tested.
    """
    if min(len(first), len(second)) < FEWEST_REPLICATES:
        raise Unavailable(
            f"These groups are too small to compare ({len(first):,} and {len(second):,} samples): "
            f"each needs at least {FEWEST_REPLICATES}."
        )
    matrix = expression.to_numpy()
    count_1, mean_1, squares_1 = moments(matrix, expression.index.get_indexer(first))
    count_2, mean_2, squares_2 = moments(matrix, expression.index.get_indexer(second))
    difference = mean_1 - mean_2
    varies = (squares_1 + squares_2 > 1e-12) | (np.abs(difference) > 1e-9)
    tested = varies & (np.minimum(count_1, count_2) >= FEWEST_REPLICATES)
    if not tested.any():
        raise Unavailable("No gene varies among these samples.")

    freedom = (count_1 + count_2 - 2)[tested]
    variance = (squares_1 + squares_2)[tested] / freedom
    prior_variance, prior_freedom = _prior(variance, freedom)
    own_weight = freedom / (freedom + prior_freedom)
    shrunk = own_weight * variance + (1 - own_weight) * prior_variance
    t, p = np.full((2, len(tested)), np.nan)
    t[tested] = difference[tested] / np.sqrt(shrunk * (1 / count_1[tested] + 1 / count_2[tested]))
    p[tested] = 2 * stdtr(np.minimum(freedom + prior_freedom, freedom.sum()), -np.abs(t[tested]))
    mean = (count_1 * mean_1 + count_2 * mean_2) / np.maximum(count_1 + count_2, 1)
    columns = {"log2_fold_change": difference, "mean": mean, "t": t, "p": p, "fdr": fdr(p)}
    return pd.DataFrame(columns, index=expression.columns.rename("gene"))


def moments(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each gene, over these rows: the number of values, their mean and their summed squared deviation."""
    found = np.empty((3, matrix.shape[1]))
    rows = np.sort(rows)
    for start in range(0, matrix.shape[1], BLOCK):
        block = matrix[rows, start : start + BLOCK].astype(float)
        empty = np.isnan(block)
        count = len(rows) - empty.sum(axis=0)
        block[empty] = 0
        mean = block.sum(axis=0) / np.where(count, count, np.nan)
        block -= mean
        block[empty] = 0
        found[:, start : start + BLOCK] = count, mean, np.einsum("ij,ij->j", block, block)
    return found


def _prior(variance: np.ndarray, freedom: np.ndarray) -> tuple[float, float]:
    """Fit a scaled F distribution to the genes' variances by the moments of their logs (Smyth 2004, section 6.2)."""
    variance = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    if len(variance) == 1:
        return variance[0], 0.0
    logs = np.log(variance) - digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - polygamma(1, freedom / 2).mean()
    if excess <= 0:
        return variance.mean(), np.inf
    half = 0.5 + 1 / excess
    for _ in range(50):  # Newton's method for the inverse of the trigamma function
        trigamma = polygamma(1, half)
        half += trigamma * (1 - trigamma / excess) / polygamma(2, half)
    return np.exp(logs.mean() + digamma(half) - np.log(half)), 2 * half
