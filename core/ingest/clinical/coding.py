"""The records by which a clinical field says how it is found and read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...vocabulary.fields import CLINICAL_COLUMNS

# What one cell says, by field: empty if it says that the value is unknown, None if it is not understood.
# Cells arrive in lower case, with numbers in their plain form.
Meaning = Mapping[str, str | float]
Said = Meaning | None
UNKNOWN = "Unknown"  # what the user may say of any cell
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?")
UNKNOWN_CODES = (-999, -99, -9, -1, 9, 88, 99, 888, 999, 9999)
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
    alias: str = ""  # a second name of the column, such as its label in SPSS

    @cached_property
    def numbers(self) -> np.ndarray:
        """The cells that are bare numbers."""
        values = {cell: number(cell) for cell in self.distinct}
        return np.array([value for cell in self.cells if (value := values[cell]) is not None])

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells)

    def only(self, *allowed: float) -> bool:
        return bool(np.isin(self.numbers, allowed).all())

    def says(self, words: str) -> bool:
        return re.search(rf"(?<![a-z])({words})(?![a-z])", f"{self.heading} {self.alias}") is not None


@dataclass(frozen=True)
class Field:
    name: str
    headings: tuple[str, ...]  # patterns, best first; the field's own name comes before them all
    codings: Mapping[str, Coding]
    guess: Callable[[Evidence], str] | None = None  # a coding, or several with | between them if the user must say
    verbatim: bool = False  # its values are the column's own text
    meanings: Mapping[str, Meaning] | None = None  # what the user may say that a cell means, if not the field's classes

    @cached_property
    def menu(self) -> dict[str, Meaning]:
        return {**(classes_of(self.name) if self.meanings is None else self.meanings), UNKNOWN: {}}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Of its name and its headings. The first that fits is the match's last group, which is named by its place."""
        headings = (re.escape(self.name), *self.headings)
        return re.compile("|".join(f"(?P<_{place}>{each})" for place, each in enumerate(headings)))

    def rank(self, *keys: str) -> int | None:
        """How well a column is headed for this field, from 0 for its very name; None if it is not."""
        places = [int(found.lastgroup[1:]) for found in map(self.pattern.fullmatch, keys) if found and found.lastgroup]
        return min(places, default=None)

    def plausible(self, seen: Evidence) -> list[str]:
        return self.guess(seen).split("|") if self.guess else list(self.codings)[:1]


def classes_of(name: str) -> dict[str, Meaning]:
    levels = CLINICAL_COLUMNS[name].levels if name in CLINICAL_COLUMNS else ()
    return {level: {name: level} for level in levels}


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
