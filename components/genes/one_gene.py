"""One gene: by subtype, against normal tissue, its alterations, what it foretells, and the genes that go with it."""

from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ...core.analysis.genes.alterations import alterations, listed_genes, states
from ...core.analysis.genes.coexpression import correlations_with
from ...core.analysis.groups.comparisons import SMALLEST_GROUP, p_equals
from ...core.analysis.groups.counting import NORMAL_TISSUE, PRIMARY
from ...core.analysis.groups.patients import independent
from ...core.analysis.outcomes.screen import screen_terms
from ...core.analysis.outcomes.survival import FollowUp
from ...core.analysis.subtypes.pairs import pair_up, paired_changes
from ...core.errors import Unavailable
from ...core.figures.correlations import correlation_bars
from ...core.figures.forest import forest
from ...core.views.once import once_per_scene
from ...core.views.scene import GENE, SPECIMEN, Scene
from ...core.views.wording import sentences
from ..commands import does
from ..grouping import SPLIT, SUBTYPES, by_member
from ..options import Gene, Variable
from ..outcomes.survival import cohorts
from ..outcomes.survival.choices import ENDPOINT, GROUPING, HORIZON, OUTCOME, RESPONSE
from ..outcomes.survival.marker import MARKER
from ..outcomes.survival.screen import COVARIATES, CUT, Screened, high_against_low, screened
from ..panel import Drawing, Fact, Panel, Preset, Section
from .choices import compared, patients_of
from .features import box_drawing, feature_of

MOST_ALIKE, MOST_OPPOSITE = 12, 6  # genes drawn

CHOSEN = Gene("one_gene", "Gene", ("ESR1", "ERBB2"))
BY = Variable("one_gene_by", "Within each", SUBTYPES, "classes", optional=True)


def _boxes(scene: Scene, groups: pd.Series) -> Drawing:
    return box_drawing(scene, feature_of(scene.everyone, GENE + CHOSEN.value(scene)), groups)


def draw_groups(scene: Scene) -> Drawing:
    return _boxes(scene, compared(scene, BY if BY.value(scene) else replace(BY, optional=False)))


def draw_normal(scene: Scene) -> Drawing:
    everyone, gene = scene.everyone, CHOSEN.value(scene)
    kinds = everyone.groups(SPECIMEN)
    if not (kinds == NORMAL_TISSUE).any():
        raise Unavailable("No normal tissue passes the filters.")
    kinds = independent(everyone.table, kinds.where(kinds.isin([PRIMARY, NORMAL_TISSUE])))
    drawing, pairs = _boxes(scene, kinds), pair_up(kinds, patients_of(scene, kinds.index), NORMAL_TISSUE, PRIMARY)
    if len(pairs) < SMALLEST_GROUP:
        return drawing
    change = paired_changes(everyone.expression([gene]), pairs).iloc[0]
    text = f"{change['median_change']:+.2f}, {p_equals(change['p'])}"
    label = f"Tumour minus normal, in {change['pairs']:,.0f} patients with both"
    return replace(drawing, facts=[Fact(label, text, "The median difference, with Wilcoxon's signed-rank test.")])


def draw_alterations(scene: Scene) -> Drawing:
    gene, cohort = CHOSEN.value(scene), scene.dataset.cohort
    samples = independent(scene.table, pd.Series("", scene.table.index)).index
    altered = alterations(cohort, samples, [gene], scene.dataset.sequenced([gene]))
    facts = [
        Fact(kind, f"{each.sum():,.0f} of {each.count():,}") for (_, kind), each in altered.items() if each.count()
    ]
    return replace(_boxes(scene, states(altered).dropna().rename("its alterations")), facts=facts)


def _screened(scene: Scene, by: pd.Series | None) -> Screened:
    gene = CHOSEN.value(scene)
    return screened(scene, scene.dataset.cohort.expression[[gene]], by, gene)


@once_per_scene
def _within(scene: Scene) -> Screened:
    return _screened(scene, None if (key := BY.value(scene)) is None else scene.groups(key))


