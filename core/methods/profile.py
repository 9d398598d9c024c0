"""Estimate, from one sample, the centred profile that a well-matched reference cohort would have given it.

A tumour's true centred expression is t = L f + e: shared factors f, and a part e of each gene's own. A platform reports

    x = centre + response * t + N u + noise,

where N u is what is not biology: the sample's overall level, compression, gene-length bias, and the ways in which the
reference platforms differ. All of it is Gaussian, so the expected t given the measured genes is exact, whichever are
missing. There is one such model for each reference platform, and a few loose ones for platforms never seen. The
sample's own likelihood weighs them.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.centroids import centroids
from subtype_explorer.methods.features import DECIMALS, missing_patterns

FIFTY = 50  # the model's genes begin with the PAM50 genes
CORE = 58  # and then the housekeeping genes that NanoString panels add to them

# At these floors nine calls in ten are still those from all genes; `subtypes validate` measures both.
MIN_GENES = 30
MIN_GENES_WITH_HELP, HELPING_GENES = 15, 80

ROUGH_DOUBT = 0.7  # about that of RNA-seq from a laboratory and pipeline never seen


@dataclass(frozen=True)
class Profiles:
    centred: np.ndarray  # samples x the 50 genes, on the scale of TCGA's log2 TPM
    factors: np.ndarray  # samples x factors: the expected f
    doubt: np.ndarray  # the posterior SD of the profile, along the lines between centroids
    fit: np.ndarray  # log-likelihood per gene, less that of the same values in no order
    familiar: np.ndarray  # the probability that the sample comes from one of the reference platforms
    pam50_genes: np.ndarray  # how many were measured
    other_genes: np.ndarray

    @property
    def enough_genes(self) -> np.ndarray:
        return self.pam50_genes >= fewest_pam50_genes(self.other_genes)

    @property
    def is_rough(self) -> np.ndarray:
        """Whether the platform is so unfamiliar that scores from the profile are only approximate."""
        return (self.familiar < 0.5) & (self.doubt > ROUGH_DOUBT)


@dataclass(frozen=True)
class ProfileModel:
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

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    def estimate(self, cohort: Cohort) -> Profiles:
        values = cohort.genes(self.genes).to_numpy()
        means, facts = np.zeros((len(values), FIFTY + self.loadings.shape[1])), np.zeros((3, len(values)))
        for rows, measured in missing_patterns(values):
            if measured.any():
                means[rows], facts[:, rows] = self._estimate(values[rows], np.flatnonzero(measured))
        doubt, fit, familiar = facts.round(DECIMALS)
        centred, factors = np.hsplit(means.round(DECIMALS), [FIFTY])
        found = [part.sum(axis=1) for part in np.hsplit(~np.isnan(values), [FIFTY])]
        return Profiles(centred, factors, doubt, fit, familiar, *found)

    def _estimate(self, values: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The core genes decide whether this is one of the reference panels; all genes decide among the rest."""
        core, wide = genes[genes < CORE], ~self.is_panel
        likelihood, means, variances = self._posterior(values, core, np.ones_like(wide))
        weights = _weights(likelihood)
        if len(genes) > len(core):
            likelihood, means[wide], variances[wide] = self._posterior(values, genes, wide)
            weights[wide] = weights[wide].sum(axis=0) * _weights(likelihood)
        in_no_order = -(np.log(np.maximum(values[:, genes].var(axis=1), 1e-6)) + 1) / 2
        fit = likelihood.max(axis=0) / len(genes) - in_no_order
        facts = np.array([np.sqrt(variances @ weights), fit, self.is_reference @ weights])
        return np.einsum("ps,psg->sg", weights, means), facts

    def _posterior(
        self, values: np.ndarray, genes: np.ndarray, platforms: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each platform: the samples' log-likelihoods, their expected profiles and factors, and the doubt squared.

        Woodbury's identity keeps every inverse as small as the number of factors and nuisance directions.
        """
        centre, response, noise = (part[platforms][:, genes] for part in (self.centre, self.response, self.noise))
        seen = values if len(genes) == values.shape[1] else values[:, genes]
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
        constant = (weight * centre**2 - np.log(weight)).sum(axis=1) + np.linalg.slogdet(precision)[1]

        # A measured PAM50 gene also reveals its own part e: `gain` of what the factors leave unexplained.
        own = genes[genes < FIFTY]
        first = slice(len(own))
        gain = (response * weight)[:, first] * self.own_variance[own]
        readout = np.zeros((len(design), FIFTY, design.shape[2]))
        readout[:, :, : self.loadings.shape[1]] = self.loadings[:FIFTY]
        readout[:, own] -= gain[:, :, None] * design[:, first]
        means = hidden @ readout.mT
        means[:, :, own] += gain[:, None] * (seen[:, first] - centre[:, None, first])

        unexplained = np.tile(self.own_variance[:FIFTY], (len(design), 1))
        unexplained[:, own] *= 1 - gain * response[:, first]
        along = _lines() @ readout
        variances = ((along @ covariance) * along).sum(axis=2) + unexplained @ _lines().T ** 2
        means = np.concatenate([means, hidden[:, :, : self.loadings.shape[1]]], axis=2)
        return -(distance + constant[:, None]) / 2, means, variances.mean(axis=1)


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


def fewest_pam50_genes(other_genes: np.ndarray) -> np.ndarray:
    """How many of the 50 genes a sample needs, given how many of the model's other genes it has."""
    return np.where(other_genes >= HELPING_GENES, MIN_GENES_WITH_HELP, MIN_GENES)
