"""Measure the shipped models from file to result, through the ingest that an upload takes. Nothing is trained."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..ingest import Corrections, read_cohort
from ..methods.catalogue import DECLARED, FLAGS
from ..methods.method import NOT_BREAST
from ..methods.runner import classify
from ..models import Models
from ..training.cohorts import TCGA, UNCENTRED, described
from ..training.references import References, subset
from .measure import Estimate, Measure, Report, percentage, share
from .stability import unchanged_by_company

TUMOURS_PER_FILE = 30
THINNED_FILES = 10
RELATIVE_TO_THE_COHORT = [
    *(column.name for method in DECLARED if method.depends_on_cohort and method.default for column in method.columns),
    FLAGS.name,
]

# Optional, in `formats/` beside the folder of cohorts.
OTHER_TISSUES = {
    "Lymphoblast line": "lymphoblast.rsem.genes.results.gz",
    "Lung tumour": "lung.rna_seq.augmented_star_gene_counts.tsv.gz",
}


def validate(references: References) -> list[Measure]:
    company = percentage(
        "Same results from a file of one sample, of a subset, and in another order",
        f"{TUMOURS_PER_FILE} tumours of each reference matrix; every column but the cohort-centred PAM50, the quality "
        "marks and the flags",
        pd.concat([unchanged_in_any_file(references, name) for name in UNCENTRED]),
        floor=1,
    )
    return [company, *_with_rows_removed(references), *_other_tissues(references)]


def classify_file(values: pd.DataFrame, units: str, models: Models) -> pd.DataFrame:
    """Write samples x genes to a file and classify that. `units` is given only if ingest asks for it."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "expression.tsv"
        values.T.to_csv(path, sep="\t", index_label="gene")
        try:
            cohort = read_cohort([path])
        except InputError:
            cohort = read_cohort([path], Corrections(units=units))
    return classify(cohort, models=models).table


def unchanged_in_any_file(references: References, name: str, alone: int = 5) -> pd.Series:
    """For some tumours of this matrix: whether the results are identical, whatever else their file holds."""
    tumours, values = references.tumours(name), references.as_in_file(name)

    def results(part: Cohort) -> pd.DataFrame:
        found = classify_file(values.loc[part.samples], described(name).units, references.models)
        return found.drop(columns=RELATIVE_TO_THE_COHORT)

    rows = np.random.default_rng(0).choice(len(tumours.samples), TUMOURS_PER_FILE, replace=False)
    return unchanged_by_company(subset(tumours, rows), results, alone)


def _with_rows_removed(references: References) -> Iterator[Measure]:
    """Unlike genes that are blanked after ingest, these also move the estimate of TPM."""
    tumours, random = references.tumours(TCGA), np.random.default_rng(0)
    values, whole = references.as_in_file(TCGA), classify(tumours, models=references.models).table
    thinned = pd.concat(
        classify_file(
            values.loc[tumours.samples[rows], random.random(values.shape[1]) >= 0.2],
            described(TCGA).units,
            references.models,
        )
        for rows in np.array_split(np.arange(len(tumours.samples)), THINNED_FILES)
    )
    how = f"TCGA's counts in {THINNED_FILES} files that each lack other genes. The models have seen these tumours"
    for column in ("bcc", "pam50_4class"):
        same = share(thinned[column] == whole[column])
        yield percentage(f"Same {column} with a fifth of the file's genes removed", how, same, floor=0.92, aim=0.96)


def _other_tissues(references: References) -> Iterator[Measure]:
    for tissue, file in OTHER_TISSUES.items():
        if (path := references.folder.resolve().parent / "formats" / file).is_file():
            how = "No tissue but breast is in training; the rules were written with this sample in view"
            yield percentage(f"{tissue} refused, with no subtype", how, _refused(path, references.models), floor=1)


def _refused(path: Path, models: Models) -> Estimate:
    results = classify(read_cohort([path]), models=models).table
    return share((results["tissue"] == NOT_BREAST) & results.drop(columns=["tissue", FLAGS.name]).isna().all(axis=1))


REPORT = Report("From file to result", (), validate)
