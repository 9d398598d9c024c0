"""The outcome panels on made-up cohorts: what they compare, and what they say of it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from ....components.outcomes.survival import cohorts, curves, marker, models, response
from ....components.outcomes.survival.choices import ENDPOINT
from ....components.sharing.report import view_report
from ....core.pool import Member, Pool
from ....core.views.scene import Scene
from ....core.views.view import Condition, View
from ....pages.outcomes import PAGE
from ...planted import planted, scene_of

FIRST_HALF = (Condition(column="half", values=("first",)),)


def study(seed=0, name="planted", **view):
    """Class A does badly and responds well. Three patients are a class of their own."""
    expression, clinical = planted()
    random, in_a = np.random.default_rng(seed), clinical["kind"] == "A"
    days = random.exponential(np.where(in_a, 700, 3000))
    clinical = clinical.assign(
        os_days=days.clip(max=4000),
        os_event=1.0 * (days < 4000),
        age=random.normal(55, 10, 90),
        pcr=np.where(random.random(90) < np.where(in_a, 0.7, 0.35), "Yes", "No"),
        arm=random.choice(["new drug", "placebo"], 90),
    )
    clinical.iloc[-3:, 0] = "tiny"
    scene = scene_of(expression, clinical, **view | {"options": {"survival_by": "kind"} | view.get("options", {})})
    return Scene(replace(scene.dataset, name=name), scene.view)


def lines(drawing):
    return [trace for trace in drawing.figure["data"] if trace.get("mode") == "lines"]


def bands(drawing):
    return [trace for trace in drawing.figure["data"] if trace.get("fill")]


def test_explores_curves_follow_their_menu_during_a_selection():
    scene = study(selection=FIRST_HALF)
    assert [line["name"] for line in lines(curves.draw_compact(scene))] == ["A", "B", "C", "tiny"]
    unchosen = curves.draw_compact(Scene(scene.dataset, View(selection=FIRST_HALF)))
    assert [line["name"] for line in lines(unchosen)] == ["Selected", "Rest"]
    assert "first" in unchosen.subtitle
    assert "first" in unchosen.table["grouped_by"].iloc[0]


def test_saved_figures_name_the_event_the_groups_left_out_and_the_adjustment():
    scene = study(selection=FIRST_HALF)
    subtitle = curves.draw_full(scene).subtitle
    for words in ("Overall survival by kind.", "death from any cause", "Too small to test: tiny.", "Not adjusted."):
        assert words in subtitle
    assert "Select" not in subtitle
    adjusted = models.draw_adjusted(scene)
    assert "Adjusted for Age, Treatment arm." in adjusted.subtitle
    assert set(adjusted.table["adjusted_for"]) == {"Age, Treatment arm"}


def test_the_reference_menu_holds_only_classes_that_the_model_can():
    scene = study(filters=(Condition(column="kind", values=("B", "C", "tiny")),), options={"cox_reference": "A"})
    props = models.REFERENCE.props(scene)
    assert [option["value"] for option in props["options"]] == [models.LARGEST, "B", "C"]
    assert props["value"] == models.LARGEST


def test_curves_stop_where_few_are_at_risk_and_have_bands_for_two_groups():
    usual = curves.draw_full(study())
    asked = curves.draw_full(study(options={"intervals": "always", "whole_curves": ["on"]}))
    assert lines(usual)[0]["x"].max() < lines(asked)[0]["x"].max()
    assert (len(bands(usual)), len(bands(asked))) == (0, 4)
    assert len(bands(curves.draw_full(study(options={"survival_by": "half"})))) == 2


def test_tests_on_a_pool_are_stratified_by_its_members():
    scene = study()
    halves = scene.dataset.cohort.clinical.groupby("half").groups
    cohort = scene.dataset.cohort
    members = [Member(name, replace(cohort, expression=cohort.expression.loc[ids]), 0) for name, ids in halves.items()]
    pooled = replace(cohort, clinical=cohort.clinical.assign(cohort=cohort.clinical["half"]))
    scene = Scene(replace(scene.dataset, cohort=pooled, pool=Pool(tuple(members))), scene.view)
    assert "Stratified log-rank" in curves.draw_full(scene).subtitle
    assert "Cochran-Mantel-Haenszel" in response.draw_rates(scene).subtitle
    for panel in (models.MULTIVARIABLE, models.MULTIVARIABLE_ODDS):
        assert "stratified by cohort" in panel.draw(scene).subtitle.lower()


def test_the_treated_arm_is_compared_with_the_control():
    drawing = response.draw_interaction(study())
    counts = pd.crosstab(*(study().table[name] for name in ("arm", "pcr")))
    odds = counts["Yes"] / counts["No"]
    assert set(drawing.table["marker"]) == {"new drug against placebo"}
    assert drawing.table["odds_ratio"].iloc[-1] == pytest.approx(odds["new drug"] / odds["placebo"])


def test_other_cohorts_are_pooled_on_her_screen_and_absent_from_a_report(monkeypatch):
    options = {"cohorts_score": "@gene:A0", "cohorts_outcome": "os", "cohorts_left_out": ["example"]}
    scene = study(options=options, page="outcomes", section="cohorts")
    others = {name: study(seed, name).dataset for seed, name in ((1, "Secret study"), (0, "Secret copy"))}
    entries = [SimpleNamespace(id=name, name=name, analysed=True) for name in others]
    monkeypatch.setattr(cohorts, "library", lambda: SimpleNamespace(cohorts=lambda: entries, open=others.get))
    drawing = cohorts.draw(replace(scene, opens_others=True))
    assert list(drawing.table["cohort"]) == ["planted", "Secret study", "Pooled"]
    first, second, pooled = drawing.table["hazard_ratio_per_sd"]
    assert 1 < min(first, second) < pooled < max(first, second)
    assert "Secret copy (it shares patients with planted)" in drawing.notes[0]
    report = view_report(scene, PAGE)
    assert "Overall survival by A0" in report
    assert "Secret" not in report


def test_the_guideline_appears_only_when_asked_for():
    def present(**options):
        return {panel.key for panel in PAGE.section("treatment").panels if panel.when(study(options=options))}

    assert present(by_guideline=["on"]) - present() == {"guideline", "by-guideline", "endocrine-guideline"}


def test_both_forest_plots_have_the_same_reference_when_a_covariate_is_missing():
    scene = study()
    scene.dataset.cohort.clinical.loc[scene.dataset.cohort.clinical.index[:30:3], "age"] = np.nan  # ten of class A
    for panel in (models.UNIVARIABLE, models.MULTIVARIABLE):
        assert list(panel.draw(scene).table.query("note == 'Reference'")["level"]) == ["A", "placebo"]


def graded(**view):
    """Grade 3 is the commonest. Nine patients have no grade, and five others no age."""
    scene = study(**view)
    clinical = scene.dataset.cohort.clinical
    grade, age = np.resize([*"122333123", None], 90), clinical["age"].mask(np.arange(90) < 5)
    cohort = replace(scene.dataset.cohort, clinical=clinical.assign(grade=grade, age=age))
    return Scene(replace(scene.dataset, cohort=cohort), scene.view)


def test_a_models_caption_says_who_lacks_what():
    caption = models.MULTIVARIABLE.draw(graded(options={"survival_by": "grade", "cox_covariates": ["age"]})).caption
    assert "9 without a value for Grade" in caption
    assert "leaves out 5 of the patients, for want of Age." in caption


def test_grade_1_is_the_reference_in_every_model():
    options = {"cox_covariates": ["grade"], "marker_covariates": ["grade"], "marker_tested": "@gene:A0"}
    panels = models.MULTIVARIABLE, models.MULTIVARIABLE_ODDS, marker.ADDED_VALUE
    for panel, by in [(models.UNIVARIABLE, "grade"), *((panel, "half") for panel in panels)]:
        table = panel.draw(graded(options=options | {"survival_by": by})).table
        assert list(table.query("variable == 'Grade' and note == 'Reference'")["level"]) == ["1"]


def test_a_link_that_asks_for_the_largest_grade_as_reference_keeps_it():
    table = models.UNIVARIABLE.draw(graded(options={"survival_by": "grade", "cox_reference": models.LARGEST})).table
    assert list(table.query("variable == 'Grade' and note == 'Reference'")["level"]) == ["3"]


def test_adjusted_subgroups_add_up_to_all_patients():
    options = {"marker_tested": "@gene:A0", "marker_subgroups": ["grade", "kind", "age"], "subgroups_adjusted": ["on"]}
    table = marker.IN_SUBGROUPS.draw(graded(options=options | {"marker_covariates": ["age", "kind"]})).table
    sums = table.groupby("variable")[["patients", "events"]].sum()
    assert (len(sums), len(sums.drop_duplicates()), sums["patients"].iloc[0]) == (4, 1, 85)


def test_no_panel_calls_a_response_an_event():
    scene = study(options={"marker_outcome": "pcr", "marker_tested": "@gene:A0", "screen_of": "genes"})
    for panel in (each for key in ("response", "marker", "screen") for each in PAGE.section(key).panels):
        if panel.key != "roc" and panel.is_present(scene):
            drawing = panel.draw(scene)
            layout, heads = drawing.figure and drawing.figure["layout"], drawing.shown is not None and [*drawing.shown]
            assert "event" not in f"{drawing.caption} {drawing.notes} {layout} {heads}".lower(), panel.key


def test_the_example_opens_on_the_progression_free_interval():
    dataset = study().dataset
    clinical = dataset.cohort.clinical.assign(pfi_days=100.0, pfi_event=1.0)
    dataset = replace(dataset, cohort=replace(dataset.cohort, clinical=clinical))
    opened = [ENDPOINT.value(Scene(replace(dataset, id=id), View())) for id in ("example", "hers")]
    assert opened == ["pfi", "os"]


def with_relapse(without_survival):
    """Relapse is known for all 90 patients, and overall survival for all but the first few."""
    dataset = study().dataset
    clinical = dataset.cohort.clinical.eval("rfs_days = os_days").eval("rfs_event = os_event")
    clinical.loc[clinical.index[:without_survival], ["os_days", "os_event"]] = np.nan
    return Scene(replace(dataset, cohort=replace(dataset.cohort, clinical=clinical)), View())


@pytest.mark.parametrize(("without_survival", "endpoint"), [(2, "os"), (30, "rfs")])
def test_outcomes_open_on_an_endpoint_that_nearly_all_patients_have(without_survival, endpoint):
    assert ENDPOINT.value(with_relapse(without_survival)) == endpoint


def test_the_caption_says_whose_standard_deviation_a_ratio_is_for():
    options = {"endpoint": "os", "cohorts_score": "@gene:A0", "cohorts_outcome": "os"}
    scene = Scene(with_relapse(30).dataset, View(options=options))
    drawing = cohorts.draw(scene)
    followed = scene.table[["os_days", "os_event"]].assign(gene=scene.values("@gene:A0")).dropna()
    fitted = CoxPHFitter().fit(followed.eval("gene = gene / gene.std()"), "os_days", "os_event")
    assert drawing.table["hazard_ratio_per_sd"].iloc[0] == pytest.approx(fitted.hazard_ratios_["gene"], rel=1e-3)
    assert "patients whose outcome is known" in drawing.caption
