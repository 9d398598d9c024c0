"""What the pages of an analysed cohort share: one View, drawn by one command."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dash import MATCH, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from ..components.card import card, to_json
from ..components.cohorts import outdated
from ..components.commands import Download, Pieces, command
from ..components.current import library, refresh, scene_of
from ..components.frame import view_bar
from ..components.frame.section import section_layout
from ..components.options import Menu, Option, TextFile
from ..components.panel import Launcher, Page, Panel, Section
from ..components.sample.tumour import SAMPLE
from ..components.samples import cohort_notes
from ..components.sharing import share
from ..components.sharing.descriptions import described, hidden_key, subtitle_of, title_of
from ..components.sharing.downloads import table_file
from ..core.errors import Unavailable
from ..core.store.job import Job, JobState
from ..core.views.scene import Scene
from .addresses import sample_token
from .catalogue import PAGES


def parts_of(scene: Scene) -> list[Section]:
    return PAGES[scene.view.page].on_screen(scene.view.section)


def options_of(scene: Scene) -> dict[str, Option]:
    return {key: option for part in parts_of(scene) for key, option in part.all_options().items()}


def on_page(scene: Scene) -> Scene:
    """The scene as the open section draws it."""
    return parts_of(scene)[-1].scene(replace(scene, live=True, opens_others=True))


def layout(scene: Scene) -> list[Component | None]:
    scene = on_page(scene)
    page, parts = PAGES[scene.view.page], parts_of(scene)
    name = html.Span(scene.dataset.name, title=scene.dataset.name, className="cohort-name")
    files = dcc.Link(
        "Files", href=f"/check/{scene.dataset.id}", title="See what was read, or add files", className="button"
    )
    warnings = [html.P(text, className="note") for text in cohort_notes(scene, grave=True)]
    return [
        html.H1(f"{page.title}: {scene.dataset.name}", className="unseen"),
        html.Div(
            [name, *view_bar.layout(scene), files, share.layout(scene.dataset.id)],
            className=f"view-bar of-{page.key}",
            key=scene.dataset.id,  # or Dash would keep what was painted into it for another cohort
        ),
        html.Div([outdated.banner(scene.dataset), *warnings], id="banners"),
        _tabs(scene, page, parts[0]),
        section_layout(parts, scene),
        _not_available(scene) if page.key == "summary" else None,
        dcc.Store(id="opened", data=_parts(_controls(scene))),
    ]


def _tabs(scene: Scene, page: Page, current: Section) -> Component:
    """The sections that the cohort can fill. Summary lists the others, with what they lack."""
    offered = {section.key for section in (current, *page.offered(scene))}
    links = [
        dcc.Link(
            each.title,
            href=f"/cohort/{scene.dataset.id}/{page.key}/{each.key}",
            className="current" * (each is current),
        )
        for each in page.sections
        if each.key in offered
    ]
    return html.Div(links, className="tabs", hidden=len(links) == 1)


def _not_available(scene: Scene) -> Component | None:
    """The analyses that have no tab for this cohort, by what each lacks."""
    lacking: dict[str, list[Component]] = {}
    for page in PAGES.values():
        for part in page.parts:
            if reason := part.lack(scene):
                address = f"/cohort/{scene.dataset.id}/{page.key}/{part.key}"
                lacking.setdefault(reason, []).append(dcc.Link(title_of(page, part), href=address))
    rows = [html.Li([*links, html.P(reason)]) for reason, links in lacking.items()]
    title = html.Summary("Analyses that need more data", className="fold")
    return html.Details([title, html.Ul(rows)], id="not-available") if rows else None


@command("remove-text-file")
def remove_text_file(key: Any, view: dict[str, Any]) -> None:
    scene = scene_of(view)
    if isinstance(options_of(scene).get(key), TextFile):
        library().save_setting(scene.dataset.id, key, None)


@command("table")
def download_table(asked: Any, view: dict[str, Any]) -> Download:
    """`asked` is a panel's key for its CSV, or its key and the ending of another kind of file."""
    key, ending = asked if isinstance(asked, list) else (asked, "csv")
    scene = on_page(scene_of(view))
    for there, part, panel in _panels(scene):
        if panel.key == key:
            if isinstance(drawing := described(there, part, panel), str):
                raise Unavailable(drawing)
            return table_file(there, panel.title, drawing, ending)
    raise Unavailable("That panel is no longer on the page.")


def _panels(scene: Scene) -> list[tuple[Scene, Section, Panel]]:
    """The panels on screen, each with its section and the scene as that draws it."""
    *above, last = parts_of(scene)
    drawn = [*((part.scene(replace(scene, every_sample=False)), part) for part in above), (scene, last)]
    return [(there, part, panel) for there, part in drawn for panel in part.panels]


def _card(scene: Scene, section: Section, panel: Panel) -> dict[str, Any] | None:
    """None for a panel that is absent. `file` and `subtitle` are for saving its figure."""
    if not panel.is_present(scene):
        return None
    drawing = described(scene, section, panel)
    painted = card(panel, drawing, live=True)
    if isinstance(drawing, str):
        return painted
    saving = {"file": drawing.file, "subtitle": subtitle_of(drawing)}
    return painted | saving | {"hidden_key": hidden_key(section, panel)}


def _apart(painted: dict[str, Any] | None) -> dict[str, Any]:
    """A selection changes a card's words and which points stand out. Its figure and grid need not be sent again."""
    if painted is None:
        return {"panel": None, "figure": None, "grid": None}
    figure, grid = painted.pop("figure"), painted.pop("grid", None)
    selected = [trace.pop("selectedpoints", None) for trace in figure["data"]] if figure else []
    return {"panel": painted | {"selected": selected}, "figure": figure, "grid": grid}


