"""Measure how often `pathology-conflict` is raised, and how many swapped samples it catches."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..methods.conflicts import Receptors
from ..methods.runner import classify
from ..training.cohorts import SCANB, TCGA, title
from ..training.pathology import pathology
from ..training.references import References
from . import stability
from .markers import fitted_markers
from .measure import Measure, Report, percentage


def swapped(clinical: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Exchange each triple-negative patient's sheet with a random ER-positive one's. Also gives pairs x 2 rows."""
    negative = np.flatnonzero((clinical[["er", "pr", "her2"]] == "Negative").all(axis=1))
    positive = np.random.default_rng(0).choice(np.flatnonzero(clinical["er"] == "Positive"), len(negative), False)
    order = np.arange(len(clinical))
    order[negative], order[positive] = positive, negative
    return clinical.iloc[order].set_axis(clinical.index), np.column_stack([negative, positive])


def outcomes(results: pd.DataFrame, clinical: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether each tumour is flagged as it is; and whether each simulated swap is caught, and is named as a pair."""
    exchanged, pairs = swapped(clinical)
    after = Receptors.of(results, exchanged)
    caught = after.conflicts[pairs].sum(axis=(1, 2)) > 0
    named = np.array([after.swaps(pair)[0, 1] for pair in pairs])
    return Receptors.of(results, clinical).conflicts.sum(axis=1) > 0, caught, named


def validate(references: References) -> list[Measure]:
    return [measure for name in (TCGA, SCANB) for measure in _measures(references, name)]


def _measures(references: References, name: str) -> Iterator[Measure]:
    cohort = references.tumours(name)
    markers = stability.cross_validated(lambda fold, part: fitted_markers(references, fold, ()).predict(part))(cohort)
    results = classify(cohort, ["bcc", "pam50"], references.models).table.join(markers)
    flagged, caught, named = outcomes(results, pathology(references, name))
    how = "ER and HER2 are predicted by cross-validation by patient; the models of the subtypes have seen this cohort"
    most, least = (0.08, 0.9) if name == TCGA else (None, None)
    yield percentage(
        f"Tumours in conflict with pathology: {title(name)}", how, flagged, floor=most, lower_is_better=True
    )
    how = f"Each triple-negative patient is swapped with a random ER-positive one; n counts swaps. {how}"
    yield percentage(f"Swaps in which either sample is flagged: {title(name)}", how, caught, floor=least)
    yield percentage(f"Swaps that are named as a pair: {title(name)}", how, named)


REPORT = Report("Conflicts with pathology", ("conflicts",), validate)
