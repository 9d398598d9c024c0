"""What hospitals really send: normal tissue, few reads, zeros for gaps, poor RNA."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ....components.sample.tumour import tumours
from ....core.analysis.cohorts.pooling import pool
from ....core.cohort import Cohort
from ....core.dataset import Dataset
from ....core.methods.catalogue import columns_in
from ....core.methods.increment import Earlier, classify_grown
from ....core.methods.method import Role
from ....core.methods.quality import LOW_DEPTH, PASSED, POOR_RNA
from ....core.methods.runner import classify
from ....core.profile.centroids import pam50_genes
from ....core.training.mixtures import gene_lengths, matched_mixtures, mix, sequenced_to, with_genes
from ....core.training.references import subset
from ....core.views.scene import Scene
from ....core.views.view import View
from ...small import example_tumours, whole_example


def named(references, *samples):
    tcga = references.tumours("tcga")
    return subset(tcga, tcga.samples.isin(samples))


def said(result, code):
    return result.findings[result.findings["code"] == code]


@pytest.fixture(scope="module")
def some(references):
    return subset(references.tumours("tcga"), np.arange(0, 1000, 10))


@pytest.fixture(scope="module")
def unspoilt(some):
    return classify(some).table


@pytest.fixture(scope="module")
def unmixed(references):
    return classify(matched_mixtures(references, 0)).table


@pytest.mark.parametrize("share", [0.25, 0.5])
def test_calls_describe_the_tumour_and_not_the_normal_tissue(references, unmixed, share):
    result = classify(matched_mixtures(references, share))
    mixed = result.table
    assert mixed["normal_share"].median() == pytest.approx(share, abs=0.06)
    for column in ("pam50_4class", "bcc", "rna_er", "rna_her2", "admixture_subtype"):
        assert (mixed[column] == unmixed[column]).mean() > 0.82, column
    for column, most in {"ror_genomic": 5, "p_luma": 0.04, "score_21_gene": 3}.items():
        assert abs((mixed[column] - unmixed[column]).mean()) < most, column
    assert mixed["pam50_confidence"].mean() < unmixed["pam50_confidence"].mean()
    assert len(said(result, "normal-removed")) == ((mixed["normal_share"] >= 0.3) & mixed["bcc"].notna()).sum()


@pytest.fixture(scope="module")
def her2_in_half_normal_tissue(references):
    """Unmixed, its correlations with Her2 and LumB are 0.61 and 0.58."""
    normals = references.normals("tcga").samples[:10]
    mixed = mix(references, pd.Index(["TCGA-D8-A27N-01"] * 10), normals, 0.5)
    return classify(Cohort(mixed.expression.set_axis(normals), mixed.scale, pd.DataFrame(index=normals))).table


@pytest.mark.xfail(strict=True, reason="A known miss: six of the ten mixtures are LumB, its close runner-up")
def test_a_her2_tumour_in_half_normal_tissue_mostly_stays_her2(her2_in_half_normal_tissue):
    assert (her2_in_half_normal_tissue["pam50"] == "Her2").mean() > 0.6


def test_a_her2_tumour_in_half_normal_tissue_is_not_a_clear_luminal_a(her2_in_half_normal_tissue):
    results = her2_in_half_normal_tissue
    assert (results["pam50_p_luma"] < 0.5).all()
    assert results["ror_genomic"].min() > 55


def test_the_50_genes_show_normal_tissue_too(references):
    without, mixed = (
        classify(with_genes(matched_mixtures(references, share), pam50_genes()), ["ror"]).table for share in (0, 0.25)
    )
    assert (mixed["normal_share"] > without["normal_share"]).mean() > 0.9
    assert abs((mixed["ror_genomic"] - without["ror_genomic"]).mean()) < 8


def test_normal_breast_gets_no_call_of_ours_but_the_published_ones(references):
    result = classify(subset(references.normals("tcga"), np.arange(10)))
    assert len(said(result, "too-little-tumour")) == 10
    assert result.table[["bcc", "pam50", "ror_genomic", "rna_er", "p_luma"]].isna().all(axis=None)
    assert result.table[["ssp_pam50", "normal_share"]].notna().all(axis=None)


def test_zeros_in_place_of_erbb2_count_as_not_measured(some, unspoilt):
    amplified = (unspoilt["bcc"] == "HER2-high").to_numpy()
    erbb2 = some.expression["ERBB2"].mask(amplified, 0)
    result = classify(replace(some, expression=some.expression.assign(ERBB2=erbb2)))
    assert result.table.loc[amplified, ["rna_her2", "erbb2_band"]].isna().all(axis=None)
    assert (result.table["bcc"][amplified] == "HER2-high").mean() > 0.8
    assert set(said(result, "unmeasured-gene")["sample"]) == set(some.samples[amplified])
    columns = ["bcc_confidence", "pam50_confidence", "ror_genomic"]
    pd.testing.assert_frame_equal(result.table.loc[~amplified, columns], unspoilt.loc[~amplified, columns])


@pytest.mark.parametrize("reads", [100_000, 20_000])
def test_low_depth_is_named_and_lowers_the_confidence(references, some, unspoilt, reads):
    result = classify(sequenced_to(references, some, reads, np.random.default_rng(0)))
    assert said(result, "low-depth")["text"].str.contains(f"only {reads:,} reads").sum() >= 97
    assert not result.findings["text"].str.contains("ids and units").any()
    assert (result.table["quality"] == LOW_DEPTH).mean() >= 0.97
    for column in ("pam50_confidence", "bcc_confidence"):
        assert result.table[column].mean() < unspoilt[column].mean() - 0.01


def test_low_depth_is_seen_in_tpm_too(references, some):
    shallow = replace(sequenced_to(references, some, 100_000, np.random.default_rng(0)), depth=None)
    assert (classify(shallow, ["quality"]).table["quality"] == LOW_DEPTH).mean() > 0.95


def test_next_to_no_reads_get_no_call(references, some):
    result = classify(sequenced_to(references, subset(some, np.arange(3)), 2_000, np.random.default_rng(0)))
    assert result.table["pam50"].isna().all()
    assert "only 2,000 reads" in result.why_no_subtype


def test_one_sample_alone_is_checked_against_the_reference(some):
    one = subset(some, np.arange(1))
    noise = np.random.default_rng(0).normal(0, 2, one.expression.shape)
    loss = 0.7 * np.log2(gene_lengths(one.expression.columns) / 1000).clip(0)
    for change, mark in ((0, PASSED), (noise, POOR_RNA), (-loss, POOR_RNA)):
        spoilt = replace(one, expression=np.log2((np.exp2(one.expression) - 1) * np.exp2(change) + 1))
        assert classify(spoilt, ["quality"]).table["quality"].item() == mark


def test_a_her2_low_call_against_the_evidence_is_in_doubt(references):
    tumour = named(references, "TCGA-A2-A3XV-01")
    result = classify(replace(tumour, clinical=pd.DataFrame({"her2": "Positive"}, tumour.samples)), ["bcc"])
    conflict = said(result, "her2-conflict").squeeze()
    assert (result.table["bcc"].item(), conflict["severity"]) == ("HER2-low", "doubt")
    assert "positive by pathology" in conflict["text"]
    assert "ERBB2 RNA is High" in conflict["text"]


def test_a_metaplastic_tumour_and_metastases_are_called_and_flagged(references):
    metaplastic = classify(named(references, "TCGA-AR-A5QQ-01"), ["pam50"]).table.iloc[0]
    assert (metaplastic["tissue"], metaplastic["pam50"]) == ("Atypical for breast", "Basal")
    assert classify(references.tumours("metastases"), ["pam50"]).table["pam50"].notna().all()


@pytest.mark.parametrize(("name", "study"), [("metabric", "METABRIC"), ("expo", "expO"), ("tcga_star", "TCGA")])
def test_a_training_cohort_is_recognised_under_other_ids_too(references, name, study):
    cohort = references.cohort(name)
    ids = [f"s{number}" for number in range(len(cohort.samples))]
    renamed = replace(cohort, expression=cohort.expression.set_axis(ids), clinical=pd.DataFrame(index=ids))
    for each in (cohort, renamed):
        assert study in said(classify(each, ["tissue"]), "trained-on")["text"].item()


@pytest.mark.parametrize("name", ["ispy2", "nki", "unc", "neoadjuvant", "metastases"])
def test_an_independent_cohort_is_not_taken_for_a_training_one(references, name):
    assert said(classify(references.cohort(name), ["tissue"]), "trained-on").empty


@pytest.fixture(scope="module")
def biopsies():
    """Primary tumours, and metastases by their barcode, their sample type and their site."""
    six = example_tumours(6)
    ids = ["TCGA-AA-0001-01", "TCGA-AA-0002-06", "by type", "by site", "spread later", "unsaid"]
    sheet = {
        "Sample type": [None, None, "Metastatic", None, "Primary", None],
        "site": ["Breast", None, None, "Liver", "Liver", None],
    }
    clinical = pd.DataFrame(sheet | {"size_mm": 15.0, "positive_nodes": 0.0, "grade": "2"}, ids)
    return replace(six, expression=six.expression.set_axis(ids), clinical=clinical, mutations=None)


def test_no_method_gives_a_metastasis_a_risk_of_recurrence(biopsies):
    result, spread = classify(biopsies, "all"), biopsies.samples[1:4]
    risks = [column.name for column in columns_in(Role.RISK) if column.name in result.table]
    given = result.table[risks].notna()
    assert list(given.columns[given.loc[spread].any()]) == ["proliferation"]
    assert given.drop(spread)[["ror", "ror_group", "ssp_ror", "npi"]].all(axis=None)
    assert result.table[["pam50", "ssp_pam50"]].notna().all(axis=None)
    assert result.table["flags"].str.count("for a metastasis").tolist() == [0, 1, 1, 1, 0, 0]
    reported = tumours(Scene(Dataset.of(result), View(), every_sample=True), biopsies.samples)
    assert [each.get("is_primary") for each in reported] == given["ror"].tolist()


@pytest.mark.parametrize("with_liver", [False, True])
def test_a_series_that_grew_withholds_the_same_risks(with_liver):
    whole = whole_example()
    ids = ["TCGA-BH-A1ES-06" if with_liver else "TCGA-E2-A15A-06", *example_tumours(3).samples, "TCGA-E2-A15E-06"]
    names = ["first", *ids[1:]] if with_liver else ids  # so that only its RNA shows it to be a metastasis
    cohort = Cohort(whole.expression.loc[ids].set_axis(names), whole.scale, pd.DataFrame(index=names))
    before, anew = classify(subset(cohort, np.arange(3)), "all"), classify(cohort, "all")
    grown = classify_grown(cohort, Earlier(before.cohort, before.table, before.findings), anew.models)
    assert grown.table["ror_genomic"].isna().tolist() == [True, False, False, False, True]
    withheld = [sorted(said(each, "not-primary")[["sample", "method"]].to_numpy().tolist()) for each in (grown, anew)]
    assert withheld[0] == withheld[1]


@pytest.fixture(scope="module")
def followed():
    """Primary tumours, with the site at which each came back."""
    six = example_tumours(6)
    sheet = {"site": ["Bone", None, "Liver", None, "Lung", None], "dmfs_event": [1, np.nan, 1, 0, 1, np.nan]}
    return replace(six, clinical=pd.DataFrame(sheet, six.samples), mutations=None)


@pytest.mark.parametrize("at_first", [2, 4])
def test_a_series_that_grew_keeps_the_risks_that_its_whole_sheet_allows(followed, at_first):
    """Without a patient who is known to be well, the sites pass for those of biopsies."""
    before, anew = classify(subset(followed, np.arange(at_first)), "all"), classify(followed, "all")
    grown = classify_grown(followed, Earlier(before.cohort, before.table, before.findings), anew.models)
    assert grown.table[["ror_genomic", "ssp_ror"]].notna().all(axis=None)
    pd.testing.assert_frame_equal(grown.table, anew.table)


def test_a_primary_tumour_stays_one_in_a_pool(followed):
    without_sites = replace(followed, clinical=followed.clinical.drop(columns="site"))
    pooled = pool([Dataset.of(classify(each), name) for name, each in (("A", followed), ("B", without_sites))])
    reported = tumours(Scene(pooled, View(), every_sample=True), pooled.cohort.samples)
    assert [each.get("is_primary") for each in reported] == [True] * 12
