"""The options that the outcome panels share, and the patients that they lead to."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import pandas as pd

from ....core.analysis.outcomes.biomarker import ratio_name
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import MANY_LOST, events_of
from ....core.analysis.outcomes.response import MEANS_NO, as_classes, responses, yes_first
from ....core.analysis.outcomes.survival import FEWEST_EVENTS, NO_FOLLOW_UP, FollowUp, endpoints, follow_up
from ....core.errors import Unavailable
from ....core.pool import COHORT
from ....core.store.example import EXAMPLE
from ....core.views.scene import Scene
from ....core.views.wording import sentences as sentences
from ....core.views.wording import variable_in_words
from ....core.vocabulary.fields import CLINICAL_COLUMNS, counts_as_event
from ...grouping import SPLIT, SUBTYPES, Grouping
from ...options import Choice, Number, Variable
from ...splitting import split_samples

PCR = "pcr"
NOT_RANDOMISED = (
    "Unless it was randomised, treatment was given by risk. A difference in outcome does not show its effect."
)
CONTROL_WORDS = re.compile(r"control|placebo|standard|alone|^(no|0)$", re.IGNORECASE)
LANDMARKS = (5, 10)  # years
NO_RESPONSE = "Add a clinical file with a column for pCR (pcr), or choose any yes-or-no column as the outcome."
Some = TypeVar("Some", bound=Patients)
Source = Callable[[Scene, pd.Series | None], Patients]  # `patients` or `responders`


@dataclass(frozen=True)
class Endpoint(Choice):
    def value(self, scene: Scene) -> Any:
        if scene.has(PCR) and not self.menu(scene):
            raise Unavailable(f"This cohort has pCR: see Outcomes, under Response. {self.lacking}")
        if scene.dataset.id == EXAMPLE and self.key not in scene.view.options and "pfi" in self.menu(scene):
            return "pfi"  # TCGA followed its breast cancers too briefly for overall survival (Liu 2018)
        return super().value(scene)


@dataclass(frozen=True)
class LikeEndpoint(Choice):
    """Until she chooses, the endpoint of the survival curves."""

    def preferred(self, scene: Scene) -> Sequence[str]:
        return usual_endpoint(scene)


@dataclass(frozen=True)
class Score(Variable):
    """Without any of its defaults it says why, and does not take some other number, such as age, for a score."""

    def value(self, scene: Scene) -> Any:
        key = super().value(scene)
        if key != scene.view.options.get(self.key) and key not in (*self.default, scene.scheme):
            scene.values(self.default[0])
        return key


@dataclass(frozen=True)
class Covariates(Variable):
    """Unasked, it adjusts only for what nearly all patients have."""

    def preferred(self, scene: Scene) -> Sequence[str]:
        table = scene.whole.table
        return [key for key in self.default if key in table and table[key].isna().mean() <= MANY_LOST]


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


ENDPOINT = Endpoint("endpoint", "Endpoint", lambda scene: endpoints(scene.dataset.table), lacking=NO_FOLLOW_UP)
RESPONSE = Choice("response", "Outcome", yes_or_no_columns, (PCR,), optional=True)
YES = Choice("response_yes", "Counts as a response", lambda scene: _classes(scene, RESPONSE.value(scene)))
GROUPING = Grouping("survival_by", "Groups (or type a gene)", SUBTYPES, optional=True)
HORIZON = Number(
    "horizon", "Stop follow-up at (years)", None, 0.1, 100, help="Later events are not counted.", rare=True
)
COVARIATES = Covariates("cox_covariates", "Adjust for", ("age", "stage", "arm"), multi=True)


def usual_endpoint(scene: Scene) -> list[str]:
    """The endpoint of the survival curves, if there is any. Every other menu of outcomes opens on it, if it can."""
    return [ENDPOINT.value(scene)] if ENDPOINT.menu(scene) else []


def landmarks(scene: Scene) -> list[float]:
    """The years at which rates are given. Follow-up ends at the horizon, so that is then the last."""
    horizon = HORIZON.value(scene)
    return [*(years for years in LANDMARKS if years < horizon), horizon] if horizon else list(LANDMARKS)


def patients(scene: Scene, groups: pd.Series | None = None, endpoint: str | None = None) -> FollowUp:
    """The shown samples' follow-up to the chosen horizon, by default for the chosen endpoint."""
    endpoint = endpoint or ENDPOINT.value(scene)
    return _by_cohort(scene, follow_up(scene.dataset.table, endpoint, groups, HORIZON.value(scene), scene.shown))


def counts_as_response(scene: Scene, column: str) -> str:
    return YES.value(scene) if column == RESPONSE.value(scene) else next(iter(_classes(scene, column)))


