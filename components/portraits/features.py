"""Genes, signatures and pathways by group. Each has the same three panels: boxes, pairs and an overview of many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from subtype_explorer.analysis.comparisons import all_pairs, kruskal_wallis
from subtype_explorer.analysis.gene_sets import progeny_weights
from subtype_explorer.analysis.profiles import group_differences, group_medians
from subtype_explorer.analysis.set_scores import Scores, pathway_scores, set_scores
from subtype_explorer.figures.base import DIVERGING
from subtype_explorer.figures.by_group import by_group
from subtype_explorer.figures.labels import shortened
from subtype_explorer.figures.pairs import pair_grid
from subtype_explorer.components.linked import boxes
from subtype_explorer.components.options import Choice, Gene, GeneList, Menu, Option
from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.components.portraits.choices import compared, counted, found_genes, scaling_notes, users_sets
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.ssgsea import SIGNATURES
from subtype_explorer.scene import GENE, Scene

MOST_SETS, MOST_ROWS = 300, 40
ABOVE_RIGHT = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "right", "yanchor": "bottom"}


@dataclass(frozen=True)
class Feature:
    """One number per sample."""

    values: pd.Series
    title: str
    description: str = ""


@dataclass(frozen=True)
class Family:
    """`one` gives the feature that `choice` names. `many` gives samples x features for the overview, and notes."""

    noun: str
    choice: Menu
    one: Callable[[Scene], Feature]
    many: Callable[[Scene], tuple[pd.DataFrame, list[str]]]
    overview_options: Sequence[Option] = ()

    def panels(self) -> list[Panel]:
        return [
            Panel("boxes", f"{self.noun.capitalize()} by group", partial(_draw_boxes, self), (self.choice,), 7, 330),
            Panel("pairs", "Each pair of groups", partial(_draw_pairs, self), width=5, height=380),
            Panel(
                "overview",
                f"{self.noun.capitalize()}s side by side",
                partial(_draw_overview, self),
                self.overview_options,
                12,
                140,
            ),
        ]


def box_drawing(scene: Scene, feature: Feature, groups: pd.Series, test: bool = True) -> Drawing:
    values = feature.values[groups.index]
    if values.isna().all():
        raise Unavailable("These samples' expression file has too few of the genes for this.")
    sentences = [
        feature.description,
        "Boxes show the median and quartiles; lasso points to select them.",
        counted(scene, groups),
    ]
    drawn = boxes(scene, values, groups, feature.title, margin={"t": 22})
    if test and len(groups.cat.categories) > 1:
        outcome = kruskal_wallis(values, groups)
        sentences.append(outcome.sentence)
        drawn["layout"]["annotations"] = [] if outcome.reason else [{"text": outcome.headline, **ABOVE_RIGHT}]
    table = pd.DataFrame({"group": groups, feature.title: values}).dropna()
    notes = scene.caveats([str(groups.name)]) + scaling_notes(scene)
    if len(table) < len(groups):
        notes.append(f"{len(groups) - len(table):,} of the samples lack the genes for this, and are left out.")
    return Drawing(" ".join(sentences).strip(), len(table), table, drawn, notes=notes)


def gene_feature(scene: Scene, gene: str) -> Feature:
    return Feature(scene.values(GENE + gene), f"{gene}, {scene.dataset.cohort.scale}")


def _draw_boxes(family: Family, scene: Scene) -> Drawing:
    return box_drawing(scene, family.one(scene), compared(scene))


def _draw_pairs(family: Family, scene: Scene) -> Drawing:
    groups = compared(scene)
    feature = family.one(scene)
    values = feature.values[groups.index]
    if (overall := kruskal_wallis(values, groups)).reason:
        raise Unavailable(overall.sentence)
    pairs = all_pairs(values, groups)
    tested = [name for name in groups.cat.categories if name in {*pairs["first"], *pairs["second"]}]
    caption = "Dwass-Steel-Critchlow-Fligner p-values, which allow for the number of pairs. Shaded ones are under 0.05."
    if overall.too_small:
        caption += f" Too small to test: {', '.join(overall.too_small)}."
    return Drawing(
        caption,
        int(values[groups.isin(tested)].count()),
        pairs,
        pair_grid(pairs, tested, f"{feature.title}: adjusted p"),
    )


def _draw_overview(family: Family, scene: Scene) -> Drawing:
    (values, notes), groups = family.many(scene), compared(scene)
    if values.columns.empty:
        raise Unavailable(" ".join(notes) or f"Choose some {family.noun}s to fill this in.")
    if len(groups.cat.categories) < 2:
        raise Unavailable(" ".join([*notes, "There is only one group here, so there is nothing to compare."]))
    medians, tests = group_medians(values, groups), group_differences(values, groups)
    drawn = tests.index
    if lacking := int(values.loc[groups.index].isna().any(axis=1).sum()):
        notes = [*notes, f"{lacking:,} of the samples lack some of these. Each row uses the samples that have it."]
    if len(drawn) > MOST_ROWS:
        drawn = tests["statistic"].fillna(0).nlargest(MOST_ROWS).index
        notes = [*notes, f"The {MOST_ROWS} that differ most are drawn; the CSV has all {len(tests):,}."]
    caption = (
        f"Each group's median, in standard deviations from the mean of all samples. The FDR is of the Kruskal-Wallis "
        f"test, over these {len(tests):,} {family.noun}s; a dash means too small to test. Click a row to plot it above."
    )
    names = np.repeat(drawn.to_numpy()[:, None], medians.shape[1], axis=1)
    overview = by_group(
        medians.loc[drawn], groups.value_counts(), tests["fdr"][drawn],
        zmin=-2.5, zmax=2.5, colorscale=DIVERGING, texttemplate="%{z:.1f}", customdata=names,
        hovertext=names, hovertemplate="%{hovertext}: %{z:.2f}<extra></extra>", meta={"option": family.choice.key},
    )  # fmt: skip
    table = pd.concat([medians.set_axis(list(medians.columns), axis=1), tests], axis=1).rename_axis(family.noun)
    return Drawing(caption, len(groups), table, overview, notes=notes)


def _many_genes(scene: Scene) -> tuple[pd.DataFrame, list[str]]:
    genes, notes = found_genes(LISTED.value(scene)[:MOST_SETS], scene.dataset.cohort.expression.columns)
    return scene.expression(genes), notes + _beyond(len(LISTED.value(scene)), "genes")


def _sets(scene: Scene) -> dict[str, Sequence[str]]:
    return dict(list((SIGNATURES | users_sets(scene)[0]).items())[:MOST_SETS])


def _signature_scores(scene: Scene) -> Scores:
    return set_scores(scene.dataset, _sets(scene))


def _scored(scores: Scores, name: str) -> Feature:
    return Feature(scores.of(name), f"{shortened(name, 32)}, {scores.units}", scores.describe(name))


def _all_scored(scores: Scores) -> tuple[pd.DataFrame, list[str]]:
    unscored = [name for name in scores.coverage if name not in scores.values]
    named = ", ".join(unscored) if len(unscored) <= 5 else f"{len(unscored):,} of the sets"
    return scores.values, [f"Too few genes were measured to score {named}."] if unscored else []


def _many_signatures(scene: Scene) -> tuple[pd.DataFrame, list[str]]:
    (values, notes), (own, faults) = _all_scored(_signature_scores(scene)), users_sets(scene)
    return values, faults + notes + _beyond(len(SIGNATURES | own), "sets")


def _beyond(count: int, what: str) -> list[str]:
    return [f"Only the first {MOST_SETS} of the {count:,} {what} are used."] if count > MOST_SETS else []


CHOSEN_GENE = Gene("portrait_gene", "Gene", ("ESR1", "ERBB2"))
LISTED = GeneList("portrait_genes", "Genes", "ESR1 PGR FOXA1 ERBB2 GRB7 AR EGFR KRT5 FOXC1 MKI67")
SIGNATURE = Choice("signature", "Signature", lambda scene: {name: name for name in _sets(scene)}, ("Proliferation",))
PATHWAY = Choice("pathway", "Pathway", lambda _: {name: name for name in progeny_weights()}, ("Estrogen",))

GENES = Family("gene", CHOSEN_GENE, lambda scene: gene_feature(scene, CHOSEN_GENE.value(scene)), _many_genes, (LISTED,))
SIGNATURE_SETS = Family(
    "signature", SIGNATURE, lambda scene: _scored(_signature_scores(scene), SIGNATURE.value(scene)), _many_signatures
)
PATHWAYS = Family(
    "pathway",
    PATHWAY,
    lambda scene: _scored(pathway_scores(scene.dataset), PATHWAY.value(scene)),
    lambda scene: _all_scored(pathway_scores(scene.dataset)),
)
