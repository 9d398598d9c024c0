"""Tell expression from what lies beside it by the numbers: expression follows the reference from gene to gene."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .cells import EMPTY, heading_key, heads_people, is_number, spaced
from .clinical import names_a_field
from .features import EXPECTED_IDS
from .findings import Findings, NotExpression, some
from .genes import NEGATIVE_PROBE, Claim, GeneMap, IdType, genes, map_genes
from .matrix import ANNOTATION, QUANTITIES, SUMMARY, Matrix, gene_columns, label_columns
from .table import Table
from .tpm import Model, Reference

GENES_JUDGED, FEWEST_JUDGED, SAMPLES_JUDGED = 600, 20, 25
LIKE, UNLIKE, LIKE_LENGTHS = 0.35, 0.2, 0.6  # rank correlations
EDGE_COLUMNS, EDGE_ROWS = 12, 60  # how far from a matrix's edges annotations are looked for
FEWEST_ZEROS, FEWEST_CONSTANTS = 5, 8  # samples in which a gene has one value before it counts as not measured


@dataclass(frozen=True)
class Yardstick:
    """Some rows of a matrix, with the reference level and the length of their genes."""

    rows: np.ndarray
    level: np.ndarray
    length: np.ndarray

    @classmethod
    def of(cls, found: GeneMap, model: Model) -> "Yardstick":
        reference = Reference.of(found.symbols, model)
        known = np.flatnonzero(~np.isnan(reference.mean_log + reference.kilobases))
        known = spaced(known, GENES_JUDGED)
        return cls(found.first_rows[known], reference.mean_log[known], reference.kilobases[known])

    def resemblance(self, values: np.ndarray, to_lengths: bool = False) -> np.ndarray:
        """Each sample's rank correlation with the reference; NaN where too few genes tell."""
        measures = self.length if to_lengths else self.level
        found = np.full(len(values), np.nan)
        for place, sample in enumerate(values[:, self.rows].astype(float)):
            if (known := ~np.isnan(sample)).sum() >= FEWEST_JUDGED:
                found[place] = np.corrcoef(_ranks(sample[known]), _ranks(measures[known]))[0, 1]
        return found

    def usual_resemblance(self, values: np.ndarray, to_lengths: bool = False) -> float:
        found = self.resemblance(spaced(values, 9), to_lengths)
        return float(np.nanmedian(found)) if np.isfinite(found).any() else np.nan


def _ranks(values: np.ndarray) -> np.ndarray:
    return values.argsort(kind="stable").argsort()


def is_annotation(table: Table, model: Model) -> bool:
    """Whether a table names genes beside other ids, and has no column that could be a sample."""
    labels = label_columns(table)
    numeric = [position for position in range(len(table.header)) if position not in labels]
    if len(labels) < 2 or len(numeric) > 2 * len(labels) or any(map(heads_people, table.keys[:100])):
        return False
    if any(re.fullmatch("|".join(QUANTITIES), table.keys[position]) for position in numeric):
        return False
    naming_genes = gene_columns(table, {position: table.column(position) for position in labels})
    if not naming_genes:
        return table.header[0] == "ID" and any("symbol" in key for key in table.keys)  # a GPL that opens with controls
    yardstick = Yardstick.of(map_genes([table.column(naming_genes[0])]), model)
    for position in numeric:
        cells = table.column(position)
        filled = [cell for cell in cells if cell not in EMPTY and is_number(cell)]
        if ANNOTATION.fullmatch(table.keys[position]) or not filled:
            continue
        if not all(map(str.isdecimal, filled)) or filled.count("0") > len(filled) / 10:
            return False
        counts = np.array([[float(cell) if cell.isdecimal() else np.nan for cell in cells]])
        resemblance = yardstick.resemblance(counts)[0]
        if resemblance > UNLIKE or (np.isnan(resemblance) and table.header[0] != "ID"):
            return False
    return True


