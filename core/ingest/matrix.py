"""A table of numbers as samples x genes: which way it lies, and which of its columns are samples."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from ..errors import InputError
from . import limits
from .cells import EMPTY, GENE_HEADING, SAMPLE_HEADING, heading_key, heads_people, is_number, names_ids, spaced
from .findings import Findings, NotExpression, some
from .genes import MIRNA, IdType, gene_share, id_type, is_gene, is_row_numbers, names_genes
from .matching import sample_name
from .table import Table
from .units import LARGEST_CT, LARGEST_LOG

ANNOTATION = re.compile(
    r"(gene_?|effective_|eff_|exon_|transcript_|feature_)?"
    r"(length|len|width|size|chr|chrom|chromosome|start|end|stop|strand|description|biotype|type)"
    r"(_(bp|kb|position|name))?|locus(_id)?|cytoband|band|seqnames|reference|coverage|gc(_content)?|accession"
    r"|unnamed_\d+|index|row(_?(names?|number|id))?|no|transcript_id_s"
    r"|(row_?)?(total|sum|mean|average|median|sd|stdev|variance|min|max)|.*detection(_?p_?val(ue)?)?(_\d+)?"
    r"|base_?mean|ave_?expr|log_?cpm|log2?_?(fc|fold_?change)|fold_?change|lfcse|stat|p_?val(ue)?|padj|adj_p_val|fdr"
    r"|(avg|min|max|std_?dev(_of)?)_count|percent_(cv|samples.*)|.*_flag"
    r"|q_?value|.+_(p_?val(ue)?|padj|fdr|q_?value)|fpkm_(conf_lo|conf_hi|status)"
    r"|.*(bead_std(err|ev)|avg_nbeads|transcript_id)"
)
TEST_RESULT = re.compile(r"log2?_?(fc|fold_?change)")
SUMMARY = re.compile(r"(grand )?total|sum|mean|average|median", re.IGNORECASE)
# What the columns of a quantifier's output hold, best first: counts let every file share our gene lengths.
QUANTITIES = (
    "unstranded", "expected_count", "numreads", "est_counts", "raw_counts?", "read_?counts?", "counts?",
    "normali[sz]ed_counts?", "reads_per_million_mirna_mapped", "tpm", "tpm_unstranded", "fpkm", "rpkm", "cpm",
    "scaled_estimate", "value", "expression", "avg_signal", "signal", "cov",
)  # fmt: skip
# Beside a sample's name, best first. The bare name holds what the others were made from, unless counts are named.
AFFIXES = (
    *QUANTITIES[: QUANTITIES.index("counts?") + 1], "raw", "reads", "", *QUANTITIES,
    "normali[sz]ed", "norm_counts?", "fpkm_uq", "tmm", "vst", "rlog", "log2?_?(?:cpm|tpm|fpkm|rpkm)",
)  # fmt: skip
AFFIX = "|".join(filter(None, AFFIXES)).replace("_", "[._ -]")
AFFIXED = re.compile(rf"({AFFIX})[._ :|-]+(.+)|(.+?)[._ :|(\[-]+({AFFIX})[)\]]?", re.IGNORECASE)
MISSING_CODE = re.compile(r"-(10*|9[9.]*|(\d)\2+)")

SURELY_ENTREZ = 0.6  # a `gene_share`; over half of all counts are some gene's id by chance
NAMED_UNITS = {"tpm": "tpm", "tpm_unstranded": "tpm", "fpkm": "fpkm", "rpkm": "fpkm", "cpm": "cpm"}

Share = Callable[[Sequence[str]], float]


@dataclass(frozen=True)
class Matrix:
    name: str
    samples: list[str]
    ids: list[list[str]]  # the columns that may hold gene ids
    values: np.ndarray  # samples x ids; it may be the user's own array, so it is never written to
    genes_in: str
    annotations: pd.DataFrame | None = None  # what stood beside the samples' ids; a row for each sample
    units: str | None = None  # where the format, or the heading of a quantifier's column, says so
    is_nanostring: bool = False  # it has NanoString's classes of probe
    probes: bool = False  # its ids are those of genes, which an annotation gave for its probes
    summed: bool = False  # from transcripts

    def with_rows(self, rows: np.ndarray) -> "Matrix":
        return replace(self, ids=[[ids[row] for row in rows] for ids in self.ids], values=self.values[:, rows])


def mirna_share(ids: Sequence[str]) -> float:
    return sum(MIRNA.match(name) is not None for name in ids) / max(len(ids), 1)


def label_columns(table: Table) -> list[int]:
    """The columns that may say what a row is: those of words, those headed as ids, and as a rule the first."""
    labels = [
        position
        for position, key in enumerate(table.keys)
        if position < table.annotations or _heads_ids(key) or table.holds_words(position)
    ]
    first = next((position for position in range(len(table.header)) if any(table.column(position))), 0)
    if first in labels or (labels and _holds_values(table, first)):
        return labels
    return sorted([first, *labels])


def _heads_ids(key: str) -> bool:
    return key == "id" or key.endswith("_id") or GENE_HEADING.fullmatch(key) is not None


def gene_columns(table: Table, columns: Mapping[int, list[str]]) -> list[int]:
    """Those of these columns that name genes, best first."""
    found = [position for position, cells in columns.items() if names_genes(table.keys[position], cells)]
    return sorted(found, key=lambda position: -gene_share([cell for cell in columns[position] if cell not in EMPTY]))


def _holds_values(table: Table, position: int) -> bool:
    """Whether a column of numbers is a sample or a gene, rather than numeric ids or row numbers."""
    name, cells = table.header[position], table.column(position)
    if not name or names_ids(name) or ANNOTATION.fullmatch(table.keys[position]) or is_row_numbers(cells):
        return False
    all_distinct = len(set(cells)) == len(cells) > 200 and all(map(str.isdecimal, cells))  # as counts never are
    return gene_share(cells) < SURELY_ENTREZ / (2 if all_distinct else 1)


def shares(table: Table, share: Share = gene_share) -> tuple[float, float]:
    """How much the rows' labels look like genes, and how much the header does."""
    in_rows = max(share(table.column(position)) for position in label_columns(table)[:12])
    return in_rows, share(table.header[1:])


