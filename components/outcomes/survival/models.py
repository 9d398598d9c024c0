"""Cox and logistic models of the chosen groups and covariates: alone, together, as adjusted curves, and checked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....core.analysis.groups.comparisons import SIGNIFICANT, SMALLEST_GROUP, format_p
from ....core.analysis.outcomes.biomarker import fit_model
from ....core.analysis.outcomes.cox import WHOLE_MODEL
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import Estimate, Term
from ....core.analysis.outcomes.response import MEANS_NO, response_rates
from ....core.analysis.outcomes.survival import FEWEST_EVENTS, curves
from ....core.errors import Unavailable
from ....core.export.model_table import model_table
from ....core.figures.forest import forest, forest_table
from ....core.figures.survival import predicted_curves
from ....core.pool import COHORT
from ....core.views.once import once_per_scene
from ....core.views.scene import REST, Scene
from ....core.vocabulary.fields import CLINICAL_COLUMNS
from ...options import Choice, Variable
from ...panel import Drawing, Fact, Panel
from ...sharing.downloads import table_buttons
from .choices import COVARIATES, RESPONSE, Source, chosen_groups, patients, responders, variables_of
from .curves import STOPPED, curve_style
from .outcome import Outcome

MODEL_TABLE, LARGEST = "model-table", "@largest"
CONTROL_WORDS = re.compile(r"control|placebo|standard|alone|^(no|0)$", re.IGNORECASE)
ONE_BY_ONE = "one model for each variable, on the patients who have it."
CONCORDANCE = "How often the model ranks a pair of its own patients rightly, with a 95% interval: 0.5 is chance."
OWN_BASELINE = "Each class gets its own baseline hazard. Use it for cohorts, or for a variable that fails the check."


def reference_of(scene: Scene, key: str, found: Patients) -> str:
    """The class that a model compares the others with: the variable's own, or else the first with enough events.

    A clinical field's No or lowest class comes first, as does a control arm. Others go by size, whatever the filters.
    """
    values, levels = scene.all_values(key), scene.levels(key)
    sizes, events = values[scene.whole.shown].value_counts(), values[found.samples[found.event]].value_counts()
    if key in CLINICAL_COLUMNS and CLINICAL_COLUMNS[key].levels:
        levels.sort(key=lambda name: not MEANS_NO.fullmatch(name))
    else:
        levels.sort(key=lambda name: (key != "arm" or not CONTROL_WORDS.search(name), -sizes.get(name, 0)))
    return scene.variables.reference(key) or next((name for name in levels if events.get(name, 0) >= FEWEST_EVENTS), "")


def references_of(scene: Scene, keys: Iterable[str], found: Patients) -> dict[str, str]:
    return {scene.label(key): reference_of(scene, key, found) for key in keys if not scene.is_numeric(key)}


@once_per_scene
def _references(scene: Scene, source: Source) -> dict[str, str]:
    """Only the groups that the model can hold."""
    largest = {LARGEST: "The largest group"}
    if (groups := chosen_groups(scene, source)) is None:
        return largest
    found, key = source(scene, groups), str(groups.name)
    counts = response_rates(found)
    fit = (counts["patients"] >= SMALLEST_GROUP) & ((counts["events"] > 0) | (source is responders))
    levels = {level: level for level in counts.index[fit]}
    own = reference_of(scene, key, found) if key in CLINICAL_COLUMNS else scene.variables.reference(key) or REST
    first = {own: own} if own in levels else {} if levels and scene.is_numeric(key) else largest
    return first | levels | largest


REFERENCE = Choice("cox_reference", "Reference group", lambda scene: _references(scene, patients))
RESPONSE_REFERENCE = Choice("response_reference", "Reference group", lambda scene: _references(scene, responders))
STRATA = Variable("cox_strata", "Stratify by", (COHORT,), "classes", optional=True, help=OWN_BASELINE)


@dataclass(frozen=True, eq=False)
class Given:
    """For a section with controls of its own. The groups need not be a variable."""

    groups: pd.Series | None
    covariates: list[str]
    reference: str = LARGEST


@dataclass(frozen=True, kw_only=True)
class Question(Outcome[Any]):
    """What the controls ask to be modelled."""

    group: str  # the label of the groups, if there are any. They then come first among the `variables`
    variables: dict[str, pd.Series]
    references: dict[str, str]  # set once, so that every model has the same ones

    def model(self) -> Any:
        return fit_model(self.patients, self.variables, self.references)

    def one_by_one(self) -> tuple[list[Term], list[str], int]:
        """The terms of each variable's own model, the notes on those models, and the patients of the largest."""
        models, notes = [], []
        for label, values in self.variables.items():
            try:
                models.append(fit_model(self.patients, {label: values}, self.references, one_of_many=True))
                notes += [warning if label in warning else f"{label}: {warning}" for warning in models[-1].warnings]
            except Unavailable as reason:
                notes.append(f"{label}: {reason}")
        if not models:
            raise Unavailable(notes[0])
        return [term for model in models for term in model.terms], notes, max(model.patients for model in models)


