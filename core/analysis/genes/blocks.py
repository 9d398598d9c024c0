"""A pass over a matrix of samples x genes, some genes at a time, so that it is never copied whole."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ...resources import THREADS

CELLS = 2**18  # of a block, which then stays in the processor's cache
_libraries = cache(ThreadpoolController)  # finding them takes milliseconds


def by_blocks(work: Callable[[np.ndarray, slice], np.ndarray], matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`work` gets a copy of these rows of some columns, and which columns. Its results are joined side by side."""
    width = max(CELLS // max(len(rows), 1), 1)

    def on_block(start: int) -> np.ndarray:
        columns = slice(start, start + width)
        return work(block_of(matrix, rows, columns), columns)

    return np.concatenate(in_threads(on_block, range(0, matrix.shape[1] or 1, width)), axis=-1)


def in_threads(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """Meanwhile BLAS keeps to one thread: its own would compete with these, and double the time."""
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def block_of(matrix: np.ndarray, rows: np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
    """A copy. A stored matrix has each gene's values side by side, and this reads them in that order."""
    return matrix.T[columns].take(rows, axis=1).T


def centre(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Take each column's mean from it in place, with zero for a gap. Returns each one's number of values and mean."""
    count, total = np.full(block.shape[1], len(block)), block.sum(axis=0, dtype=float)
    gaps = np.isnan(total)
    count[gaps] -= np.isnan(with_gaps := block[:, gaps]).sum(axis=0)
    total[gaps] = np.nansum(with_gaps, axis=0, dtype=float)
    mean = total / np.where(count, count, np.nan)
    block -= mean.astype(block.dtype)
    block[:, gaps] = np.nan_to_num(block[:, gaps], copy=False)
    return count, mean
