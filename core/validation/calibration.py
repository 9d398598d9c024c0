"""Check confidences: of the calls made with a confidence of 0.8, eight in ten should be right."""

import numpy as np
from numpy.typing import ArrayLike

from .measure import Estimate, Measure, bootstrap

BINS = 10
FLOOR, AIM = 0.05, 0.03


def calibration(
    name: str, how: str, confidence: ArrayLike, correct: ArrayLike, has_floor: bool = True, column: str = ""
) -> Measure:
    floor, aim = (FLOOR, AIM) if has_floor else (None, None)
    error = calibration_error(confidence, correct)
    return Measure(name, how, error, floor=floor, aim=aim, lower_is_better=True, column=column)


def calibration_error(confidence: ArrayLike, correct: ArrayLike) -> Estimate:
    """The expected calibration error: the mean gap between confidence and accuracy, over ten bins of equal width."""
    return bootstrap(_mean_gap, np.asarray(confidence, dtype=float), np.asarray(correct, dtype=float))


def _mean_gap(confidence: np.ndarray, correct: np.ndarray) -> float:
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - correct)).sum() / len(confidence))
