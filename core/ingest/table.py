"""One interface over every file format: a header, a few rows to judge by, and two ways to read the rest."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import InputError
from core.ingest import limits
from core.ingest.cells import EMPTY, heading_key, is_number, to_number
from core.ingest.findings import Role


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
        cells = [cell for row in self.head[:: len(self.head) // 40 + 1] if (cell := row[position]) not in EMPTY]
        if all(map(is_number, cells[:1] + cells[-1:])):
            return False
        return sum(map(is_number, cells)) < len(cells) / 2

    def _number(self, cell: str, row: int, position: int, decimal: str) -> float:
        try:
            return np.nan if cell in EMPTY else to_number(cell, decimal)
        except ValueError:
            raise InputError(
                f"{self.name}, row {row}, column '{self.header[position] or position + 1}': '{cell[:40]}' is not a "
                "number. Correct it, or leave the cell empty if it is unknown."
            ) from None


class FrameTable(Table):
    """A table that is in memory already."""

    def __init__(self, name: str, frame: pd.DataFrame, role: Role | None = None) -> None:
        self.name, self.frame, self.role = name, frame, role
        self.header = [str(column).strip() for column in frame.columns]
        self.head = as_text(frame.head(head_rows(frame.shape[1]))).to_numpy().tolist()

    def count_rows(self, limit: int = limits.ROWS) -> int:
        return len(self.frame)

    def numbers(self, labels: list[int], values: list[int]) -> Numbers:
        cells, types = np.empty((len(values), len(self.frame)), np.float32), self.frame.dtypes.tolist()
        for index, position in enumerate(values):
            column = self.frame.iloc[:, position]
            if pd.api.types.is_numeric_dtype(types[position]):
                cells[index] = column.to_numpy(np.float32, na_value=np.nan)
            else:
                cells[index] = [self._number(cell_text(cell), row, position, ".") for row, cell in enumerate(column, 1)]
        return Numbers([list(map(cell_text, self.frame.iloc[:, position])) for position in labels], cells)

    def text(self, columns: list[int]) -> pd.DataFrame:
        return as_text(self.frame.iloc[:, columns]).set_axis(columns, axis=1)


def head_rows(width: int) -> int:
    return min(max(40_000 // max(width, 1), 12), 500)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame([[cell_text(cell) for cell in row] for row in frame.to_numpy(object)], columns=frame.columns)


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip().removesuffix(" 00:00:00")
