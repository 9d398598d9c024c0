"""Cox and logistic models of the chosen groups and covariates: alone, together, as adjusted curves, and checked."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ....core.analysis.groups.comparisons import SIGNIFICANT, SMALLEST_GROUP, format_p
from ....core.analysis.outcomes.biomarker import fit_model, ratio_name
from ....core.analysis.outcomes.cox import WHOLE_MODEL, cox
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import Estimate, Term
from ....core.analysis.outcomes.response import response_rates
from ....core.analysis.outcomes.survival import FollowUp, curves
from ....core.errors import Unavailable
from ....core.export.model_table import model_table
from ....core.figures.forest import forest, forest_table
from ....core.figures.survival import predicted_curves
from ....core.pool import COHORT
from ....core.views.scene import REST, Scene
from ....core.vocabulary.fields import CLINICAL_COLUMNS
from ...options import Choice, Variable
from ...panel import Drawing, Fact, Panel
from ...sharing.downloads import table_buttons
from .choices import (
    COVARIATES,
    RESPONSE,
    Source,
    chosen_groups,
    confounding_notes,
    counted_as,
    cut_points,
    event_meaning,
    grouped_by,
    labelled,
    outcome_name,
    patients,
    references_of,
    responders,
    sentences,
)
from .curves import STOPPED, curve_style

MODEL_TABLE = "model-table"
LARGEST = "@largest"
HOW_TO_READ = "A ratio above 1 means more {} than in the reference class; a line that crosses 1 is not significant."
CONCORDANCE = "How often the model ranks a pair of its own patients rightly, with a 95% interval: 0.5 is chance."


def _references(source: Source, scene: Scene) -> dict[str, str]:
    """Only the groups that the model can hold."""
    if (groups := chosen_groups(scene, source)) is None:
        return {LARGEST: "The largest group"}
    found = source(scene, groups)
    counts = response_rates(found)
    fit = (counts["patients"] >= SMALLEST_GROUP) & ((counts["events"] > 0) | (not isinstance(found, FollowUp)))
    levels = {level: level for level in counts.index[fit]}
    key = str(groups.name)
    is_ranked = scene.variables.reference(key) or key == "arm" or key in CLINICAL_COLUMNS
    if (own := references_of(scene, [key], found).get(scene.label(key)) if is_ranked else REST) in levels:
        return {own: own} | levels
    return levels if levels and scene.is_numeric(str(groups.name)) else {LARGEST: "The largest group"} | levels


REFERENCE = Choice("cox_reference", "Reference group", partial(_references, patients))
RESPONSE_REFERENCE = Choice("response_reference", "Reference group", partial(_references, responders))
STRATA = Variable(
    "cox_strata",
    "Stratify by",
    (COHORT,),
    "classes",
    optional=True,
    help="Each class gets its own baseline hazard. Use it for cohorts, or for a variable that fails the check.",
)


@dataclass(frozen=True)
class Question:
    """What the controls ask to be modelled. `variables` has the groups, if there are any, then the covariates."""

    patients: Patients
    groups: pd.Series | None
    variables: dict[str, pd.Series]
    references: dict[str, str]
    outcome: str
    stratified_by: str
    notes: list[str]

    @property
    def phrases(self) -> list[str]:
        return [self.outcome, *([f"stratified by {self.stratified_by}"] if self.stratified_by else [])]

    @property
    def about(self) -> dict[str, str]:
        return {"outcome": self.outcome, "stratified_by": self.stratified_by}


@dataclass(frozen=True)
class Given:
    """For a section with controls of its own. The groups need not be a variable."""

    groups: pd.Series | None
    covariates: list[str]
    reference: str = LARGEST


def question(scene: Scene, source: Source, given: Given | None = None) -> Question:
    survival = source is patients
    reference = REFERENCE if survival else RESPONSE_REFERENCE
    given = given or Given(chosen_groups(scene, source), COVARIATES.value(scene), reference.value(scene))
    groups = given.groups
    found, grouping = source(scene, groups), "" if groups is None else str(groups.name)
    strata = STRATA.value(scene) if survival else COHORT if found.strata is not None else None
    confounded = scene.dataset.pool is not None and found.strata is None
    if strata == grouping or (strata == COHORT and confounded):  # the groups would have no ratio
        strata = None
    notes = confounding_notes(scene, found)
    found = found.stratified(scene.groups(strata) if strata else None)

    variables = {} if groups is None else {scene.label(grouping): groups}
    for key in given.covariates:
        if key not in (grouping, strata, None if survival else RESPONSE.value(scene)):
            try:
                variables[scene.label(key)] = scene.values(key) if scene.is_numeric(key) else scene.groups(key)
            except Unavailable as reason:
                notes.append(f"Not adjusted for {scene.label(key)}. {reason}")
    if not variables:
        raise Unavailable("Choose groups, or a variable under 'Adjust for', to fill this in.")
    covariates = [key for key in given.covariates if scene.label(key) in variables]
    references = references_of(scene, covariates, found)  # set once, so that every model has the same ones
    if groups is not None:
        largest = found.groups.value_counts(sort=False).idxmax()
        references[scene.label(grouping)] = largest if given.reference == LARGEST else given.reference
    stratified_by = scene.label(strata) if strata else ""
    return Question(found, groups, variables, references, outcome_name(scene, found), stratified_by, notes)


def _one_by_one(asked: Question) -> tuple[list[Term], list[str], int]:
    """The terms of each variable's own model, the notes on those models, and the patients of the largest."""
    terms: list[Term] = []
    notes, largest = [], 0
    for label, values in asked.variables.items():
        try:
            model = fit_model(asked.patients, {label: values}, asked.references)
        except Unavailable as reason:
            notes.append(f"{label}: {reason}")
            continue
        terms += model.terms
        notes += [warning if label in warning else f"{label}: {warning}" for warning in model.warnings]
        largest = max(largest, model.patients)
    if not terms:
        raise Unavailable(notes[0])
    return terms, notes, largest


