"""Differential expression between two groups: a volcano plot, the top genes, any one of them, and enriched sets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ...core.analysis.genes.differential import FEWEST_REPLICATES, Design, design_of, fit, ranked
from ...core.analysis.genes.gene_sets import gene_set_enrichment
from ...core.analysis.genes.uploaded_scale import UploadedScale, uploaded_scale
from ...core.analysis.groups.comparisons import SIGNIFICANT, format_p, p_equals
from ...core.analysis.memory import remembered
from ...core.cohort import Scale
from ...core.errors import Unavailable
from ...core.figures.base import AXIS_LINE, BLUE, VERMILION
from ...core.figures.enrichment import enrichment_bars
from ...core.figures.paired import paired_lines
from ...core.figures.volcano import directions, volcano
from ...core.views.once import once_per_scene
from ...core.views.scene import REST, Scene
from ...core.views.wording import variable_in_words
from ...core.vocabulary.occasions import in_order
from ..grouping import SPLIT, SUBTYPES, Grouping, class_colours
from ..linked import links
from ..options import Choice, Gene, Number, Variable, as_menu
from ..panel import Drawing, Fact, Panel
from .choices import GMT, SETS, chosen_sets, compared, group_notes, left_out, patients_of
from .features import ABOVE_RIGHT, Feature, box_drawing

ALL_OTHERS = "@others"
TOP_GENES, TOP_SETS = 100, 20
LEAST_PAIRED = 0.5  # the share of the smaller group that must have a partner for the test to be of the pairs


@once_per_scene
def _classes(scene: Scene) -> dict[str, str]:
    """Where the classes are a patient's occasions, the later of the two largest comes first, and the earlier next."""
    groups = compared(scene, BY)
    levels = sorted(groups.cat.categories, key=lambda level: level == scene.variables.reference(str(groups.name)))
    if not patients_of(scene, groups.index).is_unique:
        largest = in_order(groups.value_counts(sort=False).nlargest(2).index)
        levels = [*largest[::-1], *levels]
    return as_menu(levels)


@once_per_scene
def _others(scene: Scene) -> dict[str, str]:
    others = {level: level for level in _classes(scene) if level != FIRST.value(scene)}
    one_by_one = len(others) == 1 or not patients_of(scene, compared(scene, BY).index).is_unique
    return others if one_by_one else {ALL_OTHERS: "All the others"} | others


BY = Grouping("differential_by", "Groups", SUBTYPES)
FIRST = Choice("differential_first", "Compare", _classes)
SECOND = Choice("differential_second", "Against", _others)
COVARIATES = Variable(
    "differential_covariates", "Adjust for", multi=True, help="Samples that lack one of these are left out."
)
LEAST_CHANGE = Number(
    "least_change", "Least change", lambda scene: float(scene.dataset.cohort.scale != Scale.CENTRED), 0, 20, rare=True,
    help="Smaller changes are drawn pale. A twofold one is 1, but centred values have no fold change.",
)  # fmt: skip


@dataclass(frozen=True)
class Contrast:
    scene: Scene
    first: str
    second: str
    variable: str  # the key of the groups
    design: Design
    genes: pd.DataFrame  # most significant first
    scale: UploadedScale
    notes: list[str]

    @property
    def adjusted(self) -> str:
        return f", adjusted for {', '.join(self.design.covariates)}" if self.design.covariates else ""

    @property
    def title(self) -> str:
        return f"{self.groups}: {self.first} against {self.second}{', paired' * self.design.paired}{self.adjusted}"

    @property
    def groups(self) -> str:
        return variable_in_words(self.scene, self.variable)

    @property
    def shades(self) -> tuple[str, str]:
        """Of the first group and the second, on every figure. Pairs have those of a rise and of a fall."""
        if self.design.paired:
            return VERMILION, BLUE
        own = class_colours(self.scene, self.scene.groups(self.variable, SPLIT.value(self.scene))) | {REST: AXIS_LINE}
        return own[self.first], own.get(self.second, VERMILION if self.first == REST else AXIS_LINE)

    @property
    def change(self) -> str:
        return "Difference" if self.scale.name == Scale.CENTRED else "log2 fold change"

    @property
    def method(self) -> str:
        """The test, in words that follow "by"."""
        design = self.design
        who = f"within {len(design.first):,} patients' pairs" if design.paired else "with one sample per patient"
        return f"limma's moderated t-test on {self.scale.name}, {who}{self.adjusted}"

    def drawing(self, caption: str, table: pd.DataFrame, **more: Any) -> Drawing:
        """Every row of the download says what was compared."""
        described = table.assign(
            groups=self.groups, compared=self.first, against=self.second, scale=self.scale.name,
            paired=self.design.paired, adjusted_for=", ".join(self.design.covariates),
        )  # fmt: skip
        return Drawing(
            caption, len(self.design.first) + len(self.design.second), described, subtitle=self.title, **more
        )


