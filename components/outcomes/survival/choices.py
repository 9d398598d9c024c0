"""The options that the outcome panels share, and the patients that they lead to."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import pandas as pd

from ....core.analysis.outcomes.biomarker import remembered_spreads
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import MANY_LOST
from ....core.analysis.outcomes.response import as_classes, responses, yes_first
from ....core.analysis.outcomes.survival import NO_FOLLOW_UP, FollowUp, endpoints, follow_up
from ....core.errors import Unavailable
from ....core.store.example import EXAMPLE
from ....core.views.once import once_per_scene
from ....core.views.scene import Scene
from ....core.views.wording import sentences as sentences
from ....core.views.wording import variable_in_words
from ....core.vocabulary.fields import CLINICAL_COLUMNS
from ...grouping import SPLIT, SUBTYPES, Grouping, by_member
from ...options import Choice, Number, Variable

PCR = "pcr"
NO_RESPONSE = "Add a clinical file with a column for pCR (pcr), or choose any yes-or-no column as the outcome."
NO_OUTCOME = "Add a clinical file with survival (os_days, os_event) or with pCR (pcr) to fill this in."
Some = TypeVar("Some", bound=Patients)
Source = Callable[[Scene, pd.Series | None], Patients]  # `patients` or `responders`


@once_per_scene
def yes_or_no_columns(scene: Scene) -> dict[str, str]:
    """The clinical columns and her variables with two classes, pCR first. A survival status needs its time."""
    dataset = scene.dataset
    statuses = {f"{key}_event" for key in endpoints(dataset.table)}
    keys = [key for key in dataset.cohort.clinical if dataset.distinct.get(key) == 2 and key not in statuses]
    keys += [key for key, own in scene.variables.own.items() if len(own.colours) == 2 and scene.has(key)]
    return {key: scene.label(key) for key in sorted(keys, key=lambda key: (key != PCR, key in CLINICAL_COLUMNS))}


def _classes(scene: Scene, key: str | None) -> dict[str, str]:
    """The likeliest response first, which is never the reference of her own variable."""
    names = yes_first(as_classes(scene.all_values(key)).dropna().unique()) if key else []
    return {name: name for name in sorted(names, key=lambda name: name == scene.variables.reference(key or ""))}


def usual_endpoint(scene: Scene) -> list[str]:
    """The endpoint of the survival curves, if there is any. Every other menu of outcomes opens on it, if it can."""
    return ENDPOINT.chosen(scene)


def _usual_outcome(scene: Scene) -> list[str]:
    """A column such as sex has two classes too, so only an endpoint or pCR is chosen unasked."""
    if usual := usual_endpoint(scene) or [PCR] * (PCR in yes_or_no_columns(scene)):
        return usual
    raise Unavailable(NO_OUTCOME)


@once_per_scene
def _usual_covariates(scene: Scene) -> list[str]:
    """Unasked, a model adjusts only for what nearly all patients have."""
    table = scene.whole.table
    return [key for key in ("age", "stage", "arm") if key in table and table[key].isna().mean() <= MANY_LOST]


def scores(*keys: str) -> Callable[[Scene], list[str]]:
    """A menu's default. Without any of these it says why, and takes no other number, such as age, for a score."""
    return lambda scene: list(filter(scene.has, keys)) or [str(scene.values(keys[0]).name)]


@once_per_scene
def _well_recorded(scene: Scene) -> list[str]:
    """The endpoints that nearly as many patients have as the commonest. In a pool, one cohort may lack some."""
    if scene.dataset.id == EXAMPLE:  # TCGA's follow-up is short for overall survival (Liu 2018)
        return ["pfi"]
    table = scene.dataset.table
    known = {key: (table[f"{key}_days"].notna() & table[f"{key}_event"].notna()).sum() for key in endpoints(table)}
    return [key for key, count in known.items() if count >= (1 - MANY_LOST) * max(known.values())]


ENDPOINT = Choice(
    "endpoint",
    "Endpoint",
    lambda scene: endpoints(scene.dataset.table),
    _well_recorded,
    lacking=lambda scene: "This cohort has pCR: see Outcomes, under Response. " * scene.has(PCR) + NO_FOLLOW_UP,
)
RESPONSE = Choice("response", "Outcome", yes_or_no_columns, (PCR,), optional=True)
YES = Choice("response_yes", "Counts as a response", lambda scene: _classes(scene, RESPONSE.value(scene)))
OUTCOME = Choice("marker_outcome", "Outcome", lambda scene: ENDPOINT.menu(scene) | RESPONSE.menu(scene), _usual_outcome)
GROUPING = Grouping("survival_by", "Groups (or type a gene)", SUBTYPES, optional=True)
HORIZON = Number(
    "horizon", "Stop follow-up at (years)", None, 0.1, 100, help="Later events are not counted.", rare=True
)
COVARIATES = Variable("cox_covariates", "Adjust for", _usual_covariates, multi=True)


