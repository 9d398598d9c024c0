"""The annotated heatmap."""

from collections.abc import Iterable

import pandas as pd

from ...core.analysis.genes.profiles import variability, within_strata
from ...core.errors import Unavailable
from ...core.figures.heatmap import thinning_notes
from ...core.methods.peers.parameters import hallmark_sets
from ...core.methods.ssgsea import SIGNATURES
from ...core.pool import COHORT
from ...core.profile.centroids import pam50_genes
from ...core.views.scene import GENE, Scene
from ..grouping import SPLIT, by_member
from ..linked import expression_heatmap
from ..options import OTHER_SCHEME, Choice, GeneList, Variable
from ..panel import Drawing, Panel
from .choices import BY, found_genes, readable_set

PAM50, VARIABLE, SIGNATURE_GENES, USERS = "pam50", "variable", "signatures", "set:"
MOST_VARIABLE, MOST_GENES, FEWEST_SAMPLES = 50, 300, 3


def _sets(scene: Scene) -> dict[str, Iterable[str]]:
    hallmarks = {f"Hallmark: {readable_set(name)}": genes for name, genes in hallmark_sets().items()}
    return {**scene.dataset.signatures, **scene.variables.file_sets[0], **hallmarks}


def _lists(scene: Scene) -> dict[str, str]:
    ours = {PAM50: "PAM50", VARIABLE: f"The {MOST_VARIABLE} most variable", SIGNATURE_GENES: "The three signatures"}
    return ours | {USERS + name: name for name in _sets(scene)}


GENES = Choice("heatmap_genes", "Genes", _lists, help="Your own signatures, added under Signatures, are listed too.")
PASTED = GeneList("heatmap_pasted", "Or your own genes")
STRIPS = Variable(
    "heatmap_strips", "Annotations", (COHORT, OTHER_SCHEME, "receptor_group", "grade"), multi=True, rare=True
)


def draw(scene: Scene) -> Drawing:
    if len(scene.table) < FEWEST_SAMPLES:
        raise Unavailable(f"A heatmap compares samples with each other, so it needs at least {FEWEST_SAMPLES}.")
    first = BY.value(scene)
    keys = [first, *(key for key in STRIPS.value(scene) if scene.all_values(key)[scene.shown].notna().any())]
    strips = {scene.label(key): scene.groups(key, SPLIT.value(scene)) for key in keys}
    groups, matrix = strips[scene.label(first)], scene.dataset.cohort.expression
    variable = GENES.value(scene) == VARIABLE and not PASTED.value(scene)
    if variable:
        genes, notes = list(variability(matrix, by_member(scene, scene.table.index)).index), list[str]()
    else:
        genes, notes = found_genes(PASTED.value(scene) or _chosen(scene), matrix.columns)
    if not genes:
        raise Unavailable(notes[0])
    adjustment = scene.dataset.adjustment(groups, genes)
    genes = list(adjustment.genes[: MOST_VARIABLE if variable else None])
    if len(genes) > MOST_GENES:
        notes.append(f"The first {MOST_GENES} of the {len(genes):,} genes are drawn.")
    expression = shown = scene.expression(genes[:MOST_GENES])
    if adjustment.strata is not None and scene.dataset.pool:
        shown = within_strata(expression, groups, scene.dataset.pool.membership)
    caption = (
        f"Each row is a gene, red above its mean and blue below; each column is a sample. Samples are sorted by "
        f"{scene.label(first)}, then clustered within each group, and genes are clustered (Ward's method). "
        + adjustment.note
    ).strip()
    notes += thinning_notes(len(expression)) + scene.caveats(keys)
    if expression.isna().any(axis=None):
        notes.append("Grey cells were not measured.")
    table = pd.concat([pd.DataFrame(strips), expression.add_prefix(GENE)], axis=1).rename_axis("sample")
    subtitle = f"{'Your genes' if PASTED.value(scene) else GENES.in_words(scene)} by {scene.label(first)}"
    return Drawing(caption, len(table), table, expression_heatmap(scene, shown, strips), notes=notes, subtitle=subtitle)


def _chosen(scene: Scene) -> list[str]:
    ours = {PAM50: pam50_genes(), SIGNATURE_GENES: [gene for genes in SIGNATURES.values() for gene in genes]}
    return list((ours | {USERS + name: genes for name, genes in _sets(scene).items()})[GENES.value(scene)])


HEATMAP = Panel("heatmap", "Expression heatmap", draw, width=12, height=600)
