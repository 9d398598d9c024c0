"""Kaplan-Meier curves: of any groups, on the Explore page and on the Survival page."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from subtype_explorer.analysis.pooling import COHORT
from subtype_explorer.analysis.survival import Curve, curves, log_rank
from subtype_explorer.components.figures.labels import shortened
from subtype_explorer.components.figures.survival import survival_curves
from subtype_explorer.components.grouping import class_colours
from subtype_explorer.components.options import Toggle
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.components.survival.choices import ENDPOINT, GROUPING, HORIZON, chosen_groups, patients
from subtype_explorer.scene import SELECTION, Scene

INTERVALS = Toggle("intervals", "95% intervals", True)
COMPACT_HEIGHT, FULL_HEIGHT = 262, 470
MIXED_COHORTS = "These curves and log-rank tests mix the cohorts. The Cox models can allow for their differences."


def survival_drawing(
    scene: Scene,
    groups: pd.Series | None,
    height: int = 340,
    shades: Mapping[str, str] | None = None,
    compact: bool = False,
) -> Drawing:
    """Curves, numbers at risk and the log-rank test of any categorical, for the chosen ENDPOINT and HORIZON."""
    followed = patients(scene, groups)
    fitted, test = curves(followed), log_rank(followed)
    conditions = {} if groups is None or groups.name == SELECTION else scene.conditions(groups)
    shades = shades or class_colours(scene, followed.groups if groups is None else groups.astype("category"))
    figure = survival_curves(fitted, shades, conditions, followed.endpoint, height, INTERVALS.value(scene), not compact)

    result = test.sentence if len(fitted) > 1 else ""
    if np.isfinite(test.p):  # on the figure, so that an exported one carries it
        corner = {"xref": "paper", "yref": "y", "x": 0.02, "y": 0.02, "xanchor": "left", "yanchor": "bottom"}
        figure["layout"]["annotations"].append({"text": test.headline, **corner})
    horizon = HORIZON.value(scene)
    sentences = [
        f"The share of patients without an event; {followed.event.sum():,} had one"
        + (f" within {horizon:g} years." if horizon else "."),
        "Bands are 95% intervals." if INTERVALS.value(scene) else "",
        "" if compact else "Ticks mark censored patients.",
        "Click a curve to select its group." if conditions else "",
        result if not compact or test.too_small or test.reason else "",
        _left_out(sum(followed.excluded.values())) if compact else followed.exclusions,
    ]
    notes = scene.caveats([str(followed.groups.name)])
    return Drawing(" ".join(filter(None, sentences)), len(followed.years), _steps(fitted), figure, notes=notes)


def draw_compact(scene: Scene) -> Drawing:
    groups = scene.groups(SELECTION) if scene.selected is not None else chosen_groups(scene)
    return survival_drawing(scene, groups, COMPACT_HEIGHT, compact=True)


def draw_full(scene: Scene) -> Drawing:
    groups = chosen_groups(scene)
    drawing = survival_drawing(scene, groups, FULL_HEIGHT)
    if groups is None or drawing.figure is None:
        return drawing
    key = str(groups.name)
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "right", "yanchor": "top"}
    drawing.figure["layout"]["annotations"].append({"text": shortened(scene.label(key), 40), **corner})
    if key != COHORT and COHORT in scene.table and scene.table[COHORT].nunique() > 1:
        drawing = replace(drawing, notes=[*drawing.notes, MIXED_COHORTS])
    if not scene.is_numeric(key):
        return drawing
    spans = scene.values(key).groupby(groups, observed=True).agg(["min", "max"])
    ranges = "; ".join(f"{name} is {low:.4g} to {high:.4g}" for name, low, high in spans.itertuples())
    return replace(drawing, caption=f"{drawing.caption} {scene.label(key)}: {ranges}.")


def _left_out(count: int) -> str:
    return f"Samples left out: {count:,} (see Survival)." if count else ""


def _steps(fitted: Mapping[str, Curve]) -> pd.DataFrame:
    columns = {
        name: np.concatenate([getattr(curve, name) for curve in fitted.values()])
        for name in ("years", "at_risk", "events", "censored", "survival", "lower", "upper")
    }
    return pd.DataFrame({"group": np.repeat(list(fitted), [len(curve.years) for curve in fitted.values()]), **columns})


CURVES = Panel("survival", "Survival", draw_compact, (ENDPOINT, GROUPING), width=4, height=COMPACT_HEIGHT)
KAPLAN_MEIER = Panel("curves", "Kaplan-Meier curves", draw_full, (INTERVALS,), width=7, height=FULL_HEIGHT)
