"""Every kind of variable goes into every menu of the catalogue, and the search box finds it."""

import re
from dataclasses import replace

import numpy as np
import pytest

from ...components.options import Variable
from ...components.outcomes.survival import curves, models, response
from ...components.sharing.descriptions import described
from ...core.dataset import Dataset
from ...core.figures.text import to_json
from ...core.methods.runner import classify
from ...core.views.menus import matching
from ...core.views.scene import Scene
from ...core.views.view import Condition, View
from ...pages.catalogue import PAGES
from ...pages.search import ALSO_CALLED, USES, find
from ..core.views.test_own_variables import KEY, made
from ..small import example_tumours

PARTS = [(page, part) for page in PAGES.values() for part in page.parts]
MENUS = {key: option for _, part in PARTS for key, option in part.all_options().items() if isinstance(option, Variable)}
TYPED = {"tp53 mut": "@mutation:TP53", "HER2 amplified": "@amplification:ERBB2", "mine": KEY, "histol": "histology"}
TYPED |= {"stage iii": "@class:stage=III", "luminal": "@class:bcc=Luminal"}


@pytest.fixture(scope="module")
def scene():
    dataset = replace(Dataset.of(classify(example_tumours(250)), "TCGA"), id="tcga")
    return made(dataset, ["Younger", "Older"], source="age", cuts=(45,))


def with_view(scene, **view):
    return Scene(scene.dataset, View(**view))


def test_a_menu_opens_on_about_a_dozen_and_typing_finds_the_rest(scene):
    def offered(menu, typed=""):
        return [entry["value"] for entry in menu.props(scene, typed)["options"] if not entry.get("disabled")]

    for menu in MENUS.values():
        assert len(offered(menu)) <= max(12, len(menu.chosen(scene))), menu.key
    for menu in {menu.kind: menu for menu in MENUS.values()}.values():
        assert (KEY in offered(menu)) == (menu.kind != "numbers")
        assert ("@gene:FOXA1" in offered(menu, "foxa")) == (menu.kind != "classes")
        for typed, key in TYPED.items():
            assert (key in offered(menu, typed)) == (menu.kind != "numbers"), typed


@pytest.mark.parametrize("typed", [*TYPED, "a", "e", "basal", "negative", "foxa1", "mutation", "selection"])
def test_whatever_a_search_offers_is_found_again_by_typing_its_label(scene, typed):
    offered = {key: scene.label(key) for key in matching(scene, "any", typed)}
    assert offered
    assert [label for key, label in offered.items() if key not in matching(scene, "any", label)] == []


@pytest.mark.parametrize("key", ["@mutation:TP53", KEY, "@class:bcc=Luminal"])
def test_no_panel_fails_on_an_alteration_or_on_her_own_variable(scene, key):
    drawn = 0
    for _, part in PARTS:
        menus = [each for each in part.all_options().values() if each.key in MENUS and each.kind != "numbers"]
        there = part.scene(with_view(scene, options={each.key: [key] if each.multi else key for each in menus}))
        assert all(each.value(there) in (key, [key]) for each in menus if each.key != "ensemble_labels"), part.key
        for panel in part.panels if menus else ():
            drawing = described(there, part, panel) if panel.is_present(there) else ""
            assert "internal error" not in (drawing if isinstance(drawing, str) else ""), (part.key, panel.key)
            drawn += not isinstance(drawing, str)
    assert drawn > 20


def test_long_classes_that_differ_in_the_middle_are_told_apart_and_leave_room_for_the_figure(scene):
    column = "Detailed type of cancer, as the central pathologist of the study reviewed it"
    classes = [f"Breast Invasive {kind} Carcinoma" for kind in ("Ductal", "Lobular")]  # as in METABRIC
    cohort = scene.dataset.cohort
    clinical = cohort.clinical.assign(**{column: np.resize(classes, len(cohort.samples))})
    dataset, shortened = replace(scene.dataset, cohort=replace(cohort, clinical=clinical)), set()
    for _, part in PARTS:
        menus = [each for each in part.all_options().values() if each.key in MENUS and each.kind != "numbers"]
        options = {each.key: column for each in menus if not each.multi and "split" not in each.key}
        there = part.scene(Scene(dataset, View(options=options)))
        for panel in part.panels if options else ():
            drawing = described(there, part, panel) if panel.is_present(there) else ""
            if isinstance(drawing, str) or not drawing.figure:
                continue
            for label in re.findall(r'[^"]*…[^"]*', to_json(drawing.figure).decode()):
                assert "arcinoma" not in label or re.search("Ductal|Lobular", label), panel.key
                shortened.add(panel.key)
            assert drawing.figure["layout"].get("margin", {}).get("l", 0) < 300, panel.key
    assert {"crosstab", "sankey", "survival", "heatmap"} <= shortened


