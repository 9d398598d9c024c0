"""A triangle with one cell for each pair of groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis.groups.comparisons import SIGNIFICANT, format_p, p_equals
from .base import FAINT, Figure, axis, figure
from .labels import BARE_AXIS, column_heads, shortened

SHADES = [[0, FAINT], [1, "#9fcfde"]]
MOST_WRITTEN = 8  # with more groups the cells are too small for text, and the numbers show on hover
NAMES, NARROWEST = 150, 22  # pixels: beside the rows, and of a cell


def pair_grid(pairs: pd.DataFrame, groups: Sequence[str], title: str) -> Figure:
    """Show the `p`, and the `fdr` if there is one, of each `first` and `second`. Significant pairs are shaded."""
    deciding = pairs["fdr"] if "fdr" in pairs else pairs["p"]
    text = [
        "Too small" if np.isnan(p) else _cell(p, adjusted if "fdr" in pairs else None)
        for p, adjusted in zip(pairs["p"], deciding, strict=True)
    ]
    return triangle(pairs.assign(shade=(deciding < SIGNIFICANT).astype(float), text=text), groups, title)


def triangle(pairs: pd.DataFrame, groups: Sequence[str], title: str) -> Figure:
    """Draw each pair's `text` on its `shade`, from 0 to 1. `first` comes before `second` in `groups`.

    `title` says what the numbers are. Cells that are too small for the text show `brief`, if there is that column.
    """
    size, order = len(groups) - 1, pd.Index(groups)
    cells = order.get_indexer(pairs["second"]) - 1, order.get_indexer(pairs["first"])
    shade, (text, written) = np.full((size, size), np.nan), np.full((2, size, size), "", dtype=object)
    shade[cells], text[cells] = pairs["shade"], pairs["text"]
    written[cells] = pairs["text"] if len(groups) <= MOST_WRITTEN else pairs.get("brief", "")
    trace = {
        "type": "heatmap", "z": shade, "zmin": 0, "zmax": 1, "colorscale": SHADES, "showscale": False,
        "xgap": 2, "ygap": 2, "text": written, "texttemplate": "%{text}", "hoverongaps": False,
        "textfont": {"size": 12 if len(groups) < 7 else 9}, "hovertext": text,
        "hovertemplate": "%{y} and %{x}: %{hovertext}<extra></extra>",
    }  # fmt: skip
    rows = [shortened(name, among=groups) for name in groups[1:]]
    return figure(
        [trace],
        xaxis=axis(title, **column_heads(groups[:-1])),
        yaxis=axis(tickvals=list(range(size)), ticktext=rows, autorange="reversed", **BARE_AXIS),
        **({"height": 90 + 80 * size} if size < 4 else {"meta": {"min_width": NAMES + NARROWEST * size}}),
    )


def _cell(p: float, adjusted: float | None) -> str:
    if adjusted is None:
        return format_p(p)
    return Markup("{}<br><span style='font-size:10px'>{}</span>").format(format_p(adjusted), p_equals(p))
