"""A family of genes or scores by group: one as boxes, each pair of groups tested, and all side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.analysis.genes.gene_sets import progeny_weights
from ...core.analysis.genes.profiles import group_differences, group_medians
from ...core.analysis.groups.comparisons import all_pairs, kruskal_wallis
from ...core.errors import Unavailable
from ...core.figures.base import DIVERGING
from ...core.figures.by_group import by_group
from ...core.figures.pairs import pair_grid
from ...core.ingest.findings import counted
from ...core.methods.catalogue import BY_KEY
from ...core.views.once import once_per_scene
from ...core.views.scene import GENE, OWN_SIGNATURE, Scene
from ...core.views.variables import GENE_SET, MOST_SETS, PATHWAY
from ...core.views.wording import sentences
from ..options import Choice, Gene, GeneList, Menu, as_menu
from ..panel import Drawing, Panel
from .choices import compared, found_genes, group_notes, left_out
from .features import box_drawing, feature_of

MOST_ROWS, MOST_NAMED = 50, 5


@dataclass(frozen=True)
class Family:
    """`members` gives each one's value in the menu of the key `option`, with its label."""

    option: str
    title: str
    noun: str
    members: Callable[[Scene], dict[str, str]]
    prefix: str = ""  # makes a variable's key of such a value
    usual: tuple[str, ...] = ()

    def key(self, value: str) -> str:
        return value.removeprefix(OWN_SIGNATURE) if value.startswith(OWN_SIGNATURE) else self.prefix + value

    def scored(self, scene: Scene) -> dict[str, str]:
        return {value: label for value, label in self.members(scene).items() if scene.has(self.key(value))}

    def is_shown(self, scene: Scene) -> bool:
        return _family(scene) is self

    @cached_property
    def choice(self) -> Menu:
        """If no member has a score, all are listed, and the panels say why of the first."""
        if self.prefix == GENE:
            return Gene(self.option, "Gene", self.usual, when=self.is_shown)
        label = self.noun.capitalize()
        return Choice(
            self.option, label, lambda scene: self.scored(scene) or self.members(scene), self.usual, when=self.is_shown
        )


def _listed(scene: Scene) -> tuple[list[str], list[str]]:
    return found_genes(LISTED.value(scene), scene.dataset.cohort.expression.columns, MOST_SETS)


def _signatures(scene: Scene) -> dict[str, str]:
    """Hers that this cohort uses, the latest first, then the gene sets, then the rest of hers."""
    used = {OWN_SIGNATURE + key: key for key in reversed(scene.signatures_in_use.values())}
    every = {OWN_SIGNATURE + column.name: column.name for column in reversed(scene.dataset.signature_columns)}
    return used | as_menu(("Proliferation", *scene.variables.gene_sets)) | every


def _columns(*methods: str) -> Callable[[Scene], dict[str, str]]:
    """These methods' result columns. A percentile says no more than its score."""
    columns = [column for key in methods for column in BY_KEY[key].columns if not column.name.endswith("_percentile")]
    return lambda _: {column.name: column.label.removeprefix("Hallmark: ") for column in columns}


@once_per_scene
def _families(scene: Scene) -> dict[str, str]:
    """Those of which the cohort has enough genes. Signatures and genes stay, since she can add her own."""
    return {key: each.title for key, each in FAMILIES.items() if each.prefix in (GENE, GENE_SET) or each.scored(scene)}


def _family(scene: Scene) -> Family:
    return FAMILIES[FAMILY.value(scene)]


def _chosen(scene: Scene) -> str:
    return _family(scene).key(_family(scene).choice.value(scene))


def draw_boxes(scene: Scene) -> Drawing:
    return box_drawing(scene, feature_of(scene, _chosen(scene)), compared(scene))


def draw_pairs(scene: Scene) -> Drawing:
    feature = feature_of(scene, _chosen(scene))
    values, groups, adjustment = feature.within(scene, compared(scene))
    if (overall := kruskal_wallis(values, groups, adjustment.strata)).reason:
        raise Unavailable(overall.sentence)
    pairs, by = all_pairs(values, groups, adjustment.strata), scene.label(str(groups.name))
    tested = [name for name in groups.cat.categories if name not in overall.too_small]
    caption = sentences(
        "Dwass-Steel-Critchlow-Fligner p-values, which allow for the number of pairs. Shaded ones are under 0.05.",
        f"Too small to test: {', '.join(overall.too_small)}." if overall.too_small else "",
        adjustment.note,
    )
    table, drawn = pairs.assign(of=feature.title, groups=by), pair_grid(pairs, tested, f"{feature.title}: adjusted p")
    return Drawing(caption, groups.isin(tested).sum(), table, drawn, subtitle=f"{scene.label(_chosen(scene))} by {by}")


