"""The figures that `subtypes validate` measured. They are kept beside the models, and shown on the Methods page."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import Any

import orjson

from ..methods.catalogue import BY_KEY
from ..models import Models
from .measures import Estimate, Measure

INTRODUCTION = (
    "Accuracy is measured on real tumours; each row says what the model had not seen. A floor is the least that we "
    "accept, and an aim is what we work towards. 'Outside' is a simple method's figure on the same samples or, where "
    "it names a paper, that paper's own figure from other patients. NCN is the nearest-centroid PAM50 call with 100 "
    "ER-balanced reference sets: a label that we derive, so agreement with it is not agreement with a clinical assay. "
    "The models' designs were chosen with these cohorts in view, so a new cohort may do somewhat worse."
)


@dataclass(frozen=True)
class Figures:
    """What one report measured."""

    title: str
    methods: list[str]  # the keys of the methods that the figures are about
    measures: list[Measure]


def tally(measured: Mapping[str, Figures]) -> str:
    floors = [measure for figures in measured.values() for measure in figures.measures if measure.floor is not None]
    missed = [measure.name for measure in floors if measure.misses_floor]
    met = f"{len(floors) - len(missed)} of {len(floors)} floors are met."
    return f"{met} Missed: {'; '.join(missed)}." if missed else met


def write_figures(models: Models, step: str, figures: Figures) -> None:
    path = models.figures_file(step)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(orjson.dumps(figures, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))


def read_figures(models: Models) -> dict[str, Figures]:
    """The stored figures by step: in the order of the methods, then those that are about no one method."""
    found = {}
    for path in sorted(models.folder.glob("validation/*.json")):
        stored = orjson.loads(path.read_bytes())
        found[path.stem] = Figures(stored["title"], stored["methods"], [_measure(row) for row in stored["measures"]])
    order = [step for key in BY_KEY for step, figures in found.items() if key in figures.methods]
    return {step: found[step] for step in [*order, *found]}


def _measure(row: dict[str, Any]) -> Measure:
    numbers: dict[str, Any] = {key: nan if value is None else value for key, value in row.pop("estimate").items()}
    return Measure(**row, estimate=Estimate(**numbers))
