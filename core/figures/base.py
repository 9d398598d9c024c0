"""What every figure shares: the theme, one colour per class, and reference lines."""

from collections.abc import Callable, Iterator, Sequence
from colorsys import hls_to_rgb
from dataclasses import dataclass
from itertools import count
from textwrap import wrap
from typing import Any, Literal, Protocol

import pandas as pd
from markupsafe import Markup

from ..views.view import Condition

Figure = dict[str, Any]  # Plotly's JSON: plain dicts are many times faster to build than graph objects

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
BCC_BLUE, BCC_SKY = "#332288", "#8f9be6"  # related to PAM50's luminal colours, and never the same
COLOURS = {
    "Basal": VERMILION, "HER2-high": PURPLE, "Her2": PURPLE, "HER2-low": ORANGE, "BCC-HER2-low": ORANGE,
    "LumA": BLUE, "LumB": SKY, "BCC-LumA": BCC_BLUE, "BCC-LumB": BCC_SKY,
    "Luminal": BLUE, "Normal": GREEN, "Inconsistent": "#777777",
    "HR+/HER2-": BLUE, "HR+/HER2+": SKY, "HR-/HER2+": PURPLE, "HR-/HER2-": VERMILION,
    "Low": "#44aa99", "Medium": "#999933", "Intermediate": "#999933", "High": "#882255",
    "Positive": "#882255", "Equivocal": "#999933", "Negative": "#44aa99",
    "Mutated": VERMILION, "Amplified": VERMILION, "Deleted": BLUE,
    "Wild type": AXIS_LINE, "Not amplified": AXIS_LINE, "Not deleted": AXIS_LINE,
    "Flagged": ORANGE, "Selected": INK, "Rest": "#9aa5b1",
    "HER2-enriched": PURPLE, "Normal-like": GREEN, "Normal tissue": MUTED, "Undetermined": AXIS_LINE,
}  # fmt: skip
GOLDEN_TURN = 0.381966  # hues that are this share of the circle apart never repeat
LETTER = 6.5  # pixels, about
DIVERGING = [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#b2182b"]]
FIXED_LEGEND: dict[str, Any] = {"itemclick": False, "itemdoubleclick": False}  # a click on it hides nothing
SHOWS_SELECTION = {"shows_selection": True}  # the `meta` of a layout that shows it by other means than points

_AXIS = {
    "automargin": True, "showgrid": False, "zeroline": False, "showline": True, "linecolor": AXIS_LINE,
    "ticklabeloverflow": "allow",  # or Plotly drops a class's name at the end of an axis
    "ticks": "outside", "ticklen": 3, "tickcolor": AXIS_LINE, "title": {"standoff": 6, "font": {"size": 12}},
}  # fmt: skip
THEME = {
    "layout": {
        "font": {"family": "Arial, Helvetica, sans-serif", "size": 11.5, "color": INK},
        "margin": {"l": 50, "r": 13, "t": 10, "b": 46},  # Plotly draws a figure twice if it has to widen one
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


class Keyed(Protocol):
    @property
    def key(self) -> str: ...


def figure(traces: Sequence[dict[str, Any]], **layout: Any) -> Figure:
    """A figure in the theme. Strings are shown as typed; wrap ours in `Markup` where they need <br> or <b>."""
    beside = [shape["label"]["text"] for shape in layout.get("shapes", ()) if shape.get("label", {}).get("xanchor")]
    if letters := max((len(line) for text in beside for line in text.split("<br>")), default=0):
        layout["margin"] = {"r": 10 + LETTER * letters} | layout.get("margin", {})
    return {"data": list(traces), "layout": {"template": THEME, "dragmode": False, **layout}}


def shows_selection(drawn: Figure) -> bool:
    """By its points, or by other means, which its layout then declares."""
    points = any(trace.get("selectedpoints") is not None for trace in drawn["data"])
    return points or drawn["layout"].get("meta", {}).get("shows_selection", False)


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **more}


def colours(levels: Sequence[str]) -> dict[str, str]:
    """A different colour for each class. Pass all of a variable's classes, so that a filter changes no colour."""
    usual: dict[str, str] = {}
    for level in levels:
        if level in COLOURS and COLOURS[level] not in usual.values():
            usual[level] = COLOURS[level]
    spare = (colour for colour in _endless_palette() if colour not in usual.values())
    return {level: usual.get(level) or next(spare) for level in levels}


def _endless_palette() -> Iterator[str]:
    yield from PALETTE
    for step in count():
        parts = hls_to_rgb(step * GOLDEN_TURN % 1, (0.72, 0.3, 0.52)[step % 3], 0.6)
        yield "#" + bytes(round(255 * part) for part in parts).hex()


@dataclass(frozen=True)
class Links:
    """What ties a figure to the others on its page. By default it stands alone."""

    selected: pd.Series | None = None  # by sample; None if there is no selection
    colours: Callable[[pd.Series], dict[str, str]] = lambda groups: colours(list(groups.cat.categories))
    conditions: Callable[[pd.Series], dict[str, Condition]] = lambda groups: {}  # what a click on a class selects
    samples: int = 0  # how many the page shows, so that all its points have one size


ALONE = Links()


def whiskers(along: Literal["x", "y"], places: Any, values: Any, lower: Any, upper: Any) -> list[dict[str, Any]]:
    """Intervals to draw over bars: a dark line on a white one, which shows on a bar of any colour."""
    across = "y" if along == "x" else "x"
    errors = {"type": "data", "symmetric": False, "array": upper - values, "arrayminus": values - lower}
    return [
        {
            "type": "scatter", "mode": "none", along: values, across: places, "hoverinfo": "skip", "showlegend": False,
            f"error_{along}": {"color": colour, "thickness": thickness, "width": width, **errors},
        }
        for colour, thickness, width in (("white", 3, 4), (INK, 1, 3))
    ]  # fmt: skip


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def line_at(along: Literal["x", "y"], value: float, label: str = "", drags: Keyed | None = None) -> dict[str, Any]:
    """A shape for `layout.shapes`: a dashed line where that axis has the value. Dragging it sets the option `drags`."""
    across = "y" if along == "x" else "x"
    # A level line is named beside the plot, where the name covers no point.
    beside = {"text": Markup("<br>").join(wrap(label, 7)), "xanchor": "left", "yanchor": "middle"}
    return {
        "type": "line", f"{along}0": value, f"{along}1": value, f"{across}0": 0, f"{across}1": 1,
        f"{across}ref": "paper",
        "line": {"color": MUTED, "width": 2 if drags else 1, "dash": "dash"},
        "label": {"text": label, "textposition": "end", "font": {"size": 11, "color": MUTED}}
        | (beside if along == "y" else {}),
        "name": f"option:{drags.key}" if drags else "",
    }  # fmt: skip
