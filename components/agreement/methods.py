"""Every subtyping side by side, and the samples on which they differ."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from subtype_explorer.analysis.agreement import fleiss_kappa
from subtype_explorer.analysis.comparisons import SMALLEST_GROUP
from subtype_explorer.analysis.labellings import as_subtypes, discordant, is_subtyping, pairwise_agreement
from subtype_explorer.components.agreement.pair import MERGE_HELP
from subtype_explorer.components.figures.base import INK, UNKNOWN
from subtype_explorer.components.figures.heatmap import thinned, thinning_notes, under_strips
from subtype_explorer.components.figures.pairs import triangle
from subtype_explorer.components.grouping import normal_tissue_remark, tumour_groups
from subtype_explorer.components.options import Choice, Toggle
from subtype_explorer.components.panel import Drawing, Fact, Panel, Pick
from subtype_explorer.errors import Unavailable
from subtype_explorer.scene import MOST_LEVELS, Scene, these

NOT_CALLS = ("runner_up", "alternate")  # second choices are meant to differ
VERDICTS = {"All agree": UNKNOWN, "Discordant": INK}
REPEATS = "_4class"  # the same method without Normal


def subtypings(scene: Scene) -> dict[str, str]:
    """Every column of subtypes, ours or from the clinical file, with its label."""
    few = [key for key, distinct in scene.dataset.distinct.items() if 0 < distinct <= MOST_LEVELS]
    return {
        key: scene.label(key)
        for key in few
        if not any(word in key for word in NOT_CALLS) and is_subtyping(scene.levels(key))
    }


class Subtypings(Choice):
    """All the main ones, until the user chooses."""

    def value(self, scene: Scene) -> list[str]:
        if self.key in scene.view.options:
            return super().value(scene)
        return [key for key in self.menu(scene) if not key.endswith(REPEATS)]


METHODS = Subtypings("agreement_methods", "Methods", subtypings, multi=True)
MERGE = Toggle("methods_merge", "Judge on three classes", True, help=MERGE_HELP)


def _calls(scene: Scene) -> tuple[dict[str, pd.Series], dict[str, pd.Series], pd.Series]:
    """By label, the calls as given and as they are compared; and whether each sample's calls differ."""
    keys = [key for key in METHODS.value(scene) if scene.table[key].notna().any()]
    given = {scene.label(key): tumour_groups(scene, key) for key in keys}
    matched = {label: as_subtypes(calls, MERGE.value(scene)) for label, calls in given.items()}
    if len(given) < 2 or (differs := discordant(pd.DataFrame(matched))).empty:
        raise Unavailable("This needs samples with a subtype from two methods. The sample table's flags say what ran.")
    return given, matched, differs


def _basis(scene: Scene) -> str:
    return "as Basal, HER2-enriched or Luminal" if MERGE.value(scene) else "by subtype, with HER2-high as Her2"


def draw_calls(scene: Scene) -> Drawing:
    given, matched, differs = _calls(scene)
    verdict = pd.Series(pd.Categorical.from_codes(differs.astype(int), list(VERDICTS)), differs.index)
    table = pd.DataFrame({"Verdict": verdict} | given).loc[differs.index]
    order = thinned(table.sort_values(list(table.columns)).index)
    facts = [Fact("All agree", f"{1 - differs.mean():.1%}"), Fact("Discordant", f"{differs.sum():,}")]
    if len(differs) >= SMALLEST_GROUP and np.isfinite(kappa := fleiss_kappa(pd.DataFrame(matched))):
        facts.append(Fact("Fleiss' kappa", f"{kappa:.2f}", "Agreement of all the methods beyond chance; 1 is perfect."))
    picks = [
        Pick(f"Select the {rows.sum():,} {name.lower()}", [these(differs.index[rows], name)])
        for name, rows in (("Discordant", differs), ("Concordant", ~differs))
        if rows.any()
    ]
    caption = f"Each column is a sample. It is discordant when any two of its calls differ, {_basis(scene)}."
    caption = f"{caption} {normal_tissue_remark(scene, table.index)}".strip()
    figure = under_strips(scene, order, {"Verdict": verdict} | given, strip=26, own_shades=VERDICTS)
    return Drawing(caption, len(table), table, figure, facts, notes=thinning_notes(len(table)), picks=picks)


def draw_pairs(scene: Scene) -> Drawing:
    _, matched, differs = _calls(scene)
    pairs = pairwise_agreement(matched).query("n >= @SMALLEST_GROUP")
    if pairs.empty:
        raise Unavailable(f"Too few samples to measure agreement: it needs {SMALLEST_GROUP} with two calls.")
    text = [
        Markup("{:.0%}<br>κ {}").format(accuracy, "–" if np.isnan(kappa) else f"{kappa:.2f}")
        for accuracy, kappa in zip(pairs["accuracy"], pairs["kappa"], strict=True)
    ]
    figure = triangle(
        pairs.assign(text=text, shade=pairs["kappa"].fillna(0).clip(0) ** 3),
        list(matched),
        "Share called alike, and kappa",
    )
    caption = f"The share of samples called alike, {_basis(scene)}, and Cohen's kappa. Darker is closer."
    return Drawing(caption, len(differs), pairs, figure)


def draw_discordant(scene: Scene) -> Drawing:
    given, _, differs = _calls(scene)
    if not differs.any():
        raise Unavailable("The methods agree on every sample here.")
    table = pd.DataFrame(given).loc[differs.index[differs]].astype(object)
    caption = "The samples whose calls differ. Filter a column to select."
    return Drawing(caption, len(table), table, shown=table.rename_axis("Sample").reset_index(allow_duplicates=True))


CALLS = Panel("calls", "All methods side by side", draw_calls, width=12, height=200)
PAIRS = Panel("pairs", "Each pair of methods", draw_pairs, height=400)
DISCORDANT = Panel("discordant", "Discordant samples", draw_discordant, height=400, grid=True)
