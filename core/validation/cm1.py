"""Measure the shipped CM1 ensemble, and repeat the paper's experiment on METABRIC (Milioli 2015)."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.discover.cm1_list import usable_classes
from ..analysis.discover.held_out import patient_folds, patients
from ..analysis.discover.voting import FOLDS as TEN_FOLDS
from ..analysis.discover.voting import Design, cast_votes
from ..analysis.subtypes.agreement import fleiss_kappa
from ..cohort import Cohort
from ..methods import cm1
from ..profile.centroids import CLASSES, pam50_genes
from ..training.cm1 import fit
from ..training.cohorts import METABRIC, PIPELINES, TCGA, by_platform
from ..training.labels import ncn_labels
from ..training.references import FOLDS, References
from .measure import Estimate, Measure, Report, bootstrap, percentage, seconds_since
from .stability import cross_validated, same_across_pipelines, same_in_any_company, thinned

# Table 7, PAM50 list: the majority against the original labels, and the classifiers among themselves.
PAPER_KAPPAS = {"discovery": (0.84, 0.724), "validation": (0.618, 0.729)}
TOLERANCE = 0.08


def validate(references: References) -> list[Measure]:
    return [*_shipped(references), *_transfer(references), *_paper(references)]


def _call(model: dict[str, Any], cohort: Cohort) -> pd.Series:
    return cm1.predict(model, cohort).table["cm1"]


def _shipped(references: References) -> list[Measure]:
    models = [fit(references, references.labelled, fold) for fold in range(FOLDS)]
    call = cross_validated(lambda fold, cohort: _call(models[fold], cohort))
    tcga = references.tumours(TCGA)
    tcga = replace(tcga, expression=tcga.expression[cm1.genes()])
    calls, truth = call(tcga), ncn_labels(references, TCGA)["pam50"]
    how = "TCGA counts, five folds by patient"
    against = "against cohort-centred PAM50 in five classes; Inconsistent counts as wrong"
    return [
        percentage("Agreement with PAM50", f"{how}, {against}", calls == truth),
        percentage("Inconsistent", how, calls == cm1.INCONSISTENT, lower_is_better=True),
        percentage(
            "Same label across pipelines",
            "TCGA's counts, RSEM and 50-gene STAR files, held out; the worst pair",
            same_across_pipelines(references, call),
        ),
        percentage(
            "Agreement with PAM50 at the coverage floor",
            f"{how}; each sample keeps a random {cm1.MIN_COVERAGE:.0%} of the genes",
            call(thinned(tcga, cm1.MIN_COVERAGE)) == truth,
        ),
        percentage(
            "Same alone and in any company",
            "TCGA counts, reversed, in a third of the cohort and one at a time",
            same_in_any_company(tcga, lambda cohort: cm1.predict(models[0], cohort).table, alone=10),
            floor=1,
        ),
    ]


def _transfer(references: References) -> list[Measure]:
    measures = []
    for platform, names in by_platform([name for name in references.labelled if name not in PIPELINES]).items():
        model = fit(references, [name for name in references.labelled if name not in names])
        hits = [_call(model, references.tumours(name)) == ncn_labels(references, name)["pam50"] for name in names]
        how = "No sample of this platform in training; five classes, and Inconsistent counts as wrong"
        measures.append(percentage(f"Agreement with PAM50, {platform}", how, pd.concat(hits)))
    return measures


def _paper(references: References) -> list[Measure]:
    """As in the paper, the two halves share a platform and are not scaled."""
    metabric = references.cohort(METABRIC)
    labels = usable_classes(metabric.clinical["pam50_published"].where(lambda label: label.isin(CLASSES)))
    sets = metabric.clinical["split"].where(labels.notna())
    folds = patient_folds(labels[sets == "discovery"], patients(metabric.clinical), TEN_FOLDS)
    design = Design(labels, sets, "discovery", folds, scaled=False)
    start = time.process_time()
    predictions = cast_votes(metabric.expression, design, pam50_genes(), lambda: None).predictions
    measures = [
        Measure(
            "Seconds for the paper's experiment",
            "24 classifiers, ten folds of METABRIC discovery and then its validation set; processor time of one run",
            seconds_since(start, len(predictions)),
            floor=60,
            lower_is_better=True,
        )
    ]
    distances = []
    for name, how in (("discovery", "ten-fold cross-validation"), ("validation", "trained on discovery")):
        votes = predictions[sets[predictions.index] == name]
        majority = cm1.majority(cm1.count_votes(votes.to_numpy(), len(CLASSES)), list(labels.cat.categories))
        raters = {
            "majority against original": np.column_stack([majority, labels[votes.index]]),
            "among classifiers": votes,
        }
        for (title, table), paper in zip(raters.items(), PAPER_KAPPAS[name], strict=True):
            kappa = bootstrap(lambda rows: fleiss_kappa(pd.DataFrame(rows)), table)
            distances.append(_distance(kappa, paper))
            measures.append(
                Measure(
                    f"The paper's experiment, METABRIC {name}: Fleiss' kappa, {title}",
                    f"PAM50 list, {how}; the matrix lacks the HER2-positive tumours",
                    kappa,
                    outside=f"{paper} (paper)",
                )
            )
    name, furthest = "Largest distance of those kappas from the paper's", max(distances, key=lambda each: each.value)
    return [*measures, Measure(name, "Above or below", furthest, floor=TOLERANCE, lower_is_better=True)]


def _distance(kappa: Estimate, paper: float) -> Estimate:
    nearest, furthest = max(kappa.low - paper, paper - kappa.high, 0), max(kappa.high - paper, paper - kappa.low)
    return Estimate(abs(kappa.value - paper), nearest, furthest, kappa.n)


REPORT = Report("CM1 ensemble", ("cm1",), validate)
