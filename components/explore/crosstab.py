"""The cohort's subtypes against the other scheme's, the receptor groups or any other labelling."""

from subtype_explorer.components.downloads import counts_table
from subtype_explorer.components.linked import crosstab
from subtype_explorer.components.options import OTHER_SCHEME, SCHEME, Variable
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.errors import Unavailable
from subtype_explorer.scene import Scene

ROWS = Variable("crosstab_rows", "Rows", (SCHEME,), "classes")
COLUMNS = Variable("crosstab_columns", "Columns", (OTHER_SCHEME, "receptor_group", "er"), "classes")


def draw(scene: Scene) -> Drawing:
    keys = ROWS.value(scene), COLUMNS.value(scene)
    rows, columns = map(scene.groups, keys)
    if not (n := int((rows.notna() & columns.notna()).sum())):
        raise Unavailable(f"No sample here has both {scene.label(keys[0])} and {scene.label(keys[1])}.")
    reading = "Shading is the share of the row." if scene.selected is None else "Cells read selected / all."
    axes = rows, columns, scene.label(keys[0]), scene.label(keys[1])
    caption = f"{reading} Click a cell to select it."
    return Drawing(caption, n, counts_table(scene, *axes), crosstab(scene, *axes), notes=scene.caveats(keys))


CROSSTAB = Panel("crosstab", "Cross-tab", draw, (ROWS, COLUMNS), width=4, height=262)
