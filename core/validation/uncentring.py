"""Measure the calls on centred data."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..methods.bcc import ADDED_GENES
from ..methods.runner import classify
from ..training.cohorts import NEOADJUVANT, NKI, PIPELINES, TCGA, UNC, described, title
from ..training.references import FOLDS, References, folds, subset
from ..training.uncentring import z_scored
from ..training.unmixing import fit_profile_model
from .calibration import calibration
from .held_out import results_without
from .measure import Measure, Report, bootstrap, percentage
from .prognosis import concordance
from .simple_methods import MEDIAN_CENTRING, against_published, beside, ror_by_median_centring, simple_calls

SCHEMES = {"pam50_4class": "Four-class PAM50", "bcc": "BCC"}
POSITIVE_SHARES, EXTREMES = (0.2, 0.4, 0.6, 0.75, 0.9), (0.0, 1.0)


def validate(references: References) -> list[Measure]:
    return [*_against_uncentred(references), *_real_cohorts(references)]


def _both_ways(references: References, name: str, positive_share: float) -> pd.DataFrame:
    """Results from z-scores and from the values as measured. TCGA, which taught the kinds, is z-scored fold by fold."""
    tumours, parts = references.tumours(name), []
    for fold in range(FOLDS) if name == TCGA else [None]:
        rows = np.ones(len(tumours.samples), dtype=bool) if fold is None else folds(tumours.samples) == fold
        genes = tumours.expression.columns.intersection([*fit_profile_model(references, fold, ()).genes, *ADDED_GENES])
        measured, scores = z_scored(references, name, positive_share, rows, list(genes))
        ways = {"measured": measured, "centred": scores}
        parts.append(pd.concat({way: results_without(references, fold, each) for way, each in ways.items()}, axis=1))
    return pd.concat(parts).dropna(subset=[("measured", column) for column in SCHEMES])


def _against_uncentred(references: References) -> Iterator[Measure]:
    names = [name for name in references.labelled if name not in PIPELINES[1:]]
    results = {
        part: pd.concat({name: _both_ways(references, name, part) for name in names})
        for part in (*POSITIVE_SHARES, *EXTREMES)
    }
    mixes = pd.concat({part: results[part] for part in POSITIVE_SHARES})
    how = "Up to 200 tumours of each reference cohort at each make-up, z-scored among themselves; TCGA by held-out fold"
    for column, scheme in SCHEMES.items():
        same = mixes["centred", column] == mixes["measured", column]
        name = f"{scheme} from z-scores equals the uncentred call"
        alike = partial(percentage, how=how, column=scheme)
        part, cohort = (same.groupby(level=level).mean().idxmin() for level in (0, 1))
        yield alike(f"{name}: 20% to 90% ER-positive", hits=same, floor=0.88, aim=0.93)
        yield alike(f"{name}: the worst of those make-ups", hits=same[part], floor=0.88, aim=0.93)
        yield alike(f"{name}: the worst cohort", hits=same.xs(cohort, level=1))
        for part in EXTREMES:
            kept = results[part]["centred", column] == results[part]["measured", column]
            yield alike(f"{name}: {part:.0%} ER-positive", hits=kept)
        called = mixes["centred", f"{column}_confidence"].dropna(), same[mixes["centred", column].notna()]
        yield calibration(f"{scheme} from z-scores: calibration error", how, *called, has_floor=False, column=scheme)
    gap = (mixes["centred", "ror_genomic"] - mixes["measured", "ror_genomic"]).abs().dropna()
    yield Measure("ROR from z-scores: mean gap in points", how, bootstrap(np.mean, gap), lower_is_better=True)


def _real_cohorts(references: References) -> Iterator[Measure]:
    methods = ["pam50", "ror", "score_70_gene"]
    calls = classify(references.tumours(NKI), methods, references.models).table
    outcome = [references.tumours(NKI).clinical[column] for column in described(NKI).outcome]
    how, ror = "Distant metastasis. No model has seen the cohort, and no setting was chosen by it", calls["ror_genomic"]
    simple = concordance(ror_by_median_centring(references.tumours(NKI)).where(ror.notna()), *outcome)
    ours = Measure(f"C-index of ROR: {title(NKI)}", how, concordance(ror, *outcome), headline="ROR in NKI, C-index")
    yield beside(ours, {MEDIAN_CENTRING: simple})
    how += ". The 70 genes were chosen on 61 of these patients"
    yield Measure(f"C-index of the 70-gene score: {title(NKI)}", how, concordance(-calls["score_70_gene"], *outcome))

    def agreement(name: str, cohort: Cohort, how: str) -> Measure:
        return against_published(
            f"Agreement with the published four classes: {name}",
            how,
            cohort.clinical["pam50_published"],
            classify(cohort, ["pam50"], references.models).table["pam50_4class"],
            simple_calls(references, cohort),
        )

    series, how = (
        references.tumours(NEOADJUVANT),
        "No model has seen the cohort, but settings were chosen with it in view",
    )
    whole = agreement(title(NEOADJUVANT), series, how)
    yield replace(whole, floor=0.88, aim=0.90, headline="PAM50 in two neoadjuvant series (z-scores)")
    for status, code in (("ER-positive", 1), ("ER-negative", 0)):
        part = subset(series, (series.clinical["er"] == code).to_numpy())
        part = replace(part, expression=(part.expression - part.expression.mean()) / part.expression.std())
        skewed = agreement(f"its {status} tumours, z-scored alone", part, how)
        yield replace(skewed, headline=f"The same, when only its {status} tumours are given")
    circular = agreement(title(UNC), references.tumours(UNC), f"{how}. Parker's centroids were made from these tumours")
    yield replace(circular, headline="PAM50 in UNC (two-colour), PAM50's own training set")


REPORT = Report("Centred data", ("pam50", "bcc", "ror"), validate)
