"""The signature that the procedure of Dai 2015 finds in the user's cohort."""

import pandas as pd

from ...core.analysis.genes.coexpression import coexpression
from ...core.analysis.genes.gene_sets import over_representation
from ...core.analysis.groups.comparisons import SIGNIFICANT, format_p
from ...core.dataset import Outcome
from ...core.errors import Unavailable
from ...core.figures.base import ACCENT, VERMILION, axis, figure
from ...core.figures.network import network
from ...core.profile.centroids import pam50_genes
from ...core.views.scene import Scene
from ..genes.choices import FILE, GMT, SETS, chosen_sets
from ..labellings import agreement_drawing
from ..options import SCHEME, Choice, Number, Variable
from ..panel import Drawing, Fact, Launcher, Panel, Section
from .cm1 import few_genes_notes, heatmap_drawing
from .ensemble_run import until_run

MOST_SETS_SHOWN = 12

LAUNCHER = Launcher(
    "signature_discovery",
    "Find the signature",
    (
        Variable("signature_labels", "Groups", ("receptor_group", "er", SCHEME), "classes"),
        Choice(
            "signature_molecules",
            "Molecules",
            lambda scene: {"mrna": "mRNA"} | ({} if scene.dataset.cohort.mirna is None else {"mirna": "miRNA"}),
            help="Add a miRNA file to the cohort to find a miRNA signature too.",
        ),
    ),
)
THRESHOLD = Number("coexpression", "Least correlation", 0.55, 0.1, 1, 0.05, rare=True)


def _result(scene: Scene) -> Outcome:
    return scene.outcome("signature_discovery")


def _is_mirna(scene: Scene) -> bool:
    return _result(scene).facts["molecules"] == "mirna"


def _noun(scene: Scene) -> str:
    return "miRNAs" if _is_mirna(scene) else "Genes"


def _matrix(scene: Scene) -> pd.DataFrame:
    cohort = scene.dataset.cohort
    return cohort.mirna if _is_mirna(scene) and cohort.mirna is not None else cohort.expression


def _expression(scene: Scene) -> pd.DataFrame:
    """The signature in the filtered samples that have a group."""
    genes = _result(scene).tables["signature"]["gene"]
    return _matrix(scene)[genes].loc[scene.values("signature_original").dropna().index]


def draw_summary(scene: Scene) -> Drawing:
    outcome, noun = _result(scene), _noun(scene)
    scores = outcome.tables["scores"]
    fitted, held_out = (rows.set_index("list") for _, rows in scores.groupby("samples", sort=False))
    shown = pd.DataFrame({"List": fitted.index, noun: fitted["genes"]})
    for title, rows in (("held out", held_out), ("as fitted", fitted)):
        shown[f"F-value, {title}"] = rows["f_value"].map("{:.2f}".format)
        shown[f"Rand, {title}"] = rows["rand"].map("{:.2f}".format)
    facts = [
        Fact("Groups", outcome.facts["labels"]),
        Fact("Signature", f"{len(outcome.tables['signature'])} {noun if _is_mirna(scene) else 'genes'}"),
        Fact("Held-out agreement", f"{outcome.facts['agreement']:.0%}", "Of the centroid classifier with the groups."),
    ]
    caption = (
        "The samples are clustered on each list, and the clusters compared with the groups: for the F-value and the "
        "Rand index, 1 is a perfect match. Trust the held-out figures: they are the mean of five folds, each clustered "
        "on a list chosen without it."
    )
    notes = list(outcome.facts["notes"])
    notes += [] if _is_mirna(scene) else few_genes_notes(scene)
    return Drawing(caption, outcome.facts["n"], scores, facts=facts, shown=shown, notes=notes)


def draw_search(scene: Scene) -> Drawing:
    outcome = _result(scene)
    search = outcome.tables["search"]

    def trace(rows: pd.DataFrame, **style: object) -> dict[str, object]:
        hover = "%{x} kept, at K = %{hovertext}: F = %{y:.3f}<extra></extra>"
        points = {"x": rows["genes"], "y": rows["f_value"], "hovertext": rows["strength"].round(2)}
        return {"type": "scatter", "hovertemplate": hover, **points, **style}

    traces = [
        trace(search, mode="lines+markers", line={"color": ACCENT}),
        trace(search[search["chosen"]], mode="markers", marker={"color": VERMILION, "size": 12}),
    ]
    drawn = figure(traces, xaxis=axis(f"{_noun(scene)} kept"), yaxis=axis("F-value"), showlegend=False)
    caption = "Each point is one value of K, which scales how many representatives a cluster gets. The best is marked."
    return Drawing(caption, outcome.facts["n"], search, drawn)


def draw_heatmap(scene: Scene) -> Drawing:
    units = "log2" if _is_mirna(scene) else scene.dataset.cohort.scale
    strips = {"Group": scene.groups("signature_original"), "Nearest centroid": scene.groups("signature_label")}
    return heatmap_drawing(scene, _expression(scene), strips, units)