@once_per_scene
def question(scene: Scene, source: Source, given: Given | None) -> Question:
    survival = source is patients
    reference = REFERENCE if survival else RESPONSE_REFERENCE
    given = given or Given(chosen_groups(scene, source), COVARIATES.value(scene), reference.value(scene))
    found, grouping = source(scene, given.groups), "" if given.groups is None else str(given.groups.name)
    strata = STRATA.value(scene) if survival else COHORT
    if strata == grouping or (strata == COHORT and found.strata is None and (scene.dataset.pool or not survival)):
        strata = None  # the groups would have no ratio
    notes, variables, references = Outcome(scene, found).cautions(found.groups), {}, {}
    if group := grouping and scene.label(grouping):
        largest = found.groups.value_counts(sort=False).idxmax()
        variables[group], references[group] = given.groups, largest if given.reference == LARGEST else given.reference
    for key in given.covariates:
        if key not in (grouping, strata, None if survival else RESPONSE.value(scene)):
            try:
                variables |= variables_of(scene, [key])
                references |= references_of(scene, [key], found)
            except Unavailable as reason:
                notes.append(f"Not adjusted for {scene.label(key)}. {reason}")
    if not variables:
        raise Unavailable("Choose groups, or a variable under 'Adjust for', to fill this in.")
    found = found.stratified(scene.groups(strata) if strata else None)
    return Question(scene, found, remarks=notes, group=group, variables=variables, references=references)


def draw_univariable(source: Source, scene: Scene) -> Drawing:
    asked = question(scene, source, None)
    terms, notes, n = asked.one_by_one()
    reading = f"Above 1 means more {asked.events} than in the reference; a line that crosses 1 is not significant."
    table, figure = forest_table(terms, True, asked.ratio), forest(terms, asked.phrases, True, asked.ratio)
    about = {"model": "one for each variable"}
    return asked.drawing([ONE_BY_ONE.capitalize()], table, figure, reading=reading, about=about, notes=notes, n=n)


def draw_multivariable(source: Source, scene: Scene) -> Drawing:
    asked = question(scene, source, None)
    if len(asked.variables) < 2:
        raise Unavailable("Add a variable under 'Adjust for', such as age or stage, to fill this in.")
    model = asked.model()
    held, facts = ", ".join(model.variables), [concordance_fact(model.CONCORDANCE, model.concordance())]
    if not (test := model.likelihood_ratio(asked.group)).reason:
        facts.append(Fact(f"What {asked.group} adds", test.headline, "This model against the same one without it."))
    said = [f"One model of {held}, so each ratio is adjusted for the others.", *model.left_out]
    figure, about = forest(model.terms, asked.phrases, ratio=asked.ratio), {"model": held}
    drawing = asked.drawing(said, model.table, figure, about=about, notes=model.warnings, n=model.patients, facts=facts)
    return replace(drawing, subtitle=" ".join([drawing.subtitle, *drawing.notes]))


def concordance_fact(label: str, estimate: Estimate) -> Fact:
    return Fact(label, f"{estimate.value:.3f} ({estimate.lower:.3f}–{estimate.upper:.3f})", CONCORDANCE)


