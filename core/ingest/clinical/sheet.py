"""Clinical tables as columns of text, lined up with the samples."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd

from subtype_explorer.errors import InputError
from subtype_explorer.ingest import limits
from subtype_explorer.ingest.cells import PATIENT_HEADING, SAMPLE_HEADING, heading_key, names_ids
from subtype_explorer.ingest.findings import Findings, MatchReading, some
from subtype_explorer.ingest.matching import match_ids
from subtype_explorer.ingest.table import Table

MISSING = re.compile(
    r"\[?(n[./ ]?[ad]\.?|nan|null|#n/a|<na>|unk(nown)?|missing|pending|discrepancy|'?--+|\?+|\.|"
    r"not[ _](available|applicable|assessed|done|evaluated|known|performed|reported|tested))\]?",
    re.IGNORECASE,
)
# What GEOquery, the GDC and Xena add to a heading
SOURCE_AFFIX = re.compile(r"[:.]ch1$|^(cases|demographic|diagnoses)\.|\.(demographic|diagnoses)$")
LEGEND = re.compile(r"[(\[]\s*(\d+\s*[=:][^,;]+(?:[,;]\s*\d+\s*[=:][^,;]+)+)[)\]]$")  # as in "ER (1=neg, 2=pos)"


def _key(heading: str) -> str:
    name = SOURCE_AFFIX.sub("", LEGEND.sub("", heading))
    return heading_key(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name))


@dataclass(frozen=True)
class Typed:
    """One column as it was typed. Its coding is judged by all its cells, not only those of the cohort's samples."""

    heading: str
    cells: np.ndarray  # text; "" where the value is missing
    rows: np.ndarray  # for each sample, the position of its cell, or -1

    @cached_property
    def key(self) -> str:
        return _key(self.heading)

    @cached_property
    def _legend(self) -> dict[str, str]:
        found = LEGEND.search(self.heading.casefold())
        return dict(re.findall(r"(\d+)\s*[=:]\s*([^,;]*[^,;\s])", found[1])) if found else {}

    def decoded(self, cell: str) -> str:
        """What the heading's legend says for a code. A code that it leaves out cannot be understood."""
        return self._legend.get(cell, f"{cell}?") if self._legend and cell.isdigit() else cell

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def of_samples(self) -> np.ndarray:
        return np.append(self.cells, "")[self.rows]


@dataclass(frozen=True)
class _Join:
    position: int  # of the column of ids
    ids: list[str]  # for each sample, its id in that column, or ""

    @property
    def matched(self) -> int:
        return len(self.ids) - self.ids.count("")


def belongs_to(table: Table, samples: list[str]) -> bool:
    frame = _frame(table, samples)
    return _best_join(frame, samples, None).matched >= min(len(samples), len(frame)) / 5 > 0


def line_up(tables: list[Table], samples: list[str], id_column: str | None, findings: Findings) -> list[Typed]:
    """A table of patients is joined through the patient ids that a table of samples gives."""
    frames = [(table, _frame(table, samples)) for table in tables]
    frames.sort(key=lambda entry: not all(_headed(entry[1], kind) for kind in (SAMPLE_HEADING, PATIENT_HEADING)))
    if id_column and frames and not any(id_column in frame for _, frame in frames):
        raise InputError(f"No clinical column is headed '{id_column}'. They are: {some(frames[0][1].columns, 12)}.")
    columns: dict[str, Typed] = {}
    found = np.zeros(len(samples), bool)
    for table, frame in frames:
        patients = [list(column.of_samples) for column in columns.values() if PATIENT_HEADING.fullmatch(column.key)]
        join = _first_good([_best_join(frame, ids, id_column) for ids in (samples, *patients[:1])])
        if not join.matched:
            _refuse(table, frame.iloc[:, join.position], samples, findings)
            continue
        found |= np.array(join.ids) != ""
        for column in _columns(table.name, frame, join, findings):
            earlier = columns.get(column.heading)
            columns[column.heading] = _merged(earlier, column, table.name, findings) if earlier else column
    if found.any():
        findings.without_clinical = [sample for sample, has_row in zip(samples, found, strict=True) if not has_row]
    return list(columns.values())


def _frame(table: Table, samples: list[str]) -> pd.DataFrame:
    """One row for each sample or patient, under distinct headings."""
    limits.check_rows(table.name, table.count_rows())
    limits.check_expanded(table.name, 200 * table.size())  # bytes for a cell of text
    frame, headings = table.text(list(range(len(table.header)))), table.header
    if _lies_across(headings, list(frame.iloc[:, 0]), samples):
        headings = ["sample", *frame.iloc[:, 0]]
        frame = pd.DataFrame(np.vstack([table.header[1:], frame.to_numpy()[:, 1:]]).T, dtype=object)
    seen = Counter[str]()
    names = []
    for position, heading in enumerate(headings):
        name = " ".join(heading.split()) or f"column {position + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return frame.set_axis(names, axis=1)


