"""BCC against PAM50, the receptor groups or any other labelling."""

from subtype_explorer.analysis.agreement import cross_tab
from subtype_explorer.components.grouping import normal_tissue_remark, tumour_groups
from subtype_explorer.components.linked import crosstab
from subtype_explorer.components.options import OTHER_SCHEME, SCHEME, Variable
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.errors import Unavailable
from subtype_explorer.scene import Scene

ROWS = Variable("crosstab_rows", "Rows", (SCHEME,), "classes")
COLUMNS = Variable("crosstab_columns", "Columns", (OTHER_SCHEME, "receptor_group", "er"), "classes")


def draw(scene: Scene) -> Drawing:
    keys = ROWS.value(scene), COLUMNS.value(scene)
    rows, columns = (tumour_groups(scene, key) for key in keys)
    counts = cross_tab(rows, columns).rename_axis(scene.label(keys[0]))
    if not (n := int(counts.to_numpy().sum())):
        raise Unavailable(f"No sample here has both {scene.label(keys[0])} and {scene.label(keys[1])}.")
    reading = "Shading is the share of the row." if scene.selected is None else "Cells read selected / all."
    normal = normal_tissue_remark(scene, rows.index[rows.notna() & columns.notna()])
    figure = crosstab(scene, rows, columns, *map(scene.label, keys))
    return Drawing(f"{reading} Click a cell to select it. {normal}", n, counts, figure, notes=scene.caveats(keys))


CROSSTAB = Panel("crosstab", "Cross-tab", draw, (ROWS, COLUMNS), width=4, height=262)
