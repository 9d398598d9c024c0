"""The options that the panels of the Genes page share, and the samples that they compare."""

from collections.abc import Sequence

import pandas as pd

from ...core.analysis.genes.gene_sets import GeneSets, progeny_weights
from ...core.analysis.groups.patients import identify, independent
from ...core.errors import Unavailable
from ...core.methods.peers.parameters import hallmark_sets
from ...core.views.scene import Scene
from ...core.vocabulary.gene_names import resolve
from ..grouping import SPLIT, SUBTYPES
from ..options import Choice, TextFile, Variable

FILE, HALLMARKS, PATHWAYS, OWN = "file", "hallmarks", "pathways", "own"


def _collections(scene: Scene) -> dict[str, str]:
    file = scene.dataset.settings.get(GMT.key)
    ours = {HALLMARKS: "Hallmarks", PATHWAYS: "PROGENy's pathways"}
    return (
        ({FILE: file["name"]} if file else {}) | ours | ({OWN: "Your signatures"} if scene.dataset.signatures else {})
    )


BY = Variable("portrait_by", "Groups", SUBTYPES)
GMT = TextFile("gmt", "Your gene sets (GMT)", help="One set a line: name, description and genes, with tabs between.")
SETS = Choice("enrichment_sets", "Gene sets", _collections)


def compared(scene: Scene, by: Variable = BY, among: pd.Index | None = None) -> pd.Series:
    """The chosen groups, on one sample per patient; of the samples `among` alone, if given."""
    groups = scene.groups(by.value(scene), SPLIT.value(scene))
    groups = independent(scene.table, groups if among is None else groups[groups.index.isin(among)])
    if groups.empty:
        raise Unavailable(f"No sample that can be compared here has a value for {scene.label(by.value(scene))}.")
    return groups


def patients_of(scene: Scene, samples: pd.Index) -> pd.Series:
    """A number for each sample's patient."""
    table = scene.dataset.table
    return pd.Series(identify(table)[0][table.index.get_indexer(samples)], samples)


def counted(scene: Scene, groups: pd.Series) -> str:
    """For a caption: which samples `compared` gave."""
    if patients_of(scene, groups.index).is_unique:
        return "One sample per patient."
    return "Some patients are in two groups, which this ignores: Pairs, under Subtypes, has the paired test."


def left_out(scene: Scene, samples: pd.Index, kept: pd.Index, lacking: str) -> list[str]:
    """A note on the `samples` that were not `kept`. It names a pool's member that has none left."""
    if len(kept) == len(samples):
        return []
    pool = scene.dataset.pool
    gone = pool.lacking(kept.to_series().reindex(samples)) if pool else []
    whole = f", among them all of {', '.join(gone)}" if gone else ""
    return [f"{len(samples) - len(kept):,} of the samples lack {lacking} and are left out{whole}."]


def group_notes(scene: Scene, key: str) -> list[str]:
    """What a reader must know about the groups, such as that a pool's member has none."""
    pool = scene.dataset.pool
    gone = pool.lacking(scene.all_values(key)[scene.shown]) if pool and scene.has(key) else []
    return scene.caveats([key]) + [f"{name} has no {scene.label(key)}, and is left out." for name in gone]


def chosen_sets(scene: Scene) -> GeneSets:
    """The sets that SETS names. A signature with both signs is two sets."""
    choice = SETS.value(scene)
    if choice == HALLMARKS:
        return {readable_set(name): genes for name, genes in hallmark_sets().items()}
    if choice == FILE:
        sets, faults = scene.variables.file_sets
        if faults:
            raise Unavailable(faults[0])
        return sets
    weighted = scene.dataset.signatures if choice == OWN else progeny_weights()
    sets = {}
    for name, weights in weighted.items():
        up, down = ([gene for gene, weight in weights.items() if sign * weight > 0] for sign in (1, -1))
        sets |= {f"{name}, up": up, f"{name}, down": down} if down else {name: up}
    return sets


def readable_set(name: str) -> str:
    return name.removeprefix("HALLMARK_").replace("_", " ")


def found_genes(names: Sequence[str], known: pd.Index, most: int | None = None) -> tuple[list[str], list[str]]:
    """The first genes that are `known`, under the cohort's symbols, and notes on how the names were read."""
    found = resolve(names, known)
    beyond = [f"The first {most} of the {len(found.genes):,} genes are used."] * (
        len(found.genes[:most]) < len(found.genes)
    )
    return found.genes[:most], [*found.notes, *beyond]
