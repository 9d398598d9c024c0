"""A yes-or-no outcome: its rates, ROC curves, and whether a treatment helps one group more than another."""

from contextlib import suppress

import pandas as pd

from ....core.analysis.outcomes.regression import concordance
from ....core.analysis.outcomes.response import compare_rates, response_rates, roc
from ....core.analysis.outcomes.survival import FEWEST_EVENTS
from ....core.errors import Unavailable
from ....core.figures.response import rate_bars, roc_curves
from ....core.views.scene import Scene
from ...grouping import Part, class_colours, joined, split_classes, split_option
from ...options import Choice, Variable
from ...panel import Drawing, Panel
from .choices import chosen_groups, labelled, responders
from .marker import in_subgroups
from .models import CONTROL_WORDS, question
from .outcome import Outcome

NO_ARM = "Add a clinical file with a column for the treatment arm (arm), or choose one, to fill this in."


def _arms(scene: Scene) -> pd.Series:
    if (key := ARM.value(scene)) is None:
        raise Unavailable(NO_ARM)
    if (arms := scene.groups(key).reindex(responders(scene).samples)).nunique() < 2:
        raise Unavailable(f"These patients do not differ in {scene.label(key)}.")
    return arms


def _arm_names(scene: Scene, taken: str = "") -> dict[str, str]:
    """The likeliest control arm first."""
    names = sorted(_arms(scene).cat.categories, key=lambda name: not CONTROL_WORDS.search(name))
    return {name: name for name in names if name != taken}


SCORES = Variable("response_scores", "Scores (or type a gene)", ("ror_s", "proliferation"), "numbers", multi=True)
SPLIT_BY = split_option("response_split")
ARM = Variable("response_arm", "Treatment arm", ("arm",), "classes", optional=True)
CONTROL = Choice("response_control", "Control", _arm_names)
TREATED = Choice("response_treated", "Compared with it", lambda scene: _arm_names(scene, CONTROL.value(scene)))


def rates_drawing(
    scene: Scene, groups: pd.Series | None, by: pd.Series | None, columns: int = 2, column: str | None = None
) -> Drawing:
    """The rates of any categorical, by default of the chosen RESPONSE. Each class of `by` gets a figure of its own."""
    outcome = Outcome(scene, found := responders(scene, groups, column))
    (parts, split), shades, clicks = outcome.split(by), class_colours(scene, found.groups), outcome.is_selectable
    drawn, beside = {}, [] if by is None else list(found.groups.cat.categories)
    for name, part in parts.items():
        rates, test = response_rates(part), compare_rates(part)
        conditions, remark = scene.conditions(part.groups) if clicks else {}, "" if test.reason else test.headline
        figure = rate_bars(rates, found.endpoint, outcome.grouping * clicks, shades, conditions, remark, beside)
        drawn[name] = Part(
            figure, rates.reset_index().assign(test=test.name, p=test.p), test.sentence * (len(rates) > 1)
        )
    figure, table, result = joined(drawn, columns, RATES.height)
    n = table["patients"].sum()
    said = [f"{table['events'].sum():,} of {n:,} patients.", split, "Whiskers are 95% Wilson intervals.", result]
    return outcome.drawing(
        said, table, figure, adjusted=() if table["p"].count() else None, n=n,
        reading="Click a bar to select its group." * clicks, notes=outcome.cautions(found.groups),
    )  # fmt: skip


def draw_rates(scene: Scene) -> Drawing:
    return rates_drawing(scene, chosen_groups(scene, responders), split_classes(scene, SPLIT_BY))


def draw_arms(scene: Scene) -> Drawing:
    return rates_drawing(scene, chosen_groups(scene, responders), _arms(scene))


def draw_interaction(scene: Scene) -> Drawing:
    found, control, treated = (
        responders(scene, chosen_groups(scene, responders)),
        CONTROL.value(scene),
        TREATED.value(scene),
    )
    arms = _arms(scene).reindex(found.samples)
    outcome = Outcome(scene, found.where(arms.isin([control, treated]).to_numpy()), f"{treated} against {control}")
    return in_subgroups(outcome, (arms == treated).astype(float), [found.groups])


def draw_roc(scene: Scene) -> Drawing:
    found, fitted = responders(scene), ""
    scores = {scene.label(key): scene.values(key) for key in SCORES.value(scene)}
    with suppress(Unavailable):  # the panels of the models give the reason
        model = question(scene, responders, None).model()
        scores["The model"] = model.risk()
        fitted = (
            f"The model holds {', '.join(model.variables)}; judged on its own patients, it looks better than it is."
        )
    curves, tables, notes = {}, [], []
    for label, values in scores.items():
        own = found.where(values.reindex(found.samples).notna().to_numpy())
        score, event, n = values[own.samples], pd.Series(own.event, own.samples), len(own.event)
        if min(event.sum(), (~event).sum()) < FEWEST_EVENTS:
            notes.append(
                f"{label} has no curve: it needs {FEWEST_EVENTS} patients with the outcome, and as many without."
            )
            continue
        area, curve = concordance(score, event, strata=own.strata), roc(score, event)
        curves[f"{label}: AUC {area.value:.2f} ({area.lower:.2f}–{area.upper:.2f}), n = {n:,}"] = curve
        areas = {"auc": area.value, "auc_lower_95": area.lower, "auc_upper_95": area.upper, "patients": n}
        tables.append(labelled(curve.assign(**areas), {"score": label}))
    if not curves:
        raise Unavailable(notes[0] if notes else "Choose a score above to fill this in.")
    said = [
        "The AUC says how well a high score foretells it: 0.5 is chance, and below that a low score does.",
        "Its 95% interval is in brackets.",
        "" if found.strata is None else "The AUC compares patients of the same cohort; the curves mix them.",
        fitted,
    ]
    outcome, table = Outcome(scene, found, ", ".join(scores)), pd.concat(tables)
    return outcome.drawing(
        said, table, roc_curves(curves), about={"marker": ""}, notes=notes, n=table["patients"].max()
    )


RATES = Panel("response-rates", "Response rates", draw_rates, (SPLIT_BY,))
ROC = Panel("roc", "ROC curves", draw_roc, (SCORES,), height=300)
ARMS = Panel("arms", "Response by treatment arm", draw_arms, (ARM,))
INTERACTION = Panel("interaction", "Interaction with treatment", draw_interaction, (CONTROL, TREATED), height=200)
