"""Results that contradict pathology or each other: the cases that a tumour board discusses, and swapped samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..findings import Finding, Severity
from ..vocabulary.sample_types import normal_and_later
from ..vocabulary.schemes import BASAL, FAMILIES, LUMINAL, NORMAL
from .cutoffs import her2_status
from .inputs import Inputs
from .method import Method, Needs, Output

CONFIDENT = 0.8
# Nine tumours in ten are HER2-negative, so RNA gives most of them over 0.8 without any evidence of their own.
CONFIDENTLY_HER2_NEGATIVE = 0.95
LARGEST_RUN = 96  # one plate. Among more samples, two conflicts would mirror each other by chance
MOST_NAMED = 3
SIGNS = {"Positive": 1.0, "Negative": -1.0}


@dataclass(frozen=True)
class Receptors:
    """Samples x (ER, HER2), each 1 for positive, -1 for negative and 0 for unknown."""

    pathology: np.ndarray
    rna: np.ndarray  # however unsure
    confident: np.ndarray  # the same, but 0 where RNA is unsure

    @classmethod
    def of(cls, results: pd.DataFrame, clinical: pd.DataFrame) -> "Receptors":
        """A confident Basal subtype speaks against ER, and HER2-high for HER2, whatever the marker's own model says."""
        er, her2 = (_signs(results[f"rna_{marker}"]) for marker in ("er", "her2"))
        sure_of_er = results["rna_er_confidence"] >= CONFIDENT
        sure_of_her2 = results["rna_her2_confidence"] >= np.where(her2 > 0, CONFIDENT, CONFIDENTLY_HER2_NEGATIVE)
        basal, amplified = _is_basal(results), _is_surely(results, "bcc", "HER2-high")
        rna = np.column_stack([np.where(basal, -1, er), np.where(amplified, 1, her2)])
        reported = [_signs(clinical.reindex(columns=["er"])["er"]), np.nan_to_num(2 * her2_status(clinical) - 1)]
        return cls(
            np.column_stack(reported), rna, rna * np.column_stack([sure_of_er | basal, sure_of_her2 | amplified])
        )

    @property
    def conflicts(self) -> np.ndarray:
        return self.pathology * self.confident < 0

    def swaps(self, rows: np.ndarray) -> np.ndarray:
        """Among these rows, the pairs that would fit each other's pathology, and of which one is in conflict."""
        pathology, rna, confident = self.pathology[rows], self.rna[rows], self.confident[rows]
        differs = pathology * rna < 0
        mends = (differs[:, None] & (rna[:, None] * pathology > 0)).any(axis=2)  # the other's report, by row and column
        fits = mends & ~(confident[:, None] * pathology < 0).any(axis=2)
        in_conflict = self.conflicts[rows].any(axis=1)
        return fits & fits.T & (in_conflict[:, None] | in_conflict)


def _signs(statuses: pd.Series) -> np.ndarray:
    return np.nan_to_num(statuses.astype(object).map(SIGNS).to_numpy(float))


def _is_surely(results: pd.DataFrame, scheme: str, subtype: str) -> np.ndarray:
    return ((results[scheme] == subtype) & (results[f"{scheme}_confidence"] >= CONFIDENT)).to_numpy()


def _is_basal(results: pd.DataFrame) -> np.ndarray:
    return _is_surely(results, "pam50", "Basal") | _is_surely(results, "bcc", "Basal")


def _pathology_conflicts(receptors: Receptors, results: pd.DataFrame) -> Finding:
    texts = np.full(len(results), "", object)
    basal = _is_basal(results)
    for row, place in np.argwhere(receptors.conflicts):
        marker = ("ER", "HER2")[place]
        reported, predicted = ("positive", "negative")[:: int(receptors.pathology[row, place])]
        found = (
            BASAL
            if marker == "ER" and basal[row]
            else f"that of a {marker}-{predicted} tumour".replace("a ER", "an ER")
        )
        texts[row] += f"{', and ' if texts[row] else ''}{marker} is {reported} by pathology but the RNA is {found}"
    return Finding("pathology-conflict", Severity.WARNING, texts, texts != "")


