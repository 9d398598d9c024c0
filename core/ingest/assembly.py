"""The one path from files and frames to a Cohort."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import MEASURES, Cohort
from ..errors import InputError
from ..models import Models, shipped
from . import limits, omics
from .clinical import read_clinical
from .corrections import BY_FILE, Corrections, names_of
from .expression import Part, read_expression
from .features import Annotation, match_genes
from .findings import FileReading, Findings, NotExpression, Role, counted, some
from .formats import open_tables
from .frames import Input, clinical_table, open_object
from .joining import distinct, joined
from .matrix import read_matrix
from .pipelines import is_working_file
from .read_before import ReadBefore, series_of
from .roles import Sorted, sort_files, with_roles
from .series import Arrivals, arrival_of, in_order, settle_repeats, with_series
from .sources import Unpacker
from .specimens import read_specimen
from .table import FrameTable, Table
from .tpm import Model


def assemble(
    sources: Sequence[Input],
    corrections: Corrections,
    clinical: Sequence[Input] = (),
    models: Models | None = None,
    arrivals: Arrivals | None = None,
    before: ReadBefore | None = None,
) -> tuple[Cohort, Findings]:
    """`clinical` holds the inputs that the user gave as clinical sheets. Without `arrivals`, all came together."""
    try:
        with tempfile.TemporaryDirectory(prefix="subtypes-") as scratch:
            assembly = _Assembly(corrections, (models or shipped())["tpm"], arrivals or {}, before)
            assembly.open(sources, clinical, Unpacker(Path(scratch), before.series.sources if before else ()))
            return assembly.cohort(), assembly.findings
    except MemoryError:
        names = some(path.name for path in _paths(sources)) or "the data"
        raise InputError(
            f"There is not enough memory to read {names}. Close other programs, or split the cohort into parts."
        ) from None


def in_own_units(path: Path) -> pd.DataFrame:
    """The matrix of one file as samples x approved symbols, with its values as they are."""
    with tempfile.TemporaryDirectory(prefix="subtypes-") as scratch:
        unpacker, findings = Unpacker(Path(scratch)), Findings()
        (source,) = unpacker.unpack([path])
        matrix = read_matrix(open_tables(source, Corrections(), findings, unpacker.new_path)[0], None, findings)
    genes = match_genes(matrix)
    return pd.DataFrame(genes.gather(matrix.values), matrix.samples, list(genes.symbols))


def _paths(inputs: Sequence[Input]) -> list[Path]:
    return [Path(each).expanduser() for each in inputs if isinstance(each, str | PathLike)]


def _in_memory(inputs: Sequence[Input], name: str) -> dict[str, Any]:
    objects = [each for each in inputs if not isinstance(each, str | PathLike)]
    return {name if len(objects) == 1 else f"{name} {place}": each for place, each in enumerate(objects, 1)}


@dataclass
class _Assembly:
    corrections: Corrections
    model: Model
    arrivals: Arrivals
    before: ReadBefore | None
    findings: Findings = field(default_factory=Findings)
    files: Sorted = field(default_factory=Sorted)

    def open(self, sources: Sequence[Input], sheets: Sequence[Input], unpacker: Unpacker) -> None:
        self.findings.notes += self.before.series.notes if self.before else []
        as_clinical = {name: Role.CLINICAL.value for path in _paths(sheets) for name in (path.name, str(path))}
        corrections = replace(self.corrections, roles=as_clinical | self.corrections.roles)
        plain = unpacker.unpack(_paths([*sources, *sheets]))
        self.files = files = sort_files(plain, corrections, self.model, self.findings, unpacker.new_path)
        for name, data in _in_memory(sources, "data").items():
            tables = open_object(name, data, corrections.for_file(name), self.findings)
            files.tables += with_roles(tables, corrections, self.model, is_first=data is sources[0])
        files.tables += [clinical_table(name, data) for name, data in _in_memory(sheets, "clinical").items()]
        files.tables = self._by_arrival(files.tables)

    def cohort(self) -> Cohort:
        files, findings, before = self.files, self.findings, self.before
        matrices, other_notes = {table.name for table in files.having(Role.EXPRESSION)}, len(findings.notes)
        parts, rows = self._expression()
        their_notes = [*(before.series.notes if before else ()), *findings.notes[other_notes:]]
        expression, scale = joined(parts, findings)
        kept = rows["kept"].to_numpy()
        expression, rows = (expression, rows) if kept.all() else (expression[kept], rows[kept])
        names = rows["id"].mask(rows["superseded"], rows["id"] + " (superseded)")
        expression.index = samples = pd.Index(distinct(list(names), findings), dtype=object, name="sample")
        measures = {name: np.concatenate([part.measures[name] for part in parts])[kept] for name in MEASURES}
        known: dict[str, Any] = {
            name: pd.Series(values, samples, name=name)
            for name, values in measures.items()
            if not np.isnan(values).all()
        }
        clinical = read_clinical(self._sheets(parts), list(rows["id"]), self.corrections, findings, expression, scale)
        units = {reading.units for reading in findings.expression}
        cohort = Cohort(
            expression,
            scale,
            with_series(clinical, rows, self.arrivals).set_axis(samples),
            omics.read_mutations(files.having(Role.MUTATIONS), samples, files.sequenced, files.on_panel, findings),
            self._stacked(omics.read_copy_number, Role.COPY_NUMBER, samples),
            self._stacked(omics.read_mirna, Role.MIRNA, samples),
            units=units.pop() if len(units) == 1 else "",
            accessions=tuple(dict.fromkeys([*(before.cohort.accessions if before else ()), *files.accessions])),
            headings={each.column: each.field for each in findings.fields if each.column and each.field in clinical},
            **known,
        )
        unopened = self._list_files(cohort, rows)
        findings.series = series_of(rows, parts, {*matrices, *rows["file"], *unopened}, their_notes, findings)
        specimen = read_specimen(cohort, self.corrections.specimen, findings)
        return replace(cohort, notes=(*findings.notes, *(each.text for each in findings.questions)), specimen=specimen)

    def _by_arrival(self, tables: Sequence[Table]) -> list[Table]:
        for table in tables:
            table.arrival = arrival_of(table.name, self.arrivals).drop
        return sorted(tables, key=lambda table: table.arrival)

    def _sheets(self, parts: list[Part]) -> list[Table]:
        """The tables that may be clinical, and what stood beside the samples' ids in the matrices."""
        labelled = [part for part in parts if part.annotations is not None]
        beside = [FrameTable(f"{part.name} [labels]", part.annotations, Role.CLINICAL) for part in labelled]
        return self._by_arrival(
            [table for table in self.files.tables if table.role in (Role.CLINICAL, None)] + [*beside]
        )

    def _list_files(self, cohort: Cohort, rows: pd.DataFrame) -> list[str]:
        """Say what became of each file. Returns the names of those that were read before, and not opened again."""
        findings = self.findings
        details = {name: counted(number, "sample") for name, number in rows["file"].value_counts().items()}
        details |= {each.name: f"{each.matched:,} of {counted(each.rows, 'row')} matched" for each in findings.matches}
        covered = {
            Role.MUTATIONS: len(cohort.mutations.profiled) if cohort.mutations else 0,
            Role.COPY_NUMBER: 0 if cohort.copy_number is None else len(cohort.copy_number),
            Role.MIRNA: 0 if cohort.mirna is None else len(cohort.mirna),
        }
        findings.files[:0] = unopened = self.before.listed(details) if self.before else []
        listed_already = {file.name for file in findings.files}
        for table in (table for table in self.files.tables if table.name not in listed_already):
            role = table.role or Role.IGNORE
            detail = f"{counted(covered[role], 'sample')} matched" if role in covered else details.get(table.name, "")
            findings.files.append(FileReading(table.name, role, detail))
        findings.files.sort(key=lambda file: list(Role).index(file.role))
        names = {name for file in findings.files for name in names_of(file.name)}
        for name in (name for kind in BY_FILE for name in getattr(self.corrections, kind) if name not in names):
            findings.unused_corrections.append(f"No file is called {name}. Give its name without the folder.")
        return [file.name for file in unopened]

    def _expression(self) -> tuple[list[Part], pd.DataFrame]:
        """The matrices that are used, and what `settle_repeats` says of their samples."""
        files, findings, before = self.files, self.findings, self.before
        annotations = [Annotation(table) for table in files.having(Role.ANNOTATION)]
        earlier = [before.as_part()] if before else []

        def read(tables: list[Table]) -> list[Part]:
            return read_expression(tables, annotations, self.corrections, self.model, findings, earlier)

        added = read(files.having(Role.EXPRESSION)) or ([] if before else self._last_resort(read))
        parts = [*earlier, *in_order(added, self.arrivals, self.corrections, findings)]
        rows = settle_repeats(parts, self.arrivals, self.corrections, findings)
        limits.check_samples("The files together", int(rows["kept"].sum()))
        if before:
            rows["alone"] &= (rows["part"] > 0) | rows["file"].isin(before.series.of_one_sample)
            in_use = set(rows.loc[rows["kept"], "file"])
            findings.expression = [each for each in before.expression if each.name in in_use or each.files > 1]
        rows = rows[rows.groupby("part")["kept"].transform("any")]
        kept = [parts[number] for number in rows["part"].unique()]
        names = {name for part in kept for name in part.tables}
        merged = {name: part.name.count("/") for part in kept if part.reading.files == 1 for name in part.values.index}
        for table in files.tables:
            if table.name in names:
                table.role = Role.EXPRESSION
            elif table.role is Role.EXPRESSION:
                table.role = Role.IGNORE
            elif table.role is None and is_working_file(table, merged):
                table.role = Role.IGNORE
                findings.leave_out(table.name, "a pipeline's file of one sample")
        for unused in (each.table for each in annotations if not each.used and each.table.name not in names):
            unused.role = Role.IGNORE
            findings.leave_out(unused.name, "an annotation of genes, which the expression does not need")
        findings.expression += [part.reading for part in kept if part not in earlier]
        findings.questions += [part.question for part in kept if part.question]
        if len(kept) == 1:
            findings.questions = [replace(each, only_file=each.key in names) for each in findings.questions]
        return kept, rows

    def _last_resort(self, read: Callable[[list[Table]], list[Part]]) -> list[Part]:
        """No table shows genes in its first rows: try the others in full, and otherwise say what is wrong with them."""
        files, refusals = self.files, []
        for table in sorted(files.having(None), key=Table.size, reverse=True):
            try:
                return read([table])
            except InputError as refusal:
                refusals.append(refusal)
        if refusals := refusals or [refusal for given, refusal in files.refusals if given or not files.tables]:
            raise refusals[0]
        seen = [f"{table.name} ({table.role})" for table in files.tables] or [file.name for file in self.findings.files]
        raise InputError(
            f"There is no expression data among these files: {some(seen) or 'none was found'}. "
            "Add a table with a column of gene ids and a column of numbers for each sample. GEO lists those of RNA-seq "
            "studies among the supplementary files."
        )

    def _stacked(self, read: Callable[..., pd.DataFrame | None], role: Role, samples: pd.Index) -> pd.DataFrame | None:
        """Where several files have a sample, the last one counts."""
        frames = []
        for table in self.files.having(role):
            try:
                frames += [frame] if (frame := read(table, samples, self.findings)) is not None else []
            except NotExpression as refusal:
                if table.stated:
                    raise
                self.findings.leave_out(table.name, refusal.kind, str(refusal))
        if len(frames) < 2:
            return frames[0] if frames else None
        stacked = pd.concat(frames)
        return stacked[~stacked.index.duplicated(keep="last")]
