"""The reference cohorts, read through the same ingest as a user's files."""

import zlib
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..ingest import Corrections, read_cohort
from ..ingest.assembly import in_own_units
from ..models import Models, shipped
from ..profile.centroids import pam50_genes
from ..profile.normal_tissue import MIN_GENES
from ..vocabulary.barcodes import tcga_patient
from .cohorts import OTHER_FILES, OWN, PIPELINES, REFERENCES, TCGA, Use, described

FOLDS = 5
MIN_OWN_PER_ER_GROUP = 25  # with fewer, a gene's centre is off by more than a fifth of its SD


class References:
    def __init__(self, folder: Path, models: Models | None = None) -> None:
        self.folder, self.models = folder, models or shipped()
        self._read: dict[str, Cohort] = {}
        self._tumours: dict[str, Cohort] = {}

    @cached_property
    def own(self) -> tuple[str, ...]:
        """The user's own cohorts. Their `clinical` has the fields that ingest recognises."""
        return tuple(OWN + path.name for path in sorted(self.folder.glob(OWN + "[!.]*")))

    @property
    def labelled(self) -> tuple[str, ...]:
        """The cohorts that every step may learn from. TCGA is first."""
        return (*(key for key, known in REFERENCES.items() if known.use is Use.LABELLED), *self.own)

    @property
    def platforms(self) -> tuple[str, ...]:
        """Those that the profile model learns from."""
        return (*self.labelled, *(key for key, known in REFERENCES.items() if known.use is Use.PLATFORM))

    def check(self) -> None:
        """Fail before any work is done if a file is missing, or a cohort of the user's cannot be learnt from."""
        needed = {
            str(file)
            for known in REFERENCES.values()
            for file in (known.expression, known.clinical, *known.portal_sheets, *known.alterations)
            if file
        }
        if missing := sorted(file for file in {*needed, *OTHER_FILES} if not (self.folder / file).is_file()):
            raise InputError(
                f"{self.folder} lacks {', '.join(missing)}. Give --cohorts the folder of reference cohorts, laid out "
                "as in docs/training.md."
            )
        for name in self.own:
            self.cohort(name)

    def cohort(self, name: str) -> Cohort:
        """Every sample of the file. `clinical` holds the study's own columns, as the study names and spells them."""
        if name not in self._read:
            self._read[name] = self._read_own(name) if name.startswith(OWN) else self._read_public(name)
        return self._read[name]

    def tumours(self, name: str) -> Cohort:
        """The primary tumours, without TCGA's atypical libraries."""
        cohort = self.cohort(name)
        if name not in PIPELINES:
            return cohort
        if name not in self._tumours:
            keep = cohort.samples.str.endswith("-01") & ~cohort.samples.isin(self.atypical)
            self._tumours[name] = subset(cohort, keep)
        return self._tumours[name]

    def normals(self, name: str) -> Cohort:
        """The normal tissue beside TCGA's tumours."""
        cohort = self.cohort(name)
        return subset(cohort, cohort.samples.str.endswith("-11"))

    def as_in_file(self, name: str) -> pd.DataFrame:
        """A public matrix, samples x symbols, in the file's own units."""
        return in_own_units(self.folder / described(name).expression)

    def read(self, *files: str, **corrections: str) -> Cohort:
        """Files of the folder, as a user would load them."""
        return read_cohort([self.folder / file for file in files], Corrections.of(**corrections))

    def _read_public(self, name: str) -> Cohort:
        known = described(name)
        cohort = self.read(known.expression, units=known.units)
        if not known.clinical:
            return cohort
        clinical = pd.read_csv(self.folder / known.clinical, index_col=0).reindex(cohort.samples)
        for sheet in known.portal_sheets:
            clinical = clinical.join(pd.read_csv(self.folder / sheet, sep="\t", comment="#", index_col=0))
        return replace(cohort, clinical=clinical)

    def _read_own(self, name: str) -> Cohort:
        """Keeps one sample of each patient, so that no patient is in two folds."""
        folder = self.folder / name
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Put each cohort's expression and clinical files in one.")
        cohort = read_cohort([folder])
        fields = cohort.clinical.reindex(columns=["patient", "er"])
        covered = cohort.genes(pam50_genes()).notna().sum(axis=1) >= MIN_GENES
        if not cohort.scale.within_sample or not covered.any():
            raise InputError(f"{folder}: training needs uncentred values of at least {MIN_GENES} of the PAM50 genes.")
        kept = covered & (fields["patient"].isna() | ~fields["patient"].where(covered).duplicated())
        positive, negative = ((fields["er"][kept] == status).sum() for status in ("Positive", "Negative"))
        if min(positive, negative) < MIN_OWN_PER_ER_GROUP:
            raise InputError(
                f"{folder} has {positive} ER-positive and {negative} ER-negative patients. Training needs a clinical "
                f"file with an 'er' column, and {MIN_OWN_PER_ER_GROUP} of each."
            )
        return subset(cohort, kept.to_numpy())

    @cached_property
    def atypical(self) -> pd.Index:
        """TCGA's libraries that are unlike the rest, and stay out of reference statistics."""
        return pd.read_csv(self.folder / described(TCGA).clinical, index_col=0).query("atypical_library == True").index


def subset(cohort: Cohort, rows: np.ndarray) -> Cohort:
    """These samples, by mask or by row number."""
    return replace(cohort, expression=cohort.expression.iloc[rows], clinical=cohort.clinical.iloc[rows])


def outside(cohort: Cohort, fold: int | None) -> Cohort:
    """The samples that may be learnt from when this fold, if any, is held out."""
    return subset(cohort, folds(cohort.samples) != fold)


def with_values(cohort: Cohort, values: np.ndarray, **changes: Any) -> Cohort:
    """The same samples and genes, measured otherwise."""
    return replace(cohort, expression=pd.DataFrame(values, cohort.samples, cohort.expression.columns), **changes)


def folds(samples: pd.Index) -> np.ndarray:
    """Each sample's fold. It follows from the patient's id, so a patient has one fold in every file and model."""
    patients = [tcga_patient(sample) or sample for sample in samples]
    return np.array([zlib.crc32(patient.encode()) % FOLDS for patient in patients])
