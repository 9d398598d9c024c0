"""The bar that shows the filters and the selection on every page, and edits them."""

from collections.abc import Callable
from itertools import chain, count
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ...core.errors import InputError, Unavailable
from ...core.views.drafts import LONGEST_NAME
from ...core.views.scene import GROUP, GROUPS, REST, SAMPLE, Scene
from ...core.views.wording import EVERY_SPECIMEN, describe, describe_all, how_selected
from ..card import templates
from ..commands import Reply, command, does
from ..current import library, refresh, scene_of
from ..samples import cohort_notes
from . import filters, variables
from .section import popover


def summary(scene: Scene) -> dict[str, Any]:
    """The bar's content as HTML, and the selected ids for the sample table."""
    try:
        shown, selected, problem = len(scene.table), scene.selected, ""
        left_out, let_in, how = scene.left_out, scene.let_in, how_selected(scene)
    except Unavailable:
        shown, selected, problem = 0, None, "A filter or the selection uses a column that is gone. Remove it."
        left_out, let_in, how = "", "", describe_all(scene, scene.view.selection)
    content = templates.get_template("view_bar.html").render(
        shown=shown,
        total=len(scene.dataset.table),
        filters=[describe(scene, condition) for condition in scene.view.filters],
        has_selection=bool(scene.view.selection),
        how=how,
        selected=0 if selected is None else int(selected.sum()),
        problem=problem,
        left_out=left_out,
        let_in=let_in,
        every_specimen=EVERY_SPECIMEN,
    )
    return {"html": content, "selected": None if selected is None else selected.index[selected]}


def layout(scene: Scene) -> list[Component]:
    name = dcc.Input(id="group-name", placeholder="Name (optional)", maxLength=LONGEST_NAME)
    notes = [html.P(text) for text in cohort_notes(scene, grave=False)]  # the grave ones get a banner
    groups = [
        html.Label("Save the selection, or else the filtered samples, as a group", htmlFor="group-name"),
        html.Div([name, html.Button("Save", id="group-save", className="button primary")], className="pair"),
        html.P(id="group-message", className="hint", role="status"),
        html.Div(id="group-list"),
    ]
    return [
        html.Div(id="view-summary", role="status"),
        html.Button("Undo", id="undo", className="button", **does("undo")),
        filters.layout(),
        popover("Groups", groups, id="group-menu"),
        variables.layout(scene),
        *([popover(f"Notes ({len(notes)})", notes, id="cohort-notes")] if notes else []),
    ]


def group_list(scene: Scene) -> dict[str, Any]:
    groups = scene.saved_groups
    listed = templates.get_template("groups.html").render(groups=groups)
    keys = [*(GROUP + name for name in groups), *scene.variables.own]
    return {"html": listed, "variables": variables.variable_list(scene), "keys": keys}


def default_group_name(scene: Scene) -> str:
    """The classes or ranges that made the group, or else a number. No saved group has that name yet."""
    conditions = (*scene.view.filters, *scene.view.selection)
    picked = any(condition.column == SAMPLE for condition in conditions)  # whose label may be a sample's id
    stem = "Group" if picked else describe_all(scene, conditions)[: LONGEST_NAME - 4]
    names = chain([] if picked else [stem], (f"{stem} {number}" for number in count(1 if picked else 2)))
    return next(name for name in names if name not in scene.saved_groups)


@command("scheme")
def switch_scheme(key: Any, view: dict[str, Any]) -> Reply:
    """Menus that were set to the old scheme go back to following the cohort's."""
    scene = scene_of(view)
    if key not in scene.schemes:
        raise InputError("This cohort has no calls by that scheme.")
    library().save_setting(scene.dataset.id, "scheme", key)
    options = {name: value for name, value in scene.view.options.items() if value not in (scene.scheme, key)}
    return Reply(f"Every page now groups by {scene.label(key)}.", view={"scheme": "", "options": options})


@command("delete-group")
def delete_group(name: Any, view: dict[str, Any]) -> Reply:
    """A filter or a selection that used the group goes with it."""
    scene = scene_of(view)
    kept = {other: members for other, members in scene.saved_groups.items() if other != name}
    gone = {f"{GROUP}{name}", *([GROUPS] if len(kept) < 2 else [])}
    scene.variables.require_unused(*gone)
    library().save_setting(scene.dataset.id, "groups", kept)
    return Reply(props={"group-message": {"children": "Deleted."}}, view=scene.view.without(gone))


def register(app: Dash, on_page: Callable[[Scene], Scene]) -> None:
    """`on_page` gives the scene as the open section draws it."""

    variables.register(app)

    @app.callback(
        Output("group-message", "children"),
        Output("group-name", "value"),
        Input("group-save", "n_clicks"),
        Input("group-name", "n_submit"),
        State("group-name", "value"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def save_group(_click: int, _enter: int, name: str | None, view: dict[str, Any]) -> tuple[str, Any]:
        scene = on_page(scene_of(view))
        members = (scene.table.index if scene.selected is None else scene.table.index[scene.selected]).tolist()
        if not members or not (scene.view.selection or scene.view.filters):
            return "Select or filter some samples first.", no_update
        twins = [other for other, saved in scene.saved_groups.items() if saved == members]
        if twins and not (name or "").strip():
            return f"These samples are saved as “{twins[0]}”.", no_update
        name = (name or "").strip() or default_group_name(scene)
        if name == REST or name in scene.saved_groups:
            return "Give the group a name of its own.", no_update
        library().save_setting(scene.dataset.id, "groups", scene.saved_groups | {name: members})
        refresh()
        return "Saved. It is now in every menu that groups or colours.", ""
