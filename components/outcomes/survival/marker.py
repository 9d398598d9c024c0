"""One marker against one outcome: what it adds to the clinical variables, and its ratio in subgroups."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ....core.analysis.outcomes.biomarker import added_value, effect, per_sd, ratio_name, subgroups
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import Term
from ....core.analysis.outcomes.survival import endpoints
from ....core.errors import Unavailable
from ....core.figures.forest import forest, forest_table
from ....core.views.scene import Scene
from ...options import SCHEME, Choice, Toggle, Variable
from ...panel import Drawing, Fact, Panel
from .choices import (
    PCR,
    LikeEndpoint,
    Score,
    counted_as,
    event_meaning,
    labelled,
    outcome_name,
    patients,
    references_of,
    responders,
    sentences,
    therapy_note,
    variables_of,
    yes_or_no_columns,
)
from .models import CONCORDANCE, interval_text

NO_OUTCOME = "Add a clinical file with survival (os_days, os_event) or with pCR (pcr) to fill this in."
SCORES = ("ror_s", "proliferation", "@gene:MKI67")


def outcomes(scene: Scene) -> dict[str, str]:
    """pCR, the endpoints, then any other yes-or-no column."""
    columns, followed = yes_or_no_columns(scene), endpoints(scene.dataset.table)
    known = {key: label for key, label in columns.items() if key == PCR} | followed
    return known | {key: label for key, label in columns.items() if key not in known}


def with_outcome(scene: Scene, key: str | None) -> Patients:
    """The shown patients, by the key of an endpoint or of a yes-or-no column."""
    if key is None:
        raise Unavailable(NO_OUTCOME)
    return patients(scene, None, key) if key in endpoints(scene.dataset.table) else responders(scene, None, key)


@dataclass(frozen=True)
class Outcome(LikeEndpoint):
    """A column such as sex has two classes too, so only pCR or an endpoint is chosen unasked."""

    def value(self, scene: Scene) -> Any:
        key = super().value(scene)
        expected = key == PCR or key in endpoints(scene.dataset.table)
        return key if expected or key == scene.view.options.get(self.key) else None


@dataclass(frozen=True)
class Marker(Score):
    """Until she chooses, her newest signature."""

    def value(self, scene: Scene) -> Any:
        own = [column.name for column in scene.dataset.signature_columns]
        return own[-1] if own and self.key not in scene.view.options else super().value(scene)


@dataclass(frozen=True)
class MarkerClass(Choice):
    def props(self, scene: Scene, search: str = "") -> dict[str, Any]:
        props = super().props(scene, search)
        return props | {"disabled": not props["options"]}


def _marker_classes(scene: Scene) -> dict[str, str]:
    key = MARKER.value(scene)
    return {} if scene.is_numeric(key) else {name: name for name in scene.groups(key).cat.categories}


OUTCOME = Outcome("marker_outcome", "Outcome", outcomes, lacking=NO_OUTCOME)
MARKER = Marker("marker_tested", "Marker (or type a gene)", (*SCORES, SCHEME))
CLINICAL = Variable("marker_covariates", "Clinical variables", ("age", "size_mm", "node_group", "grade"), multi=True)
CLASS = MarkerClass("marker_class", "Class against the rest", _marker_classes)
SUBGROUPS = Variable("marker_subgroups", "Subgroups", ("arm", "er", "node_group", "age"), multi=True)
ADJUST = Toggle("subgroups_adjusted", "Adjust for the clinical variables")


def draw_added_value(scene: Scene) -> Drawing:
    found, key = with_outcome(scene, OUTCOME.value(scene)), MARKER.value(scene)
    label, outcome = scene.label(key), outcome_name(scene, found)
    clinical = variables_of(scene, (each for each in CLINICAL.value(scene) if each not in (key, OUTCOME.value(scene))))
    if not clinical:
        raise Unavailable("Choose clinical variables above, such as age, size, nodes and grade, to fill this in.")
    marker = per_sd(scene.values(key), found) if scene.is_numeric(key) else scene.groups(key)
    added = added_value(found, label, marker, clinical, references_of(scene, [key, *CLINICAL.value(scene)], found))
    model, test = added.model, added.test
    others = ", ".join(variable for variable in model.variables if variable != label)
    concordances = {"clinical variables": added.clinical, "marker alone": added.marker, "both": added.both}
    facts = [
        *(
            Fact(f"{model.CONCORDANCE}, {name}", interval_text(each), CONCORDANCE)
            for name, each in concordances.items()
        ),
        Fact(
            "What the marker adds",
            f"χ² = {test.statistic:.1f}; {test.headline.removeprefix('Likelihood-ratio ')}",
            "The likelihood-ratio test.",
        ),
    ]
    caption = sentences(
        f"{outcome}{'' if found.strata is None else ', stratified by cohort'}.",
        event_meaning(scene, found),
        f"Adding {label} to {others} takes the {model.CONCORDANCE} from {added.clinical.value:.3f} to "
        f"{added.both.value:.3f}, on the same patients. {test.sentence}",
        found.exclusions,
        *model.left_out,
    )
    index = model.CONCORDANCE.lower().replace("-", "_")
    summary = {f"{index}_{name.replace(' ', '_')}": each.value for name, each in concordances.items()}
    table = labelled(model.table, {"outcome": outcome, "marker": label + ", per SD" * scene.is_numeric(key)})
    table = table.assign(**summary, likelihood_ratio_chi_squared=test.statistic, likelihood_ratio_p=test.p)
    figure = forest(model.terms, [outcome], ratio=model.RATIO, units={label: "SD"})
    notes = [*model.warnings, *marker_notes(scene, found, marker)]
    return Drawing(caption, model.patients, table, figure, facts, notes=notes, subtitle=caption)


def draw_subgroups(scene: Scene) -> Drawing:
    found, key = with_outcome(scene, OUTCOME.value(scene)), MARKER.value(scene)
    if scene.is_numeric(key):
        marker, contrast = per_sd(scene.values(key), found), f"{scene.label(key)}, per SD"
    else:
        groups, chosen = scene.groups(key), CLASS.value(scene)
        marker, contrast = (groups == chosen).astype(float).where(groups.notna()), f"{chosen} against the rest"
    taken = (key, OUTCOME.value(scene))
    adjusted = [each for each in CLINICAL.value(scene) if each not in taken] if ADJUST.value(scene) else []
    values = pd.DataFrame({scene.label(key): marker} | variables_of(scene, adjusted)).reindex(found.samples)
    lacking = "; ".join(f"{count:,} lack {label}" for label, count in values.isna().sum().items() if count)
    found = found.where(values.notna().all(axis=1).to_numpy())

    def of(term: Term, members: np.ndarray) -> Term:
        """A line counts all its patients, so that the lines of a variable add up."""
        return replace(term, patients=int(members.sum()), events=int(found.event[members].sum()))

    overall = replace(effect(found, marker, variables_of(scene, adjusted)), level="All patients")
    overall = of(overall, np.ones(len(found.event), bool))
    if overall.note:
        raise Unavailable(f"There are too few patients or {counted_as(found)} here for a ratio of {contrast}.")

    terms: list[Term] = []
    tests: dict[str, float] = {}
    for each in (each for each in SUBGROUPS.value(scene) if each not in taken):
        covariates = variables_of(scene, (other for other in adjusted if other != each))
        classes = _subgroup_classes(scene, each, found).reindex(found.samples)
        within = subgroups(found, marker, scene.label(each), classes, covariates)
        terms += [of(term, (classes == term.level).to_numpy()) for term in within.terms]
        if within.terms and classes.isna().any():
            terms.append(of(Term(scene.label(each), "Unknown", 0, 0, note="Not tested"), classes.isna().to_numpy()))
        tests |= {scene.label(each): within.interaction.p} if within.terms else {}
    outcome, ratio, others = outcome_name(scene, found), ratio_name(found), ", ".join(map(scene.label, adjusted))
    caption = sentences(
        f"{outcome}: the {ratio.lower()} of {contrast}, in each subgroup.",
        event_meaning(scene, found),
        f"Adjusted for {others}." if others else "Not adjusted.",
        "" if found.strata is None else "Stratified by cohort.",
        found.exclusions,
        lacking and f"Of the patients, {lacking}: they are left out.",
        "A covariate's class that is too small within a subgroup is counted, but is not in its model." * bool(others),
        "Only a small interaction p (likelihood ratio, uncorrected) says that the subgroups differ.",
    )
    table = forest_table([*terms, overall], ratio=ratio)
    table = table.assign(interaction_p=table["variable"].map(tests))
    table = labelled(table, {"outcome": outcome, "marker": contrast, "adjusted_for": others})
    figure = forest(terms, [outcome], ratio=ratio, interactions=tests, total=overall)
    return Drawing(caption, overall.patients, table, figure, notes=marker_notes(scene, found, marker), subtitle=caption)


def marker_notes(scene: Scene, found: Patients, marker: pd.Series) -> list[str]:
    """A warning if the marker is a treatment, or differs between a pool's cohorts far more than within them."""
    if note := therapy_note(marker):
        return [note]
    if found.strata is None or scene.dataset.adjustment(marker.reindex(found.samples)).strata is not None:
        return []
    return ["The marker hardly varies within these cohorts, so a model stratified by cohort says little of it."]


def _subgroup_classes(scene: Scene, key: str, found: Patients) -> pd.Series:
    """A number is cut at these patients' median."""
    values = scene.values(key).reindex(found.samples)
    if not scene.is_numeric(key) or values.nunique() <= 2:
        return scene.groups(key)
    median = values.median()
    return pd.cut(values, [-float("inf"), median, float("inf")], labels=[f"Up to {median:.3g}", f"Over {median:.3g}"])


ADDED_VALUE = Panel("added-value", "What the marker adds", draw_added_value)
IN_SUBGROUPS = Panel("subgroups", "The marker in subgroups", draw_subgroups, (SUBGROUPS, CLASS, ADJUST))
