"""Figures of one kind side by side, on shared axes."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from .base import THEME, Figure
from .labels import shortened

HEADING, REMARK = 22, 16  # pixels above each figure: its name, and any line of its own
GAP = 0.07  # between two columns, as a share of the width
NARROWEST = 240  # pixels of one column


def side_by_side(figures: Mapping[str, Figure], columns: int, height: int) -> Figure:
    """Each figure under its name, in rows of `columns`. `height` is that of a figure that sets none."""
    first = next(iter(figures.values()))["layout"]
    axes = [name for name in first if name[1:5] == "axis"]
    margin = THEME["layout"]["margin"] | first.get("margin", {})
    columns = min(columns, len(figures))
    inner = max(each["layout"].get("height", height) for each in figures.values()) - margin["t"] - margin["b"]
    below = max(margin["b"], HEADING // 2)
    remarks = [note for each in figures.values() for note in each["layout"].get("annotations", ())]
    raised = REMARK * any(note.get("y") == 1 and note.get("yanchor") == "bottom" for note in remarks)
    row_height, rows = HEADING + raised + inner + below, -(-len(figures) // columns)
    whole, width = rows * row_height - below, (1 - GAP * (columns - 1)) / columns

    layout = {name: part for name, part in first.items() if name not in axes}
    layout["annotations"] = []
    traces: list[dict[str, Any]] = []
    for place, (title, drawn) in enumerate(figures.items()):
        row, column = divmod(place, columns)
        top = 1 - (row * row_height + HEADING + raised) / whole
        cell = {"x": (column * (width + GAP), width), "y": (top - inner / whole, inner / whole)}  # start and length
        ids = {_id(name): _id(name, place * len(axes)) for name in axes}
        at_edge = {"left": column == 0, "right": column == columns - 1 or place == len(figures) - 1}
        for name in axes:
            own = _shared(drawn["layout"][name], [each["layout"][name] for each in figures.values()], _id(name), place)
            if name[0] == "y" and not at_edge[own.get("side", "left")]:
                own |= {"showticklabels": False, "title": {"text": ""}}
            domain = [_within(cell[name[0]], end) for end in own.get("domain", (0, 1))]
            anchor = ids["y" if name[0] == "x" else "x"]
            layout[f"{name[:5]}{ids[_id(name)][1:]}"] = own | {"domain": domain, "anchor": anchor}
        for trace in drawn["data"]:
            placed = {f"{along}axis": ids[trace.get(f"{along}axis", along)] for along in "xy"}
            listed = any(each.get("name") == trace.get("name") for each in traces)
            traces.append(
                trace | placed | {"legendgroup": trace.get("name", "")} | ({"showlegend": False} if listed else {})
            )
        heading = {
            "text": Markup("<b>{}</b>").format(shortened(title, 38, figures)), "xref": "paper", "yref": "paper",
            "x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom", "yshift": 2 + raised,
        }  # fmt: skip
        layout["annotations"] += [
            _moved(each, cell, ids) for each in [heading, *drawn["layout"].get("annotations", ())]
        ]

    narrowest = margin["l"] + margin["r"] + columns * NARROWEST
    layout["legend"] = first.get("legend", {}) | {"tracegroupgap": 0}
    layout |= {"height": whole + margin["t"] + margin["b"], "meta": first.get("meta", {}) | {"min_width": narrowest}}
    return {"data": traces, "layout": layout}


def _id(name: str, shift: int = 0) -> str:
    """How a trace names the axis that the layout calls `name`: "y2" for "yaxis2", and "y" for "yaxis"."""
    number = int(name[5:] or 1) + shift
    return f"{name[0]}{number if number > 1 else ''}"


def _shared(own: dict[str, Any], every: list[dict[str, Any]], first_id: str, place: int) -> dict[str, Any]:
    """An axis takes the widest range of all the figures, with its ticks. One without a range follows the first's."""
    if "range" not in own:
        return own | ({"matches": first_id} if place else {})
    widest = max(every, key=lambda each: abs(each["range"][1] - each["range"][0]))
    return own | {key: widest[key] for key in ("range", "tickvals") if key in widest}


def _within(span: tuple[float, float], share: float) -> float:
    return min(max(span[0] + share * span[1], 0), 1)


def _moved(note: dict[str, Any], cell: dict[str, tuple[float, float]], ids: dict[str, str]) -> dict[str, Any]:
    note = dict(note)
    for along in "xy":
        if (reference := note.get(f"{along}ref", along)) == "paper":
            note[along] = _within(cell[along], note[along])
        else:
            note[f"{along}ref"] = ids[reference]
    return note
