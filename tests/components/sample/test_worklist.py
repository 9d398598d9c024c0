from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest

from ....components.sample import batch, call, evidence, outlook, receptors, worklist
from ....components.sharing import share
from ....components.sharing.choices import Sharing
from ....components.sharing.patients import Reports
from ....core.analysis.samples.reviews import SETTING, holds, with_holds, with_review
from ....core.dataset import Dataset
from ....core.errors import InputError
from ....core.findings import COLUMNS
from ....core.methods.runner import classify
from ....core.views.scene import Scene, these
from ....core.views.view import View
from ....pages.catalogue import PAGES
from ....pages.sample import TUMOUR
from ...small import example_tumours


@pytest.fixture(scope="module")
def series():
    tumours = example_tumours(6)
    runs = {"run": ["week 9"] * 2 + ["week 10"] * 4, "superseded": [None, None, "Yes", None, None, None]}
    return Dataset.of(classify(replace(tumours, clinical=tumours.clinical.assign(**runs))))


def scene_of(dataset, **view):
    return Scene(dataset, View(**view), every_sample=True, live=True)


def test_it_opens_on_the_latest_run_without_superseded_attempts(series):
    samples = series.table.index
    assert list(worklist.draw(scene_of(series)).table.index) == list(samples[3:])
    assert list(worklist.listed(scene_of(series, options={"worklist_run": "week 9"}))) == list(samples[:2])


def test_next_steps_through_the_selected_samples(series):
    first, second, third = series.table.index[3:]
    assert f'data-go="{second}">Next' in worklist.draw_review(scene_of(series, options={"sample": first})).html
    assert f'data-go="{third}">Next' in worklist.draw_review(scene_of(series, selection=(these([first, third]),))).html


def test_a_changed_call_clears_the_mark_and_keeps_the_comment(series):
    changed, same = series.table.index[3:5]
    reviews = with_review(with_review(None, series, changed, " Seen ", True), series, same, "", True)
    reviewed = replace(series, settings={SETTING: with_review(reviews, series, changed, "Seen twice", None)})
    assert worklist.draw(scene_of(reviewed)).facts[1].value == "2 of 3"

    results, was = series.results.copy(), series.results.at[changed, "pam50"]
    results.loc[changed, "pam50"] = None
    results.loc[same, "pam50_confidence"] = 0.5
    table = worklist.draw(scene_of(replace(reviewed, results=results))).table
    assert table["reviewed"].map(bool).tolist() == [False, True, False]
    assert f"PAM50 was {was} and is now not given" in table.at[changed, "needs_a_look"]
    assert table.at[changed, "comment"] == "Seen twice"


def test_an_empty_review_is_not_kept_and_a_wrong_one_is_refused(series):
    sample = series.table.index[0]
    assert with_review(with_review(None, series, sample, "Seen", True), series, sample, "", False) == {}
    for id, comment in (("nobody", ""), (sample, "x" * 601)):
        with pytest.raises(InputError):
            with_review(None, series, id, comment, None)


def flagged(dataset, sample, *codes):
    return replace(
        dataset, findings=pd.DataFrame([(sample, "quality", code, "warning", code) for code in codes], columns=COLUMNS)
    )


def holding(dataset, samples, held=True):
    return replace(dataset, settings={SETTING: with_holds(dataset.settings.get(SETTING), dataset, samples, held)})


@pytest.mark.parametrize("code", ["possible-swap", "duplicate", "low-signal"])
def test_a_suspect_sample_is_held_until_it_is_ticked_and_its_report_does_not_reassure(series, code):
    sample = series.table.index[3]
    suspect = flagged(holding(series, [sample], False), sample, code)
    reason = holds(suspect)[sample].lower()
    assert f"({reason}). For a swap" in batch.draw(scene_of(suspect)).notes[0]
    assert f"Held back: {reason}" in worklist.draw(scene_of(suspect)).html
    assert sample in holds(replace(suspect, settings={SETTING: with_review(None, suspect, sample, "", True)}))
    released = holding(suspect, [sample], False)
    assert batch.draw(scene_of(released)).notes == []
    assert sample in holds(flagged(released, sample, "duplicate", "low-signal"))
    opened = scene_of(suspect, options={"sample": sample})
    assert "Check the sample first" in call.CALL.draw(opened).html
    assert "passed" not in evidence.QUALITY.draw(opened).html


def test_a_row_says_what_the_report_says(series):
    sample = series.table.index[3]
    outlier = pd.DataFrame([(sample, "quality", "outlier", "warning", "Of principal components")], columns=COLUMNS)
    results = series.results.assign(ror=20.0, ror_group="Low", rna_er="Negative")
    clinical = series.cohort.clinical.drop(columns="er")
    dataset = replace(series, findings=outlier, results=results, cohort=replace(series.cohort, clinical=clinical))
    scene = scene_of(dataset, options={"sample": sample})
    row, report = worklist.draw(scene).table.loc[sample], call.CALL.draw(scene).html
    assert row["needs_a_look"].startswith("This sample stands far")
    assert all(words in report for words in row[["needs_a_look", "bcc", "pam50"]])
    assert (row["ror"], row["ror_group"], "Low group" in outlook.ROR.draw(scene).html) == (20, None, False)


