"""The form under "New variable": make a variable from others, edit it or delete it. assets/variables.js sends it."""

from functools import partial
from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ...core.errors import InputError, Unavailable
from ...core.store.folder import new_token
from ...core.views.drafts import LONGEST_NAME, checked, draft
from ...core.views.menus import Kind, dropdown
from ...core.views.own_variables import OWN, SETTING, Definition, Recipe, read_cuts
from ...core.views.scene import SELECTION, Scene
from ..card import templates
from ..commands import Reply, command, does
from ..current import library, scene_of
from ..options import DROPDOWN
from .section import popover

SOURCE, CROSSED = "variable-source", "variable-crossed"
KINDS: dict[str, Kind] = {SOURCE: "any", CROSSED: "classes"}  # the form's menus, by id
parts: Any = templates.get_template("variables.html").module
BELOW = "A value on a cut goes into the lower class"


def layout(scene: Scene) -> Component:
    cutting = [
        html.Label(["Cut at", dcc.Input(id="variable-cuts", placeholder="Such as 50, 65 or 75%", value="")]),
        dcc.Checklist({"on": BELOW}, [], id="variable-below"),
    ]
    save = html.Button("Save", className="button primary", **does("saveVariable"))
    form = [
        html.Div(id="variable-list"),
        html.H2("New variable", id="variable-heading"),
        *_menu(scene, SOURCE, "Made from", "A variable, a gene or a group"),
        html.Div(cutting, id="variable-cutting", hidden=True),
        *_menu(scene, CROSSED, "Crossed with (optional)", "None"),
        html.Div(id="variable-classes"),
        html.Label(["Name", dcc.Input(id="variable-name", maxLength=LONGEST_NAME, value="")]),
        html.Div([save, html.Button("Clear", className="button", **does("editVariable"))], className="pair"),
        dcc.Store(id="variable-edited"),
        dcc.Store(id="variable-draft"),
    ]
    return popover("New variable", form, id="variable-menu")


def _menu(scene: Scene, id: str, label: str, placeholder: str) -> list[Component]:
    """One of KINDS, with its label."""
    options = _entries(scene, id, "", None)
    return [html.Label(label, htmlFor=id), dcc.Dropdown(id=id, options=options, placeholder=placeholder, **DROPDOWN)]


def _entries(scene: Scene, id: str, typed: str, chosen: str | None) -> list[dict[str, Any]]:
    return dropdown(scene, KINDS[id], typed, [chosen] if chosen else [], without=SELECTION)


@command("save-variable")
def save(given: dict[str, Any], view: dict[str, Any]) -> Reply:
    scene = scene_of(view)
    if not given["recipe"]:
        raise InputError("Choose what the variable is made from, and where to cut it if that is a number.")
    key = given["key"] or OWN + new_token()
    definition = checked(scene, key, Definition(**given["recipe"], **given["entered"]))
    _change(scene, key, definition.model_dump(mode="json", exclude_defaults=True))
    message = f"Saved {definition.name}. It is now in every menu, under Yours."
    return Reply(message, props=_form(scene, None), view=scene.view.without({key}, definition.colours))


@command("delete-variable")
def delete(key: str, view: dict[str, Any]) -> Reply:
    scene = scene_of(view)
    scene.variables.require_unused(key)
    _change(scene, key, None)
    return Reply("Deleted.", props=_form(scene, None), view=scene.view.without({key}))


@command("edit-variable")
def edit(key: str | None, view: dict[str, Any]) -> Reply:
    return Reply(props=_form(scene_of(view), key))


def _change(scene: Scene, key: str, stored: dict[str, Any] | None) -> None:
    def changed(kept: dict[str, Any] | None) -> dict[str, Any]:
        return {id: each for id, each in ((kept or {}) | {key.removeprefix(OWN): stored}).items() if each}

    library().change_setting(scene.dataset.id, SETTING, changed)


def _form(scene: Scene, key: str | None) -> dict[str, dict[str, Any]]:
    """The form's controls, empty or filled with one of her variables."""
    own = scene.variables.own.get(key or "")
    chosen = ((SOURCE, own.source if own else None), (CROSSED, own.crossed if own and own.crossed else None))
    return {id: {"options": _entries(scene, id, "", value), "value": value} for id, value in chosen} | {
        "variable-edited": {"data": own and key},
        "variable-heading": {"children": f"Edit {own.name}" if own else "New variable"},
        "variable-name": {"value": own.name if own else ""},
        "variable-cuts": {"value": ", ".join(f"{cut:.10g}" for cut in own.cuts) if own else ""},
        "variable-below": {"value": ["on"] if own and own.cut_goes_below else []},
    }


def register(app: Dash) -> None:
    def search(id: str, typed: str | None, _: Any, chosen: str | None, view: dict[str, Any]) -> list[dict[str, Any]]:
        return _entries(scene_of(view), id, typed or "", chosen)

    for id in KINDS:
        given = Input(id, "search_value"), Input("refresh", "data"), State(id, "value"), State("view", "data")
        app.callback(Output(id, "options"), *given, prevent_initial_call=True)(partial(search, id))

    @app.callback(
        Output("variable-draft", "data"),
        Output("variable-cutting", "hidden"),
        Input(SOURCE, "value"),
        Input(CROSSED, "value"),
        Input("variable-cuts", "value"),
        Input("variable-below", "value"),
        Input("variable-edited", "data"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def list_classes(
        source: str | None, crossed: str | None, cuts: str, below: list[str], key: str | None, view: dict[str, Any]
    ) -> tuple[dict[str, Any], bool]:
        scene = scene_of(view)
        if not source:
            return {"html": ""}, True
        is_number = scene.has(source) and scene.is_numeric(source)
        try:
            at = read_cuts(cuts or "", scene.whole.values(source), bool(below)) if is_number else ()
            recipe = Recipe(source=source, cuts=at, cut_goes_below=bool(below and at), crossed=crossed or "")
            table = parts.classes(draft(scene, recipe, scene.variables.own.get(key or "")))
        except (InputError, Unavailable) as reason:
            return {"html": str(parts.hint(str(reason)))}, not is_number
        return {"html": str(table), "recipe": recipe.model_dump(), "key": key}, not is_number

    app.clientside_callback("(draft) => { subtypes.showDraft(draft); }", Input("variable-draft", "data"))


def variable_list(scene: Scene) -> str:
    return str(parts.listing({key: scene.column(key) for key in scene.variables.own}))
