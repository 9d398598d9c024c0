"""Describe the kinds of tumour by which centring is undone."""

from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pandas as pd

from ..cohort import Cohort, Scale
from ..methods.cutoffs import ERBB2_HIGH
from ..profile.centroids import pam50_genes
from ..profile.platforms import PAM50_SIZE
from ..profile.uncentring import KINDS, Kinds
from .cohorts import TCGA
from .labels import er_positive, ncn_labels, population_weights
from .mixtures import with_genes
from .references import References, folds
from .step import Step

POOLED_TUMOURS = 60  # a kind's covariance is shrunk towards the pooled one, which counts as so many tumours
MOST_Z_SCORED = 200  # tumours in a simulated cohort of z-scores
NORMAL_TISSUE = 0.01  # of the samples in a usual cohort


@cache
def fit_kinds(references: References, fold: int | None) -> Kinds:
    tumours, normals = references.tumours(TCGA), references.normals(TCGA)
    kind = ncn_labels(references, TCGA)["pam50"].replace({"Her2": "Other Her2", "Normal": "Normal-like"})
    kind = kind.mask((tumours.expression["ERBB2"] > ERBB2_HIGH + 1) & (kind != "Basal"), "HER2-high")
    usual = pd.Series(population_weights(references, TCGA), kind.index).groupby(kind).sum()
    expression = pd.concat([tumours.expression, normals.expression]).dropna(axis=1)
    expression = expression[[*pam50_genes(), *expression.columns.difference(pam50_genes())]]
    expression = expression[folds(expression.index) != fold]
    kind = kind.reindex(expression.index, fill_value=KINDS[-1]).to_numpy()
    members = [expression.to_numpy()[kind == name] for name in KINDS]
    sizes = np.array([len(member) for member in members])
    own = np.array([np.cov(member[:, :PAM50_SIZE].T) for member in members])
    pooled, trust = np.average(own, axis=0, weights=sizes), (sizes / (sizes + POOLED_TUMOURS))[:, None, None]
    return Kinds(
        genes=list(expression.columns),
        means=np.array([member.mean(axis=0, dtype=float) for member in members]).round(1),
        within=np.average([member.var(axis=0) for member in members], axis=0, weights=sizes).round(2),
        covariances=(trust * own + (1 - trust) * pooled).round(3),
        usual=(usual.reindex(KINDS, fill_value=NORMAL_TISSUE) / (1 + NORMAL_TISSUE)).to_numpy().round(4),
    )


def z_scored(
    references: References, name: str, positive_share: float, rows: np.ndarray, genes: list[str]
) -> tuple[Cohort, Cohort]:
    """As many of these tumours as this share of ER-positive ones allows: as measured, and z-scored."""
    random, positive = np.random.default_rng(0), er_positive(references, name)
    strata = [(np.flatnonzero(rows & positive), positive_share), (np.flatnonzero(rows & ~positive), 1 - positive_share)]
    size = min(MOST_Z_SCORED, *(len(members) / share for members, share in strata if share))
    drawn = [random.permutation(members)[: int(size * share)] for members, share in strata]
    cohort = with_genes(references.tumours(name), genes, np.concatenate(drawn))
    scores = (cohort.expression - cohort.expression.mean()) / cohort.expression.std()
    return cohort, replace(cohort, expression=scores, scale=Scale.CENTRED)


STEP = Step(lambda references: asdict(fit_kinds(references, None)), cohorts=lambda references: (TCGA,))