def draw_table(source: Source, scene: Scene, given: Given | None = None) -> Drawing:
    asked = question(scene, source, given)
    (terms, notes, n), words, adjusted = asked.one_by_one(), [f"Univariable: {ONE_BY_ONE}"], ()
    if len(asked.variables) > 1:
        try:
            model = asked.model()
            adjusted, notes = model.terms, [*notes, *model.warnings]
            words += [f"Multivariable: one model of {', '.join(model.variables)}.", *model.left_out]
        except Unavailable as reason:
            notes.append(f"There is no multivariable model. {reason}")
    table, reading = model_table(terms, adjusted, asked.ratio), " ".join([*words, "CI: confidence interval."])
    drawing = asked.drawing([], table, reading=reading, notes=notes, n=n, html=table_buttons(scene, MODEL_TABLE))
    return replace(drawing, table=table, shown=table)  # as a paper has it, without leading columns


def draw_adjusted(scene: Scene, given: Given | None = None) -> Drawing:
    asked = question(scene, patients, given)
    if not asked.group:
        raise Unavailable("Choose groups above to fill this in.")
    model = asked.model()
    drawn = survival = model.adjusted_curves(asked.group)
    if survival.columns.empty:
        raise Unavailable(model.warnings[0])  # the first variable's, on why it is not in the model
    style, observed = curve_style(asked, asked.patients), curves(asked.patients)
    if not style["whole"]:
        drawn = survival.apply(lambda curve: curve.where(curve.index <= observed[curve.name].reliable_until))
    figure = predicted_curves(drawn, style["shades"], {}, style["y_title"], style["legend_title"])
    said = ["What the model predicts if every patient were in each group in turn.", STOPPED * (not style["whole"])]
    steps = survival.reset_index().melt("years", var_name="group", value_name="predicted_survival")
    return asked.drawing([*said, *model.left_out], steps, figure, adjusted=model.variables[1:], n=model.patients)


def draw_check(scene: Scene) -> Drawing:
    model = (asked := question(scene, patients, None)).model()
    table = model.check()
    drifting = table["p"] < SIGNIFICANT
    verdicts = np.select([drifting, table["p"].isna()], ["Changes with time", "Cannot be tested"], "No clear change")
    shown = pd.DataFrame({"Variable": table["variable"], "p": table["p"].map(format_p), "The ratio": verdicts})
    said = (
        "A Cox model assumes that each hazard ratio is the same at all times. This is Grambsch and Therneau's score "
        "test of a change with time, for each variable of the full model and for all together."
    )
    about = {"model": ", ".join(model.variables), "test": "score test of a change with time (cox.zph)"}
    names = "; ".join(f"“{name}”" for name in table["variable"][drifting & (table["variable"] != WHOLE_MODEL)])
    advice = [
        f"The hazard ratio in the first years differs from that in later years for: {names}. The model's ratio still "
        "stands as an average over the whole follow-up. To see the first years alone, stop follow-up under Settings."
    ]
    return asked.drawing([said], table, about=about, notes=advice * bool(names), n=model.patients, shown=shown)


UNIVARIABLE = Panel("univariable", "Univariable Cox models", partial(draw_univariable, patients))
MULTIVARIABLE = Panel("multivariable", "Multivariable Cox model", partial(draw_multivariable, patients))
ADJUSTED = Panel("adjusted", "Adjusted curves", draw_adjusted)
CHECK = Panel("check", "Check of proportional hazards", draw_check)
UNIVARIABLE_ODDS = Panel("univariable", "Univariable logistic models", partial(draw_univariable, responders))
MULTIVARIABLE_ODDS = Panel("multivariable", "Multivariable logistic model", partial(draw_multivariable, responders))
TABLE = Panel(MODEL_TABLE, "Table of the Cox models", partial(draw_table, patients), width=12)
TABLE_OF_ODDS = Panel(MODEL_TABLE, "Table of the logistic models", partial(draw_table, responders), width=12)