def _all_values(scene: Scene, family: Family) -> tuple[pd.DataFrame, list[str]]:
    """Samples x the members that have a score, and notes on the others."""
    scored = family.scored(scene)
    notes = _listed(scene)[1] if family.prefix == GENE else []
    if family.prefix == GENE_SET:
        sets, faults = scene.variables.file_sets
        notes += faults + [f"Only the first {MOST_SETS} sets are used."] * bool(
            sets.keys() - family.members(scene).keys()
        )
    if unscored := [label for value, label in family.members(scene).items() if value not in scored]:
        named = ", ".join(unscored) if len(unscored) <= MOST_NAMED else f"{len(unscored):,} of these"
        notes.append(f"Too few genes were measured to score {named}.")
    if not scored:
        raise Unavailable(sentences(*notes) or f"Choose some {family.noun}s to fill this in.")
    return pd.DataFrame({value: scene.all_values(family.key(value)) for value in scored})[scene.shown], notes


def draw_overview(scene: Scene) -> Drawing:
    family, everyone = _family(scene), compared(scene)
    values, notes = _all_values(scene, family)
    groups = everyone[values.loc[everyone.index].notna().any(axis=1)].cat.remove_unused_categories()
    notes += [*group_notes(scene, str(groups.name)), *left_out(scene, everyone.index, groups.index, "these genes")]
    if len(groups.cat.categories) < 2:
        raise Unavailable(sentences(*notes, "There is only one group here, so there is nothing to compare."))
    genes = list(values) if family.prefix == GENE else []
    adjustment, labels = scene.dataset.adjustment(groups, genes, not genes), family.members(scene)
    values = values[list(adjustment.genes)] if genes else values
    medians = group_medians(values, groups, adjustment.strata)
    tests = group_differences(values, groups, adjustment.strata)
    drawn = tests.index
    if lacking := int(values.loc[groups.index].isna().any(axis=1).sum()):
        notes.append(f"{lacking:,} of the samples lack some of these. Each row uses the samples that have it.")
    if len(drawn) > MOST_ROWS:
        drawn = tests["statistic"].fillna(0).nlargest(MOST_ROWS).index
        notes.append(f"The {MOST_ROWS} that differ most are drawn; the CSV has all {len(tests):,}.")
    caption = sentences(
        "Each group's median, in standard deviations from the mean of all samples. The FDR is of the Kruskal-Wallis "
        f"test, over {counted(len(tests), family.noun)}; a dash means too small to test. Click a row to plot it.",
        adjustment.note,
    )
    named = medians.loc[drawn].rename(index=labels)
    keys, names = (np.repeat(rows.to_numpy()[:, None], medians.shape[1], axis=1) for rows in (drawn, named.index))
    overview = by_group(
        named, groups.value_counts(), tests["fdr"][drawn],
        zmin=-2.5, zmax=2.5, colorscale=DIVERGING, texttemplate="%{z:.1f}", customdata=keys,
        hovertext=names, hovertemplate="%{hovertext}: %{z:.2f}<extra></extra>", meta={"option": family.option},
    )  # fmt: skip
    table = pd.concat([medians.add_prefix("Median z-score in "), tests.add_prefix("kruskal_wallis_")], axis=1)
    table, subtitle = table.rename(index=labels).rename_axis(family.noun), f"By {scene.label(str(groups.name))}"
    return Drawing(caption, len(groups), table, overview, notes=notes, subtitle=subtitle)


FAMILIES = {
    "signature": Family("signature", "Signatures", "signature", _signatures, GENE_SET),
    "gene": Family(
        "portrait_gene", "A list of genes", "gene", lambda scene: as_menu(_listed(scene)[0]), GENE, ("ESR1", "ERBB2")
    ),
    "pathway": Family("pathway", "Pathways", "pathway", lambda _: as_menu(progeny_weights()), PATHWAY, ("Estrogen",)),
    "hallmark": Family(
        "hallmark", "Hallmark gene sets", "hallmark", _columns("hallmarks"), "", ("hallmark_estrogen_response_early",)
    ),
    "microenvironment": Family(
        "microenvironment",
        "Immune and stromal cells",
        "score",
        _columns("estimate", "mcp_counter"),
        "",
        ("immune_score",),
    ),
}
FAMILY, SIGNATURE = Choice("scores_of", "Compare", _families), FAMILIES["signature"].choice
LISTED = GeneList(
    "portrait_genes", "Genes", "ESR1 PGR FOXA1 ERBB2 GRB7 AR EGFR KRT5 FOXC1 MKI67", when=FAMILIES["gene"].is_shown
)
PANELS = (
    Panel("boxes", "By group", draw_boxes, [family.choice for family in FAMILIES.values()], 7, 330),
    Panel("pairs", "Each pair of groups", draw_pairs, width=5, height=380),
    Panel("overview", "Side by side", draw_overview, (LISTED,), 12, 140),
)
