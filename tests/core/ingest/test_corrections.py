"""A correction belongs to its file, and does not outlive it."""

import numpy as np
import pytest

from ....core.errors import InputError
from ....core.ingest import Corrections, read, read_files
from .made import assert_same, counts, expression, reading, write


@pytest.fixture
def batches(tmp_path):
    table = counts(samples=6, every=6)
    first, second = table.iloc[:, :3], np.log1p(table.iloc[:, 3:])
    return write(tmp_path / "a.tsv", first), write(tmp_path / "b.tsv", second), read(table).expression


def test_the_units_of_one_file_leave_the_other_alone(batches):
    first, second, right = batches
    assert_same(expression(first, second, file_units={"b.tsv": "ln-counts"}), right)
    assert_same(read([first, second], units={"": "ln-counts", "a.tsv": "counts"}).expression, right)


def test_units_without_a_file_hold_for_every_file(batches):
    with pytest.raises(InputError, match=r"a.tsv: read as ln\(read counts"):
        expression(*batches[:2], units="ln-counts")


def test_a_question_names_its_file_only_if_there_are_several(table, tmp_path):
    shuffled = write(tmp_path / "b.tsv", table.sample(frac=1, random_state=0).set_axis(table.index).add_prefix("b"))
    (alone,) = reading(shuffled).questions
    (beside,) = reading(write(tmp_path / "a.tsv", table), shuffled).questions
    assert (alone.key, beside.key) == ("b.tsv", "b.tsv")
    assert "--units b.tsv=" in beside.with_option
    assert "b.tsv=" not in alone.with_option


@pytest.fixture
def numbered(table, tmp_path):
    return write(tmp_path / "counts.tsv", table.set_axis(["11", "12", "13", "14"], axis=1))


def test_the_column_of_ids_can_be_corrected(numbered, tmp_path):
    sheet = write(tmp_path / "sheet.csv", "ward,Nr,age\nA,12,50\nB,11,60\n")
    (question,) = reading(numbered, sheet).questions
    assert (question.correction, question.key, question.blocking) == ("id_columns", "sheet.csv", True)
    assert "Nr" in question.choices
    found = read_files([numbered, sheet], Corrections(id_columns={"sheet.csv": "Nr"}))
    assert found.cohort.clinical["age"].tolist()[:2] == [60, 50]
    assert (found.reading.matches[0].id_column, found.reading.matches[0].columns) == ("Nr", ("ward", "Nr", "age"))
    assert read(numbered, sheet, id_column="Nr").clinical["age"].tolist()[:2] == [60, 50]


@pytest.mark.parametrize(
    "stale",
    [
        {"columns": {"size_mm": "Diameter"}, "codings": {"size_mm": "cm"}},
        {"columns": {"sample": "Barcode"}},
        {"codings": {"ibtr_days": "months"}},
        {"id_columns": {"sheet.csv": "Barcode"}},
        {"file_units": {"gone.tsv": "tpm"}},
    ],
)
def test_a_correction_for_what_is_gone_stops_the_command_but_not_the_app(stale, numbered, tmp_path):
    sheet = write(tmp_path / "sheet.csv", "sample,size_mm\n11,22\n")
    found = read_files([numbered, sheet], Corrections(**stale))
    assert (found.cohort.clinical["size_mm"].iloc[0], len(found.reading.unused_corrections)) == (22, 1)
    with pytest.raises(InputError, match=r"Diameter|Barcode|ibtr_days|gone.tsv"):
        expression(numbered, sheet, **stale)


def test_corrections_go_with_their_file(numbered, tmp_path):
    sheet = write(tmp_path / "sheet.csv", "sample,size\n11,2\n")
    kept = {"file_units": {"counts.tsv": "counts"}}
    stated = Corrections(codings={"size_mm": "cm"}, id_columns={"sheet.csv": "sample"}, **kept)
    assert read_files([numbered, sheet], stated).reading.without(stated, "sheet.csv") == Corrections(**kept)


@pytest.mark.parametrize("answer", [{"decimal": ","}, {"decimal": {"data": "Comma"}}, {"genes_in": "column"}])
def test_an_answer_that_is_none_of_the_choices_is_refused(answer):
    with pytest.raises(InputError, match=f"`{next(iter(answer))}` takes '"):
        read(counts(), **answer)


def test_the_answers_about_repeats_can_be_typed_as_they_are_shown(table):
    notes = read([table, table.iloc[:, ::-1].set_axis(table.columns, axis=1)]).notes
    assert any("Pass repeats={'data 2': 'replace'} or" in note for note in notes)
