from dataclasses import replace

import numpy as np
import pytest

from ....core.cohort import Scale
from ....core.methods import pam50, ror, tissue
from ....core.methods.inputs import Inputs
from ....core.methods.readiness import readiness
from ....core.methods.runner import classify
from ....core.methods.second_opinions import opinions_of
from ....core.models import shipped
from ....core.profile.centroids import FOUR_CLASSES, pam50_genes
from ....core.profile.normal_tissue import LITTLE_NORMAL
from ....core.training.labels import ncn_labels
from ....core.training.references import subset
from ....core.training.uncentring import z_scored
from ....core.validation import stability
from ...running import run_method


def run(cohort, module=pam50):
    return run_method(module.METHODS[0], cohort)


def call(cohort):
    return run(cohort)["pam50_4class"]


@pytest.mark.parametrize(("name", "floor"), [("tcga", 0.97), ("scanb", 0.93), ("expo", 0.89), ("calgb9741", 0.95)])
def test_the_shipped_model_agrees_with_ncn(references, name, floor):
    results = classify(references.tumours(name), ["pam50"]).table
    agree = results["pam50_4class"] == ncn_labels(references, name)["pam50_4class"]
    assert agree[results["normal_share"] < LITTLE_NORMAL].mean() > floor


def test_the_shipped_model_agrees_with_metabrics_published_calls(references):
    metabric = references.tumours("metabric")
    study = metabric.clinical.query("split == 'discovery' and pam50_published in @FOUR_CLASSES")
    assert study["pam50_published"].isin(FOUR_CLASSES).all()
    assert (call(metabric)[study.index] == study["pam50_published"]).mean() > 0.85


def test_call_is_the_same_from_three_pipelines(references):
    assert stability.same_across_pipelines(references, call).value > 0.97


def test_call_survives_a_fifth_of_the_genes_missing(references):
    assert stability.same_with_genes_missing(references.tumours("tcga_rsem"), call).value > 0.95


@pytest.mark.parametrize("module", [pam50, ror, tissue])
def test_results_are_the_same_alone_and_in_any_company(references, module):
    same = stability.same_in_any_company(references.tumours("scanb"), lambda cohort: run(cohort, module), alone=5)
    assert same.value == 1


def test_a_close_call_names_both_subtypes_and_is_more_often_wrong(references):
    calls = run(references.tumours("expo"))
    close = calls["pam50_confidence"] < pam50.CLOSE_CALL
    wording = "PAM50 is a close call: " + calls["pam50"] + " or " + calls["pam50_runner_up"]
    assert calls["flags"].equals(wording.where(close, ""))
    right = calls["pam50"] == ncn_labels(references, "expo")["pam50"]
    assert right[close].mean() < 0.8 < 0.93 < right[~close].mean()


def test_a_sample_with_too_few_genes_gets_a_reason_and_no_call(references):
    cohort = subset(references.tumours("tcga_star"), np.arange(2))
    expression = cohort.genes(pam50_genes())
    expression.iloc[0, 29:] = np.nan
    calls = run(replace(cohort, expression=expression))
    assert calls.iloc[0].drop(["codes", "flags"]).isna().all()
    assert calls["flags"].iloc[0] == "PAM50 withheld: too few genes (29 of 50, needs 30)"
    assert calls.iloc[1].notna().all()


def test_a_few_z_scores_are_refused(references):
    few = replace(subset(references.tumours("vdx"), np.arange(10)), scale=Scale.CENTRED)
    assert "z-scores" in readiness(pam50.METHODS[0], few, shipped()).obstacle


def test_gene_contributions_add_up_to_the_log_odds(references):
    cohort = references.tumours("vdx")
    calls = run(cohort).query("pam50_p_luma > 0.1 and pam50_p_lumb > 0.1")
    total = pam50.gene_contributions(Inputs(cohort, shipped()), "LumA", "LumB").sum(axis=1)
    assert len(calls) > 5
    np.testing.assert_allclose(total[calls.index], np.log(calls["pam50_p_luma"] / calls["pam50_p_lumb"]), atol=0.01)


def test_dropping_normal_like_never_raises_the_confidence(references):
    calls = run(references.tumours("expo"))
    normal_like = calls["pam50"] == "Normal"
    assert normal_like.sum() > 5
    assert (calls["pam50_4class_confidence"][normal_like] <= 0.5).all()
    assert calls["pam50_4class_confidence"][~normal_like].equals(calls["pam50_confidence"][~normal_like])


def test_the_keratins_of_normal_ducts_do_not_make_a_luminal_tumour_basal(references):
    tcga = references.tumours("tcga")
    assert call(subset(tcga, tcga.samples == "TCGA-AO-A0JB-01")).item() == "LumA"

    luminal = subset(tcga, np.flatnonzero(call(tcga) == "LumA")[::3])
    ducts = ["KRT5", "KRT14", "KRT17", "MIA", "SFRP1", "FOXC1", "CDH3", "EGFR"]
    rich = np.log2(np.exp2(luminal.genes(ducts)) + np.exp2(references.normals("tcga").genes(ducts).quantile(0.9)))
    calls = classify(replace(luminal, expression=luminal.expression.assign(**rich)), ["pam50", "bcc"]).table
    assert (calls["pam50_4class"] == "Basal").mean() < 0.02
    for scheme in ("pam50_4class", "bcc"):
        assert not ((calls[scheme] == "Basal") & (calls[f"{scheme}_confidence"] >= pam50.CLOSE_CALL)).any()


def test_the_gene_pairs_can_turn_a_close_call_and_their_dissent_lowers_the_confidence(references):
    inputs = Inputs(references.tumours("expo"), shipped())
    heard = opinions_of(inputs)
    weights = shipped().load(np.ndarray, "pam50", "temperature_weights")
    alone, together = (
        pam50.call_subtypes(pam50.weigh(inputs.profile, opinions), weights, inputs.cohort.samples).table
        for opinions in (replace(heard, pair_scores=heard.pair_scores * np.nan), heard)
    )
    turned = alone["pam50_4class"] != together["pam50_4class"]
    assert turned.any()
    assert (alone["pam50_4class_confidence"][turned] < 0.9).all()
    dissent = (np.array(FOUR_CLASSES)[heard.pair_scores.argmax(axis=1)] != together["pam50_4class"]) & ~turned
    dissent &= inputs.profile.removal < 1
    fall = (alone["pam50_4class_confidence"] - together["pam50_4class_confidence"])[dissent]
    assert (fall > 0).all()
    assert fall.mean() > 0.05


@pytest.mark.parametrize(("positive_share", "heard"), [(0.55, True), (1.0, False), (0.0, False)])
def test_median_centring_has_a_say_only_where_the_make_up_is_ordinary(references, positive_share, heard):
    everyone = np.ones(len(references.tumours("tcga").samples), dtype=bool)
    inputs = Inputs(z_scored(references, "tcga", positive_share, everyone, pam50_genes())[1], shipped())
    opinions = opinions_of(inputs)
    silent = replace(opinions, median_correlations=opinions.median_correlations * np.nan)
    with_it, without = (pam50.weigh(inputs.profile, each).scores for each in (opinions, silent))
    assert np.array_equal(with_it, without) is not heard
