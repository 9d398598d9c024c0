"""Empty cells under a Gaussian model. Arrays are samples x genes, NaN where missing.

Giving each gap its expected value is exactly the same as leaving its gene out. With K the inverse covariance of the
values and r their deviations, gaps m are expected at -inv(K_mm) (K r)_m, with covariance inv(K_mm). That takes one
small solve a sample, where leaving genes out would take the whole model's.
"""

from collections.abc import Iterator

import numpy as np

# These three affect speed only. Samples that lack the same genes share one factorisation, unless they are too few to
# repay it and their gaps are few enough to be solved for one by one.
FEWEST_ALIKE, MOST_GAPS, BATCH = 30, 120, 128
ALIKE_BATCH = 256  # so many samples stay in the processor's cache
HUGE_DIAGONAL = 1e30  # keeps a bordered matrix positive definite, whatever the border holds


def batches(values: np.ndarray, size: int = BATCH) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows to estimate together, and a mask of their genes. Samples with a few gaps of their own go `size` at once."""
    in_any, gaps = ~np.isnan(values).all(axis=0), np.isnan(values).sum(axis=1)
    is_scattered = np.zeros(len(values), dtype=bool)
    for rows, measured in _patterns(values):
        if len(rows) < FEWEST_ALIKE and in_any.sum() - measured.sum() <= min(MOST_GAPS, measured.sum()):
            is_scattered[rows] = True
        else:
            yield from ((rows[start : start + ALIKE_BATCH], measured) for start in range(0, len(rows), ALIKE_BATCH))
    by_gaps = np.flatnonzero(is_scattered)[np.argsort(gaps[is_scattered], kind="stable")]
    for start in range(0, len(by_gaps), size):
        yield by_gaps[start : start + size], in_any


def _patterns(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Group the samples that lack the same genes: yields their row numbers and a mask of the measured genes."""
    measured = ~np.isnan(values)
    groups: dict[bytes, list[int]] = {}
    for row, packed in enumerate(np.packbits(measured, axis=1)):
        groups.setdefault(packed.tobytes(), []).append(row)
    for rows in groups.values():
        yield np.array(rows), measured[rows[0]]


def places_of(gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's gaps as gene numbers, and a mask that is false for the padding of samples with fewer."""
    places = np.argsort(~gaps, axis=1, kind="stable")[:, : gaps.sum(axis=1).max()]
    return places, np.take_along_axis(gaps, places, axis=1)


def factorise(diagonal: np.ndarray, shared: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factor L of each K = `diagonal` - S S' in a stack, and inv(L) times its `vectors`, which are rows.

    numpy has no triangular solve for a stack of matrices, but factorising them with the vectors as a border does it.
    """
    *stack, more, size = vectors.shape
    bordered = np.zeros((*stack, size + more, size + more))
    np.matmul(shared, shared.mT, out=bordered[..., :size, :size])
    bordered *= -1
    bordered[..., size:, :size] = vectors
    np.einsum("...ii->...i", bordered)[:] += np.concatenate([diagonal, np.full((*stack, more), HUGE_DIAGONAL)], axis=-1)
    factors = np.linalg.cholesky(bordered)
    return factors[..., :size, :size], factors[..., size:, :size]


def back_substitute(factors: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """inv(L') times each factor's one vector."""
    solved = np.zeros_like(vectors)
    for place in reversed(range(vectors.shape[-1])):
        column = factors[..., place:, place]
        solved[..., place] = (vectors[..., place] - np.vecdot(column, solved[..., place:])) / column[..., 0]
    return solved
