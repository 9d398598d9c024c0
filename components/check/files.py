"""The cohort's files, and how its expression was read."""

from dash import html
from dash.development.base_component import Component

from subtype_explorer.components.check.controls import card, correction, listed, table
from subtype_explorer.components.dropzone import dropzone
from subtype_explorer.ingest.findings import ExpressionReading, FileReading, Role, counted
from subtype_explorer.ingest.units import UNITS, choices
from subtype_explorer.store.library import Entry

ROLES: dict[str, str] = {
    Role.EXPRESSION: "Expression",
    Role.CLINICAL: "Clinical",
    Role.MUTATIONS: "Mutations",
    Role.COPY_NUMBER: "Copy number",
    Role.MIRNA: "miRNA",
    Role.IGNORE: "Not used",
}
ID_TYPES = {"symbol": "Gene symbols", "entrez": "Entrez ids", "ensembl": "Ensembl ids", "probe": "Array probes"}
LAYOUTS = {"rows": "In rows", "columns": "In columns"}
DECIMALS = {"point": "Point (1.5)", "comma": "Comma (1,5)"}
MOST_LISTED = 12


def files_card(entry: Entry) -> Component:
    """Before a reading there are only the uploaded names; after it, also what archives and workbooks held."""
    read: list[FileReading] = list(entry.reading.files) if entry.reading else []
    readings = {file.name: file for file in read if file.role is not Role.IGNORE or file.detail != "not needed"}
    held = {name for name in entry.files if name in {file.name for file in read} - set(readings)}
    names = list(dict.fromkeys([*readings, *(name for name in entry.files if name not in held)]))
    if len(names) > MOST_LISTED:  # a file for each sample, which would hide the few others
        names.sort(key=lambda name: name in readings and readings[name].role is Role.EXPRESSION)
    rows = [_row(entry, name, readings.get(name)) for name in names[:MOST_LISTED]]
    more = dropzone("Add files", "A clinical sheet, mutations, copy number, miRNA or more samples.", entry.id)
    return card(
        "Files",
        table(("File", "Read as", "Found", "Remove"), rows) if rows else None,
        listed(f"{len(names) - MOST_LISTED:,} more", names[MOST_LISTED:]),
        listed(f"{counted(len(held), 'file')} not needed", sorted(held)),
        more,
    )


def _row(entry: Entry, name: str, file: FileReading | None) -> list[Component | str | None]:
    role = file.role if file else entry.corrections.roles.get(name)
    is_archive = entry.reading is not None and file is None
    remove = html.Button("Remove", id={"remove-file": name}, className="link", title=f"Remove {name}")
    return [
        name,
        "Unpacked" if is_archive else correction(f"Read {name} as", "roles", name, role, ROLES),
        file.detail if file else "",
        remove if name in entry.files else None,
    ]


def expression_card(entry: Entry, editable: bool) -> Component:
    """Without a reading it holds the controls alone: a wrong guess may be why there is none."""
    readings = entry.reading.expression if entry.reading else ()
    first, stated = readings[0] if readings else None, entry.corrections
    units = first.units if first else stated.units
    controls = [
        correction("Units", "units", "", units, UNITS | (choices(units) if units else {})),
        correction("Gene ids", "gene_ids", "", first.gene_ids if first else stated.gene_ids, ID_TYPES),
        correction("Genes are", "genes_in", "", first.genes_in if first else stated.genes_in, LAYOUTS),
        correction("Decimal mark, if in doubt", "decimal", "", stated.decimal, DECIMALS),
    ]
    kinds = {(reading.units, reading.gene_ids): reading for reading in reversed(readings)}
    scale = html.P(f"Every method reads the values as {entry.reading.scale}.") if entry.reading else None
    return card(
        "Expression",
        html.Div(controls, className="corrections") if editable else None,
        *(part for reading in kinds.values() for part in _account(reading)),
        scale,
    )


def _account(reading: ExpressionReading) -> list[Component | None]:
    matched = reading.rows - reading.unmatched
    genes = f"{matched:,} of {reading.rows:,} match an approved human gene."
    if reading.without_length:
        genes += f" {counted(reading.without_length, 'gene')} of unknown length cannot be turned into TPM."
    return [
        html.P([html.B(f"Units: {choices(reading.units).popitem()[1]}. "), reading.why]),
        html.P([html.B(f"{ID_TYPES[reading.gene_ids]}, in {reading.genes_in}. "), genes]),
        listed("Some ids that do not match", reading.unmatched_examples),
    ]
