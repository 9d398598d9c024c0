"""Cross-validate IntClust in METABRIC's discovery set."""

import numpy as np

from ..methods.centring import z_scored
from ..training.cohorts import TCGA_RSEM
from ..training.intclust import fit, labelled_tumours
from ..training.references import FOLDS, References, folds
from .measure import Measure, Report, percentage


def validate(references: References) -> list[Measure]:
    expression, labels = labelled_tumours(references)
    fold, in_example = (
        folds(expression.index),
        expression.columns.isin(references.tumours(TCGA_RSEM).expression.columns),
    )
    right = np.zeros((2, len(labels)), dtype=bool)
    for held_out in (fold == number for number in range(FOLDS)):
        model = fit(expression[~held_out], labels[~held_out])
        scores = z_scored(expression.to_numpy(float)[held_out], np.ones(held_out.sum(), dtype=bool))
        right[:, held_out] = [
            model.call(seen) == labels[held_out] for seen in (scores, np.where(in_example, scores, np.nan))
        ]
    how = (
        "METABRIC's discovery set in five folds, each z-scored on its own. The clusters and iC10's genes were derived "
        "from these same tumours, so a new cohort will do worse"
    )
    return [
        percentage("IntClust against the published clusters", how, right[0], floor=0.87),
        percentage(
            f"IntClust from the {in_example.mean():.0%} of its genes that the example has", "The same folds", right[1]
        ),
    ]


REPORT = Report("IntClust", ("intclust",), validate)
