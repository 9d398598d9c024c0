"""Cox or logistic models of many markers at once: each marker in a model of its own, with the same covariates.

Both have the score X'y - X'e and the information X'WX - M'M, where y marks the events. For a logistic model, e is each
patient's chance p, W is p (1 - p), and there is no M. For a Cox model, e and W are each patient's expected events, and
M has a row for each event: the predictors' means among the patients at risk. Its rows add up to X'e.

`markers` is patients x markers. `parts` is patients x classes, with a 1 for her class: a marker has a slope in each.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit

from .risk_sets import RiskSets

MOST_STEPS = 30  # a fit that exists takes about four, and one that runs away to infinity never ends
LONGEST_STEP = 2.0  # in log ratio per standard deviation
# What the last step may add to the log hazard or odds of a marker's most extreme patient. The log ratio is then off
# by about the square of this, and its standard error, which is from before that step, by half this share at most.
TOLERANCE = 3e-4
TOLERANCE_ALONE = 1e-6  # one model can afford another step
RIDGE = 1e-9  # keeps the information invertible when a marker repeats a covariate. Its error is then huge
RUNAWAY_ERROR = 10  # a standard error of the log ratio per standard deviation that no finite fit gives


class Maxima(NamedTuple):
    """A row for each marker, which is NaN if its likelihood has no maximum. Its own slopes come first."""

    coefficients: np.ndarray
    errors: np.ndarray
    log_likelihood: np.ndarray


def standardised(values: np.ndarray, strata: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patients x columns in standard deviations from the mean of each one's stratum; and those deviations.

    A column that varies only between strata comes out as nearly zero, and not as magnified rounding errors.
    """
    members, centred = strata == np.unique(strata)[:, None], values.astype(float, order="C")
    means = members / members.sum(axis=1, keepdims=True) @ centred
    centred -= means if len(means) == 1 else members.T @ means
    spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred)) + 1e-6 * np.abs(means).max(axis=0)
    return np.divide(centred, spreads, out=centred), spreads


