from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ....core.methods.runner import classify
from ....core.training.references import subset
from ....core.training.uncentring import z_scored

CALLS = ["bcc", "pam50", "ror_genomic", "rna_er", "normal_share"]


def both_ways(references, positive_share):
    tumours = references.tumours("tcga_rsem")
    everyone, genes = np.ones(len(tumours.samples), dtype=bool), list(tumours.expression)
    return z_scored(references, "tcga_rsem", positive_share, everyone, genes)


@pytest.mark.parametrize("positive_share", [0.2, 0.9])
def test_z_scores_get_the_uncentred_calls_whatever_the_make_up(references, positive_share):
    measured, centred = (classify(cohort) for cohort in both_ways(references, positive_share))
    for column in ("bcc", "pam50_4class", "rna_er", "admixture_subtype"):
        assert (centred.table[column] == measured.table[column]).mean() > 0.86, column
    assert centred.table["erbb2_band"].isna().all()
    assert centred.findings.query("code == 'relative-to-cohort'")["sample"].isna().tolist() == [True]
    assert "relative-to-cohort" not in set(measured.findings["code"])


@pytest.mark.parametrize("name", ["nki", "unc", "neoadjuvant"])
def test_real_centred_cohorts_get_every_call_in_any_order(references, name):
    cohort = references.cohort(name)
    results = classify(cohort).table[CALLS]
    assert (results.notna().mean() > 0.85).all()  # some are normal breast, or lack ESR1
    backwards = classify(subset(cohort, np.arange(len(results))[::-1])).table[CALLS]
    pd.testing.assert_frame_equal(backwards.loc[results.index], results)


def test_a_few_centred_samples_are_withheld_with_the_reason(references):
    result = classify(subset(references.cohort("nki"), np.arange(10)))
    assert result.table["pam50"].isna().all()
    assert "takes 20 tumours" in result.why_no_subtype


def test_centred_noise_is_refused(references):
    cohort = references.cohort("neoadjuvant")
    values = np.random.default_rng(0).permuted(cohort.expression.to_numpy(), axis=0)
    result = classify(replace(cohort, expression=pd.DataFrame(values, cohort.samples, cohort.expression.columns)))
    assert result.table["bcc"].isna().all()
    assert "do not vary together" in result.why_no_subtype


def test_normal_breasts_among_centred_tumours_get_no_call(references):
    cohort = references.cohort("unc")
    calls = classify(cohort, ["pam50"]).table["pam50"]
    assert calls[cohort.clinical["prototype_subtype"] == "Normal"].isna().all()
