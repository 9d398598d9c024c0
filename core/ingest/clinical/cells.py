"""A column's cells in the plain form that codings read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

import pandas as pd

from ..cells import DECIMAL_MARKS, EMPTY, GROUPED, decimal_marks, is_number, to_number
from ..corrections import Corrections
from ..findings import Findings, Question
from .sheet import Typed

DASHES = str.maketrans("−–—", "---")
DECIMAL = "decimal"  # the key under which a clinical sheet's decimal mark is corrected


@dataclass
class Cells:
    columns: list[Typed]
    corrections: Corrections
    findings: Findings
    _plain: dict[str, dict[str, str]] = field(default_factory=dict)  # by heading

    def plain(self, column: Typed) -> dict[str, str]:
        """Each distinct cell in lower case, with one spelling for dashes, spaces and numbers."""
        if column.heading not in self._plain:
            cells = list(dict.fromkeys(column.filled))
            mark = self._decimal(column, cells)
            self._plain[column.heading] = {cell: column.decoded(plain_form(cell, mark)) for cell in cells}
        return self._plain[column.heading]

    def as_typed(self, column: Typed) -> pd.Series:
        """Numbers if every cell is one, and otherwise the text. Codes such as 007 are text."""
        plain = self.plain(column)
        cells = [cell for cell in plain if cell not in EMPTY]
        if cells and all(_is_float(plain[cell]) and not re.match(r"0\d", cell) for cell in cells):
            return pd.Series(column.of_samples).map({cell: float(plain[cell]) for cell in cells}).astype(float)
        return pd.Series(column.of_samples, dtype=object).where(column.of_samples != "")

    def _decimal(self, column: Typed, cells: Sequence[str]) -> str:
        """Only a cell such as 1,234 hangs on it. The rest of its column decides, or else the rest of the sheet."""
        marked = [cell for cell in cells if is_number(cell) and ("." in cell or "," in cell)]
        if stated := DECIMAL_MARKS.get(self.corrections.codings.get(DECIMAL, "")):
            return stated
        if not marked or not all(GROUPED["."].fullmatch(cell) or GROUPED[","].fullmatch(cell) for cell in marked):
            return decimal_marks(marked) or "."
        marks = decimal_marks(cell for column in self.columns for cell in column.filled[:500])
        whole_days = (
            "day" in column.key and "." in marked[0] and all(cell.isdigit() for cell in set(cells) - set(marked))
        )
        if len(marks) == 1 and not (marks == "." and whole_days):
            return marks
        text = f"In '{marked[0]}', column '{column.heading}', the mark could set apart decimals or thousands."
        choices = {"point": "Decimals follow a point", "comma": "Decimals follow a comma"}
        self.findings.ask(Question(f"{text} Such cells are not used yet.", "codings", choices, DECIMAL))
        return ""


def plain_form(cell: str, mark: str = ".") -> str:
    text = " ".join(normalize("NFKC", cell).translate(DASHES).casefold().removeprefix("'").split())
    if not is_number(text):
        return re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", text)
    if not mark and not text.isdigit():
        return f"{text}?"
    try:
        return repr(to_number(text, mark or ".")).removesuffix(".0")
    except ValueError:  # such as the date 1.2.2020
        return text


def _is_float(text: str) -> bool:
    return re.fullmatch(r"-?\d+(\.\d+)?(e[+-]\d+)?", text) is not None
