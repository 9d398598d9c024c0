"""A table of shaded cells."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .base import Figure, axis, figure
from .labels import LONGEST_NAME, TITLE_ROOM, room_for, short_ticks

CELL_SHADES = [[0, "#f6f9fb"], [1, "#79b9cf"]]  # light throughout, so that dark text can be read on every cell


def shaded_table(values: pd.DataFrame, layout: Mapping[str, Any] | None = None, **cells: Any) -> Figure:
    """The names of the index and the columns title the axes. `layout` adds to the axes, and `cells` to the trace."""
    trace = {
        "type": "heatmap", "z": values.to_numpy(dtype=float).round(3), "x": list(map(str, values.columns)),
        "y": list(map(str, values.index)), "xgap": 2, "ygap": 2, "colorscale": CELL_SHADES, "showscale": False,
        "texttemplate": "%{text}", "textfont": {"size": 12}, "hoverongaps": False,
        "hovertemplate": "%{y} and %{x}: %{text}<extra></extra>", **cells,
    }  # fmt: skip
    layout, plain = dict(layout or {}), {"type": "category", "showline": False, "ticks": "", "fixedrange": True}
    across, down = (plain | short_ticks(names, LONGEST_NAME) for names in (values.columns, values.index))
    xaxis = axis(str(values.columns.name or ""), **across | layout.pop("xaxis", {}))
    yaxis = axis(str(values.index.name or ""), autorange="reversed", **down | layout.pop("yaxis", {}))
    left = room_for(yaxis.get("ticktext", values.index)) + TITLE_ROOM * bool(values.index.name)
    layout["margin"] = {"l": left} | layout.get("margin", {})
    return figure([trace], xaxis=xaxis, yaxis=yaxis, **layout)
