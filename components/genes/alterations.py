"""Mutations and copy number: the oncoprint, enrichment in each group, and one gene's hotspots."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ...core.analysis.genes import alterations as found
from ...core.analysis.groups.comparisons import SIGNIFICANT, format_p
from ...core.errors import Unavailable
from ...core.figures.base import GREEN, INK, MUTED, ORANGE, PURPLE, SKY, UNKNOWN, VERMILION, axis, figure
from ...core.figures.by_group import by_group
from ...core.figures.cells import CELL_SHADES
from ...core.figures.heatmap import classes_trace, legend_key, thinned, thinning_notes
from ...core.figures.labels import apart
from ...core.views.once import once_per_scene
from ...core.views.scene import Scene, these
from ...core.views.variables import ALTERATIONS, alteration_of
from ...core.views.view import Condition
from ..linked import under_strips
from ..options import Choice, GeneList
from ..panel import Drawing, Figure, Panel
from .choices import compared, counted, found_genes, group_notes

DRIVERS, FREQUENT = "drivers", "frequent"
MOST_FREQUENT, MOST_GENES, MOST_ROWS, MOST_LABELS = 25, 60, 16, 6
ROW = 19  # pixels
MUTATION_SHADES = dict(zip(found.SEVERITY, (INK, ORANGE, GREEN, PURPLE), strict=True))
PROFILED = {"Both": UNKNOWN, "Mutations only": INK, "Copy number only": MUTED}
BACKGROUNDS = {
    "No alteration": "#e1e6ec",
    found.AMPLIFICATION: VERMILION,
    found.DELETION: SKY,
    "Not profiled": "#ffffff",
}


@once_per_scene
def _mutated(scene: Scene) -> dict[str, str]:
    """The genes worth a hotspot plot: those of the oncoprint that have a mutation."""
    listed = found.mutation_kinds(scene.dataset.cohort, scene.table.index, _genes(scene)[0]).count()
    return {gene: gene for gene in listed[listed > 0].sort_values(ascending=False, kind="stable").index}


GENES = Choice("altered_genes", "Genes", {DRIVERS: "Breast cancer drivers", FREQUENT: "The most often mutated"})
PASTED = GeneList("altered_pasted", "Or your own genes")
NO_CHANGES = "Add a mutation file (MAF) with protein changes in these genes to fill this in."
HOTSPOT_GENE = Choice("hotspot_gene", "Gene", _mutated, ("PIK3CA",), lacking=NO_CHANGES)


@once_per_scene
def _genes(scene: Scene) -> tuple[list[str], list[str]]:
    cohort = scene.dataset.cohort
    known = found.listed_genes(cohort)
    if pasted := PASTED.value(scene):
        return found_genes(pasted, known, MOST_GENES)
    if GENES.value(scene) == FREQUENT:
        return found.most_mutated(cohort, scene.table.index, MOST_FREQUENT), []
    return [gene for gene in found.DRIVERS if gene in known], []


@once_per_scene
def _altered(scene: Scene) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """The alterations and groups of the profiled samples, and notes on the genes."""
    genes, notes = _genes(scene)
    dataset = scene.dataset
    altered = found.alterations(dataset.cohort, scene.table.index, genes, dataset.sequenced(genes)).dropna(how="all")
    groups = compared(scene, among=altered.index)
    return altered.loc[groups.index], groups, notes + group_notes(scene, str(groups.name))


@once_per_scene
def _tested(scene: Scene) -> tuple[pd.DataFrame, pd.Series, str]:
    """Each alteration's test in each group, the groups, and what a caption must add for a pool."""
    altered, groups, _ = _altered(scene)
    if own := alteration_of(str(groups.name)):  # it is trivially enriched in its own carriers
        altered = altered.drop(columns=[(own[1], own[0].kind)], errors="ignore")
    adjustment = scene.dataset.adjustment(groups)
    tests = found.enrichment(altered, groups, adjustment.strata).assign(groups=scene.label(str(groups.name)))
    return tests, groups, adjustment.note


