"""Parker's PAM50 call: centre each gene on the cohort's median, then take the nearest centroid (Parker 2009).

The median stands in for Parker's training population, so the call is withheld where the cohort is unlike it.
"""

import numpy as np
import pandas as pd

from subtype_explorer.errors import Unavailable
from subtype_explorer.findings import Finding, Severity
from subtype_explorer.methods.centroids import CLASSES, correlations, pam50_genes, proliferation
from subtype_explorer.methods.citations import (
    PARKER_2009,
)
from subtype_explorer.methods.features import best_class, row_means
from subtype_explorer.methods.inputs import Inputs
from subtype_explorer.methods.method import NOT_BREAST, Column, Method, Needs, Output, Role

MIN_SAMPLES = 30
MIN_COVERAGE = 0.6
ER_POSITIVE_RANGE = (0.4, 0.85)
CORRELATION_COLUMNS = [f"pam50_cohort_{name.lower()}" for name in CLASSES]


def median_centred_correlations(expression: pd.DataFrame, reference: pd.Series | None = None) -> np.ndarray:
    """Samples x CLASSES. `expression` has the 50 genes in order; `reference` marks the samples that set the medians."""
    expression = expression.round(5)  # undoes float32 storage, which would break the ties that R sees
    medians = (expression if reference is None else expression[reference]).median()
    return correlations((expression - medians).to_numpy())


def _run(inputs: Inputs) -> Output:
    cohort, earlier = inputs.cohort, inputs.earlier
    expression = cohort.genes(pam50_genes())
    usable = expression.notna().mean(axis=1) >= MIN_COVERAGE
    if "tissue" in earlier:
        usable &= earlier["tissue"] != NOT_BREAST
    if usable.sum() < MIN_SAMPLES:
        raise Unavailable(f"centring on the cohort needs at least {MIN_SAMPLES} tumours, and there are {usable.sum()}")
    _require_a_mix(expression[usable], cohort.clinical[usable], earlier[usable])
    correlation = median_centred_correlations(expression, usable)
    result = pd.DataFrame(correlation.round(7), index=cohort.samples, columns=CORRELATION_COLUMNS)
    flat = "Cohort-centred PAM50 withheld: the 50 genes do not vary"
    return Output(
        result.assign(pam50_cohort=best_class(correlation, CLASSES)),
        [Finding("no-variation", Severity.WITHHELD, flat, np.isnan(correlation[:, 0]))],
    )


def _require_a_mix(expression: pd.DataFrame, clinical: pd.DataFrame, earlier: pd.DataFrame) -> None:
    """Judge the make-up by pathology, else by the single-sample calls, else by how the genes vary together."""
    nothing = pd.Series(np.nan, index=expression.index, dtype=object)
    er, calls = clinical.get("er", nothing), earlier.get("pam50_4class", nothing)
    er = er[er.isin(["Positive", "Negative"])]
    if len(er) >= 0.8 * len(expression):
        share, what = (er == "Positive").mean(), "ER-positive"
    elif calls.notna().any():
        share, what = calls.dropna().isin(["LumA", "LumB"]).mean(), "luminal"
    elif _varies_as_a_mix(expression):
        return
    else:
        raise Unavailable("centring on the cohort needs both ER-positive and ER-negative tumours, and these look alike")
    low, high = ER_POSITIVE_RANGE
    if not low <= share <= high:
        raise Unavailable(f"{share:.0%} of the tumours are {what}, and centring needs {low:.0%} to {high:.0%}")


def _varies_as_a_mix(expression: pd.DataFrame) -> bool:
    """Z-scores hide the level of ESR1, but not how it varies.

    Among ER-positive tumours alone it neither follows its targets closely nor opposes proliferation; among ER-negative
    ones alone it has a long upper tail.
    """
    scores = (expression - expression.mean()) / expression.std()
    targets = row_means(scores[["BCL2", "MAPT", "NAT1", "PGR", "SLC39A6"]].to_numpy())
    with_esr1 = pd.DataFrame({"targets": targets, "growth": proliferation(scores.to_numpy())}, index=scores.index)
    correlation = with_esr1.corrwith(scores["ESR1"])
    return bool(correlation["targets"] > 0.72 and correlation["growth"] < -0.15 and scores["ESR1"].skew() < 0.5)


METHODS = (
    Method(
        key="pam50_cohort",
        name="Cohort-centred PAM50",
        summary="The classic PAM50 call, for comparison with published work. It depends on the other tumours uploaded.",
        citations=(PARKER_2009,),
        sentence="Cohort-centred PAM50 calls were made after centring each gene on its median in the cohort",
        population="Parker's published centroids; nothing is fitted here.",
        departures=(
            f"Withheld below {MIN_SAMPLES} tumours, and unless {ER_POSITIVE_RANGE[0]:.0%} to "
            f"{ER_POSITIVE_RANGE[1]:.0%} of them are ER-positive: the median of such a cohort gives wrong calls.",
            "Samples that are not breast tissue, or have too few genes, are left out of the median.",
        ),
        columns=(
            Column(
                "pam50_cohort",
                "PAM50 (cohort-centred)",
                "Parker's call, relative to this cohort's median.",
                CLASSES,
                role=Role.SUBTYPE,
            ),
            *(
                Column(
                    column,
                    f"Correlation with {name}",
                    "Spearman's, after centring on the cohort.",
                    detail=True,
                    role=Role.CONFIDENCE,
                )
                for column, name in zip(CORRELATION_COLUMNS, CLASSES, strict=True)
            ),
        ),
        requires=("pam50",),
        depends_on_cohort=True,
        needs=Needs.ANY_SCALE,
        genes=lambda models: pam50_genes(),
        min_coverage=MIN_COVERAGE,
        provided=f"if there are {MIN_SAMPLES} tumours or more, both ER-positive and ER-negative",
        run=_run,
    ),
)
