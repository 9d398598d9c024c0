from dataclasses import replace

import pandas as pd

from subtype_explorer.cohort import Mutations
from subtype_explorer.findings import COLUMNS
from subtype_explorer.provenance import NOT_TRAINED_ON, TRAINING_UNKNOWN, methods_text
from tests.planted import planted, scene_of
from tests.small import small_dataset


def test_only_methods_with_a_result_are_described_and_each_paper_is_cited_once():
    dataset = small_dataset()
    results = dataset.results.assign(pam50="LumA", pam50_cohort="LumA", rna_er="Positive", rna_pr=None, p_luma=None)
    text = methods_text(replace(dataset, results=results))
    authors = [reference.split()[0] for reference in text.references]
    assert len(set(authors)) == len(authors)
    assert {"Turova", "Parker", "Staaf"} <= set(authors)
    assert f"(giving only ER (RNA); 2 of 50 genes measured) [{authors.index('Staaf') + 1}]." in text.paragraph
    assert "admixture" not in text.paragraph
    assert "compared" not in text.paragraph


def test_only_the_statistics_that_the_data_allow_are_named():
    expression, clinical = planted()
    bare = scene_of(expression, clinical).dataset
    full = scene_of(expression, clinical.assign(rfs_days=9.0, rfs_event=1.0, pcr=["Yes", "No"] * 45)).dataset
    full = replace(full, cohort=replace(full.cohort, mutations=Mutations(pd.DataFrame(), ())))
    for words in ("were used for relapse-free survival", "logistic", "Enrichment of mutations was"):
        assert words in methods_text(full).paragraph
        assert words not in methods_text(bare).paragraph


def test_it_says_whether_the_models_were_trained_on_the_cohort():
    dataset = small_dataset()
    assert TRAINING_UNKNOWN in methods_text(dataset).paragraph
    current = replace(dataset, models_version=dataset.models.version)
    assert NOT_TRAINED_ON in methods_text(current).paragraph
    findings = pd.DataFrame([(None, "tissue", "trained-on", "note", "These are TCGA's")], columns=COLUMNS)
    paragraph = methods_text(replace(current, findings=findings)).paragraph
    assert "These are TCGA's." in paragraph
    assert NOT_TRAINED_ON not in paragraph


def test_pairs_are_described_and_signatures_are_named_only_on_request():
    expression, clinical = planted()
    paired = clinical.assign(patient=[f"P{number // 2}" for number in range(90)], timepoint=["pre", "post"] * 45)
    dataset = replace(scene_of(expression, paired).dataset, signatures={"Mine": {"A0": 1.0, "ABSENT": 1.0}})
    assert "outcomes used the baseline sample" in methods_text(dataset).paragraph
    assert "Mine" not in methods_text(dataset).paragraph
    assert "Mine: the weighted mean of 1 of its 2 genes" in methods_text(dataset, name_signatures=True).paragraph
