"""The record by which a method declares itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

import pandas as pd

from subtype_explorer.cohort import Cohort

NOT_BREAST = "Not breast"  # a value of the `tissue` column; such a sample gets no call from any later method


class Needs(Enum):
    """The least that a method asks of the expression values; each value is the reason given when that is not met."""

    ANY_SCALE = ""
    WITHIN_SAMPLE = "centred values and z-scores do not let genes be compared within a sample"
    TPM = "it needs TPM, which only RNA-seq of enough genes gives"


@dataclass(frozen=True)
class Column:
    """One column of the sample table."""

    name: str
    label: str  # short, for axes and menus
    help: str  # one plain sentence, shown on hover
    levels: tuple[str, ...] = ()  # the classes in display order; empty for numbers and free text
    detail: bool = False  # downloaded, but left out of the menus


@dataclass(frozen=True)
class Method:
    """Drives the run, the coverage check, the Methods page and the reason shown when the method cannot run.

    `run` gets the cohort and the columns of the methods before it. It returns the declared columns for every sample
    and, optionally, `flags` (text; empty for most samples). It raises `Unavailable` to withhold them all. The runner
    blanks the samples that have less than `min_coverage` of `genes`, so `run` need only survive them.
    """

    name: str
    summary: str
    citation: str
    population: str  # what it was trained on
    departures: tuple[str, ...]  # where it differs from its paper
    columns: tuple[Column, ...]
    needs: Needs
    genes: Callable[[], Sequence[str]]
    min_coverage: float
    run: Callable[[Cohort, pd.DataFrame], pd.DataFrame]
    provided: str = ""  # a condition that only the run can judge, in words that follow "Yes, "
    installed: Callable[[], bool] = lambda: True  # false leaves it out, columns and all
