"""Read a column as a field: by the coding that the user gave or that its cells show, and by what she says of a cell."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...errors import InputError
from ...vocabulary.fields import CLINICAL_COLUMNS
from ..cells import EMPTY
from ..corrections import OTHER_CELLS
from ..findings import CellReading, FieldReading, Question, counted, some
from .cells import Cells, plain_form
from .coding import UNKNOWN, UNKNOWN_CODES, Evidence, Field, Said, number
from .follow_up import DATE_FIELDS, DATES, DAYS, NUMERIC_DATE, date_orders
from .sheet import Typed

MOST_NOT_UNDERSTOOD = 1 / 20  # of a field's filled cells
MOST_OF_THE_RARE = 1 / 4  # of the cells outside the commonest class: few deaths are easily all lost
MOST_LISTED = 40  # distinct values of one column
WAITS = "Waits for your answer."
NUMBERS = ("size_mm", "positive_nodes", "her2_ratio")  # their menus hold classes, but their cells seldom do
CASE_OR_CONTROL = {"0", "1", "yes", "no", "true", "false", "case", "control"}
OPPOSITES: dict[str | float, str | float] = {"Positive": "Negative", "High": "Low", "Yes": "No", "1": "3", 1.0: 0.0}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}


def coding_key(name: str) -> str:
    """The key of `Corrections.codings` that sets a field's coding."""
    return DATES if any(name == field.name for field in DATE_FIELDS) else name


@dataclass(frozen=True)
class Parsed:
    """A column under one coding."""

    field: Field
    column: Typed
    coding: str
    said: Mapping[str, Said]  # by distinct cell

    @cached_property
    def counts(self) -> Counter[str]:
        """Of the samples' filled cells."""
        return Counter(filter(None, self.column.of_samples))

    @cached_property
    def values(self) -> dict[str, pd.Series]:
        """By field: one cell may give several, as "pT2 N0" does."""
        meanings = {cell: meaning for cell in self.counts if (meaning := self.said[cell])}
        cells = pd.Series(self.column.of_samples)
        return {
            name: cells.map({cell: meaning[name] for cell, meaning in meanings.items() if name in meaning})
            for name in dict.fromkeys(name for meaning in meanings.values() for name in meaning)
        }

    @cached_property
    def not_understood(self) -> list[str]:
        return [cell for cell, _ in self.counts.most_common() if self.said[cell] is None]

    @cached_property
    def lost(self) -> int:
        """The cells that were not understood, other than the usual codes for "unknown", such as 999."""
        return sum(self.counts[cell] for cell in self.not_understood if number(cell) not in UNKNOWN_CODES)

    @cached_property
    def understood(self) -> int:
        return sum(count for cell, count in self.counts.items() if self.said[cell])

    @property
    def is_whole(self) -> bool:
        """Cells are seldom lost at random, so that the rest would give a biased picture."""
        if self.lost > MOST_NOT_UNDERSTOOD * self.counts.total():
            return False
        classes = self.values[self.field.name].value_counts() if self.field.name in self.values else []
        rare = self.lost + self.understood - max(classes, default=0)
        return self.lost < 2 or self.lost <= MOST_OF_THE_RARE * rare

    @cached_property
    def fits(self) -> bool:
        """Whether most of the sheet's cells are understood, and some say something."""
        filled = self.column.filled
        understood = sum(self.said[cell] is not None for cell in filled)
        return understood > len(filled) / 2 and any(self.said.values())

    @property
    def can_be_reversed(self) -> bool:
        """Whether the column gives its field alone, and that has two poles."""
        has_poles = len(self.field.menu) <= 4 or self.field.name == "her2"
        given = {value for meaning in self.said.values() for value in (meaning or {}).values()}
        return has_poles and list(self.values) == [self.field.name] and given <= {*OPPOSITES, "Equivocal", "2"}

    def reversed(self) -> "Parsed":
        said = {
            cell: meaning and {name: OPPOSITES.get(value, value) for name, value in meaning.items()}
            for cell, meaning in self.said.items()
        }
        return replace(self, said=said)


