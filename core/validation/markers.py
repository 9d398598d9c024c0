"""Measure the predicted ER, PR, HER2, Ki67 and grade against pathology that the models did not see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ..cohort import Cohort
from ..methods import markers
from ..methods.markers import MARKERS, OrdinalModel
from ..profile.normal_tissue import MIN_GENES, ProfileModel, Profiles
from ..profile.platforms import PAM50_SIZE
from ..training.cohorts import EXPO, METABRIC, SCANB, TCGA, TCGA_STAR, described, platform_of
from ..training.markers import LEADING_GENES, fit
from ..training.pathology import pathology
from ..training.references import FOLDS, References
from ..training.unmixing import fit_profile_model
from . import stability
from .calibration import calibration
from .measure import Estimate, Measure, Report, bootstrap, percentage
from .pathology import against_pathology
from .simple_methods import beside, by_one_gene, by_staafs_rules

UNSEEN = "cross-validated by patient"
Predict = Callable[[Cohort], pd.DataFrame]


@dataclass(frozen=True)
class Fitted:
    profile: ProfileModel
    models: dict[str, OrdinalModel]

    def predict(self, cohort: Cohort) -> pd.DataFrame:
        return self.call(cohort, self.profile.estimate(cohort))

    def call(self, cohort: Cohort, profile: Profiles) -> pd.DataFrame:
        return markers.predict(self.models, profile, cohort).table


@cache
def fitted_markers(references: References, fold: int | None, without: tuple[str, ...]) -> Fitted:
    profile = fit_profile_model(references, fold, without)
    return Fitted(profile, fit(references, profile, fold, without))


def validate(references: References) -> list[Measure]:
    fitted = [fitted_markers(references, fold, ()) for fold in range(FOLDS)]
    predict = stability.cross_validated(lambda fold, cohort: fitted[fold].predict(cohort))
    calls = {name: predict(references.tumours(name)) for name in (TCGA, TCGA_STAR, SCANB, METABRIC, EXPO)}
    return [
        *_accuracy(references, calls),
        *_transfer(references),
        *_calibration(references, calls),
        *_stability(references, predict),
    ]


def _accuracy(references: References, calls: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    def measured(name: str, key: str, title: str) -> Measure:
        estimate = against_pathology(references, name, key, calls[name][f"rna_{key}"])
        what = "Grade against pathology, kappa" if key == "grade" else f"{MARKERS[key].label} against pathology"
        return Measure(f"{what}: {title}", UNSEEN.capitalize(), estimate, percent=key != "grade")

    rules = by_staafs_rules(references)
    for key, floor, aim in (("er", 0.935, 0.95), ("pr", 0.87, 0.89), ("her2", 0.90, 0.92)):
        simple = _one_gene(references, TCGA, key)
        if f"sspbc_{key}" in rules:
            simple["Staaf's rules"] = against_pathology(references, TCGA, key, rules[f"sspbc_{key}"])
        yield beside(replace(measured(TCGA, key, "TCGA"), floor=floor, aim=aim), simple)
    yield from (measured(TCGA_STAR, key, "TCGA's 50-gene file") for key in LEADING_GENES)
    for key, paper in (("er", "96%"), ("her2", "92%"), ("ki67", "80%")):
        yield replace(measured(SCANB, key, "SCAN-B"), outside=f"{paper} (Staaf 2022)")
    yield replace(measured(SCANB, "grade", "SCAN-B"), floor=0.40, aim=0.50, outside="0.38 (Staaf 2022)")

    reported = pathology(references, SCANB).query("er == 'Positive'")["ki67"].dropna()
    call, confidence = (calls[SCANB].loc[reported.index, column] for column in ("rna_ki67", "rna_ki67_confidence"))
    area = bootstrap(roc_auc_score, reported == "High", confidence.where(call == "High", 1 - confidence))
    yield Measure("Ki67 within SCAN-B's ER+ tumours, AUC", UNSEEN.capitalize(), area, floor=0.70, aim=0.80)


def _one_gene(references: References, name: str, key: str) -> dict[str, Estimate]:
    gene = MARKERS[key].key_genes[0]
    return {f"{gene} alone": against_pathology(references, name, key, by_one_gene(references.tumours(name), gene))}


def _transfer(references: References) -> Iterator[Measure]:
    targets = {"er": (0.83, 0.87), "her2": (0.80, 0.85)}
    for without, title, how, keys in (
        ((EXPO,), "expO", "expO left out of training", ("er", "her2", "grade")),
        (platform_of(EXPO), "expO, as a new platform", "All Affymetrix cohorts left out", ("er", "her2")),
        ((METABRIC,), "METABRIC, as a new platform", "METABRIC left out of training", ("er", "grade")),
    ):
        calls = fitted_markers(references, None, without).predict(references.tumours(without[0]))
        for key in keys:
            estimate = against_pathology(references, without[0], key, calls[f"rna_{key}"])
            floor, aim = targets.get(key, (None, None)) if without == (EXPO,) else (None, None)
            what = "Grade, kappa" if key == "grade" else MARKERS[key].label
            measure = Measure(f"{what}: {title}", how, estimate, percent=key != "grade", floor=floor, aim=aim)
            if key != "grade" and without != (EXPO,):
                measure = replace(measure, headline=f"{what} against pathology in {described(without[0]).title}")
            yield beside(measure, {} if key == "grade" else _one_gene(references, without[0], key))


def _calibration(references: References, calls: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    names = [name for name in calls if name != TCGA_STAR]
    predicted = pd.concat([calls[name] for name in names])
    reported = pd.concat([pathology(references, name) for name in names])
    for key, marker in MARKERS.items():
        both = (predicted[f"rna_{key}"].notna() & reported[key].notna()).to_numpy()
        correct = predicted[f"rna_{key}"] == reported[key]
        yield calibration(
            f"Calibration error of predicted {marker.label}",
            f"TCGA, SCAN-B, METABRIC and expO where they have a call and a report, {UNSEEN}",
            predicted[f"rna_{key}_confidence"][both],
            correct[both],
        )


def _stability(references: References, predict: Predict) -> Iterator[Measure]:
    """The last figure is at the fewest genes that a panel may have."""
    columns = [f"rna_{key}" for key in MARKERS]
    panel, whole = references.tumours(TCGA_STAR), predict(references.tumours(TCGA))[columns]
    calls = predict(panel)[columns]
    same = np.equal(*calls.align(whole, join="inner")).to_numpy().ravel()
    yield percentage("Same marker call from TCGA's counts and 50-gene file", f"All five, {UNSEEN}", same)

    random, genes = np.random.default_rng(0), panel.expression.shape[1]
    for kept in (0.8, MIN_GENES / PAM50_SIZE):
        lost = np.array([random.permutation(genes) >= kept * genes for _ in range(20)])
        thinned = panel.expression.mask(lost[random.integers(len(lost), size=len(calls))])
        fewer = predict(replace(panel, expression=thinned))[columns]
        same = (fewer == calls).to_numpy()[fewer.notna().to_numpy()]
        how = f"TCGA's 50-gene file; all five markers, where their key genes remain; {UNSEEN}"
        yield percentage(f"Same marker call from {kept:.0%} of the 50 genes", how, same)


REPORT = Report("Markers from RNA", ("markers",), validate)
