"""A gene's level on one scale for every platform: the log2 TPM that a gene of the same rank has in TCGA."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort import Cohort, Scale

QUANTILES = (1 / 6, 1 / 2, 5 / 6)  # the middles of three equal parts, which stand for a gene's spread over tumours


@dataclass(frozen=True)
class Ladder:
    """Anchor genes, among which a sample's other genes are ranked.

    With F the distribution of the anchors in the sample, and G that of the same anchors in TCGA's tumours,

        level(x) = G⁻¹(F(x)).

    This undoes an array's background and compression, and any factor that all genes share, from the sample alone.
    """

    anchors: list[str]
    quantiles: np.ndarray  # anchors x QUANTILES, in TCGA's log2 TPM

    def levels(self, cohort: Cohort, genes: list[str]) -> pd.DataFrame:
        """Samples x genes. NaN for a gene that was not measured, and for all if the values were centred."""
        values, positions = cohort.values(genes), cohort.positions(self.anchors)
        levels = np.full_like(values, np.nan)
        anchors, quantiles = cohort.at(positions[positions >= 0]), self.quantiles[positions >= 0]
        order = np.argsort(quantiles, axis=None)
        in_tcga, owners = quantiles.ravel()[order], order // len(QUANTILES)
        measured, own = ~np.isnan(anchors), values.astype(anchors.dtype)
        anchors.sort(axis=1)  # the missing ones go last
        for row, count in enumerate(measured.sum(axis=1)):
            if count and cohort.scale is not Scale.POOLED:
                steps = in_tcga if count == len(quantiles) else in_tcga.compress(measured[row].take(owners))
                below, through = anchors[row].searchsorted(own[row]), anchors[row].searchsorted(own[row], "right")
                levels[row] = steps[np.minimum((below + through) // 2, count - 1) * len(QUANTILES) + 1]
        return pd.DataFrame(np.where(np.isnan(values), np.nan, levels), cohort.samples, genes)


def highest_three(levels: pd.DataFrame, genes: tuple[str, ...]) -> np.ndarray:
    """Samples x the three highest of these genes, since a tissue need not express all its markers. NaN if fewer."""
    return -np.sort(-levels.to_numpy()[:, [levels.columns.get_loc(gene) for gene in genes]], axis=1)[:, :3]