@dataclass
class Reader(Cells):
    used: list[Parsed] = field(default_factory=list)  # where two give a sample a value, the first counts
    taken: set[str] = field(default_factory=set)  # the headings that a field has claimed
    waiting: set[str] = field(default_factory=set)  # fields
    misplaced: set[str] = field(default_factory=set)  # the fields whose stated column is not there
    _readings: dict[tuple[str, str], list[Parsed]] = field(default_factory=dict)
    _parsed: dict[tuple[str, str, str], Parsed] = field(default_factory=dict)

    @property
    def free(self) -> list[Typed]:
        """The columns that no field has claimed."""
        claimed = self.taken | {heading.casefold() for heading in self.corrections.columns.values()}
        return [
            each for each in self.columns if each.key and claimed.isdisjoint([each.heading, each.heading.casefold()])
        ]

    def values(self) -> dict[str, pd.Series]:
        """By field. One that waits stays empty, whatever another column says of it in passing."""
        values: dict[str, pd.Series] = {}
        for parsed in self.used:
            for name in (name for name in parsed.values if name not in self.waiting):
                fill(values, name, parsed.values[name])
        return values

    def readings(self, field: Field, column: Typed) -> list[Parsed]:
        """The column under each coding that its heading and cells allow. More than one means that the user must say."""
        if (field.name, column.heading) not in self._readings:
            self._readings[field.name, column.heading] = self._plausible(field, column)
        return self._readings[field.name, column.heading]

    def _plausible(self, field: Field, column: Typed) -> list[Parsed]:
        if field in DATE_FIELDS:
            codings = date_orders(self._dates, set(column.filled))
        else:
            plain, stated = self.plain(column), self._stated_meanings(field)
            cells = [plain[cell] for cell in column.filled if plain[cell] not in stated]
            codings = field.plausible(Evidence(column.key, cells, column.keys[1]))
        first, *others = (self.parse(field, column, coding) for coding in codings)
        return [first, *others] if any(other.said != first.said for other in others) else [first]

    @cached_property
    def _dates(self) -> list[str]:
        return [cell for column in self.columns for cell in set(column.filled) if NUMERIC_DATE.fullmatch(cell)]

    def fits(self, field: Field, column: Typed) -> bool:
        if field.name == "patient":  # "Case" may also tell cases from controls
            return not set(self.plain(column).values()) <= CASE_OR_CONTROL
        return field.verbatim or any(parsed.fits for parsed in self.readings(field, column))

    def parse(self, field: Field, column: Typed, coding: str) -> Parsed:
        key = (field.name, column.heading, coding)
        if key not in self._parsed:
            self._parsed[key] = Parsed(field, column, coding, self._said(field, column, coding))
        return self._parsed[key]

    def _said(self, field: Field, column: Typed, coding: str) -> dict[str, Said]:
        plain, read = self.plain(column), field.codings[coding].read
        if field.verbatim:
            nobody = {cell for cell in plain if field.name == "patient" and not re.search(r"\w", cell)}  # as a dash
            return {cell: {} if cell in nobody else {field.name: cell} for cell in plain}
        said = {cell: read(text) for cell, text in plain.items()}
        said |= {cell: {} for cell in plain if said[cell] is None and cell in EMPTY}
        said |= _dashes(said, plain)
        stated = self._stated_meanings(field)
        menu = {name.casefold(): meaning for name, meaning in field.menu.items()}
        for cell in plain if stated else ():
            if answer := _answer(stated, cell, said[cell]):
                said[cell] = menu[answer] if answer in menu else read(plain_form(answer))
        return said

    def stated_meaning(self, parsed: Parsed, cell: str) -> str:
        """What the user has said of a cell, in lower case; or nothing."""
        if stated := self._stated_meanings(parsed.field):
            return _answer(stated, cell, parsed.field.codings[parsed.coding].read(self.plain(parsed.column)[cell]))
        return ""

    def _stated_meanings(self, field: Field) -> dict[str, str]:
        return {plain_form(cell): answer for cell, answer in self.corrections.meanings.get(field.name, {}).items()}

    def read(self, field: Field, column: Typed, takes_coding: bool = True) -> None:
        """Use the column, or ask what is needed first. `takes_coding` is whether a stated coding is meant for it."""
        self.taken.add(column.heading)
        key = coding_key(field.name)
        labels = {name: coding.label for name, coding in field.codings.items() if name and takes_coding}
        stated = self.corrections.codings.get(key) if takes_coding and field.name not in self.misplaced else None
        if stated and stated not in labels:
            raise InputError(f"'{stated}' is not a coding of {key}. Its codings: {some(labels, 9) or 'none'}.")
        parsed, *others = [self.parse(field, column, stated)] if stated else self.readings(field, column)
        if others:
            examples = some(sorted(set(column.filled))[:4])
            text = f"Column '{column.heading}' ({examples}) can be read in more than one way, and is not used yet."
            choices = {each.coding: field.codings[each.coding].label for each in (parsed, *others)}
            self.findings.fields.append(FieldReading(field.name, column.heading, WAITS, "", labels, file=column.file))
            self.withhold(field.name, Question(text, "codings", choices, key))
            return
        self._refuse_strange_meanings(parsed)
        if self.corrections.confirm.get(field.name) == "reverse" and parsed.can_be_reversed:
            parsed = parsed.reversed()
        self.used.append(parsed)
        self.findings.fields.append(self._account(parsed, labels))
        if not parsed.is_whole:
            self.withhold(field.name, _ask_meanings(parsed))

    def withhold(self, name: str, question: Question | None) -> None:
        """Leave a field's columns unused: until the question is answered or, without one, for good."""
        self.used = [parsed for parsed in self.used if parsed.field.name != name]
        summary = WAITS if question else "Left out, as you said."
        fields = self.findings.fields
        fields[:] = [replace(each, summary=summary) if each.field == name else each for each in fields]
        if question:
            self.waiting.add(name)
            self.findings.ask(question)

    def _refuse_strange_meanings(self, parsed: Parsed) -> None:
        field = parsed.field
        menu, read = {name.casefold() for name in field.menu}, field.codings[parsed.coding].read
        for answer in self._stated_meanings(field).values():
            if answer.casefold() not in menu and read(plain_form(answer)) is None:
                self.findings.pass_over(f"'{answer}' is no value of {field.name}. Give {some(field.menu, 12)}.")

    def _account(self, parsed: Parsed, labels: dict[str, str]) -> FieldReading:
        field, column = parsed.field, parsed.column
        summary = " ".join(describe(name, values, name != field.name) for name, values in parsed.values.items())
        matters = any(
            self.parse(field, column, other).said != self.parse(field, column, parsed.coding).said for other in labels
        )
        unit = _unit(field.name)
        converted = f", and converted to {unit}" if unit and parsed.coding in {*DAYS, "cm"} - {unit} else ""
        read_as = f"Read as {field.codings[parsed.coding].label}{converted}. "
        summary = read_as * matters + (summary or "No sample has a value.")
        return FieldReading(
            field.name,
            column.heading,
            summary,
            parsed.coding,
            labels if matters else {},
            tuple(parsed.not_understood),
            file=column.file,
            cells=() if field.verbatim else self._listed(parsed),
            meanings=tuple(field.menu),
        )

    def _listed(self, parsed: Parsed) -> tuple[CellReading, ...]:
        """The values that were not understood, those that the user has explained, and the rest if they are few."""
        stated, menu = self._stated_meanings(parsed.field), parsed.field.menu
        explained = [cell for cell in parsed.counts if self.stated_meaning(parsed, cell)] if stated else []
        are_few = len(parsed.counts) <= MOST_LISTED and len(menu) > 2 and parsed.field.name not in NUMBERS
        rest = [cell for cell, _ in parsed.counts.most_common()] if are_few else []

        def meaning(cell: str) -> str:
            said = parsed.said[cell]
            if said is None:
                return ""
            if not said:
                return stated.get(plain_form(cell), UNKNOWN)
            return next((name for name in menu if menu[name] == said), ", ".join(map(_shown, said.values())))

        cells = dict.fromkeys([*parsed.not_understood[:MOST_LISTED], *explained[:MOST_LISTED], *rest])
        return tuple(CellReading(cell, parsed.counts[cell], meaning(cell)) for cell in cells)


