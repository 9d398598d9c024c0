"""A cohort: what ingest makes of the user's files, and all that a method may look at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache

import numpy as np
import pandas as pd

# A `Cohort.background` above this is a low signal. Five of the 1,321 FFPE lanes of CALGB 9741 reach it.
MOST_BACKGROUND = 3
ROUNDING = 1e-4  # log2; two releases may read one file into values that differ in float32's last digit
MEASURES = ("depth", "background", "housekeeping")  # the fields of a Cohort that hold a number for each sample
GENES_AT_ONCE = 32  # few enough to stay in the processor's cache


class Scale(StrEnum):
    """What the numbers in `Cohort.expression` are, whatever units the file was in."""

    TPM = "log2(TPM + 1)"
    ESTIMATED_TPM = "estimated log2(TPM + 1)"
    RNA_SEQ_PANEL = "log2(RNA-seq abundance + 1)"  # corrected for gene length; too few genes to estimate TPM
    ARRAY = "log2 intensity"
    NANOSTRING = "log2 normalised count"
    PROBE_COUNTS = "log2 probe count above the background"  # at the reference's level
    CENTRED = "centred value"  # z-scores or log ratios: genes cannot be compared within a sample
    POOLED = "log2 value, corrected for platform"  # of cohorts from several platforms, opened as one

    @property
    def is_tpm(self) -> bool:
        return self in (Scale.TPM, Scale.ESTIMATED_TPM)

    @property
    def within_sample(self) -> bool:
        return self is not Scale.CENTRED

    @property
    def in_words(self) -> str:
        """As it follows "read as"."""
        return f"{self}s" if self is Scale.CENTRED else str(self)


class Specimen(StrEnum):
    """What the RNA came from. All but tissue are cancer cells without a patient's stroma."""

    TISSUE = "tissue"
    CELL_LINE = "cell-line"
    XENOGRAFT = "xenograft"
    SINGLE_CELL = "single-cell"

    @property
    def label(self) -> str:
        return {
            Specimen.TISSUE: "Tissue from patients",
            Specimen.CELL_LINE: "Cell lines or organoids",
            Specimen.XENOGRAFT: "Xenografts",
            Specimen.SINGLE_CELL: "Single cells, summed by sample",
        }[self]


@dataclass(frozen=True)
class Mutations:
    """`calls` has one row per variant: sample, gene, classification, coding (bool), protein_change (may be empty)."""

    calls: pd.DataFrame
    profiled: tuple[str, ...]  # a sample outside this list is unknown, not wild type


