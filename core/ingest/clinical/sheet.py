"""Clinical tables as columns of text, lined up with the samples."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from unicodedata import normalize

import numpy as np
import pandas as pd

from ...errors import InputError
from .. import limits
from ..cells import PATIENT_HEADING
from ..corrections import Corrections
from ..findings import Findings, MatchReading, Question, Role, some
from ..labelled import LabelledTable, with_labels
from ..matching import match_ids
from ..table import Table, texts
from ..text import TextTable
from .headings import key_of, legend_of, merged_headings
from .joins import Join, join_all

MISSING = re.compile(
    r"#(n/a|div/0!|value!|ref!|num!|null!|name\?)|"
    r"\[?(n[./ ]?[ad]\.?|nan|null|<na>|unk(nown)?|missing|pending|discrepancy|'?--+|\?+|\.|"
    r"not[ _](available|applicable|assessed|done|evaluated|known|performed|reported|tested))\]?",
    re.IGNORECASE,
)
# Of those, the ones that say that there is a value, as an empty date of death does not
UNKNOWN = re.compile(r"\[?(unk(nown)?|missing|pending|\?+|not[ _]known)\]?", re.IGNORECASE)
MOST_FIELDS_ACROSS = 100  # in a table with a column for each sample and no heading that we know
FOLLOW_UP = re.compile(r"days_to_(last_)?follow_?up")


@dataclass(frozen=True)
class Typed:
    """One column as it was typed. Its coding is judged by all its cells, not only those of the cohort's samples."""

    heading: str
    cells: np.ndarray  # text; "" where the value is missing
    rows: np.ndarray  # for each sample, the position of its cell, or -1
    unknown: np.ndarray  # for each sample, whether its cell said that the value is unknown
    file: str
    arrival: int = 0  # that of its table
    alias: str = ""  # a second name: its label in SPSS, or its heading with or without the merged one above it
    remarks: str = ""  # what stands in it beside no id, such as "0 = dead"

    @cached_property
    def key(self) -> str:
        return key_of(self.heading)

    @cached_property
    def keys(self) -> tuple[str, str]:
        return self.key, key_of(self.alias)

    @cached_property
    def _legend(self) -> dict[str, str]:
        return legend_of(self.heading) or legend_of(self.alias) or legend_of(f"({self.remarks})")

    def decoded(self, cell: str) -> str:
        """What the heading's legend says for a code. A code that it leaves out cannot be understood."""
        return self._legend.get(cell, f"{cell}?") if self._legend and cell.isdigit() else cell

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def of_samples(self) -> np.ndarray:
        return np.append(self.cells, "")[self.rows]


def line_up(tables: list[Table], samples: list[str], corrections: Corrections, findings: Findings) -> list[Typed]:
    """A table joins by the samples' ids, or through an id that a joined table gives, such as the patient's.

    A table without a role is clinical if it names the samples. Each is left with the role that it turns out to have.
    """
    opened = {table: sheet for table in with_labels(tables) if (sheet := _sheet(table, samples, findings))}
    frames = {table: frame for table, (frame, _) in opened.items()}
    joins = join_all(frames, samples, corrections, findings)
    columns: dict[str, Typed] = {}
    found = np.zeros(len(samples), bool)
    strangers = []
    for table in sorted(frames, key=lambda table: table.arrival):
        (frame, aliases), join = opened[table], joins[table]
        if not join.holds(table, frame):
            strangers.append((table, frame, join))
            continue
        table.role = Role.CLINICAL
        found |= np.array(join.ids) != ""
        own = _columns(table, _primary_diagnoses(_first_table(table, frame, join, findings), join), join, findings)
        earlier = {heading.casefold(): column for heading, column in columns.items()}
        for column in (replace(column, alias=aliases.get(column.heading, "")) for column in own):
            if namesake := earlier.get(column.heading.casefold()):
                column = _merged(namesake, column, samples, findings)
            columns[column.heading] = column
    for table, frame, join in strangers:
        meant = table.role and (table.stated or (table.given and not found.any()))
        _report_stranger(table, frame, join, samples, findings, bool(meant))
    if (stated := corrections.columns.get("sample")) and not any(stated in frame for frame in frames.values()):
        headings = some((heading for frame in frames.values() for heading in frame), 12) or "none"
        findings.pass_over(f"No clinical column is headed '{stated}'. They are: {headings}.")
    if found.any():
        findings.without_clinical = [sample for sample, has_row in zip(samples, found, strict=True) if not has_row]
    return list(columns.values())


