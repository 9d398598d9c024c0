"""Workbooks. Each sheet is written out as text, so that it is read by the same rules as text."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import orjson

from ..errors import InputError
from . import limits
from .cells import names_ids
from .sources import CHUNK, Source
from .table import cell_text

CELL = re.compile(rb'<c [^>]*?r="([A-Z]+)(\d+)"')
NEEDS_QUOTES = re.compile('["\r\n]')
CELL_BYTES = 32  # what the library takes for each cell, filled or not
SMALL_SHEET = 10**6  # cells
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_VALUE = {"{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type", f"{ODS}formula"}

Row = tuple[int, int, int]  # its number, the column of its last value, and how many values it has
Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell and of its last, from 0


def sheets_as_text(source: Source, new_path: Callable[[], Path]) -> Iterator[tuple[str, Path]]:
    from python_calamine import CalamineWorkbook

    of_ods: dict[str, list[Merge]] = {}  # by sheet; the library does not give them
    merged = [not zipfile.is_zipfile(source.path)]  # to find merged cells, the library parses a sheet a second time

    def chunks_of(sheet: IO[bytes]) -> Iterator[bytes]:
        while chunk := sheet.read(CHUNK):
            merged.append(b"mergeCell" in chunk)  # a list of them has the word thrice, so no cut can hide it
            yield chunk

    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            for member in archive.namelist():
                if member.startswith("xl/worksheets/"):
                    merged.append(is_binary := member.endswith(".bin"))
                    with archive.open(member) as sheet_file:
                        rows_of_sheet = _xlsb_rows(sheet_file) if is_binary else _xlsx_rows(chunks_of(sheet_file))
                        _check_extent(source.name, rows_of_sheet)
                elif member == "content.xml":
                    with archive.open(member) as content:
                        for name, rows, merges in _ods_sheets(content):
                            of_ods[name] = merges
                            _check_extent(source.name, rows)
    with source.path.open("rb") as workbook:
        book = CalamineWorkbook.from_filelike(workbook)
    sheets = [book.get_sheet_by_name(name, load_merged_cells=any(merged)) for name in book.sheet_names]
    sheets = [sheet for sheet in sheets if sheet.height]
    for sheet in sheets:
        path = new_path()
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t")
            merges = sheet.merged_cell_ranges if any(merged) else of_ods.get(sheet.name, [])
            for row in _unmerged(sheet.iter_rows(), merges, (sheet.start or (0, 0))[1]):
                labels = next((place for place, cell in enumerate(row) if type(cell) is float), len(row))
                numbers = _plain_numbers(row[labels:])
                start = "\t".join(map(cell_text, row[:labels]))
                if numbers and start.count("\t") < labels and not NEEDS_QUOTES.search(start):
                    file.write(f"{start}\t{numbers}\r\n")
                else:
                    writer.writerow(map(cell_text, row))
        yield source.name if len(sheets) == 1 else f"{source.name} [{sheet.name}]", path


def _unmerged(rows: Iterable[list[Any]], merges: list[Merge], margin: int) -> Iterator[list[Any]]:
    """Give a merged cell's value to all that it spans. Titles and headings stay, as their gaps show what they are.

    The library's rows start at the top of the sheet, but leave out the `margin` of empty columns.
    """
    waiting, spanning, in_body = sorted(merges, reverse=True), [], False
    for number, row in enumerate(rows):
        while waiting and waiting[-1][0][0] <= number:
            (_, left), (bottom, right) = waiting.pop()
            if in_body and 0 <= left - margin < len(row):
                spanning.append((bottom, left - margin, right - margin, row[left - margin]))
        spanning = sorted((each for each in spanning if each[0] >= number), key=lambda each: each[1])
        for _, left, right, value in spanning:
            is_record = left > 0 and row[0] != "" and not names_ids(cell_text(row[0]))
            for place in range(left, min(right + 1, len(row)) if is_record else left + 1):
                row[place] = value
        in_body = in_body or len(row) - row.count("") > 1
        yield row


def _plain_numbers(cells: list[Any]) -> str | None:
    """The cells between tabs, if each is a number or empty. orjson prints them many times faster than Python does."""
    listed = orjson.dumps(cells, default=str)[1:-1].replace(b'""', b"")
    if listed.translate(None, b"0123456789.,e+-"):
        return None
    return (listed + b",").replace(b".0,", b",")[:-1].replace(b",", b"\t").decode()


def _check_extent(name: str, rows: Iterable[Row]) -> None:
    """The library holds the whole rectangle up to the farthest value, and ends the process if that does not fit."""
    width = height = filled = 0
    rightmost = lowest = (0, 0)
    for row, column, cells in rows:
        lowest, rightmost = max(lowest, (row, column)), max(rightmost, (row, column), key=lambda cell: cell[1])
        height, width, filled = lowest[0], rightmost[1], filled + cells
        limits.check_rows(name, height - 1)
        limits.check_expanded(name, CELL_BYTES * width * height)
    if width * height > max(SMALL_SHEET, 20 * filled):
        from xlsxwriter.utility import xl_rowcol_to_cell

        far = " and ".join(dict.fromkeys(xl_rowcol_to_cell(row - 1, column - 1) for row, column in (rightmost, lowest)))
        raise InputError(
            f"{name}: a sheet is nearly empty but reaches to {far}. Delete the stray cell, or save the table as CSV."
        )


def _xlsx_rows(chunks: Iterable[bytes]) -> Iterator[Row]:
    for chunk in chunks:
        for row in chunk.split(b"</row>"):
            end = row.rfind(b"</c>")
            if end > 0 and (last := CELL.match(row, row.rfind(b"<c ", 0, end))):
                column = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last[1])))
                yield int(last[2]), column, row.count(b"</c>")


def _xlsb_rows(sheet: IO[bytes]) -> Iterator[Row]:
    """Each record has a type, a size and a body. Type 0 starts with a row, and types 2 to 11 with a value's column."""

    def number() -> int:  # seven bits to a byte, whose eighth says that another follows
        byte = int.from_bytes(sheet.read(1))
        return byte if byte < 128 else byte - 128 + 128 * number()

    row = column = cells = 0
    while sheet.peek(1):  # type: ignore[attr-defined]
        kind, place = number(), int.from_bytes(sheet.read(number())[:4], "little") + 1
        if kind == 0:
            yield from [(row, column, cells)] if cells else ()
            row, cells = place, 0
        elif 2 <= kind <= 11:
            column, cells = place, cells + 1
    yield from [(row, column, cells)] if cells else ()


def _ods_sheets(content: IO[bytes]) -> Iterator[tuple[str, list[Row], list[Merge]]]:
    """OpenDocument has no addresses, but says how often a row or a cell is repeated."""
    from xml.etree import ElementTree

    rows: list[Row] = []
    merges: list[Merge] = []
    height = 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{ODS}table-row":
            height += int(element.get(f"{ODS}number-rows-repeated", 1))
            repeats = [int(cell.get(f"{ODS}number-columns-repeated", 1)) for cell in element]
            filled = [place for place, cell in enumerate(element) if ODS_VALUE & set(cell.keys())]
            if filled:
                rows.append((height, sum(repeats[: filled[-1] + 1]), sum(repeats[place] for place in filled)))
            for place in filled:
                down, across = (int(element[place].get(f"{ODS}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                if down * across > 1:
                    top, left = height - 1, sum(repeats[:place])
                    merges.append(((top, left), (top + down - 1, left + across - 1)))
            element.clear()
        elif element.tag == f"{ODS}table":
            yield element.get(f"{ODS}name", ""), rows, merges
            rows, merges, height = [], [], 0
