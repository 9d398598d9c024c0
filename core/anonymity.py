"""Keep sample and patient ids out of what is shared, without changing any number."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from subtype_explorer.analysis.patients import Specimen, identify
from subtype_explorer.dataset import Dataset, Outcome
from subtype_explorer.scene import SAMPLE, Scene, these
from subtype_explorer.view import Condition, View

CHOSEN_SAMPLE = "sample"  # the option of the Sample page
SPECIMEN_WORDS = {Specimen.NORMAL: "Normal", Specimen.LATER_TUMOUR: "Recurrence"}
WORD = re.compile(r"\w+(?:[.:+#/-]+\w+)*")


def without_ids(scene: Scene) -> Scene:
    """The same scene, with "Sample 001" and "Patient 1" for ids. It needs `mask_ids` for ids inside other text."""
    dataset, cohort, table = scene.dataset, scene.dataset.cohort, scene.dataset.table
    # Numbered in the order of the ids, which is how a patient's equal samples are chosen between.
    names = {id: f"Sample {number:0{len(str(len(table)))}}" for number, id in enumerate(sorted(table.index), 1)}

    def renamed(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.rename(index=lambda id: names.get(id, "Another sample"))

    # What a TCGA barcode says about its sample has to outlast the barcode.
    patients, specimens = identify(table)
    clinical = cohort.clinical.assign(patient=[f"Patient {number + 1}" for number in patients])
    clinical["SPECIMEN.TYPE"] = [SPECIMEN_WORDS.get(specimen, np.nan) for specimen in specimens]
    identifying = [name for name in cohort.clinical if _identifies(cohort.clinical, name)]
    clinical = clinical.assign(**{name: "hidden" for name in identifying if name != "patient"})

    mutations = cohort.mutations and replace(
        cohort.mutations,
        calls=cohort.mutations.calls.assign(sample=cohort.mutations.calls["sample"].map(names)),
        profiled=tuple(names[id] for id in cohort.mutations.profiled if id in names),
    )
    cohort = replace(
        cohort,
        expression=cohort.expression.set_axis(renamed(table[[]]).index, copy=False),
        clinical=renamed(clinical),
        mutations=mutations,
        copy_number=None if cohort.copy_number is None else renamed(cohort.copy_number),
        mirna=None if cohort.mirna is None else renamed(cohort.mirna),
        notes=(),
    )
    groups = {group: [names[id] for id in ids if id in names] for group, ids in scene.saved_groups.items()}
    hidden = replace(
        dataset,
        name="",  # often a file's name, and so often an id
        cohort=cohort,
        results=renamed(_unnamed_in_flags(dataset)),
        outcomes={key: _renamed_outcome(outcome, names) for key, outcome in dataset.outcomes.items()},
        settings={**dataset.settings, "groups": groups},
        revision=f"{dataset.revision} without ids",
    )

    def rewritten(condition: Condition) -> Condition:
        if condition.column not in (SAMPLE, *identifying):
            return condition
        ids = _meeting(dataset, condition)
        return these(map(names.__getitem__, ids), names.get(condition.label, condition.label))

    view = _with_conditions(scene.view, rewritten)
    chosen = {key: names.get(str(id)) for key, id in view.options.items() if key == CHOSEN_SAMPLE}
    return Scene(hidden, view.model_copy(update={"options": view.options | chosen}))


def without_others(scene: Scene) -> Scene:
    """The same scene, in which no flag, filter or selection names a sample or a patient that the filter leaves out."""
    dataset, shown = scene.dataset, scene.table

    def rewritten(condition: Condition) -> Condition:
        if condition.column == SAMPLE:
            names_others = condition.label in dataset.table.index and condition.label not in shown.index
        elif condition.column in dataset.cohort.clinical and _identifies(dataset.cohort.clinical, condition.column):
            names_others = not set(condition.values or ()) <= set(shown[condition.column])
        else:
            names_others = False
        return these(shown.index.intersection(_meeting(dataset, condition))) if names_others else condition

    unnamed = replace(dataset, results=_unnamed_in_flags(dataset), revision=f"{dataset.revision} without others")
    return Scene(unnamed, _with_conditions(scene.view, rewritten))


def mask_ids(drawn: Any, dataset: Dataset) -> Any:
    """Hide, in the strings of a JSON value, every id of the dataset that cannot be taken for anything else."""
    ids = {*dataset.table.index, *pd.Series(dataset.cohort.clinical.get("patient"), dtype=object).dropna()}
    unmistakable = {id for id in ids if re.search(r"\d", id) and re.search("[A-Za-z]", id) and len(id) > 4}
    unmistakable -= set(dataset.cohort.expression.columns)

    def masked(value: Any) -> Any:
        if isinstance(value, str):
            return WORD.sub(lambda word: "(hidden)" if word[0] in unmistakable else word[0], value)
        if isinstance(value, dict):
            return {key: masked(item) for key, item in value.items()}
        return [masked(item) for item in value] if isinstance(value, list) else value

    return masked(drawn)


def _meeting(dataset: Dataset, condition: Condition) -> pd.Index:
    return Scene(dataset, View(filters=(condition,))).table.index


def _with_conditions(view: View, rewritten: Callable[[Condition], Condition]) -> View:
    changes = {part: tuple(map(rewritten, getattr(view, part))) for part in ("filters", "selection")}
    return view.model_copy(update=changes)


def _identifies(clinical: pd.DataFrame, name: str) -> bool:
    """Whether a column holds the patients, the sample ids again, or text that differs for every one of many."""
    values = clinical[name].dropna()
    if name == "patient" or (len(values) and (values == values.index).all()):
        return True
    return values.dtype == object and len(values) > 30 and values.is_unique


def _unnamed_in_flags(dataset: Dataset) -> pd.DataFrame:
    """A flag that names a sample puts its id, which may hold an apostrophe itself, in single quotes."""
    results = dataset.results

    def unnamed(text: str) -> str:
        for start, end in combinations([quote.start() for quote in re.finditer("'", text)], 2):
            if text[start + 1 : end] in results.index:
                return f"{text[:start]}another sample{unnamed(text[end + 1 :])}"
        return text

    return results.assign(flags=results["flags"].map(unnamed, na_action="ignore")) if "flags" in results else results


def _renamed_outcome(outcome: Outcome, names: Mapping[str, str]) -> Outcome:
    def renamed(table: pd.DataFrame) -> pd.DataFrame:
        table = table.rename(index=names) if table.index.name == "sample" else table
        return table.assign(sample=table["sample"].map(names)) if "sample" in table else table

    tables = {name: renamed(table) for name, table in outcome.tables.items()}
    return replace(outcome, columns=outcome.columns.rename(index=names), tables=tables)
