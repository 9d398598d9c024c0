"""Fit the networks of core/profile/normal_tissue.py on TCGA's tumours mixed with normal tissue."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from ..cohort import Cohort
from ..profile.normal_tissue import (
    MOSTLY_NORMAL,
    Network,
    ProfileModel,
    Unmixer,
    panel_features,
    share_from_root,
    specimen_features,
)
from ..profile.platforms import PAM50_SIZE, PANEL_SIZE
from .augment import add_offsets, compress
from .cohorts import PIPELINES, TCGA
from .mixtures import mix, sequenced_to, training_samples, with_genes
from .platforms import fit_platforms
from .references import References, outside, with_values

# Each copy of the tumours: (the share of the other genes that it keeps, how it was measured).
COPIES = (
    *[(1.0, "as it is")] * 8, *[(0.0, "as it is")] * 6, *[(0.5, "as it is")] * 2, (0.15, "as it is"),
    *[(1.0, "pipeline"), (0.5, "pipeline"), (0.0, "pipeline"), (1.0, "array"), (0.5, "array"), (0.0, "array")] * 2,
    (0.15, "pipeline"), (0.0, "pipeline"), (1.0, "shallow"),
)  # fmt: skip

# These were chosen by hand, with the cross-validated mixtures in view.
UNMIXED, ONLY_NORMAL = 0.35, 0.1  # the shares of the examples that have no normal tissue, and nothing else
MOST_LOST = 0.3  # the largest share of the 50 genes that a copy on another platform lacks
CLEANEST = 0.85  # the share of specimens that serve as a guide to tumours without normal tissue
OWN_COUNTED, OWN_NOISE = 0.8, 0.03  # how much of a specimen's own normal tissue counts, beyond what noise would show
SCHEDULE = ((5e-3, 12), (7e-4, 5))  # learning rate and epochs
HIDDEN = 64  # units in each network


@cache
def fit_profile_model(references: References, fold: int | None = None, without: tuple[str, ...] = ()) -> ProfileModel:
    """Leave out this fold of every cohort, and these cohorts altogether."""
    return ProfileModel(fit_platforms(references, fold, without), _fit_unmixer(references, fold))


def training_mixtures(
    references: References, fold: int | None, genes: list[str], random: np.random.Generator, most: float = 1.0
) -> tuple[Cohort, np.ndarray]:
    """Each tumour outside the fold, with a random share of any normal sample outside it; and those shares."""
    tumours, normals = training_samples(references, fold)
    kind, count = random.random(len(tumours)), len(tumours)
    share = np.select([kind < UNMIXED, kind > 1 - ONLY_NORMAL], [0, 1], random.beta(1.1, 2, count)) * most
    return mix(references, tumours, pd.Index(random.choice(normals, count)), share, genes), share


@cache
def _fit_unmixer(references: References, fold: int | None) -> Unmixer:
    """It learns from TCGA alone, so that a platform which is left out of the model is unseen here too."""
    others = tuple(name for name in references.platforms if name not in PIPELINES)
    platforms, random = fit_platforms(references, fold, others), np.random.default_rng(0)
    tumours = outside(with_genes(references.tumours(TCGA), platforms.genes), fold)
    unmixed = platforms.estimate(tumours)
    parts = []
    for kept, way in COPIES:
        mixed, share = training_mixtures(references, fold, platforms.genes, random)
        measured = _measured(references, mixed, way, random)
        lost = random.random(len(platforms.genes)) >= kept
        lost[:PAM50_SIZE] = random.random(PAM50_SIZE) < (0 if way == "as it is" else random.uniform(0, MOST_LOST))
        lost[PAM50_SIZE:PANEL_SIZE] &= random.random() < 0.5  # half of the panels have their housekeeping genes
        specimens = platforms.estimate(replace(measured, expression=measured.expression.loc[:, ~lost]))
        change = np.c_[unmixed.centred - specimens.centred, unmixed.factors - specimens.factors]
        parts.append((specimen_features(specimens), panel_features(specimens), share, change))
    features, of_panel, share, change = map(np.concatenate, zip(*parts, strict=True))

    # TCGA's specimens have normal ducts of their own. From all genes, a network would learn to tell those from added
    # tissue and leave them out of the share. So part of what the 50 genes alone show counts towards it.
    panel = platforms.estimate(with_genes(tumours, platforms.genes[:PAM50_SIZE]))
    own = np.tile(share_from_root(_share_network(of_panel, share)(panel_features(panel))[:, 0]), len(COPIES))
    guides = (own <= np.quantile(own, CLEANEST)) & (share < MOSTLY_NORMAL + 0.05)
    normal = platforms.estimate(outside(with_genes(references.normals(TCGA), platforms.genes), fold))
    whole_share = share + (1 - share) * OWN_COUNTED * (own - OWN_NOISE).clip(0)
    return Unmixer(
        share=_share_network(features, whole_share),
        change=_network(features[guides], change[guides], np.ones(1)),
        panel_share=_share_network(of_panel, whole_share),
        panel_change=_network(of_panel[guides], change[guides, :PAM50_SIZE], np.ones(1)),
        normal_level=np.quantile(normal.centred, 0.75, axis=0).round(2),
    )


def _share_network(features: np.ndarray, share: np.ndarray) -> Network:
    return _network(features, np.c_[np.sqrt(share), share > MOSTLY_NORMAL], np.array([5.0, 2.0]))


def _measured(references: References, cohort: Cohort, way: str, random: np.random.Generator) -> Cohort:
    values = cohort.expression.to_numpy()
    if way == "shallow":
        return sequenced_to(references, cohort, 200_000, random)
    if way != "as it is":
        values = add_offsets(compress(values, random) if way == "array" else values, random, 0.9)
    return with_values(cohort, values)


def _network(features: np.ndarray, targets: np.ndarray, scale: np.ndarray) -> Network:
    """`scale` brings the targets to about the size of the features."""
    network = MLPRegressor(hidden_layer_sizes=(HIDDEN,), alpha=0.06, batch_size=256, warm_start=True, random_state=0)
    features, targets = features.astype(np.float32), (scale * targets).astype(np.float32)  # which halves the time
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it is meant to stop early
        for rate, epochs in SCHEDULE:
            network.set_params(learning_rate_init=rate, max_iter=epochs).fit(features, targets)
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    return Network(*(part.astype(float).round(4) for part in (first, first_bias, second / scale, second_bias / scale)))
