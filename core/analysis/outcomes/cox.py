"""Cox proportional-hazards models, fitted by lifelines with Efron's rule for ties."""

import threading
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...errors import Unavailable
from .regression import REFERENCE, Design, Model, estimated, plan_model, wald
from .risk_sets import RiskSets
from .survival import FollowUp, kaplan_meier

RUNAWAY_ERROR = 10  # a standard error of the log hazard ratio, per class or per SD, that no finite fit gives
CURVE_POINTS = 300
WHOLE_MODEL = "The whole model"
STEP_SIZES = (0.95, 0.5, 0.1)  # lifelines never takes a step back, and overshoots on a small class of high risk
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
        frame, fitter = self.design.frame, _fitted(self.design)
        names = self.design.names
        own = [name for (owner, _), name in names.items() if owner == variable]
        coefficients = fitter.params_
        others = (frame[coefficients.index].assign(**dict.fromkeys(own, 0.0)) - frame[coefficients.index].mean()).dot(
            coefficients
        )
        times = np.unique([0, *frame["years"][frame["event"]], frame["years"].max()])
        times = times[np.unique(np.linspace(0, len(times) - 1, CURVE_POINTS).round().astype(int))]
        baseline = fitter.baseline_cumulative_hazard_.sort_index().reindex(times, method="ffill").fillna(0)
        baseline = baseline[frame["stratum"]].to_numpy() if "stratum" in frame else baseline.to_numpy()
        shifts = {
            term.level: coefficients[names[variable, term.level]] if not term.note else 0.0
            for term in self.terms
            if term.variable == variable and term.note in ("", REFERENCE)
        }
        mean = {level: np.exp(-baseline * np.exp(others.to_numpy() + s)).mean(axis=1) for level, s in shifts.items()}
        return pd.DataFrame(mean, index=pd.Index(times, name="years"))

    def _risk(self, design: Design) -> np.ndarray:
        return design.predictors.to_numpy() @ _converged(design).params_.to_numpy()

    def _gain(self, smaller: Design) -> float:
        fitter = _converged(self.design)
        if not smaller.names:
            return fitter.log_likelihood_ratio_test().test_statistic / 2
        return fitter.log_likelihood_ - _converged(smaller).log_likelihood_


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
    outcome = pd.DataFrame({"years": followed.years, "event": followed.event}, followed.samples)
    strata = followed.strata if strata is None else strata
    plan = plan_model("Cox", outcome, variables, strata, references, classes_need_events=True)
    fitter, names = _converged(plan.design), plan.design.names
    estimates = {key: wald(fitter.params_[name], fitter.standard_errors_[name]) for key, name in names.items()}
    return Cox(estimated(plan.terms, estimates), plan.left_out, plan.warnings, plan.design)


def _converged(design: Design) -> Any:
    if (fitter := _fitted(design)) is None:
        raise Unavailable(NO_CONVERGENCE)
    return fitter


@lru_cache(maxsize=128)
def _fitted(design: Design) -> Any:
    """The lifelines fitter, or None if the likelihood has no maximum."""
    if design.is_redundant:
        return None
    terms = design.predictors
    scale = terms.std().where(terms.nunique() > 2, terms.max() - terms.min())
    for step in STEP_SIZES:
        fitter = _newton(_tied(design.frame), step)
        if fitter is not None and (fitter.standard_errors_ * scale < RUNAWAY_ERROR).all():
            return fitter
    return None


def _tied(frame: pd.DataFrame) -> pd.DataFrame:
    """Each censored time moved back to the event before it. No risk set changes, and lifelines has fewer times."""
    times = np.unique([frame["years"].min(), *frame["years"][frame["event"]]])
    return frame.assign(years=times[times.searchsorted(frame["years"], "right") - 1])


def _newton(frame: pd.DataFrame, step: float) -> Any:
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError

    strata = "stratum" if "stratum" in frame else None
    options = {"step_size": step, "precision": 1e-11, "r_precision": 1e-14, "max_steps": 50}
    with _fitting, warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        try:
            fitter = CoxPHFitter().fit(frame, "years", "event", strata=strata, batch_mode=True, fit_options=options)
        except ConvergenceError:
            return None
    return None if any("Newton-Raphson" in str(complaint.message) for complaint in complaints) else fitter


def _drift(design: Design, places: Iterable[int]) -> tuple[float, int, float]:
    """Chi-squared, its degrees of freedom and p, for a change with time in the coefficients at these places.

    This is the score test (Grambsch and Therneau 1994) of theta = 0 in beta(t) = beta + theta g(t), where g is one
    minus the Kaplan-Meier estimate just before t. With U the score of theta, and I the information of beta and theta,
    chi-squared is U' inverse(I) U; the score of beta is zero at its fit.
    """
    frame, predictors = design.frame, design.predictors.to_numpy()
    years, event, places = frame["years"].to_numpy(), frame["event"].to_numpy(), list(places)
    at_risk, curve = RiskSets(years, event, design.strata), kaplan_meier(years, event)
    time = 1 - curve.survival[np.searchsorted(curve.years[1:], years[at_risk.events])]
    time = (time - time.mean())[:, None]

    predictors = predictors - predictors.mean(axis=0)
    hazard = np.exp(predictors @ _converged(design).params_.to_numpy())[:, None]
    predictors = predictors / predictors.std(axis=0)  # the test does not depend on the units, but rounding does
    total = at_risk.sums(hazard)
    means = at_risk.sums(hazard * predictors) / total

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
