"""The cohort's subtypes against the other scheme's, the receptor groups or any other labelling."""

from dataclasses import replace

from ...core.views.scene import Scene
from ..labellings import cross_drawing
from ..options import OTHER_SCHEME, SCHEME, Variable
from ..panel import Drawing, Panel

ROWS = Variable("crosstab_rows", "Rows", (SCHEME,), "classes")
COLUMNS = Variable("crosstab_columns", "Columns", (OTHER_SCHEME, "receptor_group", "er"), "classes")


def draw(scene: Scene) -> Drawing:
    keys = ROWS.value(scene), COLUMNS.value(scene)
    return replace(cross_drawing(scene, scene.groups(keys[0]), scene.groups(keys[1])), notes=scene.caveats(keys))


CROSSTAB = Panel("crosstab", "Cross-tab", draw, (ROWS, COLUMNS), width=4, height=262)
