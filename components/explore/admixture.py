"""The four admixture proportions."""

from components.figures.base import COLOURS
from components.figures.histograms import histograms
from components.panel import Drawing, Panel
from core.scene import Scene

SHADES = {"p_luma": COLOURS["LumA"], "p_lumb": COLOURS["LumB"], "p_her2": COLOURS["Her2"], "p_basal": COLOURS["Basal"]}


def draw(scene: Scene) -> Drawing:
    figure = histograms(scene, SHADES, "Proportion of the tumour")
    table = scene.table[list(SHADES)].dropna()
    return Drawing(
        "How much of each subtype a tumour holds. Drag across a histogram to select.", len(table), table, figure
    )


ADMIXTURE = Panel("admixture", "Admixture", draw, width=4, height=303)
