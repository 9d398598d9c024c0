"""Expression tables to one matrix of samples x approved symbols, on one scale."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Scale
from subtype_explorer.errors import InputError
from subtype_explorer.ingest import limits
from subtype_explorer.ingest.conversion import Converted, Gatherer, convert
from subtype_explorer.ingest.corrections import Corrections
from subtype_explorer.ingest.findings import ExpressionReading, Findings, Question, counted, some
from subtype_explorer.ingest.genes import OTHER_SPECIES, TRANSCRIPT, GeneMap, IdType, gene_share, id_type, map_genes
from subtype_explorer.ingest.matrix import Matrix, read_matrix
from subtype_explorer.ingest.recognition import Recognition, recognise
from subtype_explorer.ingest.table import Table
from subtype_explorer.ingest.tpm import Model
from subtype_explorer.ingest.units import LARGEST_LOG, Quantity, Units, choices

SAMPLES_JUDGED = 25
EXPECTED_IDS = (
    "human gene symbols (ESR1), Entrez ids (2099), Ensembl gene ids (ENSG00000091831), or the probes of Affymetrix "
    "U133 (205225_at) or Illumina HT-12 (ILMN_1678535) arrays"
)
OTHER_UNITS = "Give all samples in the same units, or choose other units (Units on the Check page, --units or units=)."
SCALE_NOTES = {
    Scale.ESTIMATED_TPM: "Part of the transcriptome is missing, so TPM is estimated from the genes that are there.",
    Scale.RNA_SEQ_PANEL: "There are too few genes to estimate TPM, so the cut-offs in TPM are withheld.",
    Scale.CENTRED: "Centred values allow only the cohort-centred PAM50. For the other methods, give uncentred values.",
}

_map_genes = lru_cache(maxsize=1)(map_genes)  # a pipeline sends one sample after another, all with the same ids


@dataclass(frozen=True)
class Part:
    """The expression of one table, or of like files of one sample each. Samples keep their names, repeats included."""

    name: str
    tables: dict[str, int]  # the number of samples in each
    values: pd.DataFrame
    scale: Scale
    reading: ExpressionReading
    annotations: pd.DataFrame | None
    depth: np.ndarray
    question: Question | None


def read_expression(tables: list[Table], corrections: Corrections, model: Model, findings: Findings) -> list[Part]:
    """Files of one sample each that one program wrote are judged together, as the columns of one table would be."""
    groups: dict[object, list[Matrix]] = {}
    samples = 0
    for table in tables:
        matrix = read_matrix(table, corrections.for_file(table.name).genes_in, findings)
        samples += len(matrix.samples)
        limits.check_samples("The files together", samples)
        alone = len(matrix.samples) == 1 and matrix.annotations is None
        group = groups.setdefault(_make_up(matrix) if alone else table, [])
        group.append(replace(matrix, ids=group[0].ids) if group else matrix)  # one copy of the ids is enough
    by_name = {table.name: table for table in tables}
    return [
        _part(alike, by_name[alike[0].name], stated, model, findings)
        for key in list(groups)
        for stated, alike in _by_correction(groups.pop(key), corrections)
    ]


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


def _part(group: list[Matrix], table: Table, corrections: Corrections, model: Model, findings: Findings) -> Part:
    matrix, tables = group[0], {each.name: len(each.samples) for each in group}
    if len(group) > 1:
        samples, values = [each.samples[0] for each in group], np.concatenate([each.values for each in group])
        matrix = replace(matrix, name=some(tables, 1), samples=samples, values=values)
    genes = match_genes(matrix, corrections.gene_ids)
    _refuse_stacked_samples(matrix, genes)
    _note_genes(genes, findings)
    recognised = _units(matrix, genes, corrections.units, model)
    converted = convert(matrix.values, genes.rows, recognised.units, model)
    _check_values(matrix, converted, recognised.units, findings)
    reading = ExpressionReading(
        genes_in=matrix.genes_in,
        gene_ids=genes.id_type,
        rows=matrix.values.shape[1],
        unmatched=len(genes.unmatched),
        unmatched_examples=tuple(filter(None, genes.unmatched))[:20],
        without_length=len(genes.rows) - len(converted.symbols),
        units=recognised.units.key,
        why=recognised.why,
        name=table.name,
        files=len(group),
        layer=table.layer,
        layers=table.layers if len(table.layers) > 1 else (),
    )
    text = f"{matrix.name}: the units are not clear. {recognised.why} Which are they?"
    offered = choices(recognised.units.key, *recognised.rivals)
    question = Question(text, "file_units", offered, table.name, blocking=True) if recognised.rivals else None
    values = pd.DataFrame(converted.values, index=matrix.samples, columns=converted.symbols, copy=False)
    return Part(matrix.name, tables, values, converted.scale, reading, matrix.annotations, converted.depth, question)


def match_genes(matrix: Matrix, stated: str | None = None) -> GeneMap:
    """Match by the column of ids that the user names by its type, or else by the best."""
    if stated and not any(id_type(ids) == stated for ids in matrix.ids):
        raise InputError(f"{matrix.name}: no column holds ids of the type '{stated}'. Its ids: {some(matrix.ids[0])}.")
    _refuse_other_features(matrix.name, matrix.ids)
    best, *others = sorted(matrix.ids, key=lambda ids: (id_type(ids) == stated, gene_share(ids)), reverse=True)
    genes = _map_genes(tuple(map(tuple, [best, *(ids for ids in others if gene_share(ids) > 0.1)])))
    if not genes.rows or (len(genes.rows) < 0.02 * len(best) and len(genes.rows) < 200):
        raise InputError(
            f"{matrix.name}: the ids are not those of human genes, so this does not look like expression data. "
            f"Seen: {some(filter(None, best)) or 'none'}. Expected: {EXPECTED_IDS}."
        )
    return genes


def _refuse_other_features(name: str, columns: list[list[str]]) -> None:
    sampled = [ids[:: len(ids) // 2000 + 1] for ids in columns]
    first = sampled[0]
    transcripts = [found for found in first if TRANSCRIPT.match(found)]
    if len(transcripts) > len(first) / 2 and (len(columns) == 1 or len(set(columns[1])) < 0.8 * len(columns[1])):
        raise InputError(
            f"{name}: the rows are transcripts ({some(transcripts[:3])}), not genes. Sum them to genes first, for "
            f"example with tximport or with Salmon's --geneMap. Expected: {EXPECTED_IDS}."
        )
    for ids in sampled:
        foreign = [found for found in ids if OTHER_SPECIES.fullmatch(found.split(".")[0])]
        if len(foreign) > 0.005 * len(ids):
            raise InputError(
                f"{name}: the genes are those of the mouse or another animal ({some(foreign[:3])}), and the methods "
                f"are for human tumours. Expected: {EXPECTED_IDS}."
            )


def _note_genes(genes: GeneMap, findings: Findings) -> None:
    if genes.repaired_dates:
        findings.note(f"Symbols that Excel had turned into dates were repaired: {some(genes.repaired_dates, 30)}.")
    if genes.lost_dates:
        findings.note(f"These dates were once symbols, but cannot be told back: {some(genes.lost_dates, 30)}.")
    repeated = [symbol for symbol, rows in genes.rows.items() if len(rows) > 1]
    if repeated:
        findings.note(f"Where a gene has several rows ({some(repeated, 3)}), each sample takes its highest value.")


def _refuse_stacked_samples(matrix: Matrix, genes: GeneMap) -> None:
    all_repeated = len(genes.rows) >= 5 and min(map(len, genes.rows.values())) > 1
    if all_repeated and len(matrix.samples) < 3 and genes.id_type is not IdType.PROBE:
        raise InputError(
            f"{matrix.name}: every gene has several rows, as if samples lay one under another. Head the column of "
            "sample ids 'sample', or give each sample a column of its own."
        )


def _units(matrix: Matrix, genes: GeneMap, stated: str | None, model: Model) -> Recognition:
    if stated:
        return Recognition(Units.parse(stated), "You said so.")
    if matrix.units:
        return Recognition(Units.parse(matrix.units), "The file says so.")
    if any(name.startswith("POS_A") for name in genes.unmatched):
        logged = np.nanmax(matrix.values) < LARGEST_LOG
        return Recognition(Units(Quantity.NANOSTRING, "log2" * bool(logged)), "It has NanoString's control probes.")
    gather = Gatherer(genes.rows)
    judged = gather(matrix.values[:: len(matrix.samples) // SAMPLES_JUDGED + 1])
    return recognise(judged, gather.symbols, model, probes=genes.id_type is IdType.PROBE)


def _check_values(matrix: Matrix, converted: Converted, units: Units, findings: Findings) -> None:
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
    if units.quantity is Quantity.CENTRED:
        return
    if units.log and (large := highest > LARGEST_LOG).any():
        raise InputError(
            f"{matrix.name}: read as {units.label}, but {some(samples[large])} reach {np.nanmax(highest):,.0f}, "
            f"which no logged value does. {OTHER_UNITS}"
        )
    if not units.log:
        _check_linear(matrix, converted, units)


def _check_linear(matrix: Matrix, converted: Converted, units: Units) -> None:
    may_be_negative = units.quantity is Quantity.ARRAY  # with its background taken away
    if not may_be_negative and np.mean(matrix.values[:SAMPLES_JUDGED] < 0) > 0.1:
        raise InputError(f"{matrix.name}: many values are negative, so they are not {units.label}. {OTHER_UNITS}")
    small = np.flatnonzero(converted.highest < 25)
    logged = [matrix.samples[row] for row in small if np.nansum(matrix.values[row] % 1) > 0]
    if logged and len(converted.symbols) >= 30:
        raise InputError(
            f"{matrix.name}: read as {units.label}, but {some(logged)} stay under 25, as logged values do. "
            f"{OTHER_UNITS}"
        )


def without_repeats(parts: list[Part], findings: Findings) -> list[Part]:
    """Leave out a table whose samples are all in a more useful one, in other units."""
    usefulness = list(Scale)
    best: dict[str, Part] = {}
    dropped = set()
    for part in sorted(parts, key=lambda part: (usefulness.index(part.scale), part.reading.units != "counts")):
        holders = [best.setdefault(sample, part) for sample in part.values.index]
        if all(holder.reading.units != part.reading.units for holder in holders):
            dropped.add(part.name)
            findings.note(f"{part.name} was left out: {holders[0].name} has the same samples, in other units.")
    return [part for part in parts if part.name not in dropped]


def joined(parts: list[Part], findings: Findings) -> tuple[pd.DataFrame, Scale]:
    settled = [part for part in parts if not part.question] or parts[:1]  # the others' scales are only guesses
    scales = {part.scale: part for part in settled}
    if len(scales) > 1 and not all(scale.is_tpm for scale in scales):
        kinds = "; ".join(f"{part.name} gives {scale}" for scale, part in scales.items())
        raise InputError(f"These files are on scales that do not mix: {kinds}. Analyse each as a cohort of its own.")
    scale = Scale.ESTIMATED_TPM if Scale.ESTIMATED_TPM in scales else settled[0].scale
    if scale in SCALE_NOTES:
        findings.note(SCALE_NOTES[scale])
    if len(parts) == 1:
        return parts[0].values, scale
    values = pd.concat([part.values for part in parts]).sort_index(axis=1)
    return pd.DataFrame(values.to_numpy(np.float32), values.index, values.columns, copy=False), scale


def distinct(names: list[str], findings: Findings) -> list[str]:
    """Number the repeats of a sample id: S1, S1 (2)."""
    repeated = [name for name, times in Counter(names).items() if times > 1]
    if not repeated:
        return names
    findings.note(f"{counted(len(repeated), 'sample id')} repeated: {some(repeated, 20)}. Repeats are marked (2), (3)…")
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
