"""A receptor's RNA against pathology and the subtypes, with cut-offs that can be dragged."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from ....core.analysis.subtypes.her2 import ERBB2, ESR1, Detection, Receptor, detection
from ....core.errors import Unavailable
from ....core.figures.base import line_at
from ....core.views.scene import GENE, Scene
from ...labellings import cross_drawing
from ...options import Choice, Number
from ...panel import Drawing, Fact, Panel, Section
from ...sharing.descriptions import choices
from .standards import in_tpm, levels, levels_drawing, standard, standards, without_tpm

RECEPTOR = Choice("cutoffs_of", "Gene", {"erbb2": "ERBB2, for HER2", "esr1": "ESR1, for ER"})
RESET = "Type a value or drag the line. An empty box puts it back."
RATES_READ = (
    "Sensitivity is the share of the sought tumours that fall in the band; specificity, the share of the others that "
    "do not."
)
RECEPTORS = {"erbb2": ERBB2, "esr1": ESR1}


def _receptor(scene: Scene) -> Receptor:
    return RECEPTORS[RECEPTOR.value(scene)]


def _showing(key: str) -> Callable[[Scene], bool]:
    return lambda scene: RECEPTOR.value(scene) == key


def _start(receptor: Receptor, place: int, scene: Scene) -> float:
    """Where a cut-off starts depends on the cohort's units."""
    if not scene.has(GENE + receptor.gene):
        return receptor.published[place]
    return receptor.starting_cutoffs(levels(scene.whole, receptor), in_tpm(scene, receptor))[place]


def _standards(scene: Scene) -> dict[str, pd.Series]:
    return standards(scene, [question.standard for question in _receptor(scene).questions])


def _labels(scene: Scene) -> dict[str, str]:
    return {key: scene.label(key) for key in _standards(scene)}


AGAINST = {key: Choice(f"{key}_against", "Against", _labels, when=_showing(key)) for key in RECEPTORS}
CUTOFFS = [
    Number(
        f"{key}_cutoff_{place}", name, partial(_start, RECEPTORS[key], place), -50, 50, help=RESET, when=_showing(key)
    )
    for key, place, name in (("erbb2", 0, "Medium from"), ("erbb2", 1, "High above"), ("esr1", 0, "High from"))
]


def _cutoffs(scene: Scene) -> dict[Number, float]:
    return {line: line.value(scene) for line in CUTOFFS if line.when(scene)}


def _band(scene: Scene) -> pd.Series:
    return _receptor(scene).cut(levels(scene, _receptor(scene)), list(_cutoffs(scene).values()))


def _standard(scene: Scene) -> pd.Series:
    return standard(scene, AGAINST[RECEPTOR.value(scene)].value(scene))


def draw_levels(scene: Scene) -> Drawing:
    lines = [line_at("y", value, f"{line.label} {value:g}", line) for line, value in _cutoffs(scene).items()]
    caption = "One point per sample. Drag a dashed line to move its cut-off; the results table is not changed."
    drawing = levels_drawing(scene, _receptor(scene), _standard(scene), lines, caption)
    if drawing.figure:
        drawing.figure["layout"]["xaxis"]["title"] = {"text": AGAINST[RECEPTOR.value(scene)].in_words(scene)}
    return replace(drawing, notes=[*_notes(scene), *drawing.notes])


def _notes(scene: Scene) -> list[str]:
    receptor, cutoffs = _receptor(scene), tuple(_cutoffs(scene).values())
    published = " and ".join(f"{cutoff:g}" for cutoff in receptor.published)
    if crossed := receptor.why_crossed(cutoffs):
        return [crossed]
    if not in_tpm(scene, receptor):
        return [
            f"These data are not TPM, so what was published ({published}) does not apply. The lines only start at "
            "centiles of this cohort, and the bands are yours to set."
        ]
    moved = f"Moved from what was published ({published}). Empty a cut-off's box to put it back."
    return [] if cutoffs == receptor.published else [moved]


def _rates(found: Detection) -> dict[str, str]:
    counts = {"Sensitivity": (found.true_positives, found.positives)}
    counts["Specificity"] = found.true_negatives, found.negatives
    return {
        name: f"{count / total:.0%} ({count:,} of {total:,})" if total else "No such tumour"
        for name, (count, total) in counts.items()
    }


def draw_bands(scene: Scene) -> Drawing:
    receptor, classes, band = _receptor(scene), _standard(scene), _band(scene)
    question = next(each for each in receptor.questions if each.standard == classes.name)
    asked = f"{' or '.join(question.bands)} RNA as a test for: {question.target}."
    drawing = cross_drawing(scene, classes, band, (scene.label(question.standard), f"{band.name} band"), asked)
    facts = [Fact(name, value, RATES_READ) for name, value in _rates(detection(question, band, classes)).items()]
    return replace(drawing, facts=facts, notes=without_tpm(scene, receptor))


def draw_accuracy(scene: Scene) -> Drawing:
    receptor, band, known = _receptor(scene), _band(scene), _standards(scene)
    found = [detection(each, band, known[each.standard]) for each in receptor.questions if each.standard in known]
    if not found:
        raise Unavailable("Add a clinical file with the pathologist's results for this receptor to fill this in.")
    shown = pd.DataFrame(
        {"To find": each.question.target, f"{band.name} band": " or ".join(each.question.bands), **_rates(each)}
        for each in found
    )
    numbers = ("sensitivity", "true_positives", "positives", "specificity", "true_negatives", "negatives")
    table = shown.iloc[:, :2].assign(**{line.label: value for line, value in _cutoffs(scene).items()})
    table = table.assign(**{name: [getattr(each, name) for each in found] for name in numbers})
    caption = f"{RATES_READ} Equivocal results are left out. A cut-off tuned here will do less well elsewhere."
    n, subtitle = max(each.positives + each.negatives for each in found), choices([RECEPTOR, *CUTOFFS], scene)
    return Drawing(caption, n, table, shown=shown, notes=without_tpm(scene, receptor), subtitle=subtitle)


SECTION = Section(
    "cutoffs",
    "ERBB2 and ESR1",
    [
        Panel("levels", "RNA level", draw_levels, width=7, height=400),
        Panel("bands", "Bands at these cut-offs", draw_bands, width=5, height=340),
        Panel("accuracy", "Sensitivity and specificity", draw_accuracy, width=12),
    ],
    (RECEPTOR, *AGAINST.values(), *CUTOFFS),
    introduction="How well does a receptor's RNA stand in for its pathology? The RNA bands are not IHC scores.",
    needs=lambda scene: scene.values(GENE + ("ERBB2" if scene.has(GENE + "ERBB2") else "ESR1")),
)