def read_matrix(table: Table, genes_in: str | None, findings: Findings, share: Share = gene_share) -> Matrix:
    if table.genes_in:
        matrix = replace(_genes_in_rows(table, findings), genes_in=table.genes_in)
    elif genes_in == "columns" or (
        genes_in is None and lies_across(shares(table, share)[0], len(table.column(0)), table.header[1:], share)
    ):
        matrix = _genes_in_columns(table, findings)
    else:
        matrix = _genes_in_rows(table, findings)
    return _without_codes(matrix, findings)


def _without_codes(matrix: Matrix, findings: Findings) -> Matrix:
    """A number such as -999, far below every measurement, stands for a missing value. A logarithm may well be -1."""
    values, codes = matrix.values, []
    lowest = np.fmin.reduce(values, axis=None, initial=0)
    while MISSING_CODE.fullmatch(f"{lowest:.7g}"):
        codes.append(lowest)
        lowest = np.fmin.reduce(values, axis=None, initial=0, where=values > lowest)
    codes = [code for code in codes if code < 3 * lowest and (code == -9 or max(-code, np.nanmax(values)) > LARGEST_CT)]
    if not codes:
        return matrix
    findings.note(f"Cells of {some(f'{code:.7g}' for code in codes)} in a matrix are read as missing values.")
    return replace(matrix, values=np.where(np.isin(values, codes), np.nan, values))


