"""Find each field's column: by the user's word, by its heading, or by its values. Ask if two columns disagree."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from ..cells import is_word
from ..findings import FieldReading, Question, Suggestion, counted, some
from . import follow_up
from .coding import Field
from .likely import CLUES, Match, match
from .reader import MOST_LISTED, WAITS, Parsed, Reader
from .sheet import Typed

MOST_OFFERED = 3  # for one field
MOST_DIFFERING = 1 / 20  # of the samples that two columns share
# Two sound assays of one receptor differ more often: METABRIC's two columns of ER do in 1 tumour of 18.
MOST_DIFFERING_ASSAYS, MANY_ASSAYS = 1 / 10, 50
ASSAYED = ("er", "pr", "hormone_receptor", "her2")
# Their later headings stand in for the first, as the date of surgery does for that of diagnosis.
WITH_STAND_INS = (*follow_up.DATE_FIELDS, *follow_up.SPANS)
STAND_INS = {
    "pt": ["size_mm"],
    "node_group": ["positive_nodes"],
    "os_days": ["last_contact_date", "days_to_death"],
    "stage": ["pathological_stage"],
}


def read_fields(reader: Reader, fields: Mapping[str, Field]) -> None:
    headed = {
        name: sorted(
            (column for column in reader.columns if field.rank(*column.keys) is not None),
            key=lambda column: (field.rank(*column.keys), field.rank(column.key) is None),
        )
        for name, field in fields.items()
    }
    spoken_for = {column.heading for name in fields for column in headed[name] if reader.fits(fields[name], column)}
    for name, field in fields.items():
        if not _read_stated(reader, field):
            fitting = [column for column in _free(reader, headed[name]) if reader.fits(field, column)]
            _read_best(reader, field, fitting, spoken_for)
    _read_unnamed_endpoint(
        reader, {name: field for name, field in fields.items() if name.endswith(("_days", "_event"))}
    )
    offers = _read_by_values(reader, fields, spoken_for)
    for name, field in fields.items():  # headed as the field, in words that the user has to explain
        strange = [each for each in _free(reader, headed[name]) if each.key == name or _has_classes(field, each)]
        if strange and not _is_settled(reader, name):
            reader.read(field, strange[0])
    best = {column.heading: found for _, column, found in sorted(offers, key=lambda offer: offer[2])}
    reader.findings.suggestions = [
        Suggestion(name, column.heading, some(dict.fromkeys(column.filled), 3))
        for name, column, found in offers
        if column.heading not in reader.taken and found == best[column.heading] and not _is_settled(reader, name)
    ]


def _free(reader: Reader, columns: list[Typed]) -> list[Typed]:
    free = {column.heading for column in reader.free} if columns else set()
    return [column for column in columns if column.heading in free]


def _has_classes(field: Field, column: Typed) -> bool:
    distinct = set(column.filled)
    return len(field.menu) > 2 and len(distinct) <= MOST_LISTED and any(map(is_word, distinct))


def _is_settled(reader: Reader, name: str) -> bool:
    given = (given for parsed in reader.used for given in parsed.values)
    placed = {*given, *reader.corrections.columns, *(each.field for each in reader.findings.fields)}
    return not placed.isdisjoint([name, *STAND_INS.get(name, ())])


def _read_stated(reader: Reader, field: Field) -> bool:
    """Whether the user has named the field's column, or said that it has none."""
    stated = reader.corrections.columns.get(field.name)
    if not stated:
        return stated is not None
    found = [column for column in reader.columns if column.heading.casefold() == stated.casefold()]
    if found:
        reader.read(field, next((column for column in found if column.heading == stated), found[0]))
    else:
        headings = some((column.heading for column in reader.columns), 12) or "none"
        reader.findings.pass_over(f"No clinical column with values is headed '{stated}'. The columns: {headings}.")
        reader.misplaced.add(field.name)
    return bool(found)


def _read_best(reader: Reader, field: Field, columns: list[Typed], spoken_for: set[str]) -> None:
    """`columns` fit the field, the best headed first. That of a later upload counts wherever it has a value."""
    if not columns:
        return
    latest_first = sorted(columns, key=lambda column: -column.arrival)
    uploads = [list(group) for _, group in groupby(latest_first, lambda column: column.arrival)]
    if field.verbatim or field in WITH_STAND_INS:
        chosen = [upload[0] for upload in uploads]
    else:
        others = [
            column for column in reader.free if column.heading not in spoken_for and _is_rival(reader, field, column)
        ]
        chosen = []
        for upload in uploads:
            listed = {column.heading for column in upload}
            rivals = [each for each in others if each.arrival == upload[0].arrival and each.heading not in listed]
            if not (agreeing := _agreeing(reader, field, upload, rivals)):
                return
            chosen += agreeing
    ambiguous = [column for column in chosen if len(reader.readings(field, column)) > 1]
    coded = {column.heading for column in ambiguous or [min(chosen, key=lambda column: column.arrival)]}
    for column in chosen:
        reader.read(field, column, takes_coding=column.heading in coded)


def _is_rival(reader: Reader, field: Field, column: Typed) -> bool:
    """Many numbers are headed "age" or "size", and many events "death": there a word of the heading is not enough."""
    is_class = field.meanings is None or field.name == "her2"
    enough = Match.HEADING if is_class and len(field.menu) > 2 else Match.PROOF
    return field.name in CLUES and match(reader, field, column) >= enough