def test_her_order_colours_and_reference_hold_in_figures_and_models(scene):
    chosen = with_view(scene, options={"survival_by": KEY, "cox_covariates": ["@mutation:PIK3CA"]})
    lines = [trace for trace in curves.KAPLAN_MEIER.draw(chosen).figure["data"] if trace.get("name")]
    assert {line["name"]: line["line"]["color"] for line in lines} == scene.variables.own[KEY].colours
    stored = scene.dataset.settings["variables"]["a1"]
    for reference in ("Younger", "Older"):
        dataset = replace(scene.dataset, settings={"variables": {"a1": stored | {"reference": reference}}})
        table = models.MULTIVARIABLE.draw(Scene(dataset, chosen.view)).table
        assert list(table["level"][table["note"] == "Reference"]) == [reference, "Wild type"]
    assert response.RATES.draw(with_view(scene, options={"response": KEY})).subtitle.startswith("Mine: Younger by")


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("kaplan meier", "Kaplan-Meier"), ("Kaplan-Meier", "Kaplan-Meier"), ("volcano", "Volcano"),
        ("odds ratio", "logistic"), ("hazard ratios", "Cox"), ("foxa1", "FOXA1"), ("HER2", "ERBB2"),
        ("pik3ca mutation", "Survival by PIK3CA mutation"), ("mine", "Survival by Mine"), ("zzzz", "Nothing found"),
        ("signatures predict pCR", "strongest"), ("TNBC", "Triple-negative"), ("triple negative", "Triple-negative"),
        ("survival by stage", "Survival by Stage"), ("hazard ratio of FOXA1", "Cox model of FOXA1"),
        ("ESR1, PGR -KRT5 FOXA1 NOSUCH", "as a signature"),
    ],
)  # fmt: skip
def test_the_search_box_finds_a_thing_by_her_words(scene, typed, title):
    assert any(title in each.title for each in find(scene, typed)[:4])


def test_the_search_box_knows_only_panels_and_options_that_exist():
    titles = " ".join(panel.title for _, part in PARTS for panel in part.panels).lower()
    assert [words for words in ALSO_CALLED if words.lower() not in titles] == []
    for _, page, section, option, _ in USES:
        assert (PAGES[page].section(section).key, option in PAGES[page].section(section).all_options()) == (
            section,
            True,
        )


def test_a_gene_that_the_cohort_lacks_is_said_to_be_unmeasured(scene):
    cohort = scene.dataset.cohort
    dataset = replace(scene.dataset, cohort=replace(cohort, expression=cohort.expression.drop(columns="FOXA1")))
    found = {each.title: each.path for each in find(Scene(dataset, View()), "foxa1")}
    assert (next(iter(found)), found["FOXA1 was not measured"]) == ("Survival by FOXA1 mutation", "")
    unsequenced = replace(dataset, cohort=replace(dataset.cohort, mutations=None, copy_number=None))
    assert find(Scene(unsequenced, View()), "foxa1")[0].title == "FOXA1 was not measured"


def test_a_patient_is_found_outside_the_filter_and_her_id_is_in_no_address(scene):
    sample = scene.table["age"].idxmin()
    first = find(with_view(scene, filters=(Condition(column="age", low=70),)), sample[:12].lower())[0]
    assert (first.options, first.unfilters, "TCGA" in first.path) == ({"sample": sample}, True, False)


def test_a_class_that_she_names_filters_at_once_and_stands_against_the_rest(scene):
    first, luminal = find(scene, "luminal")[0], scene.table["bcc"].isin(["LumA", "LumB"])
    assert with_view(scene, filters=(first.filter,)).table.index.equals(scene.table.index[luminal])
    counts = scene.values("@class:bcc=Luminal").value_counts()
    assert counts.to_dict() == {"Luminal": luminal.sum(), "Rest": scene.table["bcc"].count() - luminal.sum()}


def test_outcomes_by_treatment_and_models_that_lose_many_patients_carry_a_warning(scene):
    cohort = scene.dataset.cohort
    clinical = cohort.clinical.assign(chemo=["Yes", "No"] * 125, ward=["a", "b", "b", None, None] * 50)
    dataset = replace(scene.dataset, cohort=replace(cohort, clinical=clinical))
    chosen = Scene(dataset, View(options={"survival_by": "chemo", "cox_covariates": ["ward"]}))
    assert "given by risk" in " ".join(curves.KAPLAN_MEIER.draw(chosen).notes)
    assert "lack ward" in " ".join(models.MULTIVARIABLE.draw(chosen).notes)
