"""The first page: the example, the drop zone and the user's cohorts."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from subtype_explorer.analysis.embedding import FEWEST_SAMPLES
from subtype_explorer.analysis.pooling import pool
from subtype_explorer.components.current import library, refresh
from subtype_explorer.components.dropzone import dropzone
from subtype_explorer.pages.catalogue import first_page
from subtype_explorer.store.library import Entry
from subtype_explorer.store.library import State as Stage
from subtype_explorer.view import View

STAGES = {
    Stage.UPLOADING: "Not read yet",
    Stage.READING: "Reading…",
    Stage.CHECKED: "Ready to analyse",
    Stage.ANALYSING: "Analysing…",
    Stage.READY: "Analysed",
    Stage.FAILED: "Needs attention",
}


def layout() -> Component:
    example = [
        html.H2("Try the example"),
        html.P("676 breast tumours from TCGA, with survival, already analysed."),
        html.P(
            "The models were trained on these tumours, so their calls are no test of accuracy. The cohort has no IHC: "
            "its receptor groups come from RNA.",
            className="hint",
        ),
        dcc.Link("Open the example", href="/cohort/example/explore", className="button primary large"),
    ]
    templates = [html.A(f"{kind} file", href=f"/templates/{kind}.csv") for kind in ("expression", "clinical")]
    own = [
        html.H2("Analyse your own"),
        dropzone(
            "Drop an expression file here, and a clinical sheet if you have one",
            "Counts, TPM, FPKM, arrays or NanoString, as text, Excel or an archive. "
            "Mutation, copy-number and miRNA files can come too.",
        ),
        html.P(["Templates: ", templates[0], " and ", templates[1], "."], className="hint"),
    ]
    return html.Div(
        [
            html.H1("Breast cancer subtypes from your expression data"),
            html.P(
                "BCC with its HER2-low subtype, PAM50, risk of recurrence and admixture for every tumour, in linked "
                "views with IHC and survival. Your data stay on the computer that runs this app.",
                className="lead",
            ),
            html.Div([html.Section(example, className="card"), html.Section(own, className="card")], className="start"),
            html.Div(_library(), id="library"),
            dcc.Interval(id="library-poll", interval=1500, disabled=not _busy()),
            dcc.ConfirmDialog(id="confirm-delete"),
            dcc.Store(id="to-delete"),
        ],
        className="narrow",
    )


def _busy() -> bool:
    return any(entry.busy for entry in library().cohorts())


def _library() -> Component | None:
    entries = library().cohorts()
    if not entries:
        return None
    analysed = {entry.id: entry.name for entry in entries if entry.analysed} | {"example": "The example"}
    choose = [
        html.Label("Open cohorts as one", htmlFor="to-pool"),
        dcc.Dropdown(analysed, id="to-pool", multi=True, placeholder="Choose two or more"),
    ]
    pooling = [html.Div(choose, className="field multi"), html.Button("Pool", id="pool", className="button")]
    rows = [
        html.H2("Your cohorts"),
        *map(_row, entries),
        html.Div(pooling, className="controls", hidden=len(analysed) < 2),
    ]
    return html.Section(rows, className="card library")


def _row(entry: Entry) -> Component:
    check = f"/check/{entry.id}"
    actions = [
        dcc.Link("Files", href=check) if entry.files else None,
        html.A("Results", href=f"/cohorts/{entry.id}/results.csv") if entry.analysed else None,
        html.Button("Delete", id={"delete": entry.id}, className="link"),
    ]
    return html.Div(
        [
            dcc.Link(entry.name, href=first_page(entry) if entry.analysed else check),
            html.Span(f"{entry.samples:,} sample{'s' * (entry.samples != 1)}" if entry.samples else ""),
            html.Span(STAGES[entry.state], className="hint"),
            html.Span(f"{entry.created.astimezone():%d %b %Y}", className="hint date"),
            html.Div(actions, className="actions"),
        ],
        className="row",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("library", "children"),
        Output("library-poll", "disabled"),
        Input("refresh", "data"),
        Input("library-poll", "n_intervals"),
        prevent_initial_call=True,
    )
    def list_cohorts(*_: Any) -> tuple[Component | None, bool]:
        return _library(), not _busy()

    @app.callback(
        Output("confirm-delete", "displayed"),
        Output("confirm-delete", "message"),
        Output("to-delete", "data"),
        Input({"delete": ALL}, "n_clicks"),
        prevent_initial_call=True,
    )
    def ask_to_delete(_: list[int | None]) -> Any:
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
            return no_update
        entry = library().entry(ctx.triggered_id["delete"])
        return True, f"Delete '{entry.name}' with its files, results and shared links? This cannot be undone.", entry.id

    @app.callback(Input("confirm-delete", "submit_n_clicks"), State("to-delete", "data"), prevent_initial_call=True)
    def delete(_: int, cohort: str) -> None:
        library().delete(cohort)
        refresh()

    @app.callback(
        Input("pool", "n_clicks"),
        State("to-pool", "value"),
        running=[(Output("pool", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def open_as_one(clicks: int | None, chosen: list[str] | None) -> None:
        if not clicks:
            return
        datasets = [library().open(cohort) for cohort in chosen or []]
        cohort, results = pool(datasets)
        hashes = " + ".join(dataset.input_hash for dataset in datasets)
        pooled = library().add(" + ".join(dataset.name for dataset in datasets), cohort, results, input_hash=hashes)
        if len(results) >= FEWEST_SAMPLES:
            library().start(pooled, "embedding", View(cohort=pooled), {})
        set_props("address", {"href": f"/cohort/{pooled}/explore"})
