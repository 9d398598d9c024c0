from dataclasses import replace

import pandas as pd
import pytest

from ....components.sample.call import calls_of, headline_of
from ....components.sample.tumour import tumours
from ....components.summary.subtypes import flagged
from ....core.dataset import Dataset
from ....core.methods.runner import classify
from ....core.training.references import subset
from ....core.validation.conflicts import outcomes
from ....core.views.scene import Scene
from ....core.views.view import View
from ...small import example_tumours

METHODS = ["bcc", "pam50", "markers", "conflicts"]


@pytest.fixture(scope="module")
def result():
    return classify(example_tumours(), METHODS)


def having(result, code):
    return result.findings[result.findings["code"] == code].set_index("sample")["text"]


def week(result, **clinical):
    """A Basal tumour, three that are HER2-high and four luminal ones, all reported as ER+/HER2- unless said."""
    sure = result.table.query("bcc_confidence > 0.95 and rna_er_confidence > 0.9")
    kinds = {"bcc == 'Basal'": 1, "bcc == 'HER2-high' and rna_er == 'Positive'": 3, "bcc == pam50 == 'LumA'": 4}
    ids = [id for kind, count in kinds.items() for id in sure.query(kind).index[:count]]
    cohort = subset(example_tumours(), example_tumours().samples.isin(ids))
    sheet = pd.DataFrame({"er": "Positive", "her2": "Negative"} | clinical, ids).loc[cohort.samples]
    return classify(replace(cohort, clinical=sheet), METHODS), ids


def test_few_of_tcga_are_marked_and_most_swaps_are_caught(result):
    marked, caught, named = outcomes(result.table, example_tumours().clinical)
    assert marked.sum() == len(having(result, "pathology-conflict"))
    assert 0 < marked.mean() < 0.08
    assert caught.mean() >= 0.9
    assert named.mean() >= 0.8
    assert having(result, "possible-swap").empty


def test_a_week_reported_as_luminal_gets_no_all_clear(result):
    found, ids = week(result)
    texts = having(found, "pathology-conflict")
    assert set(texts.index) == set(ids[:4]) <= set(flagged(Scene(Dataset.of(found), View()))["sample"])
    assert "ER is positive by pathology but the RNA is Basal-like" in found.table.loc[ids[0], "flags"]
    assert "HER2 is negative by pathology but the RNA is that of a HER2-positive tumour" in texts[ids[1]]
    assert having(found, "possible-swap").empty


@pytest.mark.parametrize(("runs", "is_named"), [("aaaaaaaa", True), ("aaaabbba", True), ("aaaabbbb", False)])
def test_a_pair_of_one_run_that_fit_each_others_pathology_is_named(result, runs, is_named):
    er, her2 = ["Positive"] * 7 + ["Negative"], ["Negative"] + ["Positive"] * 3 + ["Negative"] * 4
    found, ids = week(result, er=er, her2=her2, run=list(runs))
    texts = having(found, "possible-swap")
    assert set(texts.index) == ({ids[0], ids[7]} if is_named else set())
    assert not is_named or f"swapped with '{ids[7]}'" in texts[ids[0]]


def test_a_sample_that_is_labelled_normal_but_gets_a_subtype_is_to_be_checked_first(result):
    found, ids = week(result, sample_type=["tumour"] * 7 + ["adjacent normal"])
    assert list(having(found, "labelled-normal").index) == [ids[7]]
    assert "labelled as normal tissue" in found.table.loc[ids[7], "flags"]
    seen = tumours(Scene(Dataset.of(found), View()), ids[6:])
    certainties = [headline_of(tumour, calls_of(tumour)).certainty for tumour in seen]
    assert [each == "Check the sample first" for each in certainties] == [False, True]


def test_normal_breast_that_is_labelled_so_is_in_no_conflict(references):
    found = classify(references.normals("tcga"), METHODS)
    assert having(found, "labelled-normal").empty


def test_all_that_a_report_warns_of_reaches_summary_and_flags(result):
    scene, table = Scene(Dataset.of(result), View()), result.table
    listed = set(flagged(scene)["sample"])
    certainties = set()
    for sample in table[(table["bcc"] != table["pam50"]) | (table["pam50_confidence"] < 0.8)].index[::3]:
        tumour = next(tumours(scene, [sample]))
        headline = headline_of(tumour, calls_of(tumour))
        if headline.doubtful or tumour.warnings:
            certainties.add(headline.certainty)
            assert (sample in listed, bool(table.loc[sample, "flags"])) == (True, True), headline
    assert {"The schemes differ", "A close call", "In doubt"} <= certainties
