"""A drawn panel as JSON for assets/paint.js, which paints it on the live page and in reports alike."""

import html
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from pydantic import BaseModel

from subtype_explorer.components.panel import Drawing, Panel

# Plotly reads markup in every string but these. A hovertemplate is ours; put users' text into it with html.escape.
VERBATIM = frozenset({"customdata", "meta", "hovertemplate", "texttemplate", "template"})


def readable(value: Any) -> str:
    """A table cell or a statistic as a person would write it."""
    if value is None or pd.isna(value):
        return ""
    if not isinstance(value, float | np.floating):
        return str(value)
    return f"{value:,.0f}" if abs(float(value)) >= 1000 or float(value).is_integer() else f"{value:.3g}"


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


templates = Environment(loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True)
templates.filters |= {"readable": readable, "json": lambda value: to_json(value).decode()}


def card(panel: Panel, drawing: Drawing | str, live: bool) -> dict[str, Any]:
    """`above` and `below` are HTML around the figure. A report (`live` false) gets no buttons and no grid."""
    parts: Any = templates.get_template("card.html").module
    if isinstance(drawing, str):
        return {"title": panel.title, "above": str(parts.empty(drawing)), "below": "", "figure": None, "n": None}
    in_grid = live and panel.grid and drawing.shown is not None
    figure = drawing.figure and _as_text(drawing.figure)
    if figure:
        figure["layout"].setdefault("height", panel.height)
    return {
        "title": panel.title,
        "n": int(drawing.n),
        "above": str(parts.above(drawing)),
        "below": str(parts.below(drawing, None if in_grid else drawing.shown, panel.title, live)),
        "figure": figure,
        "grid": _grid(drawing.shown) if in_grid else None,
    }


def _grid(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "columns": [{"name": name, "numeric": values.dtype.kind == "f"} for name, values in table.items()],
        "values": [values.round(3) if values.dtype.kind == "f" else values for _, values in table.items()],
    }


def _as_text(part: Any) -> Any:
    """Escape every string of a figure that is not Markup, so that users' text stays text."""
    if isinstance(part, str):
        return str(part) if isinstance(part, Markup) else html.escape(part, quote=False)
    if isinstance(part, dict):
        return {key: value if key in VERBATIM else _as_text(value) for key, value in part.items()}
    if isinstance(part, pd.Series | pd.Index | np.ndarray):
        return part if part.dtype.kind in "fiub" else _as_text(part.tolist())
    if isinstance(part, list | tuple):
        return [_as_text(item) for item in part]
    return part


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_defaults=True)
    if value is pd.NA:
        return None
    array = np.asarray(value)
    if array.dtype.kind in "fiub" and array.ndim and array.dtype != np.float16:
        return np.ascontiguousarray(array)
    return array.tolist()