def draw_oncoprint(scene: Scene) -> Drawing:
    altered, groups, notes = _altered(scene)
    by_gene = altered.T.groupby("gene", sort=False).max().T
    shares = by_gene.mean().dropna().sort_values(ascending=False, kind="stable")
    genes = list(shares.index)
    order = np.lexsort((*(-by_gene[gene].fillna(-1) for gene in reversed(genes)), groups.cat.codes))
    samples = thinned(groups.index[order])

    def flags(kind: str) -> np.ndarray:
        return altered.reindex(index=samples, columns=[(gene, kind) for gene in genes]).to_numpy().T == 1

    unknown = by_gene.loc[samples, genes].isna().to_numpy().T
    backgrounds = np.select([flags(found.AMPLIFICATION), flags(found.DELETION), unknown], [1, 2, 3], 0)
    kinds = found.mutation_kinds(scene.dataset.cohort, samples, genes).reindex(columns=genes).to_numpy().T
    marks = pd.Index(found.SEVERITY).get_indexer(kinds.ravel()).reshape(kinds.shape)
    clicked = np.select([marks >= 0, backgrounds == 1, backgrounds == 2], range(len(ALTERATIONS)), -1)
    rows = [f"{gene}  {share:.0%}" for gene, share in shares.items()]
    traces = [
        classes_trace(backgrounds, list(BACKGROUNDS.values()), samples, rows) | {"ygap": 2, "hoverinfo": "skip"},
        classes_trace(np.where(marks < 0, np.nan, marks), list(MUTATION_SHADES.values()), samples, rows)
        | {"ygap": 9, "hovertemplate": "%{x}<br>%{y}<extra></extra>", **_clicks(scene, groups, genes, clicked)},
        *(legend_key("Mutation", *key) for code, key in enumerate(MUTATION_SHADES.items()) if (marks == code).any()),
        *(
            legend_key("Copy number", kind, BACKGROUNDS[kind])
            for code, kind in ((1, found.AMPLIFICATION), (2, found.DELETION))
            if (backgrounds == code).any()
        ),
    ]
    strips = {scene.label(str(groups.name)): groups}
    if (sequenced := _profiled(altered)) is not None:
        strips["Profiled for"] = sequenced
    drawn = under_strips(scene, samples, strips, traces, max(ROW * len(genes), ROW), own_shades=PROFILED)
    caption = (
        "Each column is a sample. A mark is a coding mutation; a full bar is an amplification (GISTIC +2) or a deep "
        f"deletion (−2); white was not profiled. Percentages are of the samples with either result for "
        f"that gene. {counted(scene, groups)} Click a mark or a bar to select the samples with that alteration."
    )
    table = altered.set_axis([" ".join(name) for name in altered.columns], axis=1)
    table.insert(0, scene.label(str(groups.name)), groups, allow_duplicates=True)
    return Drawing(caption, len(groups), table, drawn, notes=notes + thinning_notes(len(groups)))


def _clicks(scene: Scene, groups: pd.Series, genes: list[str], clicked: np.ndarray) -> dict[str, Any]:
    """`clicked` holds each cell's place among ALTERATIONS, or -1. A click selects among the samples in `groups`."""
    choices = [
        [Condition(column=prefix + gene, values=(kind.altered,)) for prefix, kind in ALTERATIONS.items()]
        for gene in genes
    ]
    cohort = scene.dataset.cohort
    profiled = [*(cohort.mutations.profiled if cohort.mutations else ()), *getattr(cohort.copy_number, "index", ())]
    draws_all = scene.table.index.isin(profiled).sum() == len(groups)
    among = [] if draws_all else [these(groups.index, "In the oncoprint")]
    return {"customdata": clicked, "meta": {"choices": choices, "among": among}}


def _profiled(altered: pd.DataFrame) -> pd.Series | None:
    """What each sample was profiled for, if that is not the same for all."""
    mutation = altered.columns.get_level_values("kind") == found.MUTATION
    known = altered.notna().to_numpy()
    codes = np.select([~known[:, ~mutation].any(axis=1), ~known[:, mutation].any(axis=1)], [1, 2], 0)
    classes = pd.Categorical.from_codes(codes, list(PROFILED))
    return pd.Series(classes.remove_unused_categories(), altered.index) if np.ptp(codes) else None


def draw_frequencies(scene: Scene) -> Drawing:
    tests, groups, adjusted = _tested(scene)
    tests = tests.assign(name=_names(tests), enriched=tests["fdr"] < SIGNIFICANT)
    ranked = tests.groupby("name").agg(enriched=("enriched", "any"), altered=("altered", "sum"))
    rows = ranked.sort_values(["enriched", "altered"], ascending=False).index[:MOST_ROWS]
    text = [
        "" if np.isnan(share) else f"{share:.0%}{' *' if enriched else ''}"
        for share, enriched in zip(tests["share"], tests["enriched"], strict=True)
    ]
    cells = tests.assign(text=text).pivot(index="name", columns="group").loc[rows]
    order = list(groups.cat.categories)
    drawn = by_group(
        cells["share"][order], groups.value_counts(), zmin=0, zmax=0.6, colorscale=CELL_SHADES,
        text=cells["text"][order].to_numpy(), texttemplate="%{text}", hoverinfo="skip",
    )  # fmt: skip
    caption = (
        f"The share of each group's profiled samples. A star marks more than in the others, at FDR < {SIGNIFICANT}. "
        + adjusted
    ).strip()
    return Drawing(caption, len(groups), tests.drop(columns=["name", "enriched"]), drawn)


