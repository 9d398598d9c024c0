"""The pathologists' ER, PR, HER2, Ki67 and grade in the reference cohorts, in one spelling."""

from functools import cache

import pandas as pd
from sklearn.metrics import cohen_kappa_score

from subtype_explorer.training.measure import Estimate, bootstrap, share
from subtype_explorer.training.references import References

STATUS = {"Positive": "Positive", "Positve": "Positive", 1: "Positive", "Negative": "Negative", 0: "Negative"}
KI67 = {"High": "High", 1: "High", "Low": "Low", 0: "Low"}
GRADE = {spelling: str(grade) for grade in (1, 2, 3) for spelling in (grade, str(grade), f"G{grade}")}

# marker: the columns that the studies keep it in, and their spellings. METABRIC's ER_STATUS, PR_STATUS and HER2_STATUS
# come from its arrays, not from pathology, and its matrix lacks the HER2-positive tumours: none of them is used.
SOURCES: dict[str, tuple[tuple[str, ...], dict]] = {
    "er": (("er", "er_ihc", "er_status", "ER_IHC"), STATUS),
    "pr": (("pr", "pr_ihc", "pr_status"), STATUS),
    "her2": (("her2", "her2_final", "her2_status"), STATUS),
    "ki67": (("ki67", "ki67_status"), KI67),
    "grade": (("grade", "nhg", "GRADE"), GRADE),
}


@cache
def pathology(references: References, name: str) -> pd.DataFrame:
    """One row for each of `references.tumours(name)` and one column per marker; NaN where unknown or equivocal."""
    clinical = references.tumours(name).clinical
    if name == "metabric":
        for level in ("patient", "sample"):
            path = references.folder / f"metabric/data_clinical_{level}.txt"
            clinical = clinical.join(pd.read_csv(path, sep="\t", comment="#", index_col=0))
    reported = pd.DataFrame(index=clinical.index, columns=list(SOURCES), dtype=object)
    for marker, (columns, spellings) in SOURCES.items():
        for column in clinical.columns.intersection(columns):
            reported[marker] = clinical[column].map(spellings).astype(object)
    return reported


def against_pathology(references: References, name: str, marker: str, calls: pd.Series) -> Estimate:
    """Kappa for grade, otherwise accuracy, among the tumours with a report. A withheld call counts as wrong."""
    reported = pathology(references, name)[marker].dropna()
    predicted = calls[reported.index].fillna("")
    return bootstrap(cohen_kappa_score, reported, predicted) if marker == "grade" else share(reported == predicted)
