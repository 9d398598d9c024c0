"""Files whose plain reading would be wrong without a word: each is read rightly, or the user is asked."""

import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import subtype_explorer as se

from ....core.analysis.groups.counting import LATER, as_labelled
from ....core.ingest.sources import Unpacker
from ....core.ingest.workbook import sheets_as_text
from .made import assert_same, counts, expression, notes, write
from .test_clinical import N, P, read, values


@pytest.mark.parametrize(
    ("units", "codes"),
    [("counts", [-999]), ("counts", [-1]), ("tpm", [-9999, -888]), ("fpkm", [-999.9]), ("log2-counts", [-9])],
)
def test_a_code_for_missing_is_read_as_an_empty_cell(units, codes, tmp_path):
    coded = np.log2(counts() + 1) if "log2" in units else counts() / (1 if units == "counts" else 7)
    coded.loc[["ESR1", "ERBB2"][: len(codes)], coded.columns[0]] = codes
    path, empty = write(tmp_path / "coded.tsv", coded), write(tmp_path / "empty.tsv", coded.mask(coded < 0))
    assert_same(expression(path, units=units), expression(empty, units=units))
    assert f"{codes[0]}" in notes(path)


@pytest.mark.parametrize(
    ("units", "change"),
    [("log2-counts-0.5", lambda table: np.log2(table + 0.5)), ("array", lambda table: table - 99)],
)
def test_a_negative_measurement_is_no_code(units, change, tmp_path):
    assert expression(write(tmp_path / "file.tsv", change(counts())), units=units).notna().all(axis=None)


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("name", ["{}_CPM", "{}.tpm", "FPKM_{}", "{} (TPM)", "{}-RPKM", "{}_log2CPM", "{}_normalized"])
def test_other_quantities_beside_plainly_named_counts_are_no_samples(name, across, tmp_path):
    both = (counts() / 7).rename(columns=name.format).join(counts())
    path = write(tmp_path / "both.tsv", both.T if across else both)
    assert_same(expression(path), expression(write(tmp_path / "counts.tsv", counts())))
    assert "not samples" in notes(path)


def test_a_sample_that_is_only_named_like_a_quantity_stays(tmp_path):
    names = ["A", "A_norm", "B_signal", "C"]
    assert list(expression(write(tmp_path / "file.tsv", counts().set_axis(names, axis=1))).index) == names


@pytest.mark.parametrize(
    ("start", "end", "days"),
    [
        ("15-03-21", "16-03-22", None),
        ("15.03.21", "16.03.29", None),
        ("150321", "160322", None),
        ("98-03-01", "01-03-02", 1097),
        ("15-03-98", "16-03-99", 366),
        ("03/15/21", "03/16/22", 366),
        ("15-03-2021", "16-03-2022", 366),
        ("15-Mar-21", "16-Mar-22", 366),
    ],
)
def test_the_place_of_the_year_is_proved_or_asked_about(start, end, days):
    clinical, findings = read({"diagnosis_date": [start], "last_contact_date": [end], "vital_status": ["Alive"]})
    assert (list(clinical.get("os_days", [None])), bool(findings.questions)) == ([days], days is None)


@pytest.mark.parametrize(("order", "days"), [("year-first", 367), ("day-first", 366)])
def test_the_stated_place_of_the_year_is_used(order, days):
    dates = {"diagnosis_date": ["15-03-21"], "last_contact_date": ["16-03-22"], "vital_status": ["Alive"]}
    assert order in read(dates)[1].questions[0].choices
    assert values(read(dates, codings={"dates": order})[0], "os_days") == [days]


@pytest.mark.parametrize("title", [[], ["Our study"], ["Our study", "2024"]])
def test_a_merged_cell_holds_for_all_that_it_spans(title, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "clinical.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B1", title)
        merged = {"B3:B4": "Patient", "C3:C4": "Sample", "D3:D4": "Age", "E3:F3": "Receptors", "B5:B7": "Ann"}
        for cells, value in (merged | {"D5:D6": 61, "E5:F6": "pos", "E8:F8": "neg"}).items():
            sheet.merge_range(cells, value)
        sheet.write_row("E4", ["ER", "PR"])
        sheet.write_column("C5", counts().columns)
        sheet.write("B8", "Bea")
        sheet.write("D8", 45)
    clinical = se.read(write(tmp_path / "counts.tsv", counts()), clinical=tmp_path / "clinical.xlsx").clinical
    assert values(clinical, "patient") == ["Ann", "Ann", "Ann", "Bea"]
    assert values(clinical, "age") == [61, 61, None, 45]
    assert values(clinical, "er") == values(clinical, "pr") == [P, P, None, N]


def test_merged_cells_of_opendocument_are_filled(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="{}" {}/>'.format
    rows = [cell(1, "") + cell(2, ""), cell(3, "") + cell(4, 'table:number-rows-spanned="2"')]
    rows += [cell(5, "") + "<table:covered-table-cell/>"]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table")
    )
    with zipfile.ZipFile(tmp_path / "sheet.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="A">{table}</table:table>'
        archive.writestr("content.xml", f"<office:document-content {spaces}>{table}</office:document-content>")
    unpacker = Unpacker(tmp_path)
    ((_, path),) = sheets_as_text(*unpacker.unpack([tmp_path / "sheet.ods"]), unpacker.new_path)
    assert pd.read_csv(path, sep="\t").to_numpy().tolist() == [[3, 4], [5, 4]]


def test_the_bone_metastases_of_real_pairs_are_no_primary_tumours(shared):
    clinical = se.read(shared / "cohorts/bone-pairs").clinical
    assert list(as_labelled(clinical) == LATER) == list(clinical["tumour"] == "metastasis")
