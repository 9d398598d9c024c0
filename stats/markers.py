"""Does a marker matter?

These give hazard ratios for the patients of `follow_up`, and odds ratios for those of `responses`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..core.analysis import arguments as read
from ..core.analysis.outcomes import biomarker, regression
from ..core.analysis.outcomes import screen as screening
from ..core.analysis.outcomes.biomarker import AddedValue, Pooled, Subgroups
from ..core.analysis.outcomes.endpoint import Patients
from ..core.analysis.outcomes.regression import Estimate, Term
from ..core.errors import InputError
from .arguments import covariates_of, patients_of


def per_sd(values: pd.Series, patients: Patients) -> pd.Series:
    """What is a number in standard deviations? Ratios per SD can be compared between markers and between cohorts.

    Parameters:
        values: A number for each sample.
        patients: What `follow_up` or `responses` returned. Their mean and spread are used, within any strata.

    Returns:
        A z-score for each patient.

    Example:
        >>> cohort = se.example()
        >>> scaled = se.stats.per_sd(cohort.expression["MKI67"], se.stats.follow_up(cohort.clinical, "pfi"))
    """
    return biomarker.per_sd(read.numbers(values, "values", patients_of(patients).samples), patients)


def effect(
    patients: Patients, marker: pd.Series, covariates: Mapping[str, pd.Series] | pd.DataFrame | None = None
) -> Term:
    """What is one marker's ratio?

    Parameters:
        patients: What `follow_up` or `responses` returned.
        marker: A number, for a ratio per unit; or yes and no, for the ratio of yes against no.
        covariates: What to adjust for, by label.

    Returns:
        The `ratio` with its interval and `p`. Where there can be none, `note` says why.

    Example:
        >>> cohort = se.example()
        >>> followed = se.stats.follow_up(cohort.clinical, "pfi")
        >>> ratio = se.stats.effect(followed, cohort.expression["MKI67"], {"Age": cohort.clinical["age"]}).ratio
    """
    samples = patients_of(patients).samples
    return biomarker.effect(patients, read.marker(marker, "marker", samples), covariates_of(covariates, samples))


def screen(
    patients: Patients,
    markers: pd.DataFrame,
    covariates: Mapping[str, pd.Series] | pd.DataFrame | None = None,
    by: pd.Series | None = None,
) -> pd.DataFrame:
    """Which of many markers go with the outcome? Each gets its own model, which equals `effect` of its `per_sd`.

    Parameters:
        patients: What `follow_up` or `responses` returned.
        markers: Samples x genes or scores, such as a cohort's whole `expression`.
        covariates: What to adjust each model for, by label.
        by: Classes, such as treatment arms, in each of which the markers are tested.

    Returns:
        A row for each `marker` and `group`, most significant first: `patients`, `events`, the `ratio` per standard
        deviation from `lower_95` to `upper_95`, `p`, the `fdr` over all rows, and a `note` where there is no ratio.
        With `by`, `interaction_p` tests whether the marker's ratio differs between the classes, as `subgroups` does,
        and `interaction_fdr` allows for the number of markers.

    Example:
        >>> cohort = se.example()
        >>> followed = se.stats.follow_up(cohort.clinical, "pfi")
        >>> genes = cohort.expression[["MKI67", "PGR", "ESR1", "KRT5"]]
        >>> found = se.stats.screen(followed, genes, cohort.clinical[["age"]], by=cohort.clinical["er"])
    """
    samples = patients_of(patients).samples
    markers = read.named_as(read.matrix(markers, "markers"), samples)
    read.series(markers.index.to_series(), "markers", samples)  # which refuses ids that are not the patients'
    return screening.screen(
        patients, markers, covariates_of(covariates, samples), read.optional_classes(by, "by", samples)
    )


def added_value(
    patients: Patients, label: str, marker: pd.Series, clinical: Mapping[str, pd.Series] | pd.DataFrame
) -> AddedValue:
    """What does a marker add to the clinical variables?

    Parameters:
        patients: What `follow_up` or `responses` returned.
        label: The marker's name.
        marker: A number or a class for each sample.
        clinical: The clinical variables, by label.

    Returns:
        The model of both, the concordance of each part and of both, and the likelihood-ratio `test` of the marker.

    Example:
        >>> cohort = se.example()
        >>> followed = se.stats.follow_up(cohort.clinical, "pfi")
        >>> added = se.stats.added_value(followed, "MKI67", cohort.expression["MKI67"], cohort.clinical[["age"]])
    """
    samples = patients_of(patients).samples
    if str(label) in (others := covariates_of(clinical, samples, "clinical")):
        raise InputError(f"'{label}' names both the marker and a clinical variable. Give the marker another `label`.")
    return biomarker.added_value(patients, str(label), read.variable(marker, "marker", samples), others)


def subgroups(
    patients: Patients,
    marker: pd.Series,
    label: str,
    classes: pd.Series,
    covariates: Mapping[str, pd.Series] | pd.DataFrame | None = None,
) -> Subgroups:
    """Does a marker's ratio differ between subgroups? With the treatment as `marker`, this asks who gains from it.

    Parameters:
        patients: What `follow_up` or `responses` returned.
        marker: A number, or yes and no.
        label: The name of the variable that makes the subgroups.
        classes: Each sample's subgroup.
        covariates: What to adjust for, by label.

    Returns:
        The marker's `effect` in each subgroup, and the likelihood-ratio test of the `interaction`.

    Example:
        >>> cohort = se.example()
        >>> followed = se.stats.follow_up(cohort.clinical, "pfi")
        >>> by_er = se.stats.subgroups(followed, cohort.expression["MKI67"], "ER", cohort.clinical["er"])
    """
    samples = patients_of(patients).samples
    marker, classes = read.marker(marker, "marker", samples), read.classes(classes, "classes", samples)
    return biomarker.subgroups(patients, marker, str(label), classes, covariates_of(covariates, samples))


def concordance(
    risk: pd.Series | np.ndarray,
    event: pd.Series | np.ndarray,
    years: pd.Series | np.ndarray | None = None,
    strata: pd.Series | np.ndarray | None = None,
) -> Estimate:
    """How often does a score rank a pair of patients rightly? With times this is Harrell's C, and without them the AUC.

    Parameters:
        risk: A number for each patient, high where the event is likely or early.
        event: Whether she had the event: true or false, 1 or 0, or Yes or No.
        years: The time to the event, or to the last contact.
        strata: Classes within which patients are paired.

    Returns:
        The share of pairs, where 0.5 is chance, with the 95% interval of the infinitesimal jackknife.

    Example:
        >>> se.stats.concordance(pd.Series([0.1, 0.4, 0.35, 0.8]), pd.Series(["No", "No", "Yes", "Yes"])).value
        0.75
    """
    given = read.together(risk=risk, event=event, years=years, strata=strata)
    risk, event = read.numbers(given["risk"], "risk"), read.yes_or_no(given["event"], "event")
    years = None if years is None else read.times(given["years"], "years")
    return regression.concordance(risk, event, years, given.get("strata"))


def pooled_ratio(terms: Sequence[Term]) -> Pooled:
    """What is a marker's ratio over several cohorts? This is the random-effects mean of DerSimonian and Laird (1986).

    Parameters:
        terms: Its `effect` in each cohort. The cohorts must share no patient.

    Returns:
        The pooled `ratio`, and how much the cohorts differ: tau squared, I squared and Cochran's Q.

    Example:
        >>> cohort = se.example()
        >>> halves = [se.stats.follow_up(cohort.clinical.iloc[start::2], "pfi") for start in (0, 1)]
        >>> pooled = se.stats.pooled_ratio([se.stats.effect(half, cohort.expression["MKI67"]) for half in halves])
    """
    return biomarker.pooled_ratio([read.instance(term, "terms", Term, "results of effect") for term in terms])
