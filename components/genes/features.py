"""A gene or a score by group, as boxes. A pool's values are adjusted for cohort."""

from dataclasses import dataclass, replace

import pandas as pd

from ...core.analysis.genes.profiles import within_strata
from ...core.analysis.groups.comparisons import kruskal_wallis
from ...core.errors import Unavailable
from ...core.figures.points import boxes
from ...core.pool import Adjustment
from ...core.views.scene import GENE, Scene
from ...core.views.wording import sentences
from ..linked import links
from ..panel import Drawing
from .choices import counted, group_notes, left_out

ABOVE_RIGHT = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "right", "yanchor": "bottom"}
BOXES = "Boxes show the median and quartiles; lasso points to select them."


@dataclass(frozen=True)
class Feature:
    """One number per sample."""

    values: pd.Series
    title: str  # with the units
    description: str = ""
    gene: str = ""  # if it is one gene, and not a score of many

    def within(self, scene: Scene, groups: pd.Series) -> tuple[pd.Series, pd.Series, Adjustment]:
        """The known values, their groups, and how to compare them if the cohort is a pool."""
        values = self.values[groups.index].dropna()
        if values.empty:
            raise Unavailable("These samples' expression file has too few of the genes for this.")
        known = groups[values.index].cat.remove_unused_categories()
        return values, known, scene.dataset.adjustment(known, [self.gene] if self.gene else [], not self.gene)


def feature_of(scene: Scene, key: str) -> Feature:
    gene = key.removeprefix(GENE) * key.startswith(GENE)
    return Feature(scene.values(key), scene.label_with_units(key), scene.meaning(key), gene)


def box_drawing(
    scene: Scene, feature: Feature, groups: pd.Series, test: bool = True, shades: dict[str, str] | None = None
) -> Drawing:
    values, known, adjustment = feature.within(scene, groups)
    title, shown, said, by = feature.title, values, [feature.description, BOXES], scene.label(str(groups.name))
    if adjustment.strata is not None:
        title = f"{title}, adjusted for cohort"
        shown = within_strata(values.to_frame(), known, adjustment.strata).squeeze(axis=1)
    linked = replace(links(scene), colours=lambda _: shades) if shades else links(scene)
    drawn = boxes(shown, known, title, linked, margin={"t": 22})
    if test and len(known.cat.categories) > 1:
        outcome = kruskal_wallis(values, known, adjustment.strata)
        said += [counted(scene, known), outcome.sentence]
        drawn["layout"]["annotations"] = [] if outcome.reason else [{"text": outcome.headline, **ABOVE_RIGHT}]
    table = pd.DataFrame({by: known, feature.title: values} | {title: shown}).rename_axis("sample")
    notes = group_notes(scene, str(groups.name)) + left_out(scene, groups.index, known.index, "the genes for this")
    subtitle = f"{feature.gene or feature.title} by {by}"
    return Drawing(sentences(*said, adjustment.note), len(table), table, drawn, notes=notes, subtitle=subtitle)
