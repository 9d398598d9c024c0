from subtype_explorer.components.explore.admixture import ADMIXTURE
from subtype_explorer.components.explore.crosstab import CROSSTAB
from subtype_explorer.components.explore.erbb2 import ERBB2
from subtype_explorer.components.explore.map import UMAP
from subtype_explorer.components.explore.samples import SAMPLES
from subtype_explorer.components.panel import Page, Section
from subtype_explorer.components.survival.curves import CURVES

PAGE = Page(
    "explore", "Explore", [Section("overview", "Overview", [UMAP, CROSSTAB, CURVES, ERBB2, ADMIXTURE, SAMPLES])]
)
