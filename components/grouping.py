"""The choice of groups to compare, and their colours."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from components.figures.base import colours
from components.options import Choice, Variable
from core.scene import SELECTION, Scene

SUBTYPES = ("bcc", "pam50", "pam50_cohort")
SPLIT = Choice(
    "split",
    "Split numbers at",
    {"median": "Median", "tertiles": "Tertiles", "quartiles": "Quartiles"},
    help="How a gene or another number is cut into groups.",
)


@dataclass(frozen=True)
class Grouping(Variable):
    """Until the user chooses a variable, a selection is compared with the rest."""

    def value(self, scene: Scene) -> Any:
        return SELECTION if scene.view.selection and self.key not in scene.view.options else super().value(scene)


def class_colours(scene: Scene, groups: pd.Series) -> dict[str, str]:
    """The colours that a categorical's classes have on every other figure."""
    key, levels = str(groups.name), list(groups.cat.categories)
    declared = scene.levels(key) if scene.has(key) else []
    return colours(declared if set(levels) <= set(declared) else levels)
