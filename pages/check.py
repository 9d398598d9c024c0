"""What was read from a cohort's files, each reading correctable; then the progress of the analysis."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from subtype_explorer.components.check.clinical import clinical_card, specimen_notes
from subtype_explorer.components.check.controls import card, corrected, correction
from subtype_explorer.components.check.files import expression_card, files_card
from subtype_explorer.components.check.methods import methods_card
from subtype_explorer.components.current import library, refresh
from subtype_explorer.ingest import Corrections
from subtype_explorer.ingest.findings import Question, counted
from subtype_explorer.pages.catalogue import first_page
from subtype_explorer.store.example import EXAMPLE
from subtype_explorer.store.library import Entry
from subtype_explorer.store.library import State as Stage

LONGEST_POLL = 0.4  # seconds; the answer comes sooner if the work ends


def layout(cohort: str) -> Component:
    entry = library().entry(cohort)
    name = dcc.Input(entry.name, id="check-name", debounce=True, disabled=cohort == EXAMPLE)
    return html.Div(
        [
            html.H1("What was read"),
            html.Label([html.Span("Cohort name"), name], className="correction name"),
            html.Div(_body(entry), id="check-body"),
            dcc.Store(id="check-cohort", data=cohort),
        ],
        className="narrow check",
    )


def _body(entry: Entry) -> list[Component | None]:
    if entry.busy:
        cancel = html.Button("Cancel", id={"check-do": "cancel"}, className="button")
        return [
            html.Div([html.Div(_progress(entry), id="check-progress", role="status"), cancel], className="verdict"),
            dcc.Interval(id="check-poll", interval=10, max_intervals=1),
        ]
    reading, editable = entry.reading, bool(entry.files)
    cohort = library().cohort(entry.id) if reading else None
    notes = [*specimen_notes(cohort.clinical), *reading.notes] if cohort and reading else []
    return [
        _verdict(entry),
        html.P(entry.error, className="note problem", role="alert") if entry.error else None,
        card("Questions", *map(_question, reading.questions)) if reading and reading.questions else None,
        files_card(entry) if entry.id != EXAMPLE and (editable or not entry.analysed) else None,
        expression_card(entry, editable) if reading or editable else None,
        card("Notes", html.Ul([html.Li(note) for note in notes])) if notes else None,
        clinical_card(reading, editable) if reading else None,
        methods_card(cohort) if cohort else None,
    ]


def _progress(entry: Entry) -> list[Component]:
    # Reading is the first half. A bar without a value is animated, which takes a core where there is no GPU.
    share = 0.5 + entry.share / 2 if entry.state is Stage.ANALYSING else 0.15
    return [html.Progress(value=str(share), max=1, title="Progress"), html.Span(f"{entry.step}…")]


def _verdict(entry: Entry) -> Component:
    def button(label: str, action: str, look: str = "button large", disabled: bool = False) -> Component:
        return html.Button(label, id={"check-do": action}, className=look, disabled=disabled)

    reading, primary = entry.reading, "button large primary"
    results = dcc.Link("Open the results", href=first_page(entry), className=primary)
    found = f"{counted(reading.samples, 'sample')} and {counted(reading.genes, 'gene')}. " if reading else ""
    buttons = [button("Undo my corrections", "reset")] if entry.corrections != Corrections() else []
    if entry.state is Stage.READY:
        text, buttons = f"{found}This cohort has been analysed.", [*buttons, results]
    elif reading:
        blocked = any(question.blocking for question in reading.questions)
        text = found + ("Answer the question below first." if blocked else "If this looks right, go on.")
        buttons.append(button("Analyse", "analyse", primary, blocked))
    else:
        text = "These files could not be read." if entry.error else "These files have not been read yet."
        buttons += [button("Read again", "read")] if entry.files else []
    if entry.analysed and entry.state is not Stage.READY:
        buttons.insert(0, dcc.Link("Earlier results", href=first_page(entry), className="button large"))
    return html.Div([html.Strong(text), html.Div(buttons, className="pair")], className="verdict")


def _question(question: Question) -> Component:
    menu = correction("Your answer", question.correction, question.key, None, question.choices, "question")
    return html.Div([html.P(question.text), menu], className="question note")


def _fired() -> Any:
    """The value of the one control that the user changed. None when controls have merely appeared."""
    return ctx.triggered[0]["value"] if len(ctx.triggered) == 1 else None


def register(app: Dash) -> None:
    cohort = State("check-cohort", "data")

    @app.callback(Output("check-body", "children"), Input("refresh", "data"), cohort, prevent_initial_call=True)
    def show(_: Any, id: str) -> list[Component | None]:
        return _body(library().entry(id))

    @app.callback(
        Output("check-progress", "children"),
        Output("check-poll", "max_intervals"),
        Input("check-poll", "n_intervals"),
        cohort,
        prevent_initial_call=True,
    )
    def follow(polls: int, id: str) -> Any:
        """Each answer allows one more poll, so that a slow answer is never overtaken."""
        entry = library().wait(id, LONGEST_POLL)
        if entry.busy:
            return _progress(entry), (polls or 0) + 1
        _go_on(entry)
        return no_update

    @app.callback(Input({"check-do": ALL}, "n_clicks"), cohort, prevent_initial_call=True)
    def act(_: list[int | None], id: str) -> None:
        if not _fired():
            return
        match ctx.triggered_id["check-do"]:
            case "analyse":
                library().analyse(id)
            case "cancel":
                library().cancel(id)
            case "reset":
                library().read(id, Corrections())
            case _:
                library().read(id)
        _go_on(library().wait(id, LONGEST_POLL))

    @app.callback(Input({"correct": ALL, "key": ALL, "place": ALL}, "value"), cohort, prevent_initial_call=True)
    def correct(_: list[str | None], id: str) -> None:
        if value := _fired():
            control = ctx.triggered_id
            library().read(id, corrected(library().entry(id).corrections, control["correct"], control["key"], value))
            refresh()

    @app.callback(Input({"remove-file": ALL}, "n_clicks"), cohort, prevent_initial_call=True)
    def remove_file(_: list[int | None], id: str) -> None:
        if _fired():
            library().remove_file(id, ctx.triggered_id["remove-file"])
            if library().entry(id).files:
                library().read(id)
            refresh()

    @app.callback(Input("check-name", "value"), cohort, prevent_initial_call=True)
    def rename(name: str | None, id: str) -> None:
        library().rename(id, name or "")


def _go_on(entry: Entry) -> None:
    if entry.state is Stage.READY:
        set_props("address", {"href": first_page(entry)})
    else:
        set_props("check-body", {"children": _body(entry)})
