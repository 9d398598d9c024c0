"""Fit BCC's steps to TCGA as several pipelines, panels and platforms would have measured it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from subtype_explorer.cohort import Cohort, Scale
from subtype_explorer.methods.bcc import ADDED_GENES, STEPS, BccModel, centred_panel, features, temperature_terms
from subtype_explorer.methods.centroids import pam50_genes
from subtype_explorer.methods.profile import FIFTY
from subtype_explorer.training.augment import distort
from subtype_explorer.training.bcc.boosting import Examples, fit_trees, select
from subtype_explorer.training.bcc.luminal import STUDY_SIZES, centre, derived_labels, fit_split
from subtype_explorer.training.cohorts import PIPELINES, TCGA
from subtype_explorer.training.platforms import fit_profile_model
from subtype_explorer.training.references import References, folds, subset

PATTERNS = 12  # of missing genes, in each thinned copy
SIMULATED_WEIGHT = 0.3  # of a copy on a simulated platform, against 1 for a real measurement


@cache
def fit_model(references: References, fold: int | None, eliminate: bool) -> BccModel:
    """Every choice, from the platform correction to the temperatures, is made without the patients of this fold."""
    profile_model, labels = fit_profile_model(references, fold, ()), derived_labels(references)
    parts = []
    for cohort, weight in _copies(references, profile_model.genes):
        cohort = subset(cohort, (folds(cohort.samples) != fold) & cohort.samples.isin(labels.index))
        profile = profile_model.estimate(cohort)
        centred, terms = centred_panel(cohort, profile, centre(references)), temperature_terms(profile)
        parts.append((centred, terms, cohort.samples, np.full(len(terms), weight)))
    centred, terms, samples, weights = map(np.concatenate, zip(*parts, strict=True))
    truth, fold_of = labels[samples].to_numpy(), folds(pd.Index(samples))

    steps, temperatures, left = [], [], np.ones(len(truth), dtype=bool)
    for subtype in STEPS:
        examples = Examples(features(centred[left]), truth[left] == subtype, fold_of[left], weights[left])
        chosen = select(examples, eliminate)
        steps.append(fit_trees(examples, chosen))
        temperatures.append(_temperature(chosen.log_odds, examples.truth, terms[left]))
        left &= truth != subtype

    margins = np.zeros(len(truth))
    for inner in np.unique(fold_of):
        split, rows = fit_split(references, fold, inner), fold_of == inner
        margins[rows] = split.margin(split.scores((centred[rows] + centre(references))[:, :FIFTY]))
    # The label is made from this very score, so alone it would teach certainty about a border that is itself in doubt.
    lumb = np.array([derived_labels(references, study)[samples[left]] == "LumB" for study in STUDY_SIZES])
    temperatures.append(_temperature(margins[left], lumb, terms[left]))
    return BccModel(centre(references), tuple(steps), fit_split(references, fold), np.round(temperatures, 4))


def _copies(references: References, genes: list[str]) -> list[tuple[Cohort, float]]:
    """TCGA's three pipelines; its counts with genes missing; and two simulated platforms. Each with its weight."""
    random, tcga = np.random.default_rng(0), references.tumours(TCGA)
    whole = tcga.genes(list(dict.fromkeys([*genes, *ADDED_GENES])))

    def thinned(expression: pd.DataFrame, share: float) -> pd.DataFrame:
        lost = random.random((PATTERNS, expression.shape[1])) < share
        return expression.mask(lost[random.integers(PATTERNS, size=len(expression))])

    def simulated(expression: pd.DataFrame) -> Cohort:
        values = distort(expression.to_numpy(), random, most_missing=0)
        return replace(tcga, expression=pd.DataFrame(values, expression.index, expression.columns), scale=Scale.ARRAY)

    return [
        *((references.tumours(name), 1.0) for name in PIPELINES),
        (replace(tcga, expression=thinned(whole, 0.3)), 1.0),
        (simulated(whole), SIMULATED_WEIGHT),
        (simulated(thinned(whole[pam50_genes()], 0.15)), SIMULATED_WEIGHT),
    ]


def _temperature(log_odds: np.ndarray, truth: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The weights of `terms` under which the held-out log-odds best predict the truth, or each row of it."""
    against = np.where(truth, -log_odds, log_odds)
    return minimize(lambda weights: np.logaddexp(0, against / np.exp(terms @ weights)).mean(), [0.0, 0.0]).x
