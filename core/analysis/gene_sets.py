"""Gene sets and pathways: the papers' signatures, a user's GMT file, and PROGENy."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from subtype_explorer.analysis.comparisons import fdr, fisher_enriched
from subtype_explorer.errors import InputError, Unavailable
from subtype_explorer.ingest import genes as gene_ids
from subtype_explorer.resources import DATA

LEAST_COVERAGE = 0.2  # of all the genes, and of each pathway's weight


def read_gmt(text: str, file_name: str) -> dict[str, list[str]]:
    """Read a GMT file: on each line a set's name, a description and its genes, with tabs between."""
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        name, *cells = (cell.strip() for cell in line.split("\t"))
        genes = list(dict.fromkeys(filter(None, cells[1:])))
        if not name or not genes:
            raise InputError(
                f"{file_name}, line {number}: a gene set needs a name, a description and its genes, with tabs between."
            )
        if name in sets:
            raise InputError(f"{file_name}, line {number}: there is already a set named '{name}'. Rename one of them.")
        sets[name] = genes
    if not sets:
        raise InputError(f"{file_name} holds no gene sets. Put one on each line: name, description, genes.")
    return sets


def current_symbols(names: Iterable[str], known: Container[str]) -> list[str]:
    """Each name as it is if `known` has it, or else as the approved symbol for it, be it an old one or an id."""
    return [
        name if name in known else (gene_ids.genes().match(name, numbers_are_entrez=True) or (name,))[0]
        for name in names
    ]


def over_representation(genes: Sequence[str], sets: Mapping[str, Sequence[str]], measured: pd.Index) -> pd.DataFrame:
    """Which sets hold more of `genes` than chance would, among the `measured` genes, by Fisher's right-tailed test.

    One row per set, most significant first: `size`, `overlap`, the shared `genes`, `p` and `fdr`.
    """
    universe = set(measured)
    chosen = universe.intersection(genes)
    members = {name: present for name, listed in sets.items() if (present := universe.intersection(listed))}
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
    values = expression[weights.index.intersection(expression.columns)].astype(float).dropna(axis=1, how="all")
    covered = weights.loc[values.columns].abs().sum() / weights.abs().sum() >= LEAST_COVERAGE
    if values.shape[1] < LEAST_COVERAGE * len(weights):
        raise Unavailable(
            f"PROGENy needs most of the transcriptome: this file has {values.shape[1]:,} of its {len(weights):,} genes."
        )
    filled = np.where(values.isna(), values.mean(), values)
    return pd.DataFrame(filled, values.index, values.columns) @ weights.loc[values.columns, covered]
