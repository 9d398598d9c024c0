"""Train the TNBC-type classifier on Lehmann's labels for TCGA and METABRIC."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from ..cohort import Cohort
from ..methods.tnbc import TYPES, TnbcModel, features
from .augment import distort
from .calibration import fit_temperature
from .cohorts import GSE31448, METABRIC_ER_NEGATIVE, SCANB, TCGA, TCGA_RSEM, described
from .labels import er_positive
from .references import References, folds, outside, subset
from .step import Step

ILLUMINA = METABRIC_ER_NEGATIVE
LABELS = {name: described(name).tnbc_type for name in (TCGA, TCGA_RSEM, ILLUMINA)}
UNLABELLED = (GSE31448, SCANB)  # these lend their platforms' centres
MARKERS_EACH_WAY = 80  # per type
COPIES = 3  # distorted copies of each tumour
INVERSE_PENALTY = 0.001  # scikit-learn's C; strong, as there are more genes than tumours


def train(references: References) -> dict[str, Any]:
    return asdict(calibrated(references, labelled_tumours(references)))


def labelled_tumours(references: References) -> dict[str, Cohort]:
    """The tumours that have one of the four types, which is their only clinical column."""
    labelled = {}
    for name, column in LABELS.items():
        tumours = references.tumours(name)
        typed = replace(tumours, clinical=tumours.clinical[column].to_frame("type"))
        labelled[name] = subset(typed, typed.clinical["type"].isin(TYPES).to_numpy())
    return labelled


def without_fold(labelled: dict[str, Cohort], fold: int) -> dict[str, Cohort]:
    return {name: outside(cohort, fold) for name, cohort in labelled.items()}


def calibrated(references: References, labelled: dict[str, Cohort]) -> TnbcModel:
    """Fit on everything, with the temperature that suits the tumours held out of inner fits."""
    scores, truth = [], []
    for fold in np.unique(folds(labelled[TCGA].samples)):
        inner = fit(references, without_fold(labelled, fold))
        for name in (TCGA, ILLUMINA):
            held_out = subset(labelled[name], folds(labelled[name].samples) == fold)
            values = held_out.genes(inner.genes).to_numpy()
            scores.append(features(values, inner.centres) @ inner.weights + inner.intercepts)
            truth.append(held_out.clinical["type"].map(TYPES.index))
    temperature = fit_temperature(np.vstack(scores), np.concatenate(truth))
    model = fit(references, labelled)
    weights, intercepts = ((part / temperature).round(5) for part in (model.weights, model.intercepts))
    return replace(model, weights=np.ascontiguousarray(weights), intercepts=intercepts)


def fit(references: References, labelled: dict[str, Cohort]) -> TnbcModel:
    genes = _genes(references, labelled[TCGA])
    means = [cohort.genes(genes).mean() for cohort in labelled.values()]
    centres = _completed([*means, *(_triple_negative_mean(references, name, genes) for name in UNLABELLED)])
    random = np.random.default_rng(0)
    rows, truth = [], []
    for cohort in labelled.values():
        values = cohort.genes(genes).to_numpy()
        for copy in (values, *(distort(values, random) for _ in range(COPIES))):
            rows.append(features(copy, centres))
            truth.append(cohort.clinical["type"].map(TYPES.index))
    fitted = LogisticRegression(C=INVERSE_PENALTY, max_iter=300).fit(np.vstack(rows), np.concatenate(truth))
    return TnbcModel(genes, centres, fitted.coef_.T, fitted.intercept_)


def _genes(references: References, tcga: Cohort) -> list[str]:
    """Each type's strongest markers among expressed genes that arrays have too, and the variable genes of METABRIC."""
    expression, types = tcga.expression, tcga.clinical["type"]
    genes = set(expression.columns.intersection(references.cohort(ILLUMINA).expression.columns))
    common = expression.columns[expression.mean() > 2]
    for name in (TCGA_RSEM, GSE31448):
        common = common.intersection(references.cohort(name).expression.columns)
    expression = expression[common]
    spread = expression.std() + 0.3  # the constant keeps out genes whose whole range a platform's noise would hide
    for name in TYPES:
        effect = (expression[types == name].mean() - expression[types != name].mean()) / spread
        genes.update(effect.nlargest(MARKERS_EACH_WAY).index, effect.nsmallest(MARKERS_EACH_WAY).index)
    return sorted(genes)


def _triple_negative_mean(references: References, name: str, genes: list[str]) -> pd.Series:
    tumours = references.tumours(name)
    erbb2 = tumours.expression["ERBB2"]
    return tumours.genes(genes)[~er_positive(references, name) & (erbb2 < erbb2.quantile(0.6))].mean()


def _completed(means: Sequence[pd.Series]) -> np.ndarray:
    """Platforms x genes. A gene that a reference file lacks is put on the line through the first platform's means."""
    centres = []
    for mean in means:
        known = mean.notna()
        slope, intercept = np.polyfit(means[0][known], mean[known], 1)
        centres.append(mean.fillna(slope * means[0] + intercept))
    return np.array(centres).round(2)


STEP = Step(train, cohorts=lambda references: (*LABELS, *UNLABELLED))
