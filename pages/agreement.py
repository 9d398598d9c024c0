from components.agreement import methods, normal_like, pair
from components.panel import Page, Section

PAGE = Page(
    "agreement",
    "Agreement",
    [
        Section(
            "pair",
            "Two labellings",
            [pair.CROSSTAB, pair.SANKEY, pair.MEASURES],
            (pair.REFERENCE, pair.COMPARED, pair.MERGE),
        ),
        Section(
            "methods",
            "All methods",
            [methods.CALLS, methods.PAIRS, methods.DISCORDANT],
            (methods.METHODS, methods.MERGE),
        ),
        Section(
            "normal-like",
            "Normal-like tumours",
            normal_like.PANELS,
            (normal_like.SOURCE,),
            introduction="PAM50 calls some tumours Normal-like, often because they hold much normal tissue. "
            "BCC has no such class.",
        ),
    ],
)
