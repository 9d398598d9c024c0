"""The record by which a long analysis of the user's own cohort declares itself. It runs as a background job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import pandas as pd

from ..cohort import Cohort
from ..dataset import Outcome
from ..methods.runner import Progress

MODULES = {  # the module that holds each PROCEDURE, by the key under which its runs are stored
    "embedding": "explore.embedding",
    "admixture_refit": "subtypes.admixture_refit",
    "bcc_clustering": "discover.bcc_clustering",
    "ensemble": "discover.ensemble",
    "signature_discovery": "discover.signature_discovery",
}
KEYS = tuple(MODULES)


@dataclass(frozen=True)
class Inputs:
    """All that a procedure may look at. Its outcome is kept for as long as these stay the same."""

    cohort: Cohort  # whole, for its expression, miRNA and scale; clinical data come through `groups` alone
    samples: pd.Index  # those that pass the filters and count
    tumours: pd.Index  # those that count, whatever the filters
    patients: pd.Series  # a number for the patient of each of `samples`
    # For each of the procedure's `variables` that is set: an ordered categorical over `samples`, named by its label.
    groups: Mapping[str, pd.Series] = field(default_factory=dict)
    strata: pd.Series | None = None  # in a pool, the cohort of each of `samples`
    comparable: tuple[str, ...] | None = None  # the genes that can be compared across those cohorts, unless all can
    caveats: tuple[str, ...] = ()  # what a reader must know about `groups`

    @property
    def expression(self) -> pd.DataFrame:
        """`samples` x all genes."""
        matrix = self.cohort.expression
        return matrix if matrix.index.equals(self.samples) else matrix.loc[self.samples]


@dataclass(frozen=True)
class Procedure:
    """`run` gets its inputs and the values of its options. It may refuse with `Unavailable`."""

    title: str
    run: Callable[[Inputs, Mapping[str, Any], Progress], Outcome]
    variables: tuple[str, ...] = ()  # the options whose value is a variable of the sample table
    every_sample: bool = False  # normal tissue and the like count too, and each sample stands alone


def procedure(key: str) -> Procedure:
    """Import on demand: the web server need not load what only the workers run."""
    return import_module(f"{__package__}.{MODULES[key]}").PROCEDURE
