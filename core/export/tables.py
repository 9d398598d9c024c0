"""Tables as files to download. A user's text stays text when a spreadsheet opens them."""

import io
import math
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from ..errors import InputError

# What a spreadsheet would evaluate. A lone sign, a run of signs and a signed number or percentage are harmless.
FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![+\-/]*$|[\d.,]+(?:[eE][+-]?\d+)?%?$))|[\t\r]")
SHEET_NAME_LENGTH = 31
WIDEST_COLUMN = 320  # pixels


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV, with an apostrophe before text that would run as a formula. A meaningful index is written too."""
    table = _with_index(table)
    header = [_as_text(name) if _is_formula(name) else str(name) for name in table.columns]
    cells = pd.DataFrame({place: _cells(column) for place, (_, column) in enumerate(table.items())}, table.index)
    return cells.to_csv(index=False, header=header, lineterminator="\n").encode()


def _cells(column: pd.Series) -> pd.Series | np.ndarray:
    if column.dtype == np.float64 and len(column):
        return _printed(column.to_numpy())
    if pd.api.types.is_numeric_dtype(column):
        return column
    column = column.astype(object)
    risky = {value: _as_text(value) for value in column.unique() if _is_formula(value)}
    return column.replace(risky) if risky else column


def to_excel(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with one table a sheet. Text is stored as text, so it needs no apostrophe."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = book.add_worksheet(_sheet_name(name, taken=list(book.sheetnames)))
            sheet.freeze_panes(1, 0)
            for place, (heading, column) in enumerate(_with_index(table).items()):
                sheet.write_string(0, place, str(heading), bold)
                for row, value in column.dropna().items():
                    write = sheet.write_string if isinstance(value, str) else sheet.write  # which would run "=..."
                    write(row + 1, place, value)
            sheet.autofit(WIDEST_COLUMN)
    return file.getvalue()


def write_file(path: Path, content: bytes, make_folder: bool = False) -> None:
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    only_row_numbers = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
    return table.reset_index(drop=only_row_numbers, allow_duplicates=True)


def _printed(values: np.ndarray) -> np.ndarray:
    """As pandas prints them, in a third of the time. orjson differs only for exponents, NaN and infinity."""
    texts = np.array(orjson.dumps(values.tolist()).decode()[1:-1].split(","), object)
    odd = ~((np.abs(values) >= 1e-4) & (np.abs(values) < 1e16) | (values == 0))
    texts[odd] = ["" if math.isnan(value) else repr(value) for value in values[odd].tolist()]
    return texts


def _is_formula(value: object) -> bool:
    return isinstance(value, str) and FORMULA.match(value) is not None


def _as_text(value: object) -> str:
    return f"'{value}"


def _sheet_name(name: str, taken: list[str]) -> str:
    """Excel wants sheet names short, distinct and free of some punctuation."""
    name = re.sub(r"[\[\]:*?/\\']", " ", name).strip()[:SHEET_NAME_LENGTH] or "Sheet"
    if name.lower() in map(str.lower, taken):
        suffix = f" {len(taken) + 1}"
        return name[: SHEET_NAME_LENGTH - len(suffix)] + suffix
    return name