def contrast_of(scene: Scene, sides: pd.Series, paired: bool, covariates: dict[str, pd.Series]) -> Contrast:
    """Test the first class of the categorical `sides` against the second."""
    cohort, (first, second) = scene.dataset.cohort, sides.cat.categories
    adjustment = scene.dataset.adjustment(sides, list(cohort.expression.columns) if scene.dataset.pool else [])
    if adjustment.strata is not None:
        covariates = covariates | {"cohort": adjustment.strata}
    adjusted, patients = pd.DataFrame(covariates) if covariates else None, patients_of(scene, sides.index)
    design = design_of(
        sides.index[sides == first], sides.index[sides == second], adjusted, patients if paired else None
    )
    scale, kept = uploaded_scale(cohort), design.first.append(design.second)
    lacking = "a covariate" if not paired else "a partner or a covariate" if covariates else "a partner"
    notes = left_out(scene, sides.index, kept, lacking)
    if adjustment.strata is None and adjustment.note:
        notes.append(adjustment.note)
    genes = _ranked(cohort.expression, design, scale, adjustment.genes if scene.dataset.pool else None)
    if genes.empty:
        raise Unavailable("None of the genes that can be compared varies among these samples.")
    return Contrast(scene, first, second, str(sides.name), design, genes, scale, notes)


@remembered
def _ranked(expression: pd.DataFrame, design: Design, scale: UploadedScale, among: tuple[str] | None) -> pd.DataFrame:
    return ranked(fit(expression, design, scale), among)


@once_per_scene
def _chosen(scene: Scene) -> Contrast:
    groups = compared(scene, BY)
    if len(groups.cat.categories) < 2:
        raise Unavailable("There is only one group here. Differential expression needs two.")
    first, second = FIRST.value(scene), SECOND.value(scene)
    against = groups.notna() if second == ALL_OTHERS else groups == second
    second = (REST if first != REST else "Others") if second == ALL_OTHERS else second
    codes = np.select([groups == first, against], [0, 1], -1)
    sides = pd.Series(pd.Categorical.from_codes(codes, [first, second]), groups.index, name=groups.name).dropna()
    twice, sizes = patients_of(scene, sides.index).duplicated(keep=False), sides.value_counts()
    paired = bool(twice.sum() / 2 >= max(FEWEST_REPLICATES, LEAST_PAIRED * sizes.min()))
    if not paired:  # a patient who is on both sides counts on the smaller one
        sides = sides[~twice | (sides == sizes.idxmin())]
    keys = [key for key in COVARIATES.value(scene) if key != groups.name]
    return contrast_of(scene, sides, paired, {scene.label(key): scene.values(key) for key in keys})


def draw_volcano(contrast: Contrast, shown: Gene, scene: Scene) -> Drawing:
    least = LEAST_CHANGE.value(scene)
    genes, facts = contrast.genes, [Fact("Genes tested", f"{len(contrast.genes):,}")]
    for name, samples, sign in (
        (contrast.first, contrast.design.first, 1),
        (contrast.second, contrast.design.second, -1),
    ):
        found, large = ((directions(genes, change) == sign).sum() for change in (0, least))
        counts = f"{found:,}" + f" ({large:,} by {least:g} or more)" * bool(least)
        facts.insert(-1, Fact(f"Higher in {name} (n = {len(samples):,})", counts, f"At an FDR of {SIGNIFICANT}."))
    caption = (
        f"Each point is a gene, by {contrast.method}. All but the pale ones have an FDR under {SIGNIFICANT}"
        f"{f' and change by at least {least:g}' * bool(least)}. Click one to plot it."
    )
    title = Markup("{}, {} against {}<br>Scale: {}").format(
        contrast.change, contrast.first, contrast.second, contrast.scale.name
    )
    notes = group_notes(contrast.scene, contrast.variable) + contrast.notes
    return contrast.drawing(
        caption, genes, figure=volcano(genes, least, title, shown.key, contrast.shades), facts=facts, notes=notes
    )


