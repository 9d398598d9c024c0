"""Stacked histograms on a shared axis. They show the selection, and a brush makes one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from subtype_explorer.components.figures.base import MUTED, axis, faded, figure
from subtype_explorer.components.panel import Figure
from subtype_explorer.scene import Scene


def histograms(
    scene: Scene,
    shades: Mapping[str, str],
    x_title: str,
    span: tuple[float, float] = (0, 1),
    bins: int = 100,
    rows: np.ndarray | None = None,
    **layout: Any,
) -> Figure:
    """One histogram per variable key in `shades`, top to bottom on the axes y, y2, y3...; of `rows` alone if given."""
    edges = np.linspace(*span, bins + 1)
    among = np.ones(len(scene.table), dtype=bool) if rows is None else np.asarray(rows)
    chosen = None if scene.selected is None else among & scene.selected.to_numpy()
    traces, axes, labels = [], {}, []
    for place, (key, shade) in enumerate(shades.items()):
        values, suffix = scene.values(key).to_numpy(), str(place + 1) if place else ""
        layers = [(among, shade)] if chosen is None else [(among, faded(shade, 0.22)), (chosen, shade)]
        for members, fill in layers:
            counts = np.histogram(values[members], edges)[0]
            traces.append({
                "type": "scatter", "mode": "lines", "x": edges.round(6), "y": np.append(counts, counts[-1]),
                "line": {"shape": "hv", "width": 0}, "fill": "tozeroy", "fillcolor": fill, "yaxis": f"y{suffix}",
                "hovertemplate": "%{y} samples from %{x}<extra></extra>", "meta": {"brush": key},
            })  # fmt: skip
        top = 1 - place / len(shades)
        axes[f"yaxis{suffix}"] = {
            "domain": [top - 0.86 / len(shades), top],
            "nticks": 3,
            "fixedrange": True,
            "automargin": False,
        }
        labels.append(
            {
                "text": scene.label(key),
                "xref": "paper",
                "yref": "paper",
                "x": 1,
                "y": top,
                "xanchor": "right",
                "yanchor": "top",
                "font": {"color": MUTED},
            }
        )
    labels.append(
        {
            "text": "Samples",
            "xref": "paper",
            "yref": "paper",
            "x": 0,
            "y": 0.5,
            "xshift": -46,
            "textangle": -90,
            "xanchor": "left",
        }
    )
    xaxis = axis(x_title, range=list(span), anchor=f"y{suffix}", fixedrange=False)
    layout = {"xaxis": xaxis, **axes, "annotations": labels, "dragmode": "select", "selectdirection": "h", **layout}
    for whole in traces[:: len(layers)]:
        _cut_first_bar(layout, whole)
    return figure(traces, showlegend=False, **layout)


def _cut_first_bar(layout: dict[str, Any], trace: dict[str, Any]) -> None:
    """Many tumours have none of another subtype. Their bar would flatten the rest, so it is cut and its count given."""
    first, top = trace["y"][0], 1.25 * trace["y"][1:].max()
    if first > 2 * top > 0:
        layout[trace["yaxis"].replace("y", "yaxis")]["range"] = [0, top]
        place = {"x": trace["x"][1], "y": top, "yref": trace["yaxis"], "xanchor": "left", "yanchor": "top"}
        layout["annotations"].append(
            {"text": f"↑ {first:,}", "font": {"size": 10, "color": MUTED}, "bgcolor": "white", **place}
        )
