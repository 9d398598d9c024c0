"""A variable that the user makes from others: classes merged or renamed, a number cut, or two variables crossed."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from itertools import pairwise, product
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from ..analysis.groups.cuts import class_name
from ..errors import InputError

SETTING = "variables"  # the cohort's setting that holds the definitions, by id
OWN = "@own:"  # followed by the id, which stays when the variable is renamed


class Recipe(BaseModel):
    """What sorts the samples into parts: the classes of `source`, or its intervals, within those of `crossed`."""

    model_config = ConfigDict(frozen=True)

    source: str
    cuts: tuple[float, ...] = ()
    cut_goes_below: bool = False  # whether a value that equals a cut belongs to the lower interval
    crossed: str = ""

    @property
    def sources(self) -> list[str]:
        return [self.source, self.crossed] if self.crossed else [self.source]

    @property
    def intervals(self) -> list[str]:
        ends = [f"{cut:.10g}" for cut in self.cuts]
        if self.cut_goes_below:
            return [f"up to {ends[0]}", *(f"over {low} to {high}" for low, high in pairwise(ends)), f"over {ends[-1]}"]
        inner = (f"{low} to under {high}" for low, high in pairwise(ends))
        return [f"under {ends[0]}", *inner, f"{ends[-1]} or more"]

    def parts(self, sources: Sequence[pd.Series]) -> pd.Series:
        """Each sample's class in each of the `sources`, as a tuple. Missing where any of them is."""
        first, *others = sources
        if self.cuts:
            edges = [-np.inf, *self.cuts, np.inf]
            first = pd.cut(pd.to_numeric(first, "coerce"), edges, self.cut_goes_below, self.intervals)
        named = [values.astype(object).map(class_name, na_action="ignore") for values in (first, *others)]
        parts = pd.Series(list(zip(*named, strict=True)), first.index, dtype=object)
        return parts.where(pd.concat(named, axis=1).notna().all(axis=1))


class Row(BaseModel):
    """The class that one part goes into. Parts of the same name are merged, and a part without one is unknown."""

    model_config = ConfigDict(frozen=True)

    part: tuple[str, ...]
    name: str
    colour: str = Field(pattern=r"^#[0-9a-f]{6}$")


class Definition(Recipe):
    """The classes come in the order of their first `rows`, and have those rows' colours."""

    name: str
    rows: tuple[Row, ...]
    reference: str
    assigned: dict[str, str] | None = None  # each sample's class, where the sources may not be shared

    @property
    def colours(self) -> dict[str, str]:
        """By class, in order."""
        colours: dict[str, str] = {}
        for row in self.rows:
            colours.setdefault(row.name, row.colour)
        return {name: colour for name, colour in colours.items() if name}

    def classes(self, parts: pd.Series) -> pd.Series:
        names = {row.part: row.name for row in self.rows if row.name}
        return pd.Series([names.get(part, np.nan) for part in parts], parts.index, dtype=object)

    def in_words(self, labels: Sequence[str]) -> str:
        """A sentence for a methods paragraph. `labels` are those of the sources."""
        classes = [
            f"{name} ({' or '.join(', '.join(row.part) for row in self.rows if row.name == name)})"
            for name in self.colours
        ]
        return (
            f"{self.name} was made from {' by '.join(labels)}, with the classes {'; '.join(classes)}. "
            f"Other samples were unknown, and the reference was {self.reference}."
        )


def definitions(settings: Mapping[str, Any]) -> dict[str, Definition]:
    """By the variable's key."""
    return {OWN + id: Definition.model_validate(stored) for id, stored in settings.get(SETTING, {}).items()}


def _centile(values: pd.Series, percent: float, goes_below: bool) -> float:
    """The centile in as few digits as leave every value on its side, since the classes are named after it."""
    known = np.sort(values.dropna().to_numpy(float))
    exact = float(np.percentile(known, percent)) if len(known) else math.nan
    side: Literal["left", "right"] = "right" if goes_below else "left"
    for digits, rounding in product(range(3, 11), (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING)):
        short = float(Context(digits, rounding).create_decimal(str(exact)))
        if known.searchsorted(short, side) == known.searchsorted(exact, side):
            return short
    return exact


def read_cuts(typed: str, values: pd.Series | None = None, goes_below: bool = False) -> tuple[float, ...]:
    """Numbers that are set apart by commas, semicolons or spaces, in rising order. "75%" is a centile of `values`."""
    cuts = set()
    for word in re.findall(r"[^\s,;]+", typed.replace("−", "-")):
        try:
            cut = float(word if values is None or word[-1] != "%" else _centile(values, float(word[:-1]), goes_below))
        except ValueError:
            cut = math.nan
        if not math.isfinite(cut):
            raise InputError(f"'{word}' is not a number. Type the values at which to cut, such as 50, 65 or 75%.")
        cuts.add(float(f"{cut:.10g}"))  # as it is named
    return tuple(sorted(cuts))
