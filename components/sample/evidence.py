"""What the tumour's call rests on: its genes, and the sample's quality."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.export.provenance import RELATIVE
from ...core.figures.base import COLOURS
from ...core.methods.catalogue import result_columns
from ...core.methods.inputs import Inputs
from ...core.methods.pam50 import gene_contributions
from ...core.methods.quality import FEWEST_SAMPLES, PASSED, UNCHECKED
from ...core.methods.tissue import TUMOUR
from ...core.profile.centroids import P11, P18, pam50_genes
from ..panel import Drawing
from .call import name_of
from .tumour import IN_THE_HEADLINE, Tumour, render, tumour_panel

GENES_FOR, GENES_AGAINST = 6, 3
WEIGHED_AT_ONCE = 32  # tumours; so many take about twice as long as one
ROLES = {
    "ESR1": "oestrogen receptor",
    "PGR": "progesterone receptor",
    "ERBB2": "HER2",
    "GRB7": "beside HER2",
    **dict.fromkeys(("EGFR", "FGFR4"), "growth-factor receptor"),
    **dict.fromkeys(("KRT5", "KRT14", "KRT17", "CDH3", "FOXC1", "MIA", "SFRP1", "PHGDH"), "basal"),
    **dict.fromkeys(
        ("BAG1", "BCL2", "BLVRA", "CXXC5", "FOXA1", "GPR160", "MAPT", "MLPH", "NAT1", "SLC39A6"), "luminal"
    ),
    **dict.fromkeys((*P11, *P18), "proliferation"),
}
MARKS = {
    TUMOUR: "The RNA is consistent with a breast tumour",
    PASSED: "It passed the quality checks that these data allow",
    UNCHECKED: f"RNA quality was not checked: that takes a study of {FEWEST_SAMPLES} samples or more",
}


def _weighed(tumour: Tumour) -> np.ndarray:
    """Each PAM50 gene's weight between the call and its runner-up, its level, and its value as it was read.

    Neighbours are weighed with it, for their own reports. Centred values mean something only with all of their study.
    """
    dataset, whole = tumour.scene.dataset, tumour.scene.dataset.as_measured(tumour.id)
    size = WEIGHED_AT_ONCE if whole.scale.within_sample else len(whole.samples)
    batch, row = divmod(whole.samples.get_indexer([tumour.id])[0], size)
    rows = slice(batch * size, (batch + 1) * size)

    def weigh() -> np.ndarray:
        cohort = replace(whole, expression=whole.expression.iloc[rows], clinical=whole.clinical.iloc[rows])
        inputs, calls = Inputs(cohort, dataset.models), dataset.results.reindex(cohort.samples)
        weights = gene_contributions(inputs, calls["pam50"].to_numpy(str), calls["pam50_runner_up"].to_numpy(str))
        return np.stack([weights, inputs.profile.centred, cohort.values(pam50_genes())], axis=1)

    return dataset.once((_weighed, whole.samples[rows.start]), weigh)[row]


def draw_genes(tumour: Tumour) -> Drawing:
    subtype, rival = tumour.require("pam50", "single-sample PAM50 call"), tumour.get("pam50_runner_up")
    genes, (weight, level, as_read) = np.array(pam50_genes()), _weighed(tumour)
    measured = np.flatnonzero(~np.isnan(as_read))
    ranked = measured[np.argsort(-weight[measured], kind="stable")]
    shown = np.r_[ranked[weight[ranked] > 0][:GENES_FOR], ranked[weight[ranked] < 0][-GENES_AGAINST:]]
    genes, weight, high = genes[shown], weight[shown], level[shown] > np.median(level)
    lengths = 100 * weight / (weight.max(initial=0) - weight.min(initial=0))  # in percent of the chart's width
    zero = -lengths.min(initial=0)
    bars = [
        (_label(gene, is_high), zero + min(length, 0), abs(length), COLOURS[subtype if length > 0 else rival])
        for gene, is_high, length in zip(genes, high, lengths, strict=True)
    ]
    html = render("weights", bars, zero, name_of(subtype), name_of(rival))
    caption = "The PAM50 genes that weigh most between the call and its runner-up; a longer bar weighs more."
    if behind := tumour.get("bcc_genes"):
        caption += f" Behind the BCC call: {behind}."
    table = pd.DataFrame({"log_odds": weight, "high": high}, pd.Index(genes, name="gene"))
    return Drawing(caption, 1, table, html=html)


def _label(gene: str, is_high: bool) -> str:
    return f"{'High' if is_high else 'Low'} {gene}" + (f" ({ROLES[gene]})" if gene in ROLES else "")


GENES = tumour_panel("genes", "The genes behind the PAM50 call", draw_genes)


def draw_quality(tumour: Tumour) -> Drawing:
    """Leaves out the findings that the top of the page has given."""
    given = {IN_THE_HEADLINE, "normal-removed", *(code for code, _ in tumour.warnings)}
    checks = ("quality",) if tumour.has(RELATIVE) else ("tissue", "quality")
    notes = [MARKS[mark] for mark in map(tumour.get, checks) if mark in MARKS]
    notes = [note for note in notes if not (tumour.unreliable and note == MARKS[PASSED])]
    if (share := tumour.get("normal_share")) is not None:
        amount = "Under 1%" if share < 0.01 else f"About {share:.0%}"
        notes.append(f"{amount} of the RNA comes from normal breast")
    if tumour.has("signature-read"):  # its findings describe it, below
        own = (name for name in tumour.scene.dataset.results.select_dtypes("number") if name not in result_columns())
        notes += [f"The score of {name} is {score:.2f}" for name in own if (score := tumour.get(name)) is not None]
    notes += dict.fromkeys(each.text for each in tumour.findings if each.code not in given)
    return Drawing("", 1, tumour.table("tissue", "normal_share", "quality", "flags"), html=render("quality", notes))


QUALITY = tumour_panel("quality", "Quality and notes", draw_quality)
