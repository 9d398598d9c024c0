"""BCC's last step: LumA or LumB, by logistic regression on the ssGSEA scores of two gene sets (Turova 2025)."""

from dataclasses import dataclass

import numpy as np

from ..profile.level import Level
from .ssgsea import enrichment

TRANSCRIPTOME = 19_000  # the number of genes that a score is worked out for; dividing by it puts scores within ±0.5


@dataclass(frozen=True)
class LuminalSplit:
    """Its methods take samples x the 50 genes, in log2 TPM.

    The members are ranked within an average tumour's transcriptome, not the sample's own. In TPM the two are nearly
    the same, and this way a panel or an array gets the score that RNA-seq of the whole tumour would. For the same
    reason, every sample's overall level is taken from the 50 genes.
    """

    level: Level
    gene_sets: np.ndarray  # the columns of the nine proliferative genes, then of the nine anti-proliferative ones
    transcriptome: np.ndarray  # evenly spaced quantiles of log2 TPM
    weights: np.ndarray
    boundary: np.ndarray  # the 50 genes in tumours on the border between LumA and LumB
    threshold: float

    def scores(self, expression: np.ndarray) -> np.ndarray:
        """Samples x the two gene sets."""
        expression = expression - self.level.of(expression)
        places = (self._places(expression[:, members]) for members in self.gene_sets)
        return np.column_stack([enrichment(place, place, TRANSCRIPTOME) for place in places]) / TRANSCRIPTOME

    def margin(self, scores: np.ndarray) -> np.ndarray:
        """Above 0 for LumB."""
        return (scores * self.weights).sum(axis=1) - self.threshold

    def contributions(self, expression: np.ndarray) -> np.ndarray:
        """Samples x the 50 genes: how far each member, by its distance from the border, pushes towards LumB."""
        pushes, expression = np.zeros(expression.shape), expression - self.level.of(expression)
        for members, weight in zip(self.gene_sets, self.weights, strict=True):
            pushes[:, members] = weight * (self._places(expression[:, members]) - self._places(self.boundary[members]))
        return pushes

    def _places(self, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.transcriptome, np.linspace(1, TRANSCRIPTOME, len(self.transcriptome)))
