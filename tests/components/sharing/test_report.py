import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from ....components.card import card, to_json
from ....components.panel import attempt
from ....components.sharing.report import AS_IT_IS, Sharing, cohort_report, view_report
from ....core.analysis.explore.embedding import example_outcome
from ....core.dataset import Dataset
from ....core.export.anonymity import Anonymiser
from ....core.findings import COLUMNS
from ....core.methods.runner import classify
from ....core.resources import VERSION
from ....core.views.scene import Scene, these
from ....core.views.view import Condition, View
from ....pages.catalogue import PAGES
from ...small import example_tumours

BARCODE = re.compile(r"TCGA-\w\w-\w{4}(?:-\w+)*")
BASAL = Condition(column="bcc", values=("Basal",))
SECTIONS = [(page, section) for page in PAGES.values() for section in page.parts]


@pytest.fixture(scope="module")
def dataset():
    """Some of the example, with a column that no view shows, and a finding that names a sample that is not Basal."""
    cohort = example_tumours(150)
    cohort = replace(cohort, clinical=cohort.clinical.assign(ward=["ward-seven", "ward-eight"] * 75))
    result = classify(cohort)
    basal, other = (result.table.index[(result.table["bcc"] == "Basal") == wanted][0] for wanted in (True, False))
    findings = [
        (basal, "quality", "duplicate", "warning", f"It has the same values as '{other}'"),
        (None, "bcc", "any", "note", "A common finding"),
    ]
    more = {"outcomes": {"embedding": example_outcome()}, "input_hash": "f" * 64, "models_version": "m0de1s"}
    return Dataset.of(result, "Mrs Smith", findings=pd.DataFrame(findings, columns=COLUMNS), revision="1", **more)


def own_part(report):
    """Without Plotly's script."""
    return report.partition("<script>")[0]


def cards(report):
    if 'class="report patients"' in report:
        return re.findall(r"<section.*?</section>", report, re.DOTALL)
    return json.loads(re.search(r'id="cards">(.*?)</script>', report)[1])


def report_of(dataset, page="explore", sharing=AS_IT_IS, **view):
    return view_report(Scene(dataset, View(page=page, **view)), PAGES[page], sharing)


@pytest.mark.parametrize(("page", "section"), SECTIONS, ids=[f"{page.key}/{part.key}" for page, part in SECTIONS])
def test_a_view_gives_nothing_outside_it_and_hiding_ids_changes_no_number(dataset, page, section):
    basal = dataset.results.index[dataset.results["bcc"] == "Basal"]
    view = {"section": section.key, "filters": (BASAL,), "selection": (these(basal[:12], basal[0]),)}
    shown = own_part(report_of(dataset, page.key, **view))
    own = tuple(name for name in Anonymiser(dataset).private if name != "ward")
    hidden = own_part(report_of(dataset, page.key, Sharing(hide_ids=True, ticked=own), **view))

    assert "internal error" not in shown
    assert "ward-" not in shown
    assert all(basal.str.startswith(id).any() for id in BARCODE.findall(shown))
    assert (BARCODE.findall(hidden), "Smith" in hidden) == ([], False)
    names = re.compile(rf'{BARCODE.pattern}|Sample \d{{3}}|Patient \d+|Mrs Smith|This cohort|(min_width|"l).: \d+')
    unnamed = [names.sub("", json.dumps(cards(each))) for each in (shown, hidden)]
    assert unnamed[0] == unnamed[1]


def test_the_report_has_the_numbers_of_the_screen_and_lists_the_selection(dataset):
    scene = Scene(dataset, View(selection=(BASAL,)))
    reported = {each["key"]: each for each in cards(view_report(scene, PAGES["explore"]))}
    for panel in PAGES["explore"].sections[0].panels:
        live = json.loads(to_json(card(panel, attempt(panel, scene), live=True)))
        if live["figure"]:
            for axis in "xyz":
                drawn = [[trace.get(axis) for trace in each["figure"]["data"]] for each in (live, reported[panel.key])]
                assert drawn[0] == drawn[1]
    assert set(BARCODE.findall(reported["samples"]["below"])) == set(scene.selected.index[scene.selected])


def test_the_sample_page_names_its_tumour_alone(dataset):
    chosen = dataset.results.index[40]
    assert set(BARCODE.findall(own_part(report_of(dataset, "sample", options={"sample": chosen})))) == {chosen}


def test_a_report_records_where_it_came_from(dataset):
    report = own_part(cohort_report(dataset, PAGES))
    for fact in ("f" * 64, f"Subtype Explorer {VERSION}", "m0de1s", "Parker", "research use only"):
        assert fact in report
    assert len(cards(report)) > 20


def test_a_cohort_report_ends_with_its_listings_and_says_a_common_finding_once(dataset):
    report = cohort_report(dataset, PAGES)
    long = [each["long"] for each in cards(report)]
    assert (long == sorted(long), long[-1]) == (True, True)
    assert own_part(report).count("A common finding") == 1


def test_users_text_stays_text(dataset):
    text = "</script><img src=x>"
    clinical = dataset.cohort.clinical.assign(ward=pd.Series(text, dataset.cohort.samples))
    dataset = replace(dataset, name=text, cohort=replace(dataset.cohort, clinical=clinical), revision="2")
    report = report_of(dataset, sharing=Sharing(note=text), options={"colour": "ward", "table_columns": ["ward"]})
    assert "&lt;img src=x&gt;" in own_part(report)
    assert "<img src=x>" not in report + json.dumps([each["below"] for each in cards(report)])


def test_a_shared_table_marks_a_warning_beside_the_id_and_gives_the_risk_groups_of_the_reports(dataset):
    results = dataset.results.assign(ror=20.0, ror_group="Low")
    negative = Condition(column="er", values=("Negative",))
    reports = [report_of(replace(dataset, results=results, revision="3"), filters=each) for each in ((), (negative,))]
    whole, negatives = (next(each["below"] for each in cards(report) if each["long"]) for report in reports)
    assert f"{dataset.findings['sample'][0]} \N{WARNING SIGN} May be a duplicate" in whole
    assert negatives.count("<td>20</td><td></td>") == negatives.count("<td>20</td>") > 0
    assert "<td>20</td><td>Low</td>" in whole


def test_a_shared_view_explains_its_terms_and_has_no_empty_panel(dataset):
    report = own_part(report_of(replace(dataset, results=dataset.results.drop(columns="p_luma"), revision="4")))
    assert all(words in report for words in ("Breast Cancer Classifier", "not the HER2-low of pathology"))
    assert [each["key"] for each in cards(report) if each["n"] is None] == []
