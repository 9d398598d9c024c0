"""Real TCGA tumours as a hospital might have sent them: with normal tissue around them, or with few reads."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..cohort import Cohort
from ..resources import DATA
from .cohorts import TCGA
from .references import References, folds, subset, with_values


def mix(
    references: References, tumours: pd.Index, normals: pd.Index, share: ArrayLike, genes: list[str] | None = None
) -> Cohort:
    """Each tumour with `share` of its reads from the normal sample beside it in the list, under the tumour's id."""
    tcga, bases = references.cohort(TCGA), _bases(references)
    expression = tcga.expression if genes is None else tcga.expression[genes]
    of_normal = np.asarray(share) / bases[normals].to_numpy()
    of_tumour = (1 - np.asarray(share)) / bases[tumours].to_numpy()
    weight = (of_normal / (of_normal + of_tumour)).astype(np.float32)[:, None]  # as a share of transcripts
    tumour, normal = (np.exp2(expression.loc[samples].to_numpy()) for samples in (tumours, normals))
    mixed = pd.DataFrame(np.log2((1 - weight) * tumour + weight * normal), tumours, expression.columns)
    return Cohort(mixed, tcga.scale, tcga.clinical.loc[tumours])


def training_samples(references: References, fold: int | None) -> tuple[pd.Index, pd.Index]:
    """The tumours outside the fold, and the normal samples."""
    tumours, normals = references.tumours(TCGA).samples, references.normals(TCGA).samples
    return tumours[folds(tumours) != fold], normals[folds(normals) != fold]


def matched_mixtures(references: References, share: float) -> Cohort:
    """Each tumour that has a matched normal sample, mixed with it. They are one patient's, and so in one fold."""
    normals = references.normals(TCGA).samples
    tumours = normals.str.replace("-11$", "-01", regex=True)
    paired = tumours.isin(references.tumours(TCGA).samples)
    return mix(references, tumours[paired], normals[paired], share)


def sequenced_to(references: References, cohort: Cohort, reads: float, random: np.random.Generator) -> Cohort:
    """Some genes of TCGA's samples, or of mixtures of them, from so many reads drawn at random."""
    lengths = gene_lengths(cohort.expression.columns)
    reads_per_tpm = reads * lengths / _bases(references)[cohort.samples].to_numpy()[:, None]
    counts = random.poisson(reads_per_tpm * (np.exp2(cohort.expression.to_numpy()) - 1).clip(0))
    values = np.log2(counts / reads_per_tpm + 1).astype(np.float32)
    return with_values(cohort, values, depth=pd.Series(float(reads), cohort.samples))


def with_genes(cohort: Cohort, genes: list[str], rows: np.ndarray | None = None) -> Cohort:
    narrow = replace(cohort, expression=cohort.expression.reindex(columns=genes))
    return narrow if rows is None else subset(narrow, rows)


def gene_lengths(genes: pd.Index | list[str]) -> np.ndarray:
    return _all_lengths().reindex(genes).fillna(_all_lengths().median()).to_numpy()


@cache
def _all_lengths() -> pd.Series:
    return pd.read_csv(DATA / "genes/gene_lengths.tsv.gz", sep="\t").groupby("symbol")["length_bp"].max()


@cache
def _bases(references: References) -> pd.Series:
    """The sum of TPM times length in each of TCGA's samples, to which a gene's reads are proportional."""
    expression = references.cohort(TCGA).expression
    tpm = np.nan_to_num(np.exp2(expression.to_numpy()) - 1)
    return pd.Series(tpm @ gene_lengths(expression.columns), expression.index)
