"""Single-sample gene set enrichment (Barbie 2009), as GSVA computes it without normalisation (Hänzelmann 2013)."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

WEIGHT = 0.25  # the power to which a member's rank is raised

ADIPOSE = ("CAV1", "FABP4", "PPARG", "ADIPOQ", "LEP", "PLIN1")
KERATIN = ("KRT5", "KRT14", "KRT15", "KRT16")
PROLIFERATION = ("BIRC5", "CCNB1", "CDC20", "CEP55", "MKI67", "NDC80", "NUF2", "PTTG1", "RRM2", "TYMS", "UBE2C")
SIGNATURES = {"Adipose": ADIPOSE, "Keratin": KERATIN, "Proliferation": PROLIFERATION}

_TIE_BITS = 2**32 - 1
_CELLS_AT_ONCE = 2**18


def ssgsea(expression: pd.DataFrame, gene_sets: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """Score each sample (rows) for each gene set: positive when the members are among its most expressed genes.

    The score is the sum, down the sample's ranked genes, of the members' weighted cumulative share less that of the
    other genes. Its range grows with the number of genes, so only scores from the same genes can be compared.
    Genes that a sample lacks are left out of its ranking; a set with no measured member scores NaN.
    """
    members = [np.flatnonzero(expression.columns.isin(list(genes))) for genes in gene_sets.values()]
    wanted = np.unique(np.concatenate([np.empty(0, dtype=int), *members]))
    rank, place, measured = _ranks(expression, wanted)
    within = (np.searchsorted(wanted, columns) for columns in members)
    scores = [enrichment(rank[:, columns], place[:, columns], measured) for columns in within]
    return pd.DataFrame(dict(zip(gene_sets, scores, strict=True)), index=expression.index)


def enrichment(rank: np.ndarray, place: np.ndarray, genes: np.ndarray | int) -> np.ndarray:
    """The score from the members' ranks and places (samples x members; 1 is the lowest, 0 missing) among `genes`."""
    weight, others = rank**WEIGHT, genes - np.count_nonzero(place, axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        inside = (weight * place).sum(axis=1) / weight.sum(axis=1)
        return inside - (genes * (genes + 1) / 2 - place.sum(axis=1)) / others


def _ranks(expression: pd.DataFrame, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The wanted columns' ranks and places from the bottom (0 where missing), and each sample's number of genes.

    Tied genes share a rank, rounded down, and take their places by symbol, so the file's row order changes nothing.
    """
    values = expression.to_numpy()
    samples, genes = values.shape
    tie_breaker = genes - np.argsort(np.argsort(expression.columns.to_numpy(dtype=str)))
    found = np.empty((samples, 3, len(wanted)), dtype=np.int32)
    measured = np.empty(samples)
    step = max(1, _CELLS_AT_ONCE // max(genes, 1))
    for start in range(0, samples, step):
        block = np.ascontiguousarray(values[start : start + step], dtype=np.float32)
        measured[start : start + step] = (~np.isnan(block)).sum(axis=1)
        keys = _sort_keys(block) | tie_breaker
        own = keys[:, wanted]
        queries = np.stack([own & ~_TIE_BITS, own | _TIE_BITS, own], axis=1)
        keys.sort(axis=1)
        for row, (ordered, query) in enumerate(zip(keys, queries, strict=True), start):
            found[row] = ordered.searchsorted(query)
    below, through, position = found.transpose(1, 0, 2)
    present = ~np.isnan(values[:, wanted])
    return (below + 1 + through) // 2 * present, (position + 1) * present, measured


def _sort_keys(values: np.ndarray) -> np.ndarray:
    """Integers in the order of the float32 values, missing ones last, with the low 32 bits left free.

    Sorting these is ten times faster than a stable argsort. Adding zero turns -0.0 into 0.0.
    """
    bits = np.where(np.isnan(values), np.inf, values + np.float32(0)).view(np.int32)
    return np.where(bits < 0, bits ^ 0x7FFFFFFF, bits).astype(np.int64) << 32
