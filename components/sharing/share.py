"""The Share sheet: a link, a report file, the results and the methods paragraph."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component
from flask import g
from werkzeug.utils import secure_filename

from ...core.analysis.samples.reviews import holds
from ...core.dataset import Dataset
from ...core.errors import InputError
from ...core.export.anonymity import Anonymiser
from ...core.export.notes import warning_of
from ...core.export.tables import to_csv
from ...core.ingest.findings import counted, some
from ...core.store.links import Link
from ...core.views.old_views import reopened
from ...core.views.scene import Scene
from ..commands import Download, Reply, command, sends
from ..current import library, scene_of
from ..panel import Page, Section
from ..sample.tumour import SAMPLE, SECTION
from ..summary.paper import methods_of
from .choices import Letterhead, Sharing
from .descriptions import choices, scope, title_of
from .patients import KEY_FILE, Reports
from .report import SAMPLE_PAGE, cohort_report, variables_in_view, view_report, withheld_panels
from .study import study_download

EXPIRY_DAYS = {"1": "Expires in a day", "7": "Expires in 7 days", "30": "Expires in 30 days", "0": "Never expires"}
LONGEST_NOTE = 600
HIDE = "Hide sample ids, names and my own columns"
REVOKE = "Revoke this link? It stops working for everyone who has it, and cannot be brought back."
STUDY = "Every figure, table and paragraph, with your filters and menus, and a Python script that makes them again."
WITH_IDS = "It will hold sample ids, the cohort's name, and every column that its panels show."
ANYWAY = "Send the note as it is"
DOWNLOADS = ("share-view", "share-filtered", "share-cohort")
AS_A_FILE = "One interactive page that opens offline and prints to PDF."
AS_A_LINK = "Anyone who has it sees this view as it is now, and nothing else."
ONLY_HERE = "This address works only on this computer, so a link will not open for anyone else. Send the file instead."


def layout(cohort: str = "") -> Component:
    """What she has entered outlasts a change of page. The ticks belong to one cohort. For the note, see share.js."""
    kept: dict[str, Any] = {"persistence": True, "persistence_type": "session"}
    here = not g.reaches_others
    downloads = [
        html.Button("Download this view", id="share-view", className="button" + " primary" * here),
        html.Button(id="share-filtered", className="button", hidden=True),
        html.Button("Download the whole cohort", id="share-cohort", className="button"),
    ]
    file = [html.H2("As a file"), html.P(AS_A_FILE, className="hint"), html.Div(downloads, className="pair")]
    days = [{"value": days, "label": label} for days, label in EXPIRY_DAYS.items()]
    making = [
        html.Label("Expiry", htmlFor="share-expiry", className="unseen"),
        dcc.Dropdown(days, "30", id="share-expiry", clearable=False, searchable=False, **kept),
        html.Button("Create a link", id="share-link", className="button" + " primary" * (not here)),
    ]
    reach = html.P(ONLY_HERE, className="note") if here else html.P(AS_A_LINK, className="hint")
    link = [html.H2("As a link"), reach, html.Div(making, className="pair"), html.Div(id="share-links", role="status")]
    sheet = [
        html.Label("Note for the reader (optional)", htmlFor="share-note"),
        dcc.Textarea(id="share-note", maxLength=LONGEST_NOTE, rows=2, value=""),
        html.P(id="share-warning", className="note", role="alert"),
        dcc.Checklist([], [], id="share-anyway"),
        dcc.Checklist({"on": HIDE}, [], id="share-hide", **kept),
        html.P(id="share-holds", className="hint", role="status"),
        dcc.Checklist([], [], id="share-ticked", persistence=cohort or True, persistence_type="session"),
        html.P(id="share-withheld", className="note", role="alert"),
        html.P(id="share-held", className="note", role="status"),
        *([*file, *link] if here else [*link, *file]),
        html.H2("For your own work"),
        html.P("These always hold the ids and all clinical columns.", className="hint"),
        html.Button("Download the study", id="share-study", className="button"),
        html.P(STUDY, className="hint"),
        html.Div(id="share-extras", className="pair"),
        dcc.Download(id="share-download"),
    ]
    summary = html.Summary("Share", id="share-open", className="button primary")
    return html.Details([summary, html.Div(sheet, className="sheet")], id="share", className="popover")


def _link_row(link: Link, dataset: Dataset) -> Component:
    address = f"{g.public_address}/s/{link.token}"
    facts = [
        f"Made {link.created.astimezone():%d %b %Y, %H:%M}",
        f"expires {link.expires:%d %b %Y}" if link.expires else "never expires",
        *(["ids hidden"] if link.hides_ids else []),
    ]
    reopens: dict[str, Any] = {"data-reopen": reopened(link.view, dataset).model_dump_json()}  # for assets/share.js
    reopen = html.Button("Reopen", className="link", title="Go back to this view in the app", **reopens)
    actions = [
        *([] if link.damaged else [_copy_button("Copy", address, "link"), reopen]),
        html.Button("Revoke", className="link", **sends("revoke", link.token, confirm=REVOKE)),
    ]
    return html.Div(
        [
            html.Div([html.B(link.title), *actions], className="link-head"),
            *([] if link.damaged else [html.A(address, href=address, target="_blank", rel="noopener")]),
            *([html.P(link.about, className="about")] if link.about else []),
            html.P(" · ".join(facts), className="hint"),
            *([html.P(link.note, className="hint", title=link.note)] if link.note else []),
        ],
        className="shared-link",
    )


def _copy_button(label: str, text: str, look: str) -> Component:
    copies: dict[str, Any] = {"data-copy": text}  # for assets/share.js
    return html.Button(label, className=look, **copies)


def _about(scene: Scene, section: Section) -> str:
    """The samples, and the menus that she has set."""
    scene = section.scene(scene)
    set_by_her = [option for key, option in section.all_options().items() if key in scene.view.options]
    return "" if _tumour(scene) else " · ".join(filter(None, [*scope(scene), choices(set_by_her, scene)]))


def _entered(note: str | None, hide: list[str], ticked: list[str]) -> Sharing:
    kept, letterhead = tuple(sorted(ticked)) if hide else (), Letterhead.of(library().preferences())
    return Sharing((note or "").strip()[:LONGEST_NOTE], bool(hide), kept, letterhead)


def _warning(scene: Scene, sharing: Sharing) -> str:
    return warning_of(sharing.note, Anonymiser(scene.dataset, sharing.ticked)) if sharing.hide_ids else ""


def _sharing(scene: Scene, note: str | None, hide: list[str], ticked: list[str], accepted: list[str]) -> Sharing:
    """`accepted` holds the warning that she has ticked, so that a tick is no answer to a later one."""
    sharing = _entered(note, hide, ticked)
    if (warning := _warning(scene, sharing)) and warning not in accepted:
        raise InputError(f"{warning} Change the note, or tick '{ANYWAY}'.")
    return sharing


def _held_note(scene: Scene) -> str:
    held = [sample for sample in holds(scene.dataset) if sample in scene.dataset.table.index]
    said = "Their own reports cannot be shared, but a view or a file of many samples shows their results."
    return f"Held back on the worklist: {some(held)}. {said}" if held else ""


def _refuse_held(scene: Scene, sample: str) -> None:
    if why := holds(scene.dataset).get(sample):
        raise InputError(f"The report of {sample} is held back ({why.lower()}). Tick it on the worklist to send it.")


def _view(scene: Scene, page: Page, sharing: Sharing) -> str:
    _refuse_held(scene, _tumour(scene))
    return view_report(scene, page, sharing)


def _file(scene: Scene, pages: Mapping[str, Page], sharing: Sharing, button: str) -> tuple[str, str]:
    """The name and the content of what one of `DOWNLOADS` saves."""
    dataset = scene.dataset
    if button == "share-view":
        sample = "" if sharing.hide_ids else _tumour(scene)
        name = secure_filename(sample and _reports(scene, pages, sharing).name_of(sample)) or scene.view.page
        return name, _view(scene, pages[scene.view.page], sharing)
    filters = scene.view.filters if button == "share-filtered" else ()
    samples = scene.everyone.table.index if filters else dataset.table.index
    if len(dataset.table) == 1:  # its report is that tumour's
        _refuse_held(scene, dataset.table.index[0])
    if _tumour(scene) and len(samples) > 1:  # the note is about that tumour
        sharing = replace(sharing, note="")
    report = library().remembered(
        dataset, f"report {sharing} {filters}", lambda: cohort_report(dataset, pages, sharing, filters).encode()
    )
    return "filtered" if filters else "cohort", report.decode()


def _contents(scene: Scene, parts: list[Section]) -> tuple[str, list[dict[str, str]]]:
    """What can leave with ids hidden, and what she may add by a tick. What this view needs comes first."""
    anonymiser = Anonymiser(scene.dataset)
    fields = dict.fromkeys(scene.label(name).partition(",")[0] for name in anonymiser.safe_fields)
    safe = f"It can hold results, genes and these clinical fields: {', '.join(fields) or 'none'}."
    needed = {key for part in parts for key in variables_in_view(scene, part)}
    ticks = [
        {"value": key, "label": f"{label} (used in this view)" if key in needed else label}
        for key, label in sorted(anonymiser.private.items(), key=lambda item: item[0] not in needed)
    ]
    return f"{safe} {'Anything else leaves only if you tick it:' if ticks else ''}", ticks


def _extras(scene: Scene) -> list[Component]:
    tables = [
        html.A(label, href=f"/cohorts/{scene.dataset.id}/results.{kind}", className="button", download="")
        for label, kind in ((f"Results of all {len(scene.dataset.table):,}, CSV", "csv"), ("Excel", "xlsx"))
    ]
    key = html.Button("Key to hidden ids", className="button", **sends("key"))
    return [*tables, key, _copy_button("Copy methods paragraph", str(methods_of(scene)), "button")]


def _tumour(scene: Scene) -> str:
    """The id on the Tumour tab, so that one patient's link or file is not sent for another's."""
    on_its_tab = scene.view.page == SAMPLE_PAGE and scene.view.section in ("", SECTION)
    return SAMPLE.value(scene.everyone) if on_its_tab and len(scene.table) else ""


@command("revoke")
def revoke(token: Any, view: dict[str, Any]) -> Reply:
    library().revoke(scene_of(view).dataset.id, str(token))
    return Reply("The link is revoked.")


def _reports(scene: Scene, pages: Mapping[str, Page], sharing: Sharing) -> Reports:
    return Reports(scene, pages[SAMPLE_PAGE].section(SECTION), sharing)


def register(app: Dash, pages: Mapping[str, Page]) -> None:
    @command("key")
    def key(_: Any, view: dict[str, Any]) -> Download:
        return Download(KEY_FILE, to_csv(_reports(scene_of(view), pages, _entered(None, ["on"], [])).key()))

    command("study")(lambda _, view: study_download(scene_of(view), pages))
    sheet = [State(f"share-{name}", "value") for name in ("note", "hide", "ticked", "anyway")]

    @app.callback(
        Output("share-warning", "children"),
        Output("share-anyway", "options"),
        [Input(f"share-{name}", "value") for name in ("note", "hide", "ticked")],
        State("view", "data"),
        prevent_initial_call=True,
    )
    def check_note(note: str | None, hide: list[str], ticked: list[str], view: dict[str, Any]) -> tuple[str, Any]:
        warning = _warning(scene_of(view), _entered(note, hide, ticked))
        return warning, {warning: ANYWAY} if warning else []

    @app.callback(
        Output("share-withheld", "children"),
        Input("share-open", "n_clicks"),
        [Input(f"share-{name}", "value") for name in ("hide", "ticked")],
        State("view", "data"),
        prevent_initial_call=True,
    )
    def check_panels(_: int, hide: list[str], ticked: list[str], view: dict[str, Any]) -> str:
        scene, sharing = scene_of(view), _entered(None, hide, ticked)
        parts = pages[scene.view.page].on_screen(scene.view.section)
        titles = [title for part in parts for title in withheld_panels(scene, part, sharing)]
        return f"Unless you tick what this view uses, these panels are sent empty: {some(titles)}." if titles else ""

    @app.callback(
        Input("share-open", "n_clicks"), Input("share-hide", "value"), State("view", "data"), prevent_initial_call=True
    )
    def fill(_: int, hide: list[str], view: dict[str, Any]) -> None:
        scene = scene_of(view)
        shown, whole = counted(len(scene.table), "filtered sample"), counted(len(scene.dataset.table), "sample")
        contents, ticks = (
            _contents(scene, pages[scene.view.page].on_screen(scene.view.section)) if hide else (WITH_IDS, [])
        )
        set_props("share-filtered", {"children": f"Download the {shown}", "hidden": bool(scene.everyone.shown.all())})
        set_props("share-cohort", {"children": f"Download the whole cohort: {whole}"})
        set_props("share-holds", {"children": contents})
        set_props("share-held", {"children": _held_note(scene)})
        set_props("share-ticked", {"options": ticks})
        set_props("share-extras", {"children": _extras(scene)})

    @app.callback(
        Output("share-download", "data"),
        *(Input(button, "n_clicks") for button in DOWNLOADS),
        State("view", "data"),
        *sheet,
        running=[(Output(button, "disabled"), True, False) for button in DOWNLOADS],
        prevent_initial_call=True,
    )
    def download(_view: int, _filtered: int, _cohort: int, view: dict[str, Any], *entered: Any) -> dict[str, Any]:
        scene = scene_of(view)
        name, report = _file(scene, pages, _sharing(scene, *entered), ctx.triggered_id)
        return {"content": report, "filename": f"{name}-report.html", "type": "text/html"}

    @app.callback(
        Output("share-links", "children"),
        Input("share-open", "n_clicks"),
        Input("share-link", "n_clicks"),
        Input("refresh", "data"),
        State("view", "data"),
        State("share-expiry", "value"),
        *sheet,
        running=[(Output("share-link", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def list_links(opened: int, made: int, _: Any, view: dict[str, Any], days: str, *entered: Any) -> Any:
        if not opened:
            return no_update
        scene = scene_of(view)
        if made and "share-link.n_clicks" in ctx.triggered_prop_ids:
            page, sharing = pages[scene.view.page], _sharing(scene, *entered)
            section = page.section(scene.view.section)
            link = Link(
                title=_tumour(scene) or title_of(page, section),
                about=_about(scene, section),
                note=sharing.note,
                hides_ids=sharing.hide_ids,
                expires=datetime.now(UTC) + timedelta(days=int(days)) if int(days) else None,
                view=scene.linked_view,
            )
            library().share(scene.dataset.id, link, _view(scene, page, sharing))
        return [_link_row(link, scene.dataset) for link in library().links(scene.dataset.id)]