def test_a_hold_is_a_mark_of_one_sample_that_outlasts_selections_and_reviews(series):
    sample = series.table.index[3]
    earlier = {sample: {"comment": "Seen", "on": "", "by": "", "calls": {}}}  # as stored before there were holds
    assert holds(replace(series, settings={SETTING: earlier})) == {}
    reviews = with_holds(earlier, series, [sample], True)
    for mark in (True, False):
        reviews = with_review(reviews, series, sample, "", mark)
    held = replace(series, settings={SETTING: reviews})
    assert (list(holds(held)), holding(held, [sample], False).settings[SETTING]) == ([sample], {})
    assert worklist.draw(scene_of(series)).html.count(" checked") == 4  # three samples, and the box for all
    others = scene_of(held, selection=(these([sample]),))
    assert worklist.draw(others).html.count(" checked") == 2
    assert "2 ticked samples; 1 held back" in batch.draw(others).caption


@pytest.mark.parametrize("hide", [False, True])
def test_no_route_writes_a_held_report(series, hide):
    sample, sharing = series.table.index[3], Sharing(hide_ids=hide)
    scene = scene_of(holding(series, [sample]), page="sample", options={"sample": sample})
    reports = Reports(scene, TUMOUR, sharing)
    content, name = batch._download(batch.ZIP, reports, "run")
    archive = ZipFile(BytesIO(content))
    listing = pd.read_csv(archive.open(batch.LIST_FILE))
    assert (name, list(listing["Report"])) == (
        "reports.zip" if hide else "week 10 reports.zip",
        ["Held back", "Sent", "Sent"],
    )
    assert archive.namelist() == [*listing["File"][1:], batch.LIST_FILE]
    assert (sample in listing.to_csv()) != hide
    assert batch._download(batch.DOCUMENT, reports, "")[0].count(b"<article") == 2
    assert "data-print" not in call.CALL.draw(scene).html
    assert sample in share._held_note(scene)
    with pytest.raises(InputError, match="held back"):
        share._file(scene, PAGES, sharing, "share-view")


def test_a_report_shades_a_disagreement_in_pr_as_the_worklist_does(series):
    cohort = replace(series.cohort, clinical=series.cohort.clinical.assign(pr="Positive"))
    html = receptors.RECEPTORS.draw(
        scene_of(replace(series, cohort=cohort, results=series.results.assign(rna_pr="Negative")))
    ).html
    assert html.count('"mark doubt">Disagree') == html.count("Disagree") > 0


def reviewed(dataset, sample):
    return replace(dataset, settings={SETTING: with_review(None, dataset, sample, "", True)})


@pytest.mark.parametrize(("field", "was", "now"), [("her2", "Negative", "Positive"), ("er", "Positive", "Negative")])
def test_corrected_pathology_clears_the_mark_and_the_latest_run_says_so(series, field, was, now):
    """The sample's risk group stays in the results, but its report no longer gives it."""

    def with_pathology(dataset, status):
        return replace(
            dataset, cohort=replace(series.cohort, clinical=series.cohort.clinical.assign(**{field: status}))
        )

    earlier = series.table.index[0]
    seen = reviewed(with_pathology(series, was), earlier)
    assert worklist.draw(scene_of(seen)).notes == []
    corrected = with_pathology(seen, now)
    assert f"{earlier} (week 9)" in worklist.draw(scene_of(corrected)).notes[0]
    own_run = worklist.draw(scene_of(corrected, options={"worklist_run": "week 9"}))
    assert f"(pathology) was {was} and is now {now}" in own_run.table.at[earlier, "needs_a_look"]
    assert own_run.notes == []


def test_the_column_of_patients_is_there_only_if_it_has_any(series):
    def html(clinical):
        return worklist.draw(scene_of(replace(series, cohort=replace(series.cohort, clinical=clinical)))).html

    assert ">Patient<" in html(series.cohort.clinical.assign(patient="p1"))
    assert ">Patient<" not in html(series.cohort.clinical.drop(columns="patient", errors="ignore"))


def test_a_quality_mark_that_comes_with_later_runs_clears_the_review(series):
    """Some checks compare a sample with its cohort, and they decide whether its report has a risk group."""
    earlier = series.table.index[0]
    seen = reviewed(replace(series, results=series.results.assign(quality="Passed")), earlier)
    marked = replace(seen, results=series.results.assign(quality="Poor correlation"))
    assert f"{earlier} (week 9)" in worklist.draw(scene_of(marked)).notes[0]
