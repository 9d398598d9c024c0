from components.her2 import meanings, portrait
from components.her2.cutoffs import CutoffPanels
from components.panel import Page
from core.analysis.her2 import ERBB2, ESR1

PAGE = Page(
    "her2",
    "HER2",
    [
        CutoffPanels(ERBB2, ("Medium from", "High above")).section(
            "ERBB2 cut-offs", "ERBB2 is the gene for HER2. Its RNA bands are not IHC scores: see here how they compare."
        ),
        CutoffPanels(ESR1, ("High from",)).section("ESR1 cut-off", "ESR1 is the gene for the oestrogen receptor (ER)."),
        meanings.SECTION,
        portrait.SECTION,
    ],
)
