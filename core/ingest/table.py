"""One interface over every file format: a header, a few rows to judge by, and two ways to read the rest."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import InputError
from . import limits
from .cells import EMPTY, heading_key, is_number, spaced, to_number
from .findings import Role
from .genes import are_transcripts, genes, is_gene


@dataclass(frozen=True)
class Numbers:
    labels: list[list[str]]  # one list for each label column
    values: np.ndarray  # value columns x rows
    described: Sequence[tuple[str, list[str]]] = ()  # rows of labels among the genes, each with its name


class Table(ABC):
    name: str
    header: list[str]
    head: list[list[str]]  # the first rows, each as long as the header
    comments: Sequence[list[str]] = ()
    label_rows: Sequence[list[str]] = ()  # beside the header
    annotations = 0  # how many columns, from the first, the format says are no samples
    given = False  # named by the user, rather than found in a folder or an archive
    role: Role | None = None  # where the format or the user says so
    stated = False  # the user said so
    arrival = 0  # shared by the tables that were uploaded together, and higher for later ones
    units: str | None = None  # where the format says so
    genes_in: str | None = None  # how the data lay, if they have been turned to have genes in rows
    layer = ""  # of AnnData: the matrix that this is, and all that there are
    layers: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()  # whose file it is, where a sheet of files says so

    @abstractmethod
    def count_rows(self, limit: int = limits.ROWS) -> int:
        """Cheaply, and without taking memory. Empty rows may be counted, unless they would break the limit."""

    @abstractmethod
    def numbers(self, labels: list[int], values: list[int], of_genes: bool = False) -> Numbers:
        """If the rows are those of genes, a row of words among them describes the samples and is no fault."""

    @abstractmethod
    def text(self, columns: list[int]) -> pd.DataFrame:
        """These columns as stripped text, named by their positions. An empty cell is ""."""

    @cached_property
    def keys(self) -> list[str]:
        return [heading_key(name) for name in self.header]

    @cached_property
    def most_rows(self) -> int:
        return limits.TRANSCRIPTS if are_transcripts(self.column(0)) else limits.ROWS

    def size(self) -> int:
        return self.count_rows() * len(self.header)

    def column(self, position: int) -> list[str]:
        return [row[position] for row in self.head]

    def holds_words(self, position: int) -> bool:
        """Whether the column is text. One stray word does not make it so."""
        return self._holds_words[position]

    @cached_property
    def _holds_words(self) -> list[bool]:
        return [_are_words(cells) for cells in zip(*spaced(self.head, 40), strict=True)]

    @np.errstate(over="ignore")  # 1e99 becomes infinite, and is refused as such
    def _cell_by_cell(
        self, rows: list[tuple[int, list[str]]], labels: list[int], values: list[int], decimal: str, of_genes: bool
    ) -> Numbers:
        """Parse rows of text, each with its number for a message."""
        matrix, described = np.empty((len(rows), len(values)), np.float32), []
        kept: list[list[str]] = []
        for line, row in rows:
            cells, names = [row[position] for position in values], [row[position] for position in labels]
            try:
                matrix[len(kept)] = [self._number(row[position], line, position, decimal) for position in values]
            except InputError:
                if not (of_genes and _describes_samples(names, cells)):
                    raise
                described.append((next(filter(None, names), ""), cells))
            else:
                kept.append(names)
        return Numbers(
            [[names[place] for names in kept] for place in range(len(labels))], matrix[: len(kept)].T, described
        )

    def _number(self, cell: str, row: int, position: int, decimal: str) -> float:
        try:
            return np.nan if cell in EMPTY else to_number(cell, decimal)
        except ValueError:
            raise InputError(
                f"{self.name}, row {row}, column '{self.header[position] or position + 1}': '{cell[:40]}' is not a "
                "number. Correct it, or leave the cell empty if it is unknown."
            ) from None


def _describes_samples(names: list[str], cells: list[str]) -> bool:
    """Whether a row with a word in it is a label, such as "ER: pos, neg". In a gene's row, a word is a fault."""
    numbers = [cell for cell in cells if is_number(cell)]
    is_symbol = any(len(name) > 1 and name.isupper() and is_gene(name) for name in names)
    is_accession = any(re.search(r"\d{3}", name) for name in names)
    if is_symbol or is_accession:
        return not numbers and len(set(cells) - EMPTY) > 1
    is_alias = any(genes().match(name, numbers_are_entrez=False) for name in names)  # as HER2 and age are
    are_codes = all(number.isdecimal() and len(number) < 3 for number in numbers)
    return len(cells) > 1 and (not is_alias or are_codes or len(numbers) <= len(cells) / 2)