def _sample_token(scene: Scene) -> str:
    """For the address of the Sample page, so that a reload or a new tab shows the same tumour."""
    try:
        return sample_token(scene.dataset, SAMPLE.value(scene))
    except Unavailable:
        return ""


def _controls(scene: Scene) -> dict[str, bytes]:
    """Each option's control; None for one that is hidden."""
    return {
        f"control:{key}": to_json({"id": option.id, "props": option.props(scene)} if option.when(scene) else None)
        for key, option in options_of(scene).items()
    }


def _parts(piece: dict[str, bytes]) -> dict[str, dict[str, str]]:
    return {
        name: {"fingerprint": hashlib.blake2b(json, digest_size=8).hexdigest(), "json": json.decode()}
        for name, json in piece.items()
    }


@command("draw")
def draw(on_screen: Any, view: dict[str, Any]) -> Pieces:
    """Draw everything, so that nothing can be stale, and send what differs from the screen's fingerprints.

    The browser paints one piece while the next is drawn. If the View changes meanwhile it hangs up, which ends this.
    """
    for piece in _pieces(on_page(scene_of(view))):
        parts = _parts(piece)
        if changed := {name: part for name, part in parts.items() if part["fingerprint"] != on_screen.get(name)}:
            yield {"parts": changed}
    yield {"parts": {}, "last": True}


def _pieces(scene: Scene) -> Iterator[dict[str, bytes]]:
    yield {"bar": to_json(view_bar.summary(scene))}
    for there, section, panel in _panels(scene):
        painted = _apart(_card(there, section, panel))
        yield {f"{kind}:{panel.key}": to_json(part) for kind, part in painted.items()}
    yield {"groups": to_json(view_bar.group_list(scene)), "sample": to_json(_sample_token(scene)), **_controls(scene)}


def register(app: Dash) -> None:
    view_bar.register(app, on_page)
    share.register(app, PAGES)
    for page in PAGES.values():
        if page.register:
            page.register(app)
    app.clientside_callback(
        "(controls, view) => { subtypes.openSection(controls, view); return dash_clientside.no_update; }",
        Output("opened", "clear_data"),  # Dash runs a callback for a new page only if it has an output there
        Input("opened", "data"),
        State("view", "data"),
    )
    app.clientside_callback("() => { subtypes.draw(); }", Input("refresh", "data"), prevent_initial_call=True)
    _register_options(app)
    _register_launchers(app)


def _register_options(app: Dash) -> None:
    app.clientside_callback(
        "(value) => { subtypes.onOption(value); }",
        Input({"option": MATCH, "kind": MATCH}, "value"),
        prevent_initial_call=True,
    )

    @app.callback(
        Output({"option": MATCH, "kind": "search"}, "options"),
        Input({"option": MATCH, "kind": "search"}, "search_value"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def search(typed: str | None, view: dict[str, Any]) -> Any:
        scene = on_page(scene_of(view))
        option = options_of(scene).get(ctx.triggered_id["option"])
        return option.props(scene, typed)["options"] if typed and isinstance(option, Menu) else no_update

    @app.callback(
        Input({"file": MATCH}, "contents"),
        State({"file": MATCH}, "filename"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def keep_file(contents: str | None, name: str, view: dict[str, Any]) -> None:
        if not contents:
            return
        text = base64.b64decode(contents.partition(",")[2]).decode("utf-8-sig", errors="replace")
        library().save_setting(scene_of(view).dataset.id, ctx.triggered_id["file"], {"name": name, "text": text})
        set_props(ctx.triggered_id, {"contents": None})  # or the same file could not be chosen again
        refresh()


def _register_launchers(app: Dash) -> None:
    @app.callback(
        Output({"progress": MATCH}, "children"),
        Output({"run": MATCH}, "disabled"),
        Output({"cancel": MATCH}, "hidden"),
        Output({"poll": MATCH}, "disabled"),
        Input({"run": MATCH}, "n_clicks"),
        Input({"cancel": MATCH}, "n_clicks"),
        Input({"poll": MATCH}, "n_intervals"),
        State("view", "data"),
    )
    def follow_job(_run: int, _cancel: int, _poll: int, view: dict[str, Any]) -> tuple[Any, bool, bool, bool]:
        scene, key = on_page(scene_of(view)), ctx.inputs_list[0]["id"]["run"]
        asked = {next(iter(source)) for source in ctx.triggered_prop_ids.values()}
        if "run" in asked:
            try:
                options = {option.key: option.value(scene) for option in _launcher(scene, key).options}
            except Unavailable as reason:
                return html.Span(str(reason), className="note"), False, True, True
            library().start(scene.dataset.id, key, scene.linked_view, options)
        elif "cancel" in asked:
            library().cancel(scene.dataset.id, key)
        job = library().job(scene.dataset.id, key)
        if job and job.state in ("queued", "running"):
            return (
                [html.Progress(value=str(job.share), max=1, title="Progress"), job.step],
                True,
                False,
                False,
            )
        if asked:
            refresh()
        return _ending(job, has_result=key in scene.dataset.outcomes), False, True, True


def _ending(job: Job | None, has_result: bool) -> Component | None:
    """What to say of a run that did not finish."""
    if job is None or job.state is JobState.DONE:
        return None
    cause = "Cancelled." if job.state is JobState.CANCELLED else job.message
    return html.Span(f"{cause} What is shown comes from the run before." if has_result else cause, className="note")


def _launcher(scene: Scene, key: str) -> Launcher:
    owners: list[Section | Panel] = [*parts_of(scene), *(panel for _, _, panel in _panels(scene))]
    launchers = [owner.launcher for owner in owners]
    return next(launcher for launcher in launchers if launcher and launcher.procedure == key)
