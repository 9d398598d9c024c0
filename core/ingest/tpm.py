"""Our TPM, and the frozen reference that lets it be estimated from part of the transcriptome.

TPM sums to a million over one fixed list: protein-coding genes without the mitochondrial and histone ones, whose share
follows the library preparation rather than the tumour. Where listed genes are missing, their part of the million is
taken from the reference, scaled to the sample's level. The level is the mean log ratio of the sample to the reference,
with steady genes weighing most.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from .genes import genes

MILLION = 1e6
UNLISTED = re.compile(r"MT-|H1-\d+$|H2A[BCJPXZL]|H2B[CKLNW]|H3-\d|H3[CY]\d|H4C\d")
WHOLE = 0.97  # the share of a typical tumour's TPM that the measured genes must hold for no estimate to be needed
FEWEST_GENES = 1000  # below this, TPM is withheld
EXPRESSED = 1.0  # log2 TPM; dimmer genes are too often zero to tell a sample's level
MEAN_KILOBASES = 4.4  # of the listed genes, weighted by their TPM in the reference
PIPELINE_VARIANCE = 0.25  # what a change of pipeline adds to a gene's variance, in log2 units squared

Model = dict[str, Any]  # the frozen reference, as `fit_reference` gives it


@cache
def listed_genes() -> frozenset[str]:
    return frozenset(symbol for symbol in genes().coding if not UNLISTED.match(symbol))


def kilobases(symbols: Sequence[str]) -> np.ndarray:
    """NaN for a gene of unknown length."""
    return genes().lengths(symbols) / 1000


@dataclass(frozen=True)
class Reference:
    """The frozen reference, lined up with the genes of one matrix."""

    listed: np.ndarray
    mean_tpm: np.ndarray  # 0 for a gene that is not listed
    mean_log: np.ndarray  # NaN for a gene that the reference lacks
    weight: np.ndarray
    kilobases: np.ndarray

    @staticmethod
    def of(symbols: Sequence[str], model: Model) -> "Reference":
        return _lined_up(tuple(symbols), ByIdentity(model))

    def level(self, abundance: np.ndarray) -> np.ndarray:
        """Each sample's abundance per unit of reference TPM; NaN for a sample with nothing expressed."""
        steady = np.flatnonzero(self.weight)
        values, weights = np.take(abundance, steady, axis=1), self.weight[steady]
        expressed = values > 0
        logs = np.vecdot(np.log(np.fmax(values, ~expressed)), weights) / np.log(2)  # the others add log 1
        usual = np.vecdot(expressed, weights * self.mean_log[steady])
        with np.errstate(invalid="ignore"):
            return 2 ** ((logs - usual) / np.vecdot(expressed, weights))

    def reads(self, counts: np.ndarray) -> np.ndarray:
        """Each sample's reads on the listed genes. Those of missing genes are taken to hold their usual share."""
        usual = self.mean_tpm * self.kilobases
        usual_elsewhere = max(MILLION - self.mean_tpm.sum(), 0) * MEAN_KILOBASES
        reads = np.nansum(counts * self.listed, axis=1, dtype=float)
        return reads * (1 + usual_elsewhere / usual.sum()) if usual.any() else np.full(len(counts), np.nan)

    def totals(self, abundance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's abundance summed over the whole list, and whether that had to be estimated."""
        totals = (abundance * self.listed).sum(axis=1, dtype=float)
        missing = np.full(len(abundance), MILLION - self.mean_tpm.sum())
        if (gaps := np.isnan(totals)).any():
            totals[gaps] = (np.fmax(abundance[gaps], 0) * self.listed).sum(axis=1, dtype=float)
            missing[gaps] += np.vecdot(np.isnan(abundance[gaps]), self.mean_tpm)
        estimated = missing > (1 - WHOLE) * MILLION
        if estimated.any():
            totals[estimated] += self.level(abundance[estimated]) * missing[estimated]
        return totals, estimated & (totals > 0)


class ByIdentity:
    """Lets a model, which is a dict, be part of a cache's key."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __hash__(self) -> int:
        return id(self.model)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.model is self.model


@lru_cache(maxsize=4)
def _lined_up(symbols: tuple[str, ...], key: ByIdentity) -> Reference:
    known, columns = _by_gene(key)
    mean_log, sd_log, mean_tpm = columns.take(known.get_indexer(pd.Index(symbols, dtype=object)), axis=1)
    names = listed_genes()
    weight = np.where(mean_log > EXPRESSED, 1 / (sd_log**2 + PIPELINE_VARIANCE), 0)
    listed = np.array([symbol in names for symbol in symbols], bool)
    return Reference(listed, mean_tpm, mean_log, weight, kilobases(symbols))


@lru_cache(maxsize=2)
def _by_gene(key: ByIdentity) -> tuple[pd.Index, np.ndarray]:
    """The reference's genes and its three measures of each. A last column stands for any gene that it lacks."""
    absent = {"mean_log": np.nan, "sd_log": 1, "mean_tpm": 0}
    return pd.Index(key.model["genes"], dtype=object), np.array([[*key.model[name], absent[name]] for name in absent])


def fit_reference(tpm: pd.DataFrame) -> dict[str, Any]:
    """Summarise whole transcriptomes (samples x listed genes, in TPM) gene by gene."""
    logged = np.log2(tpm + 0.1)
    return {
        "genes": list(tpm.columns),
        "mean_tpm": tpm.mean().astype(float).round(2).tolist(),
        "mean_log": logged.mean().astype(float).round(2).tolist(),
        "sd_log": logged.std().astype(float).round(2).tolist(),
    }
