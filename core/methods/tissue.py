"""Check that each sample looks like a breast tumour before any subtype is called.

A classifier names its nearest class for anything, lung or noise included. So four questions come first. Do the values
follow the pattern of breast tumours? Are the genes of breast epithelium on? Are another organ's? Is it normal breast?
"""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.findings import Finding, Severity
from subtype_explorer.methods.centroids import pam50_genes
from subtype_explorer.methods.features import row_means
from subtype_explorer.methods.method import NOT_BREAST, Column, Correction, Method, Needs, Output, Role
from subtype_explorer.methods.profile import Profiles

TUMOUR, NORMAL, ATYPICAL = "Breast tumour", "Resembles normal breast", "Atypical for breast"

# fmt: off
LINEAGE = ("TRPS1", "GATA3", "AZGP1", "MGP", "IRX5", "IRX3", "TFAP2A", "TFAP2C", "PRLR", "EFHD1", "LMX1B")
EPITHELIUM = ("KRT8", "KRT18", "KRT19", "KRT7", "EPCAM", "CLDN4", "ELF3", "TACSTD2", "ESRP1")
FAT = ("ADIPOQ", "PLIN1", "FABP4", "LEP", "CIDEC")
# PAM50 genes of which every breast tumour, luminal or basal, expresses a few.
LUMINAL_OR_BASAL = (
    "KRT5", "KRT14", "KRT17", "FOXA1", "MLPH", "ERBB2", "CDH3", "MMP11", "SFRP1", "ESR1", "EGFR", "FOXC1",
)
# Tissues without epithelium, such as blood, brain and muscle, need no list.
ORGANS = {
    "lung": ("SFTPB", "SFTPA1", "SFTPA2", "SFTPC", "NAPSA", "NKX2-1", "SFTA2"),
    "intestine": ("CDX2", "CDH17", "LGALS4", "VIL1", "GPA33", "PHGR1", "MUC13", "CDX1"),
    "stomach": ("CLDN18", "GKN1", "TFF2", "CTSE", "ANXA10", "MUC5AC"),
    "liver": ("APOA2", "APOC3", "AHSG", "AMBP", "APOH", "FGA", "TTR"),
    "pancreas": ("PRSS1", "CPA1", "CELA3A", "PNLIP", "CTRB1"),
    "prostate": ("KLK3", "KLK2", "ACP3", "NKX3-1", "HOXB13", "KLK4"),
    "thyroid": ("TG", "TPO", "PAX8", "TSHR", "FOXE1"),
    "kidney": ("CDH16", "PAX8", "PAX2", "HNF1B", "FXYD2", "NAT8", "KCNJ16"),
    "ovary or uterus": ("PAX8", "SOX17", "WT1", "EMX2", "MSLN", "CLDN6"),
    "bladder": ("UPK2", "UPK1A", "UPK1B", "UPK3A", "KRT20"),
    "squamous epithelium": ("KRT13", "KRT4", "SPRR3", "SPRR1B", "IVL", "KRT6A"),
    "melanocytes": ("MLANA", "TYR", "PMEL", "DCT", "TYRP1", "PLP1"),
}
# fmt: on
MARKERS = sorted({*LINEAGE, *EPITHELIUM, *FAT, *LUMINAL_OR_BASAL}.union(*ORGANS.values()))
MIN_MARKERS = 5  # for a mean

LINEAGE_LOW, LINEAGE_VERY_LOW, LINEAGE_ABSENT, EPITHELIUM_ABSENT = -3.0, -3.75, -4.5, -5.0  # log2 from TCGA's median
SILENT, FATTY = 4.0, 8.0  # log2 TPM