def lies_across(in_rows: float, rows: int, header: list[str], share: Share = gene_share) -> bool:
    """Whether the header holds the genes, given their share among the labels of so many rows.

    A few labels prove little: MET and CTRL are genes, but also samples.
    """
    in_columns, columns = share(header), len(header)
    if in_rows * rows > 4 and in_columns < SURELY_ENTREZ and id_type(header) is IdType.ENTREZ:
        return False  # numbered samples
    enough = in_columns > 0.9 or (in_columns > 0.05 and in_columns * columns > 4)
    return enough and in_columns * columns / (columns + 3) > in_rows * rows / (rows + 3)


def _genes_in_rows(table: Table, findings: Findings) -> Matrix:
    labels, stacked = label_columns(table), _stacked_samples(table)
    numbered = len(labels) == 1 and not table.holds_words(labels[0]) and not _heads_ids(table.keys[labels[0]])
    if numbered and (_holds_values(table, labels[0]) or is_row_numbers(table.column(labels[0]))):
        raise NotExpression(
            "no gene ids",
            f"{table.name}: no column holds gene ids (the first, '{table.header[labels[0]]}', has "
            f"{some(table.column(labels[0])[:3])}). Export the table with its row names or, if these are Entrez ids, "
            "head their column 'Entrez'.",
        )
    labels = list(dict.fromkeys(labels + stacked))
    columns = _sample_columns(table, set(labels))
    limits.check_matrix(table.name, len(columns), table.count_rows(), table.most_rows)
    _refuse_wordy_samples(table, labels, columns)
    if stacked and len(columns) > 1:
        raise NotExpression(
            "rows for samples and genes",
            f"{table.name}: each row is of a sample and a gene, but no one column is headed as its expression. "
            "Head that column 'counts', 'TPM' or 'value'.",
        )
    numbers = table.numbers(labels, list(columns), of_genes=True)
    by_position = dict(zip(labels, numbers.labels, strict=True))
    ids = [
        cells
        for position, cells in by_position.items()
        if position not in stacked and (not ANNOTATION.fullmatch(table.keys[position]) or position == labels[0])
    ]
    ids = [cells for cells in ids if any(cells) and not is_row_numbers(cells[:500])] or ids
    if stacked and len(columns) == 1 and ids:
        return _pivoted(table.name, by_position[stacked[0]], ids, numbers.values[0])
    first, last = min(columns), max(columns)
    _refuse_tables_side_by_side(table, by_position, first, last)
    others = [
        name
        for position, name in enumerate(table.header)
        if name and position not in columns and (position not in labels or first < position < last)
    ]
    if others and len(columns) > 1:
        findings.note(f"{table.name}: these columns are not samples: {some(others, 8)}.")
    units = table.units
    if len(columns) == 1 and (numbers.values > LARGEST_LOG).any():
        units = units or NAMED_UNITS.get(table.keys[first])
    described = [(row[0], [row[position] for position in columns]) for row in table.label_rows]
    return Matrix(
        name=table.name,
        samples=list(columns.values()),
        ids=ids or numbers.labels,
        values=numbers.values,
        genes_in="rows",
        annotations=_annotations([*described, *numbers.described]),
        units=units,
        is_nanostring=any("Endogenous" in cells[:100] or "POS_A" in cells[:100] for cells in numbers.labels),
    )


def _annotations(described: list[tuple[str, list[str]]]) -> pd.DataFrame | None:
    """A row of units, or of quantities under each sample, is no annotation."""
    kept = {
        name or f"label {place}": cells
        for place, (name, cells) in enumerate(described, 1)
        if set(cells) - EMPTY and not GENE_HEADING.fullmatch(heading_key(name)) and (name or len(set(cells)) > 1)
    }
    return pd.DataFrame(kept) if kept else None


