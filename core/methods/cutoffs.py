"""ERBB2 and ESR1 against the RNA cut-offs of Turova 2025, and the receptor group that falls back on them."""

import numpy as np
import pandas as pd

from ..cohort import Scale
from ..errors import Unavailable
from ..findings import Finding, Severity
from ..profile.centroids import pam50_genes
from ..vocabulary.fields import ERBB2_HIGH
from .citations import TUROVA_2025
from .inputs import Inputs
from .method import Column, Method, Needs, Output, Role

# All in log2(TPM + 1); they mean nothing in other units.
ERBB2_MEDIUM = 6.0
ESR1_POSITIVE = 3.5

BANDS = ("Low", "Medium", "High")
RECEPTOR_GROUPS = ("HR+/HER2-", "HR+/HER2+", "HR-/HER2+", "HR-/HER2-")
TRIPLE_NEGATIVE = "HR-/HER2-"
SOURCES = ("Pathology", "Pathology and RNA", "RNA cut-offs")
IHC_CLASSES = ("IHC 0", "IHC HER2-low", "IHC HER2-positive")

_STATUS = {"Positive": 1.0, "Negative": 0.0}
_IHC_STATUS = {"0": 0.0, "1+": 0.0, "3+": 1.0}


def bands(erbb2: pd.Series, medium: float = ERBB2_MEDIUM, high: float = ERBB2_HIGH) -> pd.Series:
    """Low below `medium`, High above `high`, and Medium from the one to the other."""
    band = np.select([erbb2 > high, erbb2 >= medium], ["High", "Medium"], "Low")
    return pd.Series(band, index=erbb2.index, dtype=object).where(erbb2.notna())


def her2_status(clinical: pd.DataFrame) -> pd.Series:
    """1 or 0; NaN when nothing settles it. As in ASCO/CAP 2018 (Wolff 2018), ISH cannot overturn IHC 3+.

    Otherwise it is the reported status, else ISH, else an IHC score other than 2+.
    """
    ihc, ish = _field(clinical, "her2_ihc").map(_IHC_STATUS), _field(clinical, "her2_ish").map(_STATUS)
    return _field(clinical, "her2").map(_STATUS).fillna(ish).fillna(ihc).mask((ihc == 1) & (ish == 0), 1.0)


def her2_discordances(clinical: pd.DataFrame) -> Finding:
    score, ish = _field(clinical, "her2_ihc"), _field(clinical, "her2_ish")
    counted = her2_status(clinical).map({1.0: "positive", 0.0: "negative"})
    texts = [
        f"HER2 is discordant: IHC {stain} but ISH {str(result).lower()}, which counts as {status}"
        for stain, result, status in zip(score, ish, counted, strict=True)
    ]
    return Finding("her2-discordant", Severity.WARNING, texts, score.map(_IHC_STATUS) + ish.map(_STATUS) == 1)


def ihc_classes(clinical: pd.DataFrame) -> pd.Series:
    """The pathologist's three classes. HER2-low here is a score of 1+, or of 2+ without amplification."""
    score, status = _field(clinical, "her2_ihc"), her2_status(clinical)
    known = [(status == 0) & (score == "0"), (status == 0) & score.isin(["1+", "2+"]), status == 1]
    classes = pd.Series(np.select(known, IHC_CLASSES, ""), index=clinical.index, dtype=object)
    return classes.where(classes != "")


def _field(clinical: pd.DataFrame, name: str) -> pd.Series:
    return clinical[name] if name in clinical else pd.Series(np.nan, index=clinical.index, dtype=object)


def _levels(inputs: Inputs) -> Output:
    levels = inputs.cohort.genes(["ERBB2", "ESR1"]).round(3)
    findings = [
        Finding(f"no-{gene.lower()}", Severity.WITHHELD, f"No RNA cut-off for {gene}, which was not measured", missing)
        for gene, missing in levels.isna().items()
    ]
    if inputs.cohort.scale is Scale.ESTIMATED_TPM:
        estimated = "RNA cut-offs use TPM estimated from part of the transcriptome"
        findings.append(Finding("estimated-tpm", Severity.NOTE, estimated))
    columns = {"erbb2_log2tpm": levels["ERBB2"], "erbb2_band": bands(levels["ERBB2"]), "esr1_log2tpm": levels["ESR1"]}
    return Output(pd.DataFrame(columns), findings)


