"""Risk of recurrence by subtype, its risk groups, and any two scores against each other."""

import pandas as pd

from ....core.analysis.groups.patients import independent
from ....core.analysis.outcomes import risk
from ....core.analysis.subtypes.agreement import cross_tab
from ....core.errors import Unavailable
from ....core.figures.base import COLOURS
from ....core.views.scene import Scene
from ....core.vocabulary.codings import UNDETERMINED
from ...explore.plot import plot_drawing
from ...linked import stacked_bars
from ...options import SCHEME, Choice, Variable
from ...panel import Drawing, Fact, Panel
from ..survival.choices import ENDPOINT, HORIZON, scores
from ..survival.curves import survival_drawing
from .choices import MODELS, predictor

SCORES = ("ror", "ror_genomic", "ror_s", "ror_p", "ssp_ror", "sspbc_ror", "score_21_gene", "score_70_gene")

BY = Variable("risk_by", "Subtypes or groups", (SCHEME,), "classes")
SCORE = Variable("risk_score", "Score", scores(*SCORES), "numbers")
GROUP_COUNT = Choice("risk_groups", "Risk groups", {"three": "Three", "two": "Two: High against the rest"})
ACROSS = Variable("risk_x", "Across", scores(*SCORES[1:]), "numbers")
UP = Variable("risk_y", "Up", scores("score_21_gene", "ssp_ror", "ror_p"), "numbers")


def draw_scores(scene: Scene) -> Drawing:
    return plot_drawing(scene, (BY.value(scene), SCORE.value(scene)))


def _chosen_groups(scene: Scene) -> pd.Series:
    if scene.has((chosen := predictor(scene)).subtype) and not scene.has(chosen.risk_group):
        raise Unavailable("Risk groups need a clinical file with tumour size (or pT) and the number of positive nodes.")
    groups = scene.groups(chosen.risk_group)
    return risk.two_groups(groups) if GROUP_COUNT.value(scene) == "two" else groups


def draw_groups(scene: Scene) -> Drawing:
    parts = _chosen_groups(scene)
    groups = independent(scene.table, scene.groups(BY.value(scene))[parts.notna()])
    if groups.empty:
        raise Unavailable(f"No sample here has both a risk group and {scene.label(BY.value(scene))}.")
    parts = parts[groups.index]
    facts = [Fact(str(name), f"{share:.0%}") for name, share in parts.value_counts(normalize=True, sort=False).items()]
    caption = (
        "One sample per patient. Node-negative: Low to 40, High above 60. With 1-3 positive nodes: Low to 15, High "
        "above 40. With 4 or more: always High. The groups were established in ER-positive, HER2-negative disease."
    )
    if (parts == UNDETERMINED).any():
        caption += f" {UNDETERMINED}: the nodes are positive but were not counted, and the count would decide."
    unknown = int(scene.values(predictor(scene).risk_group).isna().sum())
    caption += f" Samples without a group, mostly for want of size or nodes: {unknown:,}." if unknown else ""
    table = cross_tab(groups, parts).rename_axis(scene.label(BY.value(scene))).add_suffix(" risk, patients")
    return Drawing(caption, len(groups), table, stacked_bars(scene, groups, parts, ""), facts)


def draw_survival(scene: Scene) -> Drawing:
    groups = _chosen_groups(scene).rename(predictor(scene).risk_group)
    return survival_drawing(scene, groups, SURVIVAL.height, {**COLOURS, risk.LOWER_RISK: COLOURS["Low"]})


def draw_two_scores(scene: Scene) -> Drawing:
    return plot_drawing(scene, (ACROSS.value(scene), UP.value(scene)), BY.value(scene))


SCORE_BY_SUBTYPE = Panel("scores", "Risk score by subtype", draw_scores, (SCORE,), height=320)
GROUPS_BY_SUBTYPE = Panel("groups", "Risk groups by subtype", draw_groups, (MODELS, GROUP_COUNT), height=280)
SURVIVAL = Panel(
    "survival", "Survival by risk group", draw_survival, (MODELS, GROUP_COUNT, ENDPOINT, HORIZON), height=380
)
TWO_SCORES = Panel("two-scores", "Two scores against each other", draw_two_scores, (ACROSS, UP), height=380)
