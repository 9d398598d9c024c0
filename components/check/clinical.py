"""Which clinical rows matched, and how each field was read."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from ...core.analysis.groups.patients import Specimen, identify
from ...core.ingest.clinical import FIELD_NAMES, coding_key
from ...core.ingest.clinical.coding import UNKNOWN, UNKNOWN_CODES, number
from ...core.ingest.corrections import OTHER_CELLS
from ...core.ingest.findings import FieldReading, Question, Suggestion, counted, some
from ...core.ingest.reading import Reading
from ...core.store.entry import Entry
from ...core.vocabulary.fields import CLINICAL_COLUMNS
from .controls import action, card, cell_key, correction, listed, table

# Offered even when no column was found, because ROR, receptor groups and survival hang on them.
USUAL = ("age", "size_mm", "positive_nodes", "grade", "stage", "er", "pr", "her2", "os_days", "os_event")
TRUE_SIZE = "If it is a true size, write it with its unit in the sheet, as in “99 mm”."
NO_SHEET = (
    "There is no clinical sheet. Subtypes need none. Survival needs a time and a status, the ROR risk group needs "
    "tumour size and nodes, and IHC is compared with the calls where it is given. You can add a sheet later."
)


def specimen_notes(clinical: pd.DataFrame) -> list[str]:
    specimens = identify(clinical)[1]
    consequences = {
        Specimen.NORMAL: "normal tissue. They are left out where tumours are compared",
        Specimen.LATER_TUMOUR: "metastases or recurrences. Where a patient counts once, her primary tumour comes first",
    }
    return [
        f"By their barcode or sample type, {count:,} of the samples are {consequence}."
        for kind, consequence in consequences.items()
        if (count := (specimens == kind).sum())
    ]


def clinical_card(entry: Entry, reading: Reading, editable: bool) -> Component:
    if not reading.matches:
        return card("Clinical data", html.P(NO_SHEET, className="hint"))
    matches: list[Component | None] = []
    for match in reading.matches:
        sentence = f"{match.matched:,} of {counted(match.rows, 'row')} match a sample, by '{match.id_column}'."
        headings = {heading: heading or "The first, which has no heading" for heading in match.columns}
        menu = correction(f"Id column of {match.name}", "id_columns", match.name, match.id_column, headings)
        matches += [
            html.Div(
                [html.P([html.B(f"{match.name}. "), sentence]), menu if editable and headings else None],
                className="match",
            ),
            listed(f"{counted(len(match.unmatched), 'id')} without a sample", match.unmatched),
        ]
    alone = listed(f"{counted(len(reading.without_clinical), 'sample')} without a row", reading.without_clinical)
    found = {field.field for field in reading.fields}
    absent = [FieldReading(name, "", "Not found.") for name in FIELD_NAMES if name not in found]

    def rows(fields: list[FieldReading]) -> Component:
        return table(("Field", "Column", "Coding", "Values"), [_row(field, reading, editable) for field in fields])

    usual = [*reading.fields, *(field for field in absent if editable and field.field in USUAL)]
    rare = [field for field in absent if field.field not in USUAL]
    others = html.Details([html.Summary("Other fields that can be read"), rows(rare)]) if editable else None
    likely = [_suggestion(entry, suggestion) for suggestion in reading.suggestions if editable]
    return card("Clinical data", *matches, alone, *likely, rows(usual), others, _unmapped(reading, editable))


def meanings_asked(entry: Entry, question: Question, reading: Reading) -> Component:
    """A question about what cells mean: each distinct value with its count and a menu."""
    asked = (field for field in reading.fields if field.field == question.key and question.cell in field.unknown)
    field = next(asked)
    key = cell_key(field.field, OTHER_CELLS)
    rest = action(entry, "Take the rest as unknown", "correct", "meanings", key, UNKNOWN, look="button")
    return html.Div([html.P(question.text), _cells(field, "question"), rest], className="question meanings note")


def _cells(field: FieldReading, place: str) -> Component:
    choices = {meaning: meaning for meaning in field.meanings}
    rows = []
    for cell in field.cells:
        label, key = f"{_label(field.field)}: meaning of {cell.text}", cell_key(field.field, cell.text)
        chosen = cell.meaning if cell.meaning in choices else None
        where = f"{place} {field.column}"
        menu = correction(label, "meanings", key, chosen, choices, where, cell.meaning or "Not understood")
        rows.append([cell.text, f"{cell.count:,}", menu])
    return table(("Value", "Samples", "Means"), rows)


def _suggestion(entry: Entry, suggestion: Suggestion) -> Component:
    label = _label(suggestion.field)
    text = html.P(["Column ", html.B(suggestion.column), f" ({suggestion.summary}) looks like: {label}."])
    use = action(entry, f"Use as {label}", "correct", "columns", suggestion.field, suggestion.column, look="button")
    return html.Div([text, use], className="question suggestion note")


def _unmapped(reading: Reading, editable: bool) -> Component:
    kept = "kept as they are, for colouring, filtering and grouping"
    if not reading.unmapped:
        return html.P(f"Any other columns are {kept}.", className="hint")
    way = " To use one as a field, choose it under Column above, or among the other fields." if editable else ""
    summary = html.Summary(f"Not read as a field: {counted(len(reading.unmapped), 'column')}")
    names = html.P(", ".join(reading.unmapped), tabIndex=0)
    return html.Details([summary, names, html.P(f"These are {kept}.{way}")], open=True, className="unmapped")


def _label(field: str) -> str:
    described = CLINICAL_COLUMNS.get(field)
    return described.label.replace(", days", ", time") if described else field.replace("_", " ").capitalize()


def _row(field: FieldReading, reading: Reading, editable: bool) -> list[object]:
    label = _label(field.field)
    unknown = f"Not understood, and left empty in this field: {some(field.unknown, 12)}."
    if codes := [cell for cell in field.unknown if number(cell) in UNKNOWN_CODES]:
        unknown += f" Many sheets write {some(codes)} for “unknown”. {TRUE_SIZE * (field.field == 'size_mm')}"
    values: list[object] = [field.summary, html.P(unknown, className="note") if field.unknown else None]
    if not editable or field.derived:
        return [label, field.column, "", values]
    is_asked = any(each.key == field.field and each.cell for each in reading.questions)
    if field.cells and not is_asked:
        summary = html.Summary("What each value means")
        values.append(html.Details([summary, _cells(field, "field")], open=bool(field.unknown), className="meanings"))
    columns = {"": "None"} | {column: column for column in reading.clinical_columns}
    coding = correction(
        f"{label}: coding",
        "codings",
        coding_key(field.field),
        field.coding or None,
        field.codings,
        f"{field.field} {field.column}",
    )
    column = correction(f"{label}: column", "columns", field.field, field.column, columns, field.column)
    return [label, column, coding if field.codings else "", values]
