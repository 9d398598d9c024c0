"""Columns whose first reading would be a wrong one. Each is read rightly or not at all."""

import pytest

from ....core import ingest
from .made import write
from .test_clinical import N, P, read, values

ONES, ANSWERS = ["1", "0", "0", "1"], ["yes", "no", "no", "yes"]


@pytest.mark.parametrize("cells", [ONES, ANSWERS])
@pytest.mark.parametrize(
    "heading", ["ER-", "ER (-)", "HER2−", "HR-", "LN-", "N-", "N0", "ER negative", "ER <1%", "Size ≤2 cm", "No pCR"]
)
def test_yes_under_a_denial_is_neither_read_nor_suggested(heading, cells):
    clinical, findings = read({heading: cells})
    assert (list(clinical), findings.suggestions) == ([heading], [])


@pytest.mark.parametrize(
    ("heading", "cells", "field"),
    [
        ("T stage", ["T1-2", "T3-4", "T1/T2", "T3/T4"], "pt"),
        ("T stage", ["1-2", "3-4", "1-2", "3-4"], "pt"),
        ("N stage", ["N0-1", "N2-3", "N0/N1", "N2-3"], "node_group"),
        ("TNM", ["T1-2 N0", "T2N0-1", "T1-2 N0", "T3 N1"], "stage"),
        ("Positive nodes", ["12/0", "15/3", "9/1", "1/1"], "positive_nodes"),  # the examined ones come first
        ("Size (cm)", ["25", "12", "30", "9"], "size_mm"),
        ("Size (mm)", ["2.5", "1.2", "3", "0.9", "2.2"] * 2, "size_mm"),
        ("Ki67", ["1", "2", "3", "2"], "ki67"),
        ("HER2 IHC", ["+", "0", "0", "+"], "her2"),
        ("Overall survival", ANSWERS, "os_event"),
        ("Vital status", ANSWERS, "os_event"),
        ("RFS", ANSWERS, "rfs_event"),
        ("OS status", ["0:DECEASED", "1:LIVING"], "os_event"),
        ("RFS status", ["0:Recurred", "1:Not recurred"], "rfs_event"),
        ("Last follow up", ["2015", "2016", "2013"], "os_days"),
        ("Case", ONES, "patient"),
        ("PGR", ["10.2", "7.3", "11.1", "8.4"], "pr"),
    ],
)
def test_a_column_in_doubt_is_not_used_and_she_is_told(heading, cells, field):
    clinical, findings = read({heading: cells})
    assert field not in clinical
    assert findings.questions or heading in findings.unmapped


@pytest.mark.parametrize(
    ("heading", "cells", "field", "expected"),
    [
        ("ER (+/-)", ONES, "er", [P, N, N, P]),
        ("pT", [">T1", "T1", "≥T2", "T3-4"], "pt", ["T2+", "T1", "T2+", "T2+"]),
        ("pN", ["N0", "N1-3", "N2/N3", "pN1 (1/3)"], "node_group", ["0", P, "4+", "1-3"]),
        ("TNM", ["T2/N1/M0", "T1-N0-M0"], "stage", ["II", "I"]),
        ("Positive nodes", ["0", "88", "3", "3/3"], "positive_nodes", [0, None, 3, 3]),
        ("Size", ["15 mm x 2 cm", "2 cm x 15 mm", "2.1cm x 1.5", "3 x 1 cm"], "size_mm", [20, 20, 21, 30]),
        ("HER2 IHC", ["+", "-", "-", "+"], "her2", [P, N, N, P]),
        ("Patient", ["a", "-", "-", "b"], "patient", ["a", None, None, "b"]),
        ("OS status 0=dead 1=alive", ONES, "os_event", [0, 1, 1, 0]),
        ("OS status (0=dead / 1=alive)", ONES, "os_event", [0, 1, 1, 0]),
        ("RFS (no event=1, event=0)", ONES, "rfs_event", [0, 1, 1, 0]),
        ("OS event", ANSWERS, "os_event", [1, 0, 0, 1]),
    ],
)
def test_the_cells_are_read_as_they_are_meant(heading, cells, field, expected):
    clinical, findings = read({heading: cells})
    assert (values(clinical, field), findings.questions) == (expected, [])


@pytest.mark.parametrize("filler", ["9999-12-31", "1900-01-01"])
def test_a_databases_filler_is_no_date_of_death(filler):
    dates = {"Diagnosis date": ["2010-01-20"] * 3, "Last follow up": ["2015-01-20"] * 3}
    clinical, findings = read(dates | {"Date of death": ["2012-01-20", "2013-01-20", filler]})
    assert ("os_event" in clinical, [question.cell for question in findings.questions]) == (False, [filler])


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("id,OS status\n,0=dead; 1=alive\nA,0\nB,1\nC,1\nD,0\n", "os_event", [1, 0, 0, 1]),
        ("id,OS status\nA,0\nB,1\nC,1\nD,0\n,\n,0 = dead\n,1 = alive\n", "os_event", [1, 0, 0, 1]),
        ("id,ER,PR\nA,pos,neg\nB,pos,neg\n\nid,PR,ER\nC,neg,pos\nD,neg,pos\n", "er", [P, P, None, None]),
        ("id,Age,id,ER\nA,30,D,pos\nB,40,C,pos\nC,50,B,neg\nD,60,A,neg\n", "er", [None] * 4),
        ("uuid,id,ER\nuuid,id,er_status\nw,A,pos\nx,B,pos\ny,C,neg\nz,D,neg\n", "er", [P, P, N, N]),
        ("id,Age,id,ER\nA,30,A,pos\nB,40,B,pos\nC,50,C,neg\nD,60,D,neg\n", "er", [P, P, N, N]),
    ],
)
def test_a_legend_is_followed_and_a_second_table_is_not_mixed_in(text, field, expected, table, tmp_path):
    cohort = ingest.read(table.set_axis(list("ABCD"), axis=1), write(tmp_path / "sheet.csv", text))
    assert values(cohort.clinical.reindex(columns=[field]), field) == expected
    assert any("a second table" in note for note in cohort.notes) == (None in expected)


def test_fractions_among_percentages_are_asked_about():
    column = {"ER": ["0.9", "0", "80", "0.95", "<1"]}
    assert list(read(column)[1].questions[0].choices) == ["percent", "mixed"]
    assert values(read(column, codings={"er": "mixed"})[0], "er") == [P, N, P, P, N]
