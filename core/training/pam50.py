"""Train the profile, and calibrate PAM50's confidence on held-out calls."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from ..cohort import Cohort
from ..methods.pam50 import BORDER_TERMS, LUMINAL, Evidence, class_log_odds, weigh
from ..profile.centroids import CLASSES, pam50_genes
from ..profile.features import best_class
from ..profile.normal_tissue import LITTLE_NORMAL, Profiles
from .cohorts import PIPELINES, TCGA, described, platform_of
from .gene_pairs import held_out_opinions
from .labels import ncn_labels
from .mixtures import mix, sequenced_to, with_genes
from .references import FOLDS, References, folds
from .step import Step
from .uncentring import fit_kinds, z_scored
from .unmixing import fit_profile_model

PENALTY = 5e-4  # there are only a handful of platforms to learn from

# The least weight of the gene pairs' dissent. The fit alone gives it none, and is then too sure where they dissent on
# the left-out platforms. Chosen among 0, 0.3 and 0.6 with those in view.
LEAST_DISSENT = 0.6


@dataclass(frozen=True)
class Trial:
    """Held-out results on one cohort, from which the confidences are calibrated."""

    cohort: str
    fold: np.ndarray
    scores: np.ndarray
    doubt_terms: np.ndarray
    truth: np.ndarray  # samples x CLASSES: the share of each sample's labels
    weight: np.ndarray


def train(references: References) -> dict[str, Any]:
    weights = temperature_weights(references, None, ())
    return {"profile": fit_profile_model(references, None, ()), "temperature_weights": weights}


def with_published_border(references: References, name: str) -> pd.Series:
    """NCN's labels, but with LumA and LumB as the study published them: another laboratory's border."""
    labels, luminal = ncn_labels(references, name)["pam50"], CLASSES[LUMINAL]
    if not described(name).published:
        return labels
    published = references.tumours(name).clinical[described(name).published]
    return labels.mask(labels.isin(luminal) & published.isin(luminal), published)


@cache
def temperature_weights(references: References, fold: int | None, without: tuple[str, ...]) -> np.ndarray:
    """Maximum likelihood over the held-out trials."""
    trials = [trial for trial in _trials(references) if trial.cohort not in without]
    kept = np.concatenate([trial.fold != fold for trial in trials])
    scores, terms, truth, weight = (
        np.concatenate([getattr(trial, part) for trial in trials])[kept]
        for part in ("scores", "doubt_terms", "truth", "weight")
    )
    weight = weight[:, None] / weight.sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient: the log-odds are inverse to the temperature, and the luminal gap to the narrowing."""
        log_odds = class_log_odds(scores, terms, weights)
        log_probabilities = log_softmax(log_odds, axis=1)
        error = weight * (np.exp(log_probabilities) - truth)
        gap = log_odds[:, LUMINAL] - log_odds[:, LUMINAL].max(axis=1, keepdims=True)
        by_border = (error[:, LUMINAL] * gap).sum(axis=1) * expit(terms[:, :BORDER_TERMS] @ weights[-BORDER_TERMS:])
        gradient = -np.r_[(error * log_odds).sum(axis=1) @ terms, by_border @ terms[:, :BORDER_TERMS]]
        penalty = PENALTY * (weights - start)
        return -(weight * truth * log_probabilities).sum() + penalty @ (weights - start), gradient + 2 * penalty

    start = np.r_[-3.0 * (terms == 1).all(axis=0), np.zeros(BORDER_TERMS)]  # a temperature of 0.05 throughout
    bounds: list[tuple[float | None, None]] = [(None, None)] * len(start)
    bounds[terms.shape[1] - 1] = (LEAST_DISSENT, None)
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x.round(4)


@cache
def _trials(references: References) -> list[Trial]:
    """Of the labelled cohorts only, so that one odd platform does not set the confidence on the others."""
    real = [trial for name in references.labelled for trial in _real_trials(references, name)]
    return real + [trial for fold in range(FOLDS) for trial in _degraded_trials(references, fold)]


