"""Figures with one column per sample, under strips that show each sample's classes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.genes.profiles import clustered, ordered_within, z_scores
from .base import ALONE, DIVERGING, FAINT, FIXED_LEGEND, SHOWS_SELECTION, UNKNOWN, Figure, Links, axis, figure
from .labels import BARE_AXIS, room_for, short_ticks, shortened

MOST_COLUMNS = 2000  # more than a screen has pixels for
STRIP = 16  # pixels
LONGEST_TITLE = 32  # letters, of a strip
MOST_LABELLED_ROWS = 130
LIMIT = 2.5  # standard deviations


def expression_heatmap(expression: pd.DataFrame, strips: Mapping[str, pd.Series], links: Links = ALONE) -> Figure:
    """Draw samples x genes as z-scores. `strips` maps titles to categoricals; the first one sorts the samples.

    Genes are clustered, and so are the samples within each class.
    """
    groups = next(iter(strips.values())).reindex(expression.index)
    scores = z_scores(expression).loc[thinned(groups.sort_values(kind="stable").index)]
    scores = scores.loc[ordered_within(scores, groups), clustered(scores.T)]
    bar = {
        "orientation": "h", "x": 0, "xanchor": "left", "y": 0, "yanchor": "top", "lenmode": "pixels", "len": 230,
        "thickness": 8, "outlinewidth": 0, "xpad": 0,
        "title": {"text": "z-score", "side": "right", "font": {"size": 11}},
    }  # fmt: skip
    trace = {
        "type": "heatmap", "z": scores.T.to_numpy().round(1), "x": scores.index, "y": scores.columns,
        "zmin": -LIMIT, "zmax": LIMIT, "colorscale": DIVERGING, "colorbar": bar,
        "hovertemplate": "%{y} in %{x}: z = %{z}<extra></extra>",
    }  # fmt: skip
    genes = scores.shape[1]
    rows = {"showticklabels": genes <= MOST_LABELLED_ROWS, "tickfont": {"size": 9.5}}
    body = max(160, 12 * genes) if genes <= MOST_LABELLED_ROWS else 700
    drawn = under_strips(scores.index, strips, [trace], body, rows, bottom=48, links=links)
    if scores.isna().any(axis=None):  # an empty cell shows the background, and white would read as the mean
        drawn["layout"]["plot_bgcolor"] = UNKNOWN
    return drawn


def under_strips(
    samples: pd.Index,
    strips: Mapping[str, pd.Series],
    traces: Sequence[dict[str, Any]] = (),
    body: int = 0,
    rows: Mapping[str, Any] | None = None,
    bottom: int = 8,
    strip: int = STRIP,
    own_shades: Mapping[str, str] | None = None,
    links: Links = ALONE,
) -> Figure:
    """Put `traces`, whose x is `samples`, in `body` pixels below the strips.

    `rows` adds to the traces' y axis. Without traces the strips share one legend, as their classes are alike.
    """
    palette, codes, names = [FAINT], [], []
    keys: dict[tuple[str, str, str], None] = {}
    for title, groups in strips.items():
        shades = links.colours(groups) | dict(own_shades or {})
        own = groups.reindex(samples).cat.codes.to_numpy(dtype=int)
        codes.append(np.where(own < 0, 0, own + len(palette)))
        names.append(np.array([*groups.cat.categories, "No value"], dtype=object)[own])
        for level in groups.cat.categories:
            palette.append(shades[level])
            keys[title if traces else "", level, shades[level]] = None
    classes = classes_trace(np.array(codes), palette, samples, list(strips))
    classes |= {"yaxis": "y2", "ygap": 2, "text": names, "hovertemplate": "%{x}<br>%{y}: %{text}<extra></extra>"}
    legend = [legend_key(*key, among=[level for _, level, _ in keys]) for key in keys]

    band, titles = strip * len(strips), short_ticks(strips, LONGEST_TITLE)
    inner = band + (body + 6 if traces else 0)
    plain = {"type": "category", "autorange": "reversed", "dtick": 1, **BARE_AXIS}
    side = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "tracegroupgap": 6, "font": {"size": 11}}
    place = side if traces else {"y": 0, "yanchor": "top"}
    bottom = bottom if traces else 36
    return figure(
        [*traces, classes, *legend],
        xaxis={"type": "category", "visible": False, "range": [-0.5, len(samples) - 0.5], "fixedrange": True},
        yaxis=axis(domain=[0, max(body, 1) / inner], visible=bool(traces), **plain | dict(rows or {})),
        yaxis2=axis(domain=[1 - band / inner, 1], **plain, **titles),
        legend=FIXED_LEGEND | place,
        meta=dict(SHOWS_SELECTION), showlegend=True, height=inner + 6 + bottom,
        margin={"l": max(60, room_for(titles.get("ticktext", strips)) + 6), "r": 8, "t": 6, "b": bottom},
    )  # fmt: skip


def classes_trace(codes: np.ndarray, palette: Sequence[str], x: Sequence[str], y: Sequence[str]) -> dict[str, Any]:
    """A heatmap whose cells are places in `palette`."""
    scale = [[(place + end) / len(palette), shade] for place, shade in enumerate(palette) for end in (0, 1)]
    return {
        "type": "heatmap", "z": codes, "x": x, "y": y, "zmin": -0.5, "zmax": len(palette) - 0.5,
        "colorscale": scale, "showscale": False,
    }  # fmt: skip


def legend_key(title: str, name: str, shade: str, symbol: str = "square", among: Sequence[str] = ()) -> dict[str, Any]:
    """An empty trace that only adds a line to the legend."""
    group = {"legendgroup": title, "legendgrouptitle": {"text": shortened(title), "font": {"size": 11}}}
    key = {"name": shortened(name, among=among), "marker": {"symbol": symbol, "color": shade}}
    return {"type": "scatter", "mode": "markers", "x": [None], "y": [None], **key, **(group if title else {})}


def thinned(samples: pd.Index) -> pd.Index:
    """Evenly spaced samples, when there are too many to draw."""
    if len(samples) <= MOST_COLUMNS:
        return samples
    return samples[np.linspace(0, len(samples) - 1, MOST_COLUMNS).round().astype(int)]


def thinning_notes(samples: int) -> list[str]:
    return [f"{MOST_COLUMNS:,} evenly spaced samples of the {samples:,} are drawn."] if samples > MOST_COLUMNS else []
