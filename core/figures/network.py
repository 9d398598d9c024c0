"""Genes on a circle, with a curve for each link between two of them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..analysis.genes.coexpression import Network
from .base import DIVERGING, MUTED, ORANGE, Figure, faded, figure

NEGATIVE, POSITIVE = str(DIVERGING[0][1]), str(DIVERGING[-1][1])
SMALLEST, LARGEST, PER_GENE = 300, 620, 12  # its height, in pixels
REACH = 1.4  # of the axes, in radii: room for the names
LETTER = 3.2  # half a letter's width, in pixels


def network(found: Network, marked: Collection[str]) -> Figure:
    """The `marked` genes get a colour of their own."""
    genes, degrees = found.degrees.index, found.degrees.to_numpy()
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(genes)) + 0.5) / len(genes)
    places = np.exp(1j * angles)
    positive = found.links["correlation"] > 0
    traces = [
        _curves(places[genes.get_indexer(links["first"])], places[genes.get_indexer(links["second"])], shade)
        for links, shade in ((found.links[~positive], NEGATIVE), (found.links[positive], POSITIVE))
    ]
    marker = {
        "size": 5 + 7 * np.sqrt(degrees / max(degrees.max(), 1)),
        "color": [ORANGE if gene in marked else MUTED for gene in genes],
        "opacity": 1,
    }
    traces.append({
        "type": "scatter", "mode": "markers", "x": places.real.round(3), "y": places.imag.round(3), "marker": marker,
        "hovertext": [f"{gene}: {degree} links" for gene, degree in found.degrees.items()], "hoverinfo": "text",
    })  # fmt: skip
    # By default Plotly keeps a circle round by widening the ranges, and so shrinks it at each change of width.
    hidden = {"visible": False, "range": [-REACH, REACH], "fixedrange": True, "constrain": "domain"}
    return figure(
        traces, xaxis=hidden, yaxis=hidden | {"scaleanchor": "x"}, showlegend=False,
        height=int(np.clip(PER_GENE * len(genes), SMALLEST, LARGEST)),
        annotations=[_name(gene, place) for gene, place in zip(genes, places, strict=True)],
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )  # fmt: skip


def _curves(starts: np.ndarray, ends: np.ndarray, shade: str) -> dict[str, Any]:
    """Bézier curves that bend towards the centre, the more so the further apart their ends. Places are complex."""
    along = np.append(np.linspace(0, 1, 9), np.nan)
    starts, ends = starts[:, None], ends[:, None]
    bend = (starts + ends) / 2 * (0.85 - 0.4 * np.abs(starts - ends))
    points = ((1 - along) ** 2 * starts + 2 * along * (1 - along) * bend + along**2 * ends).ravel()
    line = {"color": faded(shade, 0.45), "width": 0.8, "shape": "spline"}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": points.real.round(3),
        "y": points.imag.round(3),
        "line": line,
        "hoverinfo": "skip",
    }


def _name(gene: str, place: complex) -> dict[str, Any]:
    """Written along the radius, and never upside down."""
    shift = place * (10 + LETTER * len(gene))
    return {
        "text": gene, "x": round(place.real, 3), "y": round(place.imag, 3), "font": {"size": 9.5},
        "xshift": round(shift.real), "yshift": round(shift.imag),
        "textangle": round(-float(np.angle(place if place.real >= 0 else -place, deg=True))),
    }  # fmt: skip
