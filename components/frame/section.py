"""The frame of a section on the live page: its controls and an empty card per panel, which paint.js fills."""

from collections.abc import Sequence
from typing import Any

import dash_ag_grid
from dash import dcc, html, stringify_id
from dash.development.base_component import Component

from ...core.views.scene import Scene
from ..commands import does
from ..options import Option, Toggle
from ..panel import Launcher, Panel, Section

GRID = {"rowHeight": 26, "headerHeight": 28, "floatingFiltersHeight": 32, "animateRows": False}
GRID |= {"rowBuffer": 1}  # the ten unseen rows that it keeps by default take longer to draw than those that are seen


def section_layout(parts: Sequence[Section], scene: Scene) -> Component:
    """`parts` are a section and the fold that is open below it, if one is.

    The section has the same id whichever is open, so Dash keeps its cards and they need not be painted again.
    Its `key` ends that at a change of cohort.
    """
    placed: set[str] = set()
    section, *opened = parts
    page = scene.view.page
    address = f"/cohort/{scene.dataset.id}/{page}"
    layout = _part(section, section.scene(scene), placed)
    for fold in section.folds:
        if any(fold is each for each in opened):
            heading = dcc.Link(fold.title, href=f"{address}/{section.key}", className="fold open", title="Close")
            layout += [heading, html.Div(_part(fold, fold.scene(scene), placed), id=f"{page}-{fold.key}-section")]
        elif not fold.lack(scene):
            layout.append(dcc.Link(fold.title, href=f"{address}/{fold.key}", className="fold"))
    showing: dict[str, Any] = {"data-open": f"{page}-{parts[-1].key}", "key": scene.dataset.id}
    return html.Div(layout, id=f"{page}-{section.key}-section", className=f"section page-{page}", **showing)


def _part(section: Section, scene: Scene, placed: set[str]) -> list[Component]:
    def fields(options: Sequence[Option]) -> list[Component]:
        """An option that several panels share has its control where it first appears."""
        fresh = [option for option in options if option.key not in placed]
        placed.update(option.key for option in fresh)
        return [_field(option, scene) for option in fresh]

    def controls(options: Sequence[Option], launcher: Launcher | None) -> list[Component]:
        return [*fields(options), *(_launcher(launcher, fields(launcher.options)) if launcher else [])]

    rare = fields([option for option in section.all_options().values() if option.rare])
    toolbar = [*controls(section.options, section.launcher), *([popover("Settings", rare, "settings")] if rare else [])]
    presets = [
        html.Button(preset.label, className="button small", **does("options", preset.options))
        for preset in section.usable_presets(scene)
    ]
    toolbar += [html.Div(["Or show:", *presets], className="presets")] if presets else []
    return [
        html.P(section.introduction, className="introduction", hidden=not section.introduction),
        html.Div(toolbar, className="controls toolbar", hidden=not toolbar),
        html.Div(
            [_card(panel, scene, controls(panel.options, panel.launcher)) for panel in section.panels],
            className="cards",
        ),
    ]


def _card(panel: Panel, scene: Scene, controls: list[Component]) -> Component:
    kinds = {"svg": "Download the figure as SVG", "png": "Download the figure as PNG", "csv": "Download the numbers"}
    downloads = [
        html.Button(kind.upper(), className=f"link {kind}", title=title, **does("download", [panel.key, kind]))
        for kind, title in kinds.items()
    ]
    return html.Section(
        [
            html.Header([html.H2(panel.title), html.Span(className="n"), html.Div(downloads, className="downloads")]),
            html.Div(controls, className="controls", hidden=not controls),
            *([panel.widget(scene)] if panel.widget else []),
            html.Div(className="above"),
            html.Div(className="plot", style={"minHeight": panel.height}),
            *([_grid(panel)] if panel.grid else []),
            html.Div(className="below"),
        ],
        id=f"panel-{panel.key}",
        className=f"card span-{panel.width} waiting",
        hidden=not panel.is_present(scene),
    )


def _field(option: Option, scene: Scene) -> Component:
    kind = type(option).__name__.lower() + (" multi" if getattr(option, "multi", False) else "")
    label = None if isinstance(option, Toggle) else html.Label(option.label, htmlFor=stringify_id(option.id))
    return html.Div(
        [label, option.control(scene)],
        id=f"field-{option.key}",
        className=f"field {kind}",
        title=option.help or None,
        hidden=not option.when(scene),
    )


def popover(title: str, content: Sequence[Component], kind: str = "", **more: Any) -> Component:
    parts = [html.Summary(title, className="button"), html.Div(content, className="sheet")]
    return html.Details(parts, className=f"popover {kind}", **more)


def _launcher(launcher: Launcher, fields: list[Component]) -> list[Component]:
    key = launcher.procedure
    resets = does("reset", [option.key for option in launcher.resets])
    start = [*fields, html.Button(launcher.label, id={"run": key}, className="button primary run", **resets)]
    return [
        *([popover(launcher.folded, start)] if launcher.folded else start),
        html.Div(id={"progress": key}, className="job", role="status"),
        html.Button("Cancel", id={"cancel": key}, className="link cancel", hidden=True),
        dcc.Interval(id={"poll": key}, interval=700, disabled=True),
    ]


def _grid(panel: Panel) -> Component:
    return dash_ag_grid.AgGrid(
        id=f"grid-{panel.key}",
        className="grid",
        dashGridOptions=GRID,
        style={"height": panel.height},
    )
