"""Gene sets and pathways: which are enriched in a list or along a ranking, and PROGENy's scores."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from ...errors import Unavailable
from ...methods.peers.parameters import hallmark_sets
from ...resources import DATA
from ...vocabulary.gene_names import resolve
from ..groups.comparisons import fdr, fisher_enriched
from .blocks import centre

LEAST_COVERAGE = 0.2  # of all the genes, and of each pathway's weight
FEWEST_MEMBERS, FEWEST_RANKED, LEADING = 5, 200, 10
CORRELATION = 0.01  # assumed between the genes of a set, as limma does

GeneSets = Mapping[str, Sequence[str]]


def measured_members(sets: GeneSets, measured: Collection[str]) -> dict[str, list[str]]:
    """Each set's genes that were measured, under the matrix's symbols."""
    symbols = resolve((name for names in sets.values() for name in names), set(measured)).symbols
    return {title: sorted({symbols[name] for name in names if name in symbols}) for title, names in sets.items()}


def gene_set_enrichment(genes: pd.DataFrame, sets: GeneSets | None = None) -> pd.DataFrame:
    """Which sets' genes changed more than the other genes, by limma's `cameraPR` (Wu 2012).

    `genes` is the result of `differential_expression`, and `sets` the hallmarks by default. Unlike a permutation of
    genes, the test allows for the correlation between a set's members. One row per set, most significant first:
    `size`, `mean_log2_fold_change`, `t` (positive if higher in the first group), `p`, `fdr` and the `leading` genes.
    """
    from scipy.special import stdtr

    statistic, change, total = genes["t"].to_numpy(), genes["log2_fold_change"].to_numpy(), len(genes)
    if total < FEWEST_RANKED:
        raise Unavailable(f"A set is compared with the other genes, so this needs {FEWEST_RANKED}; there are {total}.")
    mean, variance, rows = statistic.mean(), statistic.var(ddof=1), {}
    if not variance:
        raise Unavailable("Every gene changed alike, so no set can stand out.")
    for name, members in measured_members(hallmark_sets() if sets is None else sets, genes.index).items():
        inside, outside = len(members), total - len(members)
        if min(inside, outside) < FEWEST_MEMBERS:
            continue
        places = genes.index.get_indexer(members)
        difference = total / outside * (statistic[places].mean() - mean)
        pooled = ((total - 1) * variance - difference**2 * inside * outside / total) / (total - 2)
        inflation = 1 + (inside - 1) * CORRELATION
        t = difference / np.sqrt(pooled * (inflation / inside + 1 / outside))
        leading = genes.index[places[np.argsort(-np.sign(t) * statistic[places])[:LEADING]]]
        rows[name] = inside, change[places].mean(), t, 2 * stdtr(total - 2, -abs(t)), ", ".join(leading)
    if not rows:
        raise Unavailable(f"None of these sets has {FEWEST_MEMBERS} genes among those that were tested.")
    columns = ["size", "mean_log2_fold_change", "t", "p", "leading"]
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="set"), columns)
    table.insert(4, "fdr", fdr(table["p"]))
    return table.sort_values("t", key=np.abs, ascending=False, kind="stable")


def over_representation(genes: Sequence[str], sets: GeneSets, measured: pd.Index) -> pd.DataFrame:
    """Which sets hold more of `genes` than chance would, among the `measured` genes, by Fisher's right-tailed test.

    One row per set, most significant first: `size`, `overlap`, the shared `genes`, `p` and `fdr`.
    """
    universe = set(measured)
    chosen = universe.intersection(genes)
    members = {name: set(present) for name, present in measured_members(sets, universe).items() if present}
    if not members:
        raise Unavailable("None of these sets' genes was measured.")
    rows = [(len(inside), len(inside & chosen), ", ".join(sorted(inside & chosen))) for inside in members.values()]
    table = pd.DataFrame(rows, pd.Index(members, name="set"), ["size", "overlap", "genes"])
    p = fisher_enriched(table["overlap"], len(chosen), table["size"], len(universe))
    return table.assign(p=p, fdr=fdr(p)).sort_values("p", kind="stable")


@cache
def progeny_weights() -> pd.DataFrame:
    """Genes x pathways: the 100 most responsive genes of each (Schubert 2018; Holland 2020)."""
    weights = pd.read_csv(DATA / "genes/progeny_top100.csv")
    return weights.pivot_table(index="gene", columns="pathway", values="weight", fill_value=0.0)


def progeny(expression: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """Samples x pathways: the weighted sum of log2 expression, unscaled. Compare it between samples only.

    A pathway with too little of its weight measured is left out. An empty cell counts as that gene's mean.
    """
    genes = weights.index.intersection(expression.columns)
    values = expression[genes].to_numpy(float, copy=True)
    count, means = centre(values)
    measured = weights.loc[genes[count > 0]]
    if len(measured) < LEAST_COVERAGE * len(weights):
        raise Unavailable(
            f"PROGENy needs most of the transcriptome: this file has {len(measured):,} of its {len(weights):,} genes."
        )
    covered = weights.loc[genes, measured.abs().sum() / weights.abs().sum() >= LEAST_COVERAGE]
    scores = values @ covered.to_numpy() + np.nan_to_num(means) @ covered.to_numpy()
    return pd.DataFrame(scores, expression.index, covered.columns)
