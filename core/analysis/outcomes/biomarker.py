"""What a marker is worth: what it adds to clinical variables, and whether it holds across subgroups and cohorts.

Each function takes `FollowUp` for hazard ratios, or the `Patients` of a yes-or-no outcome for odds ratios.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...errors import Unavailable
from ...vocabulary.barcodes import tcga_patient
from ..display import Shown
from ..genes.profiles import moments
from ..groups.comparisons import SMALLEST_GROUP, Comparison
from ..memory import remembered
from .cox import Cox, cox, small_cox
from .endpoint import Patients
from .logistic import Logistic, logistic
from .regression import TOO_SMALL, Estimate, Model, Term, wald
from .response import MEANS_NO
from .survival import FEWEST_EVENTS, Z_95, FollowUp

MARKER, INTERACTION = "\0marker", "\0interaction"  # labels that no covariate has
NO_RATIO = "No estimate"
FEWEST_SHARED, SAME_OUTCOMES = 10, 0.95  # so many ids in common, with this share of equal outcomes, are no chance


def fit_model(
    patients: Patients,
    variables: Mapping[str, pd.Series],
    references: Mapping[str, str] | None = None,
    one_of_many: bool = False,
) -> Model:
    """A Cox model of follow-up, or a logistic model of a yes-or-no outcome."""
    if isinstance(patients, FollowUp):
        return (small_cox if one_of_many else cox)(patients, variables, references=references)
    return logistic(patients, variables, references=references)


def ratio_name(patients: Patients) -> str:
    return Cox.RATIO if isinstance(patients, FollowUp) else Logistic.RATIO


def per_sd(values: pd.Series, patients: Patients) -> pd.Series:
    """A number in standard deviations among these patients, within their strata."""
    values = values.reindex(patients.samples).astype(float)
    strata = np.zeros(len(values)) if patients.strata is None else patients.strata
    centred = values - values.groupby(strata, observed=True).transform("mean")
    return centred / (centred.std() or 1.0)


def spreads(markers: pd.DataFrame, strata: Iterable[Sequence[str] | pd.Index]) -> pd.Series:
    """What `per_sd` would divide each column by, among the samples of these strata."""
    rows = (markers.index.get_indexer(pd.Index(samples)) for samples in strata)
    count, _, squares = np.sum([moments(markers.to_numpy(), each) for each in rows], axis=0)
    return pd.Series(np.sqrt(np.where(squares > 0, squares / np.maximum(count - 1, 1), 1)), markers.columns)


remembered_spreads = remembered(spreads)


@dataclass(frozen=True)
class AddedValue(Shown):
    """Three models on the same patients. Concordance is Harrell's C, or the AUC."""

    model: Model  # of the clinical variables and the marker
    clinical: Estimate
    marker: Estimate
    both: Estimate
    test: Comparison  # the likelihood ratio of both against the clinical variables alone


def added_value(
    patients: Patients,
    label: str,
    marker: pd.Series,
    clinical: Mapping[str, pd.Series],
    references: Mapping[str, str] | None = None,
) -> AddedValue:
    """What a marker adds to the clinical variables. Pass a number through `per_sd` for its ratio per SD."""
    model = fit_model(patients, {label: marker, **clinical}, references)
    if label not in model.variables:
        raise Unavailable(next(warning for warning in model.warnings if warning.startswith(label)))
    concordances = model.concordance([label]), model.concordance(clinical), model.concordance()
    return AddedValue(model, *concordances, model.likelihood_ratio(label))


def effect(patients: Patients, marker: pd.Series, covariates: Mapping[str, pd.Series] | None = None) -> Term:
    """The ratio per unit of a number, or of True against False. Where there can be none, its `note` says so."""
    marker = marker.reindex(patients.samples).astype(float)
    known = marker.notna().to_numpy()
    bare = Term("", "", int(known.sum()), int(patients.event[known].sum()))
    sides = marker.value_counts()
    if bare.events < FEWEST_EVENTS or len(sides) < 2 or (len(sides) == 2 and sides.min() < SMALLEST_GROUP):
        return replace(bare, note=TOO_SMALL)
    try:
        model = fit_model(patients, {MARKER: marker, **(covariates or {})}, one_of_many=True)
    except Unavailable:
        return replace(bare, note=NO_RATIO)
    return replace(model.terms[0], variable="") if MARKER in model.variables else replace(bare, note=NO_RATIO)


