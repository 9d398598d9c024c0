"""What the metagenes are made of, and how k and lambda were chosen: for the shipped model, and for a refit."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ....core.analysis.subtypes.ssnmf import best_setting, describe
from ....core.figures.cells import shaded_table
from ....core.methods.admixture import SUBTYPES, Metagenes
from ....core.views.scene import Scene
from ...options import Choice
from ...panel import Drawing, Fact, Panel

REFIT = "admixture_refit"


def _models(scene: Scene) -> dict[str, str]:
    return ({REFIT: "Refitted on this cohort"} if REFIT in scene.dataset.outcomes else {}) | {"shipped": "Built in"}


MODEL = Choice("metagenes_of", "Model", _models, when=lambda scene: len(_models(scene)) > 1)


def _fitted(scene: Scene) -> tuple[Mapping[str, pd.DataFrame], Mapping[str, Any]]:
    """The tables and the facts of a refit, or their like for the built-in model."""
    if MODEL.value(scene) == REFIT:
        return scene.outcome(REFIT).tables, scene.outcome(REFIT).facts
    model, metagenes = scene.dataset.models["admixture"], scene.dataset.models.load(Metagenes, "admixture", "metagenes")
    tables = {"metagenes": describe(metagenes).reset_index(), "search": pd.DataFrame(model["search"])}
    return tables, {"genes": len(metagenes.genes), "tumours": model["tumours"]}


def draw_metagenes(scene: Scene) -> Drawing:
    tables, facts = _fitted(scene)
    table = tables["metagenes"]
    cohort = f"this cohort, with subtypes by {facts['labels']}" if "labels" in facts else "TCGA"
    shares = table[list(SUBTYPES)].map(lambda share: f"{share:.0%}" if share >= 0.005 else "–")
    caption = (
        f"Fitted on {cohort}. A subtype's column shows how much of its proportion comes from each metagene. The top "
        "genes are those in which a metagene stands furthest above the others."
    )
    return Drawing(caption, facts["tumours"], table, shown=table.assign(**shares))


def draw_search(scene: Scene) -> Drawing:
    tables, facts = _fitted(scene)
    (rank, per_gene), genes = best_setting(tables["search"]), facts["genes"]
    search = tables["search"].assign(**{"lambda": tables["search"]["lambda_per_gene"] * genes})
    grid = search.pivot(index="rank", columns="lambda", values="accuracy").rename(columns="{:.2g}".format)
    grid = grid.rename_axis(index="k, metagenes", columns="λ, the weight of the labels")
    caption = (
        "How often a held-out tumour's largest proportion is its subtype, in five-fold cross-validation. The best "
        "setting is used, so its figure is slightly optimistic. Survival plays no part."
    )
    best = [Fact("k", str(rank)), Fact("λ", f"{per_gene * genes:.2g}"), Fact("Genes", f"{genes:,}")]
    return Drawing(
        caption, facts["tumours"], search, shaded_table(grid, text=grid.map("{:.1%}".format).to_numpy()), best
    )


PANELS = (
    Panel("metagenes", "The metagenes", draw_metagenes, (MODEL,), width=8, filtered=False),
    Panel("search", "Choice of k and λ", draw_search, width=4, height=200, filtered=False),
)