def _stacked_samples(table: Table) -> list[int]:
    """The columns of sample ids, in a table with one row for each sample and gene."""

    def distinct(position: int) -> float:
        return len(set(table.column(position))) / len(table.column(position))

    headed = [position for position, key in enumerate(table.keys) if heads_people(key)]
    if headed[:1] == [0]:  # otherwise "Sample" is only the corner cell, which names the header row
        genes = gene_share(table.column(0))
        is_long = len(table.header) < 6 or (distinct(0) < 0.8 and genes < 0.1)
        return [0] if len(label_columns(table)) > 1 and is_long and genes < 0.5 else []
    return [
        position
        for position in headed
        if table.holds_words(position) or (table.keys[position].endswith(("sample", "id")) and distinct(position) < 0.5)
    ]


def _sample_columns(table: Table, labels: set[int]) -> dict[int, str]:
    if any(TEST_RESULT.fullmatch(key) for key in table.keys) and len(table.header) < 12:
        raise NotExpression(
            "test results",
            f"{table.name}: this is a table of test results (fold changes), not the expression of samples. "
            "Give the matrix of counts or TPM that it was made from.",
        )
    columns = {
        position: name
        for position, name in enumerate(table.header)
        if position not in labels
        and not ANNOTATION.fullmatch(table.keys[position])
        and (name or any(cell not in EMPTY for cell in table.column(position)))
    }
    first_filled = next((position for position in columns if set(table.column(position)) - EMPTY), 0)
    last_other = max((position for position in range(first_filled) if position not in columns), default=0)
    columns = {position: name for position, name in columns.items() if position >= last_other}  # empty annotations
    if not columns:
        raise NotExpression(
            "an annotation of genes",
            f"{table.name}: no column holds expression values (the columns are {some(table.header, 8)}). "
            "Give a column of gene ids and a column of numbers for each sample.",
        )
    file = sample_name(table.name)
    if not any(table.header):  # HTSeq; or STAR, whose first column of three is the unstranded count
        one = len(columns) == 1 or table.head[0][0] == "N_unmapped"
        return {min(columns): file} if one else {position: f"{file} {position}" for position in columns}
    for quantity in QUANTITIES if len(columns) < 10 else ():
        for position in columns:
            if re.fullmatch(quantity, table.keys[position]):
                return {position: file}
    return _one_quantity({position: name or f"column {position + 1}" for position, name in columns.items()})


def _one_quantity(columns: dict[int, str]) -> dict[int, str]:
    """Where each sample has several columns (S1 or S1_count, beside S1_FPKM), take the best kind."""
    kinds: dict[str, dict[int, str]] = {}
    for position, name in columns.items():
        found = AFFIXED.fullmatch(name)
        kind, sample = (heading_key(found[1] or found[4]), found[2] or found[3]) if found else ("", name)
        kinds.setdefault(kind, {})[position] = sample
    samples = [sample for named in kinds.values() for sample in set(named.values())]
    if len(kinds) < 2 or ("" in kinds and len(set(samples)) == len(samples)):
        return columns
    return next(kinds[kind] for affix in AFFIXES for kind in kinds if re.fullmatch(affix, kind))


def _refuse_wordy_samples(table: Table, labels: list[int], columns: dict[int, str]) -> None:
    """A column of words and numbers in the midst of the samples is a sample gone wrong."""
    for position in labels:
        cells = [cell for cell in table.column(position) if cell not in EMPTY]
        among_samples = min(columns) < position < max(columns) and len(labels) < len(columns) / 2
        known = _heads_ids(table.keys[position]) or ANNOTATION.fullmatch(table.keys[position])
        numbers = sum(cell[-1].isdigit() and not cell[0].isalpha() for cell in cells)
        if among_samples and not known and numbers > len(cells) / 5:
            word = next(cell for cell in cells if not is_number(cell))
            raise InputError(
                f"{table.name}, column '{table.header[position]}': '{word[:40]}' is not a number. "
                "Correct the column or remove it."
            )


