"""Measure each method that centres on the cohort at the edges of its demands, and beyond them. Nothing is trained."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..methods.catalogue import DECLARED
from ..methods.inputs import Inputs
from ..methods.method import ER_POSITIVE, HER2_POSITIVE, PROLIFERATIVE, Demands, Method
from ..methods.peers.taxonomies import CLAUDIN_CLASSES
from ..methods.population import OnCohort, Population, Unsuited, gene_values
from ..methods.runner import classify
from ..training.cohorts import TCGA
from ..training.pathology import pathology
from ..training.references import References
from .measure import Estimate, Measure, Report, percentage, share

SIZE = 150  # of a cohort whose make-up is varied
CALLS = 1500  # for each figure
FEW = 10
CALLERS = [method for method in DECLARED if method.demands and method.columns[0].levels]

Draw = Callable[[np.random.Generator], np.ndarray]  # the rows of one cohort


def with_pathology(references: References, name: str) -> Cohort:
    """The tumours with their pathology under the names that methods read."""
    return replace(references.tumours(name), clinical=pathology(references, name))


def validate(references: References) -> list[Measure]:
    tcga = with_pathology(references, TCGA)
    inputs = Inputs(tcga, references.models, classify(tcga, "markers", references.models).table)
    return [_measure(method, inputs) for method in CALLERS]


def _measure(method: Method, inputs: Inputs) -> Measure:
    run = method.run
    assert isinstance(run, OnCohort)
    values = gene_values(inputs.cohort, method.genes(inputs.models))
    population = run.population(inputs, values)

    def calls(rows: np.ndarray, kept_genes: np.ndarray | bool = True) -> np.ndarray:
        part = replace(population, **{name: own[rows] for name, own in vars(population).items() if name != "predicted"})
        with suppress(Unsuited):
            return (
                run.compute(np.where(kept_genes, values[rows], np.nan), part, inputs.models)
                .table[method.key]
                .to_numpy()
            )
        return np.full(len(rows), np.nan)

    everyone = np.arange(len(values))
    whole = calls(everyone)

    def kept(draw: Draw, coverage: float = 1) -> Estimate | None:
        """Claudin-low is so rare that only the tumours which either call so are counted."""
        random, same, drawn = np.random.default_rng(0), [], 0
        while drawn < CALLS * (10 if method.key == "claudin_low" else 1):
            rows, genes = draw(random), random.permutation(values.shape[1]) < coverage * values.shape[1]
            new, old = calls(rows, genes), whole[rows]
            same.append((new == old)[pd.notna(new) & ((new != CLAUDIN_CLASSES[1]) | (old != CLAUDIN_CLASSES[1]))])
            drawn += len(rows)
        return share(hits) if len(hits := np.concatenate(same)) else None

    inside = {words: kept(draw) for words, draw in _edges(run.demands, population)}
    inside[f"{method.min_coverage:.0%} of its genes"] = kept(partial(_of_size, len(values), SIZE), method.min_coverage)
    beyond = {words: kept(draw) for words, draw in _extremes(population)}
    (edge, worst), (extreme, unchecked) = (_lowest(figures) for figures in (inside, beyond))
    return percentage(
        f"{method.name}: calls kept at the worst of its limits",
        f"Drawn from TCGA, against the call in all of it. Worst with {edge}. Unchecked, it would "
        f"keep {unchecked.value:.0%} with {extreme}",
        worst,
        floor=0.75,
    )


def _lowest(figures: dict[str, Estimate | None]) -> tuple[str, Estimate]:
    return min(((words, figure) for words, figure in figures.items() if figure), key=lambda pair: pair[1].value)


def _edges(demands: Demands, population: Population) -> Iterator[tuple[str, Draw]]:
    yield f"{demands.tumours} tumours", partial(_of_size, len(population.er), demands.tumours)
    for words, shares in demands.make_up.items():
        for part in shares:
            yield f"{part:.0%} {words}", partial(_of_make_up, population, words, part)


def _extremes(population: Population) -> Iterator[tuple[str, Draw]]:
    yield f"{FEW} tumours", partial(_of_size, len(population.er), FEW)
    for words in (ER_POSITIVE, HER2_POSITIVE, PROLIFERATIVE):
        for part in (0, 1):
            yield f"{part:.0%} {words}", partial(_of_make_up, population, words, part)


def _of_size(available: int, size: int, random: np.random.Generator) -> np.ndarray:
    return random.permutation(available)[:size]


def _of_make_up(population: Population, words: str, part: float, random: np.random.Generator) -> np.ndarray:
    """Proliferation is varied among the ER+/HER2- tumours, which keep their usual share."""

    def some(group: np.ndarray, count: float) -> np.ndarray:
        return random.permutation(np.flatnonzero(group))[: round(count)]

    if words == PROLIFERATIVE:
        status, size = np.where(population.luminal, population.ki67, np.nan), SIZE * population.luminal.mean()
    else:
        status, size = population.er if words == ER_POSITIVE else population.her2, SIZE
    return np.r_[
        some(status == 1, size * part), some(status == 0, size * (1 - part)), some(~population.luminal, SIZE - size)
    ]


REPORT = Report("Methods that centre on the cohort", tuple(method.key for method in CALLERS), validate)
