"""A score per sample for each gene set or pathway, with what it rests on."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...dataset import Dataset
from ...errors import Unavailable
from ...methods.catalogue import columns_in
from ...methods.method import Role
from ...methods.ssgsea import SIGNATURES, ssgsea
from ...vocabulary.gene_names import resolve
from ..display import Shown
from ..memory import remembered
from .gene_sets import GeneSets, measured_members, progeny, progeny_weights
from .profiles import z_scores

FEWEST_RANKED = 1000  # among fewer genes, a rank says more about the panel than about the tumour
# Scores that only rescale another, or that are made of clinical variables too.
NO_SIGNATURE = re.compile(
    r"(ggi|endopredict|immune_score|stromal_score)_(percentile|scaled)|(ssp|sspbc)_ror_sized|ror|npi"
)
LEAST_SHARE = 0.25  # of a set's genes


@dataclass(frozen=True)
class Scores(Shown):
    """Each sample's score for each gene set or pathway."""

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


def score_gene_sets(expression: pd.DataFrame, sets: GeneSets) -> Scores:
    """ssGSEA of samples x genes; or, for a panel of too few genes to rank, the members' mean z-score in the cohort."""
    found = measured_members(sets, expression.columns)
    coverage = {name: (len(found[name]), len(listed)) for name, listed in sets.items()}
    members = _with_enough(found, sets)
    if expression.shape[1] < FEWEST_RANKED:
        means = {name: z_scores(expression[genes]).mean(axis=1) for name, genes in members.items()}
        return Scores(pd.DataFrame(means, expression.index), coverage, "Mean z-score")
    return Scores(ssgsea(expression, members), coverage, "ssGSEA score")


def _with_enough(found: dict[str, list[str]], sets: GeneSets) -> dict[str, list[str]]:
    fewest = {name: max(LEAST_SHARE * len(listed), min(2, len(listed))) for name, listed in sets.items()}
    return {name: found[name] for name in sets if len(found[name]) >= fewest[name]}


def scorable_sets(dataset: Dataset, sets: GeneSets) -> set[str]:
    """The names of those that `set_scores` gives a score."""
    matrices = _ranked(dataset) or [dataset.cohort.expression]
    return {name for matrix in matrices for name in _with_enough(measured_members(sets, matrix.columns), sets)}


def scorable_pathways(dataset: Dataset) -> set[str]:
    """The names of those whose genes the files list, found by scoring one made-up sample."""
    names: set[str] = set()
    for matrix in _members(dataset) or [dataset.cohort.expression]:
        with suppress(Unavailable):
            names |= set(score_pathways(pd.DataFrame(np.zeros((1, matrix.shape[1])), columns=matrix.columns)).values)
    return names


def score_pathways(expression: pd.DataFrame) -> Scores:
    """PROGENy of samples x genes, with its genes under the symbols that the matrix uses."""
    weights = progeny_weights()
    symbols = resolve(weights.index, expression.columns).symbols
    weights = weights.groupby([symbols.get(name, name) for name in weights.index]).sum()
    member, measured = weights != 0, weights.index.isin(expression.columns)
    coverage = {name: (int(genes[measured].sum()), int(genes.sum())) for name, genes in member.items()}
    return Scores(progeny(expression, weights), coverage, "PROGENy score")


def set_scores(dataset: Dataset, sets: GeneSets) -> Scores:
    """`score_gene_sets`, remembered. A pool's members are ranked on their own genes, and its panels get no score."""
    listed = tuple((name, tuple(genes)) for name, genes in sets.items())
    if not (ranked := _ranked(dataset)):
        return _score_listed(dataset.cohort.expression, listed)
    parts = [_score_listed(matrix, listed) for matrix in ranked]
    shares = [part.values / matrix.shape[1] for part, matrix in zip(parts, ranked, strict=True)]
    return replace(_joined(parts, shares, dataset), units="ssGSEA score per gene")  # it grows with their number


def pathway_scores(dataset: Dataset) -> Scores:
    """`score_pathways`, remembered. A pool's member with too few genes gets no score."""
    parts, reasons = [], []
    for matrix in _members(dataset) or [dataset.cohort.expression]:
        try:
            parts.append(_score_pathways(matrix))
        except Unavailable as reason:
            reasons.append(reason)
    if not parts:
        raise reasons[0]
    return _joined(parts, [part.values for part in parts], dataset)


def all_signatures(dataset: Dataset, own: Iterable[str], more: GeneSets, label: Callable[[str], str]) -> pd.DataFrame:
    """Samples x every score of a signature, pathway or kind of cell that the cohort has, each under a name of its own.

    `own` are the columns of the user's signatures, `more` her gene sets, and `label` names a column of the table.
    """
    keys = [*own, *(column.name for column in columns_in(Role.RISK, Role.SIGNATURE, Role.MICROENVIRONMENT))]
    keys = [key for key in keys if key in dataset.numeric and dataset.distinct.get(key)]
    keys = [key for key in keys if not NO_SIGNATURE.fullmatch(key)]
    parts = [
        dataset.table[keys].rename(columns=label),
        set_scores(dataset, SIGNATURES | dict(more)).values.add_prefix("Set: "),
    ]
    with suppress(Unavailable):
        parts.append(pathway_scores(dataset).values.add_prefix("Pathway: "))
    scores = pd.concat(parts, axis=1)
    return scores.loc[:, ~scores.columns.duplicated()]


def _members(dataset: Dataset) -> list[pd.DataFrame]:
    return [member.cohort.expression for member in dataset.pool.members] if dataset.pool else []


def _ranked(dataset: Dataset) -> list[pd.DataFrame]:
    return [matrix for matrix in _members(dataset) if matrix.shape[1] >= FEWEST_RANKED]


def _joined(parts: list[Scores], values: list[pd.DataFrame], dataset: Dataset) -> Scores:
    """A set's coverage is the lowest among the members that have a score for it."""
    coverage = {}
    for name in parts[0].coverage:
        scored = [part.coverage[name] for part in parts if name in part.values]
        coverage[name] = min(scored) if scored else max(part.coverage[name] for part in parts)
    return Scores(pd.concat(values).reindex(dataset.cohort.samples), coverage, parts[0].units)


@remembered
def _score_listed(expression: pd.DataFrame, sets: tuple[tuple[str, tuple[str, ...]], ...]) -> Scores:
    return score_gene_sets(expression, dict(sets))


_score_pathways = remembered(score_pathways)
