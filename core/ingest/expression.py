"""Expression tables to one matrix of samples x approved symbols, on one scale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ..cohort import Scale, Specimen
from ..errors import InputError
from . import content, limits
from .cells import spaced
from .content import SAMPLES_JUDGED
from .conversion import Converted, convert
from .corrections import Corrections
from .features import Annotation, by_gene, has_features_in_columns, match_genes
from .findings import ExpressionReading, Findings, NotExpression, Question, counted, some
from .genes import GeneMap, IdType, are_transcripts
from .matching import sample_name
from .matrix import Matrix, read_matrix
from .pipelines import has_numbered_columns, is_working_file
from .recognition import Recognition, as_usual, recognise
from .specimens import of_single_cells
from .table import Table
from .tpm import Model
from .units import LARGEST_CT, LARGEST_LOG, Quantity, Units, choices

AS_STATED = "You said so."
SAME_ASSAY = 0.8  # the share of their genes that two runs of one assay have in common, at least
OTHER_UNITS = "Give all samples in the same units, or choose other units (Units on the Check page, --units or units=)."


@dataclass(frozen=True, eq=False)
class Part:
    """The expression of one table, or of like files of one sample each. Samples keep their names, repeats included."""

    name: str
    tables: dict[str, int]  # the number of samples in each
    values: pd.DataFrame
    scale: Scale
    reading: ExpressionReading
    measures: dict[str, np.ndarray]  # by the names in `cohort.MEASURES`
    annotations: pd.DataFrame | None = None
    question: Question | None = None
    summed: bool = False


@dataclass(frozen=True, eq=False)
class _Matched:
    """A matrix whose rows have been matched to genes, before its units are known."""

    matrix: Matrix
    tables: list[Table]
    stated: Corrections
    genes: GeneMap
    resemblance: float  # to the reference

    @property
    def is_vouched_for(self) -> bool:
        return self.tables[0].stated or self.tables[0].name in self.stated.file_units


def read_expression(
    tables: list[Table],
    annotations: list[Annotation],
    corrections: Corrections,
    model: Model,
    findings: Findings,
    earlier: Sequence[Part],
) -> list[Part]:
    """Tables of other things are left out with a note. If there are only such, the first one's fault is raised.

    `earlier` holds what has been read of the cohort already.
    """
    by_name = {table.name: table for table in tables}
    refused: list[tuple[Table, NotExpression]] = []
    matched = []
    groups = _read_groups(tables, annotations, corrections, findings, refused)
    while groups:
        for stated, group in _by_correction(groups.pop(0), corrections):
            own = [by_name[matrix.name] for matrix in group]
            try:
                matched.append(_match(group, own, stated, model, findings))
            except NotExpression as refusal:
                refused += [(table, refusal) for table in own]
    if any(each.resemblance > content.LIKE for each in matched) or any(part.scale.within_sample for part in earlier):
        for each in [each for each in matched if abs(each.resemblance) < content.UNLIKE and not each.is_vouched_for]:
            problem = f"{each.matrix.name}: unlike the other files, its values do not follow gene expression."
            refused += [(table, NotExpression("not expression, or centred", problem)) for table in each.tables]
            matched.remove(each)
    for table, fault in refused:
        if table.stated or not (matched or earlier):
            raise fault
        findings.leave_out(table.name, fault.kind, str(fault))
    matched.sort(key=lambda each: each.tables[0].arrival)
    parts = list(earlier)
    while matched:  # each matrix is freed in its turn
        parts.append(_part(matched.pop(0), parts, model, findings))
    return parts[len(earlier) :]


def _read_groups(
    tables: list[Table],
    annotations: list[Annotation],
    corrections: Corrections,
    findings: Findings,
    refused: list[tuple[Table, NotExpression]],
) -> list[list[Matrix]]:
    """Files of one sample each that one program wrote are judged together, as the columns of one table would be."""
    groups: dict[object, list[Matrix]] = {}
    merged: dict[str, int] = {}  # the samples of matrices, with how deep in folders each matrix lay
    file_names = Counter(sample_name(table.name) for table in tables)
    samples = 0
    for table in sorted(tables, key=lambda table: (table.name.count("/"), are_transcripts(table.column(0)))):
        if is_working_file(table, merged):
            findings.leave_out(table.name, "its samples are in another matrix")
            continue
        genes_in = corrections.for_file(table.name).genes_in
        genes_in = genes_in or ("columns" if has_features_in_columns(table, annotations) else None)
        try:
            matrix = by_gene(read_matrix(table, genes_in, findings), annotations)
        except NotExpression as refusal:
            refused.append((table, refusal))
            continue
        except InputError as fault:
            if table.given or not has_numbered_columns(table) or isinstance(fault, limits.TooLarge):
                raise
            refused.append((table, NotExpression("a report on the samples", str(fault))))
            continue
        samples += len(matrix.samples)
        limits.check_samples("The files together", samples)
        if len(matrix.samples) > 1:
            merged = dict.fromkeys(matrix.samples, table.name.count("/")) | merged
        elif len(table.samples) == 1:
            matrix = replace(matrix, samples=list(table.samples))
        elif file_names[matrix.samples[0]] > 1 and (folder := PurePosixPath(table.name).parent.name):
            same_name = sum(PurePosixPath(other.name).name == PurePosixPath(table.name).name for other in tables)
            matrix = replace(matrix, samples=[folder]) if same_name > 2 else matrix
        alone = len(matrix.samples) == 1 and matrix.annotations is None
        if alone and len(tables) > 1 and "tracking_id" in table.keys[:1]:  # Cufflinks writes its rows in no fixed order
            matrix = matrix.with_rows(np.argsort(matrix.ids[0], kind="stable"))
        group = groups.setdefault((table.arrival, _make_up(matrix)) if alone else table, [])
        group.append(replace(matrix, ids=group[0].ids) if group else matrix)  # one copy of the ids is enough
    return list(groups.values())


def _by_correction(group: list[Matrix], corrections: Corrections) -> list[tuple[Corrections, list[Matrix]]]:
    """What is said of the first of like files holds for those of which nothing is said."""
    first = corrections.for_file(group[0].name)
    kinds: dict[object, tuple[Corrections, list[Matrix]]] = {}
    for matrix in group:
        stated = first.for_file(matrix.name)
        kinds.setdefault((stated.units, stated.gene_ids), (stated, []))[1].append(matrix)
    return list(kinds.values())


def _make_up(matrix: Matrix) -> object:
    fractional, unlogged = (matrix.values > np.floor(matrix.values)).any(), (matrix.values > LARGEST_LOG).any()
    return tuple(map(tuple, matrix.ids)), matrix.units, fractional, unlogged


def _match(group: list[Matrix], tables: list[Table], stated: Corrections, model: Model, findings: Findings) -> _Matched:
    matrix = group[0]
    if len(group) > 1:
        samples, values = [each.samples[0] for each in group], np.concatenate([each.values for each in group])
        matrix = replace(matrix, name=some((each.name for each in group), 1), samples=samples, values=values)
    matrix = content.without_clinical_rows(matrix, findings)
    genes = match_genes(matrix, stated.gene_ids)
    yardstick = content.Yardstick.of(genes, model)
    if len(group) == 1 and matrix.genes_in == "rows":
        matrix = content.without_other_columns(matrix, yardstick, findings)
    resemblance = yardstick.usual_resemblance(matrix.values)
    content.refuse_other_numbers(matrix, genes, yardstick, resemblance, trusted=stated.gene_ids == IdType.ENTREZ)
    _refuse_stacked_samples(matrix, genes)
    return _Matched(matrix, tables, stated, genes, resemblance)


def _part(matched: _Matched, earlier: Sequence[Part], model: Model, findings: Findings) -> Part:
    matrix, genes, first = matched.matrix, matched.genes, matched.tables[0]
    _note_genes(matrix, genes, findings)
    if unmeasured := content.unmeasured(matrix.values, genes, model):
        findings.note(f"{matrix.name}: taken as not measured, since every sample has one value: {some(unmeasured, 8)}.")
    measured = genes.without(unmeasured)
    on_array = genes.id_type is IdType.PROBE or (matrix.probes and first.header[0] == "ID_REF")
    last_run = _last_run(matrix, measured, earlier)
    usual = last_run.reading.units if last_run else ""
    recognised = _units(matrix, measured, matched.stated.units, model, on_array, usual)
    was_corrected = last_run and last_run.reading.why == AS_STATED and first.arrival > 0
    if was_corrected and recognised.why != AS_STATED and recognised.units.key != usual:  # it may be misread alike
        recognised = replace(recognised, rivals=tuple(dict.fromkeys([usual, *recognised.rivals])))
    recognised = _with_background(recognised) if genes.negatives else recognised
    recognised = of_single_cells(recognised) if matched.stated.specimen == Specimen.SINGLE_CELL else recognised
    converted = convert(matrix.values, measured, recognised.units, model)
    _check_signal(matrix, converted, findings)
    question = None
    if recognised.rivals:
        text = f"{matrix.name}: the units are not clear. {recognised.why} Which are they?"
        question = Question(text, "file_units", choices(recognised.units.key, *recognised.rivals), first.name, True)
    else:
        _check_units(matrix, converted, recognised.units)
    reading = ExpressionReading(
        genes_in=matrix.genes_in,
        gene_ids=IdType.PROBE if matrix.probes else genes.id_type,
        rows=matrix.values.shape[1] - len(genes.foreign) - len(genes.negatives),
        unmatched=len(genes.unmatched),
        unmatched_examples=tuple(islice(filter(None, genes.unmatched), 20)),
        without_length=len(measured.rows) - len(converted.symbols),
        units=recognised.units.key,
        why=recognised.why,
        name=first.name,
        files=len(matched.tables),
        layer=first.layer,
        layers=first.layers if len(first.layers) > 1 else (),
    )
    columns = pd.Index(converted.symbols, dtype=object)
    values = pd.DataFrame(converted.values, index=matrix.samples, columns=columns, copy=False)
    tables = {table.name: len(matrix.samples) // len(matched.tables) for table in matched.tables}
    labels = matrix.annotations
    if labels is not None:
        labels = pd.concat([pd.Series(matrix.samples, name="sample id"), labels], axis=1)
    return Part(
        matrix.name, tables, values, converted.scale, reading, converted.measures, labels, question, matrix.summed
    )


def _note_genes(matrix: Matrix, genes: GeneMap, findings: Findings) -> None:
    if matrix.summed:
        findings.note("Transcripts were summed to genes.")
    if genes.foreign:
        rows = counted(len(genes.foreign), "row")
        findings.note(f"{matrix.name}: {rows} of the mouse or another animal left out ({some(genes.foreign[:3])}).")
    if genes.repaired_dates:
        findings.note(f"Symbols that Excel had turned into dates were repaired: {some(genes.repaired_dates, 30)}.")
    if genes.lost_dates:
        findings.note(f"These dates were once symbols, but cannot be told back: {some(genes.lost_dates, 30)}.")
    if genes.repeated:
        findings.note(
            f"Where a gene has several rows ({some(genes.repeated, 3)}), each sample takes its highest value."
        )


def _refuse_stacked_samples(matrix: Matrix, genes: GeneMap) -> None:
    """The rows of one gene would be merged, and with them the samples."""
    if genes.id_type is IdType.PROBE or matrix.probes or len(genes.repeated) < max(5, len(genes.rows) / 2):
        return
    firsts, lasts = ([genes.rows[name][end] for name in genes.repeated] for end in (0, -1))
    above, below = matrix.values[0, firsts], matrix.values[0, lasts]
    in_blocks = max(firsts) < min(lasts) and not np.array_equal(above, below, equal_nan=True)
    if in_blocks or (len(matrix.samples) < 3 and len(genes.repeated) == len(genes.rows)):
        raise NotExpression(
            "several rows for every gene",
            f"{matrix.name}: the genes have several rows, as if samples lay one under another. Head the column of "
            "sample ids 'sample', or give each sample a column of its own.",
        )


def _units(matrix: Matrix, genes: GeneMap, stated: str | None, model: Model, on_array: bool, usual: str) -> Recognition:
    judged = genes.gather(spaced(matrix.values, SAMPLES_JUDGED))
    if stated:
        found = Recognition(Units.parse(stated), AS_STATED)
    elif matrix.units:
        found = Recognition(Units.parse(matrix.units), "The file says so.")
    elif matrix.is_nanostring or any(name.startswith("POS_A") for name in genes.unmatched):
        logged = np.fmax.reduce(judged, axis=None) < LARGEST_LOG
        found = Recognition(Units(Quantity.NANOSTRING, "log2" * bool(logged)), "It has NanoString's classes of probe.")
    else:
        found = recognise(judged, genes.symbols, model, probes=on_array)
        return (usual and as_usual(found, Units.parse(usual), judged, genes.symbols, model, on_array)) or found
    if found.units.quantity is Quantity.NANOSTRING and found.units.log and np.mean(judged < 0) > 0.1:
        why = f"{found.why} No count is below 1, so the housekeeping genes have been taken away."
        return Recognition(replace(found.units, offset=0, relative=True), why)
    return found


def _last_run(matrix: Matrix, genes: GeneMap, earlier: Sequence[Part]) -> Part | None:
    """The latest matrix of the same genes and of other samples. One of the same samples may be there for its units."""
    for part in reversed(earlier):
        common = part.values.columns.isin(genes.symbols).sum()
        is_same_assay = common >= SAME_ASSAY * max(len(genes.symbols), part.values.shape[1])
        if is_same_assay and not part.question and not pd.Index(matrix.samples).isin(part.values.index).all():
            return part
    return None


def _with_background(found: Recognition) -> Recognition:
    """Only counts of probes come with negative probes, whatever else the values look like or are said to be."""

    def of_probes(units: Units) -> Units:
        stands = units.quantity is Quantity.NANOSTRING or units.quantity.is_centred or units.relative
        return units if stands else Units(Quantity.PROBE_COUNTS, "log2" if units.log == "vst" else units.log)

    units = of_probes(found.units)
    rivals = dict.fromkeys(of_probes(Units.parse(key)).key for key in found.rivals)
    why = "It has negative probes, which measure the background." if units.quantity != found.units.quantity else ""
    return Recognition(units, why or found.why, tuple(key for key in rivals if key != units.key))


def _check_signal(matrix: Matrix, converted: Converted, findings: Findings) -> None:
    samples, highest = np.array(matrix.samples), converted.highest
    if np.isnan(highest).all():
        raise InputError(f"{matrix.name}: no sample has any expression: the cells are empty or all the same.")
    if np.isnan(highest).any():
        findings.note(
            f"No calls for samples whose cells are empty or all the same: {some(samples[np.isnan(highest)])}."
        )
    if np.isinf(highest).any():
        raise InputError(
            f"{matrix.name}, sample '{samples[np.isinf(highest)][0]}': a value is infinite. Correct it, or leave the "
            "cell empty if it is unknown."
        )


def _check_units(matrix: Matrix, converted: Converted, units: Units) -> None:
    samples, highest = np.array(matrix.samples), converted.highest
    if units.quantity is Quantity.CENTRED:
        return
    has_floor = units.log and units.offset == 1 and units.quantity.is_rna_seq
    if has_floor and np.mean(matrix.values[:SAMPLES_JUDGED] < -1) > 0.2:
        raise InputError(
            f"{matrix.name}: many values are far below zero, so they are not {units.label}. They may be centred, or "
            f"relative-{units.key}. {OTHER_UNITS}"
        )
    if units.log and (large := highest > (LARGEST_CT if units.log == "ct" else LARGEST_LOG)).any():
        raise InputError(
            f"{matrix.name}: read as {units.label}, but {some(samples[large])} reach {np.nanmax(highest):,.0f}, "
            f"which no logged value does. {OTHER_UNITS}"
        )
    if units.log:
        return
    may_be_negative = units.quantity is Quantity.ARRAY  # with its background taken away
    if not may_be_negative and np.mean(matrix.values[:SAMPLES_JUDGED] < 0) > 0.1:
        raise InputError(f"{matrix.name}: many values are negative, so they are not {units.label}. {OTHER_UNITS}")
    if units.relative or units.quantity in (Quantity.CP10K, Quantity.CP10K_READS, Quantity.RATIO):
        return
    small = np.flatnonzero(highest < 25)
    logged = [matrix.samples[row] for row in small if np.nansum(matrix.values[row] % 1) > 0]
    if logged and len(converted.symbols) >= 30:
        raise InputError(
            f"{matrix.name}: read as {units.label}, but {some(logged)} stay under 25, as logged values do. "
            f"{OTHER_UNITS}"
        )
