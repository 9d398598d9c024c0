"""Each method: what it does, what it learnt from, where it departs from its paper, and its measured accuracy."""

from dash import Dash, html
from dash.development.base_component import Component

from subtype_explorer.components import sspbc_import
from subtype_explorer.measures import TABLE_HEADER, Measure
from subtype_explorer.methods.catalogue import DECLARED
from subtype_explorer.methods.method import Method, Needs
from subtype_explorer.resources import VERSION
from subtype_explorer.store.models import installed_models
from subtype_explorer.validation import INTRODUCTION, read_figures, tally

NEEDS = {
    Needs.ANY_SCALE: "Any expression values, z-scores included.",
    Needs.WITHIN_SAMPLE: "RNA-seq, array or NanoString values that have not been centred.",
    Needs.TPM: "RNA-seq of enough genes to give TPM.",
}
LEFT_OUT = (
    "BCC's molecular grade. We predict histological grade instead.",
    "BCC's LAURA groups and transcription-factor activity.",
    "Burstein's triple-negative types. We give Lehmann's instead.",
    "Dai's comparison with Sørlie's gene list.",
    "Staaf's full table of treatment recommendations. The Risk page takes your own guideline's.",
)


def layout() -> Component:
    measured = read_figures(installed_models())
    cards: list[tuple[str, list[Component]]] = []
    for method in DECLARED:
        accuracy = [_accuracy(figures.measures) for figures in measured.values() if method.key in figures.methods]
        cards.append((method.name, [*_described(method), *accuracy]))
        if method.key == "sspbc":
            cards[-1][1].insert(1, sspbc_import.layout())
    cards += [(figures.title, [_accuracy(figures.measures)]) for figures in measured.values() if not figures.methods]
    reason = html.P("The genes, centroids or databases behind these are not available.")
    cards.append(("Left out", [reason, html.Ul([html.Li(item) for item in LEFT_OUT])]))

    contents = [html.Li(html.A(title, href=f"#method-{number}")) for number, (title, _) in enumerate(cards)]
    sections = [
        html.Section([html.H2(title), *body], id=f"method-{number}", className="card")
        for number, (title, body) in enumerate(cards)
    ]
    opening = [
        html.H1("Methods"),
        html.P(INTRODUCTION, className="lead"),
        html.P([html.B(tally(measured)), f" Version {VERSION}, models {installed_models().version}."]),
    ]
    return html.Div([html.Ul(contents, className="contents"), html.Div([*opening, *sections])], className="methods")


def register(app: Dash) -> None:
    sspbc_import.register(app)


def _described(method: Method) -> list[Component]:
    facts: dict[str, str | Component] = {
        "Source": " ".join(map(str, method.citations)) or "Our own.",
        "Trained on": method.population,
    }
    facts["Platform correction"] = method.correction.value
    facts["Needs"] = NEEDS[method.needs]
    if method.departures:
        facts["Departures and limits"] = html.Ul([html.Li(departure) for departure in method.departures])
    rows = [
        html.Tr(
            [
                html.Td(html.Code(column.name)),
                html.Td(column.label),
                html.Td(column.help),
                html.Td(", ".join(column.levels)),
            ]
        )
        for column in method.columns
    ]
    columns = [html.Summary(f"Columns ({len(rows)})"), _table(("In the CSV", "Name", "Meaning", "Classes"), rows)]
    return [
        html.P(method.summary),
        html.Dl([part for term, value in facts.items() for part in (html.Dt(term), html.Dd(value))]),
        html.Details(columns),
    ]


def _accuracy(measures: list[Measure]) -> Component:
    if not measures:
        return html.P("This model has not been measured yet: run 'subtypes validate'.", className="note")
    rows = []
    for measure in measures:
        name, *figures = measure.cells
        cells = [html.Td([name, html.Div(measure.how, className="hint")]), *map(html.Td, figures)]
        rows.append(html.Tr(cells, className="missed" if measure.misses_floor else ""))
    table = _table(TABLE_HEADER, rows)
    return html.Details([html.Summary("Measured accuracy"), table], open=True, className="accuracy")


def _table(header: tuple[str, ...], rows: list[html.Tr]) -> Component:
    head = html.Thead(html.Tr([html.Th(name, scope="col") for name in header]))
    return html.Div(html.Table([head, html.Tbody(rows)]), className="table")
