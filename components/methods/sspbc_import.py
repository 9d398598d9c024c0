"""The card by which the user imports Staaf's published models in the browser."""

import base64
from pathlib import Path
from tempfile import TemporaryDirectory

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from flask import g

from ...core.errors import InputError
from ...core.store.entry import State as CohortState
from ...core.store.example import EXAMPLE
from ...core.store.models import import_sspbc, installed_models
from ..current import library

INTRODUCTION = (
    "Staaf's own gene-pair models are not included, because their licence is unclear. Import data/sspbc.models.rda "
    "from the sspbc package (github.com/StaafLab/sspbc), and their calls appear beside ours."
)
IMPORTED = "The models are imported. Their columns are marked “sspbc”."


def layout() -> Component:
    """An import serves every account, so on a shared server it is left to whoever runs the server."""
    chooser = dcc.Upload(
        html.Button("Choose sspbc.models.rda…", className="button"), id="sspbc-file", className="chooser"
    )
    command = html.P(["Ask whoever runs this server to run ", html.Code("subtypes import-sspbc FILE"), "."])
    return html.Section(
        [
            html.H2("Import the published sspbc models"),
            html.P(INTRODUCTION),
            chooser if g.is_local else None if installed_models().sspbc else command,
            html.Div(html.P(IMPORTED) if installed_models().sspbc else None, id="sspbc-status", role="status"),
        ],
        className="card sspbc-import",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("sspbc-status", "children"),
        Output("sspbc-file", "contents"),  # emptied, so that the same file can be chosen again
        Input("sspbc-file", "contents"),
        State("sspbc-file", "filename"),
        prevent_initial_call=True,
    )
    def receive(contents: str, name: str) -> tuple[Component, None]:
        try:
            _import(base64.b64decode(contents.partition(",")[2]), name)
        except InputError as error:
            return html.P(str(error), className="note"), None
        _classify_again()
        return html.P(f"{IMPORTED} Their calls are being added to your cohorts, which takes a few seconds each."), None


def _import(content: bytes, name: str) -> None:
    if not g.is_local:
        raise InputError("Only whoever runs this server can import the models, with 'subtypes import-sspbc FILE'.")
    with TemporaryDirectory() as folder:
        path = Path(folder, "upload.rda")
        path.write_bytes(content)
        import_sspbc(path, name)


def _classify_again() -> None:
    """Only where that adds columns and changes no call. The other cohorts offer a new analysis themselves."""
    for entry in (library().entry(EXAMPLE), *library().cohorts()):
        if entry.state is CohortState.READY and entry.can_analyse and not entry.outdated:
            library().analyse(entry.id)
