"""The linked panels beside the map: a cross-tab, ERBB2, admixture and the sample table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.analysis.subtypes import her2
from ...core.errors import Unavailable
from ...core.figures.base import COLOURS, line_at
from ...core.views.scene import Scene
from ..labellings import cross_drawing
from ..linked import histograms
from ..options import OTHER_SCHEME, SCHEME, Variable
from ..panel import Drawing, Panel
from ..subtypes.her2.standards import in_tpm, levels_drawing

SHADES = {"p_luma": COLOURS["LumA"], "p_lumb": COLOURS["LumB"], "p_her2": COLOURS["Her2"], "p_basal": COLOURS["Basal"]}
ALWAYS_LISTED = ("receptor_group", "erbb2_band", "ror", "ror_group", "age", "stage", "flags")

ROWS = Variable("crosstab_rows", "Rows", (SCHEME,), "classes")
COLUMNS = Variable("crosstab_columns", "Columns", (OTHER_SCHEME, "receptor_group", "er"), "classes")
BY = Variable("erbb2_by", "By", (SCHEME,), "classes")
MORE = Variable("table_columns", "More columns", multi=True)


def draw_crosstab(scene: Scene) -> Drawing:
    keys = ROWS.value(scene), COLUMNS.value(scene)
    return replace(cross_drawing(scene, scene.groups(keys[0]), scene.groups(keys[1])), notes=scene.caveats(keys))


def draw_erbb2(scene: Scene) -> Drawing:
    receptor = her2.ERBB2
    if in_tpm(scene, receptor):
        lines = [line_at("y", cutoff, f"{cutoff:g}") for cutoff in receptor.published]
        caption = "The lines part the Low, Medium and High RNA bands, which are not IHC scores."
    else:
        lines, caption = [], "The cut-offs at 6 and 8.5 hold for TPM only, so they are not drawn for these data."
    return levels_drawing(scene, receptor, scene.groups(BY.value(scene)), lines, caption)


def draw_admixture(scene: Scene) -> Drawing:
    try:
        figure = histograms(scene, SHADES, "Proportion")
    except Unavailable as reason:
        raise Unavailable(f"{reason} Subtypes, under Admixture, shows what these genes allow.") from None
    table = scene.table[list(SHADES)].dropna()
    return Drawing("Resemblance to each subtype; ↑ counts a cut bar. Drag across to select.", len(table), table, figure)


def draw_samples(scene: Scene) -> Drawing:
    keys = [*MORE.value(scene), scene.scheme, f"{scene.scheme}_confidence", *scene.schemes[:2], *ALWAYS_LISTED]
    listed = {key: scene.all_values(key)[scene.shown] for key in keys if scene.has(key)}
    shown = pd.DataFrame({scene.label(key): values for key, values in listed.items()}, scene.table.index)
    table = scene.table.copy(deep=False) if scene.selected is None else scene.table.take(np.flatnonzero(scene.selected))
    for key, values in listed.items():
        own_rows = values.reindex(table.index)  # or an empty table would take its rows from the values
        if key not in table:
            table[key] = own_rows
        elif table[key].count() < own_rows.count():  # setting a column copies many others
            table[key] = table[key].fillna(own_rows)
    if len((own := scene.own_columns().drop(columns=shown.columns, errors="ignore")).columns):
        table = table.join(own)
    caption = "Lists the selection, if there is one. Filter a column to select. CSV has every column."
    return Drawing(caption, len(table), table, shown=shown.rename_axis("Sample").reset_index(allow_duplicates=True))


CROSSTAB = Panel("crosstab", "Cross-tab", draw_crosstab, (ROWS, COLUMNS), width=4, height=262)
ERBB2 = Panel("erbb2", "ERBB2 by subtype", draw_erbb2, (BY,), width=4, height=242)
ADMIXTURE = Panel("admixture", "Admixture", draw_admixture, width=4, height=295)
SAMPLES = Panel("samples", "Samples", draw_samples, (MORE,), width=4, height=242, grid=True)
