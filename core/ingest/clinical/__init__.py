"""Clinical tables to the fields of `Cohort.clinical`. A column that is no field keeps its heading and its values."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from subtype_explorer.errors import InputError
from subtype_explorer.fields import CLINICAL_COLUMNS
from subtype_explorer.ingest.cells import PATIENT_HEADING
from subtype_explorer.ingest.clinical import follow_up, receptors, tumour
from subtype_explorer.ingest.clinical.coding import Coding, Field
from subtype_explorer.ingest.clinical.reader import DECIMAL, Reader, coding_key, describe
from subtype_explorer.ingest.clinical.sheet import Typed, belongs_to, line_up
from subtype_explorer.ingest.corrections import Corrections
from subtype_explorer.ingest.findings import FieldReading, Findings, counted, some
from subtype_explorer.ingest.table import Table
from subtype_explorer.methods.cutoffs import her2_status

__all__ = ["FIELD_NAMES", "belongs_to", "coding_key", "names_a_field", "read_clinical"]

PATIENT = Field("patient", (PATIENT_HEADING.pattern,), {"": Coding("", lambda cell: {})})
PLAIN_FIELDS = (*tumour.FIELDS, *receptors.FIELDS, *follow_up.DATE_FIELDS, *follow_up.SPANS)
FIELD_NAMES = tuple(field.name for field in (PATIENT, *PLAIN_FIELDS, *follow_up.endpoint_fields(())))
TELLING_FIELDS = (*tumour.FIELDS, *receptors.FIELDS, *follow_up.endpoint_fields(()))
TELLING_HEADING = re.compile(
    "|".join(
        [follow_up.ANY_TIME, follow_up.ANY_EVENT]
        + [pattern for field in TELLING_FIELDS for pattern in (field.name, *field.headings)]
    )
)
AS_TYPED = " (as typed)"


def names_a_field(key: str) -> bool:
    """Whether a heading marks its table as clinical. One letter may as well be a sample, and PGR is a gene."""
    return len(key) > 1 and key not in ("pgr", "erbb2", "mib1") and TELLING_HEADING.fullmatch(key) is not None


def read_clinical(
    tables: list[Table], samples: list[str], corrections: Corrections, findings: Findings
) -> pd.DataFrame:
    """One row for each of `samples`, by position."""
    columns = line_up(tables, samples, corrections.columns.get("sample"), findings)
    fields = (*PLAIN_FIELDS, *follow_up.endpoint_fields(column.key for column in columns))
    _refuse_unknown_fields(corrections, ["sample", PATIENT.name, *(field.name for field in fields)])
    findings.clinical_columns = [column.heading for column in columns]
    reader = Reader(columns, corrections, findings)
    _read_patients(reader)
    for field in fields:
        reader.read(field)
    _read_unnamed_endpoint(reader, {field.name: field for field in fields[len(PLAIN_FIELDS) :]})
    _derive(reader, len(samples))

    kept = [*CLINICAL_COLUMNS, *(field.name for field in fields[len(PLAIN_FIELDS) :])]
    table = {name: reader.values[name] for name in kept if name in reader.values}
    reserved = {"sample", *kept}
    for column in columns:
        if column.heading not in reader.spent and any(column.of_samples):
            table[_free_name(column, reserved)] = reader.as_typed(column)
    return pd.DataFrame(table, index=range(len(samples)))


def _refuse_unknown_fields(corrections: Corrections, names: list[str]) -> None:
    if unknown := {*corrections.columns, *corrections.codings} - {*names, follow_up.DATES, DECIMAL}:
        raise InputError(f"'{min(unknown)}' is not a clinical field. The fields: {some(names, len(names))}.")


def _read_patients(reader: Reader) -> None:
    if column := reader.column_for(PATIENT):
        patients = pd.Series(column.of_samples, dtype=object).where(column.of_samples != "")
        reader.fill("patient", patients)
        reader.taken.add(column.heading)
        reader.spent.add(column.heading)
        reader.findings.fields.append(
            FieldReading("patient", column.heading, f"{counted(patients.nunique(), 'patient')}.")
        )


def _read_unnamed_endpoint(reader: Reader, fields: dict[str, Field]) -> None:
    """A bare "time" or "status" completes the one endpoint that lacks it, unless the status's words name another."""
    bare = {"days": follow_up.ANY_TIME, "event": follow_up.ANY_EVENT}
    columns = {
        half: reader.column_for(replace(fields[f"os_{half}"], name=half, headings=(heading,)))
        or reader.column_for(replace(fields[f"rfs_{half}"], name=half, headings=(heading,)))
        for half, heading in bare.items()
    }
    spoken = follow_up.endpoint_spoken_of(columns["event"].filled) if columns["event"] else None
    for half, other in (("event", "days"), ("days", "event")):
        if not (column := columns[half]):
            continue
        placed = {reading.field for reading in reader.findings.fields}
        settled = placed | set(reader.corrections.columns)
        lacking = [name for name in fields if name.endswith(half) and name not in settled]
        names = [name for name in lacking if name.removesuffix(half) + other in placed]
        if spoken == "rfs":
            names = [name for name in names if not name.startswith(("os_", "dss_"))]
        if not names or spoken == "os" or all(columns.values()):
            names = [name for name in lacking if name == f"{spoken or 'os'}_{half}"]
        if len(names) == 1:
            reader.read(replace(fields[names[0]], headings=(bare[half],)))
        elif names:
            reader.findings.note(
                f"Column '{column.heading}' could be {' or '.join(names)}, and is not used. Choose it as the column of "
                f"one of them, as with --column {names[0]}={column.heading}."
            )


