"""Two labellings against each other. They show the selection, and a click on a cell or a bar makes one."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.subtypes.agreement import cross_tab
from .base import ALONE, SHOWS_SELECTION, Figure, Links, axis, figure
from .cells import shaded_table


def crosstab(rows: pd.Series, columns: pd.Series, row_title: str, column_title: str, links: Links = ALONE) -> Figure:
    """Counts, shaded by their share of the row. With a selection a cell reads 'selected / all'."""
    counts = cross_tab(rows, columns).to_numpy()
    shaded, text = counts, counts.astype(str)
    if links.selected is not None:
        shaded = cross_tab(rows.where(links.selected), columns).to_numpy()
        text = np.where(counts > 0, np.char.add(np.char.add(shaded.astype(str), "/"), text), text)
    share = shaded / np.maximum(counts.sum(axis=1, keepdims=True) if links.selected is None else shaded.max(), 1)
    by_row, by_column = links.conditions(rows), links.conditions(columns)
    down, across = pd.Index(rows.cat.categories, name=row_title), pd.Index(columns.cat.categories, name=column_title)
    meta = {"rows": [by_row.get(level) for level in down], "columns": [by_column.get(level) for level in across]}
    cells = {"zmin": 0, "zmax": 1, "text": text, "textfont": {}, "meta": meta}  # with no size, counts fit their cells
    return shaded_table(pd.DataFrame(share, down, across), {"meta": dict(SHOWS_SELECTION)}, **cells)


def stacked_bars(groups: pd.Series, parts: pd.Series, x_title: str, links: Links = ALONE, **layout: Any) -> Figure:
    """One bar per class of `groups`, split by the share of each class of `parts`."""
    counts = cross_tab(groups, parts)
    totals, by_group, by_part = counts.sum(axis=1), links.conditions(groups), links.conditions(parts)
    shades = links.colours(parts.astype("category"))
    traces = [
        {
            "type": "bar", "name": part, "x": [f"{group} (n = {total:,})" for group, total in totals.items()],
            "y": counts[part] / totals, "marker": {"color": shades[part]}, "hovertext": counts[part],
            "hovertemplate": f"{escape(part)}: %{{hovertext}} (%{{y:.0%}})<extra></extra>",
            "meta": {"select": "conditions"},
            "customdata": [[by_group.get(group), by_part.get(part)] for group in counts.index],
        }
        for part in counts.columns
    ]  # fmt: skip
    layout = {"xaxis": axis(x_title, type="category"), "yaxis": axis("Share of samples", tickformat=".0%"), **layout}
    return figure(traces, barmode="stack", showlegend=True, **layout)
