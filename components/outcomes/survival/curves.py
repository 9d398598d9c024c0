"""Survival by any groups: Kaplan-Meier curves, their medians and rates, and the log-rank test of each pair."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ....core.analysis.outcomes.biomarker import between_two
from ....core.analysis.outcomes.survival import (
    FEW_AT_RISK,
    FEW_SHARE,
    FEWEST_EVENTS,
    Curve,
    FollowUp,
    curves,
    log_rank,
    pairwise_log_rank,
)
from ....core.analysis.summary.shares import has_rate
from ....core.errors import Unavailable
from ....core.figures.forest import ratio_text
from ....core.figures.labels import shortened
from ....core.figures.pairs import pair_grid
from ....core.figures.survival import has_bands, survival_curves
from ....core.views.scene import REST, Scene
from ...grouping import Part, class_colours, joined, split_classes, split_option
from ...options import Choice, Toggle
from ...panel import Drawing, Panel
from .choices import ENDPOINT, GROUPING, HORIZON, chosen_groups, patients, sentences
from .outcome import Outcome

INTERVALS = Choice(
    "intervals",
    "95% intervals",
    {"few": "Only with 1 or 2 curves", "always": "Always", "never": "Never"},
    rare=True,
)
WHOLE = Toggle("whole_curves", "Continue the curves when few patients are left", rare=True)
SPLIT_BY = split_option("survival_split")
LANDMARKS = (5, 10)  # years
PART_HEIGHT = 330  # pixels of one figure of a split
STOPPED = f"A curve ends when fewer than {FEW_AT_RISK} patients remain (in a small group, {FEW_SHARE:.0%} of them)."
Interval = tuple[float, float, float]  # a value, and the ends of its 95% interval
NO_RATE = (np.nan, np.nan, np.nan)


def survival_drawing(
    scene: Scene,
    groups: pd.Series | None,
    height: int = 340,
    shades: Mapping[str, str] | None = None,
    compact: bool = False,
    by: pd.Series | None = None,
    columns: int = 2,
    endpoint: str | None = None,
) -> Drawing:
    """Curves, numbers at risk and the log-rank test of any categorical, by default for the chosen ENDPOINT.

    Each class of `by` gets a figure of its own, in rows of `columns`.
    """
    outcome = Outcome(scene, followed := patients(scene, groups, endpoint))
    parts, split = outcome.split(by)
    fitted, tests = {name: curves(part) for name, part in parts.items()}, [*map(log_rank, parts.values())]
    reference, drawn = scene.variables.reference(str(followed.groups.name)) or REST, {}
    for (name, part), test in zip(parts.items(), tests, strict=True):
        lines, result = [] if test.reason else [test.headline], test.sentence if len(fitted[name]) > 1 else ""
        if not test.reason and (ratio := between_two(part, reference)):
            lines.append(f"{shortened(ratio.level, 16, fitted[name])}: hazard ratio {ratio_text(ratio)}")
            result += f" The hazard ratio of {ratio.level} against {ratio.variable} is {ratio_text(ratio)}."
        figure = survival_curves(
            fitted[name], height=height, censor_marks=not compact, remark=Markup("<br>").join(lines),
            beside=() if by is None else list(fitted.values()), **curve_style(outcome, part, shades),
        )  # fmt: skip
        drawn[name] = Part(figure, steps_table({group: vars(each) for group, each in fitted[name].items()}), result)

    figure, table, result = joined(drawn, columns, height)
    marks = curve_marks(
        scene, [curve for each in fitted.values() for curve in each.values()], followed.groups.nunique()
    )
    events, click = f"{table['events'].sum():,} events.", "Click a curve to select its group." * outcome.is_selectable
    untested, n = all(test.reason for test in tests), sum(len(part.years) for part in parts.values())
    drawing = outcome.drawing(
        [events, split, result, marks], table, figure, adjusted=None if untested else (), n=n,
        reading=f"Ticks mark censored patients. {click}".strip(), notes=outcome.cautions(followed.groups),
    )  # fmt: skip
    if not compact:
        return drawing
    unseen = result if untested or tests[0].too_small else ""  # the figure has the rest
    left_out = f"Samples left out: {sum(followed.excluded.values()):,} (see Outcomes)." * bool(followed.excluded)
    opening = f"{', '.join(outcome.phrases)}: {events}"
    return replace(drawing, caption=sentences(opening, outcome.meaning, marks, click, unseen, left_out))


def curve_style(outcome: Outcome[FollowUp], part: FollowUp, shades: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The arguments that all figures of curves take from the scene. `part` has the patients of this figure."""
    scene = outcome.scene
    return {
        "y_title": part.endpoint,
        "shades": shades or class_colours(scene, outcome.patients.groups),
        "conditions": scene.conditions(part.groups) if outcome.is_selectable else {},
        "legend_title": outcome.grouping * outcome.is_selectable,
        "intervals": _intervals(scene),
        "whole": WHOLE.value(scene),
    }


def _intervals(scene: Scene) -> bool | None:
    return {"always": True, "never": False}.get(INTERVALS.value(scene))


