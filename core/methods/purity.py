"""DRC, the distance ratio criterion: subtype purity from the PAM50 genes alone (Kumar 2019)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.cohort import Cohort
from core.methods.admixture import SUBTYPES
from core.methods.centroids import pam50_genes
from core.methods.features import best_class, missing_patterns
from core.methods.method import Column, Method, Needs
from core.resources import read_model

MIN_COVERAGE = 0.6
STRANGE = 2.5  # squared distance per gene; 99 in 100 reference tumours are below 2


@dataclass(frozen=True)
class Clusters:
    """`means` and `spreads` (platforms x genes) scale the genes; `centroids` and `covariances` are by subtype."""

    means: np.ndarray
    spreads: np.ndarray
    centroids: np.ndarray
    covariances: np.ndarray

    @classmethod
    def from_model(cls, model: dict[str, Any]) -> "Clusters":
        return cls(**{name: np.array(values) for name, values in model.items()})

    def distances(self, values: np.ndarray) -> np.ndarray:
        """Samples x subtypes: Mahalanobis distances on the genes that a sample has.

        Each sample is scaled by the frozen platform under which it is most likely, and its overall level is free.
        """
        distances = np.full((len(values), len(SUBTYPES)), np.nan)
        for rows, measured in missing_patterns(values):
            if measured.sum() > 2:
                distances[rows] = self._distances(values[rows][:, measured], measured)
        return distances

    def _distances(self, values: np.ndarray, measured: np.ndarray) -> np.ndarray:
        spreads = self.spreads[:, measured]
        scaled = (values - self.means[:, None, measured]) / spreads[:, None]  # platforms x samples x genes
        squares, costs = [], []
        for centroid, covariance in zip(self.centroids, self.covariances, strict=True):
            whiten = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(measured, measured)])).T
            deviations, level = (scaled - centroid[measured]) @ whiten, (1 / spreads) @ whiten
            along_level = np.einsum("psg,pg->ps", deviations, level) ** 2 / (level**2).sum(axis=1, keepdims=True)
            squares.append(np.einsum("psg,psg->ps", deviations, deviations) - along_level)
            volume = np.log(spreads).sum(axis=1, keepdims=True) - np.log(whiten.diagonal()).sum()
            costs.append(squares[-1] / 2 + volume)
        platform = np.min(costs, axis=0).round(6).argmin(axis=0)
        return np.sqrt(np.array(squares)[:, platform, np.arange(len(values))].T.clip(min=0))


def distance_ratio(distances: np.ndarray, assigned: pd.Series) -> pd.DataFrame:
    """The distance to the assigned subtype over that to the nearest other one, and which that is."""
    own = assigned.to_numpy()[:, None] == np.array(SUBTYPES, dtype=object)
    others = np.where(own, np.inf, distances).round(8)
    ratio = (distances * own).sum(axis=1) / others.min(axis=1)
    columns = pd.DataFrame({"drc": ratio.round(4), "drc_alternate": best_class(-others, SUBTYPES)}, assigned.index)
    return columns.where(assigned.isin(SUBTYPES), axis=0)


def _run(cohort: Cohort, earlier: pd.DataFrame) -> pd.DataFrame:
    values = cohort.genes(pam50_genes()).to_numpy()
    distances = Clusters.from_model(read_model("purity")).distances(values)
    strange = distances.min(axis=1) ** 2 > STRANGE * (~np.isnan(values)).sum(axis=1)
    assigned = earlier.reindex(columns=["pam50_4class"])["pam50_4class"]
    flags = np.select(
        [assigned.isna(), strange],
        ["DRC withheld: it needs a PAM50 call", "DRC is unreliable: the profile is unlike its reference platforms"],
        "",
    )
    return distance_ratio(distances, assigned).assign(flags=flags)


METHODS = (
    Method(
        name="DRC",
        summary="Subtype purity from the PAM50 genes alone: a tumour's Mahalanobis distance to its own subtype, over "
        "that to the nearest other subtype. Low is pure.",
        citation="Kumar et al. 2019, BMC Cancer, doi:10.1186/s12885-019-5392-z",
        population="TCGA, SCAN-B, METABRIC, CALGB 9741 and three Affymetrix studies, with derived PAM50 labels.",
        departures=(
            "Genes are scaled by a frozen reference for the platform that a sample most resembles, not by the cohort.",
            "The subtypes' centroids and covariances are ours, pooled over the platforms.",
        ),
        columns=(
            Column("drc", "DRC", "Distance to the tumour's own PAM50 subtype over that to the next one; low is pure."),
            Column("drc_alternate", "Nearest other subtype", "The other subtype that DRC compares with.", SUBTYPES),
        ),
        needs=Needs.WITHIN_SAMPLE,
        genes=pam50_genes,
        min_coverage=MIN_COVERAGE,
        run=_run,
    ),
)
