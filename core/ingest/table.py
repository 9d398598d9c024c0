"""One interface over every file format: a header, a few rows to judge by, and two ways to read the rest."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from subtype_explorer.errors import InputError
from subtype_explorer.ingest import limits
from subtype_explorer.ingest.cells import EMPTY, heading_key, is_number, to_number
from subtype_explorer.ingest.findings import Role


@dataclass(frozen=True)
class Numbers:
    labels: list[list[str]]  # one list for each label column
    values: np.ndarray  # float32; value columns x rows


class Table(ABC):
    name: str
    header: list[str]
    head: list[list[str]]  # the first rows, each as long as the header
    comments: Sequence[list[str]] = ()
    given = False  # named by the user, rather than found in a folder or an archive
    role: Role | None = None  # where the format or the user says so
    units: str | None = None  # where the format says so

    @abstractmethod
    def count_rows(self, limit: int = limits.ROWS) -> int:
        """Cheaply, and without taking memory. Empty rows may be counted, unless they would break the limit."""

    @abstractmethod
    def numbers(self, labels: list[int], values: list[int]) -> Numbers: ...

    @abstractmethod
    def text(self, columns: list[int]) -> pd.DataFrame:
        """These columns as stripped text, named by their positions. An empty cell is ""."""

    @cached_property
    def keys(self) -> list[str]:
        return [heading_key(name) for name in self.header]

    def size(self) -> int:
        return self.count_rows() * len(self.header)

    def column(self, position: int) -> list[str]:
        return [row[position] for row in self.head]

    def holds_words(self, position: int) -> bool:
        """Whether the column is text. One stray word does not make it so."""
        return self._holds_words[position]

    @cached_property
    def _holds_words(self) -> list[bool]:
        return [_are_words(cells) for cells in zip(*self.head[:: len(self.head) // 40 + 1], strict=True)]

    def _number(self, cell: str, row: int, position: int, decimal: str) -> float:
        try:
            return np.nan if cell in EMPTY else to_number(cell, decimal)
        except ValueError:
            raise InputError(
                f"{self.name}, row {row}, column '{self.header[position] or position + 1}': '{cell[:40]}' is not a "
                "number. Correct it, or leave the cell empty if it is unknown."
            ) from None


def _are_words(column: Sequence[str]) -> bool:
    cells = [cell for cell in column if cell not in EMPTY]
    if all(map(is_number, cells[:1] + cells[-1:])):
        return False
    return sum(map(is_number, cells)) < len(cells) / 2


class ArrayTable(Table):
    """A table that is in memory already, as an array for each column."""

    def __init__(self, name: str, header: Sequence[str], columns: Sequence[np.ndarray], role: Role | None = None):
        self.name, self.header, self.columns, self.role = name, [cell.strip() for cell in header], columns, role
        tops = (_texts(column[: head_rows(len(header))]) for column in columns)
        self.head = [list(row) for row in zip(*tops, strict=True)]

    def count_rows(self, limit: int = limits.ROWS) -> int:
        return len(self.columns[0])

    @np.errstate(over="ignore")
    def numbers(self, labels: list[int], values: list[int]) -> Numbers:
        cells = np.empty((len(values), self.count_rows()), np.float32)
        for index, position in enumerate(values):
            column = self.columns[position]
            if np.issubdtype(column.dtype, np.number):
                cells[index] = column
            else:
                cells[index] = [self._number(cell, row, position, ".") for row, cell in enumerate(_texts(column), 1)]
        return Numbers([_texts(self.columns[position]) for position in labels], cells)

    def text(self, columns: list[int]) -> pd.DataFrame:
        return pd.DataFrame({position: _texts(self.columns[position]) for position in columns}, dtype=object)


class FrameTable(ArrayTable):
    def __init__(self, name: str, frame: pd.DataFrame, role: Role | None = None) -> None:
        super().__init__(name, list(map(str, frame.columns)), list(frame.to_numpy(object).T), role)


def head_rows(width: int) -> int:
    return min(max(40_000 // max(width, 1), 12), 500)


def _texts(column: np.ndarray) -> list[str]:
    return list(map(cell_text, column.tolist()))


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip().removesuffix(" 00:00:00")
