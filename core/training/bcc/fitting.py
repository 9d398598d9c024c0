"""Fit BCC's steps to TCGA as several pipelines, panels and platforms would have measured it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from ...cohort import Cohort, Scale
from ...methods.bcc import ADDED_GENES, STEPS, BccModel, centred_panel, features
from ...profile.centroids import pam50_genes
from ...profile.normal_tissue import LITTLE_NORMAL
from ...profile.platforms import PAM50_SIZE
from ..augment import distort
from ..cohorts import PIPELINES, TCGA
from ..mixtures import sequenced_to, with_genes
from ..references import References, folds, subset
from ..uncentring import fit_kinds, z_scored
from ..unmixing import fit_profile_model, training_mixtures
from .boosting import Examples, fit_trees, select
from .luminal import STUDY_SIZES, centre, derived_labels, fit_split

PATTERNS = 12  # of missing genes, in each thinned copy
PENALTY = 1e-4  # on the temperature's weights; it only steadies those of rare reasons for doubt
# The weight of a copy with normal tissue and of any other simulated one, against 1 for a real measurement. They were
# chosen between two pairs with the cross-validated F1 in view.
MIXED_WEIGHT, SIMULATED_WEIGHT = 0.3, 0.1


@cache
def fit_model(references: References, fold: int | None, eliminate: bool) -> BccModel:
    """Every choice, from the platform correction to the temperatures, is made without the patients of this fold."""
    profile_model, labels = fit_profile_model(references, fold, ()), derived_labels(references)
    parts = []
    for cohort, weight in _copies(references, fold, profile_model.genes):
        cohort = subset(cohort, (folds(cohort.samples) != fold) & cohort.samples.isin(labels.index))
        profile = profile_model.estimate(cohort)
        centred, terms = centred_panel(cohort, profile, centre(references)), profile.doubt_terms
        parts.append((centred, profile.centred, terms, cohort.samples, np.full(len(terms), weight)))
    centred, tumour, terms, samples, weights = map(np.concatenate, zip(*parts, strict=True))
    truth, fold_of = labels[samples].to_numpy(), folds(pd.Index(samples))

    steps, temperatures, left = [], [], np.ones(len(truth), dtype=bool)
    for subtype in STEPS:
        examples = Examples(features(centred[left]), truth[left] == subtype, fold_of[left], weights[left])
        chosen = select(examples, eliminate, sharp=subtype == "HER2-high")
        steps.append(fit_trees(examples, chosen))
        temperatures.append(_temperature(chosen.log_odds, examples.truth, terms[left]))
        left &= truth != subtype

    margins = np.zeros(len(truth))
    for inner in np.unique(fold_of):
        split, rows = fit_split(references, fold, inner), fold_of == inner
        margins[rows] = split.margin(split.scores(tumour[rows] + centre(references)[:PAM50_SIZE]))
    # The label is made from this very score, so alone it would teach certainty about a border that is itself in doubt.
    # Nor is it the tumour's label where the specimen itself, as TCGA's counts have it, was rich in normal tissue.
    counts = references.tumours(TCGA)
    left &= np.isin(samples, counts.samples[profile_model.estimate(counts).normal_share < LITTLE_NORMAL])
    lumb = np.array([derived_labels(references, study)[samples[left]] == "LumB" for study in STUDY_SIZES])
    temperatures.append(_temperature(margins[left], lumb, terms[left]))
    return BccModel(centre(references), tuple(steps), fit_split(references, fold), np.round(temperatures, 4))


def _copies(references: References, fold: int | None, genes: list[str]) -> list[tuple[Cohort, float]]:
    """TCGA's three pipelines; its counts with genes missing, normal tissue, few reads or as z-scores; and two simulated
    platforms. Each with its weight.
    """
    random, tcga = np.random.default_rng(0), references.tumours(TCGA)
    whole = tcga.genes(list(dict.fromkeys([*genes, *ADDED_GENES])))

    def thinned(expression: pd.DataFrame, share: float) -> pd.DataFrame:
        lost = random.random((PATTERNS, expression.shape[1])) < share
        return expression.mask(lost[random.integers(PATTERNS, size=len(expression))])

    def simulated(expression: pd.DataFrame) -> Cohort:
        values = distort(expression.to_numpy(), random, most_missing=0)
        return replace(tcga, expression=pd.DataFrame(values, expression.index, expression.columns), scale=Scale.ARRAY)

    genes, training = list(whole.columns), folds(tcga.samples) != fold
    mixed = training_mixtures(references, fold, genes, random, most=0.6)[0]
    shallow = sequenced_to(references, with_genes(tcga, genes, random.random(len(whole)) < 0.3), 60_000, random)
    centred = fit_kinds(references, fold).uncentre(z_scored(references, TCGA, 0.6, training, pam50_genes())[1]).cohort
    return [
        *((references.tumours(name), 1.0) for name in PIPELINES),
        (replace(tcga, expression=thinned(whole, 0.3)), 1.0),
        (simulated(whole), SIMULATED_WEIGHT),
        (simulated(thinned(whole[pam50_genes()], 0.15)), SIMULATED_WEIGHT),
        (mixed, MIXED_WEIGHT),
        *((cohort, SIMULATED_WEIGHT) for cohort in (shallow, centred)),
    ]


def _temperature(log_odds: np.ndarray, truth: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The weights of `terms` under which the held-out log-odds best predict the truth, or each row of it."""
    against = np.where(truth, -log_odds, log_odds)

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, against / np.exp(terms @ weights)).mean() + PENALTY * weights[1:] @ weights[1:]

    softening = [(None, None)] + [(0, None)] * (terms.shape[1] - 1)  # no reason for doubt may sharpen a call
    return minimize(loss, np.zeros(terms.shape[1]), method="L-BFGS-B", bounds=softening).x
