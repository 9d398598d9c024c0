"""Keeps what was computed from a matrix or a table for as long as that is in memory. It must not change meanwhile."""

import weakref
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, TypeVar

import pandas as pd

RESULTS_PER_MATRIX = 6
Result = TypeVar("Result")


def remembered(compute: Callable[..., Result]) -> Callable[..., Result]:
    """Cache a function of a matrix and hashable arguments. Unlike `lru_cache`, this does not keep the matrix alive."""
    caches: dict[int, Callable[..., Result]] = {}

    @wraps(compute)
    def recall(matrix: pd.DataFrame, *arguments: Hashable) -> Result:
        if (key := id(matrix)) not in caches:
            reference = weakref.ref(matrix)

            def on_this_matrix(*given: Any) -> Result:
                return compute(reference(), *given)

            caches[key] = lru_cache(RESULTS_PER_MATRIX)(on_this_matrix)
            weakref.finalize(matrix, caches.pop, key, None)
        return caches[key](*arguments)

    return recall
