"""A yes-or-no outcome: its rates, ROC curves, and whether a treatment helps one group more than another."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ....core.analysis.outcomes.biomarker import effect, subgroups
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.logistic import Logistic, logistic
from ....core.analysis.outcomes.regression import concordance
from ....core.analysis.outcomes.response import compare_rates, response_rates, roc
from ....core.analysis.outcomes.survival import FEWEST_EVENTS
from ....core.errors import Unavailable
from ....core.figures.forest import forest, forest_table
from ....core.figures.response import rate_bars, roc_curves
from ....core.views.scene import SELECTION, Scene
from ...grouping import class_colours
from ...options import Choice, Variable
from ...panel import Drawing, Panel
from ...splitting import one_figure, one_table, one_text, split_classes, split_option, split_words
from .choices import (
    CONTROL_WORDS,
    chosen_groups,
    confounding_notes,
    cut_points,
    grouped_by,
    labelled,
    responders,
    sentences,
    split_patients,
)
from .models import question

WHISKERS = "Whiskers are 95% Wilson intervals."


def _arms(scene: Scene) -> dict[str, str]:
    """The likeliest control arm first."""
    key = ARM.value(scene)
    names = list(scene.groups(key).cat.categories) if key else []
    return {name: name for name in sorted(names, key=lambda name: not CONTROL_WORDS.search(name))}


def _other_arms(scene: Scene) -> dict[str, str]:
    return {name: name for name in _arms(scene) if name != CONTROL.value(scene)}


SCORES = Variable("response_scores", "Scores (or type a gene)", ("ror_s", "proliferation"), "numbers", multi=True)
SPLIT_BY = split_option("response_split")
ARM = Variable("response_arm", "Treatment arm", ("arm",), "classes", optional=True)
CONTROL = Choice("response_control", "Control", _arms)
TREATED = Choice("response_treated", "Compared with it", _other_arms)


def rates_drawing(
    scene: Scene, groups: pd.Series | None, by: pd.Series | None, columns: int = 2, outcome: str | None = None
) -> Drawing:
    """The rates of any categorical, by default of the chosen RESPONSE. Each class of `by` gets a figure of its own."""
    found, grouping = responders(scene, groups, outcome), grouped_by(scene, groups)
    plain = groups is None or groups.name == SELECTION
    shades, parts = class_colours(scene, found.groups if groups is None else groups), split_patients(scene, found, by)
    figures, tables, results, beside = {}, {}, {}, [] if by is None else list(found.groups.cat.categories)
    for name, part in parts.items():
        rates, test = response_rates(part), compare_rates(part)
        conditions, remark = {} if plain else scene.conditions(part.groups), "" if test.reason else test.headline
        figures[name] = rate_bars(rates, found.endpoint, "" if plain else grouping, shades, conditions, remark, beside)
        tables[name] = rates.reset_index().assign(test=test.name, p=test.p)
        results[name] = test.sentence if len(rates) > 1 else ""
    table = labelled(one_table(tables).reset_index(drop=True), {"outcome": found.endpoint, "grouped_by": grouping})
    events, patients = table["events"].sum(), table["patients"].sum()
    subtitle = sentences(
        f"{found.endpoint}{grouping and ' by '}{grouping}: {events:,} of {patients:,} patients.",
        split_words(scene, found.samples, by),
        WHISKERS,
        one_text(results),
        "" if table["p"].isna().all() else "Not adjusted." if found.strata is None else "Stratified by cohort.",
        cut_points(scene, groups),
    )
    caption = sentences(subtitle, found.exclusions, "" if plain else "Click a bar to select its group.")
    figure = one_figure(figures, columns, RATES.height)
    return Drawing(caption, patients, table, figure, notes=confounding_notes(scene, found), subtitle=subtitle)


def draw_rates(scene: Scene) -> Drawing:
    return rates_drawing(scene, chosen_groups(scene, responders), split_classes(scene, SPLIT_BY))


def draw_roc(scene: Scene) -> Drawing:
    found = responders(scene)
    scores = {}
    for key in SCORES.value(scene):
        values = scene.values(key).reindex(found.samples)
        known = values.notna().to_numpy()
        strata = None if found.strata is None else pd.factorize(found.strata[known])[0]
        scores[scene.label(key)] = values.to_numpy()[known], found.event[known], strata
    fitted = ""
    with suppress(Unavailable):  # the panels of the models give the reason
        asked = question(scene, responders)
        model = logistic(asked.patients, asked.variables, references=asked.references)
        scores["The model"] = model.risk().to_numpy(), model.design.frame["event"].to_numpy(), model.design.strata
        fitted = (
            f"The model holds {', '.join(model.variables)}; judged on its own patients, it looks better than it is."
        )

    curves, tables, notes = {}, [], []
    for label, (score, event, strata) in scores.items():
        if min(event.sum(), (~event).sum()) < FEWEST_EVENTS:
            notes.append(
                f"{label} has no curve: it needs {FEWEST_EVENTS} patients with the outcome and as many without."
            )
            continue
        area, curve = concordance(score, event, strata=strata), roc(score, event)
        curves[f"{label}: AUC {area.value:.2f} ({area.lower:.2f}–{area.upper:.2f}), n = {len(score):,}"] = curve
        areas = {"auc": area.value, "auc_lower_95": area.lower, "auc_upper_95": area.upper, "patients": len(score)}
        tables.append(labelled(curve.assign(**areas), {"outcome": found.endpoint, "score": label}))
    if not curves:
        raise Unavailable(notes[0] if notes else "Choose a score above to fill this in.")
    subtitle = sentences(
        f"{found.endpoint} by {', '.join(scores)}.",
        "The AUC says how well a high score foretells it: 0.5 is chance, and below that a low score does.",
        "Its 95% interval is in brackets.",
        "" if found.strata is None else "The AUC compares patients of the same cohort; the curves mix them.",
        fitted,
    )
    table = pd.concat(tables, ignore_index=True)
    return Drawing(subtitle, table["patients"].max(), table, roc_curves(curves), notes=notes, subtitle=subtitle)


def _arms_of(scene: Scene, found: Patients) -> pd.Series:
    if (key := ARM.value(scene)) is None:
        raise Unavailable(
            "Add a clinical file with a column for the treatment arm (arm), or choose one, to fill this in."
        )
    if (arms := scene.groups(key).reindex(found.samples)).nunique() < 2:
        raise Unavailable(f"These patients do not differ in {scene.label(key)}.")
    return arms


def draw_arms(scene: Scene) -> Drawing:
    return rates_drawing(scene, chosen_groups(scene, responders), _arms_of(scene, responders(scene)))


def draw_interaction(scene: Scene) -> Drawing:
    groups = chosen_groups(scene, responders)
    found = responders(scene, groups)
    arms = _arms_of(scene, found)
    control, treated = CONTROL.value(scene), TREATED.value(scene)
    found = found.where(arms.isin([control, treated]).to_numpy())
    is_treated = (arms == treated)[found.samples]
    overall = replace(effect(found, is_treated), level="All patients")
    if overall.note:
        raise Unavailable(f"{treated} and {control} have too few patients or responses here for an odds ratio.")
    label = grouped_by(scene, groups) or "Group"
    within = subgroups(found, is_treated, label, found.groups)
    terms, test = within.terms, within.interaction
    contrast = f"{treated} against {control}"
    figure = forest(terms, [found.endpoint], ratio=Logistic.RATIO, interactions={label: test.p}, total=overall)
    subtitle = sentences(
        f"The odds of {found.endpoint} with {contrast}, in each group. Not adjusted.",
        "The likelihood-ratio test of interaction asks whether the treatment works better in some groups than others.",
        test.sentence,
    )
    table = forest_table([*terms, overall], ratio=Logistic.RATIO).assign(interaction_p=[*[test.p] * len(terms), np.nan])
    table = labelled(table, {"outcome": found.endpoint, "comparison": contrast})
    return Drawing(subtitle, overall.patients, table, figure, subtitle=subtitle)


RATES = Panel("response-rates", "Response rates", draw_rates, (SPLIT_BY,))
ROC = Panel("roc", "ROC curves", draw_roc, (SCORES,), height=300)
ARMS = Panel("arms", "Response by treatment arm", draw_arms, (ARM,))
INTERACTION = Panel("interaction", "Interaction with treatment", draw_interaction, (CONTROL, TREATED), height=200)
