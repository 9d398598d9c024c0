"""Every subtyping side by side, the tumours that they dispute, and which methods suit the cohort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from ....core.analysis.groups.comparisons import SMALLEST_GROUP
from ....core.analysis.subtypes.agreement import fleiss_kappa
from ....core.analysis.subtypes.labellings import as_subtypes, is_subtyping, pairwise_agreement, subtype_names, votes
from ....core.analysis.subtypes.suitability import NO, PARTLY, YES, suitability
from ....core.errors import Unavailable
from ....core.figures.base import INK, RULE
from ....core.figures.heatmap import thinned, thinning_notes
from ....core.figures.pairs import triangle
from ....core.methods.catalogue import BY_KEY
from ....core.methods.consensus import NO_MAJORITY, subtype_column
from ....core.methods.method import Role
from ....core.profile.centroids import CLASSES
from ....core.views.once import once_per_scene
from ....core.views.scene import MOST_LEVELS, Scene
from ....core.vocabulary.schemes import BCC_NAMES
from ...labellings import picks_of
from ...linked import under_strips
from ...options import Choice, Toggle
from ...panel import Drawing, Fact, Panel, Section
from .pair import MERGE_HELP, written

CONSENSUS = "consensus"
VOTERS = [column.name for key in BY_KEY[CONSENSUS].requires if (column := subtype_column(BY_KEY[key]))]
ALL_AGREE, MOST_AGREE, DISPUTED = "All agree", "Most agree", "Disputed"
SHADES = {ALL_AGREE: RULE, MOST_AGREE: "#ddcc77", DISPUTED: "#882255", NO_MAJORITY: INK}
MOST = 0.75  # of the methods that call a tumour; with fewer behind one subtype, it is disputed


@once_per_scene
def subtypings(scene: Scene) -> dict[str, str]:
    """Every column of subtypes, ours or from the clinical file, with its label. Second choices are meant to differ."""
    columns = (scene.column(key) for key, distinct in scene.dataset.distinct.items() if 0 < distinct <= MOST_LEVELS)
    return {
        column.name: column.label
        for column in columns
        if column.role in (Role.SCHEME, Role.SUBTYPE, Role.OTHER)
        and not column.detail
        and is_subtyping(column.levels or scene.levels(column.name))
    }


METHODS = Choice("agreement_methods", "Methods", subtypings, VOTERS, multi=True, rare=True)
MERGE = Toggle("methods_merge", "Judge on three classes", help=MERGE_HELP)


@dataclass(frozen=True)
class Calls:
    """Samples x labellings, by label, and for the samples with two calls or more, how far they agree."""

    given: pd.DataFrame
    matched: pd.DataFrame  # as they are compared
    summary: pd.DataFrame
    basis: str

    @property
    def subtitle(self) -> str:
        return f"{self.given.shape[1]} methods, compared {self.basis}"


@once_per_scene
def _calls(scene: Scene) -> Calls:
    keys, merge = [key for key in METHODS.value(scene) if scene.table[key].notna().any()], MERGE.value(scene)
    given = {scene.label(key): scene.groups(key) for key in keys}
    matched = {label: as_subtypes(calls, merge) for label, calls in given.items()}
    if not merge:  # a class of one method's own, such as BCC's HER2-low, agrees with none of the others
        classes = dict.fromkeys([*CLASSES, *(name for calls in matched.values() for name in calls.cat.categories)])
        matched = {label: calls.cat.set_categories(list(classes)) for label, calls in matched.items()}
    if len(given) < 2 or (counted := votes(pd.DataFrame(matched))).empty:
        raise Unavailable("This needs tumours with a subtype from two methods. The table below says what ran, and why.")
    share = counted["agree"] / counted["methods"]
    verdict = pd.Categorical.from_codes((share < 1).astype(int) + (share < MOST), [ALL_AGREE, MOST_AGREE, DISPUTED])
    summary = pd.DataFrame({"Verdict": verdict, "Agreeing": counted["agree"], "Out of": counted["methods"]})
    if CONSENSUS in scene.table and scene.table[CONSENSUS].notna().any():
        summary.insert(0, "Consensus", scene.groups(CONSENSUS))
    basis = "as Basal, HER2-enriched or Luminal" if merge else "in PAM50's five classes"
    return Calls(pd.DataFrame(given), pd.DataFrame(matched), summary, basis)


def draw_calls(scene: Scene) -> Drawing:
    calls = _calls(scene)
    summary, verdict = calls.summary, calls.summary["Verdict"]
    heads = summary.filter(["Consensus", "Verdict"])
    strips = dict(heads.items()) | {label: _in_common_colours(own) for label, own in calls.given.items()}
    ordering = pd.concat([heads, -summary["Agreeing"], calls.matched.loc[summary.index]], axis=1, ignore_index=True)
    order = thinned(ordering.sort_values(list(ordering)).index)
    figure = under_strips(scene, order, strips, strip=20, own_shades=SHADES)

    counts = verdict.value_counts()
    facts = [
        Fact("Methods", str(calls.given.shape[1])),
        Fact(ALL_AGREE, f"{counts[ALL_AGREE] / len(verdict):.0%}"),
        Fact(MOST_AGREE, f"{counts[MOST_AGREE] / len(verdict):.0%}", "Three quarters or more give one subtype."),
        Fact(DISPUTED, f"{counts[DISPUTED]:,}", "Fewer than three quarters of the methods give any one subtype."),
    ]
    if len(verdict) >= SMALLEST_GROUP and np.isfinite(kappa := fleiss_kappa(calls.matched)):
        facts.append(Fact("Fleiss' kappa", f"{kappa:.2f}", "Agreement of all the methods beyond chance; 1 is perfect."))
    picks = picks_of(verdict.index[verdict == DISPUTED], "disputed", DISPUTED)
    picks += picks_of(verdict.index[verdict == ALL_AGREE], "on which all agree", ALL_AGREE)
    caption = (
        f"Each column is a tumour, and its calls are compared {calls.basis}. A method with class names of its own is "
        "drawn as the subtypes that they stand for. BCC's HER2-low is none of PAM50's five, so there it disagrees. "
        "The methods share genes and blind spots, so agreement is not proof."
    )
    table, notes = summary.join(calls.given), thinning_notes(len(summary))
    return Drawing(caption, len(table), table, figure, facts, notes=notes, picks=picks, subtitle=calls.subtitle)


def _in_common_colours(calls: pd.Series) -> pd.Series:
    """Under the names of the subtypes that the classes stand for. BCC's luminal classes are not PAM50's."""
    meant = subtype_names(calls.cat.categories, merge=False)
    names = [level if level in BCC_NAMES.values() else meant.get(level, level) for level in calls.cat.categories]
    codes, classes = pd.factorize(np.array(names, dtype=object))
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[calls.cat.codes], classes), calls.index)


def draw_pairs(scene: Scene) -> Drawing:
    calls = _calls(scene)
    pairs = pairwise_agreement(dict(calls.matched.items()))
    pairs = pairs[pairs["n"] >= SMALLEST_GROUP]
    if pairs.empty:
        raise Unavailable(f"Too few samples to measure agreement: it needs {SMALLEST_GROUP} with two calls.")
    text = [Markup("{:.0%}<br>κ {}").format(row.accuracy, written(row.kappa, "Kappa")) for row in pairs.itertuples()]
    percents = (100 * pairs["accuracy"]).map("{:.0f}".format)
    drawn = pairs.assign(text=text, brief=percents, shade=pairs["kappa"].fillna(0).clip(0) ** 3)
    figure = triangle(drawn, list(calls.matched), "Per cent called alike")
    caption = f"The share of tumours called alike, {calls.basis}. Darker is a higher Cohen's kappa (κ)."
    table = pairs.rename(columns={"first": "method", "second": "other method", "accuracy": "share called alike"})
    return Drawing(caption, len(calls.summary), table, figure, subtitle=calls.subtitle)


def draw_disputed(scene: Scene) -> Drawing:
    calls = _calls(scene)
    table = calls.summary[calls.summary["Verdict"] == DISPUTED].drop(columns="Verdict").join(calls.given)
    if table.empty:
        raise Unavailable("No tumour here is disputed: three quarters of the methods or more agree on each.")
    table = table.iloc[np.argsort(table["Agreeing"] / table["Out of"], kind="stable")]
    shown = table.astype(dict.fromkeys(table, object) | {"Agreeing": float, "Out of": float})
    caption = "The most disputed first. Filter a column to select."
    shown = shown.rename_axis("Sample").reset_index(allow_duplicates=True)
    return Drawing(caption, len(table), table, shown=shown, subtitle=calls.subtitle)


def draw_suitability(scene: Scene) -> Drawing:
    tumours = scene.table
    table = suitability(tumours, scene.dataset.findings)
    verdicts = table["suits"].where(table["suits"] != PARTLY, PARTLY + table["with_result"].map(_for_how_many))
    order = table["suits"].map({YES: 0, PARTLY: 1, NO: 2}).sort_values(kind="stable").index
    shown = table.assign(suits=verdicts).loc[order].groupby(["suits", "why"], sort=False)["method"].agg(", ".join)
    shown = shown.reset_index()[["method", "suits", "why"]].set_axis(["Methods", "Suited", "Why"], axis=1)
    caption = (
        "A method that centres genes on the cohort is withheld where that gave wrong calls in cohorts drawn from TCGA. "
        "The Methods page gives each one's limits."
    )
    return Drawing(caption, len(tumours), table, shown=shown, subtitle="The whole cohort")


def _for_how_many(share: float) -> str:
    return "" if share == 1 else f": {min(share, 0.99):.0%} of tumours"


SECTION = Section(
    "methods",
    "All methods side by side",
    [
        Panel("calls", "Every method's call", draw_calls, width=12, height=200),
        Panel("pairs", "Each pair of methods", draw_pairs, height=480),
        Panel("discordant", "Disputed tumours", draw_disputed, height=480, grid=True),
        Panel("suitability", "Which methods suit this cohort", draw_suitability, width=12, filtered=False),
    ],
    (METHODS, MERGE),
)
