from subtype_explorer.components.grouping import SPLIT
from subtype_explorer.components.panel import Page, Section
from subtype_explorer.components.portraits import alterations, differential, features, heatmap
from subtype_explorer.components.portraits.choices import BY, GMT

PAGE = Page(
    "genes",
    "Genes",
    [
        Section("heatmap", "Heatmap", [heatmap.HEATMAP], (BY, SPLIT, heatmap.GENES, heatmap.PASTED, heatmap.STRIPS)),
        Section("genes", "Genes", features.GENES.panels(), (BY, SPLIT)),
        Section("signatures", "Signatures", features.SIGNATURE_SETS.panels(), (BY, SPLIT, GMT)),
        Section("pathways", "Pathways", features.PATHWAYS.panels(), (BY, SPLIT)),
        Section(
            "differential",
            "Differential expression",
            [differential.VOLCANO, differential.ONE_GENE, differential.TOP],
            (differential.BY, SPLIT, differential.FIRST, differential.SECOND, differential.LEAST_CHANGE),
        ),
        Section(
            "alterations",
            "Mutations and copy number",
            [alterations.ONCOPRINT, alterations.FREQUENCIES, alterations.ENRICHMENT, alterations.HOTSPOTS],
            (BY, SPLIT, alterations.GENES, alterations.PASTED),
        ),
    ],
)
