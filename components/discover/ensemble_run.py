"""How the ensemble is started, and how the panels of its two sections read what it found."""

from dataclasses import replace

import pandas as pd

from ...core.analysis.discover.cm1_list import LISTS
from ...core.errors import Unavailable
from ...core.views.scene import Scene
from ..options import SCHEME, Choice, GeneList, Toggle, Variable
from ..panel import Launcher, Panel

EVERY_SET = "@all"

SPLIT = Variable(
    "ensemble_split",
    "Train and test by",
    ("cohort",),
    "classes",
    optional=True,
    help="One class of this column teaches and the others are tested. With None, all samples are cross-validated. "
    "To test on another cohort, first pool the two on the Cohorts page.",
)


def _training_classes(scene: Scene) -> dict[str, str]:
    split = SPLIT.value(scene)
    return {level: level for level in scene.groups(split).cat.categories} if split else {"": "Nine tenths, in turn"}


GENES = Choice("ensemble_genes", "Genes", LISTS, help="The CM1 list is chosen anew from each fold's training samples.")
SCALING = "Scale each gene from 0 to 1 within the training set and each test set, as different platforms need."
OPTIONS = (
    Variable("ensemble_labels", "Labels to learn", ("pam50_published", SCHEME), "classes"),
    GENES,
    GeneList("ensemble_pasted", "Pasted list", when=lambda scene: GENES.value(scene) == "pasted"),
    SPLIT,
    Choice("ensemble_training", "Train on", _training_classes, when=lambda scene: bool(SPLIT.value(scene))),
    Toggle("ensemble_scale", "Scale each set", True, help=SCALING, when=lambda scene: bool(SPLIT.value(scene))),
    Toggle("ensemble_baseline", "Also on PAM50's genes", True),
)
LAUNCHER = Launcher("ensemble", "Run the ensemble", OPTIONS)


def until_run(launcher: Launcher, first: Panel, *others: Panel) -> list[Panel]:
    """Before there is a result, one card says so for all."""
    return [first, *(replace(each, when=lambda scene: launcher.procedure in scene.dataset.outcomes) for each in others)]


def _sets(scene: Scene) -> dict[str, str]:
    ran = scene.dataset.outcomes.get("ensemble")
    names = list(ran.tables["summary"]["set"].unique()) if ran else []
    return {EVERY_SET: "All samples"} | ({name: name for name in names} if len(names) > 1 else {})


SET = Choice("ensemble_set", "Samples", _sets, when=lambda scene: len(_sets(scene)) > 1)


def before_and_after(scene: Scene, after: str = "ensemble_label") -> tuple[pd.Series, pd.Series]:
    """The original and the new labels of the chosen set's samples that have both."""
    scene.outcome("ensemble")
    original, new = scene.groups("ensemble_original"), scene.groups(after)
    kept = original.notna() & new.notna() & in_set(scene)
    if not kept.any():
        raise Unavailable("None of these samples has both an original and a new label.")
    return original.where(kept).cat.remove_unused_categories(), new.where(kept).cat.remove_unused_categories()


def in_set(scene: Scene) -> pd.Series:
    return scene.values("ensemble_set").eq(SET.value(scene)) | (SET.value(scene) == EVERY_SET)
