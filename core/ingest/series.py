"""Expression files that came one after another: which came first, and what an id means that comes again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import groupby
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ..errors import InputError
from ..vocabulary.barcodes import tcga_patient
from .corrections import Corrections, of_file, source_of
from .expression import Part
from .findings import Findings, Question, counted, some
from .joining import without_repeats
from .matching import sample_name

NUMBERED = re.compile(r" \(\d+\)(?=(\.[^/]*)?$)")  # what the store adds to the name of a file that is taken


@dataclass(frozen=True)
class Arrival:
    """When a file was uploaded. The files of one command have the same."""

    drop: int = 0  # shared by the files that came together; higher for later ones
    date: datetime | None = None


Arrivals = Mapping[str, Arrival]  # by the name of the file


class Repeat(StrEnum):
    """What the samples of a file are, whose ids an earlier file has too."""

    REPLACE = "replace"
    SUPERSEDE = "supersede"
    BOTH = "both"


ANSWERS: dict[str, str] = {
    Repeat.REPLACE: "Yes, it is a corrected version: use only its values",
    Repeat.SUPERSEDE: "They were run again: keep the first attempts, but do not count them",
    Repeat.BOTH: "No, they are further samples of the same patients: keep both",
}


def arrival_of(table: str, arrivals: Arrivals) -> Arrival:
    """That of the table's file, or of the workbook or archive that holds it."""
    path = PurePosixPath(source_of(table))
    return next((arrivals[name] for name in (table, str(path), *map(str, path.parents)) if name in arrivals), Arrival())


def in_order(parts: Sequence[Part], arrivals: Arrivals, corrections: Corrections, findings: Findings) -> list[Part]:
    """The oldest first. Of two forms of one matrix that came together, such as counts and TPM, one is enough."""

    def drop(part: Part) -> int:
        return arrival_of(part.reading.name, arrivals).drop

    kept: list[Part] = []
    for _, together in groupby(sorted(parts, key=drop), drop):
        group = list(together)
        answered = [part for part in group if of_file(corrections.repeats, part.reading.name)]
        useful = without_repeats([part for part in group if part not in answered], findings)
        kept += [part for part in group if part in answered or part in useful]
    return kept


def settle_repeats(
    parts: Sequence[Part], arrivals: Arrivals, corrections: Corrections, findings: Findings
) -> pd.DataFrame:
    """For each sample of these parts, in order: id, part, row, file, drop, alone in its file, kept, superseded."""
    drops = {file: arrival_of(file, arrivals).drop for part in parts for file in part.tables}
    rows = pd.DataFrame(
        [
            (_id(id, file, part, arrivals), number, row, file, drops[file], part.tables[file] == 1)
            for number, part in enumerate(parts)
            for row, (id, file) in enumerate(zip(part.values.index, _files(part), strict=True))
        ],
        columns=["id", "part", "row", "file", "drop", "alone"],
    ).assign(kept=True, superseded=False)
    repeated = rows[rows["id"].duplicated(keep=False)].sort_values("drop", kind="stable")
    seen: list[int] = []
    for _, own in repeated.groupby(["drop", "part"], sort=False):
        earlier = rows.loc[seen].query("kept")
        if len(earlier := earlier[earlier["id"].isin(own["id"])]):
            _settle(rows, own[own["id"].isin(earlier["id"])], earlier, parts, corrections, findings)
        seen += list(own.index)
    return rows


def with_series(clinical: pd.DataFrame, rows: pd.DataFrame, arrivals: Arrivals) -> pd.DataFrame:
    """The clinical table of these `rows`, with what the files say where the sheets say nothing.

    An id that comes again is of the same patient, and each of several files is a run.
    """
    rows = rows.set_axis(clinical.index)
    found = {}
    if (repeated := rows["id"].duplicated(keep=False)).any():
        found["patient"] = rows["id"].map(lambda id: tcga_patient(id) or id).where(repeated)
    if rows["superseded"].any():
        found["superseded"] = rows["superseded"].map({True: "Yes", False: "No"})
    runs = _runs(rows)
    if runs.nunique() > 1:
        dates = {file: date for file in rows["file"].unique() if (date := arrival_of(file, arrivals).date)}
        found["run"] = runs
        if len(dates) == rows["file"].nunique():
            found["run_date"] = rows["file"].map(lambda file: f"{dates[file].astimezone():%Y-%m-%d}")
    given = {name: clinical[name].where(clinical[name].notna(), found[name]) for name in found if name in clinical}
    return clinical.assign(**(found | given))


