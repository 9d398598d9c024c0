"""A dataset seen through a View: the filtered samples, the selection, and any variable by its key."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from subtype_explorer.dataset import Dataset, Outcome
from subtype_explorer.errors import Unavailable
from subtype_explorer.fields import CLINICAL_COLUMNS
from subtype_explorer.findings import Severity, of_samples
from subtype_explorer.methods.catalogue import method_of, result_columns
from subtype_explorer.methods.method import Column
from subtype_explorer.view import Condition, View

# A variable's key is a column of the sample table, or one of these. "@" keeps them apart from the user's columns.
SAMPLE = "@sample"
SELECTION = "@selection"  # Selected or Rest
GENE = "@gene:"  # followed by a symbol
GROUP = "@group:"  # followed by the name of a saved group: that name, or Rest
GROUPS = "@groups"  # the saved group of each sample that is in exactly one

REST = "Rest"
MOST_LEVELS = 30  # a text column with more classes than this is not offered for grouping
SPLITS = {"median": ("Low", "High"), "tertiles": ("T1", "T2", "T3"), "quartiles": ("Q1", "Q2", "Q3", "Q4")}


@dataclass(frozen=True)
class Scene:
    dataset: Dataset
    view: View

    @cached_property
    def shown(self) -> np.ndarray:
        """Which of the dataset's samples pass the filters."""
        return self._meeting(self.view.filters)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The filtered rows of the sample table."""
        return self.dataset.table if self.shown.all() else self.dataset.table[self.shown]

    @cached_property
    def selected(self) -> pd.Series | None:
        """Which of the filtered samples are selected; None when there is no selection."""
        if not self.view.selection:
            return None
        return pd.Series(self._meeting(self.view.selection)[self.shown], index=self.table.index)

    @property
    def saved_groups(self) -> dict[str, list[str]]:
        return dict(self.dataset.settings.get("groups", {}))

    def only(self, samples: Iterable[str]) -> "Scene":
        """The scene with these samples as its one filter."""
        return replace(self, view=self.view.model_copy(update={"filters": (these(samples),)}))

    def values(self, key: str) -> pd.Series:
        """One variable over the filtered samples. Raises `Unavailable`, with the reason, if it has no value."""
        values = self.all_values(key)[self.shown]
        if values.isna().all():
            raise Unavailable(self._why_empty(key))
        return values.rename(key)

    def groups(self, key: str, split: str = "quartiles") -> pd.Series:
        """One variable as an ordered categorical without unused classes. Numbers are cut as `split` says."""
        values = self.values(key)
        if pd.api.types.is_numeric_dtype(values):
            return _cut(values, SPLITS[split])
        present = set(values.dropna())
        if len(present) > MOST_LEVELS:
            raise Unavailable(f"{self.label(key)} has {len(present)} classes, too many to compare. Filter to fewer.")
        order = [level for level in self.levels(key) if level in present]
        return values.astype(pd.CategoricalDtype(order, ordered=True))

    def levels(self, key: str) -> list[str]:
        """A text variable's classes in display order, whatever the filters."""
        if self.is_numeric(key):
            return []
        declared = self.column(key).levels
        return [*declared, *sorted(set(self.all_values(key).dropna().unique()) - set(declared))]

    def conditions(self, groups: pd.Series) -> dict[str, Condition]:
        """For each class of a per-sample labelling, the condition that picks its samples."""
        key, levels = str(groups.name), list(groups.dropna().unique())
        if key != SELECTION and self.has(key) and groups.astype(object).equals(self.all_values(key)[self.shown]):
            return {level: Condition(column=key, values=(level,)) for level in levels}
        prefix = f"{self.label(key)}: " if groups.name else ""
        return {level: these(groups.index[groups == level], f"{prefix}{level}") for level in levels}

    def outcome(self, key: str) -> Outcome:
        """What a background procedure found."""
        if key not in self.dataset.outcomes:
            raise Unavailable("Run the analysis above to fill this in.")
        return self.dataset.outcomes[key]

    def expression(self, genes: Sequence[str] | None = None) -> pd.DataFrame:
        """The filtered samples x those of `genes` that were measured; all genes by default."""
        matrix = self.dataset.cohort.expression
        if genes is not None:
            matrix = matrix[[gene for gene in dict.fromkeys(genes) if gene in matrix.columns]]
        return matrix if self.shown.all() else matrix[self.shown]

    def has(self, key: str) -> bool:
        """Whether the variable has a value anywhere in the dataset."""
        try:
            return bool(self.all_values(key).notna().any())
        except Unavailable:
            return False

    def is_numeric(self, key: str) -> bool:
        return pd.api.types.is_numeric_dtype(self.all_values(key))

    def column(self, key: str) -> Column:
        """How a variable is named and explained."""
        if key.startswith(GENE):
            return Column(key, key.removeprefix(GENE), f"Expression, as {self.dataset.cohort.scale}.")
        if key.startswith(GROUP):
            name = key.removeprefix(GROUP)
            return Column(key, f"Group: {name}", "A saved group against the rest.", (name, REST))
        return self._described.get(key) or Column(key, key, "From the clinical file.")

    def label(self, key: str) -> str:
        return self.column(key).label

    def caveats(self, keys: Sequence[str]) -> list[str]:
        """What a reader must know before comparing these variables."""
        if "receptor_group" not in keys or not self.has("receptor_source"):
            return []
        from_rna = int(self.table["receptor_source"].str.contains("RNA").sum())
        return [f"{from_rna:,} receptor groups come from RNA cut-offs, not from IHC."] if from_rna else []

    @cached_property
    def _described(self) -> dict[str, Column]:
        from_procedures = [column for outcome in self.dataset.outcomes.values() for column in outcome.described]
        own = [
            Column(SAMPLE, "Sample", "The sample's id."),
            Column(SELECTION, "Selection against the rest", "What is selected now.", ("Selected", REST)),
            Column(GROUPS, "Saved groups", "Samples that are in exactly one saved group.", tuple(self.saved_groups)),
        ]
        return CLINICAL_COLUMNS | result_columns() | {column.name: column for column in from_procedures + own}

    def all_values(self, key: str) -> pd.Series:
        """One variable over all the dataset's samples, whatever the filters."""
        table = self.dataset.table
        if key == SAMPLE:
            return table.index.to_series()
        if key == SELECTION:
            if not self.view.selection:
                raise Unavailable("Select some samples to compare them with the rest.")
            return pd.Series(np.where(self._meeting(self.view.selection), "Selected", REST), index=table.index)
        if key == GROUPS and self.saved_groups:
            member = pd.DataFrame({name: table.index.isin(ids) for name, ids in self.saved_groups.items()}, table.index)
            return member.idxmax(axis=1).where(member.sum(axis=1) == 1)
        if key.startswith(GROUP) and (name := key.removeprefix(GROUP)) in self.saved_groups:
            return pd.Series(np.where(table.index.isin(self.saved_groups[name]), name, REST), index=table.index)
        if key.startswith(GENE):
            if (gene := key.removeprefix(GENE)) not in self.dataset.cohort.expression.columns:
                raise Unavailable(f"{gene} is not in the expression file.")
            return self.dataset.cohort.expression[gene].astype(float).set_axis(table.index)
        if key in table.columns:
            return table[key]
        raise Unavailable(f"Add a clinical file with a column for {self.label(key)} to fill this in.")

    def _meeting(self, conditions: Sequence[Condition]) -> np.ndarray:
        meets = np.ones(len(self.dataset.table), dtype=bool)
        for condition in conditions:
            if condition.column == SELECTION:
                raise ValueError("A condition cannot refer to the selection")
            values = self.all_values(condition.column)
            if condition.values is None:
                low = -np.inf if condition.low is None else condition.low
                high = np.inf if condition.high is None else condition.high
                meets &= pd.to_numeric(values, errors="coerce").between(low, high).to_numpy()
            else:
                meets &= (values.isin(condition.values) | (values.isna() & (None in condition.values))).to_numpy()
        return meets

    def _why_empty(self, key: str) -> str:
        if not self.shown.any():
            return "No sample passes the filters."
        method, findings = method_of(key), of_samples(self.dataset.findings, self.table.index)
        reasons = findings[findings["severity"].isin([Severity.REFUSED, Severity.WITHHELD, Severity.ERROR])]
        own = reasons[reasons["method"] == method.key] if method else reasons.iloc[:0]
        hint = f" {own['text'].iloc[0]}." if len(own) else " The sample table's flags say why." if method else ""
        return f"No sample here has a value for {self.label(key)}.{hint}"


def these(samples: Iterable[str], label: str = "") -> Condition:
    """The condition that picks exactly these samples."""
    return Condition(column=SAMPLE, values=tuple(samples), label=label)


def _cut(values: pd.Series, names: Sequence[str]) -> pd.Series:
    """Cut at the quantiles. A variable with only a few distinct numbers keeps them as its classes."""
    distinct = np.unique(values.dropna())
    if len(distinct) <= len(names):
        order = [f"{number:g}" for number in distinct]
        return values.map(dict(zip(distinct, order, strict=True))).astype(pd.CategoricalDtype(order, ordered=True))
    edges = values.quantile(np.arange(1, len(names)) / len(names)).to_numpy()
    codes = np.where(values.isna(), -1, np.searchsorted(edges, values, side="left"))
    classes = pd.Categorical.from_codes(codes, categories=list(names), ordered=True)
    return pd.Series(classes, index=values.index, name=values.name).cat.remove_unused_categories()
