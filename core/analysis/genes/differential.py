"""Differential expression by the moderated t-test, as limma's `lmFit` and `eBayes` give it (Smyth 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import digamma, polygamma, stdtr

from ...errors import Unavailable
from ..groups.comparisons import fdr
from ..subtypes.pairs import pair_up
from .blocks import by_blocks
from .uploaded_scale import UploadedScale

FEWEST_REPLICATES = 3  # variances are shared between genes, so this test needs fewer samples than the others
AS_GIVEN = UploadedScale("the values given")
NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Design:
    """Who is compared with whom. If `paired`, the samples at the same place in `first` and `second` are a patient's."""

    first: pd.Index
    second: pd.Index
    paired: bool
    terms: np.ndarray  # a row per sample, or per pair; the effect is that of the first column
    covariates: tuple[str, ...] = ()  # those that vary, and so are in `terms`

    @cached_property
    def inverted(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`_inverted` for a gene without gaps."""
        return _inverted((self.terms.T @ self.terms)[None])

    def _identity(self) -> tuple[object, ...]:
        return tuple(self.first), tuple(self.second), self.paired, self.terms.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Design) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())


def moderated_t(expression: pd.DataFrame, first: pd.Index, second: pd.Index) -> pd.DataFrame:
    """Compare two sets of samples on log2 values, as `fit` does."""
    return fit(expression, design_of(first, second))


def design_of(
    first: pd.Index, second: pd.Index, covariates: pd.DataFrame | None = None, patients: pd.Series | None = None
) -> Design:
    """Samples that lack a covariate are left out, and so are those without a partner if `patients` is given."""
    covariates = pd.DataFrame(index=first.append(second)) if covariates is None else covariates.dropna()
    first, second = first[first.isin(covariates.index)], second[second.isin(covariates.index)]
    if paired := patients is not None:
        sides = pd.Series(np.repeat(["first", "second"], [len(first), len(second)]), first.append(second))
        pairs = pair_up(sides, patients, "second", "first")
        first, second = pd.Index(pairs["after"]), pd.Index(pairs["before"])
    if min(len(first), len(second)) < FEWEST_REPLICATES:
        sizes = f"{len(first):,} pairs" if paired else f"{len(first):,} and {len(second):,} samples"
        with_values = " that have every covariate" if len(covariates.columns) else ""
        raise Unavailable(
            f"These groups are too small to compare ({sizes}{with_values}): each needs at least {FEWEST_REPLICATES}."
        )

    samples = first.append(second)
    in_first = (np.arange(len(samples)) < len(first))[:, None].astype(float)

    def as_terms(columns: np.ndarray) -> np.ndarray:
        return columns[: len(first)] - columns[len(first) :] if paired else columns - columns.mean(axis=0)

    terms, used = as_terms(in_first), []
    terms = terms if paired else np.hstack([terms, np.ones_like(terms)])
    for name, values in covariates.loc[samples].items():
        columns = as_terms(_as_numbers(values))
        if (varies := np.abs(columns).max(axis=0, initial=0) > NEGLIGIBLE).any():
            terms = np.hstack([terms, columns[:, varies]])
            used.append(str(name))
            _, rank, estimable = _inverted(terms.T @ terms)
            if not estimable:
                raise Unavailable(f"{name} alone, or with the other covariates, tells the groups apart. Remove it.")
            if rank >= len(terms):
                raise Unavailable(f"There are too few samples to adjust for {', '.join(used)}.")
    return Design(first, second, paired, terms, tuple(used))


def fit(expression: pd.DataFrame, design: Design, scale: UploadedScale = AS_GIVEN) -> pd.DataFrame:
    """One row per gene, in the matrix's order: `log2_fold_change` (first minus second), `mean`, `t`, `p` and `fdr`.

    Each gene's variance is shrunk towards the one that is typical of all genes. Empty cells are skipped. A gene that
    never varies, or has too few values in a group, is not tested.
    """
    rows = expression.index.get_indexer(design.first.append(design.second))
    fitted = by_blocks(
        lambda block, columns: _least_squares(scale.of(block, rows, columns), design), expression.to_numpy(), rows
    )
    effect, mean, unscaled_variance, squares, freedom = fitted
    tested = (freedom > 0) & ((squares > NEGLIGIBLE) | (np.abs(effect) > NEGLIGIBLE))
    if not tested.any():
        raise Unavailable("No gene varies among these samples.")

    freedom = freedom[tested]
    variance = squares[tested] / freedom
    prior_variance, prior_freedom = _prior(variance, freedom)
    own_weight = freedom / (freedom + prior_freedom)
    shrunk = own_weight * variance + (1 - own_weight) * prior_variance
    t, p = np.full((2, len(tested)), np.nan)
    t[tested] = effect[tested] / np.sqrt(shrunk * unscaled_variance[tested])
    p[tested] = 2 * stdtr(np.minimum(freedom + prior_freedom, freedom.sum()), -np.abs(t[tested]))
    columns = {"log2_fold_change": effect, "mean": mean, "t": t, "p": p, "fdr": fdr(p)}
    return pd.DataFrame(columns, index=expression.columns.rename("gene"))


def ranked(genes: pd.DataFrame, among: Sequence[str] | None = None) -> pd.DataFrame:
    """The tested genes, most significant first. With `among`, only those, and the FDR is over them."""
    genes = genes.dropna(subset="p")
    if among is not None:
        genes = genes[genes.index.isin(among)].assign(fdr=lambda kept: fdr(kept["p"]))
    return genes.iloc[np.lexsort((-genes["t"].abs(), genes["p"]))]


def _as_numbers(values: pd.Series) -> np.ndarray:
    """A number in standard deviations, or an indicator for each class but the first."""
    if not pd.api.types.is_numeric_dtype(values):
        return pd.get_dummies(values.astype(object), drop_first=True, dtype=float).to_numpy()
    numbers = values.to_numpy(dtype=float)[:, None]
    return numbers / (numbers.std() if np.ptp(numbers) else 1)


def _least_squares(values: np.ndarray, design: Design) -> np.ndarray:
    """For each column: the effect, the mean, the effect's variance per unit of residual variance, the residual sum
    of squares, and its degrees of freedom. Those are 0 where the effect cannot be estimated.
    """
    terms, split = design.terms, len(design.first)
    mean = values.mean(axis=0)
    if gaps := np.isnan(mean).any():
        known = ~np.isnan(values)
        mean = values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    if design.paired:
        values = values[:split] - values[split:]
    else:
        values -= mean

    # Genes that are known in the same rows share one X'X: all of them in a complete matrix, most of them in a pool.
    patterns, which = np.ones((1, len(terms)), dtype=bool), np.zeros(len(mean), dtype=int)
    inverse, rank, estimable = design.inverted
    if gaps:
        known = ~np.isnan(values)
        np.copyto(values, 0, where=~known)
        which = pd.factorize(np.array([column.tobytes() for column in np.packbits(known, axis=0).T], dtype=object))[0]
        patterns = known.T[np.unique(which, return_index=True)[1]]
        inverse, rank, estimable = _inverted(np.array([(terms.T * rows) @ terms for rows in patterns]))
    count, in_first = patterns.sum(axis=1), patterns[:, :split].sum(axis=1)
    replicates = count if design.paired else np.minimum(in_first, count - in_first)
    freedom = np.where(estimable & (replicates >= FEWEST_REPLICATES), count - rank, 0)

    projected = values.T @ terms
    coefficients = np.einsum("gij,gj->gi", inverse[which], projected)
    squares = np.einsum("ij,ij->j", values, values) - (coefficients * projected).sum(axis=1)
    effect = np.where(freedom[which] > 0, coefficients[:, 0], np.nan)
    return np.stack([effect, mean, inverse[which, 0, 0], np.maximum(squares, 0), freedom[which]])


def _inverted(products: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each X'X: its pseudo-inverse, its rank, and whether the first coefficient can be told from the others."""
    inverse = np.linalg.pinv(products, rcond=NEGLIGIBLE, hermitian=True)
    projection = inverse @ products
    return inverse, np.trace(projection, axis1=-2, axis2=-1).round(), projection[..., 0, 0] > 1 - 1e-6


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
