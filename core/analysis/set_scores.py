"""A score per sample for each gene set or pathway, with what it rests on."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from subtype_explorer.analysis.gene_sets import current_symbols, progeny, progeny_weights
from subtype_explorer.analysis.memory import remembered
from subtype_explorer.analysis.pooling import COHORT, is_pooled, scaled
from subtype_explorer.analysis.profiles import z_scores
from subtype_explorer.dataset import Dataset
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.ssgsea import ssgsea
from subtype_explorer.resources import THREADS

FEWEST_RANKED = 1000  # among fewer genes, a rank says more about the panel than about the tumour
LEAST_SHARE = 0.25  # of a set's genes
SAMPLES_AT_ONCE = 500


@dataclass(frozen=True)
class Scores:
    values: pd.DataFrame  # samples x the sets that have enough genes
    coverage: Mapping[str, tuple[int, int]]  # of every set: its genes that were measured, and all its genes
    units: str

    def of(self, name: str) -> pd.Series:
        if name not in self.values:
            measured, listed = self.coverage[name]
            raise Unavailable(f"The expression file has {measured} of the {listed} genes of {name}, too few to score.")
        return self.values[name]

    def describe(self, name: str) -> str:
        measured, listed = self.coverage[name]
        return f"{self.units} of {'all' if measured == listed else f'{measured} of'} the set's {listed} genes."


def set_scores(dataset: Dataset, sets: Mapping[str, Sequence[str]]) -> Scores:
    """ssGSEA; or, for a panel of too few genes to rank, the members' mean z-score in the cohort."""
    return _scores(dataset, _score_sets, tuple((name, tuple(genes)) for name, genes in sets.items()))


def pathway_scores(dataset: Dataset) -> Scores:
    """PROGENy, with its genes under the symbols that the matrix uses."""
    return _scores(dataset, _score_pathways)


def _scores(dataset: Dataset, score: Callable[..., Scores], *arguments: Hashable) -> Scores:
    if not is_pooled(dataset):
        return _of_one_cohort(dataset.cohort.expression, score, *arguments)
    members = tuple(tuple(rows) for rows in dataset.table.groupby(COHORT).indices.values())
    parts = _of_each_cohort(dataset.cohort.expression, members, score, *arguments)
    values = pd.concat([scaled(part.values, dataset.table) for part in parts]).reindex(dataset.table.index)
    coverage = {}
    for name in parts[0].coverage:
        scored = [part.coverage[name] for part in parts if name in part.values]
        coverage[name] = min(scored) if scored else max(part.coverage[name] for part in parts)
    return Scores(values, coverage, "Cohort-scaled score")


@remembered
def _of_one_cohort(expression: pd.DataFrame, score: Callable[..., Scores], *arguments: Hashable) -> Scores:
    return score(expression, *arguments)


@remembered
def _of_each_cohort(
    expression: pd.DataFrame, members: tuple[tuple[int, ...], ...], score: Callable[..., Scores], *arguments: Hashable
) -> list[Scores]:
    """Pooled cohorts measured different genes, so each is scored on its own. One with too few gets no scores."""
    parts, reasons = [], []
    for rows in members:
        try:
            parts.append(score(expression.iloc[list(rows)].dropna(axis=1, how="all"), *arguments))
        except Unavailable as reason:
            reasons.append(reason)
    if not parts:
        raise reasons[0]
    return parts


def _score_sets(expression: pd.DataFrame, sets: tuple[tuple[str, tuple[str, ...]], ...]) -> Scores:
    measured, members, coverage = set(expression.columns), {}, {}
    for name, listed in sets:
        present = sorted(measured.intersection(current_symbols(listed, measured)))
        coverage[name] = len(present), len(listed)
        if len(present) >= max(LEAST_SHARE * len(listed), min(2, len(listed))):
            members[name] = present
    if len(measured) < FEWEST_RANKED:
        means = {name: z_scores(expression[genes]).mean(axis=1) for name, genes in members.items()}
        return Scores(pd.DataFrame(means, expression.index), coverage, "Mean z-score")
    starts = range(0, len(expression), SAMPLES_AT_ONCE)
    with ThreadPoolExecutor(THREADS) as pool:
        parts = list(pool.map(lambda start: ssgsea(expression.iloc[start : start + SAMPLES_AT_ONCE], members), starts))
    return Scores(pd.concat(parts), coverage, "ssGSEA score")


def _score_pathways(expression: pd.DataFrame) -> Scores:
    weights = progeny_weights()
    weights = weights.groupby(current_symbols(weights.index, set(expression.columns))).sum()
    member, measured = weights != 0, weights.index.isin(expression.columns)
    coverage = {name: (int(genes[measured].sum()), int(genes.sum())) for name, genes in member.items()}
    return Scores(progeny(expression, weights), coverage, "PROGENy score")