def _possible_swaps(receptors: Receptors, clinical: pd.DataFrame) -> Finding:
    """A cohort without runs is one run. An attempt that has been superseded is no longer in doubt."""
    fields = clinical.reindex(columns=["run", "superseded"]).astype(object)
    runs = np.where(fields["superseded"] == "Yes", -1, pd.factorize(fields["run"], use_na_sentinel=False)[0])
    texts = np.full(len(clinical), "", object)
    for run in set(runs[receptors.conflicts.any(axis=1)]) - {-1}:
        rows = np.flatnonzero(runs == run)
        for row, partners in zip(rows, receptors.swaps(rows) if len(rows) <= LARGEST_RUN else (), strict=False):
            if names := [f"'{sample}'" for sample in clinical.index[rows[partners]]][:MOST_NAMED]:
                texts[row] = f"It may have been swapped with {' or '.join(names)}: each fits the other's pathology"
    return Finding("possible-swap", Severity.WARNING, texts, texts != "")


def _labelled_normal(results: pd.DataFrame, clinical: pd.DataFrame) -> Finding:
    is_tumour = results[["bcc", "pam50"]].notna().any(axis=1) & (results["pam50"] != "Normal")
    text = "It is labelled as normal tissue, yet its RNA looks like a tumour's: check the label and the slide"
    return Finding("labelled-normal", Severity.WARNING, text, normal_and_later(clinical)[0] & is_tumour)


def _between_schemes(results: pd.DataFrame) -> list[Finding]:
    """A luminal tumour with high ERBB2 is HER2-high to BCC and luminal to PAM50, and both are right."""
    bcc, pam50 = (results[scheme].astype(object).map(FAMILIES) for scheme in ("bcc", "pam50"))
    differ = bcc.notna() & pam50.notna() & (bcc != pam50) & ~((results["bcc"] == "HER2-high") & (pam50 == LUMINAL))
    near_normal = (bcc == LUMINAL) & (pam50 == NORMAL)
    texts = [
        f"The schemes differ: it is {first} by BCC and {second} by PAM50, so do not rely on either alone"
        for first, second in zip(bcc, pam50, strict=True)
    ]
    little = "It is luminal by BCC but Normal-like by PAM50, so it may hold little tumour"
    return [
        Finding("schemes-differ", Severity.WARNING, texts, differ & ~near_normal),
        Finding("near-normal", Severity.WARNING, little, near_normal),
    ]


def _run(inputs: Inputs) -> Output:
    results, clinical = inputs.earlier, inputs.cohort.clinical
    receptors = Receptors.of(results, clinical)
    findings = [
        _pathology_conflicts(receptors, results),
        _possible_swaps(receptors, clinical),
        _labelled_normal(results, clinical),
        *_between_schemes(results),
    ]
    return Output(pd.DataFrame(index=results.index), findings)


METHODS = (
    Method(
        key="conflicts",
        default=True,
        name="Conflicts",
        summary="Flags a confident RNA result that contradicts ER or HER2 by pathology, two samples of a run that "
        "would fit each other's pathology, a tumour that is labelled as normal tissue, and one that BCC and PAM50 put "
        "in different families.",
        sentence="Calls were checked against pathology and against each other",
        population="Not trained.",
        departures=(
            f"RNA is confident from a probability of {CONFIDENT} for the predicted marker, for the Basal subtype or "
            f"for HER2-high, and from {CONFIDENTLY_HER2_NEGATIVE} that HER2 is negative.",
            f"Swapped pairs are sought within runs of up to {LARGEST_RUN} samples. A swap between two patients with "
            "the same receptors cannot be seen.",
            "A conflict does not say which side is wrong. Most are tumours that are mixed, or weakly positive.",
        ),
        columns=(),
        requires=("bcc", "pam50", "markers"),
        depends_on_cohort=True,
        for_clinician=True,
        needs=Needs.ANY_SCALE,
        provided="and against pathology where ER or HER2 is reported",
        run=_run,
    ),
)