@dataclass(frozen=True, repr=False)
class Cohort:
    """Expression and whatever came with it. Every frame is indexed by sample id.

    `expression` is float32, samples x approved HGNC symbols, NaN where a cell was empty. A sample's row does not depend
    on the other samples, except that a gene with one value in all of them is left out as not measured.
    `clinical` has the same rows; its columns are float, or text with missing values. The
    fields that were recognised have these names and values, and any other column keeps its own:

        patient; age (years); size_mm; pt (T1, T1a ... T4); positive_nodes; node_group (0, 1-3, 4+, or Positive when
        the number is unknown); grade (1, 2, 3 as text); micrometastases (Yes, for pN1mi);
        stage, pathological_stage, clinical_stage, post_treatment_stage (0, I, II, III, IV); her2_ratio; her2_copies;
        er, pr, hormone_receptor, her2, her2_ish (Positive, Negative, Equivocal);
        her2_ihc (0, 1+, 2+, 3+); ki67 (High, Low); endocrine, chemo, pcr (Yes, No);
        arm, timepoint, site (text as typed); death_cause (Breast cancer, Other);
        <endpoint>_days with <endpoint>_event (0 or 1) for os, dss, rfs, dmfs, pfi and so on.

    `copy_number` (GISTIC -2 to 2, samples x genes) and `mirna` (log2, samples x miRNAs) hold the profiled samples only.
    `depth` is each sample's reads on protein-coding genes, where its file had counts, and NaN elsewhere. For part of
    the transcriptome it is that of the whole library, estimated from the share that those genes usually hold.
    `background` is, for probe counts, the TPM of a gene that gives as many counts as a probe does without its gene.
    `housekeeping` is, for probe counts, the mean log2 count of the housekeeping genes before normalisation.
    """

    expression: pd.DataFrame
    scale: Scale
    clinical: pd.DataFrame
    mutations: Mutations | None = None
    copy_number: pd.DataFrame | None = None
    mirna: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()
    depth: pd.Series | None = None
    units: str = ""  # those in which the expression was read, as `Units.key` gives them; empty if the files differ
    specimen: Specimen = Specimen.TISSUE
    background: pd.Series | None = None
    housekeeping: pd.Series | None = None
    accessions: tuple[str, ...] = ()  # those that its files state, such as "GEO series GSE25066"
    headings: Mapping[str, str] = field(default_factory=dict)  # the field that each heading was read as; not stored

    def __repr__(self) -> str:
        samples, genes = self.expression.shape
        others = {"mutations": self.mutations, "copy_number": self.copy_number, "mirna": self.mirna}
        lines = [
            f"Cohort: {samples:,} samples x {genes:,} genes, as {self.scale.in_words}",
            f"Clinical columns: {', '.join(map(str, self.clinical.columns)) or 'none'}",
            *(f"With {name}" for name, data in others.items() if data is not None),
        ]
        return "\n".join([*lines, *self.notes])

    @property
    def samples(self) -> pd.Index:
        return self.expression.index

    def genes(self, symbols: Iterable[str]) -> pd.DataFrame:
        """Return these genes in this order as float64, with NaN for the ones that were not measured."""
        names = _index(tuple(symbols))
        return pd.DataFrame(self.values(names), self.samples, names.rename(self.expression.columns.name))

    def values(self, symbols: Iterable[str]) -> np.ndarray:
        """The same as an array."""
        positions = self.positions(symbols)
        if not (positions >= 0).any():
            return np.full((len(self.samples), len(positions)), np.nan)
        values = self.at(positions).astype(float)
        values[:, positions < 0] = np.nan
        return values

    def at(self, positions: np.ndarray) -> np.ndarray:
        """These columns of `expression`. On a matrix that is stored gene after gene, `take` would first copy it all."""
        matrix = self.expression.to_numpy()
        return matrix.take(positions, axis=1) if matrix.flags.c_contiguous else matrix[:, positions].copy("C")

    def positions(self, symbols: Iterable[str]) -> np.ndarray:
        """The columns of these genes in `expression`; -1 for one that is not there."""
        return self.expression.columns.get_indexer(_index(tuple(symbols)))


def same_rows(first: pd.DataFrame, second: pd.DataFrame) -> pd.Index:
    """The samples of the first matrix of which the second has every value, whatever it has besides."""
    rows, columns = second.index.get_indexer(first.index), second.columns.get_indexer(first.columns)
    same = (rows >= 0) & (columns >= 0).all()
    ours, theirs = first.to_numpy().T, second.to_numpy().T  # a stored matrix lies gene after gene
    has_only_grown = second.columns.equals(first.columns) and np.array_equal(rows, np.arange(len(rows)))
    for start in range(0, len(columns) if same.any() else 0, GENES_AT_ONCE):
        genes = slice(start, start + GENES_AT_ONCE)
        was = ours[genes]
        now = theirs[genes, : len(rows)] if has_only_grown else theirs[columns[genes]].take(rows, axis=1)
        if len(differing := np.flatnonzero((was != now).any(axis=0))):
            close = np.isclose(was[:, differing], now[:, differing], rtol=0, atol=ROUNDING, equal_nan=True)
            same[differing] &= close.all(axis=0)
    return first.index[same]


@lru_cache(128)
def _index(symbols: tuple[str, ...]) -> pd.Index:
    """For one sample, building a list's index takes longer than all that is done with it."""
    return pd.Index(symbols, dtype=object)
