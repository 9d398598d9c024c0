"""BCC against PAM50, the receptor groups or any other labelling."""

from components.figures.counts import crosstab
from components.options import Variable
from components.panel import Drawing, Panel
from core.analysis.agreement import cross_tab
from core.errors import Unavailable
from core.scene import Scene

ROWS = Variable("crosstab_rows", "Rows", ("bcc", "pam50", "pam50_cohort"), "classes")
COLUMNS = Variable("crosstab_columns", "Columns", ("pam50", "receptor_group", "er"), "classes")


def draw(scene: Scene) -> Drawing:
    keys = ROWS.value(scene), COLUMNS.value(scene)
    rows, columns = (scene.groups(key) for key in keys)
    counts = cross_tab(rows, columns).rename_axis(scene.label(keys[0]))
    if not (n := int(counts.to_numpy().sum())):
        raise Unavailable(f"No sample here has both {scene.label(keys[0])} and {scene.label(keys[1])}.")
    caption = (
        "Cells read selected / all."
        if scene.selected is not None
        else "Shading is the share of the row. Click a cell to select it."
    )
    return Drawing(
        caption, n, counts, crosstab(scene, rows, columns, *map(scene.label, keys)), notes=scene.caveats(keys)
    )


CROSSTAB = Panel("crosstab", "Cross-tab", draw, (ROWS, COLUMNS), width=4, height=262)
