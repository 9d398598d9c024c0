"""ERBB2 by subtype, against the BCC paper's cut-offs."""

import pandas as pd

from subtype_explorer.cohort import Scale
from subtype_explorer.components.grouping import normal_tissue_remark, tumour_groups
from subtype_explorer.components.linked import boxes
from subtype_explorer.components.options import SCHEME, Variable
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.figures.base import line_at
from subtype_explorer.methods.cutoffs import ERBB2_HIGH, ERBB2_MEDIUM
from subtype_explorer.scene import GENE, Scene

BY = Variable("erbb2_by", "By", (SCHEME,), "classes")


def draw(scene: Scene) -> Drawing:
    groups, scale = tumour_groups(scene, BY.value(scene)), scene.dataset.cohort.scale
    if scene.has("erbb2_log2tpm"):
        values = scene.values("erbb2_log2tpm")
        units = scale if scale.is_tpm else Scale.TPM
        lines = [line_at("y", cutoff, f"{cutoff:g}") for cutoff in (ERBB2_MEDIUM, ERBB2_HIGH)]
        caption = "The lines part the Low, Medium and High RNA bands, which are not IHC scores."
    else:
        values, units, lines = scene.values(GENE + "ERBB2"), scale, []
        caption = "The cut-offs at 6 and 8.5 hold for TPM only, so they are not drawn for these data."
    table = pd.concat([groups, values], axis=1).dropna()
    caption += f" {normal_tissue_remark(scene, table.index)}"
    return Drawing(caption, len(table), table, boxes(scene, values, groups, str(units), shapes=lines))


ERBB2 = Panel("erbb2", "ERBB2 by subtype", draw, (BY,), width=4, height=250)
