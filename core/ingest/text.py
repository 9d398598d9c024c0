"""Delimited text. Arrow parses it a block at a time; only a block that Arrow refuses is looked at cell by cell."""

import codecs
import csv
import io
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..resources import THREADS
from . import limits
from .blocks import BlockParser
from .cells import DECIMAL_MARKS, EMPTY, decimal_marks, spaced
from .findings import Findings, Question, counted
from .genes import is_gene
from .header import Row, filled, find_header, is_comment
from .table import Numbers, Table, head_rows

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = "\t;,| "  # in order of preference: a decimal comma is never taken for a separator
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SNIFFED_BYTES, NOT_ASCII = 2**20, bytes(range(0x80, 0x100))
HEAD_BYTES, HEAD_LINES = 2**18, 16
BLOCK_BYTES, BLOCK_ROWS = 2**20, 16
CELLS_JUDGED = 20_000

csv.field_size_limit(limits.LINE_BYTES)


class NotATable(InputError):
    """Passed over with a note, unless the user gave the file a role or there is no other."""


@dataclass(frozen=True)
class Block:
    offset: int
    size: int
    first_line: int = 0
    lines: int = 0


def as_utf8(name: str, path: Path, new_path: Callable[[], Path]) -> Path:
    """The file itself, or a copy if its start shows another encoding."""
    with path.open("rb") as file:
        start = file.read(SNIFFED_BYTES)
    if not start.strip():
        raise NotATable(f"{name}: the file is empty. Export it again.")
    if len(start) == SNIFFED_BYTES:
        start = start.rstrip(NOT_ASCII)  # the last character may have been cut in two
    guess = charset_normalizer.from_bytes(start, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if guess is None or "\0" in str(guess):
        raise NotATable(
            f"{name}: this is not text, a workbook, Parquet, h5ad or R data, nor an archive of them. Export the table "
            "as CSV, TSV or xlsx."
        )
    if guess.encoding == "utf_8":
        return path
    copy = new_path()
    with path.open(encoding=guess.encoding, newline="") as old, copy.open("w", encoding="utf-8", newline="") as new:
        try:
            shutil.copyfileobj(old, new)
        except UnicodeError as error:
            raise _unreadable(name) from error
    return copy


def _unreadable(place: str) -> InputError:
    return InputError(f"{place}: a character cannot be read. Save the file as UTF-8 ('CSV UTF-8' in Excel).")


class TextTable(Table):
    def __init__(self, name: str, path: Path, decimal: str | None, findings: Findings, separators: str = SEPARATORS):
        self.name, self.path, self.findings = name, path, findings
        self.stated_decimal = DECIMAL_MARKS.get(decimal or "")
        try:
            lines = self._first_lines()
        except UnicodeError as error:
            raise _unreadable(name) from error
        self.separator = _separator(lines, separators)
        reader = self._reader(iter(lines))
        rows, ends = [], [0]
        for row in reader:
            rows.append([cell.strip() for cell in row])
            ends.append(reader.line_num)
        header = find_header(rows)
        if header is None:
            raise NotATable(f"{name}: this is not a table. Give a column of gene ids and a column for each sample.")
        self.header, self.comments = header.names, [row for row in rows[: header.body] if is_comment(row)]
        self.label_rows, self.annotations, self.rows_above = header.labels, header.annotations, rows[: header.body]
        self.lines_above = ends[min(header.body, len(rows))]
        with path.open("rb") as file:
            mark = len(codecs.BOM_UTF8) * (file.read(3) == codecs.BOM_UTF8)
        self.offset = mark + sum(len(line.encode()) for line in lines[: self.lines_above])
        body = [row for row in rows[header.body :] if filled(row) and not is_comment(row)]
        width = len(self.header)
        self.head = [row[:width] + [""] * (width - len(row)) for row in body[: head_rows(width)]]
        if not self.head:
            raise NotATable(f"{name}: there is a header but no rows under it. Export the table again.")

    def _first_lines(self) -> list[str]:
        """Every comment at the top, and enough lines after them to judge the table by."""
        lines: list[str] = []
        size = rows = 0
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            for line in islice(iter(partial(file.readline, limits.LINE_BYTES), ""), 2000):
                lines.append(line)
                limits.check_line(self.name, len(line), cells=max(map(line.count, "\t;,|")))
                if line.strip(SEPARATORS + "\r\n") and not line.startswith(("#", "!")):
                    size, rows = size + len(line), rows + 1
                if (size > HEAD_BYTES and rows >= HEAD_LINES) or rows > 500 or size > limits.LINE_BYTES:
                    break
        return lines

    def _reader(self, lines: Iterator[str]) -> "Reader":
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.separator != "\t")

    @cached_property
    def _blocks(self) -> list[Block]:
        size = min(max(BLOCK_BYTES, BLOCK_ROWS * len("\t".join(self.head[-1]))), limits.LINE_BYTES)
        starts, file_size = [self.offset], self.path.stat().st_size
        while (start := starts[-1]) < file_size:
            starts.append(file_size if start + size > file_size else self._end_of_last_line(start, size))
        spans = [Block(start, end - start) for start, end in pairwise(starts)]
        with ThreadPoolExecutor(THREADS) as pool:
            counts = list(pool.map(lambda span: _count_lines(self._bytes(span)), spans))
        numbered = zip(spans, accumulate(counts, initial=self.lines_above + 1), counts, strict=False)
        return [replace(span, first_line=first, lines=lines) for span, first, lines in numbered]

    def _end_of_last_line(self, start: int, size: int) -> int:
        """Within these bytes. As a rule their last eighth is enough to read."""
        for mark, skipped in ((b"\n", size - size // 8), (b"\n", 0), (b"\r", 0)):
            if end := self._bytes(Block(start + skipped, size - skipped)).rfind(mark) + 1:
                return start + skipped + end
        raise limits.line_too_long(self.name)

    def _bytes(self, block: Block) -> bytes:
        with self.path.open("rb") as file:
            file.seek(block.offset)
            return file.read(block.size)

    def count_rows(self, limit: int = limits.ROWS) -> int:
        lines = sum(block.lines for block in self._blocks)
        if lines <= limit:
            return lines
        rows, blank = 0, self.separator.encode() + b' "'
        for block in self._blocks:
            rows += sum(bool(line.strip(blank)) for line in self._bytes(block).splitlines())
            if rows > self.most_rows:
                break
        return rows

    def numbers(self, labels: list[int], values: list[int], of_genes: bool = False) -> Numbers:
        columns = spaced(values, CELLS_JUDGED // len(self.head))
        judged = [row[position] for row in self.head for position in columns]
        decimal = self.stated_decimal or self._decimal(judged)
        spells_empty = not (EMPTY - {""}).isdisjoint(judged)
        parser = BlockParser(self.separator, decimal or ".", len(self.header), labels, values, spells_empty)

        def parse(block: Block) -> Numbers:
            with suppress(pa.ArrowInvalid):
                part = parser(self._bytes(block))
                cells = (cell for column in part.labels for cell in column)
                if part.values.shape[1] == block.lines or not any(map(self._swallows_rows, cells)):
                    return part
            rows = self._whole_rows(block)
            mark = decimal or self._decimal([row[position] for _, row in rows for position in values]) or "."
            return self._cell_by_cell(rows, labels, values, mark, of_genes)

        # In the order that keeps each sample in one piece
        matrix = np.empty((len(values), self.count_rows()), np.float32, "C" if of_genes else "F")
        texts: list[list[str]] = [[] for _ in labels]
        described: list[tuple[str, list[str]]] = []
        done = 0
        pool = ThreadPoolExecutor(THREADS)
        try:
            for part in map(_without_blanks, pool.map(parse, self._blocks)):
                matrix[:, done : done + part.values.shape[1]] = part.values
                for text, cells in zip(texts, part.labels, strict=True):
                    text += cells
                described += part.described
                done += part.values.shape[1]
        finally:
            pool.shutdown(cancel_futures=True)
        pa.default_memory_pool().release_unused()
        return Numbers(texts, matrix[:, :done], described)

    def _decimal(self, cells: list[str]) -> str:
        marks = decimal_marks(spaced(cells, 5000))
        if len(marks) > 1:
            example = next(cell for cell in cells if "," in cell)
            choices = {"comma": f"A decimal comma: {example.replace(',', '.')}", "point": "It sets thousands apart"}
            text = f"{self.name}: the comma in '{example}' could mark decimals or thousands. Which is the decimal mark?"
            self.findings.ask(Question(text, "file_decimal", choices, self.name, blocking=True))
        return marks[-1:]

    def _rows(self, block: Block) -> Iterator[tuple[int, Row]]:
        """Each row with its line number, but for blank rows, comments and repeats of the header."""
        try:
            text = self._bytes(block).decode()
        except UnicodeDecodeError as error:
            line = block.first_line + len(error.object[: error.end].splitlines()) - 1
            raise _unreadable(f"{self.name}, row {line}") from error
        reader = self._reader(io.StringIO(text, newline=""))
        line = block.first_line
        for cells in reader:
            row, next_line = [cell.strip() for cell in cells], block.first_line + reader.line_num
            if next_line > line + 1 and any(map(self._swallows_rows, row)):
                raise InputError(f"{self.name}, row {line}: a quotation mark is opened but not closed. Remove it.")
            if filled(row) and not (is_comment(row) and filled(row) == 1) and row != self.header:
                yield line, row
            line = next_line

    def _swallows_rows(self, cell: str) -> bool:
        return any(line.count(self.separator) == len(self.header) - 1 for line in cell.splitlines()[1:])

    def _whole_rows(self, block: Block) -> list[tuple[int, Row]]:
        width = len(self.header)
        rows = [(line, row) for line, row in self._rows(block) if not self._is_footnote(row)]
        for line, row in rows:
            if len(row) < width or any(row[width:]):
                raise self._ragged(line, row)
        return rows

    def _is_footnote(self, row: Row) -> bool:
        """Words alone on a line. A lone id is rather the last of a file that was cut short."""
        alone = len(row) < len(self.header) and not any(cell[:1].isdigit() for cell in row[1:])
        return is_comment(row) or (alone and " " in row[0] and not is_gene(row[0]))

    def _ragged(self, line: int, row: Row) -> InputError:
        last = self._blocks[-1]
        cause = (
            "The file seems to be cut short: copy or download it again."
            if line == last.first_line + last.lines - 1 and len(row) < len(self.header)
            else "Look for a missing or extra separator in that row."
        )
        return InputError(
            f"{self.name}, row {line} ('{row[0][:40]}'): {counted(len(row), 'cell')} where the header has "
            f"{len(self.header):,}. {cause}"
        )

    def text(self, columns: list[int]) -> pd.DataFrame:
        limits.check_rows(self.name, self.count_rows(), self.most_rows)
        width, rows = len(self.header), []
        for block in self._blocks:
            for line, row in self._rows(block):
                if any(row[width:]):
                    raise self._ragged(line, row)
                row += [""] * (width - len(row))
                rows.append([row[position] for position in columns])
        return pd.DataFrame(rows, columns=columns, dtype=object)


def _count_lines(data: bytes) -> int:
    lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    if b"\r" in data:
        lines += data.count(b"\r") - data.count(b"\r\n")
    return lines + (not data.endswith((b"\r", b"\n")))


def _without_blanks(part: Numbers) -> Numbers:
    """Drop the empty rows and the comments that had as many cells as a row."""
    unnamed = [row for row, first in enumerate(part.labels[0]) if not first or first[0] in "#!"]
    dropped = {row for row in unnamed if np.isnan(part.values[:, row]).all()}
    if not dropped:
        return part
    kept = [row for row in range(part.values.shape[1]) if row not in dropped]
    return Numbers([[cells[row] for row in kept] for cells in part.labels], part.values[:, kept], part.described)


def _separator(lines: list[str], separators: str) -> str:
    """The separator that splits the most lines into the same number of cells."""
    lines = [line for line in lines if line.strip() and not line.startswith(("#", "!"))]
    lines = lines[: HEAD_LINES * 2]

    def regular_lines(separator: str) -> float:
        if not any(separator in line for line in lines):
            return 0
        split = partial(csv.reader, delimiter=separator, skipinitialspace=separator == " ")
        widths = Counter(len(row) for line in lines for row in split([line]))  # so that a stray quote spoils one line
        regular = max((count for width, count in widths.items() if width > 1), default=0)
        return regular * (1 if separator in "\t;" else 0.75 if separator == "," else 0.5)

    return max(separators, key=regular_lines)
