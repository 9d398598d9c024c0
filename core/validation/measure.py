"""All that a report needs to give a figure with its interval."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest

from ..training.references import References
from .measures import Estimate, Measure

__all__ = ["Estimate", "Measure", "Report", "bootstrap", "percentage", "seconds_since", "share"]


@dataclass(frozen=True)
class Report:
    """One table of figures, declared as REPORT in a module of this folder.

    A report that has the name of a training step is about that step's model, and is dropped when the model changes.
    """

    title: str
    methods: tuple[str, ...]  # the keys of the methods that its figures are about
    measure: Callable[[References], list[Measure]]


def share(hits: ArrayLike) -> Estimate:
    """The share of true values, with Wilson's interval."""
    hits = np.asarray(hits, dtype=bool)
    interval = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return Estimate(float(hits.mean()), float(interval.low), float(interval.high), len(hits))


def percentage(name: str, how: str, hits: ArrayLike | Estimate, **more: Any) -> Measure:
    """The share of true values, unless that has been estimated already. `more` are the other fields of a Measure."""
    return Measure(name, how, hits if isinstance(hits, Estimate) else share(hits), percent=True, **more)


def seconds_since(start: float, samples: int) -> Estimate:
    """Processor time since `start`, a reading of `time.process_time()`: the wait on one core that is otherwise idle."""
    seconds = time.process_time() - start
    return Estimate(seconds, seconds, seconds, samples)


def bootstrap(statistic: Callable[..., float], *paired: ArrayLike, rounds: int = 300) -> Estimate:
    """A statistic of paired per-sample arrays, with a percentile interval from resampling the samples."""
    arrays = [np.asarray(values) for values in paired]
    draws = np.random.default_rng(0).integers(len(arrays[0]), size=(rounds, len(arrays[0])))
    low, high = np.nanpercentile([statistic(*(values[rows] for values in arrays)) for rows in draws], [2.5, 97.5])
    return Estimate(float(statistic(*arrays)), float(low), float(high), len(arrays[0]))
