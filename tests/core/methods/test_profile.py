from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from subtype_explorer.cohort import Cohort, Scale
from subtype_explorer.methods.profile import FIFTY, ProfileModel
from subtype_explorer.models import shipped


@pytest.fixture(scope="module")
def model():
    return shipped().load(ProfileModel, "pam50", "profile")


def cohort_of(values, genes):
    return Cohort(pd.DataFrame(values, columns=genes), Scale.ARRAY, pd.DataFrame(index=range(len(values))))


def test_the_estimate_is_the_gaussian_conditional_expectation(model):
    parts = ("centre", "response", "noise", "nuisance_scale", "is_reference", "is_panel")
    one = replace(model, **{part: getattr(model, part)[-1:] for part in parts})
    random = np.random.default_rng(0)
    values = one.centre + random.normal(size=one.centre.shape)
    seen = random.random(len(one.genes)) < 0.4

    biology = one.loadings @ one.loadings.T + np.diag(one.own_variance)
    nuisance = one.nuisance * one.nuisance_scale
    observed = one.response.T * biology * one.response + nuisance @ nuisance.T + np.diag(one.noise[0])
    solved = np.linalg.solve(observed[np.ix_(seen, seen)], (values - one.centre)[0, seen])
    expected = (biology * one.response)[:FIFTY, seen] @ solved

    estimate = one.estimate(cohort_of(np.where(seen, values, np.nan), one.genes))
    np.testing.assert_allclose(estimate.centred[0], expected, atol=1e-5)


def test_fewer_genes_leave_more_doubt_and_then_too_few(model):
    values = np.tile(model.centre[0], (4, 1))
    values[1, FIFTY:], values[2, 29:], values[3] = np.nan, np.nan, np.nan
    estimate = model.estimate(cohort_of(values, model.genes))
    assert estimate.doubt[0] < estimate.doubt[1] < estimate.doubt[2]
    assert estimate.enough_genes.tolist() == [True, True, False, False]
