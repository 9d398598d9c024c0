"""What ingest has to tell the user, gathered as it reads."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from subtype_explorer.errors import InputError


class Role(StrEnum):
    EXPRESSION = "expression"
    CLINICAL = "clinical"
    MUTATIONS = "mutations"
    COPY_NUMBER = "copy-number"
    MIRNA = "mirna"
    IGNORE = "ignore"


@dataclass(frozen=True)
class Question:
    """An ambiguity. The answer belongs in `Corrections.<correction>`, under `key` where that is a mapping."""

    text: str
    correction: str
    choices: dict[str, str]  # answer: label
    key: str = ""
    blocking: bool = False  # no call can be trusted until it is answered; otherwise only one clinical field waits

    @property
    def with_option(self) -> str:
        """The question as the command puts it."""
        option = self.correction.replace("_", "-").replace("codings", "coding")
        prefix = f"{self.key}=" if self.key else ""
        return f"{self.text} Answer with --{option} {prefix}{'|'.join(self.choices)}"


@dataclass(frozen=True)
class FileReading:
    name: str  # with the folder, archive or workbook that held it
    role: Role
    detail: str = ""


@dataclass(frozen=True)
class ExpressionReading:
    genes_in: str
    gene_ids: str
    rows: int
    unmatched: int
    unmatched_examples: tuple[str, ...]
    without_length: int  # genes whose counts could not be converted
    units: str
    why: str


@dataclass(frozen=True)
class MatchReading:
    """How one clinical table's rows were paired with the samples."""

    name: str
    id_column: str
    rows: int
    matched: int
    unmatched: tuple[str, ...]


@dataclass(frozen=True)
class FieldReading:
    field: str
    column: str
    summary: str
    coding: str = ""
    codings: dict[str, str] = dataclasses.field(default_factory=dict)  # the alternatives, with their labels
    unknown: tuple[str, ...] = ()
    derived: bool = False  # from other fields, not from a column


@dataclass
class Findings:
    files: list[FileReading] = field(default_factory=list)
    expression: list[ExpressionReading] = field(default_factory=list)  # one for each matrix
    matches: list[MatchReading] = field(default_factory=list)
    without_clinical: list[str] = field(default_factory=list)
    clinical_columns: list[str] = field(default_factory=list)
    fields: list[FieldReading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def ask(self, question: Question) -> None:
        """One answer settles every file, so a question is put once."""
        if all((asked.correction, asked.key) != (question.correction, question.key) for asked in self.questions):
            self.questions.append(question)


def refuse_open_questions(questions: Iterable[Question]) -> None:
    """Raise InputError if the calls hang on one of them."""
    for question in questions:
        if question.blocking:
            raise InputError(question.with_option)


def some(items: Iterable[object], shown: int = 5) -> str:
    """List the first few for a message: "a, b, c and 12 more"."""
    texts = [str(item)[:60] for item in items]
    rest = f" and {len(texts) - shown:,} more" if len(texts) > shown else ""
    return ", ".join(texts[:shown]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