def check_tissue(cohort: Cohort, profile: Profiles, model: dict[str, Any]) -> Output:
    markers = _marker_levels(cohort, model)
    below_median = markers - pd.Series(model["medians"])
    lineage, epithelium = (_mean(below_median, genes) for genes in (LINEAGE, EPITHELIUM))
    expressed = np.array([highest_three(markers, ORGANS[organ]) > model["organ_limits"][organ] for organ in ORGANS]).T
    organ = np.array([", ".join(compress(ORGANS, row)) for row in expressed.tolist()], dtype=object)
    foreign, fat = expressed.any(axis=1), highest_three(markers, FAT) > FATTY
    poor_fit = -0.1 - 1 / np.sqrt(profile.pam50_genes + profile.other_genes + 1)  # few genes vary more
    no_epithelium = (lineage < LINEAGE_ABSENT) & (epithelium < EPITHELIUM_ABSENT)
    no_epithelium |= highest_three(markers, LUMINAL_OR_BASAL) < SILENT
    normal = (profile.centred * model["normal_weights"]).sum(axis=1) + model["normal_intercept"] > 0

    refusal = "Does not resemble breast tissue, so no subtype is given: "
    rules = (  # the first that holds decides
        (profile.fit < poor_fit, NOT_BREAST, refusal + "its values lack the usual pattern (check ids and units)"),
        (foreign & (lineage < LINEAGE_LOW) & ~fat, NOT_BREAST, refusal + "it expresses genes of " + organ),
        (no_epithelium & ~fat, NOT_BREAST, refusal + "the genes of breast epithelium are off"),
        (normal | no_epithelium, NORMAL, "Resembles normal breast: it may hold too little tumour for a subtype"),
        (foreign, ATYPICAL, "Atypical for breast, so check its origin: it also expresses genes of " + organ),
        (lineage < LINEAGE_VERY_LOW, ATYPICAL, "Atypical for breast, so check its origin: breast genes are low"),
        (profile.fit < poor_fit / 2, ATYPICAL, "Atypical for breast: its values follow the usual pattern only weakly"),
    )
    holds, tissues, texts = zip(*rules, strict=True)
    tissue, text = np.select(holds, tissues, TUMOUR).astype(object), np.select(holds, texts, "")
    partly = "Tissue of origin only partly checked: these genes cannot rule out other organs"
    findings = (
        Finding("not-breast", Severity.REFUSED, text, tissue == NOT_BREAST),
        Finding("normal-tissue", Severity.DOUBT, text, tissue == NORMAL),
        Finding("atypical", Severity.DOUBT, text, tissue == ATYPICAL),
        Finding("partly-checked", Severity.NOTE, partly, np.isnan(lineage) & (tissue != NOT_BREAST)),
    )
    return Output(pd.DataFrame({"tissue": tissue}, index=cohort.samples), findings)


def highest_three(markers: pd.DataFrame, genes: tuple[str, ...]) -> np.ndarray:
    """The mean of the three highest, since a tissue need not express all its markers. NaN if fewer were measured."""
    return -np.sort(-markers[list(genes)].to_numpy(), axis=1)[:, :3].mean(axis=1)


def _mean(markers: pd.DataFrame, genes: tuple[str, ...]) -> np.ndarray:
    values = markers[list(genes)].to_numpy()
    return np.where((~np.isnan(values)).sum(axis=1) >= MIN_MARKERS, row_means(values), np.nan)


def _marker_levels(cohort: Cohort, model: dict[str, Any]) -> pd.DataFrame:
    """The markers in log2 TPM. Other units are stretched until the anchor genes have TCGA's mean and spread."""
    markers = cohort.genes(MARKERS)
    if cohort.scale.is_tpm:
        return markers
    anchors = cohort.genes(model["anchors"]).to_numpy()
    level, usual = row_means(anchors), row_means(0 * anchors + model["anchor_means"])
    variance = row_means(anchors**2) - level**2
    usual_variance = row_means(0 * anchors + model["anchor_mean_squares"]) - usual**2
    stretch = np.sqrt(np.maximum(usual_variance, 0) / np.maximum(variance, 1e-6))
    return markers.sub(level, axis=0).mul(stretch, axis=0).add(usual, axis=0)


METHODS = (
    Method(
        key="tissue",
        name="Tissue check",
        summary="Whether each sample looks like a breast tumour. What is clearly not breast gets no subtype; normal "
        "breast and atypical samples are called, and flagged.",
        sentence="Samples that did not resemble breast tissue were given no subtype",
        population="TCGA breast tumours and the normal tissue beside them. No other organ was seen in training.",
        departures=(
            "Other organs are recognised by short lists of well-known marker genes. Only lung and a blood cell line "
            "have been tested on real samples.",
            "A 50-gene panel can reveal normal breast, scrambled values and tissue without epithelium, but not another "
            "carcinoma. A note says so.",
            "It is not a test of a tumour's origin.",
        ),
        columns=(
            Column(
                "tissue",
                "Tissue",
                "What the sample looks like.",
                (TUMOUR, NORMAL, ATYPICAL, NOT_BREAST),
                role=Role.CHECK,
            ),
        ),
        correction=Correction.PROFILE,
        for_clinician=True,
        needs=Needs.WITHIN_SAMPLE,
        genes=lambda models: pam50_genes(),
        run=lambda inputs: check_tissue(inputs.cohort, inputs.profile, inputs.models["tissue"]),
    ),
)
