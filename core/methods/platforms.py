"""Estimate, from one sample, the centred profile that a well-matched reference cohort would have given it.

A specimen's centred expression is t = L f + e: shared factors f, and a part e of each gene's own. A platform reports

    x = centre + response * t + N u + noise,

where N u is what is not biology: the sample's overall level, compression, gene-length bias, and the ways in which the
reference platforms differ. All of it is Gaussian, so the expected t given the measured genes is exact, whichever are
missing. There is one such model for each reference platform, and a few loose ones for platforms never seen. The
sample's own likelihood weighs them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.centroids import centroids
from subtype_explorer.methods.features import DECIMALS, missing_patterns

FIFTY = 50  # the model's genes begin with the PAM50 genes
CORE = 58  # and then the housekeeping genes that NanoString panels add to them

SHALLOW_ZEROS = 0.06  # without this share of zeros among its genes, a sample was not sequenced to few reads
FEWEST_ALIKE, MOST_GAPS, BATCH = 30, 120, 128  # see `_batches`
TISSUE_FACTORS = 5  # the last factors describe normal tissue, not tumours
LENGTH_BIAS = 3  # its place among the nuisance directions


@dataclass(frozen=True)
class Specimens:
    """What was measured, normal tissue and all. Each array has one row per sample."""

    centred: np.ndarray  # the 50 genes, on the scale of TCGA's log2 TPM
    factors: np.ndarray  # the expected f
    doubt: np.ndarray  # the posterior SD of the profile, along the lines between centroids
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
    loadings: np.ndarray  # genes x factors
    own_variance: np.ndarray  # genes
    nuisance: np.ndarray  # genes x directions
    centre: np.ndarray  # platforms x genes, like the next two
    response: np.ndarray
    noise: np.ndarray  # a variance, which includes the doubt about `centre`
    nuisance_scale: np.ndarray  # platforms x directions: prior SDs
    is_reference: np.ndarray  # platforms
    is_panel: np.ndarray  # platforms that are known for the CORE genes only
    is_shallow: np.ndarray  # RNA-seq of few reads

    def estimate(self, cohort: Cohort) -> Specimens:
        values = cohort.genes(self.genes).to_numpy()
        means, facts = np.zeros((len(values), FIFTY + self.loadings.shape[1] + 1)), np.zeros((5, len(values)))
        for rows, genes in _batches(values):
            if genes.any():
                means[rows], facts[:, rows] = self._estimate(values[rows], np.flatnonzero(genes))
        doubt, fit, misfit, familiar, shallow = facts.round(DECIMALS)
        centred, factors, length_bias = np.hsplit(means.round(DECIMALS), [FIFTY, -1])
        found = [part.sum(axis=1) for part in np.hsplit(~np.isnan(values), [FIFTY])]
        return Specimens(centred, factors, doubt, fit, misfit, familiar, shallow, length_bias[:, 0], *found)

    def _estimate(self, values: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The core genes decide whether this is one of the reference panels; all genes decide among the rest."""
        seen = values[:, genes]
        counts = (~np.isnan(seen)).sum(axis=1)
        has_zeros = (np.abs(seen) < 0.01).sum(axis=1) >= SHALLOW_ZEROS * counts
        possible = ~self.is_shallow[:, None] | has_zeros  # platforms x samples
        tried = possible.any(axis=1)
        core, wide = genes[genes < CORE], ~self.is_panel[tried]
        likelihood, distance, means, variances = self._posterior(values, core, tried)
        misfit = distance / np.maximum((~np.isnan(seen[:, : len(core)])).sum(axis=1), 1)
        likelihood[~possible[tried]] = -np.inf
        weights = _weights(likelihood)
        if len(genes) > len(core):
            likelihood, wide_distance, means[wide], variances[wide] = self._posterior(
                values, genes, tried & ~self.is_panel
            )
            misfit[wide] = wide_distance / counts
            likelihood[~possible[tried][wide]] = -np.inf
            weights[wide] = weights[wide].sum(axis=0) * _weights(likelihood)
        in_no_order = -(np.log(np.maximum(np.nanvar(seen, axis=1), 1e-6)) + 1) / 2
        fit = likelihood.max(axis=0) / counts - in_no_order
        doubt, kinds = (
            np.sqrt((variances * weights).sum(axis=0)),
            np.array([self.is_reference, self.is_shallow])[:, tried] @ weights,
        )
        return np.einsum("ps,psg->sg", weights, means), np.array([doubt, fit, (weights * misfit).sum(axis=0), *kinds])

    def _posterior(
        self, values: np.ndarray, genes: np.ndarray, platforms: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For each platform: log-likelihoods, chi-squared, expected profiles, factors and length bias, doubt squared.

        Woodbury's identity keeps every inverse as small as the number of factors and nuisance directions.
        """
        centre, response, noise = (part[platforms][:, genes] for part in (self.centre, self.response, self.noise))
        gaps = np.isnan(values[:, genes])
        seen = np.where(gaps, 0, values[:, genes])
        weight = 1 / (response**2 * self.own_variance[genes] + noise)
        design = np.concatenate(
            [response[:, :, None] * self.loadings[genes], self.nuisance_scale[platforms, None] * self.nuisance[genes]],
            axis=2,
        )
        weighted = design * weight[:, :, None]
        precision = np.eye(design.shape[2]) + design.mT @ weighted
        covariance = np.linalg.inv(precision)
        in_one_product = (np.concatenate(weighted.mT) @ seen.T).reshape(*precision.shape[:2], len(seen))
        evidence = in_one_product.mT - centre[:, None] @ weighted
        hidden = evidence @ covariance
        distance = weight @ seen.T**2 - 2 * (weight * centre) @ seen.T - np.einsum("psh,psh->ps", evidence, hidden)
        distance += (weight * centre**2).sum(axis=1, keepdims=True)
        constant = (np.linalg.slogdet(precision)[1] - np.log(weight).sum(axis=1))[:, None]

        # A measured PAM50 gene also reveals its own part e: `gain` of what the factors leave unexplained.
        own = genes[genes < FIFTY]
        first = slice(len(own))
        gain = (response * weight)[:, first] * self.own_variance[own]
        readout = np.zeros((len(design), FIFTY, design.shape[2]))
        readout[:, :, : self.loadings.shape[1]] = self.loadings[:FIFTY]
        readout[:, own] -= gain[:, :, None] * design[:, first]
        own_deviation = seen[:, first] - centre[:, None, first]
        unexplained = np.tile(self.own_variance[:FIFTY], (len(design), 1))
        unexplained[:, own] *= 1 - gain * response[:, first]
        along = _lines() @ readout
        variances = (((along @ covariance) * along).sum(axis=2) + unexplained @ _lines().T ** 2).mean(axis=1)[:, None]

        if gaps.any():
            pull = weighted @ covariance @ along.mT  # of each gene on the profile, along the lines
            pull[:, first] += gain[:, :, None] * _lines().T[own]
            filled = _fill(gaps, centre, weight, weighted, covariance, hidden, pull, len(own))
            hidden, own_deviation = hidden + filled.evidence @ covariance, own_deviation + filled.own_values
            distance, constant = distance + filled.distance, constant + filled.constant
            variances = variances + filled.variances

        means = hidden @ readout.mT
        means[:, :, own] += gain[:, None] * own_deviation
        factors, nuisances = np.split(hidden, [self.loadings.shape[1]], axis=2)
        length_bias = nuisances[:, :, [LENGTH_BIAS]] * self.nuisance_scale[platforms, LENGTH_BIAS, None, None]
        means = np.concatenate([means, factors, length_bias], axis=2)
        return -(distance + constant) / 2, distance, means, variances + np.zeros_like(distance)


def _batches(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows to estimate together, and a mask of their genes. Samples with a few gaps of their own share a batch."""
    in_any, gaps = ~np.isnan(values).all(axis=0), np.isnan(values).sum(axis=1)
    is_scattered = np.zeros(len(values), dtype=bool)
    for rows, measured in missing_patterns(values):
        if len(rows) < FEWEST_ALIKE and in_any.sum() - measured.sum() <= min(MOST_GAPS, measured.sum()):
            is_scattered[rows] = True
        else:
            yield rows, measured
    by_gaps = np.flatnonzero(is_scattered)[np.argsort(gaps[is_scattered], kind="stable")]
    for start in range(0, len(by_gaps), BATCH):
        yield by_gaps[start : start + BATCH], in_any


class _Filled(NamedTuple):
    """What to add to the posterior that read each gap as 0. All are platforms x samples, and some x more."""

    evidence: np.ndarray
    own_values: np.ndarray
    distance: np.ndarray
    constant: np.ndarray
    variances: np.ndarray


def _fill(
    gaps: np.ndarray,
    centre: np.ndarray,
    weight: np.ndarray,
    weighted: np.ndarray,
    covariance: np.ndarray,
    hidden: np.ndarray,
    pull: np.ndarray,
    own_genes: int,
) -> _Filled:
    """Give each gap its expected value, which is exactly the same as leaving its gene out.

    With K the inverse covariance of the values and r their deviations, gaps m are expected at -inv(K_mm) (K r)_m, with
    covariance inv(K_mm). That takes one small solve a sample, where leaving genes out would take the whole model's.
    """
    most = gaps.sum(axis=1).max()
    places = np.argsort(~gaps, axis=1, kind="stable")[:, :most]
    is_gap = np.take_along_axis(gaps, places, axis=1)  # false for the padding of samples with fewer
    diagonal, samples, parts = np.arange(most), np.arange(len(gaps))[:, None], []
    for platform, root in enumerate(np.linalg.cholesky(covariance)):
        at_gaps = weighted[platform][places] * is_gap[:, :, None]
        shared = (at_gaps.reshape(-1, len(root)) @ root).reshape(at_gaps.shape)
        inverse = -shared @ shared.mT
        inverse[:, diagonal, diagonal] += np.where(is_gap, weight[platform][places], 1)
        residual = (
            -(weight[platform] * centre[platform])[places] * is_gap - (at_gaps @ hidden[platform, :, :, None])[..., 0]
        )
        pulls = pull[platform][places] * is_gap[:, :, None]
        solved = np.linalg.solve(inverse, np.concatenate([-residual[:, :, None], pulls], axis=2))
        expected, values = solved[:, :, 0], np.zeros(gaps.shape)
        values[samples, places] = expected
        log_determinant = 2 * np.log(np.linalg.cholesky(inverse)[:, diagonal, diagonal]).sum(axis=1)
        variance = (solved[:, :, 1:] * pulls).sum(axis=1).mean(axis=1)
        evidence = (expected[:, None] @ at_gaps)[:, 0]
        parts.append((evidence, values[:, :own_genes], (expected * residual).sum(axis=1), log_determinant, variance))
    return _Filled(*map(np.array, zip(*parts, strict=True)))


def _weights(likelihood: np.ndarray) -> np.ndarray:
    """Posterior probabilities of the platforms, softened because real tumours have heavier tails than a Gaussian."""
    odds = np.exp((likelihood - likelihood.max(axis=0)) / 2)
    return odds / odds.sum(axis=0)


@cache
def _lines() -> np.ndarray:
    """Unit vectors between the centroids that are most often confused."""
    table = centroids().sub(centroids().mean(axis=1), axis=0)
    pairs = (("LumA", "LumB"), ("LumB", "Her2"), ("LumA", "Normal"))
    lines = np.array([table.loc[first] - table.loc[second] for first, second in pairs])
    return lines / np.linalg.norm(lines, axis=1, keepdims=True)
