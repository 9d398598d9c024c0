"""A sample's overall level, as far as the 50 genes alone can tell it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort, Scale
from .centroids import pam50_genes
from .features import DECIMALS, row_means

ROUNDS = 4  # each takes away about three quarters of the gap that is left


@dataclass(frozen=True)
class Level:
    """A weighted mean of the 50 genes, in which those that vary least between tumours count most."""

    centre: np.ndarray  # the 50 genes in an average tumour, in log2(TPM + 1)
    weights: np.ndarray  # they sum to 1

    def of(self, values: np.ndarray) -> np.ndarray:
        """A column of each sample's distance above the average tumour. A missing gene follows the others."""
        apart = values - self.centre
        filled = np.where(np.isnan(apart), row_means(apart)[:, None], apart)
        return np.nan_to_num((filled * self.weights).sum(axis=1, keepdims=True)).round(DECIMALS)

    def as_tpm(self, cohort: Cohort) -> Cohort:
        """Bring an RNA-seq panel to the level of TPM. Any other cohort stays as it is.

        A gene's FPKM is about a quarter of its TPM, so the 1 in log2(FPKM + 1) flattens its low values more. No offset
        or slope can undo that afterwards.
        """
        if cohort.scale is not Scale.RNA_SEQ_PANEL:
            return cohort
        fifty, shift = np.exp2(cohort.values(pam50_genes())) - 1, np.zeros((len(cohort.samples), 1))
        for _ in range(ROUNDS):
            shift -= self.of(np.log2(fifty * np.exp2(shift) + 1))
        logged = np.log2((np.exp2(cohort.expression.to_numpy()) - 1) * np.exp2(shift) + 1)
        return replace(cohort, expression=pd.DataFrame(logged, cohort.samples, cohort.expression.columns))
