"""Find the header among titles, comments and sub-headings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from .cells import EMPTY, is_number, is_word, names_ids
from .genes import ENSEMBL, gene_share, is_gene

Row = list[str]
HEADING_ROWS, MOST_JUDGED = 40, 2000  # rows above the body; columns


@dataclass(frozen=True)
class Header:
    names: Row  # one for each cell of a data row; all empty where the file has no header
    body: int  # the index of the first data row
    labels: Sequence[Row] = ()  # the other rows above it, which describe the samples
    annotations: int = 0  # how many columns, from the first, are known to be no samples


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith(("#", "!")) and row[0] not in EMPTY and (row[0] != "#" or len(row) == 1)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def find_header(rows: list[Row]) -> Header | None:
    """None where the rows are no table."""
    if rows and rows[0][:1] in (["#1.2"], ["#1.3"]) and len(rows) > 3:  # GCT states its own layout
        counts = [int(cell) if cell.isdecimal() else 0 for cell in [*rows[1], "", "", ""][2:4]]
        of_rows, of_columns = counts if rows[0][0] == "#1.3" else (1, 0)
        return Header(rows[2], 3 + of_columns, rows[3 : 3 + of_columns], 1 + of_rows)
    table = [index for index, row in enumerate(rows) if filled(row) and not is_comment(row)]
    fullest = max((filled(rows[index]) for index in table), default=0)
    if fullest < 2:
        return None
    start = next(index for index in table if _could_be_header(rows[index], fullest))
    later = [index for index in table if index > start]
    if not later:
        return Header(rows[start], start + 1)
    width = Counter(len(rows[index]) for index in later if filled(rows[index]) > 1 or len(later) == 1).most_common(1)
    data = [rows[index] for index in later if width and len(rows[index]) == width[0][0]][-5:] or [rows[later[0]]]
    judged = range(len(data[0]))[:MOST_JUDGED]
    columns = [[row[position] for row in data] for position in judged]
    numeric = [
        place
        for place in judged
        if is_number(columns[place][-1]) and sum(map(is_word, columns[place])) <= len(data) / 2
    ]

    if _is_data(rows[start], data, numeric):
        above = rows[start - 1] if start else []
        if is_comment(above) and len(above) == len(rows[start]):
            return Header([above[0].lstrip("# "), *above[1:]], start)
        if len(rows[start]) == 2 or _starts_with_gene(rows[start]):
            return Header([""] * len(rows[start]), start)

    has_genes = any(gene_share(cells) > 0.3 for cells in columns[:12] if is_word(cells[-1]))
    named = _row_that_names_the_ids(rows, later, numeric) if has_genes else None
    headings = [start, *(index for index in later if named and index <= named)]
    for index in later[len(headings) - 1 : -1]:
        if not _is_heading(rows[index], numeric, len(data[0]), has_genes):
            break
        headings.append(index)

    def fitness(index: int) -> tuple[int, bool, bool, int]:
        cells = {rows[index][position] for position in numeric if position < len(rows[index])} - {""}
        distinct = len(cells) if has_genes and len(rows[start]) >= len(data[0]) else len(set(rows[index][1:]) - {""})
        return distinct, names_ids(rows[index][0]), all(map(is_word, cells)), -index

    best = max(headings, key=fitness)
    names, labels = rows[best], [rows[index] for index in headings if index != best]
    if len(headings) == 2 and len(set(names[1:])) <= len(names) / 2:  # each sample has several columns, named below it
        names, labels = [names[0], *map(" ".join, zip(*(rows[index][1:] for index in headings), strict=False))], []
    names = _fitted(names, data)
    if named:
        names = [
            name if place in numeric else own or name
            for place, (name, own) in enumerate(zip_longest(names, rows[named][: len(names)], fillvalue=""))
        ]
    return Header(
        names,
        headings[-1] + 1,
        [row for row in labels if len(row) >= len(names) and not (named and row is rows[named])],
    )


def _row_that_names_the_ids(rows: list[Row], later: list[int], numeric: list[int]) -> int | None:
    """A row such as "Code Class, Name, Accession" with at most totals over the samples: all above it are headings."""
    for index in later[:-1][:HEADING_ROWS]:
        words = [
            rows[index][position] for position in sorted(set(range(len(rows[index]))[:MOST_JUDGED]).difference(numeric))
        ]
        if any(len(cell) > 1 and cell.isupper() and is_gene(cell) for cell in words[:4]) or not numeric:
            return None
        has_totals = filled(words) > 1 and sum(map(is_word, rows[index])) == filled(words)
        if any(map(names_ids, words)) and (has_totals or filled(rows[index]) == filled(words)):
            return index
    return None


def _could_be_header(row: Row, fullest: int) -> bool:
    if fullest == 2 and filled(row) == 1:  # one sample, under an empty corner cell
        return len(row) == 2 and not row[0]
    return filled(row) >= max(2, 0.6 * fullest) or (filled(row) >= 2 and _starts_with_gene(row))


def _starts_with_gene(row: Row) -> bool:
    return row[0].startswith(("N_", "__")) or bool(ENSEMBL.match(row[0])) or is_gene(row[0])


def _is_data(row: Row, data: list[Row], numeric: list[int]) -> bool:
    if not numeric or len(row) != len(data[0]) or not row[0] or names_ids(row[0]):
        return False
    return not any(is_word(row[position]) for position in numeric)


def _is_heading(row: Row, numeric: list[int], width: int, has_genes: bool) -> bool:
    """A further row of words over the columns of numbers: groups, units, or the true header under a wide title."""
    cells = [row[position] for position in numeric if position < len(row)]
    if len(row) < width - 1 or not cells or _starts_with_gene(row):
        return False
    if names_ids(row[0]):
        return True
    words = sum(cell not in EMPTY and not is_number(cell) for cell in cells)
    if has_genes and words > 1 and not any(map(is_number, cells)) and not any(map(is_gene, row[1:3])):
        return True
    return words == len(cells) > 1 and (len(numeric) > min(width, MOST_JUDGED) / 2 or not row[0])


def _fitted(names: Row, data: list[Row]) -> Row:
    """R leaves out the heading of its row names; other programs end each line with a separator; some do both."""
    width = len(data[0])
    if len(names) == width - 1 and any(row[-1] for row in data):
        return ["", *names]
    is_numbered = all(any(map(str.isdigit, name)) for name in names[:2])  # as samples are, and a corner cell is not
    if (
        len(names) == width
        and is_numbered
        and not names[-1]
        and is_number(data[-1][-1])
        and _starts_with_gene(data[-1])
    ):
        return ["", *names[:-1]]
    if len(names) > width and not any(names[width:]):
        return names[:width]
    used = max(position for row in data for position, cell in enumerate(row) if cell) + 1
    return names + [""] * (width - len(names)) if used <= len(names) else names
