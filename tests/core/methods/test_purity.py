import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import mahalanobis

from core.methods import pam50
from core.methods.admixture import ADMIXTURE
from core.methods.purity import METHODS, Clusters, distance_ratio
from core.training.references import subset
from core.training.stability import same_in_any_company


def run(cohort):
    return METHODS[0].run(cohort, pam50.METHODS[0].run(cohort, None))


def test_distance_is_mahalanobis_on_the_measured_genes_at_the_best_level():
    random = np.random.default_rng(0)
    covariances = np.array([np.cov(random.normal(size=(6, 30))) for _ in range(4)])
    clusters = Clusters(np.full((1, 6), 5.0), np.full((1, 6), 2.0), random.normal(size=(4, 6)), covariances)
    values = np.r_[np.nan, random.normal(7, 2, 5)]
    precision = np.linalg.inv(covariances[2][1:, 1:])
    best = minimize_scalar(lambda level: mahalanobis((values[1:] - level) / 2, clusters.centroids[2, 1:], precision))
    assert clusters.distances(values[None])[0, 2] == pytest.approx(best.fun)


def test_ratio_compares_the_assigned_subtype_with_the_nearest_other():
    ratios = distance_ratio(np.tile([2.0, 8, 4, 5], (3, 1)), pd.Series(["LumA", "Basal", np.nan]))
    assert ratios["drc"].tolist()[:2] == [0.5, 2.5]
    assert ratios["drc_alternate"].tolist()[:2] == ["Her2", "LumA"]
    assert ratios.iloc[2].isna().all()


def test_drc_rises_as_the_proportion_of_luminal_a_falls(references):
    tcga = references.tumours("tcga")
    luminal_a = pam50.METHODS[0].run(tcga, None)["pam50"] == "LumA"
    assert run(tcga)["drc"][luminal_a].corr(ADMIXTURE.run(tcga, None)["p_luma"]) < -0.3


def test_metabric_gets_a_drc_that_is_the_same_in_any_company(references):
    metabric = subset(references.tumours("metabric"), np.arange(200))
    results = run(metabric)
    assert results["drc"].notna().all()
    assert (results["flags"] == "").mean() > 0.98
    assert same_in_any_company(metabric, run, alone=8).value == 1
