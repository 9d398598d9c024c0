from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ....core.cohort import Cohort, Scale
from ....core.models import shipped
from ....core.profile.normal_tissue import ProfileModel
from ....core.profile.platforms import PAM50_SIZE


@pytest.fixture(scope="module")
def model():
    return shipped().load(ProfileModel, "pam50", "profile")


def cohort_of(values, genes):
    return Cohort(pd.DataFrame(values, columns=genes), Scale.ARRAY, pd.DataFrame(index=range(len(values))))


def test_the_estimate_is_the_gaussian_conditional_expectation(model):
    parts = ("centre", "response", "noise", "nuisance_scale", "is_reference", "is_panel", "is_shallow")
    one = replace(model.platforms, **{part: getattr(model.platforms, part)[-1:] for part in parts})
    random = np.random.default_rng(0)
    values = one.centre + random.normal(size=one.centre.shape)
    seen = random.random(len(one.genes)) < 0.4

    biology = one.loadings @ one.loadings.T + np.diag(one.own_variance)
    nuisance = one.nuisance * one.nuisance_scale
    observed = one.response.T * biology * one.response + nuisance @ nuisance.T + np.diag(one.noise[0])
    solved = np.linalg.solve(observed[np.ix_(seen, seen)], (values - one.centre)[0, seen])
    expected = (biology * one.response)[:PAM50_SIZE, seen] @ solved

    estimate = one.estimate(cohort_of(np.where(seen, values, np.nan), one.genes))
    np.testing.assert_allclose(estimate.centred[0], expected, atol=1e-5)


def test_samples_with_gaps_of_their_own_get_the_same_estimate_together_as_alone(model):
    platforms, random = model.platforms, np.random.default_rng(0)
    values = platforms.centre[:8] + random.normal(scale=0.5, size=platforms.centre[:8].shape)
    values[random.random(values.shape) < np.linspace(0, 0.1, 8)[:, None]] = np.nan
    together = platforms.estimate(cohort_of(values, model.genes))
    for row in range(len(values)):
        for name, alone in vars(platforms.estimate(cohort_of(values[[row]], model.genes))).items():
            np.testing.assert_allclose(getattr(together, name)[row], alone[0], atol=2e-6, err_msg=name)


def test_fewer_genes_leave_more_doubt_and_then_too_few(model):
    values = np.tile(model.platforms.centre[0], (4, 1))
    values[1, PAM50_SIZE:], values[2, 29:], values[3] = np.nan, np.nan, np.nan
    estimate = model.estimate(cohort_of(values, model.genes))
    assert estimate.specimen.uncertainty[0] < estimate.specimen.uncertainty[1] < estimate.specimen.uncertainty[2]
    assert np.isnan(estimate.normal_share).tolist() == [False, False, True, True]


def test_removal_takes_no_more_of_a_gene_than_normal_tissue_holds(model):
    """A network that asks for eight doublings less of every gene gets them only for the genes of normal ducts."""
    values = model.platforms.centre[:1].copy()
    foxa1, keratin = model.genes.index("FOXA1"), model.genes.index("KRT5")
    values[0, foxa1] += 3
    change, shares = (
        model.unmixer.panel_change,
        {name: getattr(model.unmixer, name) for name in ("share", "panel_share")},
    )
    fifth = np.array([0.2**0.5, 0])
    greedy = replace(
        model.unmixer,
        **{name: replace(share, second=0 * share.second, second_bias=fifth) for name, share in shares.items()},
        panel_change=replace(change, second=0 * change.second, second_bias=np.full(PAM50_SIZE, -8.0)),
    )
    profile = replace(model, unmixer=greedy).estimate(cohort_of(values, model.genes))
    moved = (profile.centred - profile.specimen.centred)[0]
    assert moved[[foxa1, keratin]] == pytest.approx([0, -8], abs=1e-5)
