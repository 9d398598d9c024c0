from dataclasses import replace

import numpy as np
import pytest

from ....components.genes.families import draw_pairs
from ....components.subtypes.agreement import methods, pair
from ....core.analysis.cohorts.pooling import pool
from ....core.dataset import Dataset
from ....core.methods.runner import classify
from ....core.training.references import subset
from ....core.views.scene import Scene, these
from ....core.views.view import View


@pytest.fixture(scope="module")
def cohort(references):
    """With normal tissue."""
    tcga = references.cohort("tcga")
    return subset(replace(tcga, clinical=tcga.clinical[[]].assign(er=tcga.clinical["er_ihc"])), np.arange(0, 1200, 5))


@pytest.fixture(scope="module")
def dataset(cohort):
    return Dataset.of(classify(cohort, "all"))


def scene_of(dataset, **view):
    return Scene(dataset, View(cohort="x", **view))


def test_the_view_counts_the_votes_as_the_consensus_column_does_and_only_among_tumours(dataset):
    table = methods.draw_calls(scene_of(dataset)).table
    assert dataset.results.index.str.endswith("-11").any()
    assert not table.index.str.endswith("-11").any()
    stored = dataset.results.loc[table.index].dropna(subset="consensus")
    assert table.loc[stored.index, "Agreeing"].tolist() == stored["consensus_agree"].tolist()
    assert table.loc[stored.index, "Out of"].tolist() == stored["consensus_methods"].tolist()
    assert set(methods.draw_disputed(scene_of(dataset)).table.index) == set(
        stored.index[stored["consensus_share"] < 0.75]
    ) | set(table.index[table["Verdict"] == "Disputed"].difference(stored.index))


def test_an_er_positive_cohort_is_told_which_methods_suit_it_and_why(cohort):
    dataset = Dataset.of(classify(subset(cohort, (cohort.clinical["er"] == "Positive").to_numpy()), "all"))
    table = methods.draw_suitability(scene_of(dataset)).table.set_index("method")
    assert table.loc[["PAM50", "AIMS", "PAM50 (ssBC)"], "suits"].tolist() == ["Yes"] * 3
    assert table.loc["PAM50 (robust)", "suits"] == "No"
    assert "ER-positive tumours are withheld: this one has 100%" in table.loc["PAM50 (robust)", "why"]


def test_a_download_names_both_labellings_and_counts_the_selection(dataset):
    options = {"agreement_reference": "pam50", "agreement_compared": "scmod2"}
    scene = scene_of(dataset, options=options, selection=(these(dataset.results.index[:20]),))
    for draw in (pair.draw_crosstab, pair.draw_sankey):
        table = draw(scene).table
        assert table.index.name == "PAM50"
        assert table.filter(like="Selected, SCMOD2").to_numpy().sum() == scene.selected.sum()
    measures = pair.draw_measures(scene)
    assert measures.table.loc["All", ["reference", "compared"]].tolist() == ["PAM50", "SCMOD2"]
    assert measures.table.loc["Basal", "Sensitivity"] > 0.8
    assert "ER-/HER2- as Basal" in measures.caption


def test_normal_like_signatures_are_compared_within_the_cohorts_of_a_pool(cohort):
    halves = [subset(cohort, np.arange(start, len(cohort.samples), 2)) for start in (0, 1)]
    pooled = pool([Dataset.of(classify(half, ["pam50_cohort"]), name) for half, name in zip(halves, "AB", strict=True)])
    view = View(options={"signature": "Keratin", "portrait_by": "pam50_cohort"})
    assert draw_pairs(Scene(pooled, view)).caption.endswith("Adjusted for cohort.")
