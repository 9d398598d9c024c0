"""What she sees is what is counted, saved and sent: on every panel of the catalogue, under seeded random Views."""

import base64
import io
import json
import re
import zipfile
from dataclasses import replace
from html import unescape
from random import Random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from flask import Flask, g

from ...components.card import card, to_json
from ...components.options import Menu, Toggle
from ...components.panel import Drawing
from ...components.sample import tumour
from ...components.sharing.descriptions import described, hidden_key, subtitle_of
from ...components.sharing.downloads import ABOUT, csv_of
from ...components.sharing.report import SAMPLE_PAGE, view_report
from ...components.sharing.study import study_download
from ...components.summary.paper import methods_of
from ...core.analysis.procedure import procedure
from ...core.dataset import Dataset
from ...core.errors import Unavailable
from ...core.ingest import Corrections
from ...core.jobs.inputs import inputs_of
from ...core.methods.runner import classify, no_progress
from ...core.profile.centroids import pam50_genes
from ...core.views.scene import Scene
from ...core.views.view import Condition, View
from ...pages import analysis
from ...pages.catalogue import PAGES
from ..small import example_tumours

SECTIONS = [(page, section) for page in PAGES.values() for section in page.parts]
EVERY_SECTION = pytest.mark.parametrize(("page", "section"), SECTIONS, ids=[f"{a.key}/{b.key}" for a, b in SECTIONS])
EARLY = Condition(column="batch", values=("early",))
OF_RUNS = Condition(column="ward", values=("east", "west"))
SELECTIONS = (Condition(column="ward", values=("east",)), Condition(column="@gene:MKI67", low=3))
ALONE = {"cohorts_left_out": ["example"]}  # which would take long to build
NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?(?:e-?\d+)?")  # without its sign


@pytest.fixture(scope="module")
def cohorts():
    """Two parts of the example. The first has made-up columns for what TCGA lacks, and runs under a filter."""
    whole, random = example_tumours(250), np.random.default_rng(0)

    few_genes = whole.expression.columns.intersection([*whole.expression.columns[::25], *pam50_genes()])

    def part(id, samples):
        def drawn(*classes):
            return random.choice(classes, len(samples))

        made_up = {"ward": drawn("east", "west", "north"), "pcr": drawn("Yes", "No"), "arm": drawn("new", "placebo")}
        made_up |= {"grade": drawn("1", "2", "3"), "chemo": drawn("Yes", "No"), "endocrine": drawn("Yes", "Yes", "No")}
        made_up |= {"batch": drawn("early", "early", "early", "late")}
        made_up |= {"run": [f"week {number // 20}" for number in range(len(samples))]}
        made_up |= {f"{key}_event": drawn(0.0, 1.0) for key in ("os", "pfi")}
        clinical = whole.clinical.loc[samples].assign(**made_up, patient=samples, timepoint="pre")
        clinical.loc[samples[-20:], ["patient", "timepoint"]] = [[sample, "post"] for sample in samples[:20]]
        cohort = replace(whole, expression=whole.expression.loc[samples], clinical=clinical, depth=None)
        dataset = Dataset.of(classify(cohort, "all"), id, signatures={"Grade": {"MKI67": 1.0, "ESR1": -1.0}})
        return replace(dataset, id=id, revision=id, cohort=replace(cohort, expression=cohort.expression[few_genes]))

    first = part("first", whole.samples[:170])
    scene = Scene(first, View(filters=(OF_RUNS,)))
    options = {"ensemble_labels": "er", "signature_labels": "er"}
    outcomes = {
        key: replace(each.run(inputs_of(each, scene, options), options, no_progress), filters=(OF_RUNS,))
        for key in ("ensemble", "signature_discovery")
        for each in [procedure(key)]
    }
    return {"first": replace(first, outcomes=outcomes), "second": part("second", whole.samples[170:])}


