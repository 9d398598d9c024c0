"""The gene sets that changed most between two groups."""

import numpy as np
import pandas as pd

from ..analysis.groups.comparisons import SIGNIFICANT, p_equals
from .base import BLUE, RULE, VERMILION, Figure, axis, figure
from .labels import BARE_AXIS, shortened

ROW, FRAME = 19, 60  # pixels
NARROWEST = 460


def enrichment_bars(
    sets: pd.DataFrame, x_title: str = "Enrichment t", sides: tuple[str, str] = (VERMILION, BLUE)
) -> Figure:
    """One bar per row of `gene_set_enrichment`'s result: a colour of `sides` if higher or lower, or else pale."""
    sets = sets.sort_values("t")
    shades = np.where(sets["fdr"] >= SIGNIFICANT, RULE, np.where(sets["t"] > 0, *sides))
    rows = list(range(len(sets)))
    trace = {
        "type": "bar", "orientation": "h", "x": sets["t"].to_numpy().round(2), "y": rows,
        "marker": {"color": shades.tolist()}, "hovertemplate": "%{hovertext}<extra></extra>",
        "hovertext": [f"{name}: {p_equals(fdr, 'FDR')}" for name, fdr in sets["fdr"].items()],
    }  # fmt: skip
    names = [shortened(name, 36, sets.index) for name in sets.index]
    return figure(
        [trace],
        xaxis=axis(x_title, zeroline=True, fixedrange=True),
        yaxis=axis(tickvals=rows, ticktext=names, range=[-0.6, len(rows) - 0.4], **BARE_AXIS),
        height=ROW * len(rows) + FRAME,
        meta={"min_width": NARROWEST},
    )
