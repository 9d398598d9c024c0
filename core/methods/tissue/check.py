"""Decide what each sample is: a breast tumour, an atypical one, normal breast, or not breast."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from ...cohort import Cohort, Scale, Specimen
from ...findings import Finding, Severity
from ...ingest.specimens import lacks_stroma
from ...profile.centroids import CLASSES, correlations
from ...profile.normal_tissue import Profiles
from ..method import NOT_BREAST, Output
from .depth import TOO_FEW_READS, depth_in_words, is_shallow, reads
from .levels import Ladder, highest_three
from .origin import EPITHELIUM, FAT, LUMINAL_OR_BASAL, MARKERS, ORGANS, BreastGenes, other_organs

TUMOUR, NORMAL, ATYPICAL = "Breast tumour", "Resembles normal breast", "Atypical for breast"
REFUSAL = "Does not resemble breast tissue, so no subtype is given: "
CHECK_ORIGIN = "Atypical for breast, so check its origin: "

# Of the evidence of breast. The median tumour of each of TCGA's 32 other cancers is below the first limit, and 199
# of 200 of its breast tumours are above the second.
NO_EVIDENCE, WEAK_EVIDENCE = 0.15, 0.3
# For the mean of a list's three highest genes, in log2 TPM. 16 TPM is a gene that is barely on, and 256 TPM one that
# marks the main cells of the specimen.
SILENT, ABUNDANT = 4.0, 8.0
# Of the normal share. From the first, the findings say that it was removed. An estimate can be 0.1 too low, so from
# the second the specimen may be past the share at which no call is given.
MUCH_NORMAL, DOUBTFUL_SHARE = 0.3, 0.65
# Of the specimen's correlation with Parker's Normal centroid. Most of TCGA's normal samples lie between.
LIKE_NORMAL, SOMEWHAT_LIKE_NORMAL = 0.8, 0.6
# Words in the sheet's `site` that place a biopsy where breast cancer spreads. Lung and ovary are not among them, since
# a tumour from there that lacks the genes of breast is more likely that organ's own.
METASTATIC_SITES = r"metasta|node|liver|bone|brain|skin|pleura"


@dataclass(frozen=True)
class TissueModel:
    ladder: Ladder
    breast: BreastGenes
    organ_limits: dict[str, float]  # log2 TPM


@dataclass(frozen=True)
class Signs:
    """What the genes show. Each array has one value for each sample."""

    evidence: np.ndarray  # of breast; NaN if the genes cannot tell
    organs: np.ndarray  # the names of the other organs whose markers it expresses, as one text
    epithelial: np.ndarray
    fat: np.ndarray
    silent: np.ndarray  # neither luminal nor basal genes are on, which even the 50 genes can show

    @classmethod
    def of(cls, cohort: Cohort, model: TissueModel) -> "Signs":
        levels = model.ladder.levels(cohort, sorted({*MARKERS, *model.breast.genes}))
        expressed = np.column_stack([*other_organs(levels, model.organ_limits, cohort.scale is Scale.ARRAY).values()])
        epithelium, fat, breast = (
            highest_three(levels, genes).mean(axis=1) for genes in (EPITHELIUM, FAT, LUMINAL_OR_BASAL)
        )
        organs = np.array([", ".join(compress(ORGANS, row)) for row in expressed.tolist()], dtype=object)
        return cls(model.breast.evidence(levels), organs, epithelium > ABUNDANT, fat > ABUNDANT, breast < SILENT)


def check_tissue(cohort: Cohort, profile: Profiles, model: TissueModel) -> Output:
    signs, shallow, depth = Signs.of(cohort, model), is_shallow(cohort, profile), depth_in_words(cohort)
    evidence, foreign, fit = signs.evidence, signs.organs != "", profile.specimen.fit
    # `fit` is 0 for values in no order. The mean over n genes has a standard error of about 1 / sqrt(n).
    poor_fit = -0.1 - 1 / np.sqrt(profile.specimen.pam50_genes + profile.specimen.other_genes + 1)
    unreadable = shallow & ((fit < poor_fit) | (signs.silent & ~signs.fat) | (reads(cohort) < TOO_FEW_READS))

    # Many basal lines have lost the genes of breast, in culture and in mice, and some have turned squamous.
    grown = cohort.specimen in (Specimen.CELL_LINE, Specimen.XENOGRAFT)
    weak = (evidence < WEAK_EVIDENCE) & ~shallow
    in_liver = np.isin(signs.organs, ("liver", "intestine, liver"))  # the two share some genes
    squamous = signs.organs == "squamous epithelium"  # as metaplastic breast tumours are
    # Probes cross-hybridise, so on an array another organ's genes are less of a proof.
    beaten = evidence < (NO_EVIDENCE if cohort.scale is Scale.ARRAY else WEAK_EVIDENCE)
    another_organ = foreign & beaten & ~(in_liver | squamous | shallow)
    # Where epithelium is scarce, as in spindle-cell tumours and amid lymphocytes, the breast's genes are diluted.
    no_evidence = (evidence < np.where(signs.epithelial, NO_EVIDENCE, 0)) & ~shallow & (not grown)
    may_refuse = ~signs.fat & ~_said_to_be_metastasis(cohort)
    no_stroma = lacks_stroma(cohort) & ~shallow & (cohort.specimen is Specimen.TISSUE)
    if_a_line = np.where(no_stroma, ". If it is a cell line or a xenograft, say so", "").astype(object)

    rules = (  # the first that holds decides
        (unreadable, NOT_BREAST, "Too few reads to recognise a tumour, so no subtype is given: " + depth),
        (fit < poor_fit, NOT_BREAST, REFUSAL + "its values lack the usual pattern (check ids and units)"),
        (another_organ & may_refuse, NOT_BREAST, REFUSAL + "it expresses genes of " + signs.organs),
        (signs.silent & ~signs.fat, NOT_BREAST, REFUSAL + "the genes of breast epithelium are off"),
        (no_evidence & may_refuse, NOT_BREAST, REFUSAL + "the genes that mark breast are off" + if_a_line),
        (
            (too_little_tumour(profile) & ~foreign) | (signs.fat & (signs.silent | no_evidence)),
            NORMAL,
            "Resembles normal breast: too little tumour for a subtype",
        ),
        (
            foreign & ~in_liver & ~(squamous & grown),
            ATYPICAL,
            CHECK_ORIGIN + "it also expresses genes of " + signs.organs,
        ),
        (weak & (in_liver | (not grown)), ATYPICAL, CHECK_ORIGIN + "breast genes are low"),
        (fit < poor_fit / 2, ATYPICAL, "Atypical for breast: its values follow the usual pattern only weakly"),
    )
    holds, tissues, texts = zip(*rules, strict=True)
    tissue, text = np.select(holds, tissues, TUMOUR).astype(object), np.select(holds, texts, "")
    called = np.isin(tissue, (TUMOUR, ATYPICAL))
    has_share = (tissue != NOT_BREAST) & (cohort.specimen is Specimen.TISSUE)
    share = np.where(has_share, profile.normal_share, np.nan).round(3)

    liver = "It holds liver beside the tumour, as a biopsy of a metastasis does, and the calls do not leave that out"
    stroma = "It has almost no stroma. If it is a cell line, a xenograft or single cells, say so, as the calls differ"
    faint = "Few genes of breast are on, as in many basal lines, so its origin cannot be confirmed"
    partly = "Tissue of origin only partly checked: these genes cannot tell breast cancer from other cancers"
    findings = (
        Finding("low-depth", Severity.REFUSED, text, unreadable),
        Finding("not-breast", Severity.REFUSED, text, (tissue == NOT_BREAST) & ~unreadable),
        Finding("too-little-tumour", Severity.REFUSED, text, tissue == NORMAL),
        Finding("atypical", Severity.DOUBT, text, tissue == ATYPICAL),
        Finding("host-tissue", Severity.DOUBT, liver, (tissue == TUMOUR) & in_liver),
        Finding("no-stroma", Severity.DOUBT, stroma, called & no_stroma),
        *_normal_tissue(cohort, profile, np.where(called, share, np.nan)),
        Finding("low-depth", Severity.WARNING, "Low depth makes the calls less sure: " + depth, called & shallow),
        Finding("origin-unconfirmed", Severity.NOTE, faint, (tissue == TUMOUR) & weak),
        Finding("partly-checked", Severity.NOTE, partly, np.isnan(evidence) & called & (not profile.relative)),
    )
    return Output(pd.DataFrame({"tissue": tissue, "normal_share": share}, cohort.samples), findings)


def too_little_tumour(profile: Profiles) -> np.ndarray:
    """Arrays compress the signs of normal tissue, so a close match to Parker's normal breasts counts as well."""
    return profile.mostly_normal | (
        (_likeness_to_normal(profile) >= LIKE_NORMAL) & (profile.normal_share >= MUCH_NORMAL)
    )


