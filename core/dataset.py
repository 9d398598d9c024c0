"""A cohort with its results: what the store opens and what the panels draw from."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

from .cohort import Cohort
from .findings import no_findings
from .methods.catalogue import result_columns
from .methods.inputs import Inputs
from .methods.method import Column
from .methods.reference_space import reference_space
from .models import Models, shipped
from .pool import Adjustment, Pool
from .result import Result
from .signatures import signature_columns
from .views.view import Condition
from .vocabulary.fields import CLINICAL_COLUMNS

MOST_KEPT = 500  # results of `once`, each about the size of a column; the pages ask for some 100
Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Outcome:
    """What a background procedure leaves behind. Its `columns` (indexed by sample) join the sample table."""

    columns: pd.DataFrame
    described: tuple[Column, ...] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # stored as Parquet: column names are text
    facts: Mapping[str, Any] = field(default_factory=dict)  # stored as JSON
    outdated: str = ""  # what it learnt from, if the cohort's samples or labels have changed since
    filters: tuple[Condition, ...] = ()  # those that were on when it was run; stored with the request


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str
    cohort: Cohort
    results: pd.DataFrame
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)  # the latest of each procedure, by its key
    settings: Mapping[str, Any] = field(default_factory=dict)  # the user's own, as JSON: saved groups, gene sets...
    revision: str = ""  # changes whenever anything above does
    input_hash: str = ""
    models_version: str = ""
    pool: Pool | None = None  # its members, if it is several cohorts opened as one
    outdated: str = ""  # why the results may no longer be those that an analysis would give
    files_changed: bool = False  # whether that is because of its files, and not only of newer models
    findings: pd.DataFrame = field(default_factory=no_findings)
    stored_space: pd.DataFrame | None = None  # see `space`
    models: Models = field(default_factory=shipped)  # those in use now, which may be newer than the results
    signatures: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # the user's own: each gene's weight
    borrowed: frozenset[str] = frozenset()  # those of `signatures` that she did not add in this cohort

    @classmethod
    def of(cls, result: Result, name: str = "", **more: Any) -> "Dataset":
        """A result that is not in the store."""
        made = {"findings": result.findings, "models": result.models, "models_version": result.models.version}
        return cls("", name, result.cohort, result.table, **({"stored_space": result.space} | made | more))

    @cached_property
    def space(self) -> pd.DataFrame:
        """Each sample's platform-corrected PAM50 genes, and its umap_1 and umap_2 on the reference map."""
        if self.stored_space is not None:
            return self.stored_space.set_axis(self.results.index)
        return reference_space(Inputs(self.cohort, self.models), self.results.get("tissue"))

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per sample: results, procedures' columns, clinical columns, signatures. Ours keep their names."""
        return self._without_signatures.join(self._scored[0]) if self.signatures else self._without_signatures

    @property
    def signature_columns(self) -> tuple[Column, ...]:
        """One for each of `signatures`, in order."""
        return self._scored[1] if self.signatures else ()

    @cached_property
    def _without_signatures(self) -> pd.DataFrame:
        table = self.results
        for outcome in self.outcomes.values():
            table = table.join(outcome.columns)
        return table.join(self.cohort.clinical, rsuffix=" (clinical)").rename_axis("sample")

    @cached_property
    def _scored(self) -> tuple[pd.DataFrame, tuple[Column, ...]]:
        taken = {*self._without_signatures.columns, *CLINICAL_COLUMNS, *result_columns()}
        return signature_columns(self.cohort, self.signatures, taken)

    @cached_property
    def distinct(self) -> dict[str, int]:
        """The number of different values in each column of the sample table."""
        return self.table.nunique().to_dict()

    @cached_property
    def numeric(self) -> frozenset[str]:
        return frozenset(self.table.select_dtypes("number").columns)

    def once(self, key: Hashable, work: Callable[[], Kept]) -> Kept:
        """What `work` gives, kept for later requests. It rests on the dataset alone, and must not be changed."""
        if (found := self._kept.get(key)) is None:
            if len(self._kept) >= MOST_KEPT:
                self._kept.clear()
            found = self._kept[key] = work()
        return found

    @cached_property
    def _kept(self) -> dict[Hashable, Any]:
        return {}

    def adjustment(self, groups: pd.Series, genes: Sequence[str] = (), scores: bool = False) -> Adjustment:
        """How to compare `groups`, on these genes or on `scores` made of many. Raises `Unavailable` if one cannot."""
        return self.pool.adjustment(groups, genes, scores) if self.pool else Adjustment(genes=tuple(genes))

    def as_measured(self, sample: str) -> Cohort:
        """The cohort that holds this sample's own values, on their own scale."""
        return self.pool.member_of(sample).cohort if self.pool else self.cohort

    def sequenced(self, genes: Sequence[str]) -> pd.DataFrame:
        """Samples x genes: whether a mutation would have been found. Elsewhere the gene is unknown, not wild type."""
        mutations, samples = self.cohort.mutations, self.cohort.samples
        found = pd.DataFrame(False, samples, list(genes))
        found.loc[samples.isin(mutations.profiled if mutations else ())] = True
        for member in self.pool.members if self.pool else ():
            if member.sequenced_genes is not None:
                found.loc[member.cohort.samples, ~found.columns.isin(member.sequenced_genes)] = False
        return found
