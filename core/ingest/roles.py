"""Work out which file is which."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from core.errors import InputError
from core.ingest.cells import EMPTY, GENE_HEADING, PATIENT_HEADING, SAMPLE_HEADING
from core.ingest.clinical import names_a_field
from core.ingest.corrections import Corrections
from core.ingest.findings import FileReading, Findings, Role, some
from core.ingest.formats import open_tables
from core.ingest.matrix import label_columns, mirna_share, shares
from core.ingest.omics import maf_columns
from core.ingest.sources import Source
from core.ingest.table import Table
from core.ingest.text import NotATable

DOCUMENT = re.compile(
    r"(readme|licen[cs]e|manifest|changelog|annotations|md5sums?)(\.\w+)?|meta_.*\.txt|cases_.*\.txt|thumbs\.db"
    r"|.*\.(md|pdf|docx?|pptx?|html?|png|jpe?g|svg|log|json|xml|ya?ml|ini|py|r|sh|summary|parcel|seg)",
    re.IGNORECASE,
)
COPY_NUMBER_NAME = re.compile(r"(?<![a-z])cn[av](?![a-z])|log2cna|gistic|copy.?number|by_genes", re.IGNORECASE)
# cBioPortal's genetic_alteration_type and datatype
STUDY_ROLES = {
    ("MRNA_EXPRESSION", "CONTINUOUS"): Role.EXPRESSION,
    ("MRNA_EXPRESSION", "Z-SCORE"): Role.EXPRESSION,
    ("CLINICAL", "PATIENT_ATTRIBUTES"): Role.CLINICAL,
    ("CLINICAL", "SAMPLE_ATTRIBUTES"): Role.CLINICAL,
    ("MUTATION_EXTENDED", "MAF"): Role.MUTATIONS,
    ("COPY_NUMBER_ALTERATION", "DISCRETE"): Role.COPY_NUMBER,
}


@dataclass
class Sorted:
    tables: list[Table] = field(default_factory=list)  # `role` is None where the table alone does not show it
    sequenced: list[str] = field(default_factory=list)  # a study's list of the samples profiled for mutations
    refusals: list[InputError] = field(default_factory=list)  # why files were passed over

    def having(self, role: Role | None) -> list[Table]:
        return [table for table in self.tables if table.role is role]


def sort_files(
    sources: list[Source], corrections: Corrections, findings: Findings, new_path: Callable[[], Path]
) -> Sorted:
    result, declared = Sorted(), _study_roles(sources)
    for source in sources:
        file = PurePosixPath(source.name).name
        stated = _stated_role(source.name, corrections)
        role = stated or declared.get(source.name) or (Role.IGNORE if DOCUMENT.fullmatch(file) else None)
        if file == "cases_sequenced.txt":
            result.sequenced += _settings(source).get("case_list_ids", "").split()
        if role is Role.IGNORE:
            findings.files.append(FileReading(source.name, role, "as you said" if stated else "not needed"))
            continue
        try:
            tables = open_tables(source, corrections.decimal, findings, new_path)
        except NotATable as refusal:
            if source.given or stated:
                raise
            result.refusals.append(refusal)
            findings.files.append(FileReading(source.name, Role.IGNORE, "not a table"))
            findings.note(f"Left out {refusal}")
            continue
        for table in tables:
            own = _stated_role(table.name, corrections) if table.name != source.name else None
            shown = table.role or _role(table)
            table.role = own or (shown if shown and len(tables) > 1 else (role if len(tables) == 1 else None) or shown)
            if declared.get(source.name) is Role.EXPRESSION and not stated and shown is Role.MIRNA:
                table.role = shown
            result.tables.append(table)
    return result


def _stated_role(name: str, corrections: Corrections) -> Role | None:
    """A file goes by its full name, by its last part, or by the archive or folder that holds it."""
    roles = corrections.roles
    holders = (str(parent) for parent in PurePosixPath(name).parents)
    role = next((roles[key] for key in (name, PurePosixPath(name).name, *holders) if key in roles), None)
    if role is not None and role not in list(Role):
        raise InputError(f"'{role}' is not a role for a file. Give one of {some(Role, 6)}.")
    return Role(role) if role else None


def _role(table: Table) -> Role | None:
    if maf_columns(table):
        return Role.MUTATIONS
    if max(shares(table, mirna_share)) > 0.5:
        return Role.MIRNA
    in_rows, in_columns = shares(table)
    first = table.keys[label_columns(table)[0]]
    of_people = SAMPLE_HEADING.fullmatch(first) or PATIENT_HEADING.fullmatch(first)
    fields = sum(map(names_a_field, table.keys[:500]))
    genes_in_header = in_columns > 0.3 and in_columns * len(table.header) > max(4, 2 * fields)
    if not genes_in_header:
        if fields and not GENE_HEADING.fullmatch(first) and (in_rows < 0.75 or of_people or fields > 1):
            return Role.CLINICAL
        is_long = of_people and in_rows > 0.5 and len(table.header) < 6
        if (of_people and not is_long) or (in_rows < 0.2 and not GENE_HEADING.fullmatch(first)):
            return None
        if len(label_columns(table)) == len(table.header) and len(table.header) < 12:
            return None  # a list of genes or probes, with no values
    return _copy_number_or_expression(table)


def _copy_number_or_expression(table: Table) -> Role:
    labels = set(label_columns(table))
    labels |= {position for position, key in enumerate(table.keys) if key == "locus_id"}
    cells = {cell for row in table.head for position, cell in enumerate(row) if position not in labels} - EMPTY
    calls = {cell.removesuffix(".0") for cell in cells}
    named = COPY_NUMBER_NAME.search(PurePosixPath(table.name).name)
    return (
        Role.COPY_NUMBER
        if named or (calls <= {"-2", "-1", "0", "1", "2"} and calls & {"-1", "-2"})
        else Role.EXPRESSION
    )


def _settings(source: Source) -> dict[str, str]:
    with source.path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(2**22).splitlines()
    return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}


def _study_roles(sources: list[Source]) -> dict[str, Role]:
    """A cBioPortal study says what each of its files is. Of its several expression matrices, one is enough."""
    roles: dict[str, Role] = {}
    matrices: dict[PurePosixPath, list[tuple[bool, str]]] = {}
    names = {source.name for source in sources}
    for source in sources:
        path = PurePosixPath(source.name)
        if re.fullmatch(r"meta_.*\.txt", path.name) and "data_filename" in (settings := _settings(source)):
            name = str(path.parent / settings["data_filename"])
            kind = (settings.get("genetic_alteration_type", ""), settings.get("datatype", ""))
            roles[name] = STUDY_ROLES.get(kind, Role.IGNORE)
            if roles[name] is Role.EXPRESSION and name in names and "mirna" not in name.lower():
                matrices.setdefault(path.parent, []).append((kind[1] == "Z-SCORE", name))
            elif kind[1] == "Z-SCORE":
                roles[name] = Role.IGNORE
    for found in matrices.values():
        found.sort(key=lambda matrix: (matrix[0], "seq" not in PurePosixPath(matrix[1]).name.lower()))
        roles |= {name: Role.IGNORE for _, name in found[1:]}
    return roles
