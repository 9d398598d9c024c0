"""A dataset seen through a View: the samples that count and pass the filters, the selection, and any variable."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.genes.set_scores import Scores
from ..analysis.groups.counting import counted, set_apart, tally
from ..analysis.groups.cuts import CUTS, cut
from ..analysis.memory import remembered
from ..analysis.subtypes.labellings import is_subtyping
from ..dataset import Dataset, Outcome
from ..errors import Unavailable
from ..figures.base import colours
from ..findings import Severity, of_samples
from ..methods.catalogue import method_of
from ..methods.method import Column, Role
from ..vocabulary.codings import COARSER
from ..vocabulary.schemes import SCHEMES, display_name, display_names, released_name
from .variables import GENE as GENE
from .variables import GROUP as GROUP
from .variables import GROUPS as GROUPS
from .variables import REST as REST
from .variables import SAMPLE as SAMPLE
from .variables import SELECTION as SELECTION
from .variables import SPECIMEN as SPECIMEN
from .variables import Variables
from .view import Condition, View

OWN_SIGNATURE = "own:"  # followed by its column, in a menu that also holds gene sets
MOST_LEVELS = 30  # a text column with more classes than this is not offered for grouping
FEWEST_APART = 3  # a smaller class may hold only normal tissue by chance
CELL_SCORES = "It compares samples with each other: it is no share of the cells, and two kinds cannot be compared."
AS_DRAWN = ", as drawn"  # follows the name of a class of which a figure holds only a part


@dataclass(frozen=True)
class Used:
    """What has been asked of a scene, and of those made from it. What a panel draws is described from this."""

    variables: dict[str, None] = field(default_factory=dict)  # an ordered set of keys
    cuts: dict[str, pd.Series] = field(default_factory=dict)  # the classes into which each number was last cut
    runs: set[str] = field(default_factory=set)  # the procedures whose outcomes were read

    def clear(self) -> None:
        for part in (self.variables, self.cuts, self.runs):
            part.clear()


@dataclass(frozen=True)
class Scene:
    """`table`, `selected`, `values`, `groups` and `expression` hold only the samples that count: breast tumours.

    Others count where a filter, the selection or a `compared` variable gives them a class of their own.
    Variables come under their display names, while `table` has the released values.
    """

    dataset: Dataset
    view: View
    compared: tuple[str, ...] = ()  # the variables that the user has chosen for what is being drawn
    every_sample: bool = False  # whether all samples count, tumours or not
    live: bool = False  # whether it is drawn for its owner's screen, and not for a link or a report
    opens_others: bool = False  # whether her other cohorts may be opened: on her screen, and for her study
    from_others: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)  # see `beyond`
    used: Used = field(default_factory=Used, repr=False, compare=False)
    page: "Scene | None" = field(default=None, repr=False, compare=False)  # the scene that `only` narrowed
    _groups: dict[tuple[str, str], pd.Series] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.dataset)

    @cached_property
    def shown(self) -> np.ndarray:
        """Which of the dataset's samples pass the filters and count. If only others pass, those are meant."""
        counting = self._passing & self._counting
        return counting if counting.any() else self._passing

    @cached_property
    def table(self) -> pd.DataFrame:
        """The shown rows of the sample table."""
        return self.dataset.table if self.shown.all() else _rows(self.dataset.table, self.shown.tobytes())

    @cached_property
    def left_out(self) -> str:
        """The samples that pass the filters and do not count, as in "113 of normal tissue". Empty if none."""
        return tally(self.dataset.table, self._passing & ~self.shown)

    @cached_property
    def let_in(self) -> str:
        """The shown samples that are not tumours, in the same words."""
        return tally(self.dataset.table, self.shown)

    @cached_property
    def everyone(self) -> "Scene":
        """The scene with every sample that passes the filters, tumour or not."""
        return replace(self, every_sample=True)

    @cached_property
    def whole(self) -> "Scene":
        """The cohort's tumours, whatever the filters and the selection: for cut-points that must not move."""
        view = self.view.model_copy(update={"filters": (), "selection": ()})
        return replace(self, view=view, compared=(), every_sample=False)

    def comparing(self, keys: Iterable[str]) -> "Scene":
        """The scene for an analysis by these variables. One such as the sample type brings normal tissue in."""
        return replace(self, compared=tuple(keys))

    @cached_property
    def schemes(self) -> list[str]:
        """The subtype schemes that have calls in this cohort."""
        return [key for key in SCHEMES if self.dataset.distinct.get(key)]

    @cached_property
    def scheme(self) -> str:
        """The key of the subtypes that every page groups by until told otherwise."""
        wanted = (self.view.scheme, self.dataset.settings.get("scheme"), *self.schemes)
        return next((key for key in wanted if key in self.schemes), SCHEMES[0])

    @property
    def linked_view(self) -> View:
        """The View to keep with a link: it reopens under the same scheme, whatever the cohort's is by then."""
        return self.view.model_copy(update={"scheme": self.scheme})

    @cached_property
    def selected(self) -> pd.Series | None:
        """Which of the filtered samples are selected; None when there is no selection."""
        if not self.view.selection:
            return None
        on_page = self._meeting(self.view.selection) & (self.page or self).shown
        return pd.Series(on_page[self.shown], index=self.table.index)

    @property
    def saved_groups(self) -> dict[str, list[str]]:
        return self.variables.saved_groups

    @cached_property
    def signatures_in_use(self) -> dict[str, str]:
        """Each one's column by its name: those added in this cohort, or named by the View or by a variable of hers."""
        dataset, view = self.dataset, self.view
        chosen = [each for value in view.options.values() for each in (value if isinstance(value, list) else [value])]
        chosen += [each.column for each in (*view.filters, *view.selection)]
        named = {str(each).removeprefix(OWN_SIGNATURE) for each in chosen}
        return {
            name: column.name
            for name, column in zip(dataset.signatures, dataset.signature_columns, strict=True)
            if name not in dataset.borrowed or column.name in named or self.variables.made_from(column.name)
        }

    @property
    def dataset_in_use(self) -> Dataset:
        """Without the signatures that only her other cohorts use."""
        used = {name: self.dataset.signatures[name] for name in self.signatures_in_use}
        return self.dataset if used == self.dataset.signatures else replace(self.dataset, signatures=used)

    def own_columns(self) -> pd.DataFrame:
        """The variables that the user has made, under their labels, over all the dataset's samples."""
        made = {self.label(key): self.all_values(key) for key in self.variables.own if self.has(key)}
        return pd.DataFrame(made, self.dataset.table.index)

    def only(self, samples: Iterable[str]) -> "Scene":
        """The scene with exactly these samples."""
        view = self.view.model_copy(update={"filters": (these(samples),)})
        return replace(self, view=view, every_sample=True, page=self.page or self)

    def values(self, key: str) -> pd.Series:
        """One variable over the filtered samples. Raises `Unavailable`, with the reason, if it has no value."""
        values = self.all_values(key)[self.shown]
        self.used.variables[key] = None
        if values.isna().all():
            raise Unavailable(self._why_empty(key))
        return values.rename(key)

    def groups(self, key: str, split: str = "quartiles") -> pd.Series:
        """One variable as an ordered categorical without unused classes. Numbers are cut as `split` says."""
        if (key, split) not in self._groups:
            self._groups[key, split] = self._grouped(key, split)
        self.used.variables[key] = None
        if self.is_numeric(key):
            self.used.cuts[key] = self._groups[key, split]
        return self._groups[key, split].copy()

    def _grouped(self, key: str, split: str) -> pd.Series:
        values = self.values(key)
        if pd.api.types.is_numeric_dtype(values):
            return cut(values, CUTS[split])
        present = set(values.dropna().unique())
        if len(present) > MOST_LEVELS:
            raise Unavailable(f"{self.label(key)} has {len(present)} classes, too many to compare. Filter to fewer.")
        order = [level for level in self.levels(key) if level in present]
        return values.astype(pd.CategoricalDtype(order, ordered=True))

    def levels(self, key: str) -> list[str]:
        """A text variable's classes in display order, whatever the filters."""
        if key == SELECTION:
            return self.variables.levels(key, self._selection)
        return list(self.dataset.once(("levels", key), lambda: self.variables.levels(key, self.all_values(key))))

    def colours(self, key: str) -> dict[str, str]:
        """The colour of each of its `levels`, on every figure."""
        chosen = self.variables.own[key].colours if key in self.variables.own else {}
        return colours(self.levels(key)) | chosen

    def cut_points(self, groups: pd.Series) -> str:
        """A sentence on where a number was cut into these groups. Empty if they are classes, or its few values."""
        if not self.has(key := str(groups.name)) or not self.is_numeric(key):
            return ""
        spans = self.all_values(key).reindex(groups.index).groupby(groups, observed=True).agg(["min", "max"])
        if not spans.index.isin([name for names in CUTS.values() for name in names]).all():
            return ""
        ranges = "; ".join(f"{name} is {low:.4g} to {high:.4g}" for name, low, high in spans.itertuples())
        return f"{self.label_with_units(key)}: {ranges}."

    def conditions(self, groups: pd.Series) -> dict[str, Condition]:
        """For each class of a labelling of the samples that are drawn, the condition that picks those and no others."""
        key, page = str(groups.name), self.page or self
        is_variable = key != SELECTION and self.has(key) and not self.is_numeric(key)
        on_page = (page.all_values(key)[page.shown] if is_variable else pd.Series(dtype=object)).astype(object)
        sizes, there = on_page.value_counts(), on_page.reindex(groups.index).to_numpy()
        released = released_name if display_names(key) else str
        prefix = f"{self.label(key)}: " if groups.name else ""
        codes, levels = pd.factorize(groups)

        def picking(level: str, drawn: np.ndarray) -> Condition:
            count, in_class = drawn.sum(), sizes.get(level, 0)
            if count == in_class and (there[drawn] == level).all():
                return Condition(column=key, values=(released(level),))
            return these(groups.index[drawn].tolist(), f"{prefix}{level}{AS_DRAWN if count < in_class else ''}")

        return {level: picking(level, codes == code) for code, level in enumerate(levels)}

    def outcome(self, key: str) -> Outcome:
        """What a background procedure found."""
        if key not in self.dataset.outcomes:
            raise Unavailable("Run the analysis above to fill this in.")
        self.used.runs.add(key)
        return self.dataset.outcomes[key]

    def beyond(self, name: str, look: Callable[[], Any]) -> Any:
        """What `look` finds in the user's other cohorts, as JSON. None in a link or a report.

        A study keeps what was found under `name`, so that its script needs only this cohort's files.
        """
        if self.opens_others and name not in self.from_others:
            self.from_others[name] = look()
        return self.from_others.get(name)

    def expression(self, genes: Sequence[str] | None = None) -> pd.DataFrame:
        """The filtered samples x those of `genes` that were measured; all genes by default."""
        matrix = self.dataset.cohort.expression
        if genes is not None:
            matrix = matrix[[gene for gene in dict.fromkeys(genes) if gene in matrix.columns]]
        return matrix if self.shown.all() else matrix[self.shown]

    def has(self, key: str) -> bool:
        """Whether the variable has a value anywhere in the dataset."""
        if key == SELECTION:
            return self._has_a_value(key)
        return bool(self.dataset.distinct.get(key)) or self.dataset.once(("has", key), lambda: self._has_a_value(key))

    def _has_a_value(self, key: str) -> bool:
        try:
            return bool(self.all_values(key).notna().any())
        except Unavailable:
            return False

    def is_numeric(self, key: str) -> bool:
        return pd.api.types.is_numeric_dtype(self.all_values(key))

    def column(self, key: str) -> Column:
        """How a variable is named and explained."""
        return self.variables.column(key)

    def label(self, key: str) -> str:
        return self.column(key).label

    def label_with_units(self, key: str) -> str:
        """For an axis, a colour bar or a column of a download."""
        if key in self.variables.scores and self.has(key):
            return f"{self.label(key)}, {self.variables.scored(key)[0].units}"
        return f"{self.label(key)}, {self.dataset.cohort.scale}" if key.startswith(GENE) else self.label(key)

    def meaning(self, key: str) -> str:
        """What a score is made of, for a caption. Empty for any other variable."""
        if key in self.variables.scores:
            return Scores.describe(*self.variables.scored(key))
        column = self.column(key)
        own = [each.name for each in self.dataset.signature_columns]
        is_score = self.is_numeric(key) and (method_of(key) or column.name in own)
        return f"{column.help}{f' {CELL_SCORES}' * (column.role is Role.MICROENVIRONMENT)}" if is_score else ""

    def caveats(self, keys: Sequence[str]) -> list[str]:
        """What a reader must know before comparing these variables."""
        if "receptor_group" not in keys or not self.has("receptor_source"):
            return []
        from_rna = int(self.table["receptor_source"].str.contains("RNA").sum())
        return [f"{from_rna:,} receptor groups come from RNA cut-offs, not from IHC."] if from_rna else []

    def all_values(self, key: str) -> pd.Series:
        """One variable over all the dataset's samples, whatever the filters and whether or not they count."""
        if key == SELECTION:
            return self._selection
        return self.dataset.once(("values", key), lambda: self.variables.values(key))

    @cached_property
    def _selection(self) -> pd.Series:
        if not self.view.selection:
            raise Unavailable("Select some samples to compare them with the rest.")
        return pd.Series(np.where(self._meeting(self.view.selection), "Selected", REST), self.dataset.table.index)

    @cached_property
    def _passing(self) -> np.ndarray:
        return self._meeting(self.view.filters)

    @cached_property
    def _counting(self) -> np.ndarray:
        table = self.dataset.table
        counting = counted(table) | self.every_sample
        if counting.all():
            return counting
        for condition in (*self.view.filters, *self.view.selection):
            if condition.values is not None:
                classes = (
                    pd.Series("", table.index) if condition.column == SAMPLE else self.all_values(condition.column)
                )
                counting |= set_apart(table, classes.where(self._meeting([condition])))
        for key in self.compared:
            if self.has(key) and 0 < len(levels := self.levels(key)) <= MOST_LEVELS and not is_subtyping(levels):
                counting |= set_apart(table, self.all_values(key), FEWEST_APART)
        return counting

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
                wanted = [display_name(condition.column, level) for level in condition.values if level is not None]
                chosen = values.isin(wanted) | (values.isna() & (None in condition.values))
                if condition.column in COARSER:  # a stored filter may name a class that is finer than the menu's
                    chosen |= self.dataset.table[condition.column].isin(wanted)
                meets &= chosen.to_numpy()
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


@remembered
def _rows(table: pd.DataFrame, mask: bytes) -> pd.DataFrame:
    """The same object for the same rows, so that what is remembered of it outlasts a redraw."""
    return table[np.frombuffer(mask, dtype=bool)]