def _lies_across(headings: list[str], first_column: list[str], samples: list[str]) -> bool:
    down = len(set(samples) & set(first_column))
    if down >= len(headings):
        return False
    across = len(match_ids(samples, headings[1:]))
    return across > len(headings) / 2 - 1 and across > len(match_ids(samples, first_column))


def _headed(frame: pd.DataFrame, pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(heading_key(heading)) for heading in frame)


def _best_join(frame: pd.DataFrame, ours: list[str], stated: str | None) -> _Join:
    """The column that names the samples. Numbers match by chance, so they count only under a fitting heading."""

    def join(position: int) -> _Join:
        pairs = match_ids([name for name in ours if name], list(frame.iloc[:, position]))
        return _Join(position, [pairs.get(name, "") for name in ours])

    if stated in frame:
        return join(list(frame).index(stated))
    named = [position for position, heading in enumerate(frame) if names_ids(heading) or _ends_in_id(heading)]
    named.sort(key=lambda position: not SAMPLE_HEADING.fullmatch(heading_key(frame.columns[position])))
    best, *_ = joins = [join(position) for position in named or [0]]
    if best.matched < len(ours):
        joins += [join(position) for position in range(frame.shape[1]) if _could_be_ids(frame.iloc[:, position])]
    return _first_good(joins)


def _first_good(joins: list[_Join]) -> _Join:
    """A few more matches do not make patients' ids a better key than samples' ids."""
    most = max(join.matched for join in joins)
    return next(join for join in joins if join.matched >= 0.8 * most)


def _ends_in_id(heading: str) -> bool:
    return heading_key(heading).endswith(("_id", "_barcode"))


def _could_be_ids(cells: pd.Series) -> bool:
    return cells.nunique() > len(cells) / 2 and not cells.head(50).str.fullmatch(r"[\d.,-]*").all()


def _refuse(table: Table, ids: pd.Series, samples: list[str], findings: Findings) -> None:
    problem = f"none of its ids ({some(ids, 3)}) is that of a sample ({some(samples, 3)})"
    if table.given:
        raise InputError(f"{table.name}: {problem}. Give it a column 'sample' with the samples' ids, or leave it out.")
    findings.note(f"{table.name} was left out: {problem}.")


def _columns(name: str, frame: pd.DataFrame, join: _Join, findings: Findings) -> list[Typed]:
    ids = frame.iloc[:, join.position].to_numpy()
    wanted = set(join.ids) - {""}
    unmatched = tuple(each for each in dict.fromkeys(ids) if each and each not in wanted)
    used = np.array([each in wanted for each in ids])
    findings.matches.append(
        MatchReading(name, frame.columns[join.position], int((ids != "").sum()), int(used.sum()), unmatched)
    )
    first_rows = {each: row for row, each in reversed(list(enumerate(ids))) if each}
    rows = np.array([first_rows.get(each, -1) for each in join.ids])
    repeats = np.flatnonzero(used & pd.Series(ids).duplicated().to_numpy()).tolist()
    columns, torn = [], dict[str, list[str]]()
    for position, heading in enumerate(frame):
        cells = frame.iloc[:, position].to_numpy()
        if position != join.position:
            cells = _mapped(cells, lambda cell: "" if MISSING.fullmatch(cell) else normalize("NFC", cell))
        elif not PATIENT_HEADING.fullmatch(_key(heading)):
            continue
        if disputed := _settle_repeats(cells, {row: first_rows[ids[row]] for row in repeats}, ids):
            torn[heading] = disputed
        columns += [Typed(heading, cells, rows)] if any(cells) else []
    if torn:
        whom = some(dict.fromkeys(each for disputed in torn.values() for each in disputed))
        findings.note(f"{name}: several rows disagree about {whom}, in {some(torn)}. There the value is left unknown.")
    return columns


def _mapped(cells: np.ndarray, change: Callable[[str], str]) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    return np.array([change(cell) for cell in distinct], dtype=object)[codes]


def _settle_repeats(cells: np.ndarray, first_of: dict[int, int], ids: np.ndarray) -> list[str]:
    """Gather each id's value in its first row, in place. Returns the ids whose rows disagree."""
    torn = set()
    for row, first in first_of.items():
        if cells[row] and cells[first] and cells[row] != cells[first]:
            torn.add(first)
        cells[first] = cells[first] or cells[row]
    cells[list(torn)] = ""
    return [ids[first] for first in sorted(torn)]


def _merged(earlier: Typed, later: Typed, name: str, findings: Findings) -> Typed:
    """Of two tables with the same column, the later counts wherever it has a value."""
    given = later.of_samples != ""
    if changed := int((given & (earlier.of_samples != "") & (earlier.of_samples != later.of_samples)).sum()):
        findings.note(f"{name} replaces {changed:,} of the values that an earlier file gave for '{later.heading}'.")
    rows = np.where(given, later.rows + len(earlier.cells), earlier.rows)
    return replace(later, cells=np.concatenate([earlier.cells, later.cells]), rows=rows)
