"""From a cohort's log2(TPM + 1) back to the units that its file was in, for fold changes.

One TPM of a typical gene is twenty reads or more, so adding 1 to it flattens the changes of every weakly expressed
gene. Someone who checks a result runs limma on her own file, where the 1 is one read.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort import Cohort, Scale
from ...ingest.tpm import MILLION, kilobases
from ...ingest.units import NAMES, Quantity, Units
from ..memory import remembered

# What one TPM usually is in each unit; for a gene of average length, where reads grow with length. A level that is
# off fourfold still leaves fold changes correlated at 0.99.
PER_TPM = {
    Quantity.COUNTS: 40, Quantity.RSEM: 20, Quantity.TAG_COUNTS: 10, Quantity.CPM: 1, Quantity.TPM: 1,
    Quantity.FPKM: 0.4, Quantity.FPKM_UQ: 7000, Quantity.CP10K: 0.01, Quantity.CP10K_READS: 0.01,
}  # fmt: skip
COUNTED = (Quantity.COUNTS, Quantity.RSEM, Quantity.TAG_COUNTS)
AVERAGE_KILOBASES = 4.2  # of the exons of the gene behind a transcript, in TCGA's tumours
SMALLEST_OFFSET = 0.01  # for values that were logged with none
SIZING_GENES, WELL_EXPRESSED = 2000, 3.0  # log2 TPM


@dataclass(frozen=True, eq=False)
class UploadedScale:
    """log2(TPM x the gene's factor x the sample's + offset). Without factors, the cohort's values as they are."""

    name: str
    gene_factors: np.ndarray | None = None
    sample_factors: np.ndarray | None = None
    offset: float = 1

    def of(self, block: np.ndarray, rows: np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        """A copy of these places of the cohort's matrix, which is used up, on this scale as float64."""
        if self.gene_factors is None or self.sample_factors is None:
            return block.astype(float)
        np.exp2(block, out=block)
        block -= 1
        block *= self.gene_factors[columns]
        block *= self.sample_factors[rows, None]
        block += np.float32(self.offset)
        return np.log2(block, out=block).astype(float)

    def gene(self, expression: pd.DataFrame, gene: str) -> pd.Series:
        rows, column = np.arange(len(expression)), expression.columns.get_indexer([gene])
        values = self.of(expression.to_numpy()[:, column], rows, column)
        return pd.Series(values[:, 0], expression.index, name=gene)


def uploaded_scale(cohort: Cohort) -> UploadedScale:
    """Counts are normalised between samples by the median of ratios (Anders 2010). Arrays and the like need nothing."""
    depth = None if cohort.depth is None or not cohort.depth.count() else float(cohort.depth.median())
    return _scale(cohort.expression, cohort.scale, cohort.units, depth)


@remembered
def _scale(expression: pd.DataFrame, scale: Scale, key: str, depth: float | None) -> UploadedScale:
    units = Units.parse(key) if key else Units(Quantity.TPM)
    quantity, offset = units.quantity, units.offset if units.log else 1
    unchanged = offset == 1 and quantity in (Quantity.TPM, *([] if scale.is_tpm else [Quantity.FPKM]))
    if unchanged or not quantity.is_rna_seq or not (scale.is_tpm or scale is Scale.RNA_SEQ_PANEL):
        return UploadedScale(str(scale))
    level = depth / MILLION if depth and quantity in COUNTED else PER_TPM[quantity]
    level = 1 if quantity is Quantity.FPKM and not scale.is_tpm else level  # a panel keeps its FPKM
    genes = np.full(expression.shape[1], level, dtype=np.float32)
    if quantity.grows_with_length:
        genes *= np.nan_to_num(kilobases(list(expression.columns)) / AVERAGE_KILOBASES, nan=1)
    sizes = _size_factors(expression) if quantity in COUNTED and scale.is_tpm else np.ones(len(expression))
    offset = offset or SMALLEST_OFFSET
    name = f"log2({'normalised count' if quantity in COUNTED else NAMES[quantity]} + {offset:g})"
    return UploadedScale(name, genes, (1 / sizes).astype(np.float32), offset)


def _size_factors(expression: pd.DataFrame) -> np.ndarray:
    """Each sample's median ratio to the cohort's geometric mean, over a spread of well-expressed genes."""
    logs = expression.iloc[:, :: max(1, expression.shape[1] // SIZING_GENES)]
    means = logs.mean()
    expressed = means > WELL_EXPRESSED
    ratios = (logs.loc[:, expressed] - means[expressed]).median(axis=1)
    return np.exp2(ratios.astype(float).fillna(0).to_numpy())
