"""Differential expression between two groups: a volcano plot, the top genes, and any one of them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from subtype_explorer.analysis.comparisons import SIGNIFICANT, p_equals
from subtype_explorer.analysis.differential import moderated_t
from subtype_explorer.analysis.memory import remembered
from subtype_explorer.cohort import Scale
from subtype_explorer.figures.base import BLUE, MUTED, UNKNOWN, VERMILION, axis, figure, line_at
from subtype_explorer.figures.labels import apart
from subtype_explorer.components.grouping import SUBTYPES, Grouping, tumour_groups
from subtype_explorer.components.options import Choice, Gene, Number
from subtype_explorer.components.panel import Drawing, Fact, Figure, Panel
from subtype_explorer.components.portraits.choices import compared, counted
from subtype_explorer.components.portraits.features import ABOVE_RIGHT, box_drawing, gene_feature
from subtype_explorer.errors import Unavailable
from subtype_explorer.scene import REST, Scene

ALL_OTHERS = "@others"
TOP_GENES, CANDIDATES_PER_SIDE, MOST_LABELS = 100, 15, 20
GRID = (260, 170)  # genes that would hide each other in one cell of this grid are drawn once


def _classes(scene: Scene) -> dict[str, str]:
    return {level: level for level in tumour_groups(scene, BY.value(scene)).cat.categories}


def _others(scene: Scene) -> dict[str, str]:
    others = {level: level for level in _classes(scene) if level != FIRST.value(scene)}
    return others if len(others) == 1 else {ALL_OTHERS: "All the others"} | others


class TopGene(Gene):
    """The most significant gene, until the user chooses one."""

    def value(self, scene: Scene) -> Any:
        chosen = scene.view.options.get(self.key)
        return chosen if isinstance(chosen, str) and self.allows(scene, chosen, {}) else _contrast(scene).genes.index[0]


BY = Grouping("differential_by", "Groups", SUBTYPES)
FIRST = Choice("differential_first", "Compare", _classes)
SECOND = Choice("differential_second", "Against", _others)
LEAST_CHANGE = Number("least_change", "Least log2 change", 1, 0, 20, help="Smaller changes are drawn in grey.")
SHOWN = TopGene("differential_gene", "Gene")


@dataclass(frozen=True)
class Contrast:
    first: str
    second: str
    groups: pd.Series
    genes: pd.DataFrame  # most significant first


@remembered
def _ranked(expression: pd.DataFrame, first: tuple[str, ...], second: tuple[str, ...]) -> pd.DataFrame:
    genes = moderated_t(expression, pd.Index(first), pd.Index(second)).dropna(subset="p")
    return genes.iloc[np.lexsort((-genes["t"].abs(), genes["p"]))]


def _contrast(scene: Scene) -> Contrast:
    groups, first, second = compared(scene, BY), FIRST.value(scene), SECOND.value(scene)
    if len(groups.cat.categories) < 2:
        raise Unavailable("There is only one group here. Differential expression needs two.")
    against = groups.notna() if second == ALL_OTHERS else groups == second
    second = (REST if first != REST else "Others") if second == ALL_OTHERS else second
    codes = np.select([groups == first, against], [0, 1], -1)
    sides = pd.Series(pd.Categorical.from_codes(codes, [first, second]), groups.index, name=groups.name).dropna()
    members = (tuple(sides.index[sides == name]) for name in (first, second))
    return Contrast(first, second, sides, _ranked(scene.dataset.cohort.expression, *members))


def _change(scene: Scene) -> str:
    return "Difference in centred value" if scene.dataset.cohort.scale is Scale.CENTRED else "log2 fold change"


def draw_volcano(scene: Scene) -> Drawing:
    contrast, least = _contrast(scene), LEAST_CHANGE.value(scene)
    genes, sizes = contrast.genes, contrast.groups.value_counts()
    change = genes["log2_fold_change"]
    direction = np.sign(change) * ((genes["fdr"] < SIGNIFICANT) & (change.abs() >= least))
    facts = [
        Fact(f"Higher in {contrast.first} (n = {sizes[contrast.first]:,})", f"{(direction > 0).sum():,}"),
        Fact(f"Higher in {contrast.second} (n = {sizes[contrast.second]:,})", f"{(direction < 0).sum():,}"),
        Fact("Genes tested", f"{len(genes):,}"),
    ]
    caption = (
        f"Each point is a gene, by limma's moderated t-test. Coloured ones have an FDR under {SIGNIFICANT} and change "
        f"by at least {least:g}. Click one to plot it. {counted(scene, contrast.groups)}"
    )
    title = f"{_change(scene)}, {contrast.first} against {contrast.second}"
    volcano = _volcano(genes, direction.to_numpy(), least, title)
    return Drawing(caption, len(contrast.groups), genes, volcano, facts, notes=scene.caveats([BY.value(scene)]))


def draw_gene(scene: Scene) -> Drawing:
    contrast, gene = _contrast(scene), SHOWN.value(scene)
    drawing = box_drawing(scene, gene_feature(scene, gene), contrast.groups, test=False)
    if gene not in contrast.genes.index:
        return replace(drawing, caption=f"{drawing.caption} {gene} is constant or missing here, so it was not tested.")
    found = contrast.genes.loc[gene]
    verdict = f"{_change(scene)} {found['log2_fold_change']:.2f}, {p_equals(found['fdr'], 'FDR')}"
    if drawing.figure:
        drawing.figure["layout"]["annotations"] = [{"text": verdict, **ABOVE_RIGHT}]
    return replace(drawing, caption=f"{gene}: {verdict}. {drawing.caption}")


def draw_top(scene: Scene) -> Drawing:
    contrast = _contrast(scene)
    top = contrast.genes.head(TOP_GENES)
    shown = pd.DataFrame(
        {
            "Gene": top.index,
            "Higher in": np.where(top["t"] > 0, contrast.first, contrast.second),
            _change(scene): top["log2_fold_change"].map("{:.2f}".format),
            "Mean": top["mean"].map("{:.2f}".format),
            "Moderated t": top["t"].map("{:.1f}".format),
            "p": top["p"].map(_exact),
            "FDR": top["fdr"].map(_exact),
        }
    )
    caption = f"The {len(top)} most significant genes. The CSV has all {len(contrast.genes):,}."
    return Drawing(caption, len(contrast.groups), contrast.genes, shown=shown)


def _exact(p: float) -> str:
    return f"{p:.2g}" if p > 1e-300 else "< 1e-300"


def _volcano(genes: pd.DataFrame, direction: np.ndarray, least: float, x_title: str) -> Figure:
    x, y = genes["log2_fold_change"].to_numpy(), -np.log10(genes["fdr"].to_numpy().clip(1e-300))
    reach, top = max(np.abs(x).max(), least, 0.1) * 1.15, max(y.max(), 2) * 1.08
    places = np.column_stack([x / (2 * reach), y / top])
    cells = (places * GRID).round() @ (GRID[1] + 1, 1)
    visible = np.sort(np.unique(cells * 3 + direction, return_index=True)[1])
    traces = []
    for side, shade in ((0, UNKNOWN), (-1, BLUE), (1, VERMILION)):
        rows = visible[direction[visible] == side]
        traces.append({
            "type": "scatter", "mode": "markers",
            "x": x[rows].round(3), "y": y[rows].round(2), "marker": {"color": shade, "size": 5, "opacity": 0.75},
            "hovertext": genes.index[rows], "hovertemplate": "%{hovertext}: %{x:.2f}<extra></extra>",
            "customdata": genes.index[rows], "meta": {"option": SHOWN.key},
        })  # fmt: skip
    leading = [np.flatnonzero(direction == side)[:CANDIDATES_PER_SIDE] for side in (-1, 1)]
    labelled = apart(places, np.sort(np.concatenate(leading)), MOST_LABELS)
    style = {"yanchor": "bottom", "yshift": 1, "font": {"size": 10.5, "color": MUTED}}
    return figure(
        traces,
        xaxis=axis(x_title, range=[-reach, reach]),
        yaxis=axis("−log10 FDR", range=[-0.02 * top, top]),
        shapes=[line_at("y", -np.log10(SIGNIFICANT)), line_at("x", -least), line_at("x", least)],
        annotations=[{"text": genes.index[row], "x": x[row], "y": y[row], **style} for row in labelled],
        showlegend=False,
    )


VOLCANO = Panel("volcano", "Volcano plot", draw_volcano, width=7, height=420)
ONE_GENE = Panel("gene", "Expression of one gene", draw_gene, (SHOWN,), width=5, height=410)
TOP = Panel("top", "Top genes", draw_top, width=12)
