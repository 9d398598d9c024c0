"""Regress each sample on the reference profile and on gene length: the measures by which units are recognised."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from ..resources import DATA
from .cells import spaced
from .tpm import ByIdentity, Model, Reference

FEWEST_TO_FIT = 12
FEWEST_PROBES = 25
MOST_FITTED = 600  # genes; more would not outweigh the differences between pipelines
MANY_GENES = 300  # among so many, sequencing finds some with hardly a read
BY_CENTROIDS = 0.55  # how much of a PAM50 gene's scatter the centroids take away, in log2
SILENCED = 3  # log2 below the fit, where a tumour has hardly a gene and a cell line has those of stroma
SCATTER_SD = 0.25  # from tumour to tumour


@dataclass(frozen=True)
class Fit:
    """The regression of the median sample: five measures, in the order of a Signature's fields."""

    measures: list[float]
    variances: list[float]


@lru_cache(maxsize=2)
def regression_on(symbols: tuple[str, ...], key: ByIdentity) -> "Regression":
    return Regression(symbols, key.model)


class Regression:
    """Weighted least squares of log abundance on the reference, over the genes that the reference finds expressed.

    The PAM50 centroids are further terms, so that on a small panel the tumour's subtype is not taken for the units.
    """

    def __init__(self, symbols: Sequence[str], model: Model) -> None:
        reference = Reference.of(symbols, model)
        usable = np.flatnonzero((reference.weight > 0) & ~np.isnan(reference.kilobases))
        of_probes = [gene for gene in usable.tolist() if symbols[gene] in model["nanostring"]]
        self.genes = np.union1d(spaced(usable, MOST_FITTED), np.array(of_probes, np.intp))
        names = [symbols[gene] for gene in self.genes.tolist()]
        self.weights = reference.weight[self.genes]
        terms = [reference.mean_log[self.genes], np.log2(reference.kilobases[self.genes]), np.ones(len(names))]
        self.design = np.column_stack([*terms, _centroids().reindex(names).fillna(0)])
        self.explained = BY_CENTROIDS * np.mean(np.isin(names, _centroids().index)) if names else 0
        self.products = np.einsum("gi,gj->gij", self.design, self.design)
        self.shrinkage = np.diag([1e-6] * 3 + [2.0] * _centroids().shape[1])
        self.nanostring = np.array([model["nanostring"].get(name, np.nan) for name in names])

    def fit(self, abundance: np.ndarray) -> Fit | None:
        """`abundance` is samples x `self.genes`. None if no sample expresses enough of them."""
        expressed = np.isfinite(abundance) & (abundance > 0)
        enough = expressed.sum(axis=1) >= FEWEST_TO_FIT
        if not enough.any():
            return None
        logs, weights = np.log2(np.where(expressed, abundance, 1)[enough]), (expressed * self.weights)[enough]
        terms, covariance = self._solve(logs, weights)
        if len(self.genes) >= MANY_GENES:  # a specimen without stroma has all but lost some, and they are no guide
            weights = weights * (logs - terms @ self.design.T > -SILENCED)
            terms, covariance = self._solve(logs, weights)
        scatter = np.sum(weights * (logs - terms @ self.design.T) ** 2, axis=1) / np.count_nonzero(weights, axis=1)
        over_tpm = logs - self.design[:, 0] - terms[:, 3:] @ self.design[:, 3:].T
        level = np.sum(weights * over_tpm, axis=1) / weights.sum(axis=1)
        probes, probes_variance = _slope(self.nanostring, over_tpm - self.design[:, 1], weights)
        unexplained = np.log2(np.maximum(scatter, 1e-9)) / 2 + self.explained
        measures = np.array([terms[:, 0], terms[:, 1], level, probes, unexplained])
        variances = np.array([covariance[:, 0, 0], covariance[:, 1, 1], 1 / weights.sum(axis=1), probes_variance])
        variances = np.vstack([variances * np.minimum(scatter, 1), np.full(len(logs), SCATTER_SD**2)])
        measures, variances = np.median([measures, variances], axis=2)
        return Fit(measures.tolist(), (variances / min(len(logs), 5)).tolist())  # samples share the pipeline's bias

    def _solve(self, logs: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        covariance = np.linalg.inv(np.tensordot(weights, self.products, 1) + self.shrinkage)
        return np.einsum("sij,sj->si", covariance, (weights * logs) @ self.design), covariance


def _slope(pattern: np.ndarray, logs: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's slope on the way in which NanoString's probes differ from RNA-seq counts, and its variance."""
    weights = weights * ~np.isnan(pattern)
    if np.count_nonzero(weights, axis=1).min() < FEWEST_PROBES:
        return np.full(len(logs), np.nan), np.full(len(logs), np.nan)
    pattern = np.nan_to_num(pattern)
    centred = pattern - (weights @ pattern / weights.sum(axis=1))[:, None]
    information = np.sum(weights * centred**2, axis=1)
    return np.sum(weights * centred * logs, axis=1) / information, 1 / information


@cache
def _centroids() -> pd.DataFrame:
    return pd.read_csv(DATA / "genes/pam50_centroids.csv", index_col=0)