def draw_ratios(scene: Scene) -> Drawing:
    overall, within = _screened(scene, None), _within(scene)
    rows, p = within.in_order(within.table), within.table.get("interaction_p", pd.Series()).min()
    (total,) = screen_terms(overall.table.assign(marker="", group="All patients"), "marker", "group")
    rows = rows[:0] if within.classes is None else rows
    terms, fdrs = screen_terms(rows.assign(marker=""), "marker", "group"), [*rows["fdr"], float("nan")]
    figure = forest(terms, within.phrases, bool(terms), f"{within.ratio} per SD", total=total, fdrs=fdrs)
    reading = sentences(
        f"Above 1, a high level goes with more {within.events}.",
        "The FDR allows for testing each group." * bool(terms),
        f"Whether the groups differ: {p_equals(p, 'interaction p')}." if pd.notna(p) else "",
    )
    return replace(within, table=pd.concat([rows, overall.table.drop(columns="fdr")])).drawn(
        reading, figure, total.patients
    )


def draw_halves(scene: Scene) -> Drawing:
    """Its button opens the same gene and outcome among all the tools of Outcomes."""
    gene, outcome, found = CHOSEN.value(scene), OUTCOME.value(scene), _within(scene)
    section, menu = ("curves", ENDPOINT) if isinstance(found.patients, FollowUp) else ("response", RESPONSE)
    options = {GROUPING.key: GENE + gene, menu.key: outcome, SPLIT.key: CUT.value(scene)}
    opening = does("open", [f"/cohort/{scene.dataset.id}/outcomes/{section}", options])
    button = Markup(
        '<button class="button small" data-do="{data-do}" data-with="{data-with}">Open in Outcomes</button>'
    )
    return replace(high_against_low(found, gene), html=button.format(**opening) if scene.live else "")


def draw_correlated(scene: Scene) -> Drawing:
    gene, pool = CHOSEN.value(scene), scene.dataset.pool
    samples = independent(scene.table, pd.Series("", scene.table.index)[scene.values(GENE + gene).notna()]).index
    found = correlations_with(scene.dataset.cohort.expression, gene, by_member(scene, samples))
    drawn = pd.concat([found[found > 0].head(MOST_ALIKE), found[found < 0].tail(MOST_OPPOSITE)])
    subtitle = f"Pearson's correlation with {gene}{'' if pool is None else ', within each cohort'}."
    caption = f"Of the {len(found):,} other genes that were measured, by {subtitle} Click a bar to open its gene."
    table = found.rename(f"correlation with {gene}").rename_axis("gene").to_frame()
    figure = correlation_bars(drawn, f"Correlation with {gene}", CHOSEN.key)
    return Drawing(caption, len(samples), table, figure, subtitle=subtitle)


def draw_cohorts(scene: Scene) -> Drawing:
    return cohorts.draw(scene, GENE + CHOSEN.value(scene))


def _has_outcome(scene: Scene) -> bool:
    return bool(OUTCOME.chosen(scene))


def _has_alterations(scene: Scene) -> bool:
    cohort = scene.dataset.cohort
    return (cohort.mutations is not None or cohort.copy_number is not None) and CHOSEN.value(scene) in listed_genes(
        cohort
    )


def _has_normal(scene: Scene) -> bool:
    return bool((scene.all_values(SPECIMEN) == NORMAL_TISSUE).any())


ACROSS_COHORTS = Section(
    cohorts.GENE_SECTION,
    "This gene across your cohorts",
    [Panel("gene-cohorts", "The gene in each cohort", draw_cohorts, width=9, height=160)],
    (CHOSEN, *cohorts.OPTIONS),
    needs=cohorts.OUTCOME.value,
)
SECTION = Section(
    "gene",
    "One gene",
    [
        Panel("gene-groups", "Its level in each group", draw_groups),
        Panel("gene-ratios", "Does it foretell the outcome?", draw_ratios, (OUTCOME, COVARIATES), when=_has_outcome),
        Panel("gene-halves", "High against low", draw_halves, (CUT, HORIZON), width=12, when=_has_outcome),
        Panel("gene-correlated", "The most correlated genes", draw_correlated, width=4, height=360),
        Panel("gene-normal", "Tumour against normal", draw_normal, width=4, height=310, when=_has_normal),
        Panel("gene-altered", "Its alterations", draw_alterations, width=4, height=310, when=_has_alterations),
    ],
    (CHOSEN, BY),
    presets=[Preset("All patients together", {BY.key: None})],
    folds=[ACROSS_COHORTS],
    hands_on=lambda scene: {MARKER.key: GENE + CHOSEN.value(scene)} if CHOSEN.key in scene.view.options else {},
)
