"""Estimate, from one sample, the centred profile that a well-matched reference cohort would have given it.

A specimen's centred expression is t = L f + e: shared factors f, and a part e of each gene's own. A platform reports

    x = centre + response * t + N u + noise,

where N u is what is not biology: the sample's overall level, compression, gene-length bias, and the ways in which the
reference platforms differ. All of it is Gaussian, so the expected t given the measured genes is exact, whichever are
missing. There is one such model for each reference platform, and a few loose ones for platforms never seen. The
sample's own likelihood weighs them.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..cohort import Cohort
from ..resources import THREADS
from .centroids import centroids
from .features import DECIMALS
from .gaps import back_substitute, batches, factorise, places_of
from .level import Level

PAM50_SIZE = 50  # the model's genes begin with so many PAM50 genes
PANEL_SIZE = 58  # with the eight housekeeping genes that NanoString panels add, which come next

SHALLOW_ZEROS = 0.06  # a sample with a smaller share of zeros among these genes is never taken for one of few reads
CACHED_GENE_LISTS = 4  # how many sets of measured genes keep their matrices, of up to 5 MB each
WITH_GAPS_AT_ONCE = 32  # samples; the matrices of so many, for every platform, stay in the processor's cache
TISSUE_FACTORS = 5  # the last factors describe normal tissue, not tumours
LENGTH_BIAS = 3  # its place among the nuisance directions


@dataclass(frozen=True)
class Specimens:
    """What was measured, normal tissue and all. Each array has one row per sample."""

    centred: np.ndarray  # the 50 genes, on the scale of TCGA's log2 TPM
    factors: np.ndarray  # the expected f
    uncertainty: np.ndarray  # the posterior SD of the profile, along the directions between confusable centroids
    fit: np.ndarray  # log-likelihood per gene, less that of the same values in no order
    misfit: np.ndarray  # chi-squared per gene: 1 if the values scatter as the likeliest platforms' do
    familiar: np.ndarray  # the probability that the sample comes from one of the reference platforms
    shallow: np.ndarray  # the probability that it was sequenced to few reads
    length_bias: np.ndarray  # the log2 change in a gene for each doubling of its length, beyond its platform's
    pam50_genes: np.ndarray  # how many were measured
    other_genes: np.ndarray


@dataclass(frozen=True)
class PlatformModel:
    genes: list[str]
    level: Level
    loadings: np.ndarray  # genes x factors
    own_variance: np.ndarray  # genes
    nuisance: np.ndarray  # genes x directions
    centre: np.ndarray  # platforms x genes, like the next two
    response: np.ndarray
    noise: np.ndarray  # a variance, which includes the uncertainty about `centre`
    nuisance_scale: np.ndarray  # platforms x directions: prior SDs
    is_reference: np.ndarray  # platforms
    is_panel: np.ndarray  # platforms that are known for the PANEL_SIZE genes only
    is_shallow: np.ndarray  # RNA-seq of few reads

    def estimate(self, cohort: Cohort) -> Specimens:
        values = self.level.as_tpm(cohort).values(self.genes)
        means, facts = np.zeros((len(values), PAM50_SIZE + self.loadings.shape[1] + 1)), np.zeros((5, len(values)))

        def fill_in(batch: tuple[np.ndarray, np.ndarray]) -> None:
            rows, genes = batch
            if genes.any():
                means[rows], facts[:, rows] = self._estimate(values[rows], np.flatnonzero(genes))

        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(fill_in, batches(values, WITH_GAPS_AT_ONCE)))
        uncertainty, fit, misfit, familiar, shallow = facts.round(DECIMALS)
        centred, factors, length_bias = np.hsplit(means.round(DECIMALS), [PAM50_SIZE, -1])
        found = [part.sum(axis=1) for part in np.hsplit(~np.isnan(values), [PAM50_SIZE])]
        return Specimens(centred, factors, uncertainty, fit, misfit, familiar, shallow, length_bias[:, 0], *found)

    def _estimate(self, values: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The panel's genes decide whether this is one of the reference panels; all genes decide among the rest."""
        seen = values[:, genes]
        counts = (~np.isnan(seen)).sum(axis=1)
        has_zeros = (np.abs(seen) < 0.01).sum(axis=1) >= SHALLOW_ZEROS * counts
        possible = ~self.is_shallow[:, None] | has_zeros  # platforms x samples
        tried = possible.any(axis=1)
        panel, wide = genes[genes < PANEL_SIZE], ~self.is_panel[tried]
        likelihood, distance, means, variances = self._posterior(values, panel, tried)
        misfit = distance / np.maximum((~np.isnan(seen[:, : len(panel)])).sum(axis=1), 1)
        likelihood[~possible[tried]] = -np.inf
        weights = _weights(likelihood)
        if len(genes) > len(panel):
            likelihood, wide_distance, means[wide], variances[wide] = self._posterior(
                values, genes, tried & ~self.is_panel
            )
            misfit[wide] = wide_distance / counts
            likelihood[~possible[tried][wide]] = -np.inf
            weights[wide] = weights[wide].sum(axis=0) * _weights(likelihood)
        in_no_order = -(np.log(np.maximum(np.nanvar(seen, axis=1), 1e-6)) + 1) / 2  # one Gaussian for every gene
        fit = likelihood.max(axis=0) / counts - in_no_order
        uncertainty = np.sqrt((variances * weights).sum(axis=0))
        familiar, shallow = np.array([self.is_reference, self.is_shallow])[:, tried] @ weights
        facts = np.array([uncertainty, fit, (weights * misfit).sum(axis=0), familiar, shallow])
        return np.einsum("ps,psg->sg", weights, means), facts

    def _posterior(self, values: np.ndarray, genes: np.ndarray, platforms: np.ndarray) -> "_Posterior":
        return self._projection(tuple(genes.tolist()), tuple(platforms.tolist())).posterior(values[:, genes])

    @cached_property
    def _projection(self) -> "Callable[[tuple[int, ...], tuple[bool, ...]], _Projection]":
        return lru_cache(CACHED_GENE_LISTS)(
            lambda genes, platforms: _Projection(self, np.array(genes, int), list(platforms))
        )


