"""The Filter menu: a row for each variable, in which one click on a class filters to it. assets/filters.js runs it."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ...core.views import menus
from ...core.views.scene import SELECTION, Scene
from ...core.views.variables import LUMINAL, ONE_CLASS, single_classes
from ...core.vocabulary.schemes import display_name
from ..card import templates
from ..commands import Reply, command
from ..current import scene_of
from .section import popover


def layout() -> Component:
    box = dcc.Input(id="filter-search", type="search", placeholder="A class, a variable or a gene", autoComplete="off")
    form = [
        html.Label(["Keep only", box]),
        html.Div(id="filter-choices"),
        dcc.Checklist({"on": "Select them instead, and keep the others in view"}, [], id="filter-select"),
    ]
    return popover("Filter", form, id="filter-menu")


@command("filter-choices")
def choices(typed: Any, view: dict[str, Any]) -> Reply:
    return Reply(data=templates.get_template("filters.html").render(rows=rows(scene_of(view), str(typed))))


def rows(scene: Scene, typed: str) -> list[dict[str, Any]]:
    """The likeliest variables, with classes before numbers; or those that the words, or a class of theirs, name."""
    if typed.strip():
        named = [one.column for one in menus.matching_classes(scene, typed).values()]
        others = (key for key in menus.matching(scene, "any", typed) if not key.startswith(ONE_CLASS))
        keys = [*named, *menus.with_class(scene, typed), *others]
    else:
        keys = sorted(menus.opening(scene, "any", scene.schemes[:2]), key=lambda key: _place(scene, key))
        keys = [key for key in keys if scene.dataset.distinct.get(key) != 1]
    return [_row(scene, key) for key in list(dict.fromkeys(keys))[: menus.DOZEN] if key != SELECTION]


def _place(scene: Scene, key: str) -> tuple[bool, int]:
    return key in scene.dataset.numeric, list(menus.Heading).index(menus.heading_of(scene, key))


def _row(scene: Scene, key: str) -> dict[str, Any]:
    """Each class has its name, its values in a condition, its size, and whether a filter names it."""
    values = scene.all_values(key)[scene.whole.comparing([key]).shown]
    row = {"key": key, "label": scene.label_with_units(key)}
    if scene.is_numeric(key):
        return row | {"span": (values.min(), values.max())}
    filters = (each.values or () for each in scene.view.filters if each.column == key)
    kept = {value and display_name(key, value) for named in filters for value in named}
    sizes = {level: (values == level).sum() for level in scene.levels(key)} | {None: values.isna().sum()}
    classes: list[Any] = [(level or "Unknown", [level], size, level in kept) for level, size in sizes.items() if size]
    if luminal := single_classes().get(f"{ONE_CLASS}{key}={LUMINAL}"):
        levels = [display_name(key, value) for value in luminal.values]
        classes[:0] = [(LUMINAL, levels, size, None)] if (size := values.isin(levels).sum()) else []
    return row | {"classes": classes}