def patients(scene: Scene, groups: pd.Series | None = None, endpoint: str | None = None) -> FollowUp:
    """The shown samples' follow-up to the chosen horizon, by default for the chosen endpoint."""
    endpoint = endpoint or ENDPOINT.value(scene)
    return _completed(scene, follow_up(scene.dataset.table, endpoint, groups, HORIZON.value(scene), scene.shown))


def counts_as_response(scene: Scene, column: str) -> str:
    return YES.value(scene) if column == RESPONSE.value(scene) else next(iter(_classes(scene, column)))


def responders(scene: Scene, groups: pd.Series | None = None, column: str | None = None) -> Patients:
    """The shown samples' yes-or-no outcome, by default the chosen one."""
    if (column := column or RESPONSE.value(scene)) is None:
        raise Unavailable(NO_RESPONSE)
    yes, table = counts_as_response(scene, column), scene.dataset.table
    table = table if column in table else table.assign(**{column: scene.all_values(column)})
    name = scene.label(column) + ("" if yes == "Yes" else f": {yes}")
    return _completed(scene, replace(responses(table, column, groups, yes, scene.shown), endpoint=name))


def with_outcome(scene: Scene, key: str | None = None) -> Patients:
    """The shown patients, by the key of an endpoint or of a yes-or-no column; by default, the chosen OUTCOME."""
    return _with_outcome(scene, key or OUTCOME.value(scene))


@once_per_scene
def _with_outcome(scene: Scene, key: str) -> Patients:
    return patients(scene, None, key) if key in endpoints(scene.dataset.table) else responders(scene, None, key)


def _completed(scene: Scene, found: Some) -> Some:
    """They are compared within a pool's members, and those in no group are said to lack its variable."""
    lacking = f"without a value for {grouped_by(scene, found.groups) or 'the groups'}"
    excluded = {lacking if reason == "in no group" else reason: count for reason, count in found.excluded.items()}
    return replace(found, excluded=excluded).stratified(scene.dataset.adjustment(found.groups).strata)


@once_per_scene
def chosen_groups(scene: Scene, source: Source = patients) -> pd.Series | None:
    """The chosen grouping. A number is cut among the patients with an outcome, so that its groups are of equal size."""
    everyone = source(scene, None)  # without an outcome, that is the thing to say
    if (key := GROUPING.value(scene)) is None:
        return None
    among = scene.only(everyone.samples) if scene.is_numeric(key) else scene
    return among.groups(key, SPLIT.value(scene)).reindex(scene.table.index)


def unit_of(scene: Scene, markers: pd.DataFrame, outcome: str) -> pd.Series:
    """The standard deviation that a ratio is for: of all patients with the outcome in the cohorts that are shown.

    Neither a filter nor a split moves it, so the same patients have the same ratio wherever they appear.
    """
    samples, pool = with_outcome(scene.whole, outcome).samples, scene.dataset.pool
    samples = samples[pool.membership[samples].isin(pool.membership[scene.table.index])] if pool else samples
    return remembered_spreads(markers, by_member(scene, samples))


def in_sd(scene: Scene, key: str, outcome: str) -> pd.Series:
    return scene.values(key) / unit_of(scene, scene.all_values(key).to_frame(), outcome).iloc[0]


def variables_of(scene: Scene, keys: Iterable[str]) -> dict[str, pd.Series]:
    """These variables by their labels, as a model takes them."""
    return {scene.label(key): scene.values(key) if scene.is_numeric(key) else scene.groups(key) for key in keys}


def grouped_by(scene: Scene, groups: pd.Series | None) -> str:
    """What the groups are, in words; empty without any."""
    return "" if groups is None or groups.name is None else variable_in_words(scene, str(groups.name))


def labelled(table: pd.DataFrame, about: Mapping[str, str]) -> pd.DataFrame:
    """A table for download, led by columns that say what it is about. Empty ones are left out."""
    table = table.reset_index(drop=True) if table.index.name is None else table
    leading = pd.DataFrame({name: words for name, words in about.items() if words}, table.index)
    return pd.concat([leading, table], axis=1)
