"""Whether a method can run on a cohort, known before anything runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..cohort import Cohort
from ..models import Models
from ..profile.normal_tissue import fewest_pam50_genes
from ..profile.platforms import PAM50_SIZE
from ..profile.uncentring import NEEDED, can_be_uncentred
from .method import Correction, Method, Needs

Counter = Callable[[tuple[str, ...]], np.ndarray]  # how many of these genes each sample has


@dataclass(frozen=True)
class Readiness:
    method: Method
    genes_needed: int  # all that the method reads
    genes_found: np.ndarray  # per sample
    fewest: np.ndarray  # per sample: the genes that it takes to get a result
    unsuited: str  # why the units do not allow it, if they do not

    @property
    def covered(self) -> np.ndarray:
        return self.genes_found >= self.fewest

    @property
    def obstacle(self) -> str:
        """Empty when it can run for at least one sample."""
        return self.unsuited or ("" if self.covered.any() else self.shortage(int(self.genes_found.argmax())))

    def shortage(self, row: int) -> str:
        return f"too few genes ({self.genes_found[row]} of {self.genes_needed}, needs {self.fewest[row]})"


def readiness(method: Method, cohort: Cohort, models: Models, count: Counter | None = None) -> Readiness:
    """Methods that are given one `counter` of the cohort share its counts."""
    genes, count = tuple(method.genes(models)), count or counter(cohort)
    fewest = np.full(len(cohort.samples), int(np.ceil(method.min_coverage * len(genes))))
    if method.correction is Correction.PROFILE:
        helping = count(tuple(models["pam50"]["profile"]["platforms"]["genes"][PAM50_SIZE:]))
        fewest = np.maximum(fewest, fewest_pam50_genes(helping))
    comparable = cohort.scale.within_sample or can_be_uncentred(cohort)
    suits = {Needs.ANY_SCALE: True, Needs.WITHIN_SAMPLE: comparable, Needs.TPM: cohort.scale.is_tpm}
    unsuited = "" if suits[method.needs] else method.needs.value
    if unsuited and method.needs is Needs.WITHIN_SAMPLE:
        unsuited += f", and {NEEDED}"
    return Readiness(method, len(genes), count(genes), fewest, unsuited)


def counter(cohort: Cohort, complete: bool = False) -> Counter:
    """`complete` says that no cell is empty, which spares looking at them."""

    @cache
    def count(genes: tuple[str, ...]) -> np.ndarray:
        positions = cohort.positions(genes)
        if complete:
            return np.full(len(cohort.samples), (positions >= 0).sum())
        return (~np.isnan(cohort.at(positions[positions >= 0]))).sum(axis=1)

    return count
