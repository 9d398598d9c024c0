"""Unlike codings are not mixed, and nobody is left out because of her result."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ...components.genes import differential
from ...components.outcomes.risk import recurrence
from ...components.outcomes.survival import cohorts, competing, curves, marker, models
from ...components.outcomes.survival.choices import ENDPOINT, OUTCOME
from ...components.sharing.descriptions import described
from ...components.sharing.downloads import csv_of
from ...components.subtypes import pairs
from ...components.subtypes.agreement import methods
from ...components.summary import paper
from ...core.analysis.cohorts.pooling import pool
from ...core.cohort import Cohort
from ...core.dataset import Dataset
from ...core.export.provenance import methods_text
from ...core.ingest import read_cohort
from ...core.methods.runner import classify
from ...core.views.scene import Scene
from ...core.views.view import Condition, View
from ...pages.catalogue import PAGES
from ..small import example_tumours
from .outcomes.test_outcomes import study


@pytest.fixture(scope="module")
def nki(shared):
    return Dataset.of(classify(read_cohort(sorted((shared / "cohorts/nki").iterdir()))), "nki")


@pytest.fixture(scope="module")
def tcga():
    return Dataset.of(classify(example_tumours(120)), "TCGA")


def scene_of(dataset, **options):
    return Scene(dataset, View(options=options))


def with_clinical(dataset, **columns):
    return replace(dataset, cohort=replace(dataset.cohort, clinical=dataset.cohort.clinical.assign(**columns)))


def test_a_signature_named_like_a_clinical_field_is_tested_beside_it(nki):
    def terms(name):
        table = marker.draw_added_value(scene_of(replace(nki, signatures={name: {"MKI67": 1.0, "CCNB1": 1.0}}))).table
        return table["variable"].iloc[0], table["hazard_ratio"].dropna().tolist()

    assert terms("Grade") == ("Grade (signature)", terms("Mine")[1])


def test_a_fit_is_not_recalled_for_a_model_with_other_columns():
    for options in ({}, {"survival_by": None}):
        assert models.MULTIVARIABLE.draw(study(options=options)).n > 0


def test_a_pool_has_the_coarsest_coding_of_nodes_and_a_paragraph_that_tells_its_members_apart(nki, tcga):
    pooled = pool([tcga, nki])
    table = paper.draw_table(scene_of(pooled, table_by="cohort", table_rows=["node_group"])).table
    assert table["Characteristic"].str.strip().tolist()[:3] == ["Node group", "Negative", "Positive"]
    assert float(table["p"][0]) > 0.05
    stored = View(filters=(Condition(column="node_group", values=("4+",)),))
    assert len(Scene(pooled, stored).table) == (scene_of(tcga).table["node_group"] == "4+").sum()

    paragraph = methods_text(pooled).paragraph
    assert "In nki: The values are centred" in paragraph
    assert "In TCGA: TPM was scaled" in paragraph
    for member in (tcga, nki):
        assert f"{member.name} ({member.cohort.expression.shape[1]:,} genes" in paragraph
    counts = [set(re.findall(r"[\d,]+ of [\d,]+ genes", methods_text(each).paragraph)) for each in (pooled, tcga, nki)]
    assert counts[0] == counts[1] | counts[2]


def test_positive_nodes_without_a_count_leave_a_risk_group_undetermined():
    dataset = with_clinical(study().dataset, node_group="Positive")
    results = dataset.results.assign(ror=50.0, ror_group=["High", None, None] * 30)
    dataset = replace(dataset, results=results)
    for groups in ("three", "two"):
        facts = recurrence.draw_groups(scene_of(dataset, risk_by="kind", risk_groups=groups)).facts
        assert [(fact.label, fact.value) for fact in facts] == [("High", "33%"), ("Undetermined", "67%")]


def test_no_tumour_that_bcc_calls_her2_low_is_agreed_on_by_all(tcga):
    results = tcga.results.assign(bcc=["HER2-low", "Basal"] * 60, pam50="Basal", pam50_cohort="Basal")
    scene = scene_of(replace(tcga, results=results), agreement_methods=["bcc", "pam50", "pam50_cohort"])
    table = methods.draw_calls(scene).table
    assert (table["Verdict"] == methods.ALL_AGREE).tolist() == [False, True] * 60


def test_table_one_by_cohort_holds_every_patient_of_each_member(tcga):
    def part(name, rows):
        cohort = example_tumours(120)
        expression, clinical = cohort.expression[rows], cohort.clinical[rows]
        return Dataset.of(classify(Cohort(expression, cohort.scale, clinical)), name)

    pooled = pool([part("A", slice(80)), part("B", slice(50, 120))])
    drawing = paper.draw_table(scene_of(pooled, table_by="cohort"))
    tumours = tcga.table["tissue"] != "Resembles normal breast"
    sizes = {"All patients": tumours.sum(), "A": tumours.iloc[:80].sum(), "B": tumours.iloc[50:].sum()}
    assert list(drawing.table.columns[1:4]) == [f"{name} (n = {size})" for name, size in sizes.items()]
    assert "30 of the patients are also in an earlier cohort" in drawing.caption
    assert curves.draw_rates(scene_of(pooled, survival_by="cohort")).n == curves.draw_rates(scene_of(tcga)).n


def test_a_metastasis_that_is_unlike_breast_is_still_one_of_a_pair(tcga):
    samples = tcga.table.index
    dataset = with_clinical(tcga, patient=np.tile(samples[:60], 2), sample_type=["Primary"] * 60 + ["Metastasis"] * 60)
    results = dataset.results.copy()
    results.loc[samples[-1], ["tissue", "bcc", "pam50"]] = ["Not breast", None, None]
    scene = pairs.SECTION.scene(scene_of(replace(dataset, results=results), pairs_by="@specimen"))
    assert pairs.draw_table(scene).n == 60
    assert "1 of the pairs are left out" in pairs.draw_change(scene).notes[0]


def test_under_a_horizon_rates_are_given_at_the_horizon_and_not_beyond():
    shown = curves.draw_rates(study(options={"horizon": 3})).shown
    assert [name for name in shown if name.startswith("At ")] == ["At 3 years (95% CI)"]


def test_every_menu_of_outcomes_opens_on_the_endpoint_of_the_curves(tcga):
    scene = scene_of(tcga, endpoint="dss")
    assert {menu.value(scene) for menu in (ENDPOINT, competing.EVENT, OUTCOME, cohorts.OUTCOME)} == {"dss"}
    drawing = cohorts.draw(scene_of(replace(tcga, id="example")))
    assert set(drawing.table["endpoint"]) == {"Progression-free interval"}


def test_other_cohorts_take_her_meaning_of_a_response_and_the_example_is_one(monkeypatch):
    others = {"example": study(1, "The example").dataset}
    monkeypatch.setattr(cohorts, "library", lambda: SimpleNamespace(cohorts=list, open=others.get))

    def ratios(yes):
        options = {"cohorts_score": "@gene:A0", "cohorts_outcome": "pcr", "cohorts_left_out": []}
        scene = study(options=options | {"response_yes": yes})
        return cohorts.draw(replace(scene, opens_others=True)).table.set_index("cohort")["odds_ratio_per_sd"]

    assert list(ratios("Yes").index) == ["planted", "The example", "Pooled"]
    pd.testing.assert_series_equal(ratios("No"), 1 / ratios("Yes"))


def test_differential_expression_says_what_was_selected_and_where_a_gene_was_cut():
    def csv(**view):
        section = next(each for each in PAGES["genes"].sections if each.key == "differential")
        scene = section.scene(study(filters=(Condition(column="age", low=41),), **view))
        return csv_of(scene, described(scene, section, differential.PANELS[0])).decode()

    by_selection = csv(selection=(Condition(column="half", values=("first",)),))
    assert "Selection (half: first): Selected against Rest" in by_selection
    assert "Only Age: from 41." in by_selection
    assert "A0: Low against High. A0, " in csv(options={"differential_by": "@gene:A0"})
