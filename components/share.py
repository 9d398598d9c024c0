"""The Share sheet: a link, a report file, the results and the methods paragraph."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component
from werkzeug.utils import secure_filename

from subtype_explorer.components.current import library, public_address, reaches_others, scene_of
from subtype_explorer.components.panel import Page
from subtype_explorer.components.report import SAMPLE_PAGE, Wishes, cohort_report, title_of, view_report
from subtype_explorer.components.sample.tumour import SAMPLE
from subtype_explorer.provenance import methods_text
from subtype_explorer.scene import Scene
from subtype_explorer.store.links import Link

EXPIRY_DAYS = {"1": "Expires in a day", "7": "Expires in 7 days", "30": "Expires in 30 days", "0": "Never expires"}
LONGEST_NOTE = 600
ONLY_HERE = "This address works only on this computer, so a link will not open for anyone else. Send the file instead."


def layout() -> Component:
    here = not reaches_others()
    file = [
        html.H2("As a file"),
        html.P("One interactive page that opens offline and prints to PDF.", className="hint"),
        html.Div(
            [
                html.Button("Download this view", id="share-view", className="button" + " primary" * here),
                html.Button("Download the whole cohort", id="share-cohort", className="button"),
            ],
            className="pair",
        ),
    ]
    link = [
        html.H2("As a link"),
        html.P(ONLY_HERE, className="note")
        if here
        else html.P("Anyone who has it sees this view as it is now, and nothing else.", className="hint"),
        html.Div(
            [
                html.Label("Expiry", htmlFor="share-expiry", className="unseen"),
                dcc.Dropdown(
                    [{"value": days, "label": label} for days, label in EXPIRY_DAYS.items()],
                    "30",
                    id="share-expiry",
                    clearable=False,
                    searchable=False,
                ),
                html.Button("Create a link", id="share-link", className="button" + " primary" * (not here)),
            ],
            className="pair",
        ),
        html.Div(id="share-links", role="status"),
    ]
    sheet = [
        html.Label("Note for the reader (optional)", htmlFor="share-note"),
        dcc.Textarea(id="share-note", maxLength=LONGEST_NOTE, rows=2),
        dcc.Checklist(id="share-hide", options={"on": "Hide sample ids and the cohort's name"}, value=[]),
        *([*file, *link] if here else [*link, *file]),
        html.H2("For your own work"),
        html.P("The results always hold the ids and all clinical columns.", className="hint"),
        html.Div(id="share-extras", className="pair"),
        dcc.Download(id="share-download"),
        dcc.Store(id="share-reopened"),
    ]
    summary = html.Summary("Share", id="share-open", className="button primary")
    return html.Details([summary, html.Div(sheet, className="sheet")], id="share", className="popover")


def _link_row(link: Link) -> Component:
    address = f"{public_address()}/s/{link.token}"
    facts = [
        f"Made {link.created:%d %b %Y}",
        f"expires {link.expires:%d %b %Y}" if link.expires else "never expires",
        *(["ids hidden"] if link.hides_ids else []),
    ]
    actions = [
        _copy_button("Copy", address, "link"),
        html.Button("Reopen", id={"reopen": link.token}, className="link", title="Go back to this view in the app"),
        html.Button("Revoke", id={"revoke": link.token}, className="link"),
    ]
    return html.Div(
        [
            html.Div([html.B(link.title), *actions], className="link-head"),
            html.A(address, href=address, target="_blank", rel="noopener"),
            html.P(" · ".join(facts), className="hint"),
            *([html.P(link.note, className="hint", title=link.note)] if link.note else []),
        ],
        className="shared-link",
    )


def _copy_button(label: str, text: str, look: str) -> Component:
    copies: dict[str, Any] = {"data-copy": text}  # for assets/share.js
    return html.Button(label, className=look, **copies)


def _tumour(scene: Scene) -> str:
    """The id on the Sample page, so that one patient's link or file is not sent for another's."""
    return SAMPLE.value(scene) if scene.view.page == SAMPLE_PAGE and len(scene.table) else ""


def _clicked() -> Any:
    """The id of the button that was clicked; None if the callback fired because buttons appeared."""
    return ctx.triggered_id if ctx.triggered and ctx.triggered[0]["value"] else None


def register(app: Dash, pages: Mapping[str, Page]) -> None:
    wished = State("share-note", "value"), State("share-hide", "value")

    def wishes(note: str | None, hide: list[str]) -> Wishes:
        return Wishes((note or "").strip()[:LONGEST_NOTE], bool(hide))

    @app.callback(
        Output("share-extras", "children"),
        Input("share-open", "n_clicks"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def offer_extras(_: int, view: dict[str, Any]) -> list[Component]:
        dataset = scene_of(view).dataset
        tables = [
            html.A(label, href=f"/cohorts/{dataset.id}/results.{kind}", className="button", download="")
            for label, kind in (("All results, CSV", "csv"), ("Excel", "xlsx"))
        ]
        return [*tables, _copy_button("Copy methods paragraph", str(methods_text(dataset)), "button")]

    @app.callback(
        Output("share-download", "data"),
        Input("share-view", "n_clicks"),
        Input("share-cohort", "n_clicks"),
        State("view", "data"),
        *wished,
        running=[(Output(button, "disabled"), True, False) for button in ("share-view", "share-cohort")],
        prevent_initial_call=True,
    )
    def download(_view: int, _cohort: int, view: dict[str, Any], note: str | None, hide: list[str]) -> dict[str, Any]:
        scene, wish = scene_of(view), wishes(note, hide)
        dataset = scene.dataset
        if ctx.triggered_id == "share-cohort":
            name = "cohort"
            report = (
                library()
                .remembered(dataset, f"report {wish}", lambda: cohort_report(dataset, pages, wish).encode())
                .decode()
            )
        else:
            name = secure_filename("" if wish.hide_ids else _tumour(scene)) or scene.view.page
            report = view_report(scene, pages[scene.view.page], wish)
        return {"content": report, "filename": f"{name}-report.html", "type": "text/html"}

    @app.callback(
        Output("share-links", "children"),
        Input("share-open", "n_clicks"),
        Input("share-link", "n_clicks"),
        Input({"revoke": ALL}, "n_clicks"),
        State("view", "data"),
        State("share-expiry", "value"),
        *wished,
        running=[(Output("share-link", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def manage_links(
        _open: int, _link: int, _revoke: list[int], view: dict[str, Any], days: str, note: str | None, hide: list[str]
    ) -> Any:
        scene, clicked = scene_of(view), _clicked()
        if clicked is None:
            return no_update
        if clicked == "share-link":
            page, wish = pages[scene.view.page], wishes(note, hide)
            link = Link(
                title=_tumour(scene) or title_of(page, page.section(scene.view.section)),
                note=wish.note,
                hides_ids=wish.hide_ids,
                expires=datetime.now(UTC) + timedelta(days=int(days)) if int(days) else None,
                view=scene.view,
            )
            library().share(scene.dataset.id, link, view_report(scene, page, wish))
        elif clicked != "share-open":
            library().revoke(scene.dataset.id, clicked["revoke"])
        return [_link_row(link) for link in library().links(scene.dataset.id)]

    @app.callback(
        Output("share-reopened", "data"),
        Input({"reopen": ALL}, "n_clicks"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def reopen(_: list[int], view: dict[str, Any]) -> Any:
        links, clicked = library().links(scene_of(view).dataset.id), _clicked()
        return next((link.view.model_dump() for link in links if clicked == {"reopen": link.token}), no_update)

    app.clientside_callback(
        "(view) => { if (view) subtypes.reopen(view); }", Input("share-reopened", "data"), prevent_initial_call=True
    )