class Models:
    """The patients and covariates that the models share. Without `years`, they are logistic."""

    def __init__(self, event: np.ndarray, years: np.ndarray | None, strata: np.ndarray, covariates: np.ndarray) -> None:
        self.event, self.strata, self.whole = event.astype(float)[:, None], strata, np.ones((len(event), 1))
        self.at_risk = None if years is None else RiskSets(years, event, strata)
        self.covariates, self._spreads = standardised(covariates, strata)
        if years is None:
            self.covariates = np.column_stack([self.covariates, strata[:, None] == np.unique(strata)])
        self.products = (self.covariates[:, :, None] * self.covariates[:, None, :]).reshape(len(event), -1)
        self._by_covariates = self.at_risk and self.at_risk.times(np.hstack([self.whole, self.covariates]))

    def fit(self, markers: np.ndarray) -> Maxima:
        """The log ratios per unit of each marker and of the covariates beside it."""
        markers, spreads = standardised(markers, self.strata)
        units = np.column_stack([spreads, np.tile(self._spreads, (len(spreads), 1))])
        *fitted, log = self._maximise(markers, self.whole, self._start(markers))
        coefficients, errors = (each[:, : units.shape[1]] / units for each in fitted)
        return Maxima(coefficients, errors, log)

    def interaction(self, markers: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Each marker's likelihood-ratio p of a slope for each class against one slope. The strata part the classes."""
        markers, parts = standardised(markers, self.strata)[0], (classes[:, None] == np.unique(classes)).astype(float)
        common, _, lower = self._maximise(markers, self.whole, self._start(markers))
        start = np.nan_to_num(np.column_stack([*[common[:, 0]] * parts.shape[1], common[:, 1:]]))
        higher = self._maximise(markers, parts, start).log_likelihood
        return chdtrc(parts.shape[1] - 1, np.maximum(2 * (higher - lower), 0))

    def _start(self, markers: np.ndarray) -> np.ndarray:
        return self._shared_start if markers.shape[1] > 1 else np.zeros(1 + self.covariates.shape[1])

    @cached_property
    def _shared_start(self) -> np.ndarray:
        """The covariates' coefficients hardly differ between markers, so those beside any one will do."""
        stand_in = np.cos(np.arange(len(self.event)))[:, None]
        found = self._maximise(stand_in, self.whole, self._start(stand_in)).coefficients
        return np.append(0, np.nan_to_num(found[0, 1:]))

    def _maximise(self, markers: np.ndarray, parts: np.ndarray, start: np.ndarray) -> Maxima:
        """Newton's method, halving any step that lowers a likelihood. A marker leaves once it has converged."""
        count, size = markers.shape[1], start.shape[-1]
        found = Maxima(np.full((count, size), np.nan), np.full((count, size), np.nan), np.full(count, np.nan))
        waiting, best, highest = np.arange(count), np.zeros((count, size)) + start, np.full(count, -np.inf)
        steps, tried = np.zeros_like(best), np.atleast_2d(start)
        observed = np.hstack([markers.T @ (self.event * parts), np.tile(self.event.T @ self.covariates, (count, 1))])
        tolerance = TOLERANCE if count > 1 else TOLERANCE_ALONE
        shortest = tolerance / np.maximum(markers.max(axis=0, initial=1), -markers.min(axis=0))
        for _ in range(MOST_STEPS):
            with np.errstate(all="ignore"):  # a step too far overflows, and is then halved
                normaliser, expected, information = self._at(markers, parts, tried)
            log = (observed * tried).sum(axis=1) - normaliser
            better = (log >= highest - 1e-9) & np.isfinite(information).all(axis=(1, 2))
            best[better], highest[better] = (best + steps)[better], log[better]
            variance = np.linalg.inv(information[better] + RIDGE * np.eye(size))
            steps /= 2
            steps[better] = np.einsum("mij,mj->mi", variance, (observed - expected)[better])
            length = np.abs(steps).max(axis=1)
            steps *= (LONGEST_STEP / np.maximum(length, LONGEST_STEP))[:, None]

            if (done := better & (length < shortest[waiting])).any():
                errors = np.sqrt(np.abs(np.einsum("mii->mi", variance[done[better]])))
                finite = errors.max(axis=1) < RUNAWAY_ERROR
                for whole, part in zip(found, ((best + steps)[done], errors, highest[done]), strict=True):
                    whole[waiting[done][finite]] = part[finite]
                if done.all():
                    break
                markers = markers.compress(~done, axis=1)
                waiting, best, highest, steps, observed = (
                    each[~done] for each in (waiting, best, highest, steps, observed)
                )
            tried = best + steps
        return found

    def _at(self, markers: np.ndarray, parts: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each marker: what the log-likelihood falls short of b'X'y by, then X'e and the information.

        At a start without slopes, all the markers share one row of coefficients, and so one column of weights.
        """
        slopes, others = coefficients.T[: parts.shape[1]], coefficients.T[parts.shape[1] :]
        linear = self.covariates @ others
        if slopes.any():
            linear += markers * (slopes if len(slopes) == 1 else parts @ slopes)
        if self.at_risk is None:
            chance = expit(linear)
            expected = np.broadcast_arrays(*parts.T @ (chance * markers), *self.covariates.T @ chance)
            weights = chance * (1 - chance)
            information = self._squares(markers, parts, weights, weights * markers)
            return np.logaddexp(0, linear).sum(axis=0), np.transpose(expected), information
        hazard = np.exp(linear, out=linear)
        weighted = hazard * markers
        total, *sums = self.at_risk.sums(hazard, self._by_covariates)
        own = [weighted] if len(slopes) == 1 else weighted * parts.T[:, :, None]
        means = np.array(np.broadcast_arrays(*(self.at_risk.sums(each)[0] for each in own), *sums))
        means *= (reciprocal := 1 / total)
        exposure = self.at_risk.exposures(reciprocal)
        hazard *= exposure
        weighted *= exposure
        information = self._squares(markers, parts, hazard, weighted) - np.einsum("iem,jem->mij", means, means)
        return np.log(total).sum(axis=0), means.sum(axis=1).T, information

    def _squares(self, markers: np.ndarray, parts: np.ndarray, weights: np.ndarray, weighted: np.ndarray) -> np.ndarray:
        """X'WX, as markers x predictors x predictors. `weighted` is the weights times the markers, and is used up."""
        slopes, others = parts.shape[1], self.covariates.shape[1]
        squares = np.zeros((markers.shape[1], slopes + others, slopes + others))
        squares[:, slopes:, slopes:] = (weights.T @ self.products).reshape(weights.shape[1], others, others)
        for place, part in enumerate(parts.T):
            squares[:, place, slopes:] = squares[:, slopes:, place] = weighted.T @ (part[:, None] * self.covariates)
        weighted *= markers
        squares[:, range(slopes), range(slopes)] = weighted.T @ parts
        return squares
