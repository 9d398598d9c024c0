"""From the rows of a matrix to genes: through an annotation, by summing transcripts, or by the ids themselves."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ..errors import InputError
from .findings import NotExpression, some
from .genes import ENSEMBL, GeneMap, IdType, are_transcripts, gene_share, id_type, map_genes
from .matrix import Matrix, gene_columns, label_columns
from .table import Table
from .units import LARGEST_LOG

EXPECTED_IDS = (
    "human gene symbols (ESR1), Entrez ids (2099), Ensembl gene ids (ENSG00000091831), or the probes of Affymetrix "
    "U133 (205225_at) or Illumina HT-12 (ILMN_1678535) arrays. For other probes, add the platform's annotation: GEO's "
    "GPL table or SOFT file, or any table of probe and gene"
)
FEWEST_FEATURES = 10  # a quantifier's file of one sample has fewer columns
VERSION = re.compile(r"(?<=\d{6})\.\d+$|\|.*")

_map_genes = lru_cache(maxsize=2)(map_genes)  # a pipeline sends one sample after another, all with the same ids


class Annotation:
    """A table that gives the gene of each probe or transcript."""

    def __init__(self, table: Table) -> None:
        self.table, self.used = table, False
        self._genes = lru_cache(maxsize=1)(self._look_up)

    @cached_property
    def _columns(self) -> dict[int, list[str]]:
        """The header counts as a row, because tx2gene tables often have none."""
        cells = self.table.text(label_columns(self.table))
        return {position: [self.table.header[position], *cells[position]] for position in cells}

    def genes(self, ids: list[str]) -> list[list[str]]:
        """For each column that names genes, the gene of each id. Empty if this table is not about these ids."""
        return self._genes(tuple(ids))

    def _look_up(self, ids: tuple[str, ...]) -> list[list[str]]:
        ours = [VERSION.sub("", name) for name in ids]
        wanted = set(ours) - {""}
        theirs = {position: [VERSION.sub("", name) for name in cells] for position, cells in self._columns.items()}
        shared = {position: len(wanted.intersection(cells)) for position, cells in theirs.items()}
        key = max(shared, key=shared.__getitem__)
        naming_genes = gene_columns(self.table, self._columns)
        by_gene = key in naming_genes and id_type(theirs[key]) is not IdType.PROBE
        if shared[key] < min(len(wanted), len(theirs[key])) / 2 or by_gene:
            return []
        lookups = (dict(zip(theirs[key], self._columns[each], strict=True)) for each in naming_genes if each != key)
        return [[lookup.get(name, "") for name in ours] for lookup in lookups]


def has_features_in_columns(table: Table, annotations: list[Annotation]) -> bool:
    """Whether an annotation knows the header's ids. Where it knows the rows' too, both are numbers: the more win."""
    header, rows = table.header[1:], table.column(0)
    if len(header) < FEWEST_FEATURES or not any(annotation.genes(header) for annotation in annotations):
        return False
    knows_rows = gene_share(rows) > 0.3 or any(annotation.genes(rows) for annotation in annotations)
    return not knows_rows or len(header) > table.count_rows()


def by_gene(matrix: Matrix, annotations: list[Annotation]) -> Matrix:
    """The same matrix with ids that name genes, where its own are those of probes or transcripts."""
    first, *others = matrix.ids
    if are_transcripts(first):
        in_ids = _genes_within(tuple(first))
        columns = [in_ids] if any(in_ids) else [ids for ids in others if gene_share(ids) > 0.1]
        return _summed(matrix, columns or _looked_up(first, annotations))
    names_genes = any(gene_share(ids) > 0.5 and id_type(ids) in (IdType.SYMBOL, IdType.ENSEMBL) for ids in matrix.ids)
    if not names_genes and (columns := _looked_up(first, annotations)):
        return replace(matrix, ids=[*columns, *matrix.ids] if id_type(first) is IdType.PROBE else columns, probes=True)
    return matrix


@lru_cache(maxsize=1)
def _genes_within(transcripts: tuple[str, ...]) -> list[str]:
    """GENCODE names a transcript by all its ids: ENST00000206249.8|ENSG00000091831.24|..."""
    return [found[0] if (found := ENSEMBL.search(name)) else "" for name in transcripts]


def _looked_up(ids: list[str], annotations: list[Annotation]) -> list[list[str]]:
    for annotation in annotations:
        if columns := annotation.genes(ids):
            annotation.used = True
            return columns
    return []


def _summed(matrix: Matrix, columns: list[list[str]]) -> Matrix:
    is_linear = np.fmax.reduce(matrix.values, axis=None) > LARGEST_LOG
    if columns and not is_linear and len(set(columns[0])) > 0.8 * len(columns[0]):
        return replace(matrix, ids=columns)  # genes, each under the accession of one transcript
    if not columns or not is_linear:
        raise NotExpression(
            "transcripts",
            f"{matrix.name}: the rows are transcripts ({some(matrix.ids[0][:3])}), not genes. Sum them to genes first, "
            "or give counts or TPM without a logarithm, together with a table of each transcript's gene (tx2gene).",
        )
    genes, _ = pd.factorize(np.array(columns[0], object))
    firsts = np.unique(genes, return_index=True)[1]
    sums = np.array([np.bincount(genes, np.nan_to_num(sample)) for sample in matrix.values], np.float32)
    sums[np.array([np.bincount(genes, ~np.isnan(sample)) == 0 for sample in matrix.values])] = np.nan
    return replace(matrix, ids=[[ids[row] for row in firsts] for ids in columns], values=sums, summed=True)


def match_genes(matrix: Matrix, stated: str | None = None) -> GeneMap:
    """Match by the column of ids that the user names by its type, or else by the best."""
    if stated and not matrix.probes and not any(id_type(ids) == stated for ids in matrix.ids):
        raise InputError(f"{matrix.name}: no column holds ids of the type '{stated}'. Its ids: {some(matrix.ids[0])}.")
    best, *others = matrix.ids
    if others and not matrix.probes:
        best, *others = sorted(matrix.ids, key=lambda ids: (id_type(ids) == stated, gene_share(ids)), reverse=True)
    genes = _map_genes(tuple(map(tuple, [best, *(ids for ids in others if gene_share(ids) > 0.1)])))
    if len(genes.rows) < len(genes.foreign) / 10:
        raise NotExpression(
            "not human",
            f"{matrix.name}: the genes are those of the mouse or another animal ({some(genes.foreign[:3])}), and the "
            f"methods are for human tumours. Expected: {EXPECTED_IDS}.",
        )
    if not genes.rows or (len(genes.rows) < 0.02 * len(best) and len(genes.rows) < 200):
        raise NotExpression(
            "no human genes",
            f"{matrix.name}: the ids are not those of human genes, so this does not look like expression data. "
            f"Seen: {some(filter(None, best)) or 'none'}. Expected: {EXPECTED_IDS}.",
        )
    return genes
