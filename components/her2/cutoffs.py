"""A receptor's RNA against pathology and the subtypes, with cut-offs that can be dragged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from subtype_explorer.analysis.agreement import cross_tab
from subtype_explorer.analysis.her2 import Detection, Receptor, detection, standard, standards
from subtype_explorer.analysis.pooling import is_pooled
from subtype_explorer.cohort import Scale
from subtype_explorer.components.grouping import normal_tissue_remark
from subtype_explorer.components.linked import boxes, crosstab
from subtype_explorer.components.options import Choice, Number
from subtype_explorer.components.panel import Drawing, Fact, Panel, Section
from subtype_explorer.errors import Unavailable
from subtype_explorer.figures.base import line_at
from subtype_explorer.scene import Scene

RESET = "Type a value or drag the line. An empty box puts it back."


@dataclass(frozen=True)
class Cutoff(Number):
    """One of a receptor's cut-offs. Where it starts depends on the cohort's units."""

    receptor: Receptor | None = None
    place: int = 0

    def value(self, scene: Scene) -> float:
        chosen = super().value(scene)
        return self.receptor.starting_cutoffs(scene)[self.place] if chosen is None and self.receptor else chosen


class CutoffPanels:
    """The section of one receptor: its three panels read the same cut-offs and the same standard."""

    def __init__(self, receptor: Receptor, labels: tuple[str, ...]) -> None:
        self.receptor, self.key = receptor, receptor.gene.lower()
        self.cutoffs = [
            Cutoff(f"{self.key}_cutoff_{place}", label, None, -50, 50, "any", receptor, place, help=RESET)
            for place, label in enumerate(labels)
        ]
        self.against = Choice(f"{self.key}_against", "Against", self._choices)

    def section(self, title: str, introduction: str) -> Section:
        panels = [
            Panel("levels", f"{self.receptor.gene} RNA", self.levels, width=7, height=400),
            Panel("bands", "Bands at these cut-offs", self.bands, width=5, height=340),
            Panel("accuracy", "Sensitivity and specificity at these cut-offs", self.accuracy, width=12),
        ]
        return Section(self.key, title, panels, (self.against, *self.cutoffs), introduction=introduction)

    def levels(self, scene: Scene) -> Drawing:
        values, classes = scene.values(self.receptor.key(scene)), standard(scene, self.against.value(scene))
        table = pd.concat([classes, values], axis=1).dropna()
        lines = [line_at("y", cutoff.value(scene), f"{cutoff.value(scene):g}", cutoff) for cutoff in self.cutoffs]
        scale = scene.dataset.cohort.scale
        units = Scale.TPM if values.name == self.receptor.column and not scale.is_tpm else scale
        figure = boxes(scene, values, classes, f"{self.receptor.gene}, {units}", shapes=lines)
        span = np.array([*values.agg(["min", "max"]), *(line["y0"] for line in lines)])
        figure["layout"]["yaxis"]["range"] = [span.min() - 0.5, span.max() + 0.5]  # leaves room to grab a line
        figure["layout"]["xaxis"]["title"] = {"text": scene.label(str(classes.name))}
        caption = "One point per sample. Drag a dashed line to move its cut-off; the results table is not changed."
        caption = f"{caption} {normal_tissue_remark(scene, table.index)}".strip()
        return Drawing(caption, len(table), table, figure, notes=self._notes(scene) + self._without_tpm(scene, classes))

    def bands(self, scene: Scene) -> Drawing:
        key, band = self.against.value(scene), self._band(scene)
        classes = standard(scene, key)
        counts = cross_tab(classes, band)
        first = next(found for found in self._detections(scene) if found.question.standard == key)
        asked = f"{' or '.join(first.question.bands)} RNA as a test for: {first.question.target}."
        facts = [
            Fact("Sensitivity", _fraction(first.true_positives, first.positives), "The share of those that it finds."),
            Fact("Specificity", _fraction(first.true_negatives, first.negatives), "The share of the rest left out."),
        ]
        figure = crosstab(scene, classes, band, scene.label(key), f"{self.receptor.gene} RNA band")
        return Drawing(f"{asked} Click a cell to select it.", int(counts.to_numpy().sum()), counts, figure, facts)

    def accuracy(self, scene: Scene) -> Drawing:
        detections = self._detections(scene)
        if not detections:
            raise Unavailable(self.against.nothing_to_choose())
        asked = pd.DataFrame(
            [(found.question.target, " or ".join(found.question.bands)) for found in detections],
            columns=["To find", f"{self.receptor.gene} RNA band"],
        )
        shown = asked.assign(
            Sensitivity=[_fraction(found.true_positives, found.positives) for found in detections],
            Specificity=[_fraction(found.true_negatives, found.negatives) for found in detections],
        )
        numbers = ("sensitivity", "positives", "specificity", "negatives")
        table = asked.assign(**{name: [getattr(found, name) for found in detections] for name in numbers})
        caption = (
            "Sensitivity is the share of the sought tumours that fall in the band; specificity, the share of the "
            "others that do not. Equivocal results are left out. A cut-off tuned here will do less well elsewhere."
        )
        return Drawing(caption, max(found.positives + found.negatives for found in detections), table, shown=shown)

    def _standards(self, scene: Scene) -> dict[str, pd.Series]:
        return standards(scene, [question.standard for question in self.receptor.questions])

    def _choices(self, scene: Scene) -> dict[str, str]:
        return {key: scene.label(key) for key in self._standards(scene)}

    def _band(self, scene: Scene) -> pd.Series:
        return self.receptor.cut(scene.values(self.receptor.key(scene)), [line.value(scene) for line in self.cutoffs])

    def _detections(self, scene: Scene) -> list[Detection]:
        band, known = self._band(scene), self._standards(scene)
        asked = (question for question in self.receptor.questions if question.standard in known)
        return [detection(question, band, known[question.standard]) for question in asked]

    def _notes(self, scene: Scene) -> list[str]:
        published = " and ".join(f"{cutoff:g}" for cutoff in self.receptor.published)
        if self.receptor.key(scene) != self.receptor.column:
            return [
                f"These data are not TPM, so what was published ({published}) does not apply. The lines only start at "
                "centiles of this cohort, and the bands are yours to set."
            ]
        if tuple(cutoff.value(scene) for cutoff in self.cutoffs) != self.receptor.published:
            return [f"Moved from what was published ({published}). Empty a cut-off's box to put it back."]
        return []

    def _without_tpm(self, scene: Scene, classes: pd.Series) -> list[str]:
        """In a pool of RNA-seq and arrays, only the RNA-seq can be drawn."""
        key = self.receptor.key(scene)
        if key != self.receptor.column or not is_pooled(scene.dataset):
            return []
        count = int((classes.notna() & scene.values(key).isna()).sum())
        return [f"Left out, for want of {self.receptor.gene} in TPM: {count:,} of the samples."] if count else []


def _fraction(count: int, total: int) -> str:
    return f"{count / total:.0%} ({count:,} of {total:,})" if total else "No such tumour"
