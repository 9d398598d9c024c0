"""Signatures and gene sets as users have them: pasted genes with signs or weights, a table, or a GMT file."""

import csv
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from ..errors import InputError
from ..ingest.cells import heading_key
from ..ingest.genes import is_gene, is_row_numbers
from ..ingest.matrix import ANNOTATION

Weights = Mapping[str, float]

UP = r"(?:up|over)(?:[-_ ]?(?:regulat|express)[a-z]*)?|increased|induced"
DOWN = r"(?:down|dn|under)(?:[-_ ]?(?:regulat|express)[a-z]*)?|decreased|repressed"
REGULATED = re.compile(rf"(?<![a-z\d])(?:(?P<up>{UP})|{DOWN})(?![a-z\d])", re.IGNORECASE)
SIGN = re.compile(rf"(?:(?P<up>{UP}|positive|\+)|{DOWN}|negative|-)(?: genes)?", re.IGNORECASE)
SIGN_HEADING = re.compile(rf"(?<=[\d,;.A-Z])\s+(?i:{UP}|{DOWN}|positive|negative)(?: genes)?\s*:")  # after a gene
WORD = re.compile(r"""[^\s,;:=*×()"']+""")
LIST_MARK = re.compile(r"[•·▪◦‣●○■—]|(?:^|(?<=[\s,;]))\d{1,3}[.)](?=\s+\w|[A-Za-z])|^\(\d+\)")  # • or "12."
LEADING_DASH, LEADING_NUMBER = re.compile(r"^-\s+"), re.compile(r"^(\d+)(?:\s+-\s|[\s,;:]+)(?=\S)")
DESCRIPTION = re.compile(r"(?:\s-\s|:\s|\()([A-Za-z][a-z]{2,})\b[^)]*\)?")  # "MKI67 - marker of proliferation"
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
ENTREZ_ID = re.compile(r"[+-]?\d{3,}")  # no weight is a whole number this large
DECIMAL_COMMA = re.compile(r"(?<=[\s;])([+-]?\d{1,2}),(?=\d+\s*$)", re.MULTILINE)
SIGNED = re.compile(r"([+-]?)(.+?)([+-]?)")
GENE_HEADING = re.compile(r"(hgnc|hugo)?(genes?)?(symbols?|names?|ids?)?|entrez(gene)?(id)?|ensembl(gene)?(id)?")
WEIGHT_HEADING = re.compile(r"weights?|coef(f|ficients?)?|beta|signs?|direction|(log2?)?f(old)?c(hange)?")
NAME_HEADING = re.compile(r"(signature|(gene)?set)(name)?|name|term|source")


@dataclass(frozen=True)
class Line:
    """Pasted genes, with the heading that they stand under."""

    number: int
    heading: str
    text: str
    starts_line: bool  # rather than follows its heading on one line


def read_weights(text: str, where: str) -> dict[str, float]:
    """One signature from pasted text: "ESR1 PGR -KRT5", "ESR1 0.8" on each line, or "up: ... down: ..."."""
    text = DECIMAL_COMMA.sub(r"\1.", _plain(text))
    if tabled := _from_table(_lines(text), where, where):
        if len(tabled) > 1:
            raise InputError(f"{where}: this table holds {len(tabled)} signatures. Save it, and choose it as a file.")
        return next(iter(tabled.values()))
    return _from_words(text, where)


def read_signature_file(content: bytes, file_name: str) -> dict[str, dict[str, float]]:
    """A GMT file; a table with a column of genes, and of weights or names; or a list, named after the file."""
    text, path = decoded(content, file_name), PurePath(file_name)
    lines = _lines(_plain(text))
    if path.suffix.lower() != ".gmt" and (tabled := _from_table(lines, path.stem, file_name)):
        return tabled
    rows = [line.split("\t") for _, line in lines]
    if path.suffix.lower() == ".gmt" or (rows and all(len(row) > 2 and not is_gene(row[0]) for row in rows)):
        sets = read_gmt(text, file_name)
        return {name: checked(map(_gmt_cell, cells), f"{file_name}, set {name}") for name, cells in sets.items()}
    return {path.stem: read_weights(text, file_name)}


def _gmt_cell(cell: str) -> tuple[str, str]:
    """A gene, which may have a weight after a comma or a colon."""
    gene, *weight = re.split(r"\s*[,:]\s*", _plain(cell), maxsplit=1)
    return (gene, weight[0]) if weight else _signed(gene, "+")


def read_gmt(text: str, file_name: str) -> dict[str, list[str]]:
    """Read a GMT file: on each line a set's name, a description and its genes, with tabs between."""
    sets: dict[str, list[str]] = {}
    for number, line in _lines(text):
        name, *cells = (cell.strip() for cell in line.split("\t"))
        genes = list(dict.fromkeys(filter(None, cells[1:])))
        if not name or not genes:
            raise InputError(
                f"{file_name}, line {number}: a gene set needs a name, a description and its genes, with tabs between."
            )
        if name in sets:
            raise InputError(f"{file_name}, line {number}: there is already a set named '{name}'. Rename one of them.")
        sets[name] = genes
    if not sets:
        raise InputError(f"{file_name} holds no gene sets. Put one on each line: name, description, genes.")
    return sets


