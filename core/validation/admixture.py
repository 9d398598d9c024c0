"""Measure the admixture proportions on patients and platforms that the metagenes did not see."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from ..analysis.subtypes import ssnmf
from ..cohort import Cohort
from ..methods.admixture import MIN_COVERAGE, SUBTYPES, admixture
from ..training.admixture import fit, training_set
from ..training.bridge import NO_FOLD, tissue_effects
from ..training.cohorts import EXPO, GSE31448, SCANB, TCGA, TCGA_RSEM
from ..training.labels import ncn_labels
from ..training.mixtures import matched_mixtures
from ..training.references import References, folds, subset
from ..training.unmixing import fit_profile_model
from .measure import Estimate, Measure, Report, bootstrap, percentage, seconds_since, share
from .prognosis import correlation, tertile_hazard_ratio
from .stability import cross_validated


def _held_out(references: References, cohort: Cohort, scanb: bool = True) -> pd.DataFrame:
    """Each tumour's result from the model that did not see its fold."""

    def project(fold: int, part: Cohort) -> pd.DataFrame:
        removed = fit_profile_model(references, fold, () if scanb else (SCANB,)).estimate(part).removed
        return admixture(part, *fit(references, fold, scanb), removed @ _tissue_effects(references, fold, scanb)).table

    return cross_validated(project)(cohort)


@cache
def _tissue_effects(references: References, fold: int, scanb: bool) -> np.ndarray:
    return tissue_effects(references, fit(references, fold, scanb)[0], fold)


def _with_normal_tissue(references: References) -> Iterator[Measure]:
    unmixed = _held_out(references, matched_mixtures(references, 0))
    for part in (0.25, 0.5):
        mixed = _held_out(references, matched_mixtures(references, part))
        how = "TCGA's tumours mixed with their matched normal tissue, five-fold by patient"
        same = share(mixed["admixture_subtype"] == unmixed["admixture_subtype"])
        yield percentage(f"Same largest proportion with {part:.0%} normal tissue", how, same)
        shift = bootstrap(np.mean, mixed["p_luma"] - unmixed["p_luma"])
        yield Measure(f"pLumA: mean shift with {part:.0%} normal tissue", how, shift)


def validate(references: References) -> list[Measure]:
    tcga, labels = references.tumours(TCGA), ncn_labels(references, TCGA)["pam50"]
    counts, rsem = _held_out(references, tcga), _held_out(references, references.tumours(TCGA_RSEM))
    luminal_a = counts.loc[labels == "LumA", "p_luma"]
    published = tcga.clinical["pam50_published"]
    nested = "five-fold by patient, with genes, k and lambda chosen inside the folds"
    return [
        percentage(
            "Largest proportion is the PAM50 subtype",
            f"TCGA without Normal-like tumours, against derived nearest-centroid labels; {nested}",
            _agreement(counts, labels),
            floor=0.82,
        ),
        percentage(
            "Largest proportion is the published PAM50 subtype",
            "The same projections, against TCGA's published calls",
            _agreement(counts, published),
            floor=0.82,
        ),
        Measure(
            "Span of pLumA, 10th to 90th centile",
            "Held-out TCGA LumA tumours",
            bootstrap(lambda values: np.ptp(np.quantile(values, [0.1, 0.9])), luminal_a),
            floor=0.25,
        ),
        Measure(
            "pLumA: correlation between pipelines",
            "Held-out TCGA LumA tumours, counts against the RSEM file",
            correlation(luminal_a, rsem["p_luma"]),
            floor=0.95,
        ),
        *(
            Measure(
                f"pLumA: hazard ratio, lowest against highest tertile ({source} LumA)",
                "Held-out TCGA tumours, overall survival, crude. Survival played no part in fitting or in any choice",
                tertile_hazard_ratio(
                    -counts.loc[calls == "LumA", "p_luma"], tcga.clinical["OS_days"], tcga.clinical["OS"]
                ),
                outside="1.91 (1.08 to 3.63; Kumar 2023)",
            )
            for source, calls in (("published", published), ("derived", labels))
        ),
        *_with_normal_tissue(references),
        _speed(references),
        *_transfer(references),
        *_coverage(references, luminal_a),
    ]


def _agreement(results: pd.DataFrame, labels: pd.Series) -> Estimate:
    return share((results["admixture_subtype"] == labels)[labels.isin(SUBTYPES)])


def _speed(references: References) -> Measure:
    labels = training_set(references, NO_FOLD)[1]
    expression, start = references.tumours(TCGA).expression.loc[labels.index], time.process_time()
    setting = ssnmf.best_setting(ssnmf.cross_validate(expression, labels, folds(labels.index)))
    ssnmf.fit(ssnmf.pose(expression[ssnmf.informative_genes(expression, labels)], labels), *setting)
    how = "The choice of genes, the five-fold search for k and lambda, and the fit; processor time of one run"
    return Measure(
        "Seconds for a full TCGA fit", how, seconds_since(start, len(labels)), floor=15, lower_is_better=True
    )


def _transfer(references: References) -> Iterator[Measure]:
    for name, title, how, scanb in (
        (SCANB, "SCAN-B, an unseen pipeline", "No SCAN-B sample in the metagenes or the bridge", False),
        (SCANB, "SCAN-B", "The bridge has seen the other folds of SCAN-B", True),
        (GSE31448, "Affymetrix, whole array", "GSE31448; the bridge has seen its other folds", True),
        (EXPO, "Affymetrix, 657 genes", "expO, which played no part in training", True),
    ):
        results = _held_out(references, references.tumours(name), scanb)
        yield percentage(
            f"Largest proportion is the PAM50 subtype: {title}",
            f"{how}. Against derived nearest-centroid labels",
            _agreement(results, ncn_labels(references, name)["pam50"]),
        )


def _coverage(references: References, luminal_a: pd.Series) -> Iterator[Measure]:
    """What is lost at the coverage floor, and on a gene list that somebody chose."""
    tcga = references.tumours(TCGA)
    tcga = subset(tcga, tcga.samples.isin(luminal_a.index))
    expression = tcga.expression
    kept = np.random.default_rng(0).random(expression.shape) < MIN_COVERAGE
    listed = expression.columns.isin(references.tumours(EXPO).expression.columns)
    for title, how, partial in (
        ("at the coverage floor", f"a random {MIN_COVERAGE:.0%} of each tumour's genes", expression.where(kept)),
        ("on a 657-gene list", "only the genes of the expO file", expression.loc[:, listed]),
    ):
        yield Measure(
            f"pLumA: correlation {title}",
            f"Held-out TCGA LumA tumours, all genes against {how}",
            correlation(luminal_a, _held_out(references, replace(tcga, expression=partial))["p_luma"]),
        )


REPORT = Report("Admixture", ("admixture",), validate)