def _sheet(table: Table, samples: list[str], findings: Findings) -> tuple[pd.DataFrame, dict[str, str]] | None:
    """One row for each sample or patient, under distinct headings, and each heading's alias.

    None for a side file that cannot be read so.
    """
    try:
        limits.check_rows(table.name, table.count_rows(), limits.ROWS if table.role else 2 * limits.SAMPLES)
        across = _lies_across(table.header, table.column(0), samples)
        if across and not table.role and table.count_rows() > MOST_FIELDS_ACROSS:
            raise InputError(
                f"{table.name}: it has the samples, but its rows ({some(table.column(0), 3)}) are not human genes."
            )
        limits.check_clinical_columns(table.name, table.count_rows() if across else len(table.header))
        limits.check_expanded(table.name, 200 * table.size())  # bytes for a cell of text
        frame, headings = table.text(list(range(len(table.header)))), table.header
    except InputError as refusal:
        if table.role and (table.given or table.stated):
            raise
        table.role = Role.IGNORE
        findings.leave_out(table.name, "not a clinical sheet", str(refusal))
        return None
    if across:
        headings = ["sample", *frame.iloc[:, 0]]
        frame = pd.DataFrame(np.vstack([table.header[1:], frame.to_numpy()[:, 1:]]).T, dtype=object)
        return _named(frame, headings, [""] * len(headings))
    if isinstance(table, LabelledTable):
        return _named(frame, headings, table.descriptions)
    above = table.rows_above if isinstance(table, TextTable) else [headings]
    headings, aliases, rows_used = merged_headings(above, headings, frame.head(1).to_numpy().tolist())
    return _named(frame.iloc[rows_used:], headings, aliases)


