"""Keep what identifies a patient out of what is shared, without changing any number.

With ids hidden, panels draw from a new dataset that is built of what is known to be safe and nothing else. So a panel
cannot leak what it is not given, and whatever `Dataset` gains later is left out until it is added here.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.groups.cuts import SPLITS
from ..analysis.groups.patients import Specimen, identify
from ..cohort import Cohort, Mutations
from ..dataset import Dataset, Outcome
from ..findings import flags
from ..methods.catalogue import result_columns
from ..pool import COHORT, Member, Pool
from ..signatures import METHOD as SIGNATURE_FINDINGS
from ..views.own_variables import OWN, SETTING, Definition, Row
from ..views.scene import GENE, GROUP, GROUPS, MOST_LEVELS, SAMPLE, Scene, these
from ..views.variables import Variables
from ..views.view import Condition, View
from ..vocabulary.fields import CLINICAL_COLUMNS
from ..vocabulary.occasions import Stage, in_order, moment
from ..vocabulary.sample_types import LATER_WORDS, is_elsewhere, not_primary

CHOSEN_SAMPLE = "sample"  # the option of the Sample page
PATIENT, SPECIMEN_TYPE = "patient", "SPECIMEN.TYPE"
SPECIMEN_WORDS = {Specimen.NORMAL: "Normal", Specimen.LATER_TUMOUR: "Recurrence"}
SAFE_SETTINGS = ("scheme", "guideline")  # chosen from our own menus
GENE_SETS, SIGNATURES = "@gene sets", "@signatures"
PT = re.compile(r"T(?:[0-4X]|is)(?:[a-d]|mi)?")
QUOTED = re.compile(r"(?<!\w)'.+'(?!\w)", re.DOTALL)
OUTDATED = "The files or the models have changed since these results were made."
OUTDATED_RUN = "The samples or the labels have changed since this analysis learnt from them."
# Lists of the user's own names, by the key that she ticks: what the list is called, and what stands for each name.
NAMES = {
    COHORT: ("Names of the pooled cohorts", "Cohort"),
    GROUPS: ("Names of saved groups", "Group"),
    SIGNATURES: ("Names of your signatures", "Signature"),
    GENE_SETS: ("Names of your gene sets", "Gene set"),
    "arm": ("Names of treatment arms", "Arm"),
    "timepoint": ("Names of timepoints", "Timepoint"),
    "site": ("Names of sites", "Site"),
    "run": ("Names of runs", "Run"),
}
SENDERS_CHOICE = these((), "samples that the sender chose")  # stands for a filter that may not be named
AS_TYPED = ("arm", "timepoint", "site", "run")  # recognised fields that hold free text
OCCASIONS = ("timepoint", "site")  # their names decide which sample stands for a patient


@dataclass(frozen=True)
class Anonymiser:
    """Hides a dataset's ids, and all that is the user's own but for the keys of `private` that she has `ticked`."""

    dataset: Dataset
    ticked: Collection[str] = ()

    @cached_property
    def safe_fields(self) -> list[str]:
        """The clinical columns that were recognised, and so hold what their names say."""
        return [name for name, values in self.dataset.cohort.clinical.items() if _is_mapped(str(name), values)]

    @cached_property
    def private(self) -> dict[str, str]:
        """What leaves only if it is ticked, by key, with its label."""
        lists = {key: NAMES[key][0] for key, names in self._own_names.items() if names}
        made = {key: definition.name for key, definition in Variables(self.dataset).own.items()}
        return lists | made | {name: name for name in self._own_columns}

    def scene(self, view: View) -> Scene:
        """The view on the anonymous dataset. It has the same samples and selection, however these were chosen."""
        options = {key: self.option(key, value) for key, value in view.options.items()}
        return Scene(self.anonymous, _with_conditions(view, self._condition).model_copy(update={"options": options}))

    def option(self, key: str, value: Any) -> Any:
        """An option's value as the anonymous dataset names it."""
        if isinstance(value, list):
            return [self.option(key, item) for item in value]
        if not isinstance(value, str):
            return value
        if key == CHOSEN_SAMPLE:
            return self._numbers.get(value)
        kind, colon, name = value.partition(":")  # as in "@group:NAME"
        return self.aliases.get(value) or kind + colon + self.aliases.get(name, name)

    @property
    def anonymous(self) -> Dataset:
        return self.dataset.once(("anonymous", frozenset(self.ticked)), self._anonymous)

    def _anonymous(self) -> Dataset:
        dataset = self.dataset
        findings = self._findings()
        kept = [name for name in dataset.results if name in result_columns() or name in self.ticked]
        results = _reflagged(self._numbered(dataset.results[kept]), findings)
        return Dataset(
            id=dataset.id,
            name="",  # often a file's name, and so often an id
            cohort=self._cohort(dataset.cohort),
            results=results,
            outcomes={key: self._outcome(each) for key, each in dataset.outcomes.items() if self._is_safe(each)},
            settings=self._settings(),
            revision=f"{dataset.revision} without ids, with {sorted(self.ticked)}",
            input_hash=dataset.input_hash,
            models_version=dataset.models_version,
            pool=dataset.pool and Pool(tuple(map(self._member, dataset.pool.members)), dataset.pool.corrected_genes),
            outdated=dataset.outdated and OUTDATED,
            findings=findings,
            stored_space=self._numbered(dataset.space),
            models=dataset.models,
            signatures={self._alias(name): weights for name, weights in dataset.signatures.items()},
            borrowed=frozenset(map(self._alias, dataset.borrowed)),
        )

    @cached_property
    def _numbers(self) -> dict[str, str]:
        """Numbered in the order of the ids, which is how a patient's equal samples are chosen between."""
        return _counted("Sample", sorted(self.dataset.results.index))

    def _numbered(self, part: Any) -> Any:
        known = part.index.isin(self.dataset.results.index)
        return (part if known.all() else part[known]).rename(index=self._numbers, copy=False)

    @cached_property
    def _own_columns(self) -> dict[str, pd.Series]:
        """The columns that are neither results nor recognised fields, under their names in the sample table."""
        dataset, known = self.dataset, {PATIENT, *AS_TYPED, *self.safe_fields, *([COHORT] if self.dataset.pool else [])}
        own = {name: values for name, values in dataset.results.items() if name not in result_columns()}
        for name, values in dataset.cohort.clinical.items():
            if name not in known:
                own[f"{name} (clinical)" if f"{name} (clinical)" in dataset.table else name] = values
        return own

    @cached_property
    def _own_names(self) -> dict[str, list[str]]:
        dataset = self.dataset
        return {
            COHORT: sorted(member.name for member in dataset.pool.members) if dataset.pool else [],
            GROUPS: list(dataset.settings.get("groups", ())),
            SIGNATURES: list(dataset.signatures),
            GENE_SETS: [name for name, _ in self._gene_sets],
            **{name: sorted(_texts(values)) for name, values in dataset.cohort.clinical.filter(AS_TYPED).items()},
        }

    @cached_property
    def _gene_sets(self) -> list[tuple[str, list[str]]]:
        lines = (line.split("\t") for line in self.dataset.settings.get("gmt", {}).get("text", "").splitlines())
        return [(parts[0].strip(), parts[2:]) for parts in lines if len(parts) > 2]

    @cached_property
    def public_words(self) -> set[str]:
        """Our own names for columns, classes and genes. A group called "Basal" gives nothing away."""
        columns = [*CLINICAL_COLUMNS.values(), *result_columns().values()]
        words = {word for column in columns for word in (column.name, column.label, *column.levels)}
        ticked = [values for name, values in self._own_columns.items() if name in self.ticked]
        given = [*ticked, *(self.dataset.cohort.clinical[name] for name in self.safe_fields)]
        return words.union(self.dataset.cohort.expression.columns, *SPLITS.values(), *map(_texts, given))

    @cached_property
    def aliases(self) -> dict[str, str]:
        """What stands for each of her own names that is hidden."""
        aliases: dict[str, str] = {}
        for key, names in self._own_names.items():
            if key not in self.ticked:
                aliases = (_staged if key in OCCASIONS else _counted)(NAMES[key][1], names) | aliases
        return {name: alias for name, alias in aliases.items() if name not in self.public_words}

    def _alias(self, name: str) -> str:
        return self.aliases.get(name, name)

    @cached_property
    def _clinical(self) -> pd.DataFrame:
        dataset, given = self.dataset, self.dataset.cohort.clinical
        ticked = {values.name for name, values in self._own_columns.items() if name in self.ticked}
        clinical = given[[name for name in given if name in self.safe_fields or name in ticked]].copy()
        # What a barcode or a column that is left out says about a sample has to outlast it.
        patients, specimens = identify(dataset.table)
        if PATIENT in given or len(set(patients)) < len(patients):
            clinical[PATIENT] = [f"Patient {number + 1}" for number in patients]
        if any(specimen in SPECIMEN_WORDS for specimen in specimens):
            clinical[SPECIMEN_TYPE] = [SPECIMEN_WORDS.get(specimen, np.nan) for specimen in specimens]
        for name in given.columns.intersection([*AS_TYPED, *([COHORT] if dataset.pool else [])]):
            clinical[name] = given[name].map(self._alias, na_action="ignore")
        if (spread_later := not_primary(clinical) & ~not_primary(given)).any():
            clinical.loc[spread_later, SPECIMEN_TYPE] = "Primary"
        return clinical

    def _cohort(self, cohort: Cohort) -> Cohort:
        """Its matrices of numbers, its mutations and the safe clinical columns."""
        parts = {field.name: getattr(cohort, field.name) for field in fields(cohort) if field.name != "clinical"}
        measured = {name: self._numbered(part) for name, part in parts.items() if _is_measurement(part)}
        if mutations := cohort.mutations:
            calls = mutations.calls.filter(["sample", "gene", "classification", "coding", "protein_change"])
            profiled = tuple(self._numbers[id] for id in mutations.profiled if id in self._numbers)
            measured["mutations"] = Mutations(calls.assign(sample=calls["sample"].map(self._numbers)), profiled)
        clinical = self._numbered(self._clinical.loc[cohort.samples])
        return Cohort(scale=cohort.scale, units=cohort.units, specimen=cohort.specimen, clinical=clinical, **measured)

    def _member(self, member: Member) -> Member:
        made = member.platform, member.input_hash, member.models_version, member.original
        return Member(self._alias(member.name), self._cohort(member.cohort), *made)

    def _findings(self) -> pd.DataFrame:
        findings = _naming_no_other(self.dataset)
        findings = findings[findings["method"] != SIGNATURE_FINDINGS]  # they hold the user's names and gene lists
        texts = findings["text"]
        members = [name for name in self._own_names[COHORT] if name in self.aliases]
        if members:
            texts = texts.str.replace(_any_of(members), lambda name: self._alias(name[0]), regex=True)
        return findings.assign(sample=findings["sample"].map(self._numbers).astype(object), text=texts)

    def _settings(self) -> dict[str, Any]:
        given = self.dataset.settings
        settings = {key: given[key] for key in SAFE_SETTINGS if key in given}
        settings["groups"] = {
            self._alias(name): [self._numbers[id] for id in ids if id in self._numbers]
            for name, ids in given.get("groups", {}).items()
        }
        settings[SETTING] = self._ticked_variables()
        if self._gene_sets:
            lines = ("\t".join([self._alias(name), "", *genes]) for name, genes in self._gene_sets)
            settings["gmt"] = {"name": "the sender's file", "text": "\n".join(lines)}
        return settings

    def _ticked_variables(self) -> dict[str, Any]:
        """Each with its samples' classes in place of its sources, which may be left out or renamed."""
        scene, kept = Scene(self.dataset, View()), {}
        for key, own in scene.variables.own.items():
            if key in self.ticked and scene.has(key):
                rows = tuple(Row(part=(), name=name, colour=colour) for name, colour in own.colours.items())
                assigned = self._numbered(scene.all_values(key).dropna()).to_dict()
                shared = Definition(source="", name=own.name, rows=rows, reference=own.reference, assigned=assigned)
                kept[key.removeprefix(OWN)] = shared.model_dump()
        return kept

    def _is_safe(self, outcome: Outcome) -> bool:
        """Whether a procedure learnt from columns that may leave, and repeats nothing of the others."""
        left_out = {name: values for name, values in self._own_columns.items() if name not in self.ticked}
        allowed = self.public_words.union(self.ticked, self._labels_of_runs, self._ticked_names)
        if "labels" in outcome.facts and outcome.facts["labels"] not in allowed:
            return False
        secrets = set(self.aliases).union(left_out, *map(_texts, left_out.values())) - allowed
        tables = [outcome.columns, *outcome.tables.values()]
        cells = set().union(*(_texts(values) for table in tables for _, values in table.items()))
        return not secrets & (cells.union(texts_in(outcome.facts)) - self._numbers.keys())

    @cached_property
    def _labels_of_runs(self) -> set[str]:
        return {column.label for outcome in self.dataset.outcomes.values() for column in outcome.described}

    @cached_property
    def _ticked_names(self) -> set[str]:
        names = {name for key, names in self._own_names.items() if key in self.ticked for name in names}
        return names | {f"Group: {name}" for name in names} | ({"Saved groups"} if GROUPS in self.ticked else set())

    def _outcome(self, outcome: Outcome) -> Outcome:
        def numbered(table: pd.DataFrame) -> pd.DataFrame:
            table = self._numbered(table) if table.index.name == "sample" else table
            return table.assign(sample=table["sample"].map(self._numbers)) if "sample" in table else table

        tables = {name: numbered(table) for name, table in outcome.tables.items()}
        filters = tuple(map(self._filter_of_run, outcome.filters))
        outdated = outcome.outdated and OUTDATED_RUN
        return replace(
            outcome, columns=self._numbered(outcome.columns), tables=tables, filters=filters, outdated=outdated
        )

    def _filter_of_run(self, condition: Condition) -> Condition:
        """Only its words are needed, and those only if they are our own."""
        is_public = condition.column in (*self.safe_fields, *result_columns()) or condition.column.startswith(GENE)
        return condition if is_public else SENDERS_CHOICE

    def _condition(self, condition: Condition) -> Condition:
        """A condition on what is left out becomes a list of its samples."""
        key, classes = self.option("", condition.column), condition.values
        if condition.column not in (SAMPLE, PATIENT) and Scene(self.anonymous, View()).has(key):
            named = key in NAMES or key.startswith(GROUP)
            classes = tuple(each and self._alias(each) for each in classes) if classes and named else classes
            return Condition(column=key, values=classes, low=condition.low, high=condition.high)
        samples = map(self._numbers.__getitem__, _meeting(self.dataset, condition))
        return these(samples, self._numbers.get(condition.label) or self._safe_label(condition.label))

    def _safe_label(self, label: str) -> str:
        """A list's label is kept if it is made of our own words, as "ESR1: Q4" is."""
        return label if self.public_words.issuperset(re.split(": | and ", label)) else ""