def without_clinical_rows(matrix: Matrix, findings: Findings) -> Matrix:
    """Move rows such as age or T, which lie before the first gene or after the last, to the annotations."""
    count, found = len(matrix.ids[0]), []
    for edge in (range(count)[:EDGE_ROWS], range(count)[::-1][:EDGE_ROWS]):
        for row in edge:
            matches = [genes().match(ids[row], numbers_are_entrez=True) for ids in matrix.ids]
            if any(match and match[1] is Claim.APPROVED for match in matches):
                break
            if row not in found and _is_clinical(matrix, row, matches[0][0] if matches[0] else None):
                found.append(row)
    if not found or len(found) == count:
        return matrix
    described = pd.DataFrame({matrix.ids[0][row]: matrix.values[:, row] for row in found})
    findings.note(f"{matrix.name}: {some(described)} read as clinical data, not as genes.")
    of_genes = matrix.with_rows(np.delete(np.arange(count), found))
    return replace(of_genes, annotations=pd.concat([matrix.annotations, described], axis=1))


def _is_clinical(matrix: Matrix, row: int, gene: str | None) -> bool:
    """T, ER and age are also old names of genes. They are those genes unless the values are codes, or it has a row."""
    name, values = matrix.ids[0][row], matrix.values[:, row].astype(float)
    is_field = names_a_field(heading_key(name)) or name in ("T", "N", "M")
    if gene is None:
        is_word = re.fullmatch(r"(?!N_)[A-Za-z][a-z _.()%]{2,}", name) and not SUMMARY.fullmatch(name)
        return is_field or bool(is_word and len(values) > 1 and not NEGATIVE_PROBE.match(name))
    known = values[~np.isnan(values)]
    are_codes = np.isin(known, range(5)).all() or (not name.isupper() and (known % 1 == 0).all() and name.isalpha())
    return bool((is_field or name.lower() == "sex") and (are_codes or gene in matrix.ids[0]))


def without_other_columns(matrix: Matrix, yardstick: Yardstick, findings: Findings) -> Matrix:
    """Drop the columns of numbers, left and right of the samples, that are ids, positions, lengths or summaries."""
    if len(matrix.samples) < 2 or len(yardstick.rows) < FEWEST_JUDGED:
        return matrix
    kept = np.arange(len(matrix.samples))
    for count_at_edge in (_count_unlike, _count_summaries):
        kept = kept[count_at_edge(matrix.values, kept, yardstick) :]
        kept = kept[: len(kept) - count_at_edge(matrix.values, kept[::-1], yardstick)]
    if len(kept) == len(matrix.samples):
        return matrix
    first, last = kept[0], kept[-1] + 1
    others = matrix.samples[:first] + matrix.samples[last:]
    findings.note(f"{matrix.name}: by their values, these are not samples: {some(others, 2 * EDGE_COLUMNS)}.")
    annotations = None if matrix.annotations is None else matrix.annotations.iloc[first:last].reset_index(drop=True)
    return replace(
        matrix, samples=matrix.samples[first:last], values=matrix.values[first:last], annotations=annotations
    )