def _runs(rows: pd.DataFrame) -> pd.Series:
    """A matrix is a run. So are the files of one sample each that lie in one folder, or else that came together."""
    files = rows["file"]
    folders = files.map(lambda file: file.partition("/")[0])
    in_company = (folders != files) & (folders.groupby([folders, rows["drop"]]).transform("size") > 1)
    sources = files.mask(rows["alone"], folders.where(in_company, ""))
    named: dict[tuple[str, int], str] = {}
    for number, (source, drop) in enumerate(dict.fromkeys(zip(sources, rows["drop"], strict=True)), 1):
        choices = (sample_name(re.sub(r"\.(zip|tar|tgz|tar\.gz)$", "", source)), source, f"{source or 'Run'} {number}")
        taken = set(named.values())
        named[source, drop] = next((name for name in choices if name and name not in taken), choices[-1])
    return pd.Series([named[key] for key in zip(sources, rows["drop"], strict=True)], rows.index, dtype=object)


def _settle(
    rows: pd.DataFrame,
    own: pd.DataFrame,
    earlier: pd.DataFrame,
    parts: Sequence[Part],
    corrections: Corrections,
    findings: Findings,
) -> None:
    """Mark in `rows` what becomes of the samples of a later file, `own`, and of the `earlier` ones with their ids."""
    file, before = own["file"].iloc[0], some(earlier["file"].unique(), 2)
    answer = of_file(corrections.repeats, file)
    if answer is not None and answer not in ANSWERS:
        raise InputError(f"'{answer}' does not say what the repeats of {file} are. Give one of {some(ANSWERS)}.")
    came_together = own["drop"].iloc[0] == earlier["drop"].max()
    if answer is None and came_together:
        text = f"{file} has {counted(len(own), 'sample id')} of {before}, and both are kept. Does it replace them?"
        findings.ask(Question(text, "repeats", ANSWERS, file))
        return
    copies = _copies(own, earlier, parts)
    changed = own.drop(index=copies)
    if len(changed) and answer is None:
        text = (
            f"{some(own['file'].unique(), 1)} has other values for {counted(len(changed), 'sample')} of {before} "
            f"({some(changed['id'], 3)}). Does it replace them?"
        )
        findings.ask(Question(text, "repeats", ANSWERS, file, blocking=True))
    if len(changed) and answer in (None, Repeat.REPLACE):
        rows.loc[earlier.index, "kept"] = False
        if answer:
            findings.note(f"{file} replaces {counted(len(earlier), 'sample')} of {before}.")
        return
    if copies:
        rows.loc[copies, "kept"] = False
        findings.note(f"{file} repeats {counted(len(copies), 'sample')} of {before} unchanged. Each counts once.")
    if len(changed) and answer == Repeat.SUPERSEDE:
        rows.loc[earlier.index[earlier["id"].isin(changed["id"])], "superseded"] = True
        findings.note(
            f"{file} supersedes the first attempt at {some(changed['id'], 20)}, which is kept and not counted."
        )


def _copies(own: pd.DataFrame, earlier: pd.DataFrame, parts: Sequence[Part]) -> list[int]:
    """The rows of `own` that have the very genes and values of an earlier one, as in an export that grows each week."""
    ours, copies = parts[own["part"].iloc[0]].values, []
    for number, pairs in own.reset_index().merge(earlier, on="id", suffixes=("", "_earlier")).groupby("part_earlier"):
        theirs = parts[number].values
        if ours.columns.equals(theirs.columns):
            first, second = ours.to_numpy(), theirs.to_numpy()
            positions = zip(pairs["index"], pairs["row"], pairs["row_earlier"], strict=True)
            copies += [index for index, row, other in positions if np.array_equal(first[row], second[other], True)]
    return list(dict.fromkeys(copies))


def _files(part: Part) -> list[str]:
    return [file for file, samples in part.tables.items() for _ in range(samples)]


def _id(id: str, file: str, part: Part, arrivals: Arrivals) -> str:
    """A sample that is named after its file does not take the number that the store gave the file."""
    number = NUMBERED.search(file) if file in arrivals and part.tables[file] == 1 else None
    return id.replace(number[0], "") if number else id
