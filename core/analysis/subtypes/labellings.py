"""Puts labellings on a common footing: one spelling per subtype, the three-class merge, and ordered scales."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ...methods.catalogue import result_columns
from ...vocabulary.fields import CLINICAL_COLUMNS
from ...vocabulary.schemes import released_name
from ..groups.cuts import SPLITS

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
NO_CALL = ("inconsistent", "nc", "nomajority", "normaltissue", "notclassified", "unclassified")
THREE_CLASSES = {  # Turova 2025
    "Basal": ("Basal", "Claudin-low"),
    "HER2-enriched": ("Her2", "HER2-high", "HER2-low"),
    "Luminal": ("LumA", "LumB", "Luminal", "Normal"),
}
EXPECTED_OF_RECEPTORS = {
    "HR+/HER2-": "Luminal",
    "HR+/HER2+": "HER2-enriched",
    "HR-/HER2+": "HER2-enriched",
    "HR-/HER2-": "Basal",
}
SCALES = (
    ("Low", "Medium", "Mid", "Middle", "Intermediate", "High"),
    ("low", "medium", "mid", "middle", "intermediate", "high"),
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
    """The subtype that each class of one labelling stands for, without the classes that mean "no call".

    "HER2+" is a subtype only among a classifier's own classes.
    """
    classes = [level for level in levels if _bare(level) not in NO_CALL]
    for column in result_columns().values():
        if column.stands_for and set(classes) <= set(column.levels):
            declared = dict(zip(column.levels, column.stands_for, strict=True))
            return {level: subtype_of(level) or declared[level] for level in classes}
    return {level: subtype_of(level) for level in classes}


def is_subtyping(levels: Iterable[str]) -> bool:
    """Whether the classes are intrinsic subtypes. "Normal" or "HER2-low" alone can mean other things."""
    return any(name in ("Basal", "LumA", "LumB", "Luminal") for name in meanings(levels).values())


def subtype_names(levels: Iterable[str], merge: bool) -> dict[str, str]:
    """How `as_subtypes` respells each class that is a call."""
    names = {level: name or level for level, name in meanings(levels).items()}
    joined = _MERGED if merge else {"HER2-high": "Her2"}
    return {level: joined.get(name, name) for level, name in names.items()}


def as_subtypes(calls: pd.Series, merge: bool) -> pd.Series:
    """Respell a categorical of subtypes, in one fixed order. Classes that mean "no call" become missing.

    With `merge` there are three classes. Without it, BCC's HER2-high stands for PAM50's Her2.
    """
    names = subtype_names(calls.cat.categories, merge)
    usual = THREE_CLASSES if merge else SPELLINGS
    order = [name for name in dict.fromkeys([*usual, *names.values()]) if name in names.values()]
    codes = np.array([*(order.index(names[old]) if old in names else -1 for old in calls.cat.categories), -1])
    return pd.Series(pd.Categorical.from_codes(codes[calls.cat.codes], order), calls.index, name=calls.name)


def as_three_classes(calls: pd.Series) -> pd.Series:
    """Subtypes merged into three classes, or receptor groups as the one of those three that each predicts."""
    if not set(calls.cat.categories) <= set(EXPECTED_OF_RECEPTORS):
        return as_subtypes(calls, merge=True)
    return calls.astype(object).map(EXPECTED_OF_RECEPTORS).astype(pd.CategoricalDtype(list(THREE_CLASSES)))


def common_scale(levels: Iterable[str]) -> list[str] | None:
    """The classes from lowest to highest, if they have such an order."""
    present = set(levels)
    if all(re.fullmatch(r"-?\d+(\.\d+)?", level) for level in present):
        return sorted(present, key=float)
    scale = next((scale for scale in SCALES if present <= set(scale)), None)
    return None if scale is None else [level for level in scale if level in present]


def votes(calls: pd.DataFrame) -> pd.DataFrame:
    """For each sample with two calls or more: how many `methods` call it, and how many `agree` on the commonest."""
    counts = _indicators(calls).sum(axis=1, dtype=int)
    table = pd.DataFrame({"agree": counts.max(axis=1, initial=0), "methods": counts.sum(axis=1)}, calls.index)
    return table[table["methods"] >= 2]


def pairwise_agreement(calls: Mapping[str, pd.Series]) -> pd.DataFrame:
    """One row per pair of labellings that share a sample: `first`, `second`, `n`, `accuracy` and Cohen's `kappa`."""
    indicators = _indicators(pd.DataFrame(calls))
    samples, labellings, classes = indicators.shape
    flat = indicators.reshape(samples, -1).astype(np.float32)
    first, second = np.triu_indices(labellings, 1)
    counts = (flat.T @ flat).reshape(labellings, classes, labellings, classes)[first, :, second].astype(float)
    n, names = counts.sum(axis=(1, 2)), np.array(list(calls), dtype=object)
    with np.errstate(invalid="ignore", divide="ignore"):
        accuracy = np.trace(counts, axis1=1, axis2=2) / n
        chance = (counts.sum(axis=1) * counts.sum(axis=2)).sum(axis=1) / n**2
        kappa = (accuracy - chance) / (1 - chance)
    table = {"first": names[first], "second": names[second], "n": n.astype(int), "accuracy": accuracy, "kappa": kappa}
    return pd.DataFrame(table)[n > 0].reset_index(drop=True)


def _indicators(calls: pd.DataFrame) -> np.ndarray:
    """Samples x labellings x classes, which are matched by name: true where that labelling gives that class."""
    labellings = [labels.astype("category").cat for _, labels in calls.items()]
    classes = pd.Index(list(dict.fromkeys(level for labels in labellings for level in labels.categories)))
    codes = [np.append(classes.get_indexer(labels.categories), -1)[labels.codes] for labels in labellings]
    return np.array(codes).T[:, :, None] == np.arange(len(classes))


def _bare(level: str) -> str:
    """Signs stay: "HER2+" and "HER2-" are receptor states, not the subtype."""
    return re.sub(r"[\s_.]|-(?=[a-z])", "", level.lower()).removeprefix("brca").removesuffix("like")
