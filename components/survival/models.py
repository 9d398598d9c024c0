"""Cox models of the chosen groups and covariates: alone, together, as adjusted curves, and checked."""

from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd

from subtype_explorer.analysis.comparisons import SIGNIFICANT, fdr, format_p
from subtype_explorer.analysis.cox import Cox, Term, cox
from subtype_explorer.components.figures.base import axis, figure
from subtype_explorer.components.figures.forest import forest, forest_table
from subtype_explorer.components.grouping import class_colours
from subtype_explorer.components.options import Choice, Variable
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.components.survival.choices import GROUPING, HORIZON, chosen_groups, patients
from subtype_explorer.errors import Unavailable
from subtype_explorer.scene import REST, SELECTION, Scene

LARGEST = "@largest"
HOW_TO_READ = "A ratio above 1 means more events than in the reference class; a line that crosses 1 is not significant."


def _references(scene: Scene) -> dict[str, str]:
    groups = chosen_groups(scene)
    if groups is None:
        return {LARGEST: "The largest group"}
    levels = {level: level for level in groups.cat.categories}
    if REST in levels:
        return {REST: REST} | levels
    return levels if scene.is_numeric(str(groups.name)) else {LARGEST: "The largest group"} | levels


REFERENCE = Choice("cox_reference", "Reference group", _references)
COVARIATES = Variable("cox_covariates", "Adjust for", ("age", "stage"), multi=True)
STRATA = Variable(
    "cox_strata",
    "Stratify by",
    ("cohort",),
    "classes",
    optional=True,
    help="Each class gets its own baseline hazard. Use it for cohorts, or for a variable that fails the check.",
)


def draw_univariable(scene: Scene) -> Drawing:
    terms: list[Term] = []
    notes, largest = [], 0
    for label, values in _variables(scene).items():
        try:
            model = _fit(scene, {label: values})
        except Unavailable as reason:
            notes.append(f"{label}: {reason}")
            continue
        terms += model.terms
        notes += [warning if label in warning else f"{label}: {warning}" for warning in model.warnings]
        largest = max(largest, model.patients)
    if not terms:
        raise Unavailable(notes[0])
    caption = f"{', '.join(_outcome(scene))}. One model for each variable, on the patients who have it. {HOW_TO_READ}"
    return Drawing(
        caption, largest, forest_table(terms, with_fdr=True), forest(terms, _outcome(scene), with_fdr=True), notes=notes
    )


def draw_multivariable(scene: Scene) -> Drawing:
    variables = _variables(scene)
    if len(variables) < 2:
        raise Unavailable("Add a variable under 'Adjust for', such as age or stage, to fill this in.")
    model = _fit(scene, variables)
    sentences = [
        f"{', '.join(_outcome(scene))}.",
        "One model, so each ratio is adjusted for the other variables.",
        *model.left_out,
    ]
    return Drawing(
        " ".join(sentences),
        model.patients,
        forest_table(model.terms),
        forest(model.terms, _outcome(scene)),
        notes=model.warnings,
    )


def draw_adjusted(scene: Scene) -> Drawing:
    groups, variables = chosen_groups(scene), _variables(scene)
    if groups is None:
        raise Unavailable("Choose groups above to fill this in.")
    model, (label, *others) = _fit(scene, variables), variables
    survival = model.adjusted_curves(label)
    if survival.columns.empty:
        raise Unavailable(model.warnings[0])  # the first variable's, on why it is not in the model
    shades, conditions = class_colours(scene, groups), {} if groups.name == SELECTION else scene.conditions(groups)
    traces = [
        {
            "type": "scatter", "mode": "lines", "name": name, "x": survival.index.to_numpy().round(3),
            "y": curve.round(4), "line": {"shape": "hv", "color": shades[name], "width": 2},
            "hovertemplate": f"{escape(name)}: %{{y:.0%}} at %{{x:.1f}} years<extra></extra>",
            "meta": {"conditions": [conditions.get(name)]},
        }
        for name, curve in survival.items()
    ]  # fmt: skip
    y_axis = axis(patients(scene).endpoint, range=[0, 1.02], tickformat=".0%")
    caption = "What the model predicts if every patient were in each group in turn" + (
        f", with her own {', '.join(others)}." if others else ". Nothing is adjusted for yet."
    )
    drawn = figure(traces, xaxis=axis("Years"), yaxis=y_axis, showlegend=True)
    return Drawing(caption, model.patients, survival, drawn)


def draw_check(scene: Scene) -> Drawing:
    model = _fit(scene, _variables(scene))
    table = forest_table(model.terms).assign(p=model.proportional_hazards()).query("note == ''")
    table = table[["variable", "level", "p"]].assign(fdr=fdr(table["p"]))
    drifting = table["fdr"] < SIGNIFICANT
    shown = pd.DataFrame(
        {
            "Variable": table["variable"],
            "Class": table["level"],
            "p": table["p"].map(format_p),
            "FDR": table["fdr"].map(format_p),
            "The ratio": np.where(drifting, "Changes with time", "No clear change"),
        }
    )
    caption = (
        "A Cox model assumes that each hazard ratio is the same at all times. "
        "This tests the full model's scaled Schoenfeld residuals for a drift."
    )
    drawing = Drawing(caption, model.patients, table, shown=shown)
    if not drifting.any():
        return drawing
    names = ", ".join(table["variable"][drifting].unique())
    advice = f"The ratios of {names} are averages over time. Set a shorter horizon, or stratify by that variable."
    return replace(drawing, notes=[advice])


def _variables(scene: Scene) -> dict[str, pd.Series]:
    """The groups, then the covariates, by their labels. The stratifying variable can have no ratio of its own."""
    groups = chosen_groups(scene)
    variables = {} if groups is None else {scene.label(str(groups.name)): groups}
    for key in COVARIATES.value(scene):
        if key not in (GROUPING.value(scene), _strata(scene)):
            variables[scene.label(key)] = scene.values(key) if scene.is_numeric(key) else scene.groups(key)
    if not variables:
        raise Unavailable("Choose groups, or a variable under 'Adjust for', to fill this in.")
    return variables


def _strata(scene: Scene) -> str | None:
    key = STRATA.value(scene)
    return None if key == GROUPING.value(scene) else key


def _fit(scene: Scene, variables: dict[str, pd.Series]) -> Cox:
    grouping, strata = GROUPING.value(scene), _strata(scene)
    references = {scene.label(grouping): REFERENCE.value(scene)} if grouping else {}
    groups = variables.get(scene.label(grouping)) if grouping else None
    return cox(patients(scene, groups), variables, scene.groups(strata) if strata else None, references)


def _outcome(scene: Scene) -> list[str]:
    """What was modelled, in phrases: for the caption, and for the axis, since an exported figure has no caption."""
    strata, horizon = _strata(scene), HORIZON.value(scene)
    within = f" within {horizon:g} years" if horizon else ""
    return [patients(scene).endpoint + within, *([f"stratified by {scene.label(strata)}"] if strata else [])]


UNIVARIABLE = Panel("univariable", "Univariable Cox models", draw_univariable)
MULTIVARIABLE = Panel("multivariable", "Multivariable Cox model", draw_multivariable)
ADJUSTED = Panel("adjusted", "Adjusted curves", draw_adjusted)
CHECK = Panel("check", "Check of proportional hazards", draw_check)
