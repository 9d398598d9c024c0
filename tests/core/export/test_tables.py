import io

import openpyxl
import pandas as pd
import pytest

from ....core.export.tables import to_csv, to_excel

FORMULAS = ["=SUM(A1)", "+cmd|' /C calc'!A0", "-2+3*A1", "@A1", " =1+1", "{=A1}"]


def table_of(values):
    return pd.DataFrame({"note": values}, index=pd.Index([f"s{n}" for n in range(len(values))], name="sample"))


@pytest.mark.parametrize("text", FORMULAS[:-1])
def test_csv_disarms_a_formula_in_a_cell_an_id_or_a_heading(text):
    table = pd.DataFrame({text: [text]}, index=pd.Index([text], name="sample"))
    assert to_csv(table).decode() == f"sample,'{text}\n'{text},'{text}\n"


def test_csv_leaves_ordinary_values_alone():
    values = ["HR+/HER2-", "-1.5", "+", "-", "+++", "3+", "001", "Åsa-1", -2.5]
    assert to_csv(table_of(values)).decode().splitlines()[1:] == [f"s{n},{value}" for n, value in enumerate(values)]


def test_row_numbers_are_not_written():
    assert to_csv(pd.DataFrame({"a": [1, 2]})) == b"a\n1\n2\n"


def test_workbook_holds_formulas_as_text_under_legal_sheet_names():
    book = openpyxl.load_workbook(io.BytesIO(to_excel({"a/b": table_of(FORMULAS), "a:b": table_of([1.5])})))
    assert book.sheetnames == ["a b", "a b 2"]
    assert [(cell.value, cell.data_type) for cell in book["a b"]["B"][1:]] == [(text, "s") for text in FORMULAS]


def test_numbers_are_written_as_pandas_writes_them():
    numbers = [0.0, -0.0, 1.0, 0.1 + 0.2, 1e-4, -9.9e-5, 1e-7, 9e15, 1e16, 1e22, float("nan"), float("-inf")]
    table = pd.DataFrame({"double": numbers, "single": pd.array(numbers, "float32"), "whole": range(len(numbers))})
    assert to_csv(table).decode() == table.to_csv(index=False, lineterminator="\n")