def without_others(scene: Scene) -> Scene:
    """The same scene, in which no finding, filter or selection names a sample or patient that the filter leaves out."""
    dataset, shown = scene.dataset, scene.everyone.table

    def rewritten(condition: Condition) -> Condition:
        if condition.column == SAMPLE:
            names_others = condition.label in dataset.table.index and condition.label not in shown.index
        elif condition.column in Anonymiser(dataset).private or condition.column == PATIENT:
            names_others = not set(condition.values or ()) <= {None, *shown.get(condition.column, ())}
        else:
            names_others = False
        return these(shown.index.intersection(_meeting(dataset, condition))) if names_others else condition

    unnamed = dataset.once(("without others",), lambda: _unnamed(dataset))
    return Scene(unnamed, _with_conditions(scene.view, rewritten))


def _unnamed(dataset: Dataset) -> Dataset:
    """The dataset without the ids in its findings and in the filters of its runs."""

    def names_samples(condition: Condition) -> bool:
        if condition.column == SAMPLE:
            return condition.label in dataset.table.index
        return condition.column == PATIENT or dataset.distinct.get(condition.column, 0) > MOST_LEVELS

    findings = _naming_no_other(dataset)
    outcomes = {
        key: replace(run, filters=tuple(SENDERS_CHOICE if names_samples(each) else each for each in run.filters))
        for key, run in dataset.outcomes.items()
    }
    changes = {"findings": findings, "results": _reflagged(dataset.results, findings), "outcomes": outcomes}
    return replace(dataset, revision=f"{dataset.revision} without others", **changes)


