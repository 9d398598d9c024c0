"""The one path from files to a Cohort."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.errors import InputError
from subtype_explorer.ingest import omics
from subtype_explorer.ingest.clinical import belongs_to, read_clinical
from subtype_explorer.ingest.corrections import Corrections
from subtype_explorer.ingest.expression import Part, distinct, joined, read_expression, without_repeats
from subtype_explorer.ingest.findings import FileReading, Findings, Role, counted, some
from subtype_explorer.ingest.roles import Sorted, sort_files
from subtype_explorer.ingest.sources import Unpacker
from subtype_explorer.ingest.table import FrameTable, Table


def assemble(paths: Sequence[Path], corrections: Corrections) -> tuple[Cohort, Findings]:
    try:
        return _assemble(paths, corrections)
    except MemoryError:
        raise InputError(
            f"There is not enough memory to read {some(Path(path).name for path in paths)}. Close other programs, or "
            "split the cohort into parts."
        ) from None


def _assemble(paths: Sequence[Path], corrections: Corrections) -> tuple[Cohort, Findings]:
    findings = Findings()
    with tempfile.TemporaryDirectory(prefix="subtypes-") as scratch:
        unpacker = Unpacker(Path(scratch))
        files = sort_files(unpacker.unpack([Path(path) for path in paths]), corrections, findings, unpacker.new_path)
        parts = _expression(files, corrections, findings)
        expression, scale = joined(parts, findings)
        typed = list(expression.index)
        expression.index = samples = pd.Index(distinct(typed, findings), dtype=object, name="sample")

        for table in files.having(None):
            _settle(table, typed, findings)
        beside = [
            FrameTable(f"{part.name} [labels]", part.annotations) for part in parts if part.annotations is not None
        ]
        clinical = read_clinical([*files.having(Role.CLINICAL), *beside], typed, corrections, findings)
        listed = files.having(Role.MUTATIONS)
        mutations = omics.read_mutations(listed, samples, files.sequenced, files.on_panel, findings) if listed else None
        copy_number = _stacked(omics.read_copy_number, files.having(Role.COPY_NUMBER), samples, findings)
        mirna = _stacked(omics.read_mirna, files.having(Role.MIRNA), samples, findings)

    details = {name: counted(number, "sample") for part in parts for name, number in part.tables.items()}
    details |= {match.name: f"{match.matched:,} of {counted(match.rows, 'row')} matched" for match in findings.matches}
    covered = {
        Role.MUTATIONS: len(mutations.profiled) if mutations else 0,
        Role.COPY_NUMBER: 0 if copy_number is None else len(copy_number),
        Role.MIRNA: 0 if mirna is None else len(mirna),
    }
    for table in files.tables:
        role = table.role or Role.IGNORE
        detail = f"{counted(covered[role], 'sample')} matched" if role in covered else details.get(table.name, "")
        findings.files.append(FileReading(table.name, role, detail))
    findings.files.sort(key=lambda file: list(Role).index(file.role))
    notes = (*findings.notes, *(question.text for question in findings.questions))
    return Cohort(expression, scale, clinical.set_axis(samples), mutations, copy_number, mirna, notes), findings


def _expression(files: Sorted, corrections: Corrections, findings: Findings) -> list[Part]:
    tables = files.having(Role.EXPRESSION)
    parts = read_expression(tables, corrections, findings) or _last_resort(files, corrections, findings)
    kept = without_repeats(parts, findings)
    names = {name for part in kept for name in part.tables}
    for table in tables:
        table.role = Role.EXPRESSION if table.name in names else Role.IGNORE
    findings.expression = [part.reading for part in kept]
    return kept


def _last_resort(files: Sorted, corrections: Corrections, findings: Findings) -> list[Part]:
    """No table shows genes in its first rows: try the others in full, and otherwise say what is wrong with them."""
    refusals = []
    for table in sorted(files.having(None), key=Table.size, reverse=True):
        try:
            parts = read_expression([table], corrections, findings)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            table.role = Role.EXPRESSION
            return parts
    if refusals or (files.refusals and not files.tables):
        raise (refusals or files.refusals)[0]
    seen = some(f"{table.name} ({table.role})" for table in files.tables) or some(file.name for file in findings.files)
    raise InputError(
        f"There is no expression data among these files: {seen or 'none was found'}. "
        "Add a table with a column of gene ids and a column of numbers for each sample. GEO lists those of RNA-seq "
        "studies among the supplementary files."
    )


def _settle(table: Table, samples: list[str], findings: Findings) -> None:
    """A table that names the samples is clinical."""
    if belongs_to(table, samples):
        table.role = Role.CLINICAL
    else:
        table.role = Role.IGNORE
        seen = some(row[0] for row in table.head[:3])
        findings.note(f"{table.name} was left out: it names neither human genes nor the samples. Seen: {seen}.")


def _stacked(
    read: Callable[[Table, pd.Index, Findings], pd.DataFrame | None],
    tables: list[Table],
    samples: pd.Index,
    findings: Findings,
) -> pd.DataFrame | None:
    """Where several files have a sample, the last one counts."""
    frames = [frame for table in tables if (frame := read(table, samples, findings)) is not None]
    if len(frames) < 2:
        return frames[0] if frames else None
    stacked = pd.concat(frames)
    return stacked[~stacked.index.duplicated(keep="last")]
