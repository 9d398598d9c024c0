"""Logistic regression. Where the likelihood has no maximum, Firth's penalty gives one (Heinze and Schemper 2002).

statsmodels has no such penalty, and the ordinary fit is the same few lines without it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit

from ...errors import Unavailable
from .batch_fits import standardised
from .endpoint import Patients
from .regression import Design, Estimate, Key, Model, estimated, plan_model, wald
from .survival import FEWEST_EVENTS, Z_95

MOST_STEPS = {False: 20, True: 300}  # by whether it is penalised: a separated fit gains about one unit at each step
TOLERANCE, LONGEST_STEP, MOST_HALVINGS = 1e-8, 5.0, 30
SEPARATED = (
    "A variable separates the patients with the outcome from those without, so ordinary odds ratios would be zero or "
    "infinite. These are Firth's penalised estimates, with profile-likelihood intervals."
)
REDUNDANT = "Two variables of the logistic model say the same thing, so it has no odds ratios. Remove one."


@dataclass(frozen=True)
class Logistic(Model):
    """A `Model` of odds ratios."""

    RATIO: ClassVar[str] = "Odds ratio"
    CONCORDANCE: ClassVar[str] = "AUC"

    penalised: bool = False

    def _risk(self, design: Design) -> np.ndarray:
        problem = _Problem.of(design)
        return problem.x[:, : len(design.names)] @ problem.best.coefficients[: len(design.names)]

    def _gain(self, smaller: Design) -> float:
        problem = _Problem.of(self.design)
        dropped = [place for place, key in enumerate(self.design.names) if key not in smaller.names]
        return problem.best.log_likelihood - problem.holding(dropped, 0.0).log_likelihood


def logistic(
    patients: Patients,
    variables: Mapping[str, pd.Series],
    strata: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
) -> Logistic:
    """Fit one model of all `variables` (label to values by sample) on the patients who have them all.

    A numeric variable gives an odds ratio per unit. Any other is compared class by class with its entry in
    `references`, or else its largest class. Each of `strata`, by default the patients' own, has its own intercept.
    Intervals and p-values are Wald's, unless the model is `penalised`.
    """
    plan = plan_model(patients, None, variables, strata, references)
    if (~(design := plan.design).event).sum() < FEWEST_EVENTS:
        raise Unavailable(f"A logistic model needs at least {FEWEST_EVENTS} patients without the outcome.")
    if np.linalg.matrix_rank(standardised(design.predictors, design.strata)[0], tol=1e-7) < len(design.names):
        raise Unavailable(REDUNDANT)
    penalised = _Problem.of(design).penalised
    warnings = (SEPARATED,) * penalised + plan.warnings
    return Logistic(estimated(plan.terms, _estimates(design)), plan.left_out, warnings, design, penalised)


@dataclass(frozen=True)
class _Fit:
    coefficients: np.ndarray
    log_likelihood: float
    information: np.ndarray
    score: np.ndarray
    converged: bool = False


class _Problem:
    """The predictors, centred and divided by `scale`, then one intercept per stratum; and their best fit."""

    def __init__(self, design: Design) -> None:
        predictors, self.y = design.predictors, design.event.astype(float)
        self.scale = predictors.std(axis=0)
        intercepts = design.strata[:, None] == np.unique(design.strata)
        self.x = np.column_stack([(predictors - predictors.mean(axis=0)) / self.scale, intercepts])
        for self.penalised in (False, True):
            self.best = self._maximise(np.zeros(self.x.shape[1]), ())
            if self.best.converged:
                break

    @staticmethod
    @lru_cache(maxsize=128)
    def of(design: Design) -> "_Problem":
        return _Problem(design)

    def holding(self, places: Sequence[int], value: float) -> _Fit:
        """The best fit in which these coefficients have this value."""
        start = self.best.coefficients.copy()
        start[list(places)] = value
        return self._maximise(start, places)

    def _maximise(self, start: np.ndarray, held: Sequence[int]) -> _Fit:
        """Newton's method, halving any step that would lower the likelihood."""
        free, fit = np.setdiff1d(np.arange(len(start)), held), self._at(start)
        for _ in range(MOST_STEPS[self.penalised]):
            step = np.zeros(len(start))
            step[free] = np.linalg.pinv(fit.information[np.ix_(free, free)], hermitian=True) @ fit.score[free]
            if (length := np.abs(step).max()) < TOLERANCE:
                return replace(fit, converged=True)
            step *= min(1, LONGEST_STEP / length)
            tries = (self._at(fit.coefficients + step / 2**halvings) for halvings in range(MOST_HALVINGS))
            fit = next((tried for tried in tries if tried.log_likelihood >= fit.log_likelihood - 1e-12), fit)
        return fit

    def _at(self, coefficients: np.ndarray) -> _Fit:
        linear = self.x @ coefficients
        chance = expit(linear)
        weight, residual = chance * expit(-linear), self.y - chance
        information = (self.x.T * weight) @ self.x
        log_likelihood = self.y @ linear - np.logaddexp(0, linear).sum()
        if self.penalised:  # by half the log determinant of the information (Firth 1993)
            leverage = weight * (self.x @ np.linalg.pinv(information, hermitian=True) * self.x).sum(axis=1)
            residual += leverage * (0.5 - chance)
            log_likelihood += np.linalg.slogdet(information)[1] / 2
        return _Fit(coefficients, float(log_likelihood), information, self.x.T @ residual)


@lru_cache(maxsize=128)
def _estimates(design: Design) -> dict[Key, Estimate]:
    problem = _Problem.of(design)
    errors = np.sqrt(np.diag(np.linalg.pinv(problem.best.information, hermitian=True)))
    return {
        key: _profiled(problem, place, errors[place])
        if problem.penalised
        else wald(problem.best.coefficients[place] / problem.scale[place], errors[place] / problem.scale[place])
        for place, key in enumerate(design.names)
    }


def _profiled(problem: _Problem, place: int, error: float) -> Estimate:
    """The interval holds the values that a penalised likelihood-ratio test would not reject."""
    from scipy.optimize import brentq

    def deviance(value: float) -> float:
        return max(2 * (problem.best.log_likelihood - problem.holding([place], value).log_likelihood), 0.0)

    def limit(reach: float) -> float:
        while deviance(best + reach) < Z_95**2:
            reach *= 2
        return brentq(lambda value: np.sqrt(deviance(value)) - Z_95, best, best + reach, xtol=1e-5)

    best = problem.best.coefficients[place]
    with np.errstate(over="ignore"):
        ratio, lower, upper = np.exp(np.array([best, limit(-2 * error), limit(2 * error)]) / problem.scale[place])
    return Estimate(float(ratio), float(lower), float(upper), float(chdtrc(1, deviance(0.0))))
