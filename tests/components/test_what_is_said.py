"""Summary, Outcomes and the study say what was chosen and what the data bear, in words that can be followed."""

import base64
import io
import json
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest
from flask import Flask, g

from ...components.frame import view_bar
from ...components.genes import one_gene, signatures
from ...components.labellings import cross_drawing
from ...components.outcomes.survival import cohorts, curves, marker, screen
from ...components.sample import reference, worklist
from ...components.sharing.report import cohort_report
from ...components.sharing.study import study_download
from ...components.subtypes import pairs
from ...components.summary import paper, subtypes
from ...core.analysis.summary.table_one import table_one
from ...core.dataset import Dataset
from ...core.figures.volcano import volcano
from ...core.findings import COLUMNS
from ...core.ingest import Corrections
from ...core.methods.runner import classify
from ...core.views.scene import Scene, these
from ...core.views.view import Condition, View
from ...pages.catalogue import PAGES
from ...pages.search import find
from ..hosting import add_small
from ..small import example_tumours, small_dataset
from .outcomes.test_outcomes import study


def with_clinical(scene, **columns):
    cohort = replace(scene.dataset.cohort, clinical=scene.dataset.cohort.clinical.assign(**columns))
    return Scene(replace(scene.dataset, cohort=cohort), scene.view)


@pytest.fixture
def beside_others():
    others = {"other": study(1, "Secret study").dataset, "example": study(2, "The example").dataset}
    entry = SimpleNamespace(
        id="other", name="Secret study", analysed=True, files=("a.csv",), corrections=Corrections(), methods=None
    )
    with Flask(__name__).app_context():
        g.library = SimpleNamespace(open=others.get, entry=lambda id: entry, cohorts=lambda: [entry])
        yield


def study_of(scene):
    outcomes = PAGES["outcomes"]
    pages = {"outcomes": replace(outcomes, sections=[outcomes.section("marker")])}
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(json.loads(study_download(scene, pages).content)["archive"])))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_signature_belongs_to_the_cohort_in_which_it_was_added_until_it_is_chosen_in_another(library):
    first, second = add_small(library), add_small(library)
    with Flask(__name__).app_context():
        g.library = library
        signatures.add({"name": "Mine", "genes": "ERBB2 -ESR1"}, {"cohort": first})
    for id, view, used in (
        (first, View(), True),
        (second, View(), False),
        (second, View(options={"cox_covariates": ["Mine"]}), True),
        (second, View(options={"signature": "own:Mine"}), True),
        (second, View(filters=(Condition(column="Mine", low=0),)), True),
    ):
        scene = Scene(library.open(id), view)
        assert scene.has("Mine")
        assert ("Mine" in paper.methods_of(scene).paragraph, "Mine" in marker.MARKER.chosen(scene)) == (used, used)


@pytest.mark.parametrize(
    ("view", "held"),
    [
        ({}, set()),
        ({"options": {"marker_tested": "Borrowed"}}, {"Borrowed"}),
        ({"options": {"cohorts_score": "@gene:A0"}}, {"Secret study"}),
        ({"options": {"cohorts_score": "@gene:A0", "cohorts_left_out": []}}, {"Secret study", "The example"}),
        ({"page": "outcomes", "section": "cohorts"}, {"Secret study"}),
    ],
)
def test_a_study_holds_another_cohort_or_its_signature_only_if_she_chose_it(beside_others, view, held):
    scene = with_clinical(study(**view), ror_s=lambda table: table["age"])
    dataset = replace(scene.dataset, signatures={"Borrowed": {"A0": 1.0}}, borrowed=frozenset({"Borrowed"}))
    text = " ".join(study_of(Scene(dataset, scene.view)).values())
    assert {name for name in ("Borrowed", "Secret study", "The example") if name in text} == held


def test_the_report_of_a_cohort_screens_only_the_signatures_that_it_uses():
    dataset = replace(study().dataset, signatures={"Mine": {"A0": 1.0}, "Borrowed": {"A1": 1.0}})
    pages = {"outcomes": replace(PAGES["outcomes"], sections=[PAGES["outcomes"].section("screen")])}
    report = cohort_report(replace(dataset, borrowed=frozenset({"Borrowed"})), pages)
    assert ("Mine (" in report or "by Mine" in report, "Borrowed" in report) == (True, False)


@pytest.mark.parametrize(("options", "own"), [({}, {"Mine"}), ({"marker_tested": "Borrowed"}, {"Mine", "Borrowed"})])
def test_the_screen_and_the_study_test_the_same_signatures(options, own):
    scene, signatures = study(options=options), {"Mine": {"A0": 1.0}, "Borrowed": {"A1": 1.0}}
    scene = Scene(replace(scene.dataset, signatures=signatures, borrowed=frozenset({"Borrowed"})), scene.view)
    live, exported = (screen.draw_strongest(each).table for each in (scene, Scene(scene.dataset_in_use, scene.view)))
    assert live.equals(exported)
    assert own == set(live["marker"]) & set(signatures)


def test_the_example_is_pooled_only_if_asked_for(beside_others):
    drawing = cohorts.draw(replace(study(), opens_others=True), "@gene:A0")
    assert list(drawing.table["cohort"]) == ["planted", "Secret study", "Pooled"]


def test_the_index_of_a_study_names_all_that_it_holds(beside_others):
    files = study_of(study(options={"marker_tested": "@gene:A0"}))
    index = files.pop("README.txt")
    assert [name for name in files if name.rpartition("/")[2].removesuffix(".csv") not in index] == []


