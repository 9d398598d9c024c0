"""Sheets that come week by week. None may change what another said of other samples."""

import pandas as pd
import pytest

from ....core.ingest import Corrections
from ....core.ingest.clinical import read_clinical
from ....core.ingest.findings import Findings, Role
from ....core.ingest.table import FrameTable
from .test_clinical import N, P, values

FIRST = {
    "Lab No": ["B1", "B2", "B3", "B4"],
    "Patient ID": ["p1", "p1", "p2", "p3"],
    "Clinician": ["Dr A", "Dr A", "Dr A", "Dr B"],
    "Received": ["4 Mar", "5 Mar", "5 Mar", "6 Mar"],
    "Nodes": ["0", "0", "0", "2"],
    "ER": ["pos", "pos", "pos", "neg"],
    "Age": ["51", "52", "53", "54"],
}


def weekly(*sheets, samples=FIRST["Lab No"]):
    tables = [FrameTable(f"week {week}", pd.DataFrame(sheet), Role.CLINICAL) for week, sheet in enumerate(sheets, 1)]
    for arrival, table in enumerate(tables):
        table.arrival = arrival
    findings = Findings()
    return read_clinical(tables, samples, Corrections(), findings), findings


@pytest.mark.parametrize("heading", ["Lab No", "Sample"])
@pytest.mark.parametrize(
    "shared", [{"Clinician": ["Dr A"]}, {"ER": ["pos"]}, {"Received": ["5 Mar"]}, {"Patient ID": ["p1"]}]
)
def test_a_correction_of_one_sample_changes_no_other(heading, shared):
    clinical, _ = weekly(FIRST, {heading: ["B2"], "Age": ["70"]} | shared)
    assert values(clinical, "age") == [51, 70, 53, 54]


def test_a_new_sheet_is_not_joined_by_a_value_that_earlier_samples_share():
    second = {"Lab No": ["B5", "B6"], "Nodes": ["0", "pending"], "Age": ["65", "66"]}
    clinical, _ = weekly(FIRST, second, samples=[*FIRST["Lab No"], "B5", "B6"])
    assert values(clinical, "age") == [51, 52, 53, 54, 65, 66]


@pytest.mark.parametrize(
    ("heading", "shared"),
    [
        ("Lab No", {"Patient ID": ["p2"]}),  # she has come back with another tumour
        ("Lab No", {"Received": ["6 Mar"]}),
        ("Sample", {"Clinician": ["Dr A"]}),
        ("Sample", {"Received": ["6 Mar"]}),
        ("Sample", {"ER": ["neg"]}),
    ],
)
def test_a_sheet_that_comes_before_its_run_gives_nothing_to_earlier_samples(heading, shared):
    clinical, findings = weekly(FIRST, {heading: ["B5"], "Age": ["70"]} | shared)
    assert values(clinical, "age") == [51, 52, 53, 54]
    assert "week 2: none of its ids" in findings.notes[0]


def test_a_table_of_patients_joins_through_every_week():
    ages = list(range(50, 58))
    weeks = [{"Sample": [f"B{age}"], "Patient": [f"p{age}"]} for age in ages]
    patients = {"Patient": [f"p{age}" for age in ages], "Age": ages}
    clinical, _ = weekly(*weeks, patients, samples=[f"B{age}" for age in ages])
    assert values(clinical, "age") == ages


def test_a_later_score_does_not_make_an_earlier_plus_negative():
    first, second = {"Sample": ["B1", "B2", "B3"], "HER2": ["+", "-", "pos"]}, {"Sample": ["B4"], "HER2": ["2+"]}
    assert values(weekly(first)[0], "her2") == [P, N, P, None]
    clinical, findings = weekly(first, second)
    assert ("her2" in clinical, [question.key for question in findings.questions]) == (False, ["her2"])


def test_a_correction_names_the_samples_that_it_changes():
    _, findings = weekly(FIRST, FIRST | {"Clinician": ["Dr A", "Dr B", "Dr A", "Dr A"]})
    assert findings.notes == ["week 2 replaces the 'Clinician' that an earlier file gave for B2, B4."]
