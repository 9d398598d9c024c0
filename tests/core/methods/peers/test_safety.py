"""Where R would answer with nonsense, a method is withheld with the reason."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from .....core.cohort import Scale
from .....core.ingest import read_cohort
from .....core.methods.catalogue import DECLARED
from .....core.methods.runner import classify
from .....core.training.mixtures import matched_mixtures
from .....core.training.references import subset

ON_COHORT = [method.key for method in DECLARED if method.demands]
CALLERS = [key for key in ON_COHORT if key not in ("ggi_scaled", "endopredict")]
BY_GROUP = ["pam50_ssbc", "pam50_ssbc_v2"]
PERCENTILES = [f"{name}_percentile" for name in ("ggi", "endopredict", "immune_score", "stromal_score")]


@pytest.fixture(scope="module")
def tcga(references):
    cohort = references.tumours("tcga")
    clinical = pd.DataFrame({"er": cohort.clinical["er_ihc"], "her2": cohort.clinical["her2_final"]})
    return replace(cohort, clinical=clinical)


@pytest.fixture(scope="module")
def some(tcga):
    return subset(tcga, np.arange(0, len(tcga.samples), 5))


@pytest.fixture(scope="module")
def whole(some):
    return classify(some, "all")


def where(cohort, field, status, most=150):
    return subset(cohort, np.flatnonzero(cohort.clinical[field] == status)[:most])


def withheld(result, code):
    found = result.findings
    keys = set(found.loc[(found["code"] == code) & found["sample"].isna(), "method"])
    assert result.table[list(keys)].isna().all(axis=None)
    return keys


def test_an_unselected_cohort_gets_every_call(whole):
    assert whole.table[CALLERS].notna().mean().min() > 0.9
    assert "internal-error" not in set(whole.findings["code"])


@pytest.mark.parametrize("sheet", [True, False])
def test_an_er_positive_cohort_gets_only_the_methods_that_were_made_for_it(tcga, sheet):
    cohort = where(tcga, "er", "Positive")
    result = classify(cohort if sheet else replace(cohort, clinical=cohort.clinical[[]]), [*ON_COHORT, "aims"])
    assert withheld(result, "skewed-cohort") | withheld(result, "small-group") >= set(CALLERS) - set(BY_GROUP)
    assert result.table[[*BY_GROUP, "aims", "endopredict"]].notna().mean().min() > 0.9


def test_a_her2_positive_cohort_has_a_usual_share_of_er_and_is_still_withheld(tcga):
    result = classify(where(tcga, "her2", "Positive"), CALLERS)
    assert withheld(result, "skewed-cohort") == set(CALLERS) - {"pam50_ssbc_v2"}


def test_the_mixture_models_do_not_invent_her2_positive_tumours(tcga):
    assert withheld(classify(where(tcga, "her2", "Negative"), CALLERS), "skewed-cohort") == {
        "scmgene",
        "scmod1",
        "scmod2",
    }


def test_ssbc_is_withheld_for_luminal_a_tumours_alone(some, whole):
    result = classify(subset(some, (whole.table["pam50"] == "LumA").to_numpy()), BY_GROUP)
    assert withheld(result, "skewed-cohort") == set(BY_GROUP)


def test_only_the_tumours_of_a_small_group_lose_their_call(tcga):
    negative = np.flatnonzero(tcga.clinical["er"] == "Negative")[:3]
    result = classify(
        subset(tcga, np.r_[negative, np.flatnonzero(tcga.clinical["er"] == "Positive")[:80]]), "pam50_ssbc"
    )
    assert list(np.flatnonzero(result.table["pam50_ssbc"].isna())) == [0, 1, 2]
    assert list(result.findings.query("code == 'small-group'")["sample"]) == list(tcga.samples[negative])


def test_one_tumour_gets_the_same_aims_scores_and_percentiles_as_in_its_cohort(some, whole):
    alone = classify(subset(some, np.array([7])), "all")
    assert withheld(alone, "small-cohort") == set(ON_COHORT)
    assert len([note for note in alone.notes if "to centre on" in note]) <= 2
    names = [
        "aims",
        "ggi",
        "pik3ca_gs",
        "module_esr1",
        "immune_score",
        "cells_t_cells",
        "hallmark_hypoxia",
        *PERCENTILES,
    ]
    assert alone.table[names].notna().all(axis=None)
    pd.testing.assert_frame_equal(alone.table[names], whole.table[names].iloc[[7]])


def test_a_percentile_follows_its_score_and_spreads_evenly(whole):
    for name in PERCENTILES:
        ranked = whole.table[name]
        assert ranked.corr(whole.table[name.removesuffix("_percentile")], method="spearman") > 0.95
        np.testing.assert_allclose(ranked.quantile([0.25, 0.5, 0.75]), [25, 50, 75], atol=8)


def test_without_pathology_the_predicted_er_is_used_and_that_is_said(some, whole):
    result = classify(replace(some, clinical=some.clinical[[]]), ["pam50_ssbc", "pam50_cihc"])
    assert set(result.findings.query("code == 'predicted-er'")["method"]) == {"pam50_ssbc", "pam50_cihc"}
    assert (result.table["pam50_cihc"] == whole.table["pam50_cihc"]).mean() > 0.9


def test_normal_tissue_does_not_move_the_centre(references, some, whole):
    normals = references.normals("tcga").expression.iloc[:80]
    expression = pd.concat([some.expression, normals])
    mixed = replace(some, expression=expression, clinical=some.clinical.reindex(expression.index), depth=None)
    calls = classify(mixed, "pam50_scaled").table["pam50_scaled"][some.samples]
    assert (calls == whole.table["pam50_scaled"]).mean() > 0.95


def test_z_scores_of_one_er_group_are_withheld_without_a_sheet(tcga):
    cohort = where(tcga, "er", "Positive", 300)
    values = cohort.expression.loc[:, cohort.expression.std() > 0]
    scores = replace(cohort, expression=(values - values.mean()) / values.std(), scale=Scale.CENTRED)
    result = classify(replace(scores, clinical=scores.clinical[[]]), CALLERS)
    assert result.table[CALLERS].isna().all(axis=None)


def test_intclust_finds_its_own_clusters_from_the_file(shared):
    folder = shared / "cohorts/metabric-intclust"
    calls = classify(read_cohort([folder / "zscores.tsv.gz"]), "intclust").table["intclust"]
    assert (
        calls == pd.read_csv(folder / "clinical.csv", index_col=0, dtype=str)["intclust"][calls.index]
    ).mean() > 0.87


def test_ggi_by_grade_puts_grades_1_and_3_at_minus_1_and_1(shared):
    cohort = read_cohort(sorted((shared / "cohorts/nki").iterdir()))
    means = classify(cohort, "ggi_scaled").table["ggi_scaled"].groupby(cohort.clinical["grade"]).mean()
    np.testing.assert_allclose(means[["1", "3"]], [-1, 1], atol=0.05)
    upside_down = cohort.clinical.assign(grade=cohort.clinical["grade"].replace({"1": "3", "3": "1"}))
    assert withheld(classify(replace(cohort, clinical=upside_down), "ggi_scaled"), "grades-reversed") == {"ggi_scaled"}


def test_the_nottingham_index_needs_size_grade_and_a_count_of_nodes(some):
    cohort = subset(some, np.arange(5))
    sheet = {
        "size_mm": [20, 21, 22, 22, np.nan],
        "grade": ["2", "2", "3", "3", "1"],
        "positive_nodes": [0, np.nan, 10, np.nan, 0],
        "node_group": ["0", "0", "4+", "Positive", "0"],
    }
    result = classify(replace(cohort, clinical=pd.DataFrame(sheet, cohort.samples)), "npi")
    np.testing.assert_allclose(result.table["npi"], [3.4, 3.42, 6.44, np.nan, np.nan])
    assert list(result.table["npi_group"][:3]) == ["Good", "Moderate", "Poor"]
    assert list(result.findings.query("method == 'npi'")["sample"]) == list(cohort.samples[3:])


def test_a_cell_population_is_the_mean_of_its_markers(some, whole):
    markers = ["COL1A1", "COL3A1", "COL6A1", "COL6A2", "DCN", "GREM1", "PAMR1", "TAGLN"]
    np.testing.assert_allclose(whole.table["cells_fibroblasts"], some.expression[markers].mean(axis=1), atol=1e-4)


def test_the_consensus_is_the_same_when_it_is_asked_for_alone(some, whole):
    names = ["consensus", "consensus_agree", "consensus_methods"]
    pd.testing.assert_frame_equal(classify(some, "consensus").table[names], whole.table[names])


def test_a_consensus_that_normal_tissue_has_moved_says_so(references, some):
    mixed = matched_mixtures(references, 0.5).expression.iloc[:20]
    expression = pd.concat([mixed, some.expression.drop(mixed.index, errors="ignore")])
    cohort = replace(some, expression=expression, clinical=some.clinical.reindex(expression.index), depth=None)
    result = classify(cohort, ["pam50", "consensus"])
    table = result.table.loc[mixed.index]
    moved = table.index[table["consensus"].isin(["LumA", "Normal"]) & table["pam50"].isin(["LumB", "Her2"])]
    assert len(moved) >= 2
    assert set(moved) <= set(result.findings.query("code == 'misled-by-normal'")["sample"])


def test_parker_s_own_ratios_pass_for_a_mixed_cohort_without_a_sheet(references):
    unc = references.cohort("unc")
    assert classify(replace(unc, clinical=unc.clinical[[]]), "pam50_cohort").table["pam50_cohort"].notna().all()


def test_a_share_of_ki67_high_tumours_is_said_to_be_predicted(tcga):
    table = classify(tcga, ["markers"]).table
    slow = (table["rna_ki67"] == "Low") & (tcga.clinical["er"] == "Positive") & (tcga.clinical["her2"] != "Positive")
    fast = replace(tcga, expression=tcga.expression[~slow], clinical=tcga.clinical[~slow])
    said = [note for note in classify(fast, CALLERS).notes if "Ki67-high" in note]
    assert said
    assert all(note.endswith("by Ki67 predicted from RNA.") for note in said)
