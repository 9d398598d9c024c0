"""Fit and validate DRC's platform references and subtype clusters. Part of the admixture step."""

import numpy as np
import pandas as pd

from core.methods.admixture import SUBTYPES
from core.methods.centroids import pam50_genes
from core.methods.purity import Clusters, distance_ratio
from core.resources import write_model
from core.training.bridge import LEAST_RESPONSE, NO_FOLD, as_model, moments
from core.training.labels import ncn_labels
from core.training.measure import Measure
from core.training.prognosis import correlation, tertile_hazard_ratio
from core.training.references import FOLDS, References, folds

# Each platform, and the one that stands in for the genes it lacks.
PLATFORMS = {
    "tcga": "tcga",
    "tcga_star": "tcga",
    "tcga_rsem": "tcga",
    "scanb": "tcga_star",
    "gse31448": "tcga",
    "metabric": "gse31448",
    "expo": "gse31448",
    "vdx": "gse31448",
    "calgb9741": "tcga",
}
CLUSTERED = ("tcga", "scanb", "metabric", "gse31448", "expo", "vdx", "calgb9741")  # each patient once
UNKNOWN_OFFSET = 0.3  # in standard deviations: the error allowed for in each gene's platform reference


def train(references: References) -> None:
    write_model("purity", as_model(_fit(references, NO_FOLD)))


def _fit(references: References, held_out: int, without: str = "") -> Clusters:
    scales = {name: _scale(references, name, held_out) for name in PLATFORMS if name != without}
    scaled, labels = [], []
    for name in (name for name in CLUSTERED if name != without):
        expression = references.tumours(name).genes(pam50_genes())
        seen = folds(expression.index) != held_out
        scaled.append((expression[seen] - scales[name]["mean"]) / scales[name]["spread"])
        labels.append(ncn_labels(references, name)["pam50"][seen])
    pooled, label = pd.concat(scaled), np.concatenate(labels)
    members = [pooled[label == subtype] for subtype in SUBTYPES]
    return Clusters(
        np.array([scale["mean"] for scale in scales.values()]),
        np.array([scale["spread"] for scale in scales.values()]),
        np.array([member.mean() for member in members]),
        np.array([_covariance(member) for member in members]),
    )


def _scale(references: References, name: str, held_out: int) -> pd.DataFrame:
    own = moments(references, name, held_out).reindex(pam50_genes())
    if name == "tcga":
        return own
    donor = _scale(references, PLATFORMS[name], held_out)
    filled = own.fillna(donor.assign(mean=donor["mean"] + (own["mean"] - donor["mean"]).median()))
    least = LEAST_RESPONSE * _scale(references, "tcga", held_out)["spread"]
    return filled.assign(spread=filled["spread"].clip(lower=least))


def _covariance(member: pd.DataFrame) -> np.ndarray:
    """From pairs of genes, since no platform has them all; that can leave negative eigenvalues, which are raised."""
    values, vectors = np.linalg.eigh(member.cov())
    return (vectors * (values.clip(min=0) + UNKNOWN_OFFSET**2)) @ vectors.T


def validate(references: References) -> list[Measure]:
    models = [_fit(references, fold) for fold in range(FOLDS)]
    drc = {name: _luminal_a_drc(references, name, models) for name in ("tcga", "tcga_star", "metabric")}
    unseen = _luminal_a_drc(references, "metabric", [_fit(references, NO_FOLD, without="metabric")] * FOLDS)
    patients = pd.read_csv(references.folder / "metabric/data_clinical_patient.txt", sep="\t", comment="#", index_col=0)
    died = patients["OS_STATUS"].str[0].astype(float)
    return [
        Measure(
            "DRC: correlation between two pipelines",
            "TCGA LumA tumours, HTSeq counts against the 50-gene STAR file, five-fold by patient",
            correlation(drc["tcga"], drc["tcga_star"]),
        ),
        Measure(
            "DRC: correlation on an unseen platform",
            "METABRIC LumA tumours, with no METABRIC in training against five-fold with it",
            correlation(drc["metabric"], unseen),
        ),
        Measure(
            "DRC: hazard ratio, most against least admixed tertile",
            "METABRIC LumA tumours, overall survival, crude, five-fold by patient. Survival played no part in fitting",
            tertile_hazard_ratio(drc["metabric"], patients["OS_MONTHS"], died),
            outside="1.65 by pLumA on the whole transcriptome (Kumar 2023)",
        ),
    ]


def _luminal_a_drc(references: References, name: str, by_fold: list[Clusters]) -> pd.Series:
    labels = ncn_labels(references, name)["pam50"]
    labels = labels[labels == "LumA"]
    values, fold = references.tumours(name).genes(pam50_genes()).loc[labels.index].to_numpy(), folds(labels.index)
    distances = np.empty((len(labels), len(SUBTYPES)))
    for number, model in enumerate(by_fold):
        distances[fold == number] = model.distances(values[fold == number])
    return distance_ratio(distances, labels)["drc"]
