"""The records by which a clinical field says how it is found and read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# What one cell says, by field: empty if it says that the value is unknown, None if it is not understood.
# Cells arrive in lower case, with numbers in their plain form.
Said = Mapping[str, str | float] | None
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?")
UNKNOWN_CODES = (-99, -9, -1, 9, 88, 99, 999)
ENOUGH = 10  # values from which a column's range says something about its coding


@dataclass(frozen=True)
class Coding:
    label: str
    read: Callable[[str], Said]


@dataclass(frozen=True)
class Evidence:
    """What a coding is guessed from."""

    heading: str  # as `heading_key` gives it
    cells: list[str]

    @cached_property
    def numbers(self) -> np.ndarray:
        """The cells that are bare numbers."""
        return np.array([value for cell in self.cells if (value := number(cell)) is not None])

    def only(self, *allowed: float) -> bool:
        return bool(np.isin(self.numbers, allowed).all())

    def says(self, words: str) -> bool:
        return re.search(rf"(?<![a-z])({words})(?![a-z])", self.heading) is not None


@dataclass(frozen=True)
class Field:
    name: str
    headings: tuple[str, ...]  # patterns, best first; the field's own name comes before them all
    codings: Mapping[str, Coding]
    guess: Callable[[Evidence], str] | None = None  # a coding, or several with | between them if the user must say
    verbatim: bool = False  # its values are the column's own text

    def plausible(self, seen: Evidence) -> list[str]:
        return self.guess(seen).split("|") if self.guess else list(self.codings)[:1]


def text_field(name: str, *headings: str) -> Field:
    return Field(name, headings, {"": Coding("", lambda cell: {})}, verbatim=True)


def number(cell: str) -> float | None:
    return float(cell) if PLAIN_NUMBER.fullmatch(cell) else None


def by_words(field: str, meanings: Mapping[str, str | float | None]) -> Callable[[str], Said]:
    """A reader from patterns and their values. None stands for a way of saying "unknown"."""

    def read(cell: str) -> Said:
        for pattern, value in meanings.items():
            if re.fullmatch(pattern, cell):
                return {} if value is None else {field: value}
        return None

    return read
