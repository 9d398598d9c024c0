"""Clinical markers and survival under the original labels and under the ensemble's (Milioli 2015, Figures 7 to 10)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from ...core.analysis.groups.comparisons import NO_VARIATION, TOO_SMALL
from ...core.analysis.groups.contingency import association
from ...core.analysis.groups.patients import independent
from ...core.analysis.subtypes.agreement import cramers_v, cross_tab
from ...core.errors import Unavailable
from ...core.views.scene import Scene
from ..labellings import counts_table
from ..linked import stacked_bars
from ..options import Choice, Variable
from ..outcomes.survival.choices import COVARIATES, ENDPOINT, HORIZON
from ..outcomes.survival.curves import survival_drawing
from ..outcomes.survival.models import Given, draw_adjusted
from ..panel import Drawing, Panel, Section
from .ensemble_run import LAUNCHER, SET, before_and_after, until_run

BEFORE, AFTER = 0, 1


def _lists(scene: Scene) -> dict[str, str]:
    ran = scene.dataset.outcomes.get("ensemble")
    return dict(
        zip(("ensemble_label", "ensemble_pam50_label"), ran.facts["lists"] if ran else ["None yet"], strict=False)
    )


LIST = Choice("ensemble_after", "New labels from", _lists)
MARKER = Variable("ensemble_marker", "Marker", ("er", "pr", "her2", "rna_er"), "classes")


def _labels(scene: Scene, when: int) -> pd.Series:
    """The same sample stands for a patient on both sides."""
    both = before_and_after(scene, LIST.value(scene))
    samples = independent(scene.table, both[BEFORE]).index
    return both[when][samples].cat.remove_unused_categories()


def draw_marker(when: int, scene: Scene) -> Drawing:
    labels, key = _labels(scene, when), MARKER.value(scene)
    marker = scene.groups(key)[labels.index]
    counts = cross_tab(labels, marker)
    if not counts.to_numpy().any():
        raise Unavailable(f"None of these samples has a value for {scene.label(key)}.")
    test = association(marker, labels, scene.dataset.adjustment(labels).strata)
    strength = f"Cramér's V is {cramers_v(counts):.2f}: the nearer to 1, the better the classes part the marker. "
    strength = "" if test.reason in (TOO_SMALL, NO_VARIATION) else strength
    caption = f"{scene.label(key)} in each class, one sample per patient. {strength}{test.sentence}"
    table = counts_table(scene, labels, marker, scene.label(str(labels.name)), scene.label(key))
    return Drawing(
        caption, counts.to_numpy().sum(), table, stacked_bars(scene, labels, marker, ""), notes=scene.caveats([key])
    )


def draw_survival(when: int, scene: Scene) -> Drawing:
    labels = _labels(scene, when)
    return survival_drawing(scene.only(labels.index), labels, 400)


def draw_cox(when: int, scene: Scene) -> Drawing:
    labels = _labels(scene, when)
    return draw_adjusted(scene.only(labels.index), Given(labels, COVARIATES.value(scene)))


def _pair(key: str, title: str, draw: Callable[[int, Scene], Drawing], height: int) -> list[Panel]:
    return [
        Panel(f"{key}_before", f"{title}, original labels", partial(draw, BEFORE), height=height),
        Panel(f"{key}_after", f"{title}, ensemble labels", partial(draw, AFTER), height=height),
    ]


SECTION = Section(
    "relabelling",
    "Before and after the vote",
    until_run(
        LAUNCHER,
        *_pair("marker", "Marker", draw_marker, 280),
        *_pair("survival", "Survival", draw_survival, 400),
        *_pair("adjusted", "Adjusted survival", draw_cox, 300),
    ),
    options=(SET, LIST, MARKER, ENDPOINT, HORIZON, COVARIATES),
    launcher=replace(LAUNCHER, folded="Run the ensemble…"),
    introduction="Do the ensemble's labels fit the clinical markers and survival better than the original ones? "
    "Both sides show the same samples.",
)
