"""How the 24 classifiers voted on the user's cohort, and the statistics of Milioli 2015."""

from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd

from ...core.errors import Unavailable
from ...core.figures.base import ACCENT, FAINT, ORANGE, Links, axis, colours, figure
from ...core.figures.cells import shaded_table
from ...core.figures.counts import stacked_bars
from ...core.figures.heatmap import thinned, thinning_notes
from ...core.figures.labels import shortened
from ...core.methods.cm1 import INCONSISTENT
from ...core.views.scene import Scene
from ..labellings import agreement_drawing
from ..options import Choice
from ..panel import Drawing, Fact, Panel, Section
from .ensemble_run import EVERY_SET, LAUNCHER, SET, before_and_after, in_set, until_run

MARKS = ((ACCENT, "circle"), (ORANGE, "diamond"))  # of the two lists of genes
HEADINGS = {
    "set": "Samples", "list": "Genes", "n": "n", "labelled": "With an original label", "inconsistent": "Inconsistent",
    "kappa_original": "Kappa with original", "rand_original": "Adjusted Rand", "kappa_among": "Kappa among classifiers",
    "cramers_v": "Cramér's V", "sensitivity": "Average sensitivity",
    "kappa_lists": "Kappa between lists", "rand_lists": "Rand between lists",
}  # fmt: skip


def draw_summary(scene: Scene) -> Drawing:
    outcome = scene.outcome(LAUNCHER.procedure)
    summary, facts = outcome.tables["summary"], outcome.facts
    shown = summary.assign(**summary.select_dtypes(float).map("{:.2f}".format, na_action="ignore").astype(object))
    shown = shown.assign(**{name: shown[name] + " ± " + shown[f"{name}_sd"] for name in ("cramers_v", "sensitivity")})
    shown = shown.filter(list(HEADINGS)).rename(columns=HEADINGS)
    tested = summary["set"].nunique() > 1
    design = f"Trained on {facts['training']}" if tested else "Ten-fold cross-validation"
    chosen = summary[summary["list"] == facts["lists"][0]]
    headline = [
        Fact("Labels learnt", facts["labels"]),
        Fact(facts["lists"][0], f"{len(facts['genes'])} genes", ", ".join(facts["genes"])),
        Fact("Design", design + (", each set scaled" if facts["scaled"] else "")),
        Fact("Inconsistent", f"{chosen['inconsistent'].sum() / chosen['n'].sum():.1%}", "No class had 13 of 24 votes."),
    ]
    caption = (
        "No classifier votes on a patient that it learnt from"
        + (f": {facts['training']} is cross-validated in ten folds. " if tested else ". ")
        + "Kappa is Fleiss': 1 is full agreement and 0 is chance. Cramér's V and average sensitivity are the mean ± SD "
        "of the 24 classifiers against the original labels."
    )
    return Drawing(caption, chosen["n"].sum(), summary, facts=headline, shown=shown, notes=facts["notes"])


def draw_changes(scene: Scene) -> Drawing:
    titles, caption = ("Original label", "Ensemble label"), "A new label needs more than half of the 24 votes."
    drawing = agreement_drawing(scene, *before_and_after(scene), titles, caption)
    return replace(drawing, facts=())  # the table above has Fleiss' kappa, as the paper does


