"""A shaded table with a line for each row, such as features by groups."""

from typing import Any

import pandas as pd

from ..analysis.groups.comparisons import format_p
from .base import Figure, axis, figure
from .labels import column_heads, row_heads, shortened

ROW, HEAD, LINE = 22, 56, 15  # pixels


def by_group(
    values: pd.DataFrame, sizes: pd.Series | None = None, fdr: pd.Series | None = None, **cells: Any
) -> Figure:
    """`sizes` counts each group. `fdr` adds a column on the right. `cells` completes the heatmap trace."""
    trace = {
        "type": "heatmap", "z": values.to_numpy().round(3), "showscale": False, "xgap": 2, "ygap": 2,
        "textfont": {"size": 11}, **cells,
    }  # fmt: skip
    annotations = []
    if fdr is not None:
        right = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 8}
        annotations = [{"text": format_p(value), "y": row, **right} for row, value in enumerate(fdr)]
        annotations.append({"text": "FDR", "yref": "paper", "y": 1, "yanchor": "bottom", **right})
    heads = column_heads(list(values.columns), () if sizes is None else [int(sizes[name]) for name in values.columns])
    names = [shortened(name, 42, values.index) for name in values.index]
    lines = max((head.count("<br>") + 1 for head in heads["ticktext"]), default=1)
    return figure(
        [trace],
        xaxis=axis(side="top", **heads),
        yaxis=axis(**row_heads(names)),
        annotations=annotations,
        height=ROW * len(names) + (2 * HEAD if heads["tickangle"] else max(HEAD, LINE * (lines + 1))),
        margin={"r": 8 if fdr is None else 70, "t": 28, "b": 6},
    )
