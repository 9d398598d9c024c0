"""Cox or logistic models of many markers at once: each marker in a model of its own, with the same covariates.

Both have the score X'r and the information X'WX - M'M. For a logistic model, r is the outcome minus its chance p, W is
p (1 - p), and there is no M. For a Cox model, W is each patient's expected events, r is her event minus those, and M
has a row for each event: the predictors' means among the patients at risk. `parts` is patients x classes, with a 1 for
her class: a marker has a slope in each.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit

from .cox import RUNAWAY_ERROR
from .risk_sets import RiskSets

MOST_STEPS = 30  # a fit that exists takes about four, and one that runs away to infinity never ends
LONGEST_STEP = 2.0  # in log ratio per standard deviation
TOLERANCE = 1e-5  # of the last step; the error that is left after taking it is about its square
RIDGE = 1e-9  # keeps the information invertible when a marker repeats a covariate. Its error is then huge


@dataclass(frozen=True)
class Likelihood:
    """At some coefficients, with the markers on the last axis."""

    log: np.ndarray
    residuals: np.ndarray  # r
    weights: np.ndarray  # W
    means: np.ndarray | None = None  # M, as predictors x events x markers


class Models:
    """The patients and covariates that the models share. Without `years`, they are logistic."""

    def __init__(self, event: np.ndarray, years: np.ndarray | None, strata: np.ndarray, covariates: np.ndarray) -> None:
        self.event = event.astype(float)
        self.at_risk = None if years is None else RiskSets(years, event, strata)
        self.covariates = (covariates - covariates.mean(axis=0)) / covariates.std(axis=0)
        if years is None:
            self.covariates = np.column_stack([self.covariates, strata[:, None] == np.unique(strata)])
        self.products = (self.covariates[:, :, None] * self.covariates[:, None, :]).reshape(len(event), -1)
        self._whole = np.ones((len(event), 1))
        self._start = np.zeros(1 + self.covariates.shape[1])
        if covariates.shape[1]:  # their coefficients hardly differ between markers, so those beside any one will do
            stand_in = np.cos(np.arange(len(event)))[:, None]
            self._start[1:] = np.nan_to_num(self._maximise(stand_in, self._whole, self._start)[0][0, 1:])

    def fit(self, markers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For patients x markers in standard deviations: each log ratio and its error; NaN without a maximum."""
        coefficients, errors, _ = self._maximise(markers, self._whole, self._start)
        return coefficients[:, 0], errors

    def interaction(self, markers: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Each marker's likelihood-ratio p of a slope for each class against one slope. The strata part the classes."""
        parts = (classes[:, None] == np.unique(classes)).astype(float)
        common, _, lower = self._maximise(markers, self._whole, self._start)
        start = np.nan_to_num(np.column_stack([*[common[:, 0]] * parts.shape[1], common[:, 1:]]))
        higher = self._maximise(markers, parts, start)[2]
        return chdtrc(parts.shape[1] - 1, np.maximum(2 * (higher - lower), 0))

    def _maximise(self, markers: np.ndarray, parts: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each marker's coefficients, the error of the first, and the log-likelihood.

        This is Newton's method, halving any step that lowers a likelihood. A marker leaves once it has converged.
        """
        count, size = markers.shape[1], start.shape[-1]
        found, errors, logs = np.full((count, size), np.nan), np.full(count, np.nan), np.full(count, np.nan)
        waiting, best, highest = np.arange(count), np.zeros((count, size)) + start, np.full(count, -np.inf)
        steps = np.zeros_like(best)
        for _ in range(MOST_STEPS):
            with np.errstate(all="ignore"):  # a step too far overflows, and is then halved
                likelihood = self._likelihood(markers, parts, best + steps)
                score, information = self._derivatives(markers, parts, likelihood)
            better = (likelihood.log >= highest - 1e-9) & np.isfinite(information).all(axis=(1, 2))
            best[better], highest[better] = (best + steps)[better], likelihood.log[better]
            variance = np.linalg.inv(information[better] + RIDGE * np.eye(size))
            steps[~better] /= 2
            steps[better] = np.einsum("mij,mj->mi", variance, score[better])
            length = np.abs(steps).max(axis=1)
            steps *= (LONGEST_STEP / np.maximum(length, LONGEST_STEP))[:, None]

            done = better & (length < TOLERANCE)
            spreads = np.sqrt(np.abs(np.einsum("mii->mi", variance[done[better]])))
            finite = spreads.max(axis=1) < RUNAWAY_ERROR
            fitted = waiting[done][finite]
            found[fitted], errors[fitted] = (best + steps)[done][finite], spreads[finite, 0]
            logs[fitted] = highest[done][finite]
            if done.all():
                break
            if done.any():
                markers = markers[:, ~done]
                waiting, best, highest, steps = (each[~done] for each in (waiting, best, highest, steps))
        return found, errors, logs

    def _likelihood(self, markers: np.ndarray, parts: np.ndarray, coefficients: np.ndarray) -> Likelihood:
        slopes, others = np.vsplit(coefficients.T, [parts.shape[1]])
        linear = markers * (slopes if len(slopes) == 1 else parts @ slopes)
        linear += self.covariates @ others
        observed, event = self.event @ linear, self.event[:, None]
        if self.at_risk is None:
            chance = expit(linear)
            return Likelihood(observed - np.logaddexp(0, linear).sum(axis=0), event - chance, chance * (1 - chance))
        hazard = np.exp(linear, out=linear)
        total = self.at_risk.sums(hazard)
        own = [markers] if len(slopes) == 1 else markers * parts.T[:, :, None]
        predictors = [*own, *self.covariates.T[:, :, None]]
        means = np.array([self.at_risk.sums(hazard * predictor) for predictor in predictors]) / total
        expected = hazard * self.at_risk.exposures(1 / total)
        return Likelihood(observed - np.log(total).sum(axis=0), event - expected, expected, means)

    def _derivatives(self, markers: np.ndarray, parts: np.ndarray, at: Likelihood) -> tuple[np.ndarray, np.ndarray]:
        """The score, as markers x predictors, and the information, as markers x predictors x predictors."""
        count, others, weighted = markers.shape[1], self.covariates.shape[1], at.weights * markers
        slopes = parts.shape[1]
        score = np.column_stack([(at.residuals * markers).T @ parts, at.residuals.T @ self.covariates])
        information = np.zeros((count, slopes + others, slopes + others))
        information[:, range(slopes), range(slopes)] = (weighted * markers).T @ parts
        for place, part in enumerate(parts.T):
            mixed = weighted.T @ (part[:, None] * self.covariates)
            information[:, place, slopes:] = information[:, slopes:, place] = mixed
        information[:, slopes:, slopes:] = (at.weights.T @ self.products).reshape(count, others, others)
        if at.means is not None:
            information -= np.einsum("iem,jem->mij", at.means, at.means)
        return score, information
