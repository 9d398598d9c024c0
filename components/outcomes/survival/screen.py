"""Many genes or signatures against one outcome, and a closer look at one of them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ....core.analysis.genes.set_scores import all_signatures
from ....core.analysis.groups.comparisons import SIGNIFICANT, format_p, p_equals
from ....core.analysis.groups.cuts import CUTS, quantile_classes
from ....core.analysis.outcomes.biomarker import remembered_spreads
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import EVENTS_PER_TERM
from ....core.analysis.outcomes.screen import Question, remembered_screen, screen_terms
from ....core.analysis.outcomes.survival import FollowUp
from ....core.errors import Unavailable
from ....core.figures.forest import forest, ratio_text
from ....core.figures.volcano import volcano
from ....core.views.once import once_per_scene
from ....core.views.scene import GENE, Scene
from ...genes.choices import found_genes
from ...grouping import SPLIT, by_member, split, split_classes, split_option
from ...options import Choice, GeneList, Variable, as_menu
from ...panel import Drawing, Fact, Figure, Panel, Section
from . import marker
from .choices import HORIZON, OUTCOME, sentences, unit_of, variables_of, with_outcome
from .curves import PART_HEIGHT, survival_drawing
from .outcome import Outcome
from .response import rates_drawing

SIGNATURES, LISTED_GENES, ALL_GENES = "signatures", "listed", "genes"
MOST_DRAWN, FEWEST_EACH, MOST_OFFERED = 20, 5, 40  # rows of the forest, in all and for each class; markers in the menu
MOST_COMPARED = 8

TESTED = Choice(
    "screen_of", "Test", {SIGNATURES: "All signatures", LISTED_GENES: "A list of genes", ALL_GENES: "All genes"}
)
LISTED = GeneList(
    "screen_genes", "Genes", "ESR1 PGR ERBB2 MKI67 AURKA BCL2", when=lambda scene: TESTED.value(scene) == LISTED_GENES
)
COVARIATES = Variable("screen_covariates", "Adjust for", multi=True)
CUT = Choice("marker_cut", "Cut it at", SPLIT.choices)
WITHIN = split_option("screen_within", "In each (arm, subtype…)")


@dataclass(frozen=True, kw_only=True)
class Screened(Outcome[Patients]):
    markers: pd.DataFrame
    classes: pd.Series | None
    covariates: list[str]
    table: pd.DataFrame

    def in_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        order = [] if self.classes is None else list(self.classes.cat.categories)
        return rows.sort_values("group", key=lambda names: pd.Categorical(names, order).codes, kind="stable")

    def drawn(self, reading: str, figure: Figure | None, n: int = 0, **more: Any) -> Drawing:
        unit = "A ratio is for one standard deviation (SD) of all the cohort's patients whose outcome is known."
        said = [self.split(self.classes)[1], unit]
        about, n = (
            {"marker": "", "ratio_is": f"{self.ratio} per SD"},
            n or self.table.groupby("group")["patients"].max().sum(),
        )
        return self.drawing(
            said, self.table, figure, adjusted=self.covariates, reading=reading, about=about, n=n, **more
        )


def screened(scene: Scene, markers: pd.DataFrame | None, by: pd.Series | None, what: str) -> Screened:
    """These markers, or every gene, against the chosen OUTCOME. `what` names them."""
    found, expression = with_outcome(scene), scene.dataset.cohort.expression
    taken = OUTCOME.value(scene), None if by is None else by.name
    covariates = variables_of(scene, (key for key in COVARIATES.value(scene) if key not in taken))
    table = remembered_screen(expression, Question(found, markers, covariates, by))
    markers = expression if markers is None else markers
    if scene.view.filters:
        stretch = unit_of(scene, markers, taken[0]) / remembered_spreads(markers, by_member(scene, found.samples))
        table = table.assign(**table[["ratio", "lower_95", "upper_95"]].pow(table["marker"].map(stretch), axis=0))
    return Screened(scene, found, what, markers=markers, classes=by, covariates=list(covariates), table=table)


@once_per_scene
def _chosen(scene: Scene) -> Screened:
    markers, notes, expression = None, list[str](), scene.dataset.cohort.expression
    if (tested := TESTED.value(scene)) == SIGNATURES:
        own = scene.signatures_in_use.values()  # as a report and a study have them, or their FDRs would differ
        markers = all_signatures(scene.dataset, own, scene.variables.file_sets[0], scene.label)
    elif tested == LISTED_GENES:
        genes, notes = found_genes(LISTED.value(scene), expression.columns)
        markers = expression[genes]
    if not (count := (expression if markers is None else markers).shape[1]):
        raise Unavailable(sentences("None of these was measured in this cohort. Paste other genes.", *notes))
    what = f"each of {count:,} {'signatures' if tested == SIGNATURES else 'genes'}"
    return replace(screened(scene, markers, split_classes(scene, WITHIN), what), remarks=notes)


@once_per_scene
def _strongest(scene: Scene) -> dict[str, str]:
    """The menu holds the strongest markers, and a click on a figure may choose any."""
    names = _chosen(scene).table["marker"].drop_duplicates()
    return as_menu([*names[:MOST_OFFERED], *names[names.isin([str(scene.view.options.get(MARKER.key))])]])


MARKER = Choice("screen_marker", "Marker", _strongest)


def _hits(fdrs: pd.Series, what: str = "FDR") -> list[Fact]:
    hits = f"{(fdrs < SIGNIFICANT).sum():,} of {len(fdrs):,}"
    return [Fact(f"{what} under {SIGNIFICANT}", hits, "Of these, about one in twenty is expected to be chance.")]


def draw_strongest(scene: Scene) -> Drawing:
    found = _chosen(scene)
    tested, is_split = found.table.dropna(subset="p"), found.classes is not None
    top = found.in_order(tested.groupby("group").head(max(MOST_DRAWN // tested["group"].nunique(), FEWEST_EACH)))
    terms, picks = screen_terms(top if is_split else top.assign(group=""), "group", "marker"), list(top["marker"])
    figure = forest(terms, found.phrases, True, f"{found.ratio} per SD", fdrs=[*top["fdr"]], picks=(MARKER.key, picks))
    reasons = found.table[found.table["note"] != ""].groupby(["group", "note"], sort=False, observed=True).size()
    untested = [f"{count:,}{f' in {group}' * is_split} ({note.lower()})" for (group, note), count in reasons.items()]
    reading = sentences(
        "The false discovery rate (FDR) allows for all the tests, so go by it and not by p.",
        "A ratio that is significant in one class alone does not show that they differ: see below." * is_split,
        "Click a square to see its marker. The CSV has every test.",
    )
    notes = [f"Without a ratio: {', '.join(untested)}."] if untested else []
    counts = tested.groupby("group")["events"].max()
    few = [f"{count}{f' in {group}' * is_split}" for group, count in counts.items() if count < EVENTS_PER_TERM]
    notes += [f"With so few {found.events} ({'; '.join(few)}), ratios are unstable and true ones are missed."] * bool(
        few
    )
    return found.drawn(reading, figure, facts=_hits(tested["fdr"]), notes=notes)


def draw_volcano(scene: Scene) -> Drawing:
    found = replace(_chosen(scene), remarks=())
    tested = found.table.dropna(subset="p")
    names = tested["marker"] if found.classes is None else tested["marker"] + " (" + tested["group"] + ")"
    points = tested.assign(log2_fold_change=np.log2(tested["ratio"]), key=tested["marker"]).set_index(names)
    caption = (
        f"Each point is a test. To the right, a high value goes with more {found.events}; above the line, the FDR is "
        f"under {SIGNIFICANT}. Click a point to see its marker."
    )
    return replace(
        found.drawn("", volcano(points, 0, f"log2 {found.ratio.lower()} per SD", MARKER.key)), caption=caption
    )


def draw_interactions(scene: Scene) -> Drawing:
    found, classes = replace(_chosen(scene), remarks=()), WITHIN.in_words(scene)
    tests = found.table.groupby("marker")[["interaction_p", "interaction_fdr"]].first().dropna()
    if tests.empty:
        raise Unavailable(f"No marker has a ratio in two classes of {classes}.")
    top = tests.nsmallest(MOST_COMPARED, "interaction_p")
    rows = found.in_order(found.table[found.table["marker"].isin(top.index)])
    rows["text"] = [term.note or ratio_text(term) for term in screen_terms(rows, "marker", "group")]
    shown = rows.pivot(index="marker", columns="group", values="text").loc[top.index, rows["group"].unique()]
    shown[["Interaction p", "Interaction FDR"]] = top.map(format_p)
    caption = (
        f"The {len(top)} markers whose {found.ratio.lower()} per SD differs most by {classes}, with 95% intervals. "
        "The likelihood-ratio test of interaction asks whether it does, and the FDR allows for all markers."
    )
    shown = shown.rename_axis("Marker").reset_index(allow_duplicates=True)
    return replace(
        found.drawn(
            "", None, facts=_hits(tests["interaction_fdr"], f"Markers that differ by {classes}, at an FDR"), shown=shown
        ),
        caption=caption,
    )


def high_against_low(found: Screened, name: str) -> Drawing:
    """The outcome by a marker that is cut as CUT says, within each class of a split."""
    scene, by, values = found.scene, found.classes, found.markers[name].reindex(found.patients.samples).dropna()
    parts, how = split(scene, values.index, by)[0].values(), CUT.value(scene)
    cuts = pd.concat([quantile_classes(values[samples], CUTS[how]).astype(object) for samples in parts])
    order = pd.CategoricalDtype(list(dict.fromkeys(CUTS[how])), ordered=True)
    groups = cuts.astype(order).rename(f"{name}, split at its {'median' if how == 'median' else 'quantiles'}")
    if isinstance(found.patients, FollowUp):
        drawing = survival_drawing(scene, groups, PART_HEIGHT, by=by, columns=3, endpoint=found.patients.key)
    else:
        drawing = rates_drawing(scene, groups, by, 3, OUTCOME.value(scene))
    medians = "" if by is None else "Each class is cut on its own."
    advice = "Go by the ratio per SD, above: cutting a number into groups loses information."
    label = f"{'Adjusted ' + found.ratio.lower() if found.covariates else found.ratio} per SD"
    facts = [
        Fact(label + f" in {term.level}" * (by is not None), term.note or f"{ratio_text(term)}, {p_equals(term.p)}")
        for term in screen_terms(found.in_order(found.table[found.table["marker"] == name]), "marker", "group")
    ]
    caption, subtitle = sentences(advice, drawing.caption, medians), sentences(drawing.subtitle, medians)
    return replace(drawing, facts=[*facts, *drawing.facts], caption=caption, subtitle=subtitle)


def draw_marker(scene: Scene) -> Drawing:
    return high_against_low(_chosen(scene), MARKER.value(scene))


def _to_biomarker(scene: Scene) -> dict[str, str]:
    name, signatures = MARKER.value(scene), (*scene.dataset.numeric, *scene.variables.scores)
    keys = (
        (key for key in signatures if scene.label(key) == name) if TESTED.value(scene) == SIGNATURES else [GENE + name]
    )
    return next(({marker.MARKER.key: key} for key in keys), {})


SECTION = Section(
    "screen",
    "Screen",
    [
        Panel("strongest", "The strongest markers", draw_strongest, width=7),
        Panel("screen-volcano", "Every marker", draw_volcano, width=5, height=440),
        Panel("screen-interactions", "Where a marker matters more", draw_interactions, width=12, when=WITHIN.value),
        Panel("screen-marker", "One marker", draw_marker, (MARKER, CUT), width=12),
    ],
    (TESTED, LISTED, OUTCOME, WITHIN, COVARIATES, SPLIT, HORIZON),
    introduction="Which of many genes or signatures go with survival or with response? Each gets a model of its own.",
    needs=with_outcome,
    hands_on=_to_biomarker,
)
