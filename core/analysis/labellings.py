"""Puts labellings on a common footing: one spelling per subtype, the three-class merge, and ordered scales."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from subtype_explorer.analysis.agreement import agreement
from subtype_explorer.analysis.cuts import SPLITS
from subtype_explorer.fields import CLINICAL_COLUMNS
from subtype_explorer.methods.catalogue import result_columns
from subtype_explorer.schemes import released_name

# How clinical sheets spell each subtype: in lower case, without punctuation, a leading "BRCA" or a trailing "like".
# A classifier with class names of its own says what they mean in `Column.stands_for`.
SPELLINGS = {
    "Basal": ("basal",),
    "Claudin-low": ("claudinlow", "claudin"),
    "Her2": ("her2", "her2e", "her2enriched", "erbb2"),
    "HER2-high": ("her2high",),
    "HER2-low": ("her2low",),
    "LumA": ("luma", "luminala"),
    "LumB": ("lumb", "luminalb"),
    "Luminal": ("luminal",),
    "Normal": ("normal",),
}
NO_CALL = ("inconsistent", "nc", "nomajority", "notclassified", "unclassified")
THREE_CLASSES = {  # Turova 2025
    "Basal": ("Basal", "Claudin-low"),
    "HER2-enriched": ("Her2", "HER2-high", "HER2-low"),
    "Luminal": ("LumA", "LumB", "Luminal", "Normal"),
}
SCALES = (
    ("Low", "Medium", "Intermediate", "High"),
    ("Negative", "Equivocal", "Positive"),
    ("0", "1-3", "4+"),
    CLINICAL_COLUMNS["stage"].levels,
    CLINICAL_COLUMNS["her2_ihc"].levels,
    *SPLITS.values(),
)

_SUBTYPE = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
_MERGED = {name: merged for merged, names in THREE_CLASSES.items() for name in names}


def subtype_of(level: str) -> str | None:
    """Our name for a subtype however it is spelt; None for a class that is not a subtype."""
    return _SUBTYPE.get(_bare(released_name(level)))


def meanings(levels: Iterable[str]) -> dict[str, str | None]:
    """The subtype that each class of one labelling stands for. "HER2+" is one only among a classifier's own classes."""
    classes = list(levels)
    for column in result_columns().values():
        if column.stands_for and set(classes) <= set(column.levels):
            declared = dict(zip(column.levels, column.stands_for, strict=True))
            return {level: subtype_of(level) or declared[level] for level in classes}
    return {level: subtype_of(level) for level in classes}


def is_subtyping(levels: Iterable[str]) -> bool:
    """Whether the classes are intrinsic subtypes. "Normal" or "HER2-low" alone can mean other things."""
    return any(name in ("Basal", "LumA", "LumB", "Luminal") for name in meanings(levels).values())


def as_subtypes(calls: pd.Series, merge: bool) -> pd.Series:
    """Respell a categorical of subtypes, in one fixed order. Classes that mean "no call" become missing.

    With `merge` there are three classes. Without it, BCC's HER2-high stands for PAM50's Her2.
    """
    meant = meanings(calls.cat.categories)
    names = {level: name or level for level, name in meant.items() if _bare(level) not in NO_CALL}
    joined = _MERGED if merge else {"HER2-high": "Her2"}
    names = {level: joined.get(name, name) for level, name in names.items()}
    usual = THREE_CLASSES if merge else SPELLINGS
    order = [name for name in dict.fromkeys([*usual, *names.values()]) if name in names.values()]
    codes = np.array([*(order.index(names[old]) if old in names else -1 for old in calls.cat.categories), -1])
    return pd.Series(pd.Categorical.from_codes(codes[calls.cat.codes], order), calls.index, name=calls.name)


def common_scale(levels: Iterable[str]) -> list[str] | None:
    """The classes from lowest to highest, if they have such an order."""
    present = set(levels)
    if all(re.fullmatch(r"-?\d+(\.\d+)?", level) for level in present):
        return sorted(present, key=float)
    scale = next((scale for scale in SCALES if present <= set(scale)), None)
    return None if scale is None else [level for level in scale if level in present]


def discordant(calls: pd.DataFrame) -> pd.Series:
    """For the samples with at least two calls, whether any of them differ."""
    codes = pd.factorize(calls.to_numpy(dtype=object).ravel())[0].reshape(calls.shape)
    differs = ((codes >= 0) & (codes != codes.max(axis=1, keepdims=True))).any(axis=1)
    return pd.Series(differs, calls.index)[(codes >= 0).sum(axis=1) >= 2]


def pairwise_agreement(calls: Mapping[str, pd.Series]) -> pd.DataFrame:
    """One row per pair of labellings that share a sample: `first`, `second`, `n`, `accuracy` and `kappa`."""
    rows: list[Sequence[object]] = []
    for first, second in combinations(calls, 2):
        if (calls[first].notna() & calls[second].notna()).any():
            measured = agreement(calls[first], calls[second])
            rows.append((first, second, measured.n, measured.accuracy, measured.kappa))
    return pd.DataFrame(rows, columns=["first", "second", "n", "accuracy", "kappa"])


def _bare(level: str) -> str:
    """Signs stay: "HER2+" and "HER2-" are receptor states, not the subtype."""
    return re.sub(r"[\s_.]|-(?=[a-z])", "", level.lower()).removeprefix("brca").removesuffix("like")
