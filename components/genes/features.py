"""Any family of features by group: one as boxes, each pair of groups tested, and all side by side."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...core.analysis.genes.profiles import group_differences, group_medians, within_strata
from ...core.analysis.groups.comparisons import all_pairs, kruskal_wallis
from ...core.errors import Unavailable
from ...core.figures.base import DIVERGING
from ...core.figures.by_group import by_group
from ...core.figures.pairs import pair_grid
from ...core.figures.points import boxes
from ...core.pool import Adjustment
from ...core.views.scene import Scene
from ..linked import links
from ..options import Menu
from ..panel import Drawing
from .choices import compared, counted, group_notes, left_out

MOST_ROWS = 50
ABOVE_RIGHT = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "right", "yanchor": "bottom"}


@dataclass(frozen=True)
class Feature:
    """One number per sample."""

    values: pd.Series
    title: str  # with the units
    description: str = ""
    gene: str = ""  # if it is one gene, and not a score of many


@dataclass(frozen=True)
class Family:
    """`one` gives the feature that `choice` names. `many` gives samples x features for the overview, and notes."""

    noun: str
    choice: Menu
    one: Callable[[Scene], Feature]
    many: Callable[[Scene], tuple[pd.DataFrame, list[str]]]
    of_genes: bool = False


def box_drawing(
    scene: Scene, feature: Feature, groups: pd.Series, test: bool = True, shades: dict[str, str] | None = None
) -> Drawing:
    values, known, adjustment = _comparable(scene, feature, groups)
    sentences = [feature.description, "Boxes show the median and quartiles; lasso points to select them."]
    title, shown = feature.title, values
    if adjustment.strata is not None:
        title, shown = f"{title}, adjusted for cohort", within_strata(values.to_frame(), known, adjustment.strata)
        shown = shown.squeeze(axis=1)
    linked = replace(links(scene), colours=lambda _: shades) if shades else links(scene)
    drawn = boxes(shown, known, title, linked, margin={"t": 22})
    if test and len(known.cat.categories) > 1:
        outcome = kruskal_wallis(values, known, adjustment.strata)
        sentences += [counted(scene, known), outcome.sentence]
        drawn["layout"]["annotations"] = [] if outcome.reason else [{"text": outcome.headline, **ABOVE_RIGHT}]
    table = pd.DataFrame({scene.label(str(groups.name)): known, feature.title: values} | {title: shown})
    notes = group_notes(scene, str(groups.name)) + left_out(scene, groups.index, known.index, "the genes for this")
    caption = " ".join(filter(None, [*sentences, adjustment.note]))
    return Drawing(caption, len(table), table.rename_axis("sample"), drawn, notes=notes)


def _comparable(scene: Scene, feature: Feature, groups: pd.Series) -> tuple[pd.Series, pd.Series, Adjustment]:
    """The known values, their groups, and how to compare them if the cohort is a pool."""
    values = feature.values[groups.index].dropna()
    if values.empty:
        raise Unavailable("These samples' expression file has too few of the genes for this.")
    known = groups[values.index].cat.remove_unused_categories()
    return values, known, scene.dataset.adjustment(known, [feature.gene] if feature.gene else [], not feature.gene)


def draw_boxes(family: Family, scene: Scene) -> Drawing:
    return _named(family, scene, box_drawing(scene, family.one(scene), compared(scene)))


def draw_pairs(family: Family, scene: Scene) -> Drawing:
    feature = family.one(scene)
    values, groups, adjustment = _comparable(scene, feature, compared(scene))
    if (overall := kruskal_wallis(values, groups, adjustment.strata)).reason:
        raise Unavailable(overall.sentence)
    pairs = all_pairs(values, groups, adjustment.strata)
    tested = [name for name in groups.cat.categories if name in {*pairs["first"], *pairs["second"]}]
    sentences = [
        "Dwass-Steel-Critchlow-Fligner p-values, which allow for the number of pairs. Shaded ones are under 0.05.",
        f"Too small to test: {', '.join(overall.too_small)}." if overall.too_small else "",
        adjustment.note,
    ]
    drawn = pair_grid(pairs, tested, f"{feature.title}: adjusted p")
    table = pairs.assign(of=feature.title, groups=scene.label(str(groups.name)))
    return _named(family, scene, Drawing(" ".join(filter(None, sentences)), groups.isin(tested).sum(), table, drawn))


def _named(family: Family, scene: Scene, drawing: Drawing) -> Drawing:
    by = scene.label(str(compared(scene).name))
    return replace(drawing, subtitle=f"{family.choice.in_words(scene)} by {by}")


def draw_overview(family: Family, scene: Scene) -> Drawing:
    (values, notes), groups = family.many(scene), compared(scene)
    if values.columns.empty:
        raise Unavailable(" ".join(notes) or f"Choose some {family.noun}s to fill this in.")
    known = groups[values.loc[groups.index].notna().any(axis=1)].cat.remove_unused_categories()
    notes = [*notes, *group_notes(scene, str(groups.name)), *left_out(scene, groups.index, known.index, "these genes")]
    groups = known
    if len(groups.cat.categories) < 2:
        raise Unavailable(" ".join([*notes, "There is only one group here, so there is nothing to compare."]))
    adjustment = scene.dataset.adjustment(groups, list(values) if family.of_genes else [], not family.of_genes)
    values = values[list(adjustment.genes)] if family.of_genes else values
    medians = group_medians(values, groups, adjustment.strata)
    tests = group_differences(values, groups, adjustment.strata)
    drawn = tests.index
    if lacking := int(values.loc[groups.index].isna().any(axis=1).sum()):
        notes.append(f"{lacking:,} of the samples lack some of these. Each row uses the samples that have it.")
    if len(drawn) > MOST_ROWS:
        drawn = tests["statistic"].fillna(0).nlargest(MOST_ROWS).index
        notes.append(f"The {MOST_ROWS} that differ most are drawn; the CSV has all {len(tests):,}.")
    caption = (
        f"Each group's median, in standard deviations from the mean of all samples. The FDR is of the Kruskal-Wallis "
        f"test, over these {len(tests):,} {family.noun}s; a dash means too small to test. Click a row to plot it. "
        f"{adjustment.note}"
    ).strip()
    labels = {} if family.of_genes else family.choice.menu(scene)
    named = medians.loc[drawn].rename(index=labels)
    keys, names = (np.repeat(rows.to_numpy()[:, None], medians.shape[1], axis=1) for rows in (drawn, named.index))
    overview = by_group(
        named, groups.value_counts(), tests["fdr"][drawn],
        zmin=-2.5, zmax=2.5, colorscale=DIVERGING, texttemplate="%{z:.1f}", customdata=keys,
        hovertext=names, hovertemplate="%{hovertext}: %{z:.2f}<extra></extra>", meta={"option": family.choice.key},
    )  # fmt: skip
    medians.columns = [f"Median z-score in {name}" for name in medians.columns]
    table = pd.concat([medians, tests.add_prefix("kruskal_wallis_")], axis=1).rename(index=labels)
    subtitle = f"By {scene.label(str(groups.name))}"
    return Drawing(caption, len(groups), table.rename_axis(family.noun), overview, notes=notes, subtitle=subtitle)