def draw_univariable(source: Source, scene: Scene) -> Drawing:
    asked = question(scene, source)
    terms, notes, largest = _one_by_one(asked)
    subtitle = sentences(_opening(scene, asked), "One model for each variable, on the patients who have it.")
    ratio = ratio_name(asked.patients)
    table = labelled(forest_table(terms, True, ratio), asked.about | {"model": "one for each variable"})
    figure = forest(terms, asked.phrases, True, ratio)
    return Drawing(
        f"{subtitle} {HOW_TO_READ.format(counted_as(asked.patients))}",
        largest,
        table,
        figure,
        notes=asked.notes + notes,
        subtitle=subtitle,
    )


def draw_multivariable(source: Source, scene: Scene) -> Drawing:
    asked = question(scene, source)
    if len(asked.variables) < 2:
        raise Unavailable("Add a variable under 'Adjust for', such as age or stage, to fill this in.")
    model = fit_model(asked.patients, asked.variables, asked.references)
    held = ", ".join(model.variables)
    caption = sentences(
        _opening(scene, asked), f"One model of {held}, so each ratio is adjusted for the others.", *model.left_out
    )
    facts = [Fact(model.CONCORDANCE, interval_text(model.concordance()), CONCORDANCE)]
    label = next(iter(asked.variables))
    if asked.groups is not None and not (test := model.likelihood_ratio(label)).reason:
        facts.append(Fact(f"What {label} adds", test.headline, "This model against the same one without it."))
    table = labelled(model.table, asked.about | {"model": held})
    figure = forest(model.terms, asked.phrases, ratio=model.RATIO)
    notes = [*asked.notes, *model.warnings]
    return Drawing(caption, model.patients, table, figure, facts, notes=notes, subtitle=sentences(caption, *notes))


def draw_table(source: Source, scene: Scene, given: Given | None = None) -> Drawing:
    asked = question(scene, source, given)
    terms, notes, largest = _one_by_one(asked)
    words = [_opening(scene, asked), "Univariable: one model for each variable, on the patients who have it."]
    adjusted: tuple[Term, ...] = ()
    if len(asked.variables) > 1:
        try:
            model = fit_model(asked.patients, asked.variables, asked.references)
            adjusted, notes = model.terms, [*notes, *model.warnings]
            words += [f"Multivariable: one model of {', '.join(model.variables)}.", *model.left_out]
        except Unavailable as reason:
            notes.append(f"There is no multivariable model. {reason}")
    table, html = model_table(terms, adjusted, ratio_name(asked.patients)), table_buttons(scene, MODEL_TABLE)
    caption = sentences(*words, "CI: confidence interval.")
    return Drawing(caption, largest, table, shown=table, html=html, notes=asked.notes + notes, subtitle=words[0])


