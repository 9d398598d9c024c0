"""Everything that the Check page shows, in a form that can be stored as JSON."""

from dataclasses import dataclass

from pydantic import BaseModel

from subtype_explorer.cohort import Cohort, Scale
from subtype_explorer.ingest.findings import ExpressionReading, FieldReading, FileReading, MatchReading, Question


class Reading(BaseModel, frozen=True):
    samples: int
    genes: int
    scale: Scale
    files: tuple[FileReading, ...]
    expression: tuple[ExpressionReading, ...]
    matches: tuple[MatchReading, ...]
    without_clinical: tuple[str, ...]
    clinical_columns: tuple[str, ...]
    fields: tuple[FieldReading, ...]
    notes: tuple[str, ...]
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Ingested:
    cohort: Cohort
    reading: Reading
