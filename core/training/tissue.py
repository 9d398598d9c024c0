"""Train the tissue check."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort, Specimen
from ..methods.tissue.check import TissueModel
from ..methods.tissue.levels import QUANTILES, Ladder, highest_three
from ..methods.tissue.origin import MARKERS, ORGANS, BreastGenes
from ..methods.training_cohorts import Study, fingerprint
from ..profile.centroids import pam50_genes
from ..profile.false_zeros import DETECTABLE
from ..resources import DATA
from .cohorts import CELL_LINES, TCGA, described
from .references import References, outside
from .step import Step

KINDS = (("LumA", "LumB"), ("Her2",), ("Basal",))  # of breast tumour, by TCGA's published calls
ANCHOR_SPACING = 10  # every tenth gene is an anchor, and so are the profile's genes, which panels are likelier to have
APART = 1.5  # log2. A gene sets two things apart if it differs by more than platforms do, whose spread is about 1.2
PLATFORM_VARIANCE = 2.0  # log2, squared: what a probe or a pipeline adds to a gene's level, rounded up from 1.2 squared
NEVER_SILENT = 0.5  # log2 TPM
LOWEST_ORGAN_LIMIT = 6.5  # log2 TPM; above an array's background


def train(references: References) -> dict[str, Any]:
    every_sample = references.cohort(TCGA).genes(_profile_genes(references))
    lowest = every_sample.quantile(0.005).round(2)[every_sample.min() > NEVER_SILENT]
    return vars(fit(references, None)) | {
        "always_expressed": lowest[lowest > DETECTABLE].to_dict(),
        "studies": [_study(references, name) for name in references.platforms],
        "ignored": _ignored_genes(references),
    }


@cache
def fit(references: References, fold: int | None) -> TissueModel:
    """From TCGA's tumours outside this fold."""
    tumours = outside(references.tumours(TCGA), fold)
    genes = tumours.expression.columns
    anchors = sorted({*genes[::ANCHOR_SPACING], *genes.intersection(_profile_genes(references))})
    ladder = Ladder(anchors, np.quantile(tumours.values(anchors), QUANTILES, axis=0).T.round(2).copy())
    levels = ladder.levels(tumours, MARKERS)
    limits = {organ: _organ_limit(levels, markers) for organ, markers in ORGANS.items()}
    return TissueModel(ladder, _breast_genes(tumours, ladder), limits)


def _breast_genes(tumours: Cohort, ladder: Ladder) -> BreastGenes:
    """A gene's weight is that of a linear discriminant with independent genes:

    weight = (in breast - elsewhere)² / (variance in this kind + variance between other cancers + PLATFORM_VARIANCE).
    """
    others = pd.read_csv(DATA / "genes/breast_genes.csv", index_col="gene")
    levels, published = ladder.levels(tumours, list(others.index)), tumours.clinical[described(TCGA).published]
    kinds = [levels[published.isin(kind)] for kind in KINDS]
    in_breast, variance = np.array([kind.median() for kind in kinds]), np.array([kind.var() for kind in kinds])
    elsewhere, between_cancers = others["upper_quartile"].to_numpy(), others["variance"].to_numpy()
    rise = in_breast - elsewhere
    weights = np.where(rise > APART, rise**2 / (variance + between_cancers + PLATFORM_VARIANCE), 0)
    weights /= weights.sum(axis=1, keepdims=True)
    return BreastGenes(list(others.index), elsewhere.copy(), in_breast.round(2), weights.round(4))


def _organ_limit(levels: pd.DataFrame, markers: tuple[str, ...]) -> float:
    """Twice the level that one breast tumour in 200 exceeds."""
    rare = float(np.quantile(highest_three(levels, markers).mean(axis=1), 0.995))
    return round(max(rare + 1, LOWEST_ORGAN_LIMIT), 2)


def _ignored_genes(references: References) -> dict[str, list[str]]:
    """For each kind of specimen, the profile's genes that do not come from its cancer cells. No label is used.

    A gene of stroma is higher in the median tumour than in nine lines of ten. Single cells keep the normal epithelium,
    whose genes are higher in normal breast than in luminal tumours.
    """
    genes, tumours = _profile_genes(references), references.tumours(TCGA)
    in_tumours, is_luminal = tumours.genes(genes), tumours.clinical[described(TCGA).published].isin(KINDS[0])
    of_stroma = in_tumours.median() - cell_lines(references).genes(genes).quantile(0.9) > APART
    of_normal = references.normals(TCGA).genes(genes).median() - in_tumours[is_luminal].median() > APART
    ignored = {
        Specimen.CELL_LINE: of_stroma,
        Specimen.XENOGRAFT: of_stroma,
        Specimen.SINGLE_CELL: of_stroma | of_normal,
    }
    return {specimen.value: list(chosen.index[chosen]) for specimen, chosen in ignored.items()}


def cell_lines(references: References) -> Cohort:
    """41 lines of Marcotte 2016."""
    return references.read(CELL_LINES, units="log2-fpkm-0.1", specimen=Specimen.CELL_LINE)


def _profile_genes(references: References) -> list[str]:
    return references.models["pam50"]["profile"]["platforms"]["genes"]


def _study(references: References, name: str) -> Study:
    """The fingerprint is of the whole file, as a user would load it."""
    cohort, known = references.cohort(name), described(name)
    genes = [gene for gene in pam50_genes() if gene in cohort.expression][::3]
    return Study(known.study, known.ids, genes, fingerprint(cohort.genes(genes)).round(3))


STEP = Step(train, requires=("pam50",), cohorts=lambda references: references.platforms)
