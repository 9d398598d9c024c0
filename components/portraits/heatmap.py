"""The annotated heatmap."""

import pandas as pd

from subtype_explorer.analysis.patients import normal_tissue
from subtype_explorer.analysis.pooling import COHORT
from subtype_explorer.analysis.profiles import most_variable
from subtype_explorer.components.linked import expression_heatmap
from subtype_explorer.figures.heatmap import thinning_notes
from subtype_explorer.components.grouping import SPLIT, normal_tissue_remark, tumour_groups
from subtype_explorer.components.options import Choice, GeneList, Variable
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.components.portraits.choices import BY, found_genes, scaling_notes, users_sets
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.centroids import pam50_genes
from subtype_explorer.methods.ssgsea import SIGNATURES
from subtype_explorer.scene import Scene

PAM50, VARIABLE, SIGNATURE_GENES, USERS = "pam50", "variable", "signatures", "set:"
MOST_VARIABLE, MOST_GENES, FEWEST_SAMPLES = 50, 300, 3


def _lists(scene: Scene) -> dict[str, str]:
    ours = {PAM50: "PAM50", VARIABLE: f"The {MOST_VARIABLE} most variable", SIGNATURE_GENES: "The three signatures"}
    return ours | {USERS + name: name for name in users_sets(scene)[0]}


GENES = Choice("heatmap_genes", "Genes", _lists, help="Sets from a GMT file, added under Signatures, are listed too.")
PASTED = GeneList("heatmap_pasted", "Or your own genes")
STRIPS = Variable("heatmap_strips", "Annotations", (COHORT, "pam50", "receptor_group", "grade"), multi=True)


def draw(whole: Scene) -> Drawing:
    first = BY.value(whole)
    strays = normal_tissue(whole.table) & tumour_groups(whole, first).isna()
    scene = whole.only(whole.table.index[~strays]) if strays.any() else whole
    if len(scene.table) < FEWEST_SAMPLES:
        raise Unavailable(f"A heatmap compares samples with each other, so it needs at least {FEWEST_SAMPLES}.")
    genes, notes = found_genes(PASTED.value(scene) or _chosen(scene), scene.dataset.cohort.expression.columns)
    if not genes:
        raise Unavailable(notes[0])
    if len(genes) > MOST_GENES:
        notes.append(f"The first {MOST_GENES} of the {len(genes):,} genes are drawn.")
    keys = [first, *(key for key in STRIPS.value(scene) if scene.all_values(key)[scene.shown].notna().any())]
    strips = {scene.label(key): scene.groups(key, SPLIT.value(scene)) for key in keys}
    expression = scene.expression(genes[:MOST_GENES])
    caption = (
        f"Each row is a gene, red above its mean and blue below; each column is a sample. Samples are sorted by "
        f"{scene.label(first)}, then clustered within each group, and genes are clustered (Ward's method). "
        + normal_tissue_remark(whole, expression.index)
    ).strip()
    notes += thinning_notes(len(expression)) + scene.caveats(keys) + scaling_notes(scene)
    if expression.isna().any(axis=None):
        notes.append("Grey cells were not measured.")
    table = pd.concat([pd.DataFrame(strips), expression], axis=1).rename_axis("sample")
    return Drawing(caption, len(table), table, expression_heatmap(scene, expression, strips), notes=notes)


def _chosen(scene: Scene) -> list[str]:
    choice = GENES.value(scene)
    if choice == PAM50:
        return list(pam50_genes())
    if choice == VARIABLE:
        return most_variable(scene.dataset.cohort.expression, tuple(scene.table.index), MOST_VARIABLE)
    if choice == SIGNATURE_GENES:
        return [gene for genes in SIGNATURES.values() for gene in genes]
    return users_sets(scene)[0][choice.removeprefix(USERS)]


HEATMAP = Panel("heatmap", "Expression heatmap", draw, width=12, height=600)