def _derive(reader: Reader, samples: int) -> None:
    """Fill the fields that follow from others."""
    known = pd.DataFrame(reader.values, index=range(samples))
    waiting = {question.key for question in reader.findings.questions}
    if {"os_days", "os_event", "days_to_death"} <= set(known):  # follow-up may have ended before the death
        died_later = (known["os_event"] == 1) & (known["days_to_death"] > known["os_days"] + 1)
        known["os_days"] = reader.values["os_days"] = known["os_days"].mask(died_later, known["days_to_death"])
    timed = follow_up.from_dates(known, pd.DataFrame(reader.garbled, index=known.index))
    derived = {name: ("dates", values) for name, values in timed.items()}
    if "positive_nodes" in known:
        groups = pd.cut(known["positive_nodes"], [0, 1, 4, np.inf], right=False, labels=["0", "1-3", "4+"])
        derived["node_group"] = "the number of nodes", groups.astype(object)
        _reopen(reader, "node_group", "Positive", known["positive_nodes"] > 0)
    tests = known.reindex(columns=["her2_ish", "her2_ihc"]).astype(object)
    her2 = her2_status(tests).map({1.0: "Positive", 0.0: "Negative"}).astype(object)
    her2 = her2.mask(her2.isna() & tests.notna().any(axis=1), "Equivocal")
    derived["her2"] = "ISH, or else the IHC score", her2
    _reopen(reader, "her2", "Equivocal", her2.notna())

    for name, (source, values) in derived.items():
        gaps = values.where(reader.values[name].isna()) if name in reader.values else values
        if gaps.notna().any() and name not in waiting and reader.corrections.columns.get(name) != "":
            reader.fill(name, values)
            summary = f"Where missing, from {source}. " if name in known else f"From {source}. "
            reader.findings.fields.append(FieldReading(name, "", summary + describe(name, gaps), derived=True))


def _reopen(reader: Reader, name: str, vague: str, known_better: pd.Series) -> None:
    if name in reader.values:
        reader.values[name] = reader.values[name].mask(known_better & (reader.values[name] == vague))


def _free_name(column: Typed, reserved: set[str]) -> str:
    """Only what has been read as a field may bear its name."""
    return column.heading + AS_TYPED if column.heading.casefold() in reserved else column.heading
