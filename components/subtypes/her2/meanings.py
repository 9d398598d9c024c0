"""The three things that are called HER2-low, and the overlap of BCC's with the LAR type (Turova 2025, Fig. 3)."""

from dataclasses import replace
from itertools import combinations

import pandas as pd

from ....core.analysis.groups.contingency import association
from ....core.analysis.groups.patients import independent
from ....core.analysis.subtypes.her2 import ERBB2, MEANINGS, meanings
from ....core.errors import Unavailable
from ....core.views.scene import Scene
from ...labellings import cross_drawing
from ...options import Choice
from ...panel import Drawing, Fact, Panel, Pick
from .standards import standard, standards, without_tpm

SUBTYPE, BAND, IHC = MEANINGS
ALL = "all"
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


def _comparisons(scene: Scene) -> dict[str, str]:
    known = [name for name, (key, _) in MEANINGS.items() if key in _labellings(scene.whole)]
    pairs = {f"{first}/{second}": f"{SHORT[first]} and {SHORT[second]}" for first, second in combinations(known, 2)}
    return ({ALL: "All three"} if len(pairs) > 1 else {}) | pairs


COMPARED = Choice("her2_low_pair", "Compare", _comparisons, lacking="This needs HER2 IHC scores, or ERBB2 in TPM.")


def overlap(scene: Scene) -> Drawing:
    names = list(MEANINGS) if (chosen := COMPARED.value(scene)) == ALL else chosen.split("/")
    labellings = {MEANINGS[name][0]: standard(scene, MEANINGS[name][0]) for name in names}
    members = meanings(labellings)
    counts = ", ".join(f"{count:,} in the {name}" for name, count in members.sum().items())
    caption = f"Of the samples with these results: {counts}. In all of these: {members.all(axis=1).sum():,}."
    rows, columns, *_ = labellings.values()
    if chosen == ALL:  # the subtypes against the other two together
        others = pd.Index([SHORT[BAND], SHORT[IHC]])
        kinds = [" and ".join(others[row]) or "Neither" for row in members[[BAND, IHC]].to_numpy()]
        columns = pd.Series(kinds, members.index, "category", "HER2-low by")
    notes = without_tpm(scene, ERBB2) if BAND in names else []
    return replace(cross_drawing(scene, rows, columns, (), caption), notes=notes)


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
    Panel("definitions", "What each one means", definitions, width=12),
    Panel("overlap", "How they overlap", overlap, (COMPARED,), width=7, height=280),
    Panel("lar", "Overlap with the luminal androgen receptor type", lar_overlap, width=5, height=280),
)