def _receptor_groups(inputs: Inputs) -> Output:
    cohort, earlier = inputs.cohort, inputs.earlier
    er, pr, either = (_field(cohort.clinical, name).map(_STATUS) for name in ("er", "pr", "hormone_receptor"))
    reported = pd.DataFrame(
        {"hr": er.fillna(either).mask(pr.eq(1) | either.eq(1), 1.0), "her2": her2_status(cohort.clinical)}
    )
    esr1, erbb2 = earlier["esr1_log2tpm"], earlier["erbb2_log2tpm"]
    if cohort.scale.is_tpm:  # normal tissue has ESR1 of its own, and dilutes ERBB2
        change = pd.DataFrame(inputs.profile.centred - inputs.profile.specimen.centred, cohort.samples, pam50_genes())
        esr1, erbb2 = esr1 + change["ESR1"], erbb2 + change["ERBB2"]
    from_rna = pd.DataFrame(
        {
            "hr": (esr1 >= ESR1_POSITIVE).astype(float).where(esr1.notna()),
            "her2": (erbb2 > ERBB2_HIGH).astype(float).where(erbb2.notna()),
        }
    )
    status = reported.fillna(from_rna)
    known = status.notna().all(axis=1)
    if not known.any():
        raise Unavailable("it needs ER and HER2 from pathology, or ESR1 and ERBB2 in TPM")
    group = status["hr"].map({1.0: "HR+", 0.0: "HR-"}).astype(object)
    group = group + status["her2"].map({1.0: "/HER2+", 0.0: "/HER2-"}).astype(object)
    source = reported.isna().sum(axis=1).map(dict(enumerate(SOURCES)))
    reason = "No receptor group without ER and HER2 from pathology or from TPM"
    discordances = [her2_discordances(cohort.clinical)] if "her2_ish" in cohort.clinical else []
    return Output(
        pd.DataFrame({"receptor_group": group, "receptor_source": source.where(known)}),
        [Finding("no-receptors", Severity.WITHHELD, reason, ~known), *discordances],
    )


METHODS = (
    Method(
        key="cutoffs",
        default=True,
        name="RNA cut-offs",
        summary="ERBB2 and ESR1 in log2 TPM, with ERBB2 in three bands cut at 6 and 8.5. A band is not an IHC score.",
        citations=(TUROVA_2025,),
        sentence="ERBB2 expression was divided into three bands at the published cut-offs",
        population="Not trained: the cut-offs are the published ones.",
        departures=(
            "TPM sums to a million over protein-coding genes without the mitochondrial and histone ones.",
            "For part of a transcriptome TPM is estimated, and a note says so.",
            "The middle band is named Medium, to keep it apart from the HER2-low subtype and the HER2-low IHC class.",
        ),
        columns=(
            Column("erbb2_log2tpm", "ERBB2 (log2 TPM)", "RNA level of the HER2 gene.", role=Role.MARKER),
            Column(
                "erbb2_band",
                "ERBB2 RNA band",
                "ERBB2 RNA cut at 6 and 8.5 log2 TPM. Not an IHC score.",
                BANDS,
                role=Role.MARKER,
            ),
            Column(
                "esr1_log2tpm",
                "ESR1 (log2 TPM)",
                "RNA level of the oestrogen receptor gene; positive from 3.5.",
                role=Role.MARKER,
            ),
        ),
        for_clinician=True,
        needs=Needs.TPM,
        genes=lambda models: ("ERBB2", "ESR1"),
        min_coverage=0.5,
        run=_levels,
    ),
    Method(
        key="receptor_group",
        default=True,
        name="Receptor group",
        summary="Hormone receptor and HER2 status from pathology, and from the RNA cut-offs where that is missing.",
        citations=(TUROVA_2025,),
        sentence="Receptor groups were taken from pathology or, where that was missing, from RNA cut-offs",
        population="Not trained.",
        departures=(
            "From RNA, hormone receptor status rests on ESR1 alone. Both levels are taken without normal tissue.",
            "IHC 3+ is positive whatever ISH says (ASCO/CAP 2018), and a discordance between the two is flagged.",
        ),
        columns=(
            Column(
                "receptor_group",
                "Receptor group",
                "Hormone receptors (ER or PR) and HER2: from pathology where reported, otherwise from RNA cut-offs.",
                RECEPTOR_GROUPS,
                role=Role.MARKER,
            ),
            Column(
                "receptor_source",
                "Receptor group's source",
                "Where the receptor group came from.",
                SOURCES,
                role=Role.MARKER,
            ),
        ),
        requires=("cutoffs",),
        for_clinician=True,
        needs=Needs.ANY_SCALE,
        provided="where ER and HER2 are known from pathology or from TPM",
        run=_receptor_groups,
    ),
)