@pytest.fixture(scope="module", autouse=True)
def signed_in(cohorts):
    def entry(id):
        return SimpleNamespace(id=id, name=id, analysed=True, files=("a.csv",), corrections=Corrections(), methods=None)

    with Flask(__name__).app_context():
        g.library = SimpleNamespace(open=cohorts.__getitem__, entry=entry, cohorts=lambda: map(entry, cohorts))
        yield


def random_view(dataset, seed):
    """A filter, a selection, and about a third of all controls set at random."""
    random = Random(seed)
    view = View(
        cohort=dataset.id,
        filters=(EARLY,),
        selection=(SELECTIONS[seed % len(SELECTIONS)],),
        options=ALONE | {"horizon": 7 if seed % 2 else None},
    )
    for _, section in SECTIONS:
        view.options.update({hidden_key(section, panel): ["Basal"] for panel in section.panels if seed % 2})
        for key, option in section.all_options().items():
            if key in view.options or Random(f"{seed} {key}").random() > 1 / 3:
                continue
            if isinstance(option, Toggle):
                view.options[key] = ["on"]
            elif isinstance(option, Menu):
                try:
                    menu = list(option.menu(section.scene(Scene(dataset, view))))
                except Unavailable:
                    continue
                if menu:
                    view.options[key] = random.sample(menu, min(2, len(menu))) if option.multi else random.choice(menu)
    return view


@pytest.fixture(scope="module", params=[0, 1])
def view(request, cohorts):
    return random_view(cohorts["first"], request.param)


@pytest.fixture(scope="module")
def study(cohorts, view):
    download = json.loads(study_download(Scene(cohorts["first"], view), PAGES).content)
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(download["archive"])))
    files = {name: archive.read(name) for name in archive.namelist()}
    return SimpleNamespace(files=files, cards={each["file"]: each for each in cards_of(files["report.html"].decode())})


def opened(dataset, view, page, section):
    return analysis.on_page(Scene(dataset, view.model_copy(update={"page": page.key, "section": section.key})))


def drawings(scene, section):
    drawn = ((panel, described(scene, section, panel)) for panel in section.panels if panel.is_present(scene))
    found = []
    for panel, drawing in drawn:
        assert "internal error" not in (drawing if isinstance(drawing, str) else ""), panel.key
        found += [(panel, drawing)] if isinstance(drawing, Drawing) else []
    return found


def cards_of(report):
    return json.loads(re.search(r'id="cards">(.*?)</script>', report)[1])


def as_sent(html):
    """Without the live page's controls, and without the ids of others, which no finding in a link names."""
    html = re.sub(r"<t[hd][^>]*><input[^>]*></t[hd]>|</?button[^>]*>", "", html)
    html = re.sub(r'<span class="stamp">.*?</span>Print', "", html)
    return re.sub(r"&#39;TCGA-[\w-]+&#39;", "another sample", html)


def seen(card):
    """A card's n, words under a saved figure, headline values, table and plotted numbers."""
    html = as_sent(card["above"] + card["below"])
    traces = card["figure"]["data"] if card["figure"] else []
    plotted = [{key: trace.get(key) for key in ("x", "y", "z", "text", "name", "visible")} for trace in traces]
    tables = [] if card.get("grid") or card.get("long") else re.findall(r"<table.*?</table>", html, re.DOTALL)
    return card["n"], card["subtitle"], re.findall(r'<dl class="facts">.*?</dl>', html), tables, plotted


def numbers_not_in(csv, shown):
    """The numbers of a table on screen to which no number of the CSV rounds."""
    written = NUMBER.findall(csv.replace(",", " , ")) + NUMBER.findall(csv)
    known = np.array([float(text.replace(",", "")) for text in written] or [np.nan])
    known = np.concatenate([known, 100 * known])
    missing = []
    for text in set(NUMBER.findall(shown)):
        digits = text.replace(",", "")
        value, decimals = float(digits), len(digits.partition(".")[2])
        if not (np.abs(known - value) <= (0.051 * value if "e" in digits else 0.5001 * 10.0**-decimals)).any():
            missing.append(text)
    return missing