def draw_adjusted(scene: Scene, given: Given | None = None) -> Drawing:
    asked = question(scene, patients, given)
    if asked.groups is None:
        raise Unavailable("Choose groups above to fill this in.")
    followed, label = patients(scene, asked.groups), next(iter(asked.variables))
    model = cox(followed.stratified(asked.patients.strata), asked.variables, references=asked.references)
    survival = model.adjusted_curves(label)
    if survival.columns.empty:
        raise Unavailable(model.warnings[0])  # the first variable's, on why it is not in the model
    style, observed = curve_style(scene, followed, asked.groups), curves(followed)
    drawn = survival
    if not style["whole"]:
        drawn = survival.apply(lambda curve: curve.where(curve.index <= observed[curve.name].reliable_until))
    figure = predicted_curves(drawn, style["shades"], {}, followed.endpoint, style["legend_title"])
    others = ", ".join(variable for variable in model.variables if variable != label)
    caption = sentences(
        _opening(scene, asked),
        "What the model predicts if every patient were in each group in turn.",
        f"Adjusted for {others}." if others else "Nothing is adjusted for yet.",
        "" if style["whole"] else STOPPED,
        *model.left_out,
    )
    steps = survival.reset_index().melt("years", var_name="group", value_name="predicted_survival")
    table = labelled(steps, asked.about | {"grouped_by": grouped_by(scene, asked.groups), "adjusted_for": others})
    return Drawing(caption, model.patients, table, figure, subtitle=caption)


def draw_check(scene: Scene) -> Drawing:
    asked = question(scene, patients)
    model = cox(
        patients(scene, asked.groups).stratified(asked.patients.strata), asked.variables, None, asked.references
    )
    table = model.check()
    drifting = table["p"] < SIGNIFICANT
    verdicts = np.select([drifting, table["p"].isna()], ["Changes with time", "Cannot be tested"], "No clear change")
    shown = pd.DataFrame({"Variable": table["variable"], "p": table["p"].map(format_p), "The ratio": verdicts})
    caption = (
        "A Cox model assumes that each hazard ratio is the same at all times. This is Grambsch and Therneau's score "
        "test of a change with time, for each variable of the full model and for all together."
    )
    about = asked.about | {"model": ", ".join(model.variables), "test": "score test of a change with time (cox.zph)"}
    drawing = Drawing(caption, model.patients, labelled(table, about), shown=shown)
    if not (names := ", ".join(table["variable"][drifting & (table["variable"] != WHOLE_MODEL)])):
        return drawing
    advice = f"The ratios of {names} are averages over time. Stratify, or stop follow-up earlier under Settings."
    return replace(drawing, notes=[advice])


def interval_text(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.lower:.3f}–{estimate.upper:.3f})"


def _opening(scene: Scene, asked: Question) -> str:
    by = grouped_by(scene, asked.groups)
    return sentences(
        f"{', '.join([asked.outcome + (by and f' by {by}'), *asked.phrases[1:]])}.",
        event_meaning(scene, asked.patients),
        cut_points(scene, asked.groups),
        asked.patients.exclusions,
    )


UNIVARIABLE = Panel("univariable", "Univariable Cox models", partial(draw_univariable, patients))
MULTIVARIABLE = Panel("multivariable", "Multivariable Cox model", partial(draw_multivariable, patients))
ADJUSTED = Panel("adjusted", "Adjusted curves", draw_adjusted)
CHECK = Panel("check", "Check of proportional hazards", draw_check)
UNIVARIABLE_ODDS = Panel("univariable", "Univariable logistic models", partial(draw_univariable, responders))
MULTIVARIABLE_ODDS = Panel("multivariable", "Multivariable logistic model", partial(draw_multivariable, responders))
TABLE = Panel(MODEL_TABLE, "Table of the Cox models", partial(draw_table, patients), width=12)
TABLE_OF_ODDS = Panel(MODEL_TABLE, "Table of the logistic models", partial(draw_table, responders), width=12)
