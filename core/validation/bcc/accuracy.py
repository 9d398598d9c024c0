"""How well BCC recovers its labels and Ki67, and whether its calls hold on other pipelines and gene lists."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ...cohort import Cohort
from ...methods.bcc import CLASSES, STEPS
from ...methods.pam50 import CLOSE_CALL
from ...profile.centroids import pam50_genes
from ...profile.normal_tissue import MIN_GENES, MIN_GENES_WITH_HELP
from ...profile.platforms import PAM50_SIZE
from ...training.bcc.fitting import fit_model
from ...training.bcc.luminal import LUMB_SHARE, STUDY_SIZES, derived_labels, ki67_high
from ...training.cohorts import SCANB, TCGA, TCGA_STAR
from ...training.references import References
from ...training.unmixing import fit_profile_model
from ..calibration import calibration
from ..measure import Estimate, Measure, bootstrap, percentage, share
from ..stability import cross_validated, same_across_pipelines, same_in_any_company, same_with_genes_missing

HELD_OUT = "TCGA, five-fold cross-validation by patient, with gene selection and the search inside the folds"
F1_TARGETS = {"Basal": (0.98, 0.99, "0.99"), "HER2-high": (0.95, 0.97, "0.95"), "HER2-low": (0.85, 0.90, "0.82")}
LUMINALS = list(CLASSES[len(STEPS) :])


def accuracy(references: References) -> list[Measure]:
    return [*_against_labels(references), *_confidence(references), *_stability(references), *_ki67(references)]


@cache
def held_out_calls(references: References, name: str) -> pd.DataFrame:
    return _held_out(references)(references.tumours(name))


def _held_out(references: References, eliminate: bool = True) -> Callable[[Cohort], pd.DataFrame]:
    def predict(fold: int, cohort: Cohort) -> pd.DataFrame:
        profile = fit_profile_model(references, fold, ()).estimate(cohort)
        return fit_model(references, fold, eliminate).predict(cohort, profile).table

    return cross_validated(predict)


def _against_labels(references: References) -> list[Measure]:
    labels, counts = derived_labels(references), held_out_calls(references, TCGA)
    panel = held_out_calls(references, TCGA_STAR).reindex(labels.index)
    how = f"Against our derived labels. {HELD_OUT}"
    return [
        *(
            Measure(f"BCC F1: {name}", how, _f1(labels, counts, name), floor=floor, aim=aim, outside=f"{paper} (paper)")
            for name, (floor, aim, paper) in F1_TARGETS.items()
        ),
        percentage("BCC: all five classes", how, counts["bcc"] == labels),
        Measure("BCC F1: HER2-low, from the 50 genes alone", f"STAR file. {how}", _f1(labels, panel, "HER2-low")),
        *(
            calibration(
                f"BCC calibration error, {source}", how, calls["bcc_confidence"], calls["bcc"] == labels[calls.index]
            )
            for source, calls in (
                ("counts", counts.dropna(subset="bcc")),
                ("50-gene STAR file", panel.dropna(subset="bcc")),
            )
        ),
    ]


def _confidence(references: References) -> list[Measure]:
    calls = held_out_calls(references, TCGA)
    confidence, hits = calls["bcc_confidence"], calls["bcc"] == derived_labels(references)
    again = np.array([calls["bcc"] == derived_labels(references, study) for study in STUDY_SIZES]).mean(axis=0)
    return [
        calibration(
            "BCC calibration error, against labels derived again",
            f"LumA and LumB split anew with TCGA, METABRIC or SCAN-B left out. {HELD_OUT}",
            confidence,
            again,
        ),
        percentage("BCC calls flagged as close", HELD_OUT, confidence < CLOSE_CALL),
        percentage("BCC calls not flagged as close that equal the label", HELD_OUT, hits[confidence >= CLOSE_CALL]),
        percentage("BCC calls of confidence over 0.99 that equal the label", HELD_OUT, hits[confidence > 0.99]),
    ]


def _f1(labels: pd.Series, calls: pd.DataFrame, name: str) -> Estimate:
    def f1(truth: np.ndarray, called: np.ndarray) -> float:
        return 2 * (truth & called).sum() / (truth.sum() + called.sum())

    return bootstrap(f1, labels[calls.index] == name, calls["bcc"] == name)


def _stability(references: References) -> list[Measure]:
    tcga, star = references.tumours(TCGA), references.tumours(TCGA_STAR)
    genes = fit_profile_model(references, None, ()).genes

    def call(cohort: Cohort) -> pd.Series:
        return _held_out(references)(cohort)["bcc"]

    def with_every_gene_kept(cohort: Cohort) -> pd.Series:
        return _held_out(references, eliminate=False)(cohort)["bcc"]

    def keeping(cohort: Cohort, count: int) -> Estimate:
        """Agreement when only ERBB2 and a random few of the other PAM50 genes are left."""
        random, others = np.random.default_rng(0), [gene for gene in pam50_genes() if gene != "ERBB2"]
        draws = [
            cohort.expression.columns.isin(random.choice(others, PAM50_SIZE - count, replace=False)) for _ in range(20)
        ]
        lost = np.array(draws)[random.integers(len(draws), size=len(cohort.samples))]
        return share(call(replace(cohort, expression=cohort.expression.mask(lost))) == call(cohort))

    same = {
        "with a fifth of the genes missing": same_with_genes_missing(tcga, call),
        "with a fifth of a 50-gene panel missing": same_with_genes_missing(star, call),
    }
    also = {
        "with a fifth of the panel missing, without SHAP elimination": same_with_genes_missing(
            star, with_every_gene_kept
        ),
        f"from a panel at the floor of {MIN_GENES} genes": keeping(star, MIN_GENES),
        f"from a transcriptome at the floor of {MIN_GENES_WITH_HELP} PAM50 genes": keeping(tcga, MIN_GENES_WITH_HELP),
    }
    company = same_in_any_company(replace(tcga, expression=tcga.genes(genes)), _held_out(references), alone=10)
    how = f"Five classes; a withheld call counts as changed. {HELD_OUT}"
    pipelines = same_across_pipelines(references, call)
    return [
        percentage("Same BCC call from counts, RSEM and STAR (worst pair)", how, pipelines, floor=0.97, aim=0.99),
        *(percentage(f"Same BCC call {when}", how, value, floor=0.92, aim=0.96) for when, value in same.items()),
        *(percentage(f"Same BCC call {when}", how, value) for when, value in also.items()),
        percentage("Same BCC result alone, in a subset and in reverse order", HELD_OUT, company, floor=1.0),
    ]


def _ki67(references: References) -> list[Measure]:
    def margins(fold: int, cohort: Cohort) -> pd.Series:
        model, profile = fit_model(references, fold, True), fit_profile_model(references, fold, ()).estimate(cohort)
        return pd.Series(
            model.split.margin(model.split.scores(profile.centred + model.centre[:PAM50_SIZE])), cohort.samples
        )

    scanb, tcga = held_out_calls(references, SCANB), held_out_calls(references, TCGA)["bcc"]
    known = scanb.assign(high=ki67_high(references, SCANB))[scanb["bcc"].isin(LUMINALS)].dropna(subset="high")
    margin = cross_validated(margins)(references.tumours(SCANB))
    high, lumb = known["high"] == 1, known["bcc"] == "LumB"
    how = "SCAN-B's luminal tumours with a Ki67 result, a low-risk subset; cross-validated by patient"
    return [
        percentage("Ki67 above 20% that is LumB (recall)", how, lumb[high], outside="85% (paper)"),
        percentage("LumB that has Ki67 above 20%", how, high[lumb]),
        Measure("LumB score against Ki67, AUC", how, bootstrap(roc_auc_score, high, margin[known.index])),
        percentage(
            "Luminal tumours that are LumB",
            HELD_OUT,
            tcga[tcga.isin(LUMINALS)] == "LumB",
            outside=f"{LUMB_SHARE:.0%} (paper)",
        ),
    ]
