"""Each gene's change against its significance."""

import numpy as np
import pandas as pd

from ..analysis.groups.comparisons import SIGNIFICANT
from .base import AXIS_LINE, BLUE, MUTED, UNKNOWN, VERMILION, Figure, axis, figure, line_at
from .labels import LABEL_ROOM, apart, shortened

CANDIDATES_PER_SIDE, MOST_LABELS = 15, 20
LONGEST_LABEL, LETTER = 30, 0.014  # a letter's width, as a share of a narrow plot's
FEW = 300  # points, which need a darker grey than a cloud of them
GRID = (260, 170)  # genes that would hide each other in one cell of this grid are drawn once


def directions(genes: pd.DataFrame, least: float) -> np.ndarray:
    """1 or -1 for a gene that is significantly higher or lower, by at least `least`; 0 for the rest."""
    change = genes["log2_fold_change"]
    return (np.sign(change) * ((genes["fdr"] < SIGNIFICANT) & (change.abs() >= least))).to_numpy()


def volcano(
    genes: pd.DataFrame, least: float, x_title: str, sets_option: str = "", shades: tuple[str, str] = (VERMILION, BLUE)
) -> Figure:
    """`genes` has `log2_fold_change` and `fdr`, most significant first.

    A click sets the option to the gene, or to its `key` if there is such a column. `shades` are those of the
    higher genes and of the lower ones.
    """
    direction = directions(genes, least)
    x, y = genes["log2_fold_change"].to_numpy(), -np.log10(genes["fdr"].to_numpy().clip(1e-300))
    reach, top = max(np.abs(x).max(), least, 0.1) * 1.15, max(y.max(), 2) * 1.08
    places = np.column_stack([x / (2 * reach), y / top])
    cells = (places * GRID).round() @ (GRID[1] + 1, 1)
    visible = np.sort(np.unique(cells * 3 + direction, return_index=True)[1])
    traces, keys = [], pd.Index(genes.get("key", genes.index))
    for side, shade in ((0, UNKNOWN if len(genes) > FEW else AXIS_LINE), (-1, shades[1]), (1, shades[0])):
        rows = visible[direction[visible] == side]
        traces.append({
            "type": "scatter", "mode": "markers",
            "x": x[rows].round(3), "y": y[rows].round(2), "marker": {"color": shade, "size": 5, "opacity": 0.75},
            "hovertext": genes.index[rows], "hovertemplate": "%{hovertext}: %{x:.2f}<extra></extra>",
            "customdata": keys[rows], "meta": {"option": sets_option} if sets_option else {},
        })  # fmt: skip
    leading = [np.flatnonzero(direction == side)[:CANDIDATES_PER_SIDE] for side in (-1, 1)]
    candidates = np.unique(np.concatenate([[0], *leading]))  # the first gene is named, however little it changes
    names = {row: shortened(genes.index[row], LONGEST_LABEL) for row in candidates}
    width = LETTER * max(map(len, names.values()))
    # A label that would reach over the edge ends at its point.
    inwards = np.sign(x) * (np.abs(places[:, 0]) + width / 2 > 0.5)
    labelled = apart(places - np.outer(inwards, [width / 2, 0]), candidates, MOST_LABELS, width)
    anchors = {-1: "left", 0: "center", 1: "right"}
    line = -np.log10(SIGNIFICANT)
    hangs = (y < line) & (y > line - 1.5 * LABEL_ROOM[1] * top)  # above its point, this label would lie on the line
    sides = {False: {"yanchor": "bottom", "yshift": 1}, True: {"yanchor": "top", "yshift": -1}}
    style = {"name": "optional", "font": {"size": 10.5, "color": MUTED}}
    style["bgcolor"] = "rgba(255,255,255,0.8)"  # or a dashed line would strike through it
    return figure(
        traces,
        xaxis=axis(x_title, range=[-reach, reach]),
        yaxis=axis("−log10 FDR", range=[-0.02 * top, top]),
        shapes=[line_at("y", line), line_at("x", -least), line_at("x", least)],
        annotations=[
            {
                "text": names[row],
                "x": x[row],
                "y": y[row],
                "xanchor": anchors[inwards[row]],
                **sides[hangs[row]],
                **style,
            }
            for row in labelled
        ],
        showlegend=False,
    )
