"""The genes that rise and fall with one gene."""

import numpy as np
import pandas as pd

from .base import BLUE, VERMILION, Figure, axis, figure
from .labels import row_heads


def correlation_bars(correlations: pd.Series, title: str, sets_option: str = "") -> Figure:
    """A bar for each gene, in their order. A click sets the option to the gene."""
    places = np.arange(len(correlations))
    bars = {
        "type": "bar", "orientation": "h", "x": correlations.round(3), "y": places,
        "marker": {"color": np.where(correlations > 0, VERMILION, BLUE)}, "hovertext": correlations.index,
        "hovertemplate": "%{hovertext}: %{x:.2f}<extra></extra>", "customdata": correlations.index,
        "meta": {"option": sets_option} if sets_option else {},
    }  # fmt: skip
    xaxis = axis(title, range=[-1, 1], zeroline=True, fixedrange=True)
    return figure([bars], xaxis=xaxis, yaxis=axis(**row_heads(list(correlations.index))), showlegend=False)
