"""What ingest has to tell the user, gathered as it reads."""

import dataclasses
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from ..errors import InputError

NOTED_ALIKE = 3


class Role(StrEnum):
    EXPRESSION = "expression"
    CLINICAL = "clinical"
    MUTATIONS = "mutations"
    COPY_NUMBER = "copy-number"
    MIRNA = "mirna"
    ANNOTATION = "annotation"  # the gene of each probe or transcript
    IGNORE = "ignore"


@dataclass(frozen=True)
class Question:
    """An ambiguity. The answer belongs in `Corrections.<correction>`, under `key` where that is a mapping."""

    text: str
    correction: str
    choices: dict[str, str]  # answer: label
    key: str = ""
    blocking: bool = False  # no call can be trusted until it is answered; otherwise only one clinical field waits
    only_file: bool = False  # `key` is the one file that it could be about, so an answer need not name it
    cell: str = ""  # of a question about what cells mean, the commonest of them

    @property
    def puts_calls_in_doubt(self) -> bool:
        """The work goes on without its answer, so it is put before all else."""
        return self.correction == "specimen"

    @property
    def _argument(self) -> str:
        return self.correction.removeprefix("file_").replace("id_columns", "id_column")

    @property
    def with_option(self) -> str:
        """The question as the command puts it."""
        if self.cell:
            one, rest = (shlex.quote(f"{self.key}:{cell}={meaning}") for cell, meaning in self._example.items())
            return f"{self.text} Say what each means ({some(self.choices, 12)}), as in --meaning {one} --meaning {rest}"
        option = self._argument.replace("_", "-").replace("codings", "coding").replace("columns", "column")
        prefix = f"{self.key}=" if self.key and not self.only_file else ""
        return f"{self.text} Answer with --{option} {prefix}{'|'.join(map(shlex.quote, self.choices))}"

    @property
    def _example(self) -> dict[str, str]:
        """The star stands for every other cell that is not understood."""
        return {self.cell if self.cell != "*" else "CELL": "MEANING", "*": "Unknown"}

    @property
    def with_argument(self) -> str:
        """The question as `read` puts it."""
        if self.cell:
            example = {self.key: self._example}
            return f"{self.text} Say what each means ({some(self.choices, 12)}), as in meanings={example}."
        keyed = self.key and not self.only_file
        answers = (f"{self._argument}={ ({self.key: each} if keyed else each)!r}" for each in map(str, self.choices))
        return f"{self.text} Pass {' or '.join(answers)}."


class NotExpression(InputError):
    """A table of something else, of which `kind` says in a few words what. Beside true expression it is left out."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind

    def __str__(self) -> str:
        return str(self.args[1])


class OpenQuestion(InputError):
    """The data can be read in ways that give different calls. `question.choices` holds the likely answers."""

    def __init__(self, question: Question, message: str) -> None:
        super().__init__(question, message)
        self.question = question

    def __str__(self) -> str:
        return str(self.args[1])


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
    name: str = ""  # the key of its corrections: the file's name, or that of the first of like files of one sample each
    files: int = 1
    layer: str = ""  # of AnnData
    layers: tuple[str, ...] = ()


@dataclass(frozen=True)
class MatchReading:
    """How one clinical table's rows were paired with the samples."""

    name: str
    id_column: str
    rows: int
    matched: int
    unmatched: tuple[str, ...]
    columns: tuple[str, ...] = ()  # the table's headings, any of which may be named as its column of ids


@dataclass(frozen=True)
class CellReading:
    """One of a column's distinct values."""

    text: str
    count: int  # of samples
    meaning: str  # empty if it is not understood


@dataclass(frozen=True)
class FieldReading:
    field: str
    column: str
    summary: str
    coding: str = ""
    codings: dict[str, str] = dataclasses.field(default_factory=dict)  # the alternatives, with their labels
    unknown: tuple[str, ...] = ()
    derived: bool = False  # from other fields, not from a column
    file: str = ""
    cells: tuple[CellReading, ...] = ()
    meanings: tuple[str, ...] = ()  # what the user may say that a cell means


@dataclass(frozen=True)
class Suggestion:
    """A column that is likely to be a field. It is used once `Corrections.columns` says so."""

    field: str
    column: str
    summary: str  # some of its values

    @property
    def with_option(self) -> str:
        answer = shlex.quote(f"{self.field}={self.column}")
        return f"Column '{self.column}' ({self.summary}) may be {self.field}. If it is, give --column {answer}"

    @property
    def with_argument(self) -> str:
        answer = {self.field: self.column}
        return f"Column '{self.column}' ({self.summary}) may be {self.field}. If it is, pass columns={answer}."


@dataclass(frozen=True)
class Series:
    """Where each sample's expression came from. With it, a later reading need not open those files again."""

    ids: list[str]  # as typed
    files: list[str]
    sources: list[str]  # the files that held expression, used or not
    of_one_sample: list[str]
    notes: list[str]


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
    suggestions: list[Suggestion] = field(default_factory=list)
    unmapped: list[str] = field(default_factory=list)  # the clinical columns that are no field
    unused_corrections: list[str] = field(default_factory=list)  # why each could not be applied
    series: Series | None = None

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def leave_out(self, file: str, kind: str, problem: str = "") -> None:
        """A file that is of no use. `kind` says in a few words what it is, and `problem` at length what is wrong."""
        self.files.append(FileReading(file, Role.IGNORE, kind))
        alike = sum(each.detail == kind for each in self.files)
        if alike <= NOTED_ALIKE:
            self.note(f"Left out {problem}" if problem else f"{file} was left out: {kind}.")
        else:  # a pipeline's folder holds hundreds
            self.note(f"More files were left out: {kind}.")

    def pass_over(self, problem: str) -> None:
        """A correction that does not fit: a mistake in a command, but in the app the relic of a file that is gone."""
        self.unused_corrections.append(problem)
        self.note(f"A correction was not applied. {problem}")

    def ask(self, question: Question) -> None:
        if all((asked.correction, asked.key) != (question.correction, question.key) for asked in self.questions):
            self.questions.append(question)


def refuse_open_questions(questions: Iterable[Question]) -> None:
    """Raise OpenQuestion if the calls hang on one of them."""
    for question in questions:
        if question.blocking:
            raise OpenQuestion(question, question.with_option)


def some(items: Iterable[object], shown: int = 5) -> str:
    """List the first few for a message: "a, b, c and 12 more"."""
    texts = [str(item)[:60] for item in items]
    rest = f" and {len(texts) - shown:,} more" if len(texts) > shown else ""
    return ", ".join(texts[:shown]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
