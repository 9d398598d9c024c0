"""The sample table."""

from subtype_explorer.components.options import Variable
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.scene import Scene

ALWAYS = ("bcc", "bcc_confidence", "pam50", "receptor_group", "erbb2_band", "ror", "ror_group", "age", "stage")
MORE = Variable("table_columns", "More columns", multi=True)


def draw(scene: Scene) -> Drawing:
    keys = [key for key in dict.fromkeys([*MORE.value(scene), *ALWAYS, "flags"]) if scene.has(key)]
    shown = scene.table[[]].assign(**{scene.label(key): scene.all_values(key) for key in keys})
    table = scene.table if scene.selected is None else scene.table[scene.selected]
    caption = "Lists the selection, if there is one. Filter a column to select. CSV has every column."
    return Drawing(caption, len(shown), table, shown=shown.rename_axis("Sample").reset_index(allow_duplicates=True))


SAMPLES = Panel("samples", "Samples", draw, (MORE,), width=4, height=250, grid=True)
