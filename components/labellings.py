"""Two labellings of the same samples against each other: every cross-tab is drawn here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.analysis.subtypes.agreement import agreement, cross_tab
from ..core.errors import Unavailable
from ..core.figures.counts import crosstab
from ..core.views.scene import Scene, these
from .linked import links
from .panel import Drawing, Fact, Pick

KAPPA = "Cohen's: agreement beyond chance. 0 is none and 1 is perfect."


def counts_table(scene: Scene, rows: pd.Series, columns: pd.Series, row_title: str, column_title: str) -> pd.DataFrame:
    """The numbers behind a cross-tab, with the names of both axes and, beside them, the selection's counts."""
    counts = cross_tab(rows, columns).add_prefix(f"{column_title}: ")
    if scene.selected is not None:
        selected = cross_tab(rows.where(scene.selected), columns).add_prefix(f"Selected, {column_title}: ")
        counts = counts.join(selected)
    return counts.rename_axis(row_title)


def cross_drawing(
    scene: Scene, rows: pd.Series, columns: pd.Series, titles: Sequence[str] = (), caption: str = ""
) -> Drawing:
    """Unless `titles` are given, the axes have the labels of the two series' names."""
    first, second = titles or [scene.label(str(each.name)) for each in (rows, columns)]
    if not (n := int((rows.notna() & columns.notna()).sum())):
        raise Unavailable(f"No sample here has both {first} and {second}.")
    reading = "Shading is the share of the row." if scene.selected is None else "Cells read selected / all."
    caption, axes = f"{caption} {reading} Click a cell to select it.".strip(), (rows, columns, first, second)
    return Drawing(caption, n, counts_table(scene, *axes), crosstab(*axes, links(scene)))


def agreement_drawing(
    scene: Scene,
    rows: pd.Series,
    columns: pd.Series,
    titles: Sequence[str] = (),
    caption: str = "",
    matched: Sequence[pd.Series] = (),
) -> Drawing:
    """A cross-tab with how far the two agree. `matched` has them under names that are equal if they mean the same."""
    drawing, (first, second) = cross_drawing(scene, rows, columns, titles, caption), matched or (rows, columns)
    found = agreement(first, second)
    if np.isnan(found.accuracy):
        return drawing
    facts = [Fact("Agreement", f"{found.accuracy:.1%}"), Fact("Kappa", f"{found.kappa:.2f}", KAPPA)]
    differs = first.notna() & second.notna() & (first.astype(object) != second.astype(object))
    picks = picks_of(differs.index[differs], "that disagree", "Discordant")
    return replace(drawing, facts=facts[:1] if np.isnan(found.kappa) else facts, picks=picks)


def picks_of(samples: pd.Index, words: str, label: str) -> list[Pick]:
    """A button that selects these samples under `label`, if there are any."""
    return [Pick(f"Select the {len(samples):,} {words}", [these(samples, label)])] if len(samples) else []
