"""ERBB2 and ESR1 RNA against pathology, copy number and BCC, and the three things that are called HER2-low."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import Unavailable
from ...methods.cutoffs import BANDS, ERBB2_HIGH, ERBB2_MEDIUM, ESR1_POSITIVE, IHC_CLASSES, bands, ihc_classes
from ...vocabulary.schemes import BCC_LUMINAL, BCC_NAMES

COPY_NUMBER, IHC_CLASS = "ERBB2 copy number", "HER2 IHC class"
COPY_CLASSES = {-2: "Deep deletion", -1: "Loss", 0: "Diploid", 1: "Gain", 2: "Amplified"}

# Each meaning of "HER2-low": the labelling that it belongs to, and its class there.
MEANINGS = {
    "BCC HER2-low subtype": ("bcc", BCC_NAMES["HER2-low"]),
    "Medium ERBB2 RNA band": ("erbb2_band", "Medium"),
    "IHC HER2-low class": (IHC_CLASS, IHC_CLASSES[1]),
}
PORTRAIT = ("AR", "EGFR", "CLDN8", "IGF1R")  # the genes that set BCC's HER2-low apart (Turova 2025, Fig. 3)


@dataclass(frozen=True)
class Question:
    """Do these RNA bands find the `sought` classes of a standard? Its `undecided` classes count for neither side."""

    standard: str
    target: str
    bands: tuple[str, ...]
    sought: tuple[str, ...]
    undecided: tuple[str, ...] = ("Equivocal",)


@dataclass(frozen=True)
class Detection:
    question: Question
    true_positives: int
    positives: int
    true_negatives: int
    negatives: int

    @property
    def sensitivity(self) -> float:
        return self.true_positives / self.positives if self.positives else np.nan

    @property
    def specificity(self) -> float:
        return self.true_negatives / self.negatives if self.negatives else np.nan


@dataclass(frozen=True)
class Receptor:
    gene: str
    column: str  # its level in log2 TPM
    published: tuple[float, ...]  # the cut-offs, rising
    centiles: tuple[float, ...]  # roughly where those fall in an unselected cohort
    bands: tuple[str, ...]
    questions: tuple[Question, ...]

    def starting_cutoffs(self, levels: pd.Series, in_tpm: bool) -> tuple[float, ...]:
        """The published cut-offs for TPM. In other units they mean nothing, so the lines start at centiles."""
        return self.published if in_tpm else tuple(np.nanpercentile(levels, self.centiles).round(2).tolist())

    def cut(self, levels: pd.Series, cutoffs: Sequence[float]) -> pd.Series:
        """The bands as an ordered categorical."""
        if reason := self.why_crossed(cutoffs):
            raise Unavailable(reason)
        if len(cutoffs) == 2:
            classes = bands(levels, *cutoffs)
        else:
            classes = (levels >= cutoffs[0]).map({False: self.bands[0], True: self.bands[1]}).where(levels.notna())
        return classes.astype(pd.CategoricalDtype(self.bands, ordered=True)).rename(f"{self.gene} RNA")

    def why_crossed(self, cutoffs: Sequence[float]) -> str:
        """Empty if the cut-offs rise, as they must."""
        if cutoffs[0] <= cutoffs[-1]:
            return ""
        return (
            f"The cut-offs are crossed: {self.bands[1]} starts at {cutoffs[0]:g}, above the {cutoffs[-1]:g} at which "
            f"{self.bands[-1]} starts. Move one of them, or empty its box."
        )


ERBB2 = Receptor(
    "ERBB2",
    "erbb2_log2tpm",
    (ERBB2_MEDIUM, ERBB2_HIGH),
    (10, 87),
    BANDS,
    (
        Question("bcc", "BCC HER2-high subtype", ("High",), ("HER2-high",)),
        Question("bcc", "BCC HER2-low subtype", ("Medium",), (BCC_NAMES["HER2-low"],)),
        Question("her2_ihc", "IHC 3+ against 0 and 1+", ("High",), ("3+",), undecided=("2+",)),
        Question("her2_ihc", "IHC 1+ to 3+ against 0", ("Medium", "High"), ("1+", "2+", "3+")),
        Question("her2_ish", "Amplified by ISH", ("High",), ("Positive",)),
        Question(COPY_NUMBER, "Amplified by copy number", ("High",), ("Amplified",)),
        Question("her2", "HER2-positive by pathology", ("High",), ("Positive",)),
        Question(IHC_CLASS, "IHC HER2-low class", ("Medium",), (IHC_CLASSES[1],)),
    ),
)
ESR1 = Receptor(
    "ESR1",
    "esr1_log2tpm",
    (ESR1_POSITIVE,),
    (22,),
    ("Low", "High"),
    (
        Question("er", "ER-positive by pathology", ("High",), ("Positive",)),
        Question("pr", "PR-positive by pathology", ("High",), ("Positive",)),
        Question("bcc", "BCC LumA or LumB", ("High",), tuple(BCC_LUMINAL.values())),
    ),
)


def copy_number_classes(copy_number: pd.DataFrame | None, samples: pd.Index) -> pd.Series:
    """ERBB2's GISTIC value as an ordered categorical, missing where a sample was not profiled."""
    if copy_number is None or "ERBB2" not in copy_number:
        raise Unavailable("Add a GISTIC copy-number file that has ERBB2 to fill this in.")
    classes = copy_number["ERBB2"].reindex(samples).map(COPY_CLASSES)
    return classes.astype(pd.CategoricalDtype(list(COPY_CLASSES.values()), ordered=True)).rename(COPY_NUMBER)


def ihc_class(clinical: pd.DataFrame) -> pd.Series:
    """HER2-zero, HER2-low or HER2-positive by IHC and ISH, as an ordered categorical."""
    if "her2_ihc" not in clinical:
        raise Unavailable("Add a clinical file with the HER2 IHC score (0, 1+, 2+, 3+) to fill this in.")
    return ihc_classes(clinical).astype(pd.CategoricalDtype(IHC_CLASSES, ordered=True)).rename(IHC_CLASS)


def detection(question: Question, band: pd.Series, classes: pd.Series) -> Detection:
    known = (band.notna() & classes.notna() & ~classes.isin(question.undecided)).to_numpy()
    called, truth = band.isin(question.bands).to_numpy()[known], classes.isin(question.sought).to_numpy()[known]
    return Detection(question, *(int(rows.sum()) for rows in (called & truth, truth, ~called & ~truth, ~truth)))


def meanings(found: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Whether each sample is HER2-low by each of the labellings of MEANINGS in `found`, if it has them all."""
    known = pd.DataFrame(found).dropna()
    if known.empty:
        raise Unavailable("No sample here has a value in every one of the meanings.")
    return pd.DataFrame({name: known[key] == level for name, (key, level) in MEANINGS.items() if key in found})
