"""The reference cohorts, read through the same ingest as a user's files."""

import zlib
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from core.cohort import Cohort
from core.ingest import Corrections, read_cohort
from core.resources import DATA

FOLDS = 5

# name: (expression file, its units, file of labels)
FILES = {
    "tcga": ("tcga/counts.parquet", "counts", "tcga/clinical.csv"),
    "tcga_star": ("tcga/pam50_star_log2fpkm.tsv.gz", "log2-fpkm", "tcga/clinical.csv"),
    "tcga_rsem": (DATA / "example/expression.tsv.gz", "log2-rsem", "tcga/clinical.csv"),
    "scanb": ("scanb/log2fpkm.tsv.gz", "log2-fpkm-0.1", "scanb/clinical.csv"),
    "metabric": ("metabric/data_mrna_illumina_microarray.txt", "log2-array", "metabric-extra/labels.csv"),
    "metabric_er_negative": ("metabric-extra/er_negative_log2.tsv.gz", "log2-array", "metabric-extra/labels.csv"),
    "expo": ("expo/log2.tsv.gz", "log2-array", "expo/clinical.csv"),
    "vdx": ("vdx/log2.tsv.gz", "log2-array", "vdx/clinical.csv"),
    "gse31448": ("gse31448/log2.tsv.gz", "log2-array", None),
    "calgb9741": ("calgb9741/counts.tsv.gz", "nanostring", None),
}


class References:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[str, Cohort] = {}
        self._tumours: dict[str, Cohort] = {}

    def cohort(self, name: str) -> Cohort:
        """Every sample of the file. `clinical` holds the study's own columns, as the study names and spells them."""
        if name not in self._read:
            expression, units, labels = FILES[name]
            cohort = read_cohort([self.folder / str(expression)], Corrections(units=units))
            if labels:
                cohort = replace(
                    cohort, clinical=pd.read_csv(self.folder / labels, index_col=0).reindex(cohort.samples)
                )
            self._read[name] = cohort
        return self._read[name]

    def tumours(self, name: str) -> Cohort:
        """The primary tumours, without TCGA's atypical libraries."""
        cohort = self.cohort(name)
        if not name.startswith("tcga"):
            return cohort
        if name not in self._tumours:
            keep = cohort.samples.str.endswith("-01") & ~cohort.samples.isin(self._atypical)
            self._tumours[name] = subset(cohort, keep)
        return self._tumours[name]

    @property
    def labelled(self) -> tuple[str, ...]:
        """The cohorts with enough of the PAM50 genes, and both ER groups, to be labelled by centring."""
        return tuple(name for name in FILES if name != "metabric_er_negative")

    @cached_property
    def _atypical(self) -> pd.Index:
        return self.cohort("tcga_star").clinical.query("atypical_library == True").index


def subset(cohort: Cohort, rows: np.ndarray) -> Cohort:
    """These samples, by mask or by row number."""
    return replace(cohort, expression=cohort.expression.iloc[rows], clinical=cohort.clinical.iloc[rows])


def folds(samples: pd.Index) -> np.ndarray:
    """Each sample's fold. It follows from the patient's id, so a patient has one fold in every file and model."""
    patients = samples.str.replace(r"^(TCGA-\w\w-\w{4}).*", r"\1", regex=True)
    return np.array([zlib.crc32(patient.encode()) % FOLDS for patient in patients])