def _count_unlike(values: np.ndarray, columns: np.ndarray, yardstick: Yardstick) -> int:
    """A failed or shuffled sample stays: a column goes only if its range, too, is not that of a sample."""
    places = dict.fromkeys([*range(min(EDGE_COLUMNS, len(columns))), len(columns) // 2])  # the edge, then the middle
    near = values[columns[list(places)]]
    like = np.nan_to_num(yardstick.resemblance(near))
    if like[0] > max(like.max() / 2, LIKE):
        return 0
    judged = near[:, yardstick.rows].astype(float)
    is_centred = like.max() < LIKE
    sample = judged[-1] if is_centred else judged[like.argmax()]
    sample = np.sort(sample[~np.isnan(sample)])
    as_lengths = yardstick.resemblance(near, to_lengths=True) > np.maximum(LIKE_LENGTHS, like)
    count = 0
    for place, column in enumerate(judged[:-1]):
        column = np.sort(column[~np.isnan(column)])
        if not column.size or not sample.size or np.mean(column == 0) > 0.5:
            continue  # an empty column goes only with an annotation beyond it
        if is_centred:
            is_other = abs(np.median(column)) > 20 * np.abs(sample).max() and np.mean(sample < 0) > 0.05
        else:
            # Kolmogorov's distance between the two distributions
            apart = np.abs(np.searchsorted(sample, column) / len(sample) - np.linspace(0, 1, len(column))).max()
            is_other = like[place] < like.max() / 2 and (apart > 0.5 or as_lengths[place])
        if not is_other:
            break
        count = place + 1
    return count


@np.errstate(invalid="ignore")  # an infinite value is refused later
def _count_summaries(values: np.ndarray, columns: np.ndarray, yardstick: Yardstick) -> int:
    """If one column is the mean or the sum of all from some later one on, those are the samples."""
    if len(columns) < 4:
        return 0
    judged = values[np.ix_(columns, spaced(yardstick.rows, 40))].astype(float)
    totals = np.nancumsum(judged[::-1], axis=0)[::-1]  # of each column and all after it
    spread = np.abs(judged[-1] - judged[-2]) + np.abs(judged[-2] - judged[-3])
    if (varied := spread > 0).sum() < FEWEST_JUDGED / 2:
        return 0
    errors = {}
    for first in range(1, min(EDGE_COLUMNS, len(columns) - 3) + 1):
        summaries = np.array([totals[first], totals[first] / (len(columns) - first)])
        relative = np.abs(judged[:first, None] - summaries)[..., varied] / spread[varied]
        errors[first] = np.median(np.nan_to_num(relative, nan=1), axis=2).min()
    best = min(errors, key=errors.__getitem__)
    if errors[best] >= 0.005:
        return 0
    return _count_summaries(values, columns[:best], yardstick) or best  # it may be the mean of one group of several


def refuse_other_numbers(
    matrix: Matrix, found: GeneMap, yardstick: Yardstick, resemblance: float, trusted: bool
) -> None:
    """Raise NotExpression for gene lengths, and for numbered features that only look like Entrez ids."""
    is_large = np.fmin.reduce(matrix.values[0]) > 0 and np.fmax.reduce(matrix.values[0]) > 1000
    if is_large and yardstick.usual_resemblance(matrix.values, to_lengths=True) > max(LIKE_LENGTHS, resemblance + 0.2):
        raise NotExpression("gene lengths", f"{matrix.name}: the numbers are the lengths of the genes, not expression.")
    if found.id_type is not IdType.ENTREZ or trusted or matrix.probes or abs(resemblance) > LIKE:
        return
    numbers = np.array([int(name) for name in found.ids if name.isdecimal() and len(name) < 16])
    are_serial = len(numbers) > FEWEST_JUDGED and len(numbers) > 0.2 * np.ptp(np.quantile(numbers, [0.1, 0.9]))
    many_unknown = len(found.unmatched) > 0.4 * len(found.ids)
    uncentred = np.mean(matrix.values[:SAMPLES_JUDGED] < 0) < 0.02 and len(yardstick.rows) > 100
    if are_serial or many_unknown or (uncentred and abs(resemblance) < UNLIKE):
        raise NotExpression(
            "numbered features",
            f"{matrix.name}: the ids ({some(found.ids[:3])}) seem to number the features of an array: the values do "
            f"not fit the genes that have these Entrez ids. Expected: {EXPECTED_IDS}. If they are Entrez ids after "
            "all, say so (Gene ids on the Check page, --gene-ids entrez or gene_ids=).",
        )


def unmeasured(values: np.ndarray, found: GeneMap, model: Model) -> list[str]:
    """The genes with one value in every sample, as a merge leaves them. A gene that may well be silent is not one."""
    if len(values) < FEWEST_ZEROS:
        return []
    shown = spaced(values, SAMPLES_JUDGED)[:, found.first_rows]
    constant = (shown == shown[0]).all(axis=0)
    if not constant.any() or constant.mean() > 0.9:
        return []
    floor = np.fmin.reduce(shown, axis=None)
    is_nothing = (shown[0] == floor) | (shown[0] == 0)
    expressed = Reference.of(found.symbols, model).mean_log > 2
    varied = shown[:, expressed & ~constant]
    deep_tumours = varied.size > 0 and np.mean(varied == floor) < 0.01  # where zeros are common, these are no surprise
    is_centred = floor < 0 and np.mean(shown < 0) > 0.25 and np.mean(shown == floor) < 0.001
    suspect = (expressed | is_centred) & np.where(is_nothing, deep_tumours, len(values) >= FEWEST_CONSTANTS)
    symbols = [found.symbols[gene] for gene in np.flatnonzero(constant & suspect)]
    return [name for name in symbols if (cells := values[:, found.rows[name]]).min() == cells.max()]
