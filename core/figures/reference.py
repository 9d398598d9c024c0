"""Tumours against the reference: their places on its map, and their percentiles."""

from typing import Any

import numpy as np
import pandas as pd

from .base import ALONE, FIXED_LEGEND, INK, LETTER, Figure, Links, axis, colours, figure
from .by_group import by_group
from .labels import shortened
from .points import sample_points

MOST_NAMED = 12
LEADER = 0.09  # from a tumour to its number, as a share of the map
PERCENTILE_SHADES = [[0, "#92c5de"], [0.3, "#f7f7f7"], [0.7, "#f7f7f7"], [1, "#f4a582"]]
COLUMN = 60  # pixels


def on_reference_map(places: pd.DataFrame, known: pd.DataFrame, subtypes: pd.Series, links: Links = ALONE) -> Figure:
    """`places` and the reference's `known` have umap_1 and umap_2. `subtypes` is the reference's, as a categorical.

    A few tumours are numbered, and named in the legend.
    """
    few = len(places) <= MOST_NAMED
    dots = {"type": "scatter", "mode": "markers", "hoverinfo": "name"}
    traces = [
        dots | {
            "name": subtype, "x": known["umap_1"][subtypes == subtype], "y": known["umap_2"][subtypes == subtype],
            "marker": {"size": 4, "color": shade, "opacity": 0.55 if few else 0.25},
        }
        for subtype, shade in colours(list(subtypes.cat.categories)).items()
    ]  # fmt: skip
    marker = {"size": 12, "symbol": "diamond", "opacity": 1, "line": {"color": "white", "width": 1.5}}
    marker = (marker if few else {"size": 3}) | {"color": INK}
    names = numbered_names(places.index) if few else ["These tumours"] * len(places)
    for label, own in places.groupby(pd.Series(names, places.index), sort=False):
        named = {"name": label, "showlegend": True, "hovertemplate": "%{hovertext}<extra></extra>"}
        traces.append(sample_points(own["umap_1"], own["umap_2"], marker, links, **named))
    low, high = known[["umap_1", "umap_2"]].min().to_numpy(), known[["umap_1", "umap_2"]].max().to_numpy()
    spans = np.c_[low, high] + np.outer(high - low, [-1, 1]) * (1.4 * LEADER if few else 0.05)
    return figure(
        traces,
        xaxis=axis(visible=False, range=spans[0]),
        yaxis=axis(visible=False, range=spans[1]),
        legend=FIXED_LEGEND | {"orientation": "v", "x": 1, "y": 0.5, "yanchor": "middle"},
        annotations=_numbers(places[["umap_1", "umap_2"]].to_numpy(), high - low) if few else [],
        margin={"l": 4, "r": 130, "t": 4, "b": 4},
    )


def numbered_names(samples: pd.Index) -> list[str]:
    return [f"{number}. {shortened(str(sample))}" for number, sample in enumerate(samples, 1)]


def percentile_table(found: pd.DataFrame) -> Figure:
    """Tumours x measures, shaded where a percentile is far from the middle."""
    text = {"text": found.map(in_words).to_numpy(), "texttemplate": "%{text}", "hoverinfo": "skip"}
    drawn = by_group(found, zmin=0, zmax=100, colorscale=PERCENTILE_SHADES, **text)
    drawn["layout"]["meta"] = {"min_width": round(LETTER * max(map(len, found.index)) + COLUMN * found.shape[1])}
    return drawn


def in_words(percentile: float) -> str:
    if np.isnan(percentile):
        return ""
    return "≤ 2" if percentile <= 2 else "≥ 98" if percentile >= 98 else f"{percentile:.0f}"


def _numbers(places: np.ndarray, size: np.ndarray) -> list[dict[str, Any]]:
    """Each number stands on the side of its tumour that is farthest from the other tumours and numbers."""
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False) + np.pi / 3
    around, taken, annotations = LEADER * np.c_[np.cos(angles), np.sin(angles)], places / size, []
    for number, place in enumerate(places, 1):
        sides = place / size + around
        best = sides[np.linalg.norm(sides[:, None] - taken, axis=2).min(axis=1).round(3).argmax()]
        taken = np.vstack([taken, best])
        annotations.append({
            "text": str(number), "x": place[0], "y": place[1], "ax": best[0] * size[0], "ay": best[1] * size[1],
            "axref": "x", "ayref": "y", "showarrow": True, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": INK,
            "bgcolor": "white", "font": {"weight": "bold"},
        })  # fmt: skip
    return annotations