def _agreeing(reader: Reader, field: Field, columns: list[Typed], rivals: list[Typed]) -> list[Typed]:
    """The column to read, and any that has other samples. None if two disagree, in which case the user is asked."""
    readings = [
        sorted(reader.readings(field, column), key=lambda parsed: not parsed.is_whole) for column in (*columns, *rivals)
    ]
    first = readings[0]
    clear = (each for each in readings[: len(columns)] if len(each) == 1 and each[0].is_whole)
    leader = next((each for each in clear if each is first or each[0].understood >= first[0].understood), first)
    chosen, disputes = [leader[0].column], {}
    for other in (each for each in readings if each is not leader and each[0].is_whole):
        if len(other) > 1 and [each.coding for each in other] != [each.coding for each in leader]:
            continue  # it would have to be asked about before it could be compared
        differing, shared = min(_differences(each, other[0]) for each in (leader[:1] if len(other) > 1 else leader))
        is_assay = field.name in ASSAYED and shared >= MANY_ASSAYS
        if differing > shared * (MOST_DIFFERING_ASSAYS if is_assay else MOST_DIFFERING):
            disputes[other[0].column.heading] = f"{differing:,} of {counted(shared, 'sample')}"
        elif not shared and len(other) == 1 and any(other[0].column is column for column in columns):
            chosen.append(other[0].column)
        elif differing:
            reader.findings.note(
                f"'{chosen[0].heading}' is read as {field.name}. '{other[0].column.heading}' differs from it in "
                f"{differing:,} of {counted(shared, 'sample')}."
            )
    if not disputes:
        return chosen
    headings = [chosen[0].heading, *disputes]
    against = "; ".join(f"from '{heading}' in {count}" for heading, count in disputes.items())
    text = f"Several columns could be {field.name}, and none is used yet: '{headings[0]}' differs {against}."
    reader.taken.update(headings)
    reader.findings.fields.append(FieldReading(field.name, "", WAITS, file=chosen[0].file))
    reader.withhold(field.name, Question(text, "columns", {heading: heading for heading in headings}, field.name))
    return []


def _differences(first: Parsed, second: Parsed) -> tuple[int, int]:
    """In how many samples two columns contradict each other, and in how many they could."""
    differing = shared = np.zeros(len(first.column.rows), bool)
    for name in first.values.keys() & second.values.keys():
        one, other = first.values[name], second.values[name]
        both = (one.notna() & other.notna() & (one != "Equivocal") & (other != "Equivocal")).to_numpy()
        shared, differing = shared | both, differing | (both & ~_alike(name, one, other))
    return int(differing.sum()), int(shared.sum())


def _alike(name: str, one: pd.Series, other: pd.Series) -> np.ndarray:
    """A rounded number is like the exact one, T1 like T1c, and node-positive like any number of nodes."""
    if name == "node_group":
        return (
            (one == other) | (((one == "Positive") | (other == "Positive")) & (one != "0") & (other != "0"))
        ).to_numpy()
    if name == "pt":
        return (one.str[:2] == other.str[:2]).to_numpy()
    if pd.api.types.is_numeric_dtype(one):
        return np.isclose(one, other, rtol=0.1, atol=follow_up.DAYS["months"] if name.endswith("_days") else 0)
    return (one == other).to_numpy()


def _read_by_values(
    reader: Reader, fields: Mapping[str, Field], spoken_for: set[str]
) -> list[tuple[str, Typed, Match]]:
    """A field that lacks a column takes the one whose values prove it. Returns the others that would fit."""
    offers = []
    for name in CLUES:
        if _is_settled(reader, name):
            continue
        # A vital status may tell the cause as well.
        columns = [each for each in reader.columns if each.key] if name == "death_cause" else reader.free
        found = {column.heading: match(reader, fields[name], column) for column in columns}
        likely = sorted((column for column in columns if found[column.heading]), key=lambda each: -found[each.heading])
        if proven := [column for column in likely if found[column.heading] >= Match.PROOF]:
            _read_best(reader, fields[name], proven, spoken_for)
        else:
            offers += [(name, column, found[column.heading]) for column in likely[:MOST_OFFERED]]
    return offers


def _read_unnamed_endpoint(reader: Reader, fields: dict[str, Field]) -> None:
    """A bare "time" or "status" completes the one endpoint that lacks it, unless the status's words name another."""

    def bare(half: str, heading: str) -> tuple[Typed | None, bool]:
        """The column, and whether its cells fit."""
        headed = replace(fields[f"os_{half}"], name=half, headings=(heading,))
        columns = [column for column in reader.free if headed.rank(*column.keys) is not None]
        fitting = [each for each in columns if any(reader.fits(fields[f"{key}_{half}"], each) for key in ("os", "rfs"))]
        return next(iter(fitting or [each for each in columns if _has_classes(headed, each)]), None), bool(fitting)

    found = {"days": bare("days", follow_up.ANY_TIME), "event": bare("event", follow_up.ANY_EVENT)}
    status = found["event"][0]
    spoken = follow_up.endpoint_spoken_of(status.filled) if status else None
    are_a_pair = all(column for column, _ in found.values())
    for half, other in (("event", "days"), ("days", "event")):
        column, fits = found[half]
        if not column:
            continue
        placed = {reading.field for reading in reader.findings.fields}
        settled = placed | set(reader.corrections.columns)
        lacking = [name for name in fields if name.endswith(half) and name not in settled]
        names = [name for name in lacking if name.removesuffix(half) + other in placed]
        if spoken == "rfs":
            names = [name for name in names if not name.startswith(("os_", "dss_"))]
        if (fits and (not names or spoken == "os")) or are_a_pair:
            names = [name for name in lacking if name == f"{spoken or 'os'}_{half}"]
        if len(names) == 1:
            reader.read(fields[names[0]], column)
        elif names:
            reader.findings.note(
                f"Column '{column.heading}' could be {' or '.join(names)}, and is not used. Choose it as the column of "
                f"one of them, as with --column {names[0]}={column.heading}."
            )