def draw_clusters(scene: Scene) -> Drawing:
    outcome = _result(scene)
    clusters, members = outcome.tables["clusters"], outcome.tables["signature"]
    shown = pd.DataFrame(
        {
            _noun(scene): clusters["genes"],
            "Cohesiveness": clusters["cohesiveness"].map("{:.2f}".format, na_action="ignore"),
            "Kept": clusters["representatives"],
            "Representatives": clusters["cluster"].map(members.groupby("cluster")["gene"].agg(", ".join)),
        }
    )
    caption = (
        "One row per cluster of the differential list. The less cohesive a cluster, the more representatives it gets. "
        "Cohesiveness is 1 / (the mean distance within it × the square root of its size)."
    )
    return Drawing(caption, outcome.facts["n"], members.merge(clusters, on="cluster"), shown=shown)


def draw_by_class(scene: Scene) -> Drawing:
    outcome = _result(scene)
    differential, kept = outcome.tables["differential"], outcome.tables["by_class"]
    marked = kept["gene"] + kept["log2_fold_change"].gt(0).map({True: "↑", False: "↓"})
    shown = pd.DataFrame(index=scene.levels("signature_original"))
    shown = shown.assign(
        Group=shown.index,
        Differential=differential["class"].value_counts().reindex(shown.index, fill_value=0),
        Representatives=marked.groupby(kept["class"]).agg(", ".join),
    )
    table = differential.merge(kept[["class", "gene"]].assign(representative=True), how="left")
    table["representative"] = table["representative"].notna()
    table["differential_in_class"] = table["class"].map(dict(shown["Differential"]))
    caption = (
        "Each group against the rest: at most 60 with a twofold difference at a false discovery rate of 5%, "
        "reduced in the same way. Arrows show the direction in the group."
    )
    return Drawing(caption, outcome.facts["n"], table, shown=shown)


def draw_classifier(scene: Scene) -> Drawing:
    _result(scene)
    classes = scene.levels("signature_original")  # all of them: a filter may leave the two with none in common
    given, called = (scene.groups(key).cat.set_categories(classes) for key in ("signature_original", "signature_label"))
    caption = "Each sample's nearest centroid, with the signature and the centroids learnt without that patient."
    return agreement_drawing(scene, given, called, ("Group", "Nearest centroid"), caption)


def draw_network(scene: Scene) -> Drawing:
    expression, least = _expression(scene), THRESHOLD.value(scene)
    found = coexpression(expression, least)
    hubs = found.degrees[found.degrees > 0].nlargest(3)
    facts = [Fact("Links", f"{len(found.links):,}"), Fact("Most linked", ", ".join(hubs.index) or "None")]
    caption = (
        f"A link is a Pearson correlation of at least {least:g} in these samples: red if positive, blue if negative. "
        "Larger points have more links." + ("" if _is_mirna(scene) else " PAM50's genes are orange.")
    )
    return Drawing(caption, len(expression), found.links, network(found, pam50_genes()), facts)


def draw_enrichment(scene: Scene) -> Drawing:
    outcome = _result(scene)
    genes, measured = list(outcome.tables["signature"]["gene"]), _matrix(scene).columns
    if _is_mirna(scene) and SETS.value(scene) != FILE:
        raise Unavailable("Choose a GMT file whose sets list miRNAs to fill this in.")
    table, source = over_representation(genes, chosen_sets(scene), measured), SETS.in_words(scene)
    top = table[table["overlap"] > 0].head(MOST_SETS_SHOWN)
    shown = pd.DataFrame({"Set": top.index, "Size": top["size"], "Shared": top["genes"]})
    shown = shown.assign(p=top["p"].map(format_p), FDR=top["fdr"].map(format_p))
    caption = f"{len(table):,} sets from {source}, by Fisher's exact test among the {len(measured):,} measured. " + (
        f"{(table['fdr'] < SIGNIFICANT).sum():,} pass an FDR of {SIGNIFICANT:.0%}; the most enriched are shown."
        if len(top)
        else "None shares a member with the signature."
    )
    return Drawing(caption, outcome.facts["n"], table, shown=shown if len(top) else None)


SECTION = Section(
    "signature",
    "IHC signature",
    until_run(
        LAUNCHER,
        Panel("summary", "How well the signature parts the groups", draw_summary, width=7, height=200, filtered=False),
        Panel("search", "Choice of its size", draw_search, width=5, height=220, filtered=False),
        Panel("clusters", "Representatives overall", draw_clusters, height=200, filtered=False),
        Panel("by_class", "Representatives of each group", draw_by_class, height=200, filtered=False),
        Panel("classifier", "Centroid classifier", draw_classifier, width=5, height=240),
        Panel("enrichment", "Enriched gene sets", draw_enrichment, (SETS, GMT), width=7, height=120, filtered=False),
        Panel("heatmap", "Expression of the signature", draw_heatmap, width=12),
        Panel("network", "Co-expression network", draw_network, (THRESHOLD,), width=12),
    ),
    launcher=LAUNCHER,
    introduction="Reduce the genes that differ between the receptor groups, or any other classes, to at most 120 "
    "that stand for the rest (Dai 2015).",
)