def test_a_rate_is_given_only_where_the_results_paragraph_would_give_it():
    scene = with_clinical(study(), os_days=[*[400.0] * 3, *[4000.0] * 87], os_event=[1.0] * 9 + [0.0] * 81)
    rates = curves.draw_rates(scene).shown.set_index("Group")["At 5 years (95% CI)"]
    assert list(rates.index[rates == "–"]) == ["tiny"]
    few_left = with_clinical(study(), os_days=[*[4000.0] * 3, *[400.0] * 87], os_event=0.0)
    assert set(curves.draw_rates(few_left).shown["At 5 years (95% CI)"]) == {"–"}


@pytest.fixture(scope="module")
def called():
    return Dataset.of(classify(example_tumours(6), ["bcc", "pam50"]))


@pytest.mark.parametrize(("scheme", "flagged", "doubted"), [("bcc", [0, 1, 2], 2), ("pam50", [1, 2], 1)])
def test_a_doubt_about_one_schemes_call_belongs_to_that_scheme(called, scheme, flagged, doubted):
    ids = called.table.index
    said = [
        (ids[0], "bcc", "low-esr1", "doubt", "BCC's LumA is in doubt"),
        (ids[1], "pam50", "close-call", "warning", "PAM50 is close"),
        (ids[2], "tissue", "atypical", "doubt", "Atypical"),
    ]
    scene = Scene(replace(called, findings=pd.DataFrame(said, columns=COLUMNS)), View(scheme=scheme))
    assert set(subtypes.flagged(scene)["sample"]) == set(ids[flagged])
    assert f"put {doubted} of these" in paper.results_text(scene)
    calls = reference.draw_percentiles(scene).table.iloc[:, 0]
    assert set(calls.index[calls.str.endswith("in doubt")]) == set(ids[flagged]) - {ids[1]}
    switches = pairs._unsure_switches(scene, pd.DataFrame({"before": ids[:3], "after": ids[3:]}))
    assert switches[0].startswith(f"In {doubted} of the switches a call is in doubt")
    rows = worklist.draw(scene).html.split("<tr>")[2:]
    assert [row.count("<small>In doubt</small>") for row in rows[:3]] == [1, 0, 2]


def test_the_subtype_panels_say_when_genes_are_missing(called):
    assert not subtypes.draw_shares(Scene(called, View())).notes
    cohort = replace(called.cohort, expression=called.cohort.expression.drop(columns=["MIA", "SFRP1"]))
    for other in (False, True):
        (note,) = subtypes.draw_shares(Scene(replace(called, cohort=cohort), View()), other).notes
        assert "48 of 50 genes" in note


def test_high_against_low_leads_with_the_ratio_per_sd():
    scene = study(options={"one_gene": "A0", "one_gene_by": None})
    drawing, ratios = one_gene.draw_halves(scene), one_gene.draw_ratios(scene).table
    (fact,) = drawing.facts
    assert fact.label == "Hazard ratio per SD"
    assert fact.value.startswith(f"{ratios['ratio'].iloc[-1]:.2f} (")
    assert drawing.caption.startswith("Go by the ratio per SD")


def test_a_treatment_that_is_searched_for_becomes_the_subgroups():
    treated = with_clinical(study(), chemo=["Yes", "No"] * 45, endocrine=["Yes", "Yes", "No"] * 30)
    for typed, key in (("chemotherapy benefit", "chemo"), ("endocrine benefit", "endocrine"), ("arms differ", "arm")):
        assert find(treated, typed)[0].options == {marker.SUBGROUPS.key: [key]}
    lacking = find(study(), "chemotherapy benefit")[0]
    assert (lacking.options, "no column for chemotherapy" in lacking.detail) == ({}, True)


def test_table_one_gives_units_names_the_nodes_and_has_no_quartiles_of_one_value():
    scene = with_clinical(study(options={"table_by": None}), node_group=["0", "Positive"] * 45)
    rows = paper.characteristics(scene, None, ["age", "node_group"])[0].table["Characteristic"].str.strip()
    assert list(rows) == ["Age (years)", "Node group", "Negative", "Positive"]
    made = table_one(pd.DataFrame({"Age": range(39, 49)}), pd.Series(["alone", *["rest"] * 9]))
    assert made.table["alone (n = 1)"][0] == "39"


@pytest.mark.parametrize(("fdr", "side"), [(0.06, "top"), (0.04, "bottom"), (0.5, "bottom")])
def test_a_label_keeps_off_the_line_of_the_fdr(fdr, side):
    genes = pd.DataFrame({"log2_fold_change": [1.0, 0.1], "fdr": [fdr, 0.9]}, ["first", "second"])
    assert volcano(genes, 0, "change")["layout"]["annotations"][0]["yanchor"] == side


def test_a_cell_without_a_selected_sample_does_not_read_as_selected():
    scene = Scene(small_dataset(), View(selection=(these(["s0"]),)))
    cells = cross_drawing(scene, scene.groups("bcc"), scene.groups("site")).figure["data"][0]["text"]
    assert sorted(cell for row in cells for cell in row) == ["0", *["0/1"] * 4, "1/1"]


def test_a_lasso_is_counted_once_in_the_view_bar():
    bar = view_bar.summary(Scene(small_dataset(), View(selection=(these(["s0", "s1"]),))))["html"]
    assert ("2 selected" in bar, "picked" in bar) == (True, False)


def test_the_results_paragraph_claims_one_tumour_per_patient_only_where_patients_are_known(called):
    expression = called.cohort.expression.set_axis(list("abcdef"))
    plain = replace(called.cohort, expression=expression, clinical=pd.DataFrame(index=expression.index))
    named = replace(plain, clinical=plain.clinical.assign(patient=list("uvwxyz")))
    results = [classify(cohort, ["bcc", "pam50"]) for cohort in (called.cohort, named, plain)]
    texts = [paper.results_text(Scene(Dataset.of(result), View())) for result in results]
    assert ["one per patient" in text for text in texts] == [True, True, False]
