"""The groups that a panel compares, and Split by: one figure for each class of a variable, on shared axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from ..core.errors import Unavailable
from ..core.figures.base import Figure, colours
from ..core.figures.facets import side_by_side
from ..core.views.scene import SELECTION, Scene
from ..core.views.wording import sentences, variable_in_words
from .options import SCHEME, Choice, Variable

SUBTYPES = (SCHEME,)  # the default of a menu that groups samples
FEWEST_SELECTED = 5
MOST_PARTS = 12  # more figures than this do not fit two screens
WHOLE = ""  # the name of the one part of what is not split


def _cuts_a_number(scene: Scene) -> bool:
    """Covariates are lists, and are never cut. The heatmap's annotations are."""
    chosen = (*scene.compared, *(scene.view.options.get("heatmap_strips") or ()))
    return any(isinstance(key, str) and scene.has(key) and scene.is_numeric(key) for key in chosen)


SPLIT = Choice(
    "split",
    "Split numbers at",
    {"median": "Median", "tertiles": "Tertiles", "quartiles": "Quartiles"}
    | {"top": "Top quartile against the rest", "bottom": "Bottom quartile against the rest"},
    help="How a gene or another number is cut into groups.",
    when=_cuts_a_number,
)


@dataclass(frozen=True)
class Grouping(Variable):
    """Until the user chooses a variable, a selection that is large enough to test is compared with the rest."""

    def preferred(self, scene: Scene) -> Sequence[str]:
        chosen = scene.selected
        comparable = chosen is not None and min(chosen.sum(), (~chosen).sum()) >= FEWEST_SELECTED
        return [SELECTION] if comparable else super().preferred(scene)


def class_colours(scene: Scene, groups: pd.Series) -> dict[str, str]:
    """The colours that a categorical's classes have on every other figure."""
    key, levels = str(groups.name), list(groups.cat.categories)
    declared = scene.colours(key) if scene.has(key) else {}
    return declared if set(levels) <= set(declared) else colours(levels)


def by_member(scene: Scene, samples: pd.Index) -> tuple[tuple[str, ...], ...]:
    """The samples of each of a pool's members, since what varies most across those is the platform."""
    pool = scene.dataset.pool
    return tuple(map(tuple, samples.groupby(pool.membership[samples]).values() if pool else [samples]))


def split_option(key: str, label: str = "Split by") -> Variable:
    return Variable(key, label, optional=True, help="Each of its classes gets a figure and a test of its own.")


def split_classes(scene: Scene, option: Variable) -> pd.Series | None:
    if (key := option.value(scene)) is None:
        return None
    classes = scene.groups(key, SPLIT.value(scene))
    if classes.nunique() > MOST_PARTS:
        raise Unavailable(f"{scene.label(key)} has more than {MOST_PARTS} classes, too many to split by.")
    return classes


def split(scene: Scene, samples: pd.Index, classes: pd.Series | None) -> tuple[dict[str, pd.Index], str]:
    """The samples of each class that has any, under its heading; and a sentence that says so."""
    if classes is None:
        return {WHOLE: samples}, ""
    key, classes = str(classes.name), classes.reindex(samples).cat.remove_unused_categories()
    if (unknown := classes.isna().sum()) == len(classes):
        raise Unavailable(f"None of these samples has a value for {scene.label(key)}.")
    prefix = "" if key in scene.schemes else f"{scene.label(key)}: "
    left_out = f"; {unknown:,} without a value are left out" if unknown else ""
    parts = {f"{prefix}{name}": samples[classes == name] for name in classes.cat.categories}
    return parts, f"Split by {variable_in_words(scene, key)}{left_out}."


class Part(NamedTuple):
    figure: Figure
    table: pd.DataFrame
    result: str  # its test, in a sentence


def joined(parts: Mapping[str, Part], columns: int, height: int) -> Part:
    """The figures stand side by side. The tables are stacked, and a first column says which part each row is of."""
    if WHOLE in parts:
        return parts[WHOLE]
    return Part(
        side_by_side({name: part.figure for name, part in parts.items()}, columns, height),
        pd.concat({name: part.table for name, part in parts.items()}, names=["part"]).reset_index("part"),
        sentences(*(f"{name.replace(': ', ' ', 1)}: {part.result}" for name, part in parts.items() if part.result)),
    )
