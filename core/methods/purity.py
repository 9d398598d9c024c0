"""DRC, the distance ratio criterion: subtype purity from the PAM50 genes alone (Kumar 2019)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.admixture import SUBTYPES
from subtype_explorer.methods.centroids import pam50_genes
from subtype_explorer.methods.features import best_class
from subtype_explorer.methods.method import Column, Method, Needs
from subtype_explorer.methods.profile import profiles
from subtype_explorer.resources import read_model

MIN_COVERAGE = 0.6


@dataclass(frozen=True)
class Clusters:
    """Each subtype's centroid and covariance, on the platform-corrected profile."""

    centroids: np.ndarray
    covariances: np.ndarray

    @classmethod
    def from_model(cls, model: dict[str, Any]) -> "Clusters":
        return cls(**{name: np.array(values) for name, values in model.items()})

    def distances(self, centred: np.ndarray) -> np.ndarray:
        """Samples x subtypes: Mahalanobis distances."""
        whiten = np.linalg.inv(np.linalg.cholesky(self.covariances)).mT
        return np.linalg.norm((centred - self.centroids[:, None]) @ whiten, axis=2).T


def distance_ratio(distances: np.ndarray, assigned: pd.Series) -> pd.DataFrame:
    """The distance to the assigned subtype over that to the nearest other one, and which that is."""
    own = assigned.to_numpy()[:, None] == np.array(SUBTYPES, dtype=object)
    others = np.where(own, np.inf, distances).round(8)
    ratio = (distances * own).sum(axis=1) / others.min(axis=1)
    columns = pd.DataFrame({"drc": ratio.round(4), "drc_alternate": best_class(-others, SUBTYPES)}, assigned.index)
    return columns.where(assigned.isin(SUBTYPES), axis=0)


def _run(cohort: Cohort, earlier: pd.DataFrame) -> pd.DataFrame:
    profile = profiles(cohort)
    distances = Clusters.from_model(read_model("purity")).distances(profile.centred)
    assigned = earlier.reindex(columns=["pam50_4class"])["pam50_4class"]
    flags = np.select(
        [assigned.isna(), profile.is_rough],
        ["DRC withheld: it needs a PAM50 call", "DRC is approximate on this unfamiliar platform"],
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
            "The genes are corrected for the sample's platform, as for PAM50, where the paper scales the cohort.",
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
