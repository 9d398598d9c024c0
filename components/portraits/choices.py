"""The options that the Portraits panels share."""

from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from subtype_explorer.analysis.gene_sets import current_symbols, read_gmt
from subtype_explorer.analysis.patients import identify, independent
from subtype_explorer.analysis.pooling import is_pooled
from subtype_explorer.components.grouping import SUBTYPES, normal_tissue_remark, tumour_groups
from subtype_explorer.components.options import TextFile, Variable
from subtype_explorer.errors import InputError, Unavailable
from subtype_explorer.scene import Scene

MOST_LISTED = 12
SCALED = "Values are scaled within each cohort, so the cohorts cannot be compared with each other."

BY = Variable("portrait_by", "Groups", SUBTYPES)
GMT = TextFile("gmt", "Your gene sets (GMT)", help="One set a line: name, description and genes, with tabs between.")


def compared(scene: Scene, by: Variable = BY, among: pd.Index | None = None) -> pd.Series:
    """The chosen groups, on one sample per patient; of the samples `among` alone, if given."""
    groups = tumour_groups(scene, by.value(scene))
    groups = independent(scene.table, groups if among is None else groups[groups.index.isin(among)])
    if groups.empty:
        raise Unavailable(f"No sample that can be compared here has a value for {scene.label(by.value(scene))}.")
    return groups


def counted(scene: Scene, groups: pd.Series) -> str:
    """For a caption: which samples `compared` gave."""
    repeats = len(set(identify(scene.table)[0][scene.table.index.get_indexer(groups.index)])) < len(groups)
    patients = (
        "Some patients are in two groups; the test ignores the pairing." if repeats else "One sample per patient."
    )
    return f"{patients} {normal_tissue_remark(scene, groups.index)}".strip()


def scaling_notes(scene: Scene) -> list[str]:
    """What a reader of expression must know when cohorts were pooled."""
    return [SCALED] if is_pooled(scene.dataset) else []


def users_sets(scene: Scene) -> tuple[dict[str, list[str]], list[str]]:
    """The gene sets of the user's GMT file, or none and a note on why it could not be read."""
    file = scene.dataset.settings.get(GMT.key)
    return _read(file["text"], file["name"]) if file else ({}, [])


def found_genes(names: Sequence[str], known: pd.Index) -> tuple[list[str], list[str]]:
    """The genes that are `known`, under their current symbols, and a note on the others."""
    symbols = current_symbols(names, known)
    absent = [name for name, symbol in zip(names, symbols, strict=True) if symbol not in known]
    more = f" and {len(absent) - MOST_LISTED:,} more" if len(absent) > MOST_LISTED else ""
    notes = [f"Not in this cohort's files: {', '.join(absent[:MOST_LISTED])}{more}."] if absent else []
    return [symbol for symbol in dict.fromkeys(symbols) if symbol in known], notes


@lru_cache(maxsize=4)
def _read(text: str, name: str) -> tuple[dict[str, list[str]], list[str]]:
    try:
        return read_gmt(text, name), []
    except InputError as fault:
        return {}, [str(fault)]