@EVERY_SECTION
def test_the_screen_equals_its_csv_its_link_and_its_part_of_the_study(cohorts, view, study, page, section):
    scene = opened(cohorts["first"], view, page, section)
    report = view_report(Scene(scene.dataset, scene.view), page)
    link = {} if section.key == tumour.SECTION else {each["key"]: each for each in cards_of(report)}
    for panel, drawing in drawings(scene, section):
        screen = json.loads(to_json(card(panel, drawing, live=True))) | {"subtitle": subtitle_of(drawing)}
        csv = csv_of(scene, drawing)
        about = pd.read_csv(io.BytesIO(csv), keep_default_na=False)[list(ABOUT)].head(1)
        for compared, counted, _ in about.itertuples(index=False):
            assert all(words in screen["subtitle"] for words in (compared.lstrip("'"), *counted.split(". ", 1)))
        table = "".join(re.findall(r"<tbody>.*?</tbody>", screen["below"], re.DOTALL))
        cells = re.sub(r"<[^>]*>|[<>]|&[lg]t; ?[\d.e-]+", " ", table)  # "p < 0.0001" is a bound, not a number
        assert numbers_not_in(csv.decode(), unescape(cells)) == [], panel.key
        for words in ("in doubt", "≤", "≥"):
            assert words not in str(seen(screen)[3:]) or words in csv.decode(), panel.key

        for trace in seen(screen)[-1]:
            assert (trace["visible"] == "legendonly") == (
                trace["name"] == "Basal" and "Not drawn: Basal" in csv.decode()
            )
            assert trace["visible"] or trace["name"] != "Basal" or hidden_key(section, panel) not in view.options

        if not panel.is_present(replace(scene, live=False)):  # a form, or the paragraph that ends every report
            continue
        if section.key == tumour.SECTION:  # a patient's report is plain HTML
            assert as_sent(screen["above"]) in report, panel.key
        elif not scene.from_others:  # which a link never holds
            assert seen(link[panel.key]) == seen(screen), panel.key
        if page.key != SAMPLE_PAGE:
            name = f"{page.key}_{section.key}_{panel.key}"
            assert seen(study.cards[name]) == seen(screen), panel.key
            assert study.files[f"tables/{name}.csv"] == csv, panel.key
        assert_the_lit_points_are_the_selected(scene, panel, drawing)


def test_the_study_has_the_paragraph_of_summary_and_the_other_cohorts_of_the_screen(cohorts, view, study):
    paragraph = methods_of(Scene(cohorts["first"], view)).paragraph
    assert "(MKI67, -1 × ESR1)" in paragraph
    assert paragraph in study.files["paragraphs.txt"].decode()
    assert paragraph in unescape(study.files["report.html"].decode())
    assert "second" in json.dumps(json.loads(study.files["choices.json"])["other_cohorts"])


@EVERY_SECTION
def test_a_drawing_names_the_filters_that_it_follows_and_the_selected_are_the_lit(cohorts, page, section):
    before = dict(drawn_by_key(cohorts["first"], View(options=ALONE), page, section))
    scene = opened(cohorts["first"], View(filters=(EARLY,), options=ALONE), page, section)
    for panel, drawing in drawings(scene, section):
        assert_a_gesture_selects_what_it_lights(scene, panel, drawing)
        if (unfiltered := before.get(panel.key)) and drawing.n > 1:
            follows = not drawing.table.equals(unfiltered.table) or drawing.n != unfiltered.n
            assert ("Only batch: early" in drawing.counted, "only-batch" in drawing.file) == (follows,) * 2, panel.key
            assert len(re.findall("(?i:only|restricted to) batch: early", drawing.caption)) == follows, panel.key


