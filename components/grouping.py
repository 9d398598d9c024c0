"""The choice of groups to compare, the samples that count in them, and their colours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subtype_explorer.analysis.patients import normal_tissue, without_stray_normals
from subtype_explorer.components.options import SCHEME, Choice, Variable
from subtype_explorer.figures.base import colours
from subtype_explorer.scene import SELECTION, Scene

SUBTYPES = (SCHEME,)  # the default of a menu that groups samples
FEWEST_SELECTED = 5


@dataclass(frozen=True)
class Split(Choice):
    """Its control is of use only once the user has chosen a number somewhere."""

    def props(self, scene: Scene, search: str = "") -> dict[str, Any]:
        lists = (value if isinstance(value, list) else [value] for value in scene.view.options.values())
        of_use = any(_is_number(scene, key) for chosen in lists for key in chosen)
        return super().props(scene, search) | {"disabled": not of_use}

    def in_words(self, scene: Scene) -> str:
        return super().in_words(scene) if any(_is_number(scene, key) for key in scene.compared) else ""


def _is_number(scene: Scene, key: object) -> bool:
    return isinstance(key, str) and scene.has(key) and scene.is_numeric(key)


SPLIT = Split(
    "split",
    "Split numbers at",
    {"median": "Median", "tertiles": "Tertiles", "quartiles": "Quartiles"},
    help="How a gene or another number is cut into groups.",
)


@dataclass(frozen=True)
class Grouping(Variable):
    """Until the user chooses a variable, a selection that is large enough to test is compared with the rest."""

    def value(self, scene: Scene) -> Any:
        chosen = scene.selected
        comparable = chosen is not None and min(chosen.sum(), (~chosen).sum()) >= FEWEST_SELECTED
        return SELECTION if comparable and self.key not in scene.view.options else super().value(scene)


def tumours(scene: Scene) -> np.ndarray:
    """Which of the scene's samples are not normal tissue; all of them if the user has filtered to that tissue."""
    normal = normal_tissue(scene.table)
    return normal if normal.all() else ~normal


def tumour_groups(scene: Scene, key: str) -> pd.Series:
    """A variable's groups, without the normal tissue that lies among tumours. A number is cut among the tumours."""
    if scene.is_numeric(key) and not (kept := tumours(scene)).all():
        return scene.only(scene.table.index[kept]).groups(key, SPLIT.value(scene)).reindex(scene.table.index)
    return without_stray_normals(scene.table, scene.groups(key, SPLIT.value(scene)))


def normal_tissue_remark(scene: Scene, used: pd.Index) -> str:
    """For a caption: whether the scene's normal tissue is among the samples `used`. Empty if it has none."""
    normal = scene.table.index[normal_tissue(scene.table)]
    if count := int(normal.isin(used).sum()):
        return f"Normal tissue makes up {count:,} of these samples."
    return "Normal tissue is left out." if len(normal) else ""


def class_colours(scene: Scene, groups: pd.Series) -> dict[str, str]:
    """The colours that a categorical's classes have on every other figure."""
    key, levels = str(groups.name), list(groups.cat.categories)
    declared = scene.levels(key) if scene.has(key) else []
    return colours(declared) if set(levels) <= set(declared) else colours(levels)
