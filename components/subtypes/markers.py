"""Predicted markers against pathology, and grade 2 split by predicted grade."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from ...core.analysis.groups.comparisons import SMALLEST_GROUP
from ...core.analysis.outcomes import risk
from ...core.analysis.subtypes.agreement import agreement
from ...core.errors import Unavailable
from ...core.figures.base import BLUE, MUTED, ORANGE, SKY, VERMILION
from ...core.methods.markers import MARKERS
from ...core.views.once import once_per_scene
from ...core.views.scene import Scene
from ..labellings import agreement_drawing
from ..options import Choice, Toggle
from ..outcomes.risk.choices import predictor
from ..outcomes.survival.choices import ENDPOINT, HORIZON
from ..outcomes.survival.curves import survival_drawing
from ..panel import Drawing, Panel
from .agreement.pair import RATES, RATES_READ, measures_of, written_table

NAMES = {key: marker.label[0].upper() + marker.label[1:] for key, marker in MARKERS.items()}
GRADE_SHADES = dict(zip(risk.GRADE_SPLIT, (BLUE, SKY, MUTED, ORANGE, VERMILION), strict=True))

MARKER = Choice(
    "risk_marker",
    "Marker",
    lambda scene: {key: name for key, name in NAMES.items() if scene.has(key)},
    lacking="Add a clinical file with a column for ER, PR, HER2, Ki67 or grade.",
)
OUTER_GRADES = Toggle("outer_grades", "Show grades 1 and 3", rare=True)


@once_per_scene
def _paired(scene: Scene, key: str) -> risk.Paired:
    predicted = predictor(scene).markers + key
    return risk.pair_up(scene.table, scene.values(key), scene.values(predicted), scene.column(predicted).levels)


def draw_summary(scene: Scene) -> Drawing:
    rows, notes, samples = [], [], set()
    for key, marker in MARKERS.items():
        with suppress(Unavailable):
            paired, highest = _paired(scene, key), marker.classes[-1]
            found = agreement(paired.reported, paired.predicted)
            rates = found.by_class.reindex([highest]).iloc[0][list(RATES)].rename(RATES)
            overall = measures_of(found, ordered=len(marker.classes) > 2)
            rows.append({"Marker": NAMES[key], "n": found.n, **overall, "Class": highest, **rates})
            notes += _scarcity_notes(key, paired)
            samples.update(paired.reported.index)
    if not rows:
        raise Unavailable("This needs predicted markers and a clinical file with ER, PR, HER2, Ki67 or grade.")
    table = pd.DataFrame(rows).drop(columns=["Cramér's V", "Adjusted Rand"])
    caption = (
        f"The prediction is judged against pathology, in one sample per patient, without equivocal reports. "
        f"{RATES_READ} On a cohort that the models were trained on (see Methods) these figures flatter them."
    )
    return Drawing(caption, len(samples), table, shown=written_table(table), notes=notes)


def _scarcity_notes(key: str, paired: risk.Paired) -> list[str]:
    counts = paired.reported.value_counts(sort=False)
    scarce = " and ".join(f"{count} as {name}" for name, count in counts[counts < SMALLEST_GROUP].items())
    return [f"{NAMES[key]}: pathology reports {scarce}, too few to judge the prediction by."] if scarce else []


def draw_confusion(scene: Scene) -> Drawing:
    key = MARKER.value(scene)
    paired, titles = _paired(scene, key), (f"{NAMES[key]} by pathology", "Predicted from RNA")
    drawing = agreement_drawing(scene, paired.reported, paired.predicted, titles, "One sample per patient.")
    return replace(drawing, notes=_scarcity_notes(key, paired))


def draw_grade_survival(scene: Scene) -> Drawing:
    split = risk.split_grade_2(_paired(scene, "grade")).rename("Grade, split by RNA")
    if not OUTER_GRADES.value(scene):
        split = split[~split.isin(["1", "3"])].cat.remove_unused_categories()
    drawing = survival_drawing(scene.only(split.index), split, GRADE_SURVIVAL.height, GRADE_SHADES)
    return drawing.led_by("Grade by pathology, with grade 2 split by the RNA.")


SUMMARY = Panel("summary", "Predicted markers against pathology", draw_summary, width=12)
CONFUSION = Panel("confusion", "Pathology and prediction", draw_confusion, width=5, height=380)
GRADE_SURVIVAL = Panel(
    "grade-survival",
    "Survival within grade 2",
    draw_grade_survival,
    (ENDPOINT, HORIZON, OUTER_GRADES),
    width=7,
    height=420,
    when=lambda scene: scene.has("grade"),
)
