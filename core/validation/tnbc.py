"""Measure the TNBC types against Lehmann's labels."""

import pandas as pd
from sklearn.metrics import f1_score

from ..cohort import Cohort
from ..methods.tnbc import MIN_COVERAGE, TnbcModel
from ..training.cohorts import TCGA
from ..training.references import FOLDS, References
from ..training.tnbc import ILLUMINA, calibrated, fit, labelled_tumours, without_fold
from .calibration import calibration
from .measure import Measure, Report, bootstrap, percentage
from .stability import cross_validated, same_with_genes_missing


def validate(references: References) -> list[Measure]:
    labelled = labelled_tumours(references)
    models = [calibrated(references, without_fold(labelled, fold)) for fold in range(FOLDS)]
    predict = cross_validated(lambda fold, cohort: _predict(models[fold], cohort))
    calls = {name: predict(cohort).join(cohort.clinical) for name, cohort in labelled.items()}
    both = pd.concat([calls[TCGA], calls[ILLUMINA]])
    rna_seq_only = fit(references, {name: cohort for name, cohort in labelled.items() if name != ILLUMINA})
    unseen = _predict(rna_seq_only, labelled[ILLUMINA]).join(labelled[ILLUMINA].clinical)
    how = "Lehmann's labels, five-fold cross-validation by patient"
    return [
        percentage("TNBC type on TCGA", how, _right(calls[TCGA])),
        percentage("TNBC type on METABRIC", how, _right(calls[ILLUMINA])),
        percentage(
            "TNBC type on METABRIC, left out", "Lehmann's labels; no Illumina array in training", _right(unseen)
        ),
        Measure("TNBC type: F1 of LAR", how, bootstrap(f1_score, both["type"] == "LAR", both["tnbc_type"] == "LAR")),
        calibration("TNBC type: calibration error", how, both["tnbc_confidence"], _right(both), has_floor=False),
        percentage(
            "Same TNBC type at the coverage floor",
            f"TCGA, cross-validated, with a random {MIN_COVERAGE:.0%} of the genes",
            same_with_genes_missing(labelled[TCGA], lambda cohort: predict(cohort)["tnbc_type"], 1 - MIN_COVERAGE),
        ),
    ]


def _predict(model: TnbcModel, cohort: Cohort) -> pd.DataFrame:
    return model.predict(cohort.genes(model.genes).to_numpy()).set_axis(cohort.samples)


def _right(calls: pd.DataFrame) -> pd.Series:
    return calls["tnbc_type"] == calls["type"]


REPORT = Report("Triple-negative types", ("tnbc",), validate)