def decoded(content: bytes, file_name: str) -> str:
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{file_name} is not a text file. Save the genes as CSV or GMT, or paste them.")
    return text


def checked(pairs: Iterable[tuple[str, Any]], where: str) -> dict[str, float]:
    """Each gene's weight, from a number or a sign. A gene that is listed twice, as for two probes, gets their mean."""
    listed: dict[str, list[float]] = {}
    for gene, given in pairs:
        word = str(given).strip().lower()
        weight = float(word) if NUMBER.fullmatch(word) else {"+": 1.0, "-": -1.0}.get(_direction(word), math.nan)
        if not math.isfinite(weight):
            raise InputError(f"{where}: the weight of {gene} is '{given}'. Give a number, or + or -.")
        listed.setdefault(gene, []).append(weight)
    weights = {gene: sum(each) / len(each) for gene, each in listed.items() if sum(each)}
    if not weights:
        raise InputError(f"{where}: there is no gene{' with a weight other than 0' if listed else ''}.")
    return weights


def _plain(text: str) -> str:
    return text.replace("−", "-").replace("–", "-").replace("↑", "+").replace("↓", "-")


def _lines(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip() and line[0] != "#"]


def _from_table(lines: list[tuple[int, str]], name: str, where: str) -> dict[str, dict[str, float]]:
    """The signatures of a table whose first line names a column of genes; none if it does not."""
    first = lines[0][1] if lines else ""
    separator = next((mark for mark in "\t;," if mark in first), " ")
    table = list(csv.reader((line for _, line in lines), delimiter=separator, skipinitialspace=True))
    titles = [cell.strip() for cell in table[0]] if table else []
    headings = [re.sub(r"[\W_]", "", title.lower()) for title in titles]

    def places(pattern: re.Pattern[str]) -> list[int]:
        return [place for place, heading in enumerate(headings) if heading and pattern.fullmatch(heading)]

    genes = sorted(places(GENE_HEADING), key=lambda place: ("symbol" not in headings[place], headings[place] == "name"))
    if len(titles) > 1 and separator != " " and all(_direction(title) and not _names_gene(title) for title in titles):
        return {name: _by_direction(table, where)}
    if not genes or len(table) < 2 or first.rstrip().endswith(":") or (separator == " " and _direction(first)):
        return {}
    if len(titles) == 1:
        return {name: _from_words("\n".join(line for _, line in lines[1:]), where)}
    gene, rows = genes[0], [[cell.strip() for cell in row] + [""] * len(headings) for row in table[1:]]
    rows = [row for row in rows if row[gene]]
    weights, names = places(WEIGHT_HEADING)[:1], [place for place in places(NAME_HEADING) if place != gene]
    if not weights:  # each column of numbers is then a signature, under its heading
        others = [place for place, heading in enumerate(headings) if heading and place not in genes + names]
        others = [place for place in others if not ANNOTATION.fullmatch(heading_key(titles[place]))]
        weights = [place for place in others if _holds_weights([row[place] for row in rows])]
    elif headings[weights[0]].startswith("f") and _are_ratios([row[weights[0]] for row in rows]):
        raise InputError(
            f"{where}: under '{titles[weights[0]]}', a number below 1 may be a gene that goes down. Give log2 fold "
            "changes under 'logFC', or the signs + and -."
        )
    found: dict[str, list[tuple[str, str]]] = {}
    for row in rows:
        own = (row[names[0]] if names else "") or name
        if not weights:
            found.setdefault(own, []).append(_signed(row[gene], "+"))
        for place in weights:
            if row[place] or len(weights) == 1:
                column = titles[place] if len(weights) > 1 else own
                found.setdefault(column, []).append((row[gene], row[place].replace(",", ".")))
    return {own: checked(pairs, where) for own, pairs in (found or {name: []}).items()}


def _by_direction(table: list[list[str]], where: str) -> dict[str, float]:
    """A column of genes that go up beside one of genes that go down."""
    signs = [_direction(title) for title in table[0]]
    cells = ((cell.strip(), sign) for row in table[1:] for cell, sign in zip(row, signs, strict=False))
    return checked([(gene, sign) for gene, sign in cells if gene], where)


def _holds_weights(cells: list[str]) -> bool:
    filled = [cell.lower().replace(",", ".") for cell in cells if cell]
    return bool(filled) and all(map(_is_weight, filled)) and not (len(filled) > 2 and is_row_numbers(filled))


def _are_ratios(cells: list[str]) -> bool:
    return any(re.match(r"0?[.,]\d", cell) for cell in cells) and not any(cell.startswith("-") for cell in cells)


def _is_weight(word: str) -> bool:
    return bool(SIGN.fullmatch(word) or (NUMBER.fullmatch(word) and not ENTREZ_ID.fullmatch(word)))


