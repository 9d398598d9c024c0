"""Run every method on a cohort. One method's failure leaves the others standing."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.catalogue import methods
from subtype_explorer.methods.method import NOT_BREAST, Method, Needs

log = logging.getLogger(__name__)

Progress = Callable[[float, str], None]  # the share done and what is happening; may raise to cancel the work


def no_progress(share: float, step: str) -> None:
    """For callers that show no progress."""


@dataclass(frozen=True)
class Readiness:
    """Whether a method can run on a cohort, known before anything runs."""

    method: Method
    genes_needed: int
    genes_found: pd.Series  # per sample
    obstacle: str  # empty when it can run for at least one sample

    @property
    def covered(self) -> pd.Series:
        return self.genes_found >= self.method.min_coverage * self.genes_needed


def readiness(method: Method, cohort: Cohort) -> Readiness:
    genes = list(method.genes())
    positions = cohort.expression.columns.get_indexer(genes)
    measured = ~np.isnan(cohort.expression.to_numpy()[:, positions[positions >= 0]])
    found = pd.Series(measured.sum(axis=1), index=cohort.samples)
    scale_suits = {
        Needs.ANY_SCALE: True,
        Needs.WITHIN_SAMPLE: cohort.scale.within_sample,
        Needs.TPM: cohort.scale.is_tpm,
    }
    obstacle = ""
    if not scale_suits[method.needs]:
        obstacle = method.needs.value
    elif found.max() < method.min_coverage * len(genes):
        obstacle = _too_few_genes(method, found.max(), len(genes))
    return Readiness(method, len(genes), found, obstacle)


def classify(cohort: Cohort, progress: Progress = no_progress) -> pd.DataFrame:
    """Return one row per sample, in the cohort's order, with every result column and `flags`."""
    results = pd.DataFrame(index=cohort.samples.rename("sample"))
    flags = []
    for done, method in enumerate(methods()):
        progress(done / len(methods()), method.name)
        columns, method_flags = _run(method, cohort, results)
        results = pd.concat([results, columns.set_axis(results.index)], axis=1)
        flags.append(method_flags.to_numpy())
    return results.assign(flags=["; ".join(filter(None, row)) for row in zip(*flags, strict=True)])


def _run(method: Method, cohort: Cohort, earlier: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    names = [column.name for column in method.columns]
    try:
        ready = readiness(method, cohort)
        if ready.obstacle:
            raise Unavailable(ready.obstacle)
        output = method.run(cohort, earlier)
        columns = output[names]
    except Unavailable as reason:
        return _nothing(names, cohort, f"{method.name} withheld: {reason}")
    except Exception as error:
        log.exception("%s failed", method.name)
        return _nothing(names, cohort, f"{method.name} failed with an internal error ({type(error).__name__})")

    flags = output["flags"].fillna("") if "flags" in output else pd.Series("", index=cohort.samples)
    breast = earlier["tissue"] != NOT_BREAST if "tissue" in earlier else pd.Series(True, index=cohort.samples)
    if ready.covered.all() and breast.all():
        return columns, flags
    short = ready.genes_found[~ready.covered]
    reasons = short.map(lambda found: f"{method.name} withheld: {_too_few_genes(method, found, ready.genes_needed)}")
    flags = flags.where(ready.covered, reasons)
    return columns[ready.covered & breast].reindex(columns.index), flags.where(breast, "")


def _nothing(names: list[str], cohort: Cohort, reason: str) -> tuple[pd.DataFrame, pd.Series]:
    return pd.DataFrame(np.nan, index=cohort.samples, columns=names), pd.Series(reason, index=cohort.samples)


def _too_few_genes(method: Method, found: int, needed: int) -> str:
    return f"too few genes ({found} of {needed}, needs {int(np.ceil(method.min_coverage * needed))})"