def held_out_evidence(
    references: References, fold: int | None, without: tuple[str, ...], cohort: Cohort, given: Cohort | None = None
) -> tuple[Profiles, Evidence]:
    profile = fit_profile_model(references, fold, without).estimate(cohort)
    return profile, weigh(profile, held_out_opinions(references, fold, without, cohort, given))


def _trial(name: str, samples: pd.Index, evidence: Evidence, labels: list[pd.Series], weight: np.ndarray) -> Trial:
    truth = np.mean([label[samples].to_numpy()[:, None] == np.array(CLASSES, dtype=object) for label in labels], axis=0)
    return Trial(name, folds(samples), evidence.scores, evidence.doubt_terms, truth, weight)


def _real_trials(references: References, name: str) -> Iterator[Trial]:
    """A cohort as a known platform, cross-validated; and as an unseen one, with all genes and with 50.

    A cohort that shares its platform is also tried as another laboratory's, where a call could be too sure. Each run
    counts as the square root of its size. Specimens rich in normal tissue do not count, as their labels mislead.
    """
    tumours = references.tumours(name)
    labels, fold_of = (
        [ncn_labels(references, name)["pam50"], with_published_border(references, name)],
        folds(tumours.samples),
    )
    runs: list[tuple[int | None, tuple[str, ...], Cohort]] = [
        (fold, (), with_genes(tumours, fit_profile_model(references, fold, ()).genes, fold_of == fold))
        for fold in range(FOLDS)
    ]
    if name not in PIPELINES:  # TCGA's patients are in every model, whichever pipeline is left out
        runs += [(None, platform_of(name), cohort) for cohort in (tumours, with_genes(tumours, pam50_genes()))]
    if len(platform_of(name)) > 1:
        runs.append((None, (name,), tumours))
    for fold, without, cohort in runs:
        profile, evidence = held_out_evidence(references, fold, without, cohort)
        weight = (profile.normal_share < LITTLE_NORMAL) / len(fold_of) ** 0.5
        yield _trial(name, cohort.samples, evidence, labels, weight)


def _degraded_trials(references: References, fold: int) -> Iterator[Trial]:
    """One fold of TCGA with normal tissue, with few reads and as z-scores, against its calls as it was."""
    model, random, tcga = fit_profile_model(references, fold, ()), np.random.default_rng(fold), references.tumours(TCGA)
    in_fold, normals = folds(tcga.samples) == fold, references.normals(TCGA).samples
    tumours, normals = with_genes(tcga, model.genes, in_fold), normals[folds(normals) == fold]
    count = len(tumours.samples)
    own = pd.Series(best_class(held_out_evidence(references, fold, (), tumours)[1].scores, CLASSES), tumours.samples)
    published = with_published_border(references, TCGA)[own.index]
    labels = [own, own.mask(own == ncn_labels(references, TCGA)["pam50"][own.index], published)]
    degraded = [sequenced_to(references, tumours, reads, random) for reads in (200_000, 30_000)]
    for genes in (model.genes, model.genes, pam50_genes(), pam50_genes()):
        beside, share = pd.Index(random.choice(normals, count)), random.uniform(0.05, 0.6, count)
        degraded.append(mix(references, tumours.samples, beside, share, genes))
    measured = [(cohort, cohort) for cohort in degraded]
    for positive_share, genes in ((0.4, model.genes), (0.8, pam50_genes())):
        scores = z_scored(references, TCGA, positive_share, in_fold, genes)[1]
        measured.append((fit_kinds(references, fold).uncentre(scores).cohort, scores))
    for cohort, given in measured:
        weight = np.full(len(cohort.samples), len(in_fold) ** -0.5)
        yield _trial(TCGA, cohort.samples, held_out_evidence(references, fold, (), cohort, given)[1], labels, weight)


STEP = Step(train, requires=("tpm", "gene_pairs"), cohorts=lambda references: references.platforms)
