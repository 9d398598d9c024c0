"""Measure our gene-pair predictors on patients that they did not see."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..methods import gene_pairs
from ..methods.pair_rules import RuleModel
from ..training.cohorts import CALGB, EXPO, METABRIC, SCANB, TCGA, TCGA_STAR
from ..training.gene_pairs import fit, labels_to_learn
from ..training.labels import ncn_labels
from ..training.references import FOLDS, References
from . import stability
from .measure import Measure, Report, bootstrap, percentage, share
from .pathology import against_pathology

UNSEEN = "cross-validated by patient"


def _predict(models: dict[str, RuleModel], cohort: Cohort) -> pd.DataFrame:
    return gene_pairs.predict(models, replace(cohort, clinical=cohort.clinical[[]])).table


def validate(references: References) -> list[Measure]:
    models = [fit(references, without_fold=fold) for fold in range(FOLDS)]
    predict = stability.cross_validated(lambda fold, cohort: _predict(models[fold], cohort))
    calls = {name: predict(references.tumours(name)) for name in (TCGA, SCANB)}

    def four_classes(cohort: Cohort) -> pd.Series:
        return predict(cohort)["ssp_4class"]

    return [
        *_subtype_measures(references, calls[TCGA]),
        percentage(
            "Gene pairs: same four-class call from three pipelines",
            f"TCGA's counts, RSEM and STAR files, worst pair, {UNSEEN}",
            stability.same_across_pipelines(references, four_classes),
        ),
        *_thinned_measures(references.tumours(TCGA_STAR), four_classes),
        *_marker_measures(references, calls),
        *_transfer_measures(references),
    ]


def _subtype_measures(references: References, calls: pd.DataFrame) -> Iterator[Measure]:
    labels, how = labels_to_learn(references, TCGA), f"TCGA, {UNSEEN}"
    for column, what, paper in (("ssp_4class", "four classes", "90%"), ("ssp_pam50", "five classes", "85%")):
        agreement = share(calls[column] == labels[column])
        yield percentage(f"Gene pairs against NCN, {what}", how, agreement, outside=f"{paper} (Staaf 2022)")
    explained = bootstrap(lambda a, b: np.corrcoef(a, b)[0, 1] ** 2, calls["ssp_ror"], labels["ssp_ror"].astype(float))
    yield Measure("Gene pairs against NCN, binned ROR, R²", how, explained, outside="0.88 (Staaf 2022)")


def _thinned_measures(panel: Cohort, call: stability.Call) -> Iterator[Measure]:
    for missing in (0.2, 0.3):
        yield percentage(
            f"Gene pairs: same four-class call with {missing:.0%} of the genes missing",
            f"TCGA's 50-gene file, {UNSEEN}; a withheld call counts as changed",
            stability.same_with_genes_missing(panel, call, missing),
        )


def _marker_measures(references: References, calls: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    for name, column, what, outside in (
        (TCGA, "er", "ER", ""),
        (TCGA, "pr", "PR", ""),
        (TCGA, "her2", "HER2", ""),
        (TCGA, "her2_by_er", "HER2 by ER status", "92% (Staaf 2022)"),
        (SCANB, "ki67", "Ki67", "80% (Staaf 2022)"),
        (SCANB, "grade", "grade (kappa)", "0.38 (Staaf 2022)"),
    ):
        estimate = against_pathology(references, name, column.split("_")[0], calls[name][f"ssp_{column}"])
        how = f"{'TCGA' if name == TCGA else 'SCAN-B'}, {UNSEEN}"
        yield Measure(
            f"Gene pairs against pathology, {what}", how, estimate, percent=column != "grade", outside=outside
        )


def _transfer_measures(references: References) -> Iterator[Measure]:
    calls = _predict(fit(references, without=(EXPO,)), references.tumours(EXPO))
    for marker in ("er", "her2"):
        estimate = against_pathology(references, EXPO, marker, calls[f"ssp_{marker}"])
        yield percentage(f"Gene pairs on expO, {marker.upper()}", "expO left out of training", estimate)
    for name, title in ((METABRIC, "METABRIC"), (CALGB, "CALGB 9741 (NanoString)")):
        calls = _predict(fit(references, without=(name,)), references.tumours(name))
        agreement = share(calls["ssp_4class"] == ncn_labels(references, name)["pam50_4class"])
        yield percentage(f"Gene pairs on {title}, four classes", "Against NCN, left out of training", agreement)


REPORT = Report("Gene-pair predictors", ("gene_pairs",), validate)