def _named(frame: pd.DataFrame, headings: list[str], aliases: Sequence[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """A column without a heading may lie under a merged one, and a repeated heading is as good as the first."""
    seen = Counter[str]()
    named: dict[str, str] = {}
    before = ""
    for position, (heading, alias) in enumerate(zip(headings, aliases, strict=True)):
        heading = " ".join(heading.split())
        name, before = heading or f"column {position + 1}", heading or before
        seen[name] += 1
        distinct = name if seen[name] == 1 else f"{name} ({seen[name]})"
        named[distinct] = alias or (before if distinct != heading else "")
    return frame.set_axis(list(named), axis=1), named


def _first_table(table: Table, frame: pd.DataFrame, join: Join, findings: Findings) -> pd.DataFrame:
    """Without a second table, which repeats the heading of the ids: below with other headings, or beside the first
    with the ids in another order. Its values would go to the wrong fields or samples.
    """
    ids = frame.iloc[:, join.position]
    headings = [re.sub(r" \(\d+\)$", "", heading) for heading in frame]
    headed = np.flatnonzero(ids == ids.name)  # the first two rows may be more of the header, as in TCGA's own sheets
    below = [row for row in headed if row > 1 and list(frame.iloc[row]) != headings]
    again = (place for place in range(join.position + 1, len(headings)) if headings[place] == ids.name)
    beside = [
        place for place in again if (frame.iloc[:, place].ne(ids) & frame.iloc[:, place].isin(set(ids) - {""})).any()
    ]
    if below or beside:
        findings.note(
            f"{table.name}: a second table, {'below' if below else 'beside'} the first, was not read. Give it as a "
            "file or a sheet of its own."
        )
    return frame.iloc[: min(below, default=None), : min(beside, default=None)]


def _primary_diagnoses(frame: pd.DataFrame, join: Join) -> pd.DataFrame:
    """The GDC gives a row for each of a patient's diagnoses. Those of earlier and later cancers are dropped."""
    for heading in frame:
        if key_of(heading) in ("diagnosis_is_primary_disease", "classification_of_tumor"):
            primary = frame[heading].str.casefold().isin(["true", "primary"])
            frame = frame[primary | ~primary.groupby(frame.iloc[:, join.position]).transform("any")]
    return frame


def _lies_across(headings: list[str], first_column: list[str], samples: list[str]) -> bool:
    down = len(set(samples) & set(first_column))
    if down >= len(headings):
        return False
    across = len(match_ids(samples, headings[1:]))
    return across > len(headings) / 2 - 1 and across > len(match_ids(samples, first_column))


def _report_stranger(
    table: Table, frame: pd.DataFrame, join: Join, samples: list[str], findings: Findings, is_meant: bool
) -> None:
    """A table that names no sample. If the user meant it as a clinical sheet, nothing goes on without her."""
    ids = frame.iloc[:, join.position]
    problem = f"{table.name}: none of its ids ({some(ids, 3)}) is that of a sample ({some(samples, 3)})."
    if not is_meant:
        table.role = Role.IGNORE
        findings.leave_out(table.name, "names neither human genes nor the samples", problem)
        return
    text = f"{problem} Give it a column 'sample' with the samples' ids, or leave it out. Or is it another column?"
    findings.ask(Question(text, "id_columns", {name: name for name in frame.columns[:30]}, table.name, blocking=True))
    findings.matches.append(MatchReading(table.name, str(ids.name), len(ids), 0, tuple(ids[:50]), tuple(frame)))


def _columns(table: Table, frame: pd.DataFrame, join: Join, findings: Findings) -> list[Typed]:
    has_id = frame.iloc[:, join.position] != ""  # any other row is a legend or a total
    name, frame, legends = table.name, frame[has_id], frame[~has_id].to_numpy()
    ids = frame.iloc[:, join.position].to_numpy()
    wanted = set(join.ids) - {""}
    unmatched = tuple(each for each in dict.fromkeys(ids) if each and each not in wanted)
    used = np.array([each in wanted for each in ids])
    findings.matches.append(
        MatchReading(
            name, frame.columns[join.position], int((ids != "").sum()), int(used.sum()), unmatched, tuple(frame)
        )
    )
    first_rows = {each: row for row, each in reversed(list(enumerate(ids))) if each}
    rows = np.array([first_rows.get(each, -1) for each in join.ids])
    repeats = np.flatnonzero(used & pd.Series(ids).duplicated().to_numpy()).tolist()
    columns, torn = [], dict[str, list[str]]()
    for position, heading in enumerate(frame):
        cells = frame.iloc[:, position].to_numpy()
        unknown = np.append(_mapped(cells, lambda cell: "?" if UNKNOWN.fullmatch(cell) else ""), "")[rows] != ""
        if position != join.position:
            cells = _mapped(cells, lambda cell: "" if MISSING.fullmatch(cell) else normalize("NFC", cell))
        elif not PATIENT_HEADING.fullmatch(key_of(heading)):
            continue
        if repeats and FOLLOW_UP.fullmatch(key_of(heading)):
            cells = _longest(cells, ids)
        if disputed := _settle_repeats(cells, {row: first_rows[ids[row]] for row in repeats}, ids):
            torn[heading] = disputed
        remarks = ", ".join(cell for cell in legends[:, position] if "=" in cell)
        columns += [Typed(heading, cells, rows, unknown, name, table.arrival, remarks=remarks)] if any(cells) else []
    if torn:
        whom = some(dict.fromkeys(each for disputed in torn.values() for each in disputed))
        findings.note(f"{name}: several rows disagree about {whom}, in {some(torn)}. There the value is left unknown.")
    return columns


def _mapped(cells: np.ndarray, change: Callable[[str], str]) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    return np.array([change(cell) for cell in distinct], dtype=object)[codes]


def _longest(days: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Each visit has a row of its own. Every row of a patient gets the latest."""
    return np.array(
        texts(pd.to_numeric(pd.Series(days), errors="coerce").groupby(ids).transform("max").to_numpy()), object
    )


def _settle_repeats(cells: np.ndarray, first_of: dict[int, int], ids: np.ndarray) -> list[str]:
    """Gather each id's value in its first row, in place. Returns the ids whose rows disagree."""
    torn = set()
    for row, first in first_of.items():
        if cells[row] and cells[first] and cells[row] != cells[first]:
            torn.add(first)
        cells[first] = cells[first] or cells[row]
    cells[list(torn)] = ""
    return [ids[first] for first in sorted(torn)]


def _merged(earlier: Typed, later: Typed, samples: list[str], findings: Findings) -> Typed:
    """Of two tables with the same column, the later counts wherever it has a value."""
    given = later.of_samples != ""
    changed = given & (earlier.of_samples != "") & (earlier.of_samples != later.of_samples)
    if changed.any():
        whom = some(compress(samples, changed))
        findings.note(f"{later.file} replaces the '{later.heading}' that an earlier file gave for {whom}.")
    rows = np.where(given, later.rows + len(earlier.cells), earlier.rows)
    cells, unknown = np.concatenate([earlier.cells, later.cells]), earlier.unknown | later.unknown
    return replace(later, heading=earlier.heading, cells=cells, rows=rows, unknown=unknown)
