"""Single-sample gene set enrichment (Barbie 2009), as GSVA computes it without normalisation (Hänzelmann 2013)."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from ..profile.features import DECIMALS
from ..resources import THREADS

WEIGHT = 0.25  # the power to which a member's rank is raised

ADIPOSE = ("CAV1", "FABP4", "PPARG", "ADIPOQ", "LEP", "PLIN1")
KERATIN = ("KRT5", "KRT14", "KRT15", "KRT16")
PROLIFERATION = ("BIRC5", "CCNB1", "CDC20", "CEP55", "MKI67", "NDC80", "NUF2", "PTTG1", "RRM2", "TYMS", "UBE2C")
SIGNATURES = {"Adipose": ADIPOSE, "Keratin": KERATIN, "Proliferation": PROLIFERATION}

_CELLS_AT_ONCE = 2**18


def ssgsea(
    expression: pd.DataFrame, gene_sets: Mapping[str, Collection[str]], min_coverage: float = 0, fewest_genes: int = 0
) -> pd.DataFrame:
    """Score each sample (rows) for each gene set: positive when the members are among its most expressed genes.

    The score is the sum, down the sample's ranked genes, of the members' weighted cumulative share less that of the
    other genes. Its range grows with the number of genes, so only scores from the same genes can be compared.
    Genes that a sample lacks are left out of its ranking; a set with no measured member scores NaN. So
    does one with less than `min_coverage` of its members, and every set of a sample with less than `fewest_genes`.
    """
    values, symbols = expression.to_numpy(), expression.columns
    found = [np.unique(symbols.get_indexer(list(genes))) for genes in gene_sets.values()]
    found = [positions[positions >= 0] for positions in found]
    sizes, scores = np.array([len(positions) for positions in found]), np.full((len(values), len(found)), np.nan)
    if not sizes.any():
        return pd.DataFrame(scores, expression.index, list(gene_sets))
    in_sets = np.concatenate(found)  # the members of one set after those of another
    ranker, weights = _Ranker(symbols, in_sets), np.arange(len(symbols) + 1) ** WEIGHT
    fewest_members = min_coverage * np.array([len(genes) for genes in gene_sets.values()])[sizes > 0]
    sum_by_set = partial(np.add.reduceat, indices=(sizes.cumsum() - sizes)[sizes > 0], axis=1)

    def score(samples: slice) -> None:
        block = values[samples].copy(order="K")  # a stored matrix lies by gene, and is turned faster once gathered
        rank, place, measured = ranker(np.ascontiguousarray(block))
        weight = weights.take(rank)
        weighted_places, total_weights, places, members = map(sum_by_set, (weight * place, weight, place, place > 0))
        enough = (members >= fewest_members) & (measured >= fewest_genes)
        found = _from_sums(weighted_places, total_weights, places, members, measured)
        scores[samples, sizes > 0] = np.where(enough, found, np.nan)

    step = max(1, _CELLS_AT_ONCE // max(len(symbols), len(in_sets)))
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(score, (slice(start, start + step) for start in range(0, len(values), step))))
    return pd.DataFrame(scores.round(DECIMALS), expression.index, list(gene_sets))


def enrichment(rank: np.ndarray, place: np.ndarray, genes: np.ndarray | int) -> np.ndarray:
    """The score from the members' ranks and places (samples x members; 1 is the lowest, 0 missing) among `genes`."""
    weight = rank**WEIGHT
    return _from_sums(
        (weight * place).sum(axis=1), weight.sum(axis=1), place.sum(axis=1), (place > 0).sum(axis=1), genes
    )


@np.errstate(invalid="ignore", divide="ignore")
def _from_sums(
    weighted_places: np.ndarray, weights: np.ndarray, places: np.ndarray, members: np.ndarray, genes: np.ndarray | int
) -> np.ndarray:
    """The members' weighted mean place, less the mean place of the other genes."""
    return weighted_places / weights - (genes * (genes + 1) / 2 - places) / (genes - members)


class _Ranker:
    """Sorts each sample once. Tied genes share a rank, rounded down, and take their places by symbol.

    A gene's sort key is its value, then its tie-breaker, then one bit for whether it is wanted. Sorting such integers
    is ten times faster than a stable argsort.
    """

    def __init__(self, symbols: pd.Index, positions: np.ndarray) -> None:
        wanted = np.bincount(positions, minlength=len(symbols)) > 0
        tie_breakers = len(symbols) - np.argsort(np.argsort(symbols.to_numpy(dtype=str)))
        self._low_bits = tie_breakers << 1 | wanted
        self._wanted, self._asked = int(wanted.sum()), wanted.cumsum()[positions] - 1
        self._column = np.zeros(2 * len(symbols) + 2, dtype=np.intp)
        self._column[self._low_bits[wanted]] = np.arange(self._wanted)

    def __call__(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Ranks and places from the bottom (0 where missing) at `positions`, and each sample's number of genes."""
        samples, genes = block.shape
        measured = np.array([[genes - np.count_nonzero(row)] for row in np.isnan(block)])  # with an axis it is slower
        keys = np.left_shift(_in_order(block), 32, dtype=np.int64, order="C")
        keys |= self._low_bits
        keys.sort(axis=1)
        low_bits, levels = keys.astype(np.int32).ravel(), (keys >> 32).ravel()
        found = np.flatnonzero((low_bits & 1).astype(bool)).reshape(samples, self._wanted)

        starts_tie = np.ones(levels.size + 1, dtype=bool)
        np.not_equal(levels[1:], levels[:-1], out=starts_tie[1:-1])
        starts_tie[:: max(genes, 1)] = True
        starts, tie = np.flatnonzero(starts_tie), starts_tie.cumsum(dtype=np.int32)[found]

        rows = np.arange(samples)[:, None]
        place, rank = found + 1 - rows * genes, (starts[tie - 1] + 1 + starts[tie]) // 2 - rows * genes
        present, cells = place <= measured, self._column[low_bits[found]] + rows * self._wanted
        ranks, places = np.empty((2, *found.shape), dtype=np.intp)
        ranks.ravel()[cells], places.ravel()[cells] = rank * present, place * present
        return ranks.take(self._asked, axis=1), places.take(self._asked, axis=1), measured


def _in_order(values: np.ndarray) -> np.ndarray:
    """32-bit integers in the order of the values, missing ones last. Adding zero turns -0.0 into 0.0."""
    bits = (np.fmin(values, np.inf, dtype=np.float32) + np.float32(0)).view(np.int32)
    return bits ^ (bits >> 31 & 0x7FFFFFFF)