@EVERY_SECTION
def test_a_selection_of_nobody_lights_and_lists_nobody(cohorts, page, section):
    nobody = (Condition(column="@gene:MKI67", low=1000),)
    view = View(selection=nobody, options=ALONE | {"table_columns": ["@gene:ESR1"]})
    scene = opened(cohorts["first"], view, page, section)
    for panel, drawing in drawings(scene, section):
        assert_the_lit_points_are_the_selected(scene, panel, drawing)
        if "Lists the selection" in drawing.caption:
            assert (drawing.n, len(drawing.table)) == (0, 0), panel.key


def drawn_by_key(dataset, view, page, section):
    return ((panel.key, drawing) for panel, drawing in drawings(opened(dataset, view, page, section), section))


def test_whatever_draws_on_a_run_names_the_filter_of_that_run(cohorts):
    dataset, checked = cohorts["first"], 0
    for page, section in SECTIONS:
        if page.key == "discover":
            without = dict(drawn_by_key(replace(dataset, outcomes={}), View(), page, section))
            for key, drawing in drawn_by_key(dataset, View(), page, section):
                named = ["only on ward: east, west" in words for words in (drawing.caption, drawing.counted)]
                assert [*named, "only-ward" in drawing.file] == [key not in without] * 3, key
                checked += key not in without
    assert checked > 10


def gestures(drawing):
    """What each click and brush on a figure selects, with the number of samples that it lights up."""
    for trace in drawing.figure["data"] if drawing.figure else ():
        meta = trace.get("meta") or {}
        if "brush" in meta and trace.get("fill") == "tozeroy":
            yield (
                "brush",
                trace,
                [*meta["among"], Condition(column=meta["brush"], low=-99, high=99)],
                trace["y"][:-1].sum(),
            )
        elif "choices" in meta:
            for choices, cells in zip(meta["choices"], trace["customdata"], strict=True):
                if (cells == 0).any():
                    yield "mark", trace, [choices[0], *meta["among"]], (cells == 0).sum()
        elif "rows" in meta:
            for (row, column), text in np.ndenumerate(trace["text"]):
                yield "cell", trace, [meta["rows"][row], meta["columns"][column]], int(text)
        elif meta.get("select") == "conditions":
            yield from (("bar", trace, conditions, None) for conditions in trace["customdata"])
        elif meta.get("conditions"):
            yield "line", trace, meta["conditions"], None


def assert_a_gesture_selects_what_it_lights(scene, panel, drawing):
    """A cell selects as many as it says, a brush as many as its bars hold, and all classes together at most n."""
    reached, in_bars = set(), {}
    for kind, trace, conditions, lit in gestures(drawing):
        if conditions and all(conditions):
            selected = replace(scene, view=scene.view.model_copy(update={"selection": tuple(conditions)})).selected
            reached |= set(selected.index[selected])
            if kind == "brush":  # the first layer holds the others
                lit = in_bars.setdefault(trace["meta"]["brush"], lit)
            assert lit is None or selected.sum() == lit, panel.key
    assert len(reached) <= drawing.n, panel.key


def assert_the_lit_points_are_the_selected(scene, panel, drawing):
    for trace in drawing.figure["data"] if drawing.figure else ():
        if trace.get("selectedpoints") is not None:
            lit = {trace["customdata"][point] for point in trace["selectedpoints"]}
            assert lit == set(trace["customdata"]) & set(scene.selected.index[scene.selected]), panel.key


def test_no_two_variables_have_one_label(cohorts):
    dataset = cohorts["first"]
    clinical = dataset.cohort.clinical.assign(**{"Age": 1.0, "ESR1": 1.0, "Grade (signature)": 1.0})
    scene = Scene(replace(dataset, cohort=replace(dataset.cohort, clinical=clinical)), View())
    labels = pd.Index(map(scene.label, [*scene.dataset.table, "@gene:ESR1", "@specimen"]))
    assert list(labels[labels.duplicated()]) == []