def _are_words(column: Sequence[str]) -> bool:
    cells = [cell for cell in column if cell not in EMPTY]
    if all(map(is_number, cells[:1] + cells[-1:])):
        return False
    return sum(map(is_number, cells)) < len(cells) / 2


class ArrayTable(Table):
    """A table that is in memory already, as an array for each column."""

    def __init__(self, name: str, header: Sequence[str], columns: Sequence[np.ndarray], role: Role | None = None):
        self.name, self.header, self.columns, self.role = name, [cell.strip() for cell in header], columns, role
        self._shown = min(head_rows(len(header)), len(columns[0]) if len(columns) else 0)

    @cached_property
    def head(self) -> list[list[str]]:  # type: ignore[override]
        return [list(row) for row in zip(*map(self.column, range(len(self.header))), strict=True)]

    def column(self, position: int) -> list[str]:
        return texts(self.columns[position][: self._shown])

    def holds_words(self, position: int) -> bool:
        return self.columns[position].dtype.kind not in "fiu" and _are_words(self.column(position))

    def count_rows(self, limit: int = limits.ROWS) -> int:
        return len(self.columns[0])

    @np.errstate(over="ignore")
    def numbers(self, labels: list[int], values: list[int], of_genes: bool = False) -> Numbers:
        cells = np.empty((len(values), self.count_rows()), np.float32)
        for index, position in enumerate(values):
            column = self.columns[position]
            is_numeric = column.dtype.kind in "fiu"
            try:
                cells[index] = (
                    column if is_numeric else [self._number(cell, 0, position, ".") for cell in texts(column)]
                )
            except InputError:
                rows = enumerate(map(list, zip(*map(texts, self.columns), strict=True)), 1)
                return self._cell_by_cell(list(rows), labels, values, ".", of_genes)
        return Numbers([texts(self.columns[position]) for position in labels], cells)

    def text(self, columns: list[int]) -> pd.DataFrame:
        return pd.DataFrame({position: texts(self.columns[position]) for position in columns}, dtype=object)


class FrameTable(ArrayTable):
    def __init__(self, name: str, frame: pd.DataFrame, role: Role | None = None) -> None:
        super().__init__(name, list(map(str, frame.columns)), [_array(cells) for _, cells in frame.items()], role)


def _array(cells: pd.Series) -> np.ndarray:
    is_numeric = isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiu"
    return cells.to_numpy(None if is_numeric else object)


class MatrixTable(ArrayTable):
    """Columns of gene ids beside a matrix of samples x genes, which is handed on as it is."""

    def __init__(self, name: str, ids: dict[str, np.ndarray], samples: list[str], values: np.ndarray, genes_in: str):
        super().__init__(name, [*ids, *samples], [*ids.values(), *values])
        self.values, self.genes_in = values, genes_in

    def numbers(self, labels: list[int], values: list[int], of_genes: bool = False) -> Numbers:
        if values != list(range(len(self.header) - len(self.values), len(self.header))):
            return super().numbers(labels, values)
        return Numbers([texts(self.columns[position]) for position in labels], self.values)


def head_rows(width: int) -> int:
    return min(max(40_000 // max(width, 1), 12), 500)


def texts(column: np.ndarray) -> list[str]:
    if column.dtype == np.float32:  # 0.1 stays 0.1
        column = column.astype(str).astype(float)
    try:
        return list(map(str.strip, column.tolist()))
    except TypeError:
        return list(map(cell_text, column.tolist()))


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip().removesuffix(" 00:00:00")