def _direction(words: str) -> str:
    """The sign that a heading or a cell states, if any. "Negative" states one, but "Triple-negative" does not."""
    found = SIGN.fullmatch(words.strip(" *_#")) or REGULATED.search(words)
    return "" if not found else "+" if found["up"] else "-"


def _signed(word: str, sign: str) -> tuple[str, str]:
    parts = SIGNED.fullmatch(word)
    return (parts[2], parts[1] or parts[3] or sign) if parts else (word, sign)


def _names_gene(text: str) -> bool:
    return any(is_gene(_signed(word, "")[0]) for word in WORD.findall(text) if not _is_weight(word))


def _from_words(text: str, where: str) -> dict[str, float]:
    words = WORD.findall(text)
    ids = [bool(ENTREZ_ID.fullmatch(word)) for word in words]
    are_weighted = all(ids[::2]) and not any(ids[1::2]) and len(words) % 2 == 0
    if 2 * sum(ids) >= len(words) and all(word.lstrip("+-").isdecimal() for word in words) and not are_weighted:
        return checked([_signed(word, "+") for word in words], where)  # Entrez ids, of which a few are small
    lines = _without_list_marks(_under_headings(text))
    headings = dict.fromkeys(line.heading for line in lines if _names_gene(line.text))
    if len(headings) > 1 and (unclear := [heading for heading in headings if heading and not _direction(heading)]):
        raise InputError(
            f"{where}: '{unclear[0]}' does not say whether its genes count for the score or against it. "
            "Head each part 'up:' or 'down:', or leave the headings out."
        )
    pairs = [pair for line in lines for pair in _pairs(line, where)]
    numbered = [gene for gene, weight in pairs if NUMBER.fullmatch(weight) and abs(float(weight)) != 1]
    if numbered and (bare := [gene for gene, weight in pairs if not NUMBER.fullmatch(weight)]):
        raise InputError(f"{where}: {bare[0]} has no weight, though {numbered[0]} has. Give all of them one.")
    return checked(pairs, where)


def _under_headings(text: str) -> list[Line]:
    """A heading stands before a colon, or is a line that states a direction and has no gene."""
    lines, heading = [], ""
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("#") or (":" not in line and _direction(line) and not _names_gene(line)):
            heading = line if _direction(line) else heading
            continue
        for part in SIGN_HEADING.sub(r"\n\g<0>", line).split("\n"):
            start, colon, rest = part.partition(":")
            if is_headed := bool(colon) and _is_heading(start, rest):
                heading = start.strip()
            lines.append(Line(number, heading, rest if is_headed else part, starts_line=not is_headed))
    return lines


def _is_heading(start: str, rest: str) -> bool:
    """Whether what stands before a colon is a heading, rather than a gene with its weight or a line's number."""
    is_title = start != start.upper() and not _names_gene(start) and _names_gene(rest)
    return is_title or not WORD.search(rest) or bool(_direction(start))


def _without_list_marks(lines: list[Line]) -> list[Line]:
    """Dashes and numbers before the genes are no weights if every line has a dash, or the numbers count the lines."""
    lines = [replace(line, text=LIST_MARK.sub(" ", line.text).strip()) for line in lines]
    items = [line.text for line in lines if line.starts_line and _names_gene(line.text)]
    counted = [int(found[1]) for text in items if (found := LEADING_NUMBER.match(text))]
    steps = [after - before for before, after in pairwise(counted) if after != 1]  # a heading may start the count again
    if all(map(LEADING_DASH.match, items)):
        mark = LEADING_DASH
    elif len(counted) == len(items) and set(steps) == {1}:
        mark = LEADING_NUMBER
    else:
        return lines
    return [replace(line, text=mark.sub("", line.text)) if line.starts_line else line for line in lines]


def _pairs(line: Line, where: str) -> list[tuple[str, str]]:
    """A weight goes with the gene before it if the line ends with one, and otherwise with the gene after it."""
    text = DESCRIPTION.sub(lambda found: found[0] if _names_gene(found[1]) or _direction(found[1]) else "", line.text)
    words, sign = WORD.findall(re.sub(r"([+-])\s+(?=\d*\.\d|\d+\*)", r"\1", text)), _direction(line.heading) or "+"
    are_before = bool(words) and (_is_weight(words[0]) or not _is_weight(words[-1]))
    words = words[::-1] if are_before else words
    pairs: list[tuple[str, str]] = []
    for before, word in pairwise(["+", *words]):
        if not _is_weight(word):
            pairs.append(_signed(word, sign))
        elif _is_weight(before):
            raise InputError(f"{where}, line {line.number}: '{word}' has no gene of its own. Give one weight each.")
        else:  # under "down:", a weight of 2 counts against the score
            pairs[-1] = pairs[-1][0], f"-{word}" if sign == "-" and word[0] not in "+-" and NUMBER.match(word) else word
    return pairs[::-1] if are_before else pairs
