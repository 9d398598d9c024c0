from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ....core.methods.bcc import ERBB2_NEIGHBOURS, METHODS, PROBABILITIES
from ....core.methods.inputs import Inputs
from ....core.methods.pam50 import CLOSE_CALL
from ....core.models import shipped
from ....core.profile.centroids import pam50_genes
from ....core.validation.stability import same_across_pipelines, same_in_any_company, same_with_genes_missing
from ...running import run_method


def results(cohort):
    return run_method(METHODS[0], cohort, pd.DataFrame())


def call(cohort):
    return results(cohort)["bcc"]


def without(cohort, *genes):
    return replace(cohort, expression=cohort.expression.drop(columns=list(genes), errors="ignore"))


@pytest.fixture(scope="module")
def tcga(references):
    return references.tumours("tcga")


@pytest.fixture(scope="module")
def star(references):
    return references.tumours("tcga_star")


@pytest.fixture(scope="module")
def calls(tcga):
    return results(tcga)


def test_shares_are_near_the_papers(calls):
    shares = calls["bcc"].value_counts(normalize=True)
    assert 0.14 < shares["Basal"] < 0.20
    assert 0.07 < shares["HER2-high"] < 0.12
    assert 0.015 < shares["HER2-low"] < 0.04
    assert 0.62 < shares["LumB"] / shares[["LumA", "LumB"]].sum() < 0.76


def test_her2_high_is_her2_positive_and_her2_low_mostly_is_not(tcga, calls):
    positive = (tcga.clinical["her2_final"].dropna() == "Positive").groupby(calls["bcc"]).mean()
    assert positive["HER2-high"] > 0.92
    assert positive["HER2-low"] < 0.25


def test_triple_negative_her2_low_is_mostly_lar(tcga, calls):
    assert (tcga.clinical["tnbctype4_lehmann2021"][calls["bcc"] == "HER2-low"].dropna() == "LAR").mean() > 0.55


@pytest.mark.parametrize(("name", "column", "positive"), [("scanb", "her2_status", 1), ("expo", "her2", "Positive")])
def test_her2_high_is_her2_positive_on_other_platforms(references, name, column, positive):
    cohort = references.tumours(name)
    status = cohort.clinical[column][call(cohort) == "HER2-high"].dropna()
    assert len(status) >= 15
    assert (status == positive).mean() > 0.85


def test_metabric_without_its_her2_positive_tumours_has_few_her2_high(references):
    assert (call(references.tumours("metabric")) == "HER2-high").mean() < 0.025


def test_call_is_the_same_from_three_pipelines(references):
    assert same_across_pipelines(references, call).value > 0.97


def test_call_survives_a_fifth_of_a_panel_missing(star):
    assert same_with_genes_missing(star, call).value > 0.92


def test_results_are_the_same_alone_and_in_a_cohort(references):
    assert same_in_any_company(references.tumours("scanb"), results, alone=10).value == 1


def test_confidence_is_the_largest_of_probabilities_that_sum_to_one(calls):
    probabilities = calls[list(PROBABILITIES.values())]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=0.003)
    assert (probabilities.max(axis=1) == calls["bcc_confidence"]).all()
    assert (calls["bcc"] != calls["bcc_runner_up"]).all()


def test_close_calls_and_no_others_are_flagged(calls):
    close = calls["bcc_confidence"] < CLOSE_CALL
    assert close.any()
    assert (calls["flags"].str.contains("close call") == close).all()


def test_a_luminal_call_without_esr1_is_flagged(tcga, calls):
    luminal, esr1 = calls["bcc"].isin(["LumA", "LumB"]), tcga.expression["ESR1"]
    flagged = calls["flags"].str.contains("ESR1 is too low")
    assert (luminal & (esr1 < 3)).any()
    assert flagged[luminal & (esr1 < 3)].all()
    unmixed = Inputs(tcga, shipped()).profile.normal_share < 0.03  # elsewhere some ESR1 is the normal tissue's
    assert not flagged[~luminal | ((esr1 > 4) & unmixed)].any()


def test_the_border_between_luma_and_lumb_is_not_taken_for_sharp(calls):
    assert 0.05 < (calls.loc[calls["bcc"].isin(["LumA", "LumB"]), "bcc_confidence"] < CLOSE_CALL).mean() < 0.15


def test_the_named_genes_are_the_known_markers(calls):
    genes = calls.groupby("bcc")["bcc_genes"]
    assert genes.get_group("HER2-high").str.contains("ERBB2 high").mean() > 0.95
    assert genes.get_group("Basal").str.contains("FOXA1 low").mean() > 0.8
    assert genes.get_group("HER2-low").str.contains("ESR1 low").mean() > 0.7


def test_a_file_without_erbb2_gets_no_confident_her2_call(tcga):
    found = results(without(tcga, "ERBB2"))
    her2 = found[found["bcc"].isin(["HER2-high", "HER2-low"])]
    assert len(her2) > 50
    assert (her2["bcc_confidence"] < CLOSE_CALL).all()
    assert found.loc[found["bcc"] != "Basal", "flags"].str.contains("ERBB2").all()
    assert not found["bcc_genes"].str.contains("ERBB2").any()


def test_without_the_whole_amplicon_only_basal_is_called(star):
    found = results(without(star, "ERBB2", *ERBB2_NEIGHBOURS))
    assert set(found["bcc"].dropna()) == {"Basal"}
    assert found.loc[found["bcc"].isna(), "flags"].str.contains("withheld").all()


def test_too_few_genes_get_no_call(star):
    found = results(without(star, *pam50_genes()[25:]))
    assert found["bcc"].isna().all()
    assert found["flags"].str.contains("too few genes").all()