def _dashes(said: Mapping[str, Said], plain: Mapping[str, str]) -> dict[str, Said]:
    """A dash is negative beside a plus, and otherwise missing. If only one class is left, it may be the other."""
    dashes = [cell for cell, text in plain.items() if text == "-" and said[cell]]
    if not dashes or len(plain) == 1 or any(re.search(r"(?<![\d+])\+(?!\d)", text) for text in plain.values()):
        return {}
    classes = {tuple(meaning.items()) for cell, meaning in said.items() if meaning and cell not in dashes}
    return dict.fromkeys(
        dashes, None if len(classes) == 1 and tuple((said[dashes[0]] or {}).items()) not in classes else {}
    )


def _answer(stated: Mapping[str, str], cell: str, said: Said) -> str:
    return stated.get(plain_form(cell), stated.get(OTHER_CELLS, "") if said is None else "").casefold()


def _shown(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _ask_meanings(parsed: Parsed) -> Question:
    listed = some((f"'{cell[:50]}' ({parsed.counts[cell]:,})" for cell in parsed.not_understood), 12)
    text = (
        f"In column '{parsed.column.heading}', {parsed.lost:,} of {counted(parsed.counts.total(), 'filled cell')} "
        f"could not be understood: {listed}. The rest alone could mislead, so {parsed.field.name} is not used yet."
    )
    choices = {name: name for name in parsed.field.menu}
    return Question(text, "meanings", choices, parsed.field.name, cell=parsed.not_understood[0])


def fill(values: dict[str, pd.Series], name: str, more: pd.Series) -> None:
    """Add to a field where it has no value yet."""
    values[name] = values[name].where(values[name].notna(), more) if name in values else more


def _unit(name: str) -> str:
    """That in which a field is kept."""
    return {"age": "years", "size_mm": "mm"}.get(name, "days" if "days" in name else "")


def describe(name: str, values: pd.Series, named: bool = False) -> str:
    """One sentence on a field's values among the samples."""
    if named:
        return f"{CLINICAL_COLUMNS[name].label}: {describe(name, values)}"
    known = values.dropna()
    if name == "patient":
        return f"{counted(known.nunique(), 'patient')}."
    if name.endswith("_event"):
        return f"{counted(int(known.sum()), 'event')}, {(known == 0).sum():,} censored."
    if name.endswith("_date"):
        return f"{counted(len(known), 'date')}."
    if pd.api.types.is_numeric_dtype(known):
        unit = f" {_unit(name)}".rstrip()
        low, median, high = (
            f"{value:,.0f}" if value > 99 else f"{value:.3g}" for value in np.quantile(known, (0, 0.5, 1))
        )
        return f"{low}{unit}." if low == high else f"{len(known):,} values from {low} to {high}{unit}, median {median}."
    counts = Counter(known)
    levels = CLINICAL_COLUMNS[name].levels or sorted(counts)
    return some((f"{level[:50]} ({counts[level]:,})" for level in levels if level in counts), 12) + "."
