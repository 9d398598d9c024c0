"""Within-sample features for any gene list, proof against gaps and against a platform's offsets.

A sample is taken to be `centre` + tumour + nuisance, with frozen covariances. The nuisance is whatever is not biology:
the overall level, compression, and each gene's offset. The features are the expected tumour part, given the genes that
were measured (a Wiener filter), scaled to unit size so that an array's narrow range does not matter.
"""

from dataclasses import dataclass

import numpy as np

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.features import missing_patterns

DECIMALS = 4  # so that the size of the batch cannot move a value across a tree's threshold


@dataclass(frozen=True)
class Denoiser:
    genes: list[str]
    outputs: int  # the first so many genes are returned; the others only help to estimate them
    centre: np.ndarray
    tumour: np.ndarray
    nuisance: np.ndarray

    def features(self, cohort: Cohort) -> np.ndarray:
        return self.apply(cohort.genes(self.genes).to_numpy())

    def apply(self, values: np.ndarray) -> np.ndarray:
        """`values` is samples x `genes`, NaN where missing. A sample whose genes are all equal gives NaN."""
        expected = np.zeros((len(values), self.outputs))
        total = self.tumour + self.nuisance
        for rows, measured in missing_patterns(values):
            deviations = values[rows][:, measured] - self.centre[measured]
            weights = np.linalg.solve(total[measured][:, measured], deviations.T)
            expected[rows] = weights.T @ self.tumour[measured, : self.outputs]
        size = np.sqrt((expected**2).mean(axis=1))
        varies = (np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)) & (size > 0)
        return (expected / np.where(varies, size, np.nan)[:, None]).round(DECIMALS)
