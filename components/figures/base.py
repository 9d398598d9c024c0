"""What every figure shares: the theme, one colour per class, and reference lines."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, Literal

from subtype_explorer.components.options import Number
from subtype_explorer.components.panel import Figure

INK, MUTED, RULE, FAINT = "#1d2733", "#566474", "#d5dbe3", "#eef1f5"
ACCENT, UNKNOWN, AXIS_LINE = "#0b6e8a", "#c3cad3", "#7d8997"

# Okabe and Ito's colour-blind-safe palette.
BLUE, SKY, GREEN, ORANGE, VERMILION, PURPLE = "#0072b2", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7"
PALETTE = (
    BLUE,
    ORANGE,
    GREEN,
    VERMILION,
    PURPLE,
    SKY,
    "#332288",
    "#999933",
    "#882255",
    "#44aa99",
    "#661100",
    "#777777",
)
COLOURS = {
    "Basal": VERMILION, "HER2-high": PURPLE, "Her2": PURPLE, "HER2-low": ORANGE,
    "LumA": BLUE, "LumB": SKY, "Luminal": BLUE, "Normal": GREEN, "Inconsistent": "#777777",
    "HR+/HER2-": BLUE, "HR+/HER2+": SKY, "HR-/HER2+": PURPLE, "HR-/HER2-": VERMILION,
    "Low": "#44aa99", "Medium": "#999933", "Intermediate": "#999933", "High": "#882255",
    "Positive": "#882255", "Equivocal": "#999933", "Negative": "#44aa99",
    "Selected": INK, "Rest": "#9aa5b1",
}  # fmt: skip
SEQUENTIAL = [[0, "#f4f8fb"], [0.5, "#8cc2d4"], [1, "#0b5a73"]]
DIVERGING = [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#b2182b"]]

_AXIS = {
    "automargin": True, "showgrid": False, "zeroline": False, "showline": True, "linecolor": AXIS_LINE,
    "ticks": "outside", "ticklen": 3, "tickcolor": AXIS_LINE, "title": {"standoff": 6, "font": {"size": 12}},
}  # fmt: skip
THEME = {
    "layout": {
        "font": {"family": "Arial, Helvetica, sans-serif", "size": 11.5, "color": INK},
        "margin": {"l": 48, "r": 12, "t": 10, "b": 40},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": PALETTE,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"},
        "hovermode": "closest",
        "modebar": {"orientation": "v", "bgcolor": "white", "color": AXIS_LINE, "activecolor": ACCENT},
        "hoverlabel": {"bgcolor": "white", "bordercolor": RULE, "font": {"color": INK}},
        "annotationdefaults": {"showarrow": False},
    }
}


def figure(traces: Sequence[dict[str, Any]], **layout: Any) -> Figure:
    """A figure in the theme. Strings are shown as typed; wrap ours in `Markup` where they need <br> or <b>."""
    return {"data": list(traces), "layout": {"template": THEME, "dragmode": False, **layout}}


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **more}


def colours(levels: Sequence[str]) -> dict[str, str]:
    """A colour per class. Pass all of a variable's classes (`Scene.levels`), so that a filter changes no colour."""
    taken = {COLOURS[level] for level in levels if level in COLOURS}
    spare = cycle([colour for colour in PALETTE if colour not in taken])
    return {level: COLOURS.get(level) or next(spare) for level in levels}


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def line_at(along: Literal["x", "y"], value: float, label: str = "", drags: Number | None = None) -> dict[str, Any]:
    """A shape for `layout.shapes`: a dashed line where that axis has the value. Dragging it sets the option `drags`."""
    across = "y" if along == "x" else "x"
    return {
        "type": "line", f"{along}0": value, f"{along}1": value, f"{across}0": 0, f"{across}1": 1,
        f"{across}ref": "paper",
        "line": {"color": MUTED, "width": 2 if drags else 1, "dash": "dash"},
        "label": {"text": label, "textposition": "end", "font": {"size": 11, "color": MUTED}},
        "name": f"option:{drags.key}" if drags else "",
    }  # fmt: skip