def draw_votes(scene: Scene) -> Drawing:
    votes = scene.outcome(LAUNCHER.procedure).tables["votes"]
    labels = scene.groups("ensemble_label")[in_set(scene)].dropna()
    if labels.empty:
        raise Unavailable("None of these samples was voted on.")
    order = pd.DataFrame({"label": labels, "doubt": -scene.values("ensemble_votes")[labels.index]})
    votes = votes.loc[order.sort_values(["label", "doubt"]).index]
    drawn = votes.loc[thinned(votes.index)]
    shades, selected = colours(scene.levels("ensemble_label")), scene.selected
    traces = [
        {
            "type": "scatter", "mode": "lines", "name": name, "y": counts.to_numpy(), "stackgroup": "votes",
            "line": {"shape": "hvh", "width": 0}, "fillcolor": shades[name], "hovertext": drawn.index,
            "hovertemplate": f"%{{hovertext}}<br>{escape(name)}: %{{y}} votes<extra></extra>",
            "customdata": drawn.index.tolist(), "meta": {"select": "samples"},
        }
        for name, counts in drawn.items()
    ]  # fmt: skip
    if selected is not None:
        places = np.flatnonzero(selected[drawn.index])
        marker = {"symbol": "line-ns-open", "size": 7, "color": "black"}
        ticks = {"x": places, "y": np.full(len(places), 24.8), "marker": marker, "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "markers", "name": "Selected", **ticks})
    xaxis = axis("Samples, by label and votes", showticklabels=False, ticks="", range=[-0.5, len(drawn) - 0.5])
    yaxis = axis("Votes", range=[0, 25.5], dtick=6)
    stacked = figure(traces, xaxis=xaxis, yaxis=yaxis, showlegend=True, legend={"traceorder": "normal"})
    caption = f"Each sample's 24 votes. A column of one colour is unanimous; the {INCONSISTENT} samples come last."
    table = pd.concat([labels[votes.index], votes.add_prefix("Votes for ")], axis=1).rename_axis("sample")
    return Drawing(caption, len(votes), table, stacked, notes=thinning_notes(len(votes)))


MEASURES = {"cramers_v": "Cramér's V", "sensitivity": "Average sensitivity", "accuracy": "Accuracy"}
MEASURE = Choice("ensemble_measure", "Measure", MEASURES | {"kappa": "Fleiss' kappa of each class"})


def draw_members(scene: Scene) -> Drawing:
    """Of the chosen set, or else of the training set."""
    outcome, measure = scene.outcome(LAUNCHER.procedure), MEASURE.value(scene)
    name = outcome.facts["training"] if SET.value(scene) == EVERY_SET else SET.value(scene)
    table, along, count = ("members", "classifier", "labelled") if measure in MEASURES else ("classes", "class", "n")
    rows, summary = (outcome.tables[key][outcome.tables[key]["set"] == name] for key in (table, "summary"))
    if rows[measure].isna().all():
        raise Unavailable(f"{name} has too few labels to judge the classifiers by.")
    traces = [
        {
            "type": "scatter", "mode": "markers", "name": genes, "x": part[measure].round(3), "y": part[along],
            "marker": {"color": shade, "size": 8, "symbol": symbol}, "hovertemplate": "%{y}: %{x}<extra></extra>",
        }
        for (genes, part), (shade, symbol) in zip(rows.groupby("list", sort=False), MARKS, strict=False)
    ]  # fmt: skip
    names = axis(type="category", autorange="reversed", dtick=1, showgrid=True, gridcolor=FAINT, ticks="")
    drawn = figure(traces, xaxis=axis(MEASURE.in_words(scene)), yaxis=names, showlegend=True)
    judged = "each classifier against the original labels" if measure in MEASURES else "the 24 against each other"
    return Drawing(f"{name}: {judged}; 1 is best.", summary[count].max(), outcome.tables[table], drawn)


def draw_distribution(scene: Scene) -> Drawing:
    outcome = scene.outcome(LAUNCHER.procedure)
    counts = outcome.tables["distribution"]
    labels = counts.loc[counts.index.repeat(counts["n"])].reset_index()
    bars, classes = (labels[key].astype(pd.CategoricalDtype(labels[key].unique())) for key in ("distribution", "class"))
    drawn = stacked_bars(bars, classes, "", Links(colours=lambda _: scene.colours("ensemble_label")))
    counts = counts.assign(share=counts["n"] / counts.groupby("distribution")["n"].transform("sum"))
    caption = "The share of each class before and after relabelling."
    return Drawing(caption, len(outcome.tables["votes"]), counts, drawn)


def draw_distances(scene: Scene) -> Drawing:
    outcome = scene.outcome(LAUNCHER.procedure)
    distances = outcome.tables["distances"]
    numbers = pd.RangeIndex(1, len(distances) + 1)
    names = [f"{shortened(name, 36)} ({number})" for number, name in zip(numbers, distances.index, strict=True)]
    text = distances.map("{:.2f}".format).to_numpy()
    layout = {"yaxis": {"tickvals": names, "ticktext": names}}
    drawn = shaded_table(pd.DataFrame(distances.to_numpy(), names, numbers), layout, zmin=0, text=text)
    caption = "The square root of the Jensen-Shannon divergence between the shares: 0 is the same, 1 is disjoint."
    return Drawing(caption, len(outcome.tables["votes"]), distances.rename_axis("distribution"), drawn)


SECTION = Section(
    "ensemble",
    "Do the labels hold up? A vote of 24 classifiers",
    until_run(
        LAUNCHER,
        Panel("summary", "Agreement", draw_summary, width=12, height=120, filtered=False),
        Panel("changes", "Original against new labels", draw_changes, (SET,), width=5, height=280),
        Panel("votes", "Votes per sample", draw_votes, (SET,), width=7, height=350),
        Panel("members", "The classifiers", draw_members, (SET, MEASURE), height=460, filtered=False),
        Panel("distribution", "Class shares", draw_distribution, height=500, filtered=False),
        Panel("distances", "Distance between the shares", draw_distances, width=12, height=220, filtered=False),
    ),
    launcher=LAUNCHER,
    introduction="24 different classifiers learn your labels and vote on samples they have not seen (Milioli 2015). "
    "Their majority shows which labels hold up, and joins the sample table as Ensemble label.",
)