def _names(tests: pd.DataFrame) -> pd.Series:
    return tests["gene"] + " " + tests["kind"].str.lower()


def draw_enrichment(scene: Scene) -> Drawing:
    tests, groups, adjusted = _tested(scene)
    if tests["p"].isna().all():
        raise Unavailable("The groups are too small to test, or there is only one.")
    enriched = tests[tests["fdr"] < SIGNIFICANT].sort_values("p")
    shown = pd.DataFrame(
        {
            "Alteration": _names(enriched),
            "Enriched in": enriched["group"],
            "In the group": [f"{row.share:.0%} ({row.altered:,} of {row.profiled:,})" for row in enriched.itertuples()],
            "In the others": enriched["share_elsewhere"].map("{:.0%}".format),
            "FDR": enriched["fdr"].map(format_p),
        }
    )
    untested = tests.groupby("group", sort=False)["p"].count()
    caption = (
        f"{len(enriched) or 'None'} of {tests['p'].count():,} comparisons of a group with the others "
        f"have an FDR under {SIGNIFICANT}, by Fisher's right-tailed test on the profiled samples. The CSV has them all."
    )
    if (untested == 0).any():
        caption += f" Too small to test: {', '.join(untested.index[untested == 0])}."
    return Drawing(f"{caption} {adjusted}".strip(), len(groups), tests, shown=shown if len(shown) else None)


def draw_hotspots(scene: Scene) -> Drawing:
    gene = HOTSPOT_GENE.value(scene)
    changes = found.protein_changes(scene.dataset.cohort, scene.table.index, gene)
    spots = found.hotspots(changes)
    selected = None if scene.selected is None else set(scene.table.index[scene.selected])
    spots["opacity"] = [0.2 if selected is not None and selected.isdisjoint(ids) else 1 for ids in spots["samples"]]
    caption = (
        f"Each stem is a residue of {gene}, as high as the number of samples mutated there, and coloured by its "
        f"commonest kind. {'Click one to select them.' if selected is None else 'Pale ones have no selected sample.'}"
    )
    n, table = changes["sample"].nunique(), changes.assign(gene=gene)
    return Drawing(caption, n, table, _lollipops(spots, gene), subtitle=gene)


def _lollipops(spots: pd.DataFrame, gene: str) -> Figure:
    x, y = spots.index.to_numpy(), spots["count"].to_numpy()
    stems = {
        "type": "scatter", "mode": "lines", "line": {"color": "#b5bec9", "width": 1}, "hoverinfo": "skip",
        "x": np.repeat(x, 3), "y": np.column_stack([0 * y, y, np.nan * y]).ravel(), "showlegend": False,
    }  # fmt: skip
    heads = [
        {
            "type": "scatter", "mode": "markers", "name": kind, "x": own.index, "y": own["count"], "cliponaxis": False,
            "marker": {"color": MUTATION_SHADES[kind], "size": 7, "opacity": own["opacity"]},
            "hovertext": own["changes"],
            "hovertemplate": f"{escape(gene)} %{{hovertext}}: %{{y}}<extra></extra>", "meta": {"select": "conditions"},
            "customdata": [[these(ids, f"{gene} residue {place}")] for place, ids in own["samples"].items()],
        }
        for kind, own in spots.groupby("kind")
    ]  # fmt: skip
    end, top = x.max() * 1.06, y.max() * 1.12
    tallest = np.argsort(-y, kind="stable")[:MOST_LABELS]
    labelled = apart(np.column_stack([x / end, y / top]), tallest[y[tallest] > 1], MOST_LABELS)
    style = {"yanchor": "bottom", "yshift": 3, "font": {"size": 10.5}}
    return figure(
        [stems, *heads],
        xaxis=axis(f"Residue of {gene}", range=[0, end]),
        yaxis=axis("Samples", range=[0, top], **({"dtick": 1} if top < 6 else {})),
        annotations=[{"text": spots["residue"].iloc[row], "x": x[row], "y": y[row], **style} for row in labelled],
        showlegend=True,
    )


ONCOPRINT = Panel("oncoprint", "Oncoprint", draw_oncoprint, width=12, height=200)
FREQUENCIES = Panel("frequencies", "Alterations by group", draw_frequencies, height=140)
ENRICHMENT = Panel("enrichment", "Alterations enriched in a group", draw_enrichment)
HOTSPOTS = Panel("hotspots", "Hotspots", draw_hotspots, (HOTSPOT_GENE,), width=12, height=280)
