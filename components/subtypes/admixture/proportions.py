"""The proportions within one subtype (the paper's figure 1), the other purity measures, and its EGFR figure."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from markupsafe import Markup

from ....core.analysis.subtypes.purity_groups import (
    REFIT,
    Purity,
    exclusive_top_quartile,
    mean_by_two_quartiles,
    proportion_keys,
    top_quartile,
)
from ....core.errors import Unavailable
from ....core.figures.base import COLOURS, FIXED_LEGEND, INK, MUTED, faded
from ....core.figures.cells import shaded_table
from ....core.figures.heatmap import legend_key
from ....core.methods.admixture import ADMIXTURE, SUBTYPES
from ....core.views.scene import GENE, Scene, these
from ...explore.plot import plot_drawing
from ...linked import histograms
from ...options import Choice, Gene
from ...panel import Drawing, Fact, Figure, Panel, Pick
from .options import SUBTYPE, chosen_purity, purity_notes

OPACITIES = (0.22, 0.55, 1.0)
MEANINGS = {
    "entropy": "Entropy is 0 for a pure tumour, and 2 for equal parts of all four subtypes.",
    "drc": "The distance ratio (DRC) is a tumour's distance to its own subtype over that to the nearest other, from "
    "the PAM50 genes alone. Low is pure; above 1, the other subtype is the nearer.",
}


def draw_histograms(scene: Scene) -> Drawing:
    chosen = chosen_purity(scene)
    drawing = _of_drc(scene, chosen) if chosen.proportions is None else _of_proportions(scene, chosen)
    conditions, counts = scene.conditions(groups := chosen.alternates()), groups.value_counts(sort=False)
    picks = [Pick(f"{name} ({count:,})", [conditions[name]]) for name, count in counts.items()]
    return replace(drawing, table=drawing.table.join(groups), notes=purity_notes(scene, chosen), picks=picks)


def _of_proportions(scene: Scene, chosen: Purity) -> Drawing:
    keys, proportions, cohort = proportion_keys(chosen.key), chosen.require_proportions(), chosen.reference.proportions
    layers = {"All": proportions.notna(), "Top quartile": top_quartile(proportions, cohort)}
    layers["Exclusive top quartile"] = exclusive_top_quartile(proportions, cohort)
    layers = {name: layer.rename(columns=keys) for name, layer in layers.items()}
    drawn = _layered(scene, {key: COLOURS[subtype] for subtype, key in keys.items()}, layers, "Proportion", (0, 1))
    low, median, high = proportions[chosen.subtype].quantile([0.1, 0.5, 0.9])
    name = scene.label(keys[chosen.subtype])
    facts = [Fact(f"Median {name}", f"{median:.2f}"), Fact("10th to 90th centile", f"{low:.2f} to {high:.2f}")]
    caption = (
        f"How much each {chosen.subtype} tumour resembles the four subtypes, in 100 bins; ↑ counts a bar that "
        "is cut short. The exclusive top quartile is in the top quartile of that proportion and of no other. "
        f"Click a button to select it.{_coverage(scene, chosen)}"
    )
    return Drawing(caption, len(proportions), proportions.add_prefix("p"), drawn, facts)


def _of_drc(scene: Scene, chosen: Purity) -> Drawing:
    drc = chosen.values.to_frame()
    layers = {"All": drc.notna(), "Most admixed quarter": top_quartile(drc, chosen.reference.values.to_frame())}
    span = (np.floor(chosen.values.min() * 10) / 10, np.floor(chosen.values.max() * 10 + 1) / 10)
    drawn = _layered(scene, {"drc": COLOURS[chosen.subtype]}, layers, "DRC (low is pure)", span)
    return Drawing(f"{MEANINGS['drc']} Click a button to select an outer quarter.", len(drc), drc, drawn)


def _layered(
    scene: Scene, shades: dict[str, str], layers: dict[str, pd.DataFrame], title: str, span: tuple[float, float]
) -> Figure:
    """Histograms with nested sets of tumours in deepening shades, and the selection as an outline."""
    members = layers["All"].index
    drawn = histograms(
        scene.only(members), shades, title, [these(members, SUBTYPE.value(scene))], span=span, margin={"t": 28}
    )
    opacity = dict(zip(layers, OPACITIES, strict=False))
    traces = []
    for key, shade in shades.items():
        whole, *selected = (trace for trace in drawn["data"] if trace["meta"]["brush"] == key)
        for name, layer in layers.items():
            counts = np.histogram(scene.table.loc[members[layer[key]], key], whole["x"])[0]
            traces.append(whole | {"y": np.append(counts, counts[-1]), "fillcolor": faded(shade, opacity[name])})
        traces += [trace | {"fill": "none", "line": {"shape": "hv", "width": 1.2, "color": INK}} for trace in selected]
    keys = [legend_key("", name, faded(MUTED, opacity[name])) for name in layers]
    keys += [] if scene.selected is None else [legend_key("", "Selected", INK, "square-open")]
    layout = drawn["layout"] | {"showlegend": True, "legend": FIXED_LEGEND}
    return {"data": [*(trace | {"showlegend": False} for trace in traces), *keys], "layout": layout}


def _coverage(scene: Scene, chosen: Purity) -> str:
    if chosen.key.startswith(REFIT):
        return ""
    used = scene.table.loc[chosen.values.index, "admixture_genes"]
    count = f"{used.min():,.0f}" + (f" to {used.max():,.0f}" if used.nunique() > 1 else "")
    return f" Projected with {count} of the model's {len(ADMIXTURE.genes(scene.dataset.models)):,} genes."


def draw_beside(measure: str, scene: Scene) -> Drawing:
    chosen = chosen_purity(scene)
    own = proportion_keys(chosen.key)[chosen.subtype]
    key = REFIT + measure if measure == "entropy" and chosen.key.startswith(REFIT) else measure
    if not scene.has(own):
        raise Unavailable("This needs proportions. Press 'Refit on this cohort' to get them from the genes present.")
    samples = chosen.values.index
    if key == "drc":
        samples = samples[scene.table.loc[samples, "pam50_4class"] == chosen.subtype]
    drawing = plot_drawing(scene.only(samples), (own, key))
    return replace(drawing, caption=f"Each point is a {chosen.subtype} tumour. {MEANINGS[measure]}", notes=())


def _others(scene: Scene) -> dict[str, str]:
    return {subtype: f"{subtype} proportion" for subtype in reversed(SUBTYPES) if subtype != SUBTYPE.value(scene)}


SHOWN_GENE = Gene("admixture_gene", "Gene", ("EGFR", "KRT5", "ESR1"))
ALTERNATE = Choice("admixture_alternate", "Other proportion", _others)


def draw_gene(scene: Scene) -> Drawing:
    chosen, gene, other = chosen_purity(scene), SHOWN_GENE.value(scene), ALTERNATE.value(scene)
    proportions = chosen.require_proportions()
    pair = proportions[[chosen.subtype, other]]
    cells = mean_by_two_quartiles(scene.values(GENE + gene), pair, chosen.reference.proportions)
    if cells.empty:
        raise Unavailable(f"{gene} has no value in these {chosen.subtype} tumours.")
    errors = cells["sem"].map(" ± {:.2f}".format, na_action="ignore").fillna("")
    text = list(map(Markup("{:.2f}{}<br>n = {:,}").format, cells["mean"], errors, cells["count"]))
    grid = cells.assign(text=text).pivot(index=other, columns=chosen.subtype).iloc[::-1]
    means = grid["mean"].rename_axis(index=f"{other} proportion", columns=f"{chosen.subtype} proportion")
    drawn = shaded_table(means, text=grid["text"].fillna("").to_numpy())
    caption = (
        f"Mean {gene} ({scene.dataset.cohort.scale}) ± its standard error in {chosen.subtype} tumours, by the "
        "quartiles of two proportions. Q1 is the lowest; tumours that tie, as many do at 0, share a quartile."
    )
    if (gene, chosen.subtype, other) == ("EGFR", "LumA", "Basal"):
        caption += " In Kumar 2023, EGFR rose with the Basal proportion within each quartile of LumA's."
    in_words = {"mean": f"Mean {scene.label_with_units(GENE + gene)}", "sem": "Standard error", "count": "Tumours"}
    table = cells.rename(columns={subtype: f"p{subtype} quartile" for subtype in SUBTYPES} | in_words)
    return Drawing(caption, int(cells["count"].sum()), table, drawn)


HISTOGRAMS = Panel("proportions", "Admixture within the subtype", draw_histograms, height=380)
ENTROPY = Panel("entropy", "Entropy", partial(draw_beside, "entropy"), width=3, height=380)
DRC = Panel("drc", "Distance ratio", partial(draw_beside, "drc"), width=3, height=380)
GENE_BY_QUARTILES = Panel("gene", "A gene by two quartiles", draw_gene, (SHOWN_GENE, ALTERNATE), width=12, height=260)
