"""Undo the centring of z-scores and two-colour ratios, so that the single-sample methods can read them.

Centring takes from each gene its mean in the cohort, and that mean follows from the cohort's make-up. The make-up
still shows in how the tumours cluster. So guess it, give each gene the mean and spread that it implies, see which
classes the tumours then fall into, and repeat. With p the share of each kind k, a gene's z-score z is restored as

    m + z sqrt(v), where m = sum of p_k mean_k, and v = sum of p_k (variance_k + (mean_k - m)^2).
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort, Scale
from ..errors import Unavailable
from .centroids import pam50_genes
from .features import DECIMALS, row_means, standardise
from .normal_tissue import MIN_GENES_WITH_HELP
from .platforms import PAM50_SIZE

KINDS = ("Basal", "HER2-high", "Other Her2", "LumA", "LumB", "Normal-like", "Normal tissue")
LUMINAL = np.isin(KINDS, ("LumA", "LumB"))
FEWEST_TUMOURS, MOST_TUMOURS = 20, 600  # fewer cannot show seven kinds; more would only cost time
NOISE = (0.03, 0.15, 0.5)  # a platform's noise, as a share of each gene's variance; the likeliest is used
PRIOR_TUMOURS = 6  # the usual make-up counts as so many tumours
ROUNDS = 30  # of expectation-maximisation
STARTING_SHARE = 0.03  # what the other kinds keep of their usual share, in a start that favours some
NEEDED = f"undoing the centring takes {FEWEST_TUMOURS} tumours with {MIN_GENES_WITH_HELP} of the PAM50 genes"


@dataclass(frozen=True)
class Uncentred:
    cohort: Cohort
    make_up: np.ndarray  # the share of each of KINDS
    likeness: float  # the correlation between how its genes vary together and how breast tumours' do

    @property
    def note(self) -> str:
        return (
            "The values are centred, so every result is relative to this cohort. We estimated its mix of subtypes "
            f"({self.make_up[LUMINAL].sum():.0%} luminal), and gave each gene the usual level for such a mix. Centred "
            "values cannot show that the samples are from the breast"
        )


@dataclass(frozen=True)
class Kinds:
    """Each of KINDS in TCGA, in log2 TPM. `genes` begin with the PAM50 genes."""

    genes: list[str]
    means: np.ndarray  # kinds x genes
    within: np.ndarray  # each gene's variance within a kind
    covariances: np.ndarray  # kinds x the 50 genes x the 50 genes
    usual: np.ndarray  # a population's make-up

    def uncentre(self, cohort: Cohort) -> Uncentred:
        places = pd.Index(self.genes).get_indexer(cohort.expression.columns)
        values, places = cohort.expression.to_numpy()[:, places >= 0], places[places >= 0]
        enough = (~np.isnan(values)).sum(axis=0) >= FEWEST_TUMOURS
        scores = np.where(enough, standardise(values.T.astype(float)).T, np.nan)
        core = np.flatnonzero((places < PAM50_SIZE) & ~np.isnan(scores).all(axis=0))
        if len(core) < MIN_GENES_WITH_HELP:
            raise Unavailable(NEEDED)
        core = core[np.argsort(places[core])]
        make_up, likeness = self._make_up(_representatives(scores[:, core]), places[core])
        mean = make_up @ self.means
        variance = make_up @ (self.means - mean) ** 2 + self.within
        variance[:PAM50_SIZE] = np.diag(self._covariance(make_up))
        restored = (mean[places] + np.sqrt(variance[places]) * scores).round(3).astype(np.float32)
        expression = pd.DataFrame(restored, cohort.samples, np.array(self.genes)[places])
        return Uncentred(replace(cohort, expression=expression, scale=Scale.POOLED), make_up, likeness)

    def _covariance(self, make_up: np.ndarray) -> np.ndarray:
        """Of the 50 genes, in a cohort of this make-up."""
        apart = self.means[:, :PAM50_SIZE] - make_up @ self.means[:, :PAM50_SIZE]
        return np.tensordot(make_up, self.covariances, 1) + apart.T * make_up @ apart

    def _make_up(self, scores: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, float]:
        """Start from a usual cohort, a basal one and a luminal one, and keep the likeliest end."""
        noise = max(NOISE, key=lambda share: self._iterate(scores, genes, self.usual, share, 3)[0])
        basal = np.arange(len(KINDS)) == KINDS.index("Basal")
        starts = [
            self.usual * np.where(favoured, 1, STARTING_SHARE) for favoured in (np.ones_like(basal), basal, LUMINAL)
        ]
        ends = [self._iterate(scores, genes, start / start.sum(), noise, ROUNDS) for start in starts]
        make_up = max(ends, key=lambda end: end[0])[1].round(DECIMALS)
        expected = self._covariance(make_up)[np.ix_(genes, genes)]
        expected /= np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
        pairs = np.triu_indices(len(genes), 1)
        return make_up, float(np.corrcoef((scores.T @ scores)[pairs], expected[pairs])[0, 1])

    def _iterate(
        self, scores: np.ndarray, genes: np.ndarray, make_up: np.ndarray, noise: float, rounds: int
    ) -> tuple[float, np.ndarray]:
        """The log-likelihood of the scores, and the make-up, after so many rounds."""
        means, added = self.means[:, genes], noise * np.diag(self._covariance(self.usual))[genes]
        roots = np.linalg.cholesky(self.covariances[:, genes][:, :, genes] + np.diag(added))
        whiten, log_volume = np.linalg.inv(roots).mT, np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        for _ in range(rounds):
            spread = np.sqrt(np.diag(self._covariance(make_up))[genes] + added)
            whitened = scores * spread @ whiten + (make_up @ means - means)[:, None] @ whiten
            joint = (np.log(make_up) - log_volume)[:, None] - np.einsum("ksg,ksg->ks", whitened, whitened) / 2
            each = np.logaddexp.reduce(joint, axis=0)
            make_up = (np.exp(joint - each).sum(axis=1) + PRIOR_TUMOURS * self.usual) / (len(scores) + PRIOR_TUMOURS)
        return float(each.mean() + np.log(spread).sum()), make_up


def can_be_uncentred(cohort: Cohort) -> bool:
    genes = cohort.genes(pam50_genes())
    return bool(((genes.count() >= FEWEST_TUMOURS) & (genes.max() > genes.min())).sum() >= MIN_GENES_WITH_HELP)


def _representatives(scores: np.ndarray) -> np.ndarray:
    """Evenly spread tumours, whatever the order of the file, standardised again. A gap counts as the mean."""
    level = row_means(scores)
    ordered = np.nan_to_num(scores[np.argsort(level, kind="stable")[: np.isfinite(level).sum()]])
    return np.nan_to_num(standardise(ordered[:: math.ceil(len(ordered) / MOST_TUMOURS)].T).T)
