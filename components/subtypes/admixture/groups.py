"""Pure against admixed tumours: their features (the paper's tables 1 and 3) and their survival (figures 2 and 4)."""

from dataclasses import replace

import pandas as pd

from ....core.errors import Unavailable
from ....core.figures.base import BLUE, COLOURS, ORANGE, SKY, VERMILION
from ....core.views.once import once_per_scene
from ....core.views.scene import Scene
from ....core.views.variables import MUTATED, ONE_CLASS
from ...options import Choice, Variable
from ...outcomes.survival import models
from ...outcomes.survival.choices import ENDPOINT, patients
from ...outcomes.survival.curves import survival_drawing
from ...panel import Drawing, Panel
from ...summary.paper import TABLE, characteristics
from .options import chosen_purity, purity_notes

ALTERNATES, HEIGHT = "alternates", 380
GROUPINGS = {"quartiles": "Quartiles of purity", "tertiles": "Tertiles of purity", ALTERNATES: "Admixed with what"}
IN_THE_PAPER = (
    "age", "size_mm", f"{ONE_CLASS}node_group=0", f"{ONE_CLASS}stage=I", f"{ONE_CLASS}grade=3", "er", "pr", "her2",
    "proliferation", "ror_genomic", "score_21_gene", "score_70_gene",
    *(MUTATED + gene for gene in ("TP53", "PIK3CA", "CBFB")),
)  # fmt: skip
NOT_INDEPENDENT = "The scores come from the same expression values as purity, so they are not independent evidence."
PAPER_BY_PURITY = "In Kumar 2023 the most admixed tertile had a crude ratio of 1.91 in TCGA and 1.65 in METABRIC."
PAPER_BY_ALTERNATE = "In Kumar 2023 the crude ratios were 1.43 with LumB, 1.68 with Her2 and 1.19 with Basal."

BY = Choice("admixture_split", "Group by", GROUPINGS)
ROWS = Variable("admixture_rows", "Rows", IN_THE_PAPER, multi=True, rare=True)
COVARIATES = Variable("admixture_covariates", "Adjust for", ("age", "stage", "size_mm"), multi=True, rare=True)


@once_per_scene
def _groups(scene: Scene) -> tuple[pd.Series, list[str]]:
    """Named for a caption, with the notes on how they came about. Only those of purity are ordered."""
    chosen = chosen_purity(scene)
    if BY.value(scene) != ALTERNATES:
        groups = chosen.classes(BY.value(scene)).rename(f"{scene.label(chosen.key)} in {chosen.subtype} tumours")
        return groups, purity_notes(scene, chosen)
    if (groups := chosen.alternates().dropna().rename(f"Admixture in {chosen.subtype} tumours")).empty:
        raise Unavailable("No tumour here stands out in one proportion alone. Filter less.")
    meaning = "A group holds the tumours in the top quartile of one proportion and of no other."
    if chosen.proportions is None:
        meaning = "The groups are the purest quartile by DRC, and the most admixed by nearest other subtype."
    return groups, [meaning, *purity_notes(scene, chosen)]


def draw_features(scene: Scene) -> Drawing:
    groups, notes = _groups(scene)
    drawing, _ = characteristics(scene, groups.reindex(scene.table.index), ROWS.value(scene), groups.cat.ordered, True)
    return replace(drawing, caption=f"{drawing.caption} {NOT_INDEPENDENT}", notes=notes)


def draw_curves(scene: Scene) -> Drawing:
    ENDPOINT.value(scene)  # without follow-up, that is the thing to say
    groups, notes = _groups(scene)
    if groups.cat.ordered:
        names = list(chosen_purity(scene).reference.classes(BY.value(scene)).cat.categories)
        shades = dict(zip(names, (VERMILION, ORANGE, SKY, BLUE), strict=False)) | {names[-1]: BLUE}
    else:
        shades = {name: COLOURS[name.split()[-1]] for name in groups.cat.categories}
    drawing = survival_drawing(scene.only(groups.index), groups, HEIGHT, shades)
    return replace(drawing, notes=[*drawing.notes, *notes])


def draw_ratios(scene: Scene) -> Drawing:
    ENDPOINT.value(scene)
    groups, is_luminal_a = _groups(scene)[0], chosen_purity(scene).subtype == "LumA"
    if groups.nunique() < 2:
        raise Unavailable("These tumours are too few, or too much alike, to form two groups.")
    purest, paper = (-1, PAPER_BY_PURITY) if groups.cat.ordered else (0, PAPER_BY_ALTERNATE)
    given = models.Given(groups, COVARIATES.value(scene), groups.cat.categories[purest])
    drawing = models.draw_table(patients, scene.only(groups.index), given)
    return replace(drawing, caption=f"{drawing.caption} {paper * is_luminal_a}".strip())


FEATURES = Panel(TABLE.key, "Features", draw_features, (ROWS,), width=12)
SURVIVAL = (
    Panel("curves-purity", "Survival", draw_curves, width=12, height=HEIGHT),
    Panel(models.MODEL_TABLE, "Crude and adjusted hazard ratios", draw_ratios, (COVARIATES,), width=12),
)
