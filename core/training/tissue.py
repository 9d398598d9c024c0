"""Train and validate the tissue check."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.method import NOT_BREAST
from subtype_explorer.methods.tissue import (
    ATYPICAL,
    EPITHELIUM,
    LINEAGE,
    NORMAL,
    ORGANS,
    TUMOUR,
    check_tissue,
    highest_three,
)
from subtype_explorer.training.cohorts import PIPELINES, TCGA, TCGA_STAR, platform_of, title
from subtype_explorer.training.measure import Measure, share
from subtype_explorer.training.platforms import fit_profile_model
from subtype_explorer.training.references import References, folds, subset
from subtype_explorer.training.stability import cross_validated
from subtype_explorer.training.step import Step

LOWEST_ORGAN_LIMIT = 6.5  # log2 TPM; above an array's background


def train(references: References) -> dict[str, Any]:
    return _fit(references, None)


@cache
def _fit(references: References, fold: int | None) -> dict[str, Any]:
    profile_model = fit_profile_model(references, fold, ())
    groups = [pick(references, name) for pick in (References.tumours, _normals) for name in (TCGA, TCGA_STAR)]
    groups = [subset(cohort, folds(cohort.samples) != fold) for cohort in groups]
    centred = np.concatenate([profile_model.estimate(cohort).centred for cohort in groups])
    is_normal = np.concatenate([cohort.samples.str.endswith("-11") for cohort in groups])
    normal = LogisticRegression(C=0.003, class_weight={False: 1, True: 4}, max_iter=1000)  # shrunk hard, to transfer
    normal.fit(centred, is_normal)
    tumours = groups[0]
    anchors = tumours.genes(profile_model.genes)
    return {
        "normal_weights": normal.coef_[0].round(4).tolist(),
        "normal_intercept": round(float(normal.intercept_[0]), 4),
        "medians": tumours.genes(LINEAGE + EPITHELIUM).median().round(2).to_dict(),
        "organ_limits": {organ: _organ_limit(tumours, genes) for organ, genes in ORGANS.items()},
        "anchors": profile_model.genes,
        "anchor_means": anchors.mean().round(2).tolist(),
        "anchor_mean_squares": (anchors**2).mean().round(2).tolist(),
    }


def _organ_limit(tumours: Cohort, genes: tuple[str, ...]) -> float:
    """Twice the level that one breast tumour in 200 exceeds."""
    return round(max(float(np.quantile(highest_three(tumours.genes(genes), genes), 0.995)) + 1, LOWEST_ORGAN_LIMIT), 2)


def _normals(references: References, name: str) -> Cohort:
    cohort = references.cohort(name)
    return subset(cohort, cohort.samples.str.endswith("-11"))


def validate(references: References) -> list[Measure]:
    def check(fold: int | None, cohort: Cohort, without: tuple[str, ...] = ()) -> pd.Series:
        profile = fit_profile_model(references, fold, without).estimate(cohort)
        return check_tissue(cohort, profile, _fit(references, fold)).table["tissue"]

    held_out, how = cross_validated(check), "cross-validated by patient"
    known = {name: held_out(references.tumours(name)) for name in references.labelled}
    unseen = {name: check(None, references.tumours(name), platform_of(name)) for name in known if name not in PIPELINES}
    measures = []
    for tissues, seen in ((known, how), (unseen, "platform left out of training")):
        worst = max(tissues, key=lambda name: (tissues[name] == NOT_BREAST).mean())
        name, estimate = f"Real tumours refused as not breast, {seen}", share(tissues[worst] == NOT_BREAST)
        measures.append(
            Measure(name, f"The worst cohort: {title(worst)}", estimate, percent=True, floor=0.01, lower_is_better=True)
        )
    for tissue, wording in ((NORMAL, "resembling normal breast"), (ATYPICAL, "atypical")):
        for tissues, seen in ((known, how), (unseen, "platform left out of training")):
            estimate = share(pd.concat(tissues) == tissue)
            measures.append(
                Measure(f"Real tumours flagged as {wording}, {seen}", "The cohorts together", estimate, percent=True)
            )
    for name, genes in ((TCGA, "all genes"), (TCGA_STAR, "50 genes")):
        normal = share(held_out(_normals(references, name)) == NORMAL)
        measures.append(
            Measure(
                f"Normal breast flagged as such, from {genes}", f"{title(name)}, {how}", normal, percent=True, floor=0.9
            )
        )
        caught = share(held_out(_shuffled(references.tumours(name))) != TUMOUR)
        measures.append(
            Measure(
                f"Shuffled samples refused or flagged, from {genes}",
                f"{title(name)}, each sample's values dealt to genes at random",
                caught,
                percent=True,
            )
        )
    return measures


def _shuffled(cohort: Cohort) -> Cohort:
    values = np.random.default_rng(0).permuted(cohort.expression.to_numpy(), axis=1)
    return replace(cohort, expression=pd.DataFrame(values, cohort.samples, cohort.expression.columns))


STEP = Step("Tissue check", ("tissue",), validate, train, requires=("pam50",))
