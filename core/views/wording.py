"""Filters, the selection and cuts in words. The view bar and everything that is saved say them alike."""

from collections.abc import Iterable

from ..analysis.groups.counting import SPECIMENS
from ..vocabulary.schemes import display_name
from .scene import Scene
from .variables import SAMPLE, SELECTION, SPECIMEN, single_classes
from .view import Condition

EVERY_SPECIMEN = Condition(column=SPECIMEN, values=SPECIMENS)


def describe(scene: Scene, condition: Condition) -> str:
    if condition.column == SAMPLE:
        return condition.label or f"{len(condition.values or ()):,} picked"
    if condition == EVERY_SPECIMEN:
        return "Every sample, tumour or not"
    if (one := single_classes().get(condition.column)) and condition.values == (one.name,):
        return f"{scene.label(one.column)}: {one.name}"
    if condition.values is not None:
        classes = (display_name(condition.column, value or "unknown") for value in condition.values)
        return f"{scene.label(condition.column)}: {', '.join(classes)}"
    ends = {"from": condition.low, "to": condition.high}
    bounds = [f"{word} {bound:,.10g}" for word, bound in ends.items() if bound is not None]
    return f"{scene.label(condition.column)}: {' '.join(bounds) or 'known'}"


def describe_all(scene: Scene, conditions: Iterable[Condition]) -> str:
    return " and ".join(describe(scene, condition) for condition in conditions)


def how_selected(scene: Scene) -> str:
    """The selection's conditions. Empty if they would only repeat its count, as those of a lasso do."""
    conditions = describe_all(scene, scene.view.selection)
    return "" if scene.selected is None or conditions == f"{scene.selected.sum():,} picked" else conditions


def selection_in_words(scene: Scene) -> str:
    """As in "13 selected (Age: from 70)". Empty without a selection."""
    if scene.selected is None:
        return ""
    count, conditions = f"{scene.selected.sum():,}", how_selected(scene)
    return f"{count} selected ({conditions})" if conditions else f"{count} selected"


def variable_in_words(scene: Scene, key: str) -> str:
    """Its label. The selection also says what was selected."""
    return f"Selection ({describe_all(scene, scene.view.selection)})" if key == SELECTION else scene.label(key)


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
