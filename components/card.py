"""A drawn panel as JSON for assets/paint.js, which paints it on the live page and in reports alike."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader

from ..core.figures.text import as_text, to_json
from .panel import Drawing, Panel


def readable(value: Any) -> str:
    """A table cell or a statistic as a person would write it."""
    if value is None or pd.isna(value):
        return ""
    if not isinstance(value, float | np.floating):
        return str(value)
    return f"{value:,.0f}" if abs(float(value)) >= 1000 or float(value).is_integer() else f"{value:.3g}"


templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, auto_reload=False
)
templates.filters |= {"readable": readable, "json": lambda value: to_json(value).decode()}


def card(panel: Panel, drawing: Drawing | str, live: bool) -> dict[str, Any]:
    """`above` and `below` are HTML around the figure. A report (`live` false) gets no buttons and no grid."""
    parts: Any = templates.get_template("card.html").module
    if isinstance(drawing, str):
        return {"title": panel.title, "above": str(parts.empty(drawing)), "below": "", "figure": None, "n": None}
    in_grid = live and panel.grid and drawing.shown is not None
    figure = drawing.figure and as_text(drawing.figure)
    stretches = figure is not None and "height" not in figure["layout"]
    if figure:
        figure["layout"].setdefault("height", panel.height)
    return {
        "title": panel.title,
        "n": int(drawing.n),
        "above": str(parts.above(drawing)),
        "below": str(parts.below(drawing, None if in_grid else drawing.shown, panel.title, live)),
        "figure": figure,
        "stretches": stretches,  # a saved figure may be made taller
        "grid": _grid(drawing.shown) if in_grid else None,
    }


def _grid(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "columns": [{"name": name, "numeric": values.dtype.kind == "f"} for name, values in table.items()],
        "values": [values.round(3) if values.dtype.kind == "f" else values for _, values in table.items()],
    }
