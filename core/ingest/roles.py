"""Work out which file is which."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..errors import InputError
from . import limits
from .cells import EMPTY, GENE_HEADING, heads_people
from .clinical import names_a_field
from .content import is_annotation
from .corrections import Corrections, of_file
from .findings import FileReading, Findings, Role, some
from .formats import open_tables
from .genes import are_transcripts
from .matrix import SURELY_ENTREZ, label_columns, mirna_share, shares
from .omics import maf_columns
from .pipelines import name_by_sheet
from .sources import Source
from .table import Table
from .text import NotATable
from .tpm import Model

DOCUMENT = re.compile(
    r"(readme|licen[cs]e|changelog|md5sums?)(\.txt)?|thumbs\.db"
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
    ("COPY_NUMBER_ALTERATION", "DISCRETE_LONG"): Role.COPY_NUMBER,
}
# By a part of a file's name: how its public accession is written in it, and how that is named in a sentence
ACCESSIONS = {
    "series_matrix": (re.compile(r'^!Series_geo_accession\t"?(GSE\d+)', re.MULTILINE), "GEO series {}"),
    "meta_study": (re.compile(r"^cancer_study_identifier: *(\w+)", re.MULTILINE), "cBioPortal study {}"),
}
STUDY_SETTINGS = {"cancer_study_identifier", "data_filename", "case_list_ids"}  # of which its other files have one


@dataclass
class Sorted:
    tables: list[Table] = field(default_factory=list)  # `role` is None where the table alone does not show it
    sequenced: list[str] = field(default_factory=list)  # a study's list of the samples profiled for mutations
    on_panel: set[str] | None = None  # the samples that its table of gene panels lists, if it has one
    refusals: list[tuple[bool, InputError]] = field(default_factory=list)  # whether a file was given, and its fault
    accessions: tuple[str, ...] = ()

    def having(self, role: Role | None) -> list[Table]:
        return [table for table in self.tables if table.role is role]


def sort_files(
    sources: list[Source], corrections: Corrections, model: Model, findings: Findings, new_path: Callable[[], Path]
) -> Sorted:
    result, wanted = Sorted(accessions=_accessions(sources)), []
    declared = _study_roles(sources)
    for source in sources:
        file = PurePosixPath(source.name).name
        stated = _role_named(of_file(corrections.roles, source.name))
        role = stated or declared.get(source.name) or (Role.IGNORE if DOCUMENT.fullmatch(file) else None)
        if file == "cases_sequenced.txt":
            result.sequenced += _settings(source).get("case_list_ids", "").split()
        if file == "data_gene_panel_matrix.txt":
            result.on_panel, role = _on_panel(source), Role.IGNORE
        if role is Role.IGNORE:
            findings.files.append(FileReading(source.name, role, "as you said" if stated else "not needed"))
        else:
            wanted.append((source, role, source.given and stated is not None))
    limits.check_samples("The files together", len(wanted))
    for source, role, is_stated in wanted:
        try:
            tables = open_tables(source, corrections, findings, new_path)
        except NotATable as refusal:
            if is_stated:
                raise
            result.refusals.append((source.given, refusal))
            findings.leave_out(source.name, "not a table", str(refusal))
            continue
        if len(tables) == 1:
            tables[0].role = role or tables[0].role or _role(tables[0], model)
            tables[0].stated = is_stated
        else:  # the sheets of a workbook, or a matrix with its own clinical data: the file's role cannot be that of all
            for table in tables:
                own, found = _role_named(corrections.roles.get(table.name)), table.role or _role(table, model)
                in_doubt = found is Role.EXPRESSION and role is Role.CLINICAL  # it is read only if there is no other
                table.role = own or (None if in_doubt else found)
        result.tables += tables
    name_by_sheet(result.tables)
    return result


def with_roles(tables: list[Table], corrections: Corrections, model: Model, is_first: bool) -> list[Table]:
    """Of tables that were in memory. The first is what the user came to classify."""
    for table in tables:
        stated = _role_named(corrections.roles.get(table.name))
        table.role = stated or table.role or (Role.EXPRESSION if is_first else _role(table, model))
    return tables


def _role_named(role: str | None) -> Role | None:
    if role is not None and role not in list(Role):
        raise InputError(f"'{role}' is not a role for a file. Give one of {some(Role, 9)}.")
    return Role(role) if role else None


def _role(table: Table, model: Model) -> Role | None:
    if "md5" in table.keys[:10]:  # a list of files
        return Role.IGNORE
    if maf_columns(table):
        return Role.MUTATIONS
    if max(shares(table, mirna_share)) > 0.5:
        return Role.MIRNA
    in_rows, in_columns = shares(table)
    fields = sum(names_a_field(key) for key in table.keys[:500])
    if in_columns > 0.3 and in_columns * len(table.header) > max(4, 2 * fields):
        return _copy_number_or_expression(table)

    labels = label_columns(table)
    first = table.keys[labels[0]]
    headed_genes, headed_people = GENE_HEADING.fullmatch(first), heads_people(first)
    if fields and not headed_genes and (in_rows < 0.75 or headed_people or fields > 1):
        return Role.CLINICAL
    if is_annotation(table, model):
        return Role.ANNOTATION
    enough = 0.2 if table.holds_words(labels[0]) else SURELY_ENTREZ  # numbered patients look like Entrez ids
    has_genes = (
        headed_genes or are_transcripts(table.column(labels[0])) or in_rows >= (0.75 if headed_people else enough)
    )
    has_values = len(labels) < len(table.header)
    return _copy_number_or_expression(table) if has_genes and has_values else None


def _copy_number_or_expression(table: Table) -> Role:
    labels = set(label_columns(table))
    labels |= {position for position, key in enumerate(table.keys) if key == "locus_id"}
    cells = {
        cell for position in range(len(table.header))[:200] if position not in labels for cell in table.column(position)
    } - EMPTY
    calls = {cell.removesuffix(".0") for cell in cells}
    named = COPY_NUMBER_NAME.search(PurePosixPath(table.name).name)
    gistic = calls <= {"-2", "-1.5", "-1", "0", "1", "2"} and calls & {"-1", "-2"}
    return Role.COPY_NUMBER if named or gistic else Role.EXPRESSION


def _beginning(source: Source) -> str:
    with source.path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(2**22)


def _accessions(sources: list[Source]) -> tuple[str, ...]:
    """Those that the files state of themselves, for the methods paragraph."""
    return tuple(
        words.format(accession)
        for source in sources
        for part, (pattern, words) in ACCESSIONS.items()
        if part in PurePosixPath(source.name).name
        for accession in pattern.findall(_beginning(source))
    )


def _settings(source: Source) -> dict[str, str]:
    lines = _beginning(source).splitlines()
    return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}


def _on_panel(source: Source) -> set[str]:
    """A panel of NA does not say that a sample was not sequenced: it is also that of a whole exome."""
    with source.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return {row[0] for row in csv.reader(file, delimiter="\t") if row}


def _study_roles(sources: list[Source]) -> dict[str, Role]:
    """A cBioPortal study says what each of its files is. Of its several expression matrices, one is enough."""
    roles: dict[str, Role] = {}
    matrices: dict[PurePosixPath, list[tuple[bool, str]]] = {}
    names = {source.name for source in sources}
    for source in sources:
        path = PurePosixPath(source.name)
        settings = _settings(source) if re.fullmatch(r"(meta|cases)_.*\.txt", path.name) else {}
        if not STUDY_SETTINGS.isdisjoint(settings):
            roles[source.name] = Role.IGNORE
        if "data_filename" in settings:
            name = str(path.parent / settings["data_filename"])
            kind = (settings.get("genetic_alteration_type", ""), settings.get("datatype", ""))
            roles[name] = STUDY_ROLES.get(kind, Role.IGNORE)
            if roles[name] is Role.EXPRESSION and "mirna" in settings["data_filename"].lower():
                roles[name] = Role.IGNORE if kind[1] == "Z-SCORE" else Role.MIRNA
            elif roles[name] is Role.EXPRESSION and name in names:
                matrices.setdefault(path.parent, []).append((kind[1] == "Z-SCORE", name))
    for found in matrices.values():
        found.sort(key=lambda matrix: (matrix[0], "seq" not in PurePosixPath(matrix[1]).name.lower()))
        roles |= {name: Role.IGNORE for _, name in found[1:]}
    return roles