def curve_marks(scene: Scene, fitted: list[Curve], groups: int) -> str:
    """What the bands are, and why the curves stop."""
    stopped = not WHOLE.value(scene) and any(curve.reliable_until < curve.years[-1] for curve in fitted)
    return sentences("Bands are 95% intervals." * has_bands(groups, _intervals(scene)), STOPPED * stopped)


def steps_table(steps: Mapping[str, Mapping[str, np.ndarray]]) -> pd.DataFrame:
    first, sizes = next(iter(steps.values())), [len(each["years"]) for each in steps.values()]
    columns = {name: np.concatenate([each[name] for each in steps.values()]) for name in first}
    table = pd.DataFrame({"group": np.repeat(np.array(list(steps), dtype=object), sizes)} | columns)
    return table.rename(columns={"lower": "lower_95", "upper": "upper_95"}, copy=False)


def landmarks(scene: Scene) -> list[float]:
    """The years at which rates are given. Follow-up ends at the horizon, so that is then the last."""
    horizon = HORIZON.value(scene)
    return [*(years for years in LANDMARKS if years < horizon), horizon] if horizon else list(LANDMARKS)


def rates_table(outcome: Outcome[FollowUp], said: str, rows: Iterable[dict[str, Any]], n: int | None = None) -> Drawing:
    """A cell may be an Interval, which is one column on screen and three in the download."""
    numbers, shown = dict[str, pd.Series](), {}
    for heading, cells in pd.DataFrame(rows).items():
        if isinstance(cells[0], tuple):
            numbers |= {
                f"{heading}{end}": cells.str[place] for place, end in enumerate(("", ", lower 95%", ", upper 95%"))
            }
            shown[f"{heading} (95% CI)"] = cells.map(_median if heading.startswith("Median") else _rate)
        else:
            numbers[heading], shown[heading] = cells, cells if cells.dtype == object else cells.map("{:,}".format)
    dash = "A dash means that too few patients were followed that long."
    return outcome.drawing([said, dash], pd.DataFrame(numbers), n=n, shown=pd.DataFrame(shown))


def _rate(interval: Interval) -> str:
    share, lower, upper = interval
    return "–" if np.isnan(share) else f"{share:.0%}" + f" ({lower * 100:.0f}–{upper:.0%})" * bool(0 < share < 1)


def _median(interval: Interval) -> str:
    median, lower, upper = ("NR" if np.isnan(years) else f"{years:.1f}" for years in interval)
    return "NR" if median == "NR" else f"{median} ({lower}–{upper})"


def draw_compact(scene: Scene) -> Drawing:
    return survival_drawing(scene, chosen_groups(scene), CURVES.height, compact=True)


def draw_full(scene: Scene) -> Drawing:
    return survival_drawing(scene, chosen_groups(scene), KAPLAN_MEIER.height, by=split_classes(scene, SPLIT_BY))


def _split(scene: Scene) -> tuple[Outcome[FollowUp], dict[str, FollowUp], str]:
    outcome = Outcome(scene, patients(scene, chosen_groups(scene)))
    return outcome, *outcome.split(split_classes(scene, SPLIT_BY))


def draw_rates(scene: Scene) -> Drawing:
    outcome, parts, split = _split(scene)
    rows = (
        ({"Within": heading} if heading else {})
        | {"Group": name, "Patients": curve.patients, "Events": int(curve.events.sum()), "Median, years": curve.median}
        | {f"At {at:g} years": curve.rate(at) if has_rate(curve, at) else NO_RATE for at in landmarks(scene)}
        for heading, part in parts.items()
        for name, curve in curves(part).items()
    )
    said = "The median is the time by which half have had an event (NR: not reached). A rate is the share without one."
    return rates_table(outcome, sentences(split, said), rows, sum(len(part.years) for part in parts.values()))


def draw_pairs(scene: Scene) -> Drawing:
    (outcome, parts, split), drawn, untested = _split(scene), {}, []
    if len(names := list(outcome.patients.groups.cat.categories)) < 2:
        raise Unavailable("There is only one group here. Choose a grouping with two or more to compare them.")
    for heading, part in parts.items():
        if (test := log_rank(part)).reason:
            untested.append(sentences(heading and f"{heading}.", test.sentence))
        else:
            pairs = pairwise_log_rank(part).assign(test=test.name)
            drawn[heading] = Part(pair_grid(pairs, names, f"{part.endpoint}: {test.name} FDR"), pairs, "")
    if not drawn:
        raise Unavailable(sentences(*untested))
    said = (
        "Each cell gives the FDR over the pairs of its triangle, with the unadjusted p below it. Shaded cells have an "
        f"FDR under 0.05. A pair with a tiny group or under {FEWEST_EVENTS} events is too small to test."
    )
    (figure, table, _), n = joined(drawn, 1, PART_HEIGHT), sum(len(parts[heading].years) for heading in drawn)
    return outcome.drawing([split, said], table, figure, adjusted=(), notes=untested, n=n)


CURVES = Panel("survival", "Survival", draw_compact, (ENDPOINT, GROUPING), width=4, height=262)
KAPLAN_MEIER = Panel("curves", "Kaplan-Meier curves", draw_full, (INTERVALS, WHOLE), width=7, height=410)
PAIRS = Panel("pairs", "Log-rank test of each pair", draw_pairs, width=5, height=400)
RATES = Panel("rates", "Medians and rates", draw_rates, width=12)