def between_two(followed: FollowUp, reference: str = "") -> Term | None:
    """The hazard ratio of one group (`level`) against the other (`variable`). None unless two groups allow one.

    The reference is the group of that name, or else one such as No, Low or Negative, or else the first.
    """
    names = list(followed.groups.cat.categories)
    if len(names) != 2:
        return None
    reference = reference if reference in names else next(filter(MEANS_NO.fullmatch, names), names[0])
    try:
        terms = small_cox(followed, {reference: followed.groups}, references={reference: reference}).terms
    except Unavailable:
        return None
    return next(term for term in terms if not term.note)


@dataclass(frozen=True)
class Subgroups(Shown):
    """A marker's ratio in each subgroup, and whether they differ."""

    terms: tuple[Term, ...]  # the marker's ratio within each class of one variable
    interaction: Comparison


def subgroups(
    patients: Patients,
    marker: pd.Series,
    label: str,
    classes: pd.Series,
    covariates: Mapping[str, pd.Series] | None = None,
) -> Subgroups:
    """A marker's `effect` in each class, and the likelihood-ratio test of whether it differs between them.

    Each class has its own baseline. With the treatment arm as `marker`, this asks who benefits from it.
    """
    classes = classes.reindex(patients.samples).astype("category").cat.remove_unused_categories()
    terms = tuple(
        replace(effect(patients.where((classes == name).to_numpy()), marker, covariates), variable=label, level=name)
        for name in classes.cat.categories
    )
    tested = [term.level for term in terms if not term.note]
    if len(tested) < 2:
        return Subgroups(terms, Comparison("interaction", reason="fewer than two subgroups have a ratio"))
    untested = tuple(term.level for term in terms if term.note)
    kept = classes.isin(tested).to_numpy()
    patients, classes, marker = patients.where(kept), classes[kept], marker.reindex(classes.index)[kept].astype(float)
    baselines = classes.cat.codes.astype(int)
    if patients.strata is not None:
        baselines = baselines + len(terms) * pd.factorize(patients.strata)[0]
    products = {f"{INTERACTION}{name}": marker * (classes == name) for name in tested[1:]}
    try:
        model = fit_model(
            patients.stratified(baselines), {MARKER: marker, **products, **(covariates or {})}, one_of_many=True
        )
        test = model.likelihood_ratio(*products)
    except Unavailable:
        return Subgroups(terms, Comparison("interaction", reason="its model did not converge"))
    return Subgroups(terms, replace(test, name="interaction", too_small=untested))


@dataclass(frozen=True)
class Pooled(Shown):
    """One ratio from several cohorts, and how much they differ."""

    ratio: Estimate
    tau_squared: float  # the variance between cohorts of the true log ratios
    i_squared: float  # the share of the variation that chance does not explain
    heterogeneity: Comparison  # Cochran's Q


def pooled_ratio(terms: Sequence[Term]) -> Pooled:
    """The random-effects mean of independent cohorts' ratios (DerSimonian and Laird 1986)."""
    terms = [term for term in terms if not term.note]
    if len(terms) < 2:
        raise Unavailable("A pooled estimate needs two cohorts with a ratio.")
    logs = np.log([term.ratio for term in terms])
    variances = (np.log([term.upper / term.lower for term in terms]) / (2 * Z_95)) ** 2
    weights, freedom = 1 / variances, len(terms) - 1
    q = float(weights @ (logs - np.average(logs, weights=weights)) ** 2)
    excess = max(q - freedom, 0.0)
    tau_squared = excess / (weights.sum() - (weights**2).sum() / weights.sum())
    weights = 1 / (variances + tau_squared)
    mean = wald(np.average(logs, weights=weights), weights.sum() ** -0.5)
    test = Comparison("heterogeneity", q, float(chdtrc(freedom, q)))
    return Pooled(mean, float(tau_squared), excess / q if excess else 0.0, test)


def same_patients(first: Patients, second: Patients) -> bool:
    """Whether two cohorts overlap, and so may not be pooled. Ids such as S1 recur by chance; their outcomes do not."""

    def outcomes(patients: Patients) -> pd.Series:
        years = patients.years.round(1) if isinstance(patients, FollowUp) else np.zeros(len(patients.event))
        names = [tcga_patient(sample) or sample for sample in patients.samples]
        return pd.Series(np.where(patients.event, -1 - years, years), names).groupby(level=0).first()

    ours, theirs = outcomes(first).align(outcomes(second), join="inner")
    barcodes = any(tcga_patient(name) for name in ours.index)
    return barcodes or (len(ours) >= FEWEST_SHARED and (ours == theirs).mean() >= SAME_OUTCOMES)
