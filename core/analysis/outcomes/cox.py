"""Cox proportional-hazards models, with Efron's rule for ties.

lifelines gives the model that is reported, and its baseline hazard. The many small models around that one, such as
those of each subgroup or without one variable, are fitted as Screen's are, which is far quicker.
"""

import threading
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...errors import Unavailable
from .batch_fits import Maxima, Models
from .regression import REFERENCE, Design, Model, estimated, plan_model, wald
from .risk_sets import RiskSets
from .survival import FollowUp, kaplan_meier

CURVE_POINTS = 300
WHOLE_MODEL = "The whole model"
NO_CONVERGENCE = (
    "The Cox model did not converge, so it has no hazard ratios to show. Two variables may say the same thing, "
    "or one may separate the patients with events from the rest. Remove a variable."
)
_fitting = threading.Lock()  # catching warnings is not safe across threads


@dataclass(frozen=True)
class Cox(Model):
    """A `Model` of hazard ratios."""

    RATIO: ClassVar[str] = "Hazard ratio"
    CONCORDANCE: ClassVar[str] = "C-index"

    def proportional_hazards(self) -> list[float]:
        """For each of `terms`, the p-value of a change of its ratio with time, as R's `cox.zph(terms = FALSE)`."""
        places = {key: place for place, key in enumerate(self.design.names)}
        keys = [(term.variable, term.level) for term in self.terms]
        return [_drift(self.design, [places[key]])[2] if key in places else np.nan for key in keys]

    def check(self) -> pd.DataFrame:
        """Whether the ratios of each variable, and of the whole model, change with time, as R's `cox.zph` tests it."""
        owners = [variable for variable, _ in self.design.names]
        tested = [(name, [place for place, owner in enumerate(owners) if owner == name]) for name in self.variables]
        rows = [(name, *_drift(self.design, places)) for name, places in [*tested, (WHOLE_MODEL, range(len(owners)))]]
        return pd.DataFrame(rows, columns=["variable", "chi_squared", "degrees_of_freedom", "p"])

    def adjusted_curves(self, variable: str) -> pd.DataFrame:
        """Years x classes: the mean predicted survival, had every patient been in that class with all else her own."""
        design, fitter = self.design, _by_lifelines(self.design)
        coefficients = dict(zip(design.names, fitter.params_, strict=True))
        is_other = [owner != variable for owner, _ in design.names]
        others = (design.predictors * is_other - design.predictors.mean(axis=0)) @ fitter.params_.to_numpy()
        years = cast(np.ndarray, design.years)
        times = np.unique([0, *years[design.event], years.max()])
        times = times[np.unique(np.linspace(0, len(times) - 1, CURVE_POINTS).round().astype(int))]
        baseline = fitter.baseline_cumulative_hazard_.sort_index().reindex(times, method="ffill").fillna(0)
        baseline = (baseline[design.strata] if fitter.strata else baseline).to_numpy()
        shifts = {
            term.level: coefficients.get((variable, term.level), 0.0)
            for term in self.terms
            if term.variable == variable and term.note in ("", REFERENCE)
        }
        mean = {level: np.exp(-baseline * np.exp(others + s)).mean(axis=1) for level, s in shifts.items()}
        return pd.DataFrame(mean, index=pd.Index(times, name="years"))

    def _risk(self, design: Design) -> np.ndarray:
        return design.predictors @ _maximum(design).coefficients

    def _gain(self, smaller: Design) -> float:
        if smaller.names:
            lower = _maximum(smaller).log_likelihood
        else:  # every patient at risk is as likely as any other to have the event
            lower = -np.log(_at_risk(smaller).sums(np.ones((self.patients, 1)))).sum()
        return float(_maximum(self.design).log_likelihood - lower)


def cox(
    followed: FollowUp,
    variables: Mapping[str, pd.Series],
    strata: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
) -> Cox:
    """Fit one model of all `variables` (label to values by sample) on the patients who have them all.

    A numeric variable gives a ratio per unit. Any other is compared class by class with its entry in `references`,
    or else its largest class. Each of `strata`, by default the patients' own, has its own baseline hazard. Raises
    `Unavailable` when there are too few events or the fit does not converge.
    """
    model = small_cox(followed, variables, strata, references)
    fitter = _by_lifelines(model.design)
    estimates = dict(zip(model.design.names, map(wald, fitter.params_, fitter.standard_errors_), strict=True))
    return replace(model, terms=estimated(model.terms, estimates))