def _refuse_tables_side_by_side(table: Table, labels: dict[int, list[str]], first: int, last: int) -> None:
    """The same ids again, between the `first` and the `last` column of values, must be in the same order."""
    leading = [cells for position, cells in labels.items() if position < first]
    for ours, position in product(leading, (position for position in labels if first < position < last)):
        known = set(ours) - EMPTY
        moved = sum(cell != own and cell in known for cell, own in zip(labels[position], ours, strict=True))
        if moved > max(len(ours) / 100, 2) and len(known) > len(ours) / 2:  # an alias may be another gene's symbol
            raise InputError(
                f"{table.name}: column {position + 1} lists the ids again in another order, as if two tables lay "
                "side by side. Give each table as a file or a sheet of its own."
            )


def _pivoted(name: str, samples: list[str], labels: list[list[str]], values: np.ndarray) -> Matrix:
    """From one row for each sample and gene. A label under which a sample has all its genes again makes another."""
    ids, *others = labels
    for cells in others:
        parted = list(map(" ".join, zip(samples, cells, strict=True)))
        count, filled = len(set(parted)), len(set(zip(parted, ids, strict=True)))
        if count > len(set(samples)) and filled > 0.8 * count * len(set(ids)):
            samples = parted
    (rows, sample_names), (columns, gene_names) = pd.factorize(np.array(samples)), pd.factorize(np.array(ids))
    limits.check_matrix(name, len(sample_names), len(gene_names))
    matrix = np.full((len(sample_names), len(gene_names)), np.nan, np.float32)
    np.fmax.at(matrix, (rows, columns), values)
    return Matrix(name, sample_names.tolist(), [gene_names.tolist()], matrix, "rows")


def _sample_labels(table: Table) -> list[int]:
    """The columns that are not genes, in a table with a row for each sample. That of the sample ids is first."""
    leading = next((position for position in range(len(table.header)) if any(table.column(position))), 0)
    labels = [
        position
        for position, name in enumerate(table.header)
        if names_ids(name) or table.holds_words(position) or (position == leading and not is_gene(name))
    ]

    def fitness(position: int) -> tuple[bool, ...]:
        cells = table.column(position)
        distinct = len(set(cells)) == len(cells) and not is_row_numbers(cells)
        return bool(SAMPLE_HEADING.fullmatch(table.keys[position])), names_ids(table.header[position]), distinct

    return sorted(labels, key=fitness, reverse=True)


def _genes_in_columns(table: Table, findings: Findings) -> Matrix:
    limits.check_matrix(table.name, table.count_rows(limits.SAMPLES), len(table.header) - 1)
    labels = _sample_labels(table)
    if not labels:
        raise InputError(f"{table.name}: no column holds sample ids. Export the table with its row names.")
    values = [position for position, name in enumerate(table.header) if name and position not in labels]
    if not values:
        raise InputError(f"{table.name}: no column holds expression values. Give a column of numbers for each gene.")
    numbers = table.numbers(labels, values)
    _refuse_tables_side_by_side(table, dict(zip(labels, numbers.labels, strict=True)), values[0], values[-1])
    samples = [name or f"row {row + 1}" for row, name in enumerate(numbers.labels[0])]
    empty = np.isnan(spaced(numbers.values, 200)).all(axis=0)
    kept = [row for row, name in enumerate(samples) if not (SUMMARY.fullmatch(name) or (empty[row] and " " in name))]
    named = _one_quantity({row: samples[row] for row in kept})
    if others := [*filter(SUMMARY.fullmatch, samples), *(samples[row] for row in kept if row not in named)]:
        findings.note(f"{table.name}: these rows are not samples: {some(others)}.")
    kept = list(named)
    matrix = numbers.values.T if len(kept) == len(samples) else numbers.values.T[kept]
    words = {table.header[position]: cells for position, cells in zip(labels[1:], numbers.labels[1:], strict=True)}
    words = {name: cells for name, cells in words.items() if heading_key(name)}
    annotations = pd.DataFrame(words).iloc[kept].reset_index(drop=True) if words else None
    ids = [table.header[position] for position in values]
    return Matrix(table.name, list(named.values()), [ids], matrix, "columns", annotations)