class _Posterior(NamedTuple):
    """All are platforms x samples."""

    likelihood: np.ndarray  # its logarithm
    distance: np.ndarray  # chi-squared
    means: np.ndarray  # x the expected profile, factors and length bias
    variances: np.ndarray  # the uncertainty, squared


class _Projection:
    """How some platforms report some genes: all that is known before the values. Arrays begin with the platforms.

    Write the hidden variables as h = (f, u), each of variance 1, so that x - centre = D h + a part of each gene's own,
    whose variance is 1 / w. Given x, h has the precision P = I + D' W D and the mean inv(P) D' W (x - centre). With
    R R' = inv(P) and S = W D R, Woodbury's identity gives the inverse covariance of x as W - S S', so no inverse is
    larger than h. Below, D is `design`, w is `weight`, R is `root` and S is `shared`. `readout` turns the `evidence`
    S' (x - centre) into the expected profile, factors and length bias.
    """

    def __init__(self, model: PlatformModel, genes: np.ndarray, platforms: list[bool]) -> None:
        centre, response, noise = (part[platforms][:, genes] for part in (model.centre, model.response, model.noise))
        weight, scale = 1 / (response**2 * model.own_variance[genes] + noise), model.nuisance_scale[platforms]
        design = np.concatenate(
            [response[:, :, None] * model.loadings[genes], scale[:, None] * model.nuisance[genes]], axis=2
        )
        weighted, factors, hidden = design * weight[:, :, None], model.loadings.shape[1], design.shape[2]
        precision = np.eye(hidden) + design.mT @ weighted
        root = np.linalg.cholesky(np.linalg.inv(precision))
        self.centre, self.weight, self.shared = centre, weight, weighted @ root
        self.constant = np.linalg.slogdet(precision)[1] - np.log(weight).sum(axis=1)

        # A measured PAM50 gene also reveals its own part e: `gain` of what the factors leave unexplained.
        self.own = own = genes[genes < PAM50_SIZE]
        first = slice(len(own))
        self.gain = gain = (response * weight)[:, first] * model.own_variance[own]
        readout = np.zeros((len(design), PAM50_SIZE + factors + 1, hidden))
        readout[:, :-1, :factors] = np.vstack([model.loadings[:PAM50_SIZE], np.eye(factors)])
        readout[:, own] -= gain[:, :, None] * design[:, first]
        readout[:, -1, factors + LENGTH_BIAS] = scale[:, LENGTH_BIAS]
        self.readout = readout @ root
        unexplained = np.tile(model.own_variance[:PAM50_SIZE], (len(design), 1))
        unexplained[:, own] *= 1 - gain * response[:, first]
        along = _confusable_directions() @ self.readout[:, :PAM50_SIZE]
        self.variance = ((along**2).sum(axis=2) + unexplained @ _confusable_directions().T ** 2).mean(axis=1)
        self.influence = self.shared @ along.mT  # of each gene on the profile, along those directions
        self.influence[:, first] += gain[:, :, None] * _confusable_directions().T[own]

    def posterior(self, values: np.ndarray) -> _Posterior:
        gaps, centre, weight, first = np.isnan(values), self.centre, self.weight, slice(len(self.own))
        seen = np.where(gaps, 0, values)
        evidence = seen @ self.shared - centre[:, None] @ self.shared
        distance = weight @ seen.T**2 - 2 * (weight * centre) @ seen.T - np.vecdot(evidence, evidence)
        distance += (weight * centre**2).sum(axis=1, keepdims=True)
        own_deviation = seen[:, first] - centre[:, None, first]
        constant, variances = (np.tile(part[:, None], len(seen)) for part in (self.constant, self.variance))
        if gaps.any():  # each gap was read as 0 above; put its expected value there, as gaps.py explains
            places, is_gap = places_of(gaps)
            at_gaps, influence = self.shared.take(places, axis=1), self.influence.take(places, axis=1)
            residual = (weight * centre)[:, places] + (at_gaps @ evidence[..., None])[..., 0]
            at_gaps[:, ~is_gap] = influence[:, ~is_gap] = residual[:, ~is_gap] = 0
            sides = np.concatenate([residual[:, :, None], influence.mT], axis=2)
            factors, sides = factorise(np.where(is_gap, weight[:, places], 1), at_gaps, sides)
            expected, is_own = back_substitute(factors, sides[:, :, 0]), is_gap & (places < len(self.own))
            evidence += (expected[:, :, None] @ at_gaps)[:, :, 0]
            own_deviation[:, is_own.nonzero()[0], places[is_own]] += expected[:, is_own]
            distance -= np.vecdot(sides[:, :, 0], sides[:, :, 0])
            constant += 2 * np.log(np.linalg.diagonal(factors)).sum(axis=2)
            variances += np.vecdot(sides[:, :, 1:], sides[:, :, 1:]).mean(axis=2)
        means = evidence @ self.readout.mT
        means[:, :, self.own] += self.gain[:, None] * own_deviation
        return _Posterior(-(distance + constant) / 2, distance, means, variances)


def _weights(likelihood: np.ndarray) -> np.ndarray:
    """Posterior probabilities of the platforms, softened because real tumours have heavier tails than a Gaussian."""
    odds = np.exp((likelihood - likelihood.max(axis=0)) / 2)
    return odds / odds.sum(axis=0)


@cache
def _confusable_directions() -> np.ndarray:
    """Unit vectors between the centroids that are most often confused."""
    table = centroids().sub(centroids().mean(axis=1), axis=0)
    pairs = (("LumA", "LumB"), ("LumB", "Her2"), ("LumA", "Normal"))
    lines = np.array([table.loc[first] - table.loc[second] for first, second in pairs])
    return lines / np.linalg.norm(lines, axis=1, keepdims=True)