def small_cox(
    followed: FollowUp,
    variables: Mapping[str, pd.Series],
    strata: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
) -> Cox:
    """As `cox`, for one of many models."""
    plan = plan_model(followed, followed.years, variables, strata, references)
    found = _maximum(plan.design)
    estimates = dict(zip(plan.design.names, map(wald, found.coefficients, found.errors), strict=True))
    return Cox(estimated(plan.terms, estimates), plan.left_out, plan.warnings, plan.design)


@lru_cache(maxsize=128)
def _maximum(design: Design) -> Maxima:
    """Of one model, per unit of each predictor. The first stands as the marker, and the others as its covariates."""
    models = Models(design.event, design.years, design.strata, design.predictors[:, 1:])
    found = Maxima(*(each[0] for each in models.fit(design.predictors[:, :1])))
    if np.isnan(found.log_likelihood):
        raise Unavailable(NO_CONVERGENCE)
    return found


@lru_cache(maxsize=16)
def _by_lifelines(design: Design) -> Any:
    """Its fitter. From zero it overshoots on a small class of high risk and never steps back, so it starts at ours."""
    from lifelines import CoxPHFitter

    # Each censored time is moved back to the event before it. No risk set changes, and lifelines has fewer times.
    years = cast(np.ndarray, design.years)
    times = np.unique([years.min(), *years[design.event]])
    frame = pd.DataFrame(design.predictors).add_prefix("x")
    frame = frame.assign(years=times[times.searchsorted(years, "right") - 1], event=design.event)
    strata = "stratum" if np.ptp(design.strata) else None
    frame = frame.assign(stratum=design.strata) if strata else frame
    start = _maximum(design).coefficients * design.predictors.std(axis=0, ddof=1)  # it works in standard deviations
    with _fitting, warnings.catch_warnings(action="ignore"):  # it guesses at faults that `_maximum` has ruled out
        return CoxPHFitter().fit(frame, "years", "event", strata=strata, batch_mode=True, initial_point=start)


def _at_risk(design: Design) -> RiskSets:
    return RiskSets(cast(np.ndarray, design.years), design.event, design.strata)


def _drift(design: Design, places: Iterable[int]) -> tuple[float, int, float]:
    """Chi-squared, its degrees of freedom and p, for a change with time in the coefficients at these places.

    This is the score test (Grambsch and Therneau 1994) of theta = 0 in beta(t) = beta + theta g(t), where g is one
    minus the Kaplan-Meier estimate just before t. With U the score of theta, and I the information of beta and theta,
    chi-squared is U' inverse(I) U; the score of beta is zero at its fit.
    """
    predictors, years, event, places = design.predictors, cast(np.ndarray, design.years), design.event, list(places)
    at_risk, curve = _at_risk(design), kaplan_meier(years, event)
    time = 1 - curve.survival[np.searchsorted(curve.years[1:], years[at_risk.events])]
    time = (time - time.mean())[:, None]

    predictors = predictors - predictors.mean(axis=0)
    hazard = np.exp(predictors @ _maximum(design).coefficients)[:, None]
    predictors = predictors / predictors.std(axis=0)  # the test does not depend on the units, but rounding does
    total = at_risk.sums(hazard)[0]
    means = at_risk.sums(hazard * predictors)[0] / total

    def variance(weight: np.ndarray) -> np.ndarray:
        """The predictors' covariance among those at risk, summed over the events with these weights."""
        return predictors.T @ (predictors * hazard * at_risk.exposures(weight / total)) - means.T @ (means * weight)

    score = (time * (predictors[at_risk.events] - means)).sum(axis=0)[places]
    cross = variance(time)[:, places]
    information = variance(time**2)[np.ix_(places, places)] - cross.T @ np.linalg.solve(variance(time**0), cross)
    if np.linalg.matrix_rank(information, tol=1e-9, hermitian=True) < len(places):  # as when all events are at one time
        return np.nan, len(places), np.nan
    statistic = float(score @ np.linalg.solve(information, score))
    return statistic, len(places), float(chdtrc(len(places), statistic))