def _is_mapped(name: str, values: pd.Series) -> bool:
    field = CLINICAL_COLUMNS.get(name)
    if field is None or name in (PATIENT, *AS_TYPED):
        return False
    return all(text in field.levels or PT.fullmatch(text) for text in _texts(values))


def _is_measurement(part: object) -> bool:
    types = set(part.dtypes) if isinstance(part, pd.DataFrame) else {getattr(part, "dtype", object)}
    return all(map(pd.api.types.is_numeric_dtype, types))


def _texts(values: pd.Series) -> set[str]:
    return set() if pd.api.types.is_numeric_dtype(values) else set(map(str, values.dropna().unique()))


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(item)


def _counted(word: str, names: Collection[str]) -> dict[str, str]:
    digits = len(str(len(names)))
    return {name: f"{word} {number:0{digits}}" for number, name in enumerate(names, 1)}


def _staged(word: str, names: Collection[str]) -> dict[str, str]:
    """Names for timepoints or sites that `moment` puts in the same stages, and in the same order."""
    moments = {name: moment(name) for name in in_order(names)}
    order = list(dict.fromkeys(moments.values()))
    aliases: dict[str, str] = {}
    for name, when in moments.items():
        stage = word if when[0] == Stage.DURING else Stage(when[0]).name.replace("_", " ").capitalize()
        # An alias marks a metastasis if its name does, and not otherwise.
        if when[0] == Stage.RELAPSE and not LATER_WORDS.search(name):
            stage = "Progression"
        if word == NAMES["site"][1] and is_elsewhere(name) and not is_elsewhere(stage):
            stage = f"Distant {stage.lower()}"
        synonyms = [other for other in aliases if moments[other] == when]
        aliases[name] = f"{stage} {order.index(when) + 1}{'′' * len(synonyms)}"
    return aliases


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")


def _meeting(dataset: Dataset, condition: Condition) -> pd.Index:
    return Scene(dataset, View(filters=(condition,)), every_sample=True).table.index


def _with_conditions(view: View, rewritten: Callable[[Condition], Condition]) -> View:
    changes = {part: tuple(map(rewritten, getattr(view, part))) for part in ("filters", "selection")}
    return view.model_copy(update=changes)


def _naming_no_other(dataset: Dataset) -> pd.DataFrame:
    """The findings without the ids of other samples, such as a duplicate's twin.

    All from the first quotation mark to the last goes: there may be several ids, and a pool may have renamed them.
    """
    findings = dataset.findings
    unnamed = findings["text"].str.replace(QUOTED, "another sample", regex=True)
    return findings.assign(text=findings["text"].where(findings["method"] == SIGNATURE_FINDINGS, unnamed))


def _reflagged(results: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    return results.assign(flags=flags(findings, results.index)) if "flags" in results else results