def _normal_tissue(cohort: Cohort, profile: Profiles, share: np.ndarray) -> tuple[Finding, Finding]:
    """An array understates the share, and what is left when too little is removed looks Basal. So there a lower share
    is enough for doubt, if the specimen as a whole is like normal breast.
    """
    understated = (cohort.scale is Scale.ARRAY) & (_likeness_to_normal(profile) >= SOMEWHAT_LIKE_NORMAL)
    doubtful = share >= np.where(understated, MUCH_NORMAL, DOUBTFUL_SHARE)
    mostly = "Resembles normal breast in large part: it may hold too little tumour for these calls"
    removed = [f"About {part:.0%} of the RNA is normal breast, which the calls leave out" for part in share.round(1)]
    return (
        Finding("normal-tissue", Severity.DOUBT, mostly, doubtful),
        Finding("normal-removed", Severity.NOTE, removed, share >= MUCH_NORMAL),
    )


def _likeness_to_normal(profile: Profiles) -> np.ndarray:
    return correlations(profile.specimen.centred)[:, CLASSES.index("Normal")]


def _said_to_be_metastasis(cohort: Cohort) -> np.ndarray:
    """A metastasis may have lost the genes of breast. Where the sheet says that it is one, it is doubted instead."""
    if "site" not in cohort.clinical:
        return np.zeros(len(cohort.samples), dtype=bool)
    return cohort.clinical["site"].astype(str).str.contains(METASTATIC_SITES, case=False).to_numpy()
