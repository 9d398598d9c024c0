"""Clinical tables to the fields of `Cohort.clinical`. A column that is no field keeps its heading and its values."""

import re

import pandas as pd

from ...cohort import Scale
from ...vocabulary.fields import CLINICAL_COLUMNS
from ..corrections import CONFIRMATIONS, Corrections
from ..findings import Findings, some
from ..table import Table
from . import follow_up, her2, receptors, staging, tumour
from .cells import DECIMAL
from .checks import check
from .choice import read_fields
from .derived import derive
from .reader import Parsed, Reader, coding_key
from .sheet import Typed, line_up

__all__ = ["FIELD_NAMES", "coding_key", "names_a_field", "read_clinical"]

TUMOUR_FIELDS = (*tumour.FIELDS, *staging.FIELDS, *receptors.FIELDS, *her2.FIELDS)
PLAIN_FIELDS = (*tumour.TEXT_FIELDS, *TUMOUR_FIELDS, follow_up.DEATH_CAUSE, *follow_up.DATE_FIELDS, *follow_up.SPANS)
FIELD_NAMES = tuple(field.name for field in (*PLAIN_FIELDS, *follow_up.endpoint_fields(())))
TELLING_FIELDS = (*TUMOUR_FIELDS, *follow_up.endpoint_fields(()))
OF_FOLLOW_UP = re.compile(f"{follow_up.ANY_TIME}|{follow_up.ANY_EVENT}")
AS_TYPED = " (as typed)"


def names_a_field(key: str) -> bool:
    """Whether a heading marks its table as clinical. One letter may as well be a sample, and PGR and HR are genes."""
    if len(key) < 2 or key in ("pgr", "erbb2", "mib1", "hr"):
        return False
    return bool(OF_FOLLOW_UP.fullmatch(key)) or any(field.pattern.fullmatch(key) for field in TELLING_FIELDS)


def read_clinical(
    tables: list[Table],
    samples: list[str],
    corrections: Corrections,
    findings: Findings,
    expression: pd.DataFrame | None = None,
    scale: Scale = Scale.CENTRED,
) -> pd.DataFrame:
    """One row for each of `samples`, by position. The fields are checked against `expression`, which has those rows."""
    if not (tables or corrections.columns or corrections.codings or corrections.meanings or corrections.confirm):
        return pd.DataFrame({}, index=range(len(samples)))
    columns = line_up(tables, samples, corrections, findings)
    endpoints = follow_up.endpoint_fields(column.key for column in columns)
    fields = {field.name: field for field in (*PLAIN_FIELDS, *endpoints)}
    _check_corrections(corrections, ["sample", *fields], findings)
    findings.clinical_columns = [column.heading for column in columns]
    reader = Reader(columns, corrections, findings)
    read_fields(reader, fields)
    check(reader, len(samples), expression, scale)
    values = derive(reader, len(samples))
    findings.unmapped = [column.heading for column in reader.free if any(column.of_samples)]

    kept = [*CLINICAL_COLUMNS, *(field.name for field in endpoints)]
    table = {name: values[name] for name in kept if name in values}
    reserved = {"sample", *kept}
    spent = {parsed.column.heading for parsed in reader.used if _is_spent(parsed, reader)}
    for column in columns:
        if column.heading not in spent and any(column.of_samples):
            table[_free_name(column, reserved)] = reader.as_typed(column)
    return pd.DataFrame(table, index=range(len(samples)))


def _check_corrections(corrections: Corrections, names: list[str], findings: Findings) -> None:
    named = {*corrections.columns, *corrections.codings, *corrections.meanings, *corrections.confirm}
    for unknown in sorted(named - {*names, follow_up.DATES, DECIMAL}):
        findings.pass_over(f"'{unknown}' is not a clinical field. The fields: {some(names, len(names))}.")
    for answer in sorted(set(corrections.confirm.values()) - set(CONFIRMATIONS)):
        findings.pass_over(f"'{answer}' confirms no field. Give {some(CONFIRMATIONS)}.")


def _is_spent(parsed: Parsed, reader: Reader) -> bool:
    """Whether the column says nothing beyond its fields."""
    if parsed.field.verbatim:
        return True
    plain = reader.plain(parsed.column)
    meanings = {plain[cell]: tuple(meaning.items()) for cell in parsed.counts if (meaning := parsed.said[cell])}
    unused = parsed.not_understood or any(staging.OTHER_OCCASION.search(plain[cell]) for cell in parsed.counts)
    return not unused and len(set(meanings.values())) == len(meanings)


def _free_name(column: Typed, reserved: set[str]) -> str:
    """Only what has been read as a field may bear its name."""
    return column.heading + AS_TYPED if column.heading.casefold() in reserved else column.heading
