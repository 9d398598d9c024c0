"""The genes that the CM1 score picks for any labelling."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ...core.analysis.discover.cm1_list import ON_Z_SCORES, SMALLEST_CLASS, Ranking, overlap, ranking
from ...core.analysis.discover.held_out import comparable_notes
from ...core.figures.base import DIVERGING
from ...core.figures.cells import shaded_table
from ...core.figures.heatmap import thinning_notes
from ...core.views.once import once_per_scene
from ...core.views.scene import GENE as GENE_KEY
from ...core.views.scene import Scene
from ..card import readable
from ..explore.plot import plot_drawing
from ..linked import expression_heatmap
from ..options import SCHEME, Choice, Variable
from ..panel import Drawing, Fact, Panel, Section

FEW_GENES = 1000  # fewer make a chosen panel, not a transcriptome
LABELS = Variable("cm1_labels", "Labels", (SCHEME,), "classes", help="The classes whose marker genes are wanted.")


@once_per_scene
def _comparable(scene: Scene) -> list[str] | None:
    """In a pool of several platforms, the genes that CM1 may choose from. It has no way to adjust for cohort."""
    pool, genes = scene.dataset.pool, list(scene.dataset.cohort.expression.columns)
    kept = pool.comparable(genes, scene.table.index) if pool else genes
    return kept if len(kept) < len(genes) else None


@once_per_scene
def _ranking(scene: Scene) -> Ranking:
    comparable = _comparable(scene)
    comparable_notes(comparable)  # declines if there are none
    return ranking(scene.dataset.cohort.expression, scene.groups(LABELS.value(scene)), comparable)


GENE = Choice("cm1_gene", "Gene", lambda scene: {gene: gene for gene in _ranking(scene).genes})


def few_genes_notes(scene: Scene) -> list[str]:
    measured = scene.dataset.cohort.expression.shape[1]
    note = f"The file has only {measured:,} genes. The list is the best of those, and better ones may be unmeasured."
    return [note] if measured < FEW_GENES else []


def draw_top_ten(scene: Scene) -> Drawing:
    found = _ranking(scene)
    sides = found.top.groupby(["class", "direction"])["gene"].agg(", ".join).unstack()
    sides = sides.reindex(index=found.labels.cat.categories, columns=["Up", "Down"])
    shown = pd.DataFrame(
        {"Class": sides.index, "n": found.labels.value_counts(), "Highest": sides["Up"], "Lowest": sides["Down"]},
        index=sides.index,
    )
    notes = scene.caveats([LABELS.value(scene)]) + few_genes_notes(scene) + comparable_notes(_comparable(scene))
    if found.too_small:
        notes.append(f"Left out, with under {SMALLEST_CLASS} samples: {', '.join(found.too_small)}.")
    if not scene.dataset.cohort.scale.within_sample:
        notes.append(ON_Z_SCORES)
    caption = (
        "The five genes with the highest and the five with the lowest CM1 score in each class, best first. "
        "CM1 is the class's mean minus the rest's, over one plus the range of the rest."
    )
    facts = [Fact("Genes scored", f"{len(found.scores):,}"), Fact("In the CM1 list", str(len(found.genes)))]
    table = found.top.rename(columns={"score": "cm1_score"}).assign(n=found.top["class"].map(dict(shown["n"])))
    return Drawing(caption, found.labels.count(), table, facts=facts, shown=shown, notes=notes)


def draw_boxes(scene: Scene) -> Drawing:
    drawing = plot_drawing(scene, (LABELS.value(scene), GENE_KEY + GENE.value(scene)))
    return replace(
        drawing, caption=f"{drawing.caption} The gene was picked for differing, so p overstates the evidence."
    )


def heatmap_drawing(scene: Scene, expression: pd.DataFrame, strips: Mapping[str, pd.Series], units: str) -> Drawing:
    caption = "Each column is a sample. Red is above the row's mean and blue below."
    table = pd.DataFrame(strips).join(expression.add_suffix(f", {units}"), how="right").rename_axis("sample")
    drawn = expression_heatmap(scene, expression, strips)
    return Drawing(caption, len(table), table, drawn, notes=thinning_notes(len(table)))


def draw_heatmap(scene: Scene) -> Drawing:
    found = _ranking(scene)
    expression, title = scene.expression(found.genes)[found.labels.notna()], scene.label(LABELS.value(scene))
    return heatmap_drawing(scene, expression, {title: found.labels}, scene.dataset.cohort.scale)


def draw_scores(scene: Scene) -> Drawing:
    found = _ranking(scene)
    scores = found.scores.loc[found.genes]
    ranks = found.top.pivot(index="gene", columns="class", values="rank").reindex_like(scores)
    layout = {
        "xaxis": {"side": "top"}, "yaxis": {"dtick": 1, "tickfont": {"size": 9.5}},
        "height": max(160, 12 * len(scores)) + 60, "margin": {"b": 8},
    }  # fmt: skip
    drawn = shaded_table(
        scores.rename_axis(index=None, columns=None), layout, zmid=0, colorscale=DIVERGING, textfont={"size": 9.5},
        text=ranks.map(readable).to_numpy(), hovertemplate="%{y} in %{x}: %{z}<extra></extra>",
        customdata=[[gene] * scores.shape[1] for gene in scores.index], meta={"option": GENE.key},
    )  # fmt: skip
    caption = "Red is a positive score and blue a negative one; numbers are ranks. Click a gene for its box plot."
    return Drawing(caption, found.labels.count(), found.scores.add_prefix("CM1 score in ").rename_axis("gene"), drawn)


def draw_overlap(scene: Scene) -> Drawing:
    found = _ranking(scene)
    table = overlap(found.genes, found.scores.index)
    caption = (
        "The CM1 list found here, against the list that Milioli 2015 found in METABRIC and against PAM50's genes. "
        "Only a gene that was measured can be shared."
    )
    return Drawing(caption, found.labels.count(), table, shown=table)


SECTION = Section(
    "cm1",
    "Marker genes",
    [
        Panel("top_ten", "The balanced top ten of each class", draw_top_ten, width=7, height=240),
        Panel("boxes", "One gene by class", draw_boxes, (GENE,), width=5, height=260),
        Panel("heatmap", "Expression of the marker genes", draw_heatmap, width=8),
        Panel("scores", "Each gene's score", draw_scores, width=4),
        Panel("overlap", "Overlap with published lists", draw_overlap, width=12, height=120),
    ],
    options=(LABELS,),
    introduction="Find the genes that best set each class apart, for any labelling of your samples. They are "
    "ranked by the CM1 score: how far a class's mean lies from that of the rest (Milioli 2015).",
)