def responders(scene: Scene, groups: pd.Series | None = None, column: str | None = None) -> Patients:
    """The shown samples' yes-or-no outcome, by default the chosen one."""
    if (column := column or RESPONSE.value(scene)) is None:
        raise Unavailable(NO_RESPONSE)
    yes = counts_as_response(scene, column)
    name = scene.label(column) + ("" if yes == "Yes" else f": {yes}")
    table = scene.dataset.table
    table = table if column in table else table.assign(**{column: scene.all_values(column)})
    found = responses(table, column, groups, yes, scene.shown)
    return _by_cohort(scene, replace(found, endpoint=name))


def chosen_groups(scene: Scene, source: Source = patients) -> pd.Series | None:
    """The chosen grouping. A number is cut among the patients with an outcome, so that its groups are of equal size."""
    everyone = source(scene, None)  # without an outcome, that is the thing to say
    if (key := GROUPING.value(scene)) is None:
        return None
    if not scene.is_numeric(key):
        return scene.groups(key)
    return scene.only(everyone.samples).groups(key, SPLIT.value(scene)).reindex(scene.table.index)


def split_patients(scene: Scene, found: Some, by: pd.Series | None) -> dict[str, Some]:
    """The patients of each class of `by`, under its heading."""
    parts = {
        name: found.where(found.samples.isin(ids)) for name, ids in split_samples(scene, found.samples, by).items()
    }
    return {name: replace(part, groups=part.groups.cat.remove_unused_categories()) for name, part in parts.items()}


def variables_of(scene: Scene, keys: Iterable[str]) -> dict[str, pd.Series]:
    """These variables by their labels, as a model takes them."""
    return {scene.label(key): scene.values(key) if scene.is_numeric(key) else scene.groups(key) for key in keys}


def references_of(scene: Scene, keys: Iterable[str], found: Patients) -> dict[str, str]:
    """By label, the reference class of each variable that has classes: the first of `ranked_classes` with events."""
    references = {}
    for key in (key for key in keys if not scene.is_numeric(key)):
        events = scene.all_values(key)[found.samples[found.event]].value_counts()
        ranked, own = ranked_classes(scene, key), scene.variables.reference(key)
        references[scene.label(key)] = own or next(
            (name for name in ranked if events.get(name, 0) >= FEWEST_EVENTS), ""
        )
    return references


def ranked_classes(scene: Scene, key: str) -> list[str]:
    """A control arm, or a clinical field's No or lowest class, comes first; else the largest, whatever the filters."""
    sizes = scene.all_values(key)[scene.whole.shown].value_counts()
    if key in CLINICAL_COLUMNS and CLINICAL_COLUMNS[key].levels:
        return sorted(scene.levels(key), key=lambda name: not MEANS_NO.fullmatch(name))
    return sorted(
        scene.levels(key), key=lambda name: (key != "arm" or not CONTROL_WORDS.search(name), -sizes.get(name, 0))
    )


def grouped_by(scene: Scene, groups: pd.Series | None) -> str:
    """What the groups are, in words; empty without any."""
    return "" if groups is None or groups.name is None else variable_in_words(scene, str(groups.name))


def cut_points(scene: Scene, groups: pd.Series | None) -> str:
    return "" if groups is None else scene.cut_points(groups)


def outcome_name(scene: Scene, found: Patients) -> str:
    horizon = HORIZON.value(scene) if isinstance(found, FollowUp) else None
    return found.endpoint + (f" within {horizon:g} years" if horizon else "")


def counted_as(found: Patients) -> str:
    return events_of(ratio_name(found))


def event_meaning(scene: Scene, found: Patients) -> str:
    """A sentence on what counts as an event."""
    return counts_as_event(scene.dataset.cohort.clinical, found.key) if isinstance(found, FollowUp) else ""


def confounding_notes(scene: Scene, found: Patients) -> list[str]:
    """Warnings if the groups are treatments, or are told apart by cohort so that no test can allow for it."""
    by_cohort = found.strata is not None or found.groups.name == COHORT
    return list(
        filter(None, [therapy_note(found.groups), "" if by_cohort else scene.dataset.adjustment(found.groups).note])
    )


def therapy_note(groups: pd.Series) -> str:
    return NOT_RANDOMISED if groups.name in ("chemo", "endocrine") else ""


def labelled(table: pd.DataFrame, about: Mapping[str, str]) -> pd.DataFrame:
    """A table for download, led by columns that say what it is about. Empty ones are left out."""
    leading = pd.DataFrame({name: words for name, words in about.items() if words}, table.index)
    return pd.concat([leading, table], axis=1)


def _by_cohort(scene: Scene, found: Some) -> Some:
    """They are compared within a pool's members, and those in no group are said to lack its variable."""
    lacking = f"without a value for {grouped_by(scene, found.groups) or 'the groups'}"
    excluded = {lacking if reason == "in no group" else reason: count for reason, count in found.excluded.items()}
    return replace(found, excluded=excluded).stratified(scene.dataset.adjustment(found.groups).strata)
