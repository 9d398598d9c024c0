"""Train and validate single-sample PAM50."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.centroids import CLASSES, correlations, pam50_genes
from subtype_explorer.methods.pam50 import call_subtypes, doubt_terms
from subtype_explorer.methods.ror import score_risk
from subtype_explorer.training.cohorts import PIPELINES, platform_of
from subtype_explorer.training.labels import ncn_labels, ror_calibration
from subtype_explorer.training.measure import Measure
from subtype_explorer.training.platforms import fit_profile_model
from subtype_explorer.training.references import FOLDS, References, folds, subset
from subtype_explorer.training.stability import cross_validated
from subtype_explorer.training.step import Step


@dataclass(frozen=True)
class Trial:
    """Held-out results on one cohort, from which the confidences are calibrated."""

    cohort: str
    fold: np.ndarray
    correlations: np.ndarray
    doubt_terms: np.ndarray
    truth: np.ndarray


def train(references: References) -> dict[str, Any]:
    return {
        "profile": fit_profile_model(references, None, ()).to_json(),
        "temperature_weights": temperature_weights(references).round(4),
    }


def validate(references: References) -> list[Measure]:
    from subtype_explorer.training.pam50_validation import measures  # it builds on this module

    return measures(references)


def predict(references: References, cohort: Cohort, fold: int | None, without: tuple[str, ...] = ()) -> pd.DataFrame:
    """The PAM50 and ROR columns, from a model that has seen neither this fold nor these cohorts."""
    profile = fit_profile_model(references, fold, without).estimate(cohort)
    calls = call_subtypes(profile, temperature_weights(references, fold, without), cohort.samples)
    risk = score_risk(profile, np.array(ror_calibration(references)), cohort.clinical)
    return calls.table.join(risk.table)


@cache
def with_platform_known(references: References) -> dict[str, pd.DataFrame]:
    """Each cohort's cross-validated results."""
    held_out = cross_validated(lambda fold, cohort: predict(references, cohort, fold))
    return {name: held_out(references.tumours(name)) for name in references.labelled}


@cache
def with_platform_unseen(references: References) -> dict[str, pd.DataFrame]:
    """Each cohort's results, TCGA's aside, from a model that never saw its platform."""
    names = [name for name in references.labelled if name not in PIPELINES]
    return {name: predict(references, references.tumours(name), None, platform_of(name)) for name in names}


@cache
def temperature_weights(references: References, fold: int | None = None, without: tuple[str, ...] = ()) -> np.ndarray:
    """Maximum likelihood over the held-out trials. Each trial counts as the square root of its size."""
    trials = [trial for trial in _trials(references) if trial.cohort not in without]
    kept = np.concatenate([trial.fold != fold for trial in trials])
    weights = np.concatenate([np.full(len(trial.truth), len(trial.truth) ** -0.5) for trial in trials])[kept]
    correlation, terms, truth = (
        np.concatenate([getattr(trial, part) for trial in trials])[kept]
        for part in ("correlations", "doubt_terms", "truth")
    )

    def loss(coefficients: np.ndarray) -> float:
        log_probabilities = log_softmax(correlation / np.exp(terms @ coefficients)[:, None], axis=1)
        return -np.average(log_probabilities[np.arange(len(truth)), truth], weights=weights)

    return minimize(loss, [-3, 0, 0, 0], method="L-BFGS-B").x


@cache
def _trials(references: References) -> list[Trial]:
    """Each cohort as a known platform, cross-validated; and as an unseen one, with all genes and with 50.

    An Affymetrix cohort is also tried as another laboratory's on a known platform, where a call could be too sure.
    """
    trials = []
    for name in references.labelled:
        tumours = references.tumours(name)
        fold_of, truth = folds(tumours.samples), ncn_labels(references, name)["pam50"].map(CLASSES.index).to_numpy()
        order = np.argsort(fold_of, kind="stable")
        held_out = [
            fit_profile_model(references, fold, ()).estimate(subset(tumours, fold_of == fold)) for fold in range(FOLDS)
        ]
        runs = [(held_out, order)]
        if name not in PIPELINES:  # TCGA's patients are in every model, whichever pipeline is left out
            model = fit_profile_model(references, None, platform_of(name))
            panel = replace(tumours, expression=tumours.genes(pam50_genes()))
            runs += [([model.estimate(cohort)], np.arange(len(truth))) for cohort in (tumours, panel)]
        if len(platform_of(name)) > 1:
            runs.append(([fit_profile_model(references, None, (name,)).estimate(tumours)], np.arange(len(truth))))
        for parts, rows in runs:
            correlation = np.concatenate([correlations(part.centred) for part in parts])
            terms = np.concatenate([doubt_terms(part) for part in parts])
            trials.append(Trial(name, fold_of[rows], correlation, terms, truth[rows]))
    return trials


STEP = Step("PAM50", ("pam50",), validate, train)