def draw_gene(contrast: Contrast, shown: Gene, scene: Scene) -> Drawing:
    gene, design, scene = shown.value(scene), contrast.design, contrast.scene
    values = contrast.scale.gene(scene.dataset.cohort.expression, gene)
    codes = np.repeat([0, 1], [len(design.first), len(design.second)])
    classes = pd.Categorical.from_codes(codes, [contrast.first, contrast.second])
    sides = pd.Series(classes, design.first.append(design.second), name=contrast.variable)
    feature = Feature(values, f"{gene}, {contrast.scale.name}", gene=gene)
    shades = dict(zip(classes.categories, contrast.shades, strict=True))
    drawing = replace(box_drawing(scene, feature, sides, False, shades), subtitle=f"{gene}, {contrast.title}")
    if design.paired:
        pairs = pd.DataFrame({"before": design.second, "after": design.first})
        drawn = paired_lines(
            values, pairs, contrast.second, contrast.first, feature.title, links(scene), margin={"t": 22}
        )
        drawing = replace(drawing, figure=drawn, caption="A line joins a patient's samples: red for a rise.")
    if gene not in contrast.genes.index:
        return replace(drawing, caption=f"{drawing.caption} {gene} is constant or missing here, so it was not tested.")
    found = contrast.genes.loc[gene]
    verdict = f"{contrast.change} {found['log2_fold_change']:.2f}, {p_equals(found['fdr'], 'FDR')}"
    if drawing.figure:
        drawing.figure["layout"]["annotations"] = [{"text": verdict, **ABOVE_RIGHT}]
    return replace(drawing, caption=f"{gene}: {verdict}. {drawing.caption}")


def draw_top(contrast: Contrast, shown: Gene, scene: Scene) -> Drawing:
    top = contrast.genes.head(TOP_GENES)
    formats = {
        "log2_fold_change": "{:.2f}".format,
        "mean": "{:.2f}".format,
        "t": "{:.1f}".format,
        "p": _exact,
        "fdr": _exact,
    }
    table = top.transform(formats).set_axis([contrast.change, "Mean", "Moderated t", "p", "FDR"], axis=1)
    table.insert(0, "Higher in", np.where(top["t"] > 0, contrast.first, contrast.second))
    caption = f"The {len(top)} most significant genes, by {contrast.method}. The CSV has all {len(contrast.genes):,}."
    return contrast.drawing(caption, contrast.genes, shown=table.rename_axis("Gene").reset_index())


def draw_sets(contrast: Contrast, shown: Gene, scene: Scene) -> Drawing:
    sets = gene_set_enrichment(contrast.genes, chosen_sets(scene))
    top, significant = sets.head(TOP_SETS), sets["fdr"] < SIGNIFICANT
    facts = [
        Fact(f"Higher in {name}", f"{(significant & (sign * sets['t'] > 0)).sum():,}", f"At an FDR of {SIGNIFICANT}.")
        for name, sign in ((contrast.first, 1), (contrast.second, -1))
    ]
    caption = (
        f"The {len(top)} most enriched of {len(sets):,} sets, by limma's camera test of a set against the other "
        f"genes. To the right is higher in {contrast.first}, and a pale bar has an FDR of {SIGNIFICANT} or "
        f"more. First comes {top.index[0]} (FDR {format_p(top['fdr'].iloc[0])}), led by {top['leading'].iloc[0]}. "
        "The CSV has every set with its leading genes."
    )
    drawn = enrichment_bars(top, f"Enrichment t, {contrast.first} against {contrast.second}", contrast.shades)
    return contrast.drawing(caption, sets, figure=drawn, facts=facts)


def _exact(p: float) -> str:
    return f"{p:.2g}" if p > 1e-300 else "< 1e-300"


def panels(contrast: Callable[[Scene], Contrast], gene_option: str) -> list[Panel]:
    """The gene that is shown is the most significant, until the user chooses one."""
    shown = Gene(gene_option, "Gene", lambda scene: contrast(scene).genes.index[:1])

    def of(draw: Callable[[Contrast, Gene, Scene], Drawing]) -> Callable[[Scene], Drawing]:
        return lambda scene: draw(contrast(scene), shown, scene)

    return [
        Panel("volcano", "Volcano plot", of(draw_volcano), (LEAST_CHANGE,), width=7, height=420),
        Panel("gene", "Expression of one gene", of(draw_gene), (shown,), width=5, height=460),
        Panel("top", "Top genes", of(draw_top)),
        Panel("sets", "Enriched gene sets", of(draw_sets), (SETS, GMT), height=200),
    ]


PANELS = panels(_chosen, "differential_gene")
