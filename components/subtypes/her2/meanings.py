"""The three things that are called HER2-low, and what sets BCC's apart (Turova 2025, Fig. 3)."""

from dataclasses import replace
from itertools import combinations

import pandas as pd

from ....core.analysis.groups.contingency import association
from ....core.analysis.groups.patients import independent
from ....core.analysis.subtypes.her2 import ERBB2, MEANINGS, PORTRAIT, by_median, meanings
from ....core.errors import Unavailable
from ....core.views.scene import GENE, Scene
from ...explore.plot import plot_drawing
from ...labellings import cross_drawing
from ...options import Choice
from ...panel import Drawing, Fact, Panel, Pick
from .standards import standard, standards, without_tpm

SUBTYPE, BAND, IHC = MEANINGS
DEFINITIONS = {
    SUBTYPE: "A molecular subtype: little ESR1, active androgen signalling, no ERBB2 amplification",
    BAND: "ERBB2 RNA from 6 to 8.5 log2 TPM",
    IHC: "The pathologist's score of 1+, or of 2+ without amplification",
}
SHORT = {SUBTYPE: "BCC subtype", BAND: "RNA band", IHC: "IHC class"}


def _labellings(scene: Scene) -> dict[str, pd.Series]:
    return standards(scene, [key for key, _ in MEANINGS.values()])


def definitions(scene: Scene) -> Drawing:
    found = _labellings(scene)
    rows, picks = [], []
    for name, (key, level) in MEANINGS.items():
        members, known = (int((found[key] == level).sum()), int(found[key].count())) if key in found else (0, 0)
        rows.append((name, DEFINITIONS[name], f"{members:,} of {known:,}" if known else "Not known here"))
        if members:
            picks.append(Pick(f"Select the {name}", [scene.conditions(found[key])[level]]))
    shown = pd.DataFrame(rows, columns=["Name here", "What it is", "Samples"])
    caption = "Only the IHC class is used to choose treatment. Neither RNA result can stand in for it."
    judged = pd.DataFrame(found).dropna(how="all").index
    return Drawing(caption, len(judged), shown, shown=shown, picks=picks)


def overlap(scene: Scene) -> Drawing:
    members = meanings(_labellings(scene))
    names = pd.Index([SHORT[name] for name in members])
    kinds = pd.Series([" and ".join(names[row]) or "None" for row in members.to_numpy()], members.index)
    order = kinds[members.sum(axis=1).sort_values(ascending=False, kind="stable").index].unique()
    kinds = kinds.astype(pd.CategoricalDtype(order)).rename("HER2-low by")
    caption = "The meanings in which each sample is HER2-low, among those with all of these results."
    return replace(cross_drawing(scene, kinds, scene.groups("bcc"), (), caption), notes=without_tpm(scene, ERBB2))


def _pairs(scene: Scene) -> dict[str, str]:
    known = [name for name, (key, _) in MEANINGS.items() if key in _labellings(scene.whole)]
    return {f"{first}/{second}": f"{SHORT[first]} and {SHORT[second]}" for first, second in combinations(known, 2)}


TWO = Choice("her2_low_pair", "Compare", _pairs, lacking="This needs HER2 IHC scores, or ERBB2 in TPM from RNA-seq.")


def pair(scene: Scene) -> Drawing:
    first, second = TWO.value(scene).split("/")
    (row_key, row_level), (column_key, column_level) = MEANINGS[first], MEANINGS[second]
    rows, columns = standard(scene, row_key), standard(scene, column_key)
    in_first, in_second = (rows == row_level) & columns.notna(), (columns == column_level) & rows.notna()
    caption = (
        f"{(in_first & in_second).sum():,} of the {in_first.sum():,} in the {first} are among the {in_second.sum():,} "
        f"in the {second}."
    )
    notes = without_tpm(scene, ERBB2) if "erbb2_band" in (row_key, column_key) else []
    return replace(cross_drawing(scene, rows, columns, (), caption), notes=notes)


TRAIT = Choice("her2_low_gene", "Gene", {gene: gene for gene in PORTRAIT}, ("EGFR",))


def trait(scene: Scene) -> Drawing:
    gene = TRAIT.value(scene)
    drawing = plot_drawing(scene, ("bcc", GENE + gene))
    order = ", ".join(by_median(scene.values(GENE + gene), independent(scene.table, scene.groups("bcc"))))
    here = order and f" From the highest median down, these are: {order}."
    return replace(drawing, caption=f"In the paper it is {PORTRAIT[gene]}.{here} {drawing.caption}")


def lar_overlap(scene: Scene) -> Drawing:
    if not scene.has("tnbc_type") or scene.table["tnbc_type"].isna().all():
        raise Unavailable(
            "No sample here has a TNBC type. It is given to triple-negative tumours, and needs several hundred genes."
        )
    types = scene.groups("tnbc_type").dropna()
    subtypes = (
        independent(scene.table, scene.groups("bcc")).reindex(types.index).dropna().cat.remove_unused_categories()
    )
    drawing = cross_drawing(scene, subtypes, types)
    low, lar = subtypes == MEANINGS[SUBTYPE][1], types[subtypes.index] == "LAR"
    facts = [
        Fact("BCC HER2-low subtype that is LAR", f"{(low & lar).sum():,} of {low.sum():,}", "55% in the paper."),
        Fact("LAR that is BCC HER2-low subtype", f"{(low & lar).sum():,} of {lar.sum():,}", "66% in the paper."),
    ]
    adjustment = scene.dataset.adjustment(groups := low.astype(str).astype("category"))
    caption = (
        "Triple-negative tumours only. The types are Lehmann's: basal-like 1 and 2, mesenchymal (M) and luminal "
        f"androgen receptor (LAR). {association(lar, groups, adjustment.strata).sentence} {adjustment.note}"
    ).strip()
    return replace(drawing, caption=caption, facts=facts, notes=scene.only(low.index).caveats(["receptor_group"]))


PANELS = (
    Panel("definitions", "What each one means", definitions, width=5),
    Panel("overlap", "How they overlap", overlap, width=7, height=240),
    Panel("two-meanings", "Two of the meanings", pair, (TWO,), width=4, height=280),
    Panel("traits", "Genes that set the subtype apart", trait, (TRAIT,), width=4, height=280),
    Panel("lar", "Overlap with the luminal androgen receptor type", lar_overlap, width=4, height=280),
)
