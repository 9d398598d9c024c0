from ..components.explore import plot
from ..components.explore.map import UMAP
from ..components.explore.overview import ADMIXTURE, CROSSTAB, ERBB2, SAMPLES
from ..components.outcomes.survival.curves import CURVES
from ..components.panel import Page, Section

PAGE = Page(
    "explore",
    "Explore",
    [Section("overview", "Overview", [UMAP, CROSSTAB, CURVES, ERBB2, ADMIXTURE, SAMPLES]), plot.SECTION],
)
