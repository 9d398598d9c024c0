"""BCC's labels, and the split of its luminal tumours by Ki67."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from ...analysis.discover.bcc_clustering import cluster_stepwise
from ...methods.bcc import LUMINAL, panel
from ...methods.luminal_split import LuminalSplit
from ...methods.ssgsea import ssgsea
from ...profile.centroids import P11, pam50_genes
from ...profile.normal_tissue import UNSTEADY_GENE
from ...profile.platforms import PAM50_SIZE
from ..cohorts import METABRIC, SCANB, TCGA
from ..labels import er_positive, gene_centres, ncn_labels, population_weights
from ..platforms import fit_platforms
from ..references import References, folds

SET_SIZE = 9  # genes in each of the two sets, as in the paper
LUMB_SHARE = 0.69  # of the paper's luminal tumours: 3,237 of 4,686
STUDY_SIZES = {TCGA: 1091, METABRIC: 1904, SCANB: 3273}  # that share is of these three studies pooled
WITHOUT_KI67 = (TCGA, METABRIC)


@cache
def clusters(references: References) -> pd.Series:
    """Basal, HER2-high, HER2-low or Luminal, for each TCGA tumour."""
    return cluster_stepwise(references.tumours(TCGA).expression).labels


@cache
def derived_labels(references: References, without: str = "") -> pd.Series:
    """The clusters, with Luminal split as in the paper: by ssGSEA within each tumour's own whole transcriptome.

    `without` one of the three studies, the split's genes, weights and threshold all come out a little differently.
    """
    split, expression = fit_split(references, without=without), references.tumours(TCGA).expression
    members = np.array(pam50_genes())[split.gene_sets]
    scores = ssgsea(expression, {"proliferative": members[0], "anti-proliferative": members[1]}) / expression.shape[1]
    luminal = np.where(split.margin(scores.to_numpy()) > 0, "LumB", "LumA")
    return clusters(references).mask(clusters(references) == LUMINAL, luminal)


@cache
def centre(references: References) -> np.ndarray:
    return gene_centres(references, TCGA, panel()).to_numpy().round(3)


def ki67_high(references: References, name: str) -> pd.Series:
    """1 above 20%, 0 up to it, NaN where the cohort does not say."""
    stated = references.tumours(name).clinical.reindex(columns=["ki67_status", "ki67"])
    return stated["ki67_status"].astype(float).fillna(stated["ki67"].map({"High": 1.0, "Low": 0.0}))


def fit_split(
    references: References, fold: int | None = None, inner: int | None = None, without: str = ""
) -> LuminalSplit:
    """Ki67 is known for few tumours, so TCGA and METABRIC each have an equal say in the genes and the weights.

    In those, proliferation stands in for Ki67 to choose the genes, and PAM50's LumB against LumA to weigh the scores.
    Two folds and a study may be left out.
    """
    tumours = _luminal_tumours(references, fold)
    tumours = tumours[(folds(tumours.index) != fold) & (folds(tumours.index) != inner) & (tumours["cohort"] != without)]
    genes, proliferation = tumours[pam50_genes()], tumours[list(P11)].mean(axis=1)
    large = [tumours["cohort"] == name for name in WITHOUT_KI67 if name != without]
    ki67 = [tumours["ki67"]] if tumours["ki67"].nunique() == 2 else []
    evidence = [genes.corrwith(known) for known in (*ki67, *(proliferation[rows] for rows in large))]
    order = np.argsort(np.sum([correlations / correlations.std() for correlations in evidence], axis=0))
    order = order[order != pam50_genes().index(UNSTEADY_GENE)]
    gene_sets = np.sort([order[-SET_SIZE:], order[:SET_SIZE]])
    level = fit_platforms(references, fold, ()).level
    split = LuminalSplit(level, gene_sets, _transcriptome(references), np.zeros(2), np.zeros(PAM50_SIZE), 0.0)

    scores = pd.DataFrame(split.scores(genes.to_numpy()), tumours.index)
    outcomes = [known.dropna() for known in (*ki67, *(tumours["pam50_lumb"][rows] for rows in large))]
    slopes = [LogisticRegression(C=1e4).fit(scores.loc[known.index], known).coef_[0] for known in outcomes]
    weights = np.mean([slope / (scores @ slope).std() for slope in slopes], axis=0)
    index = (scores @ weights).to_numpy()
    threshold = float(np.quantile(index, 1 - LUMB_SHARE, weights=tumours["weight"], method="inverted_cdf"))
    border = genes.iloc[np.argsort(np.abs(index - threshold))[: len(index) // 10]].mean().to_numpy()
    return replace(split, weights=weights.round(4), boundary=border.round(3), threshold=round(threshold, 5))


@cache
def _luminal_tumours(references: References, fold: int | None) -> pd.DataFrame:
    """The 50 genes of the luminal specimens, corrected for platform, with `cohort`, `ki67`, `pam50_lumb` and `weight`.

    Outside TCGA, which has clusters, luminal means ER-positive and not HER2-positive by pathology. The weights
    restore each study's size, and SCAN-B's make-up, of which its expression file is a low-risk subset.
    """
    tables = []
    for name in (*STUDY_SIZES, *references.own):
        tumours = references.tumours(name)
        expression = fit_platforms(references, fold, ()).estimate(tumours).centred + centre(references)[:PAM50_SIZE]
        table = pd.DataFrame(expression, tumours.samples, pam50_genes()).assign(
            cohort=name,
            ki67=ki67_high(references, name),
            pam50_lumb=ncn_labels(references, name)["pam50_4class"].map({"LumA": 0.0, "LumB": 1.0}),
        )
        her2 = tumours.clinical.reindex(columns=["her2_status", "her2"]).isin([1, "Positive"]).any(axis=1)
        luminal = clusters(references) == LUMINAL if name == TCGA else er_positive(references, name) & ~her2
        weight = population_weights(references, name)[luminal] if name == SCANB else np.ones(luminal.sum())
        tables.append(table[luminal].assign(weight=weight / weight.sum() * STUDY_SIZES.get(name, 0)))
    pooled = pd.concat(tables)
    return pooled[~pooled.index.duplicated()]


@cache
def _transcriptome(references: References) -> np.ndarray:
    ordered = np.sort(references.tumours(TCGA).expression.to_numpy(), axis=1).mean(axis=0, dtype=float)
    return np.nanquantile(ordered, np.linspace(0, 1, 201)).round(4)
