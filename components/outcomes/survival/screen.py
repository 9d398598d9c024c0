"""Many genes or signatures against one outcome, and a closer look at one of them."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ....core.analysis.genes.set_scores import all_signatures
from ....core.analysis.groups.comparisons import SIGNIFICANT, format_p
from ....core.analysis.groups.cuts import SPLITS, quantile_classes
from ....core.analysis.outcomes.biomarker import ratio_name
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.screen import Question, remembered_screen, screen_terms
from ....core.analysis.outcomes.survival import FollowUp
from ....core.errors import Unavailable
from ....core.figures.forest import forest, ratio_text
from ....core.figures.volcano import volcano
from ....core.views.scene import GENE, Scene
from ...genes.choices import found_genes
from ...grouping import SPLIT
from ...options import Choice, GeneList, Listing, Variable
from ...panel import Drawing, Fact, Panel, Section
from ...splitting import split_classes, split_option, split_samples, split_words
from .choices import HORIZON, counted_as, event_meaning, labelled, outcome_name, sentences, variables_of
from .curves import survival_drawing
from .marker import MARKER as BIOMARKER
from .marker import OUTCOME, with_outcome
from .response import rates_drawing

SIGNATURES, LISTED_GENES, ALL_GENES = "signatures", "listed", "genes"
MOST_DRAWN, FEWEST_EACH, MOST_OFFERED = 20, 5, 40  # rows of the forest, in all and for each class; markers in the menu
MOST_COMPARED, PART_HEIGHT = 8, 330

TESTED = Choice(
    "screen_of", "Test", {SIGNATURES: "All signatures", LISTED_GENES: "A list of genes", ALL_GENES: "All genes"}
)
LISTED = GeneList(
    "screen_genes", "Genes", "ESR1 PGR ERBB2 MKI67 AURKA BCL2", when=lambda scene: TESTED.value(scene) == LISTED_GENES
)
COVARIATES = Variable("screen_covariates", "Adjust for", multi=True)
WITHIN = split_option("screen_within", "In each (arm, subtype…)")


@dataclass(frozen=True)
class Screened:
    patients: Patients
    markers: pd.DataFrame
    by: pd.Series | None
    table: pd.DataFrame
    ratio: str
    about: dict[str, str]  # for the leading columns of a download
    words: str
    notes: list[str]

    @property
    def classes(self) -> list[str]:
        return [] if self.by is None else list(self.by.cat.categories)


def screened(scene: Scene, markers: pd.DataFrame | None, by: pd.Series | None, what: str) -> Screened:
    """These markers, or every gene, against the chosen OUTCOME. `what` names them."""
    found, expression = with_outcome(scene, OUTCOME.value(scene)), scene.dataset.cohort.expression
    taken = OUTCOME.value(scene), None if by is None else by.name
    covariates = variables_of(scene, (key for key in COVARIATES.value(scene) if key not in taken))
    table = remembered_screen(expression, Question(found, markers, covariates, by))
    outcome, ratio, others = outcome_name(scene, found), f"{ratio_name(found)} per SD", ", ".join(covariates)
    words = sentences(
        f"{outcome} by {what}.",
        event_meaning(scene, found),
        found.exclusions,
        split_words(scene, found.samples, by),
        f"Adjusted for {others}." if others else "Not adjusted.",
        "" if found.strata is None else "Stratified by cohort.",
        "A ratio is for one standard deviation (SD) of all the patients.",
    )
    reasons = table[table["note"] != ""].groupby(["group", "note"], sort=False, observed=True).size()
    untested = ", ".join(
        f"{count:,}{'' if by is None else f' in {group}'} ({note.lower()})" for (group, note), count in reasons.items()
    )
    about = {"outcome": outcome, "adjusted_for": others, "ratio_is": ratio}
    notes = [f"Without a ratio: {untested}."] if untested else []
    return Screened(found, expression if markers is None else markers, by, table, ratio, about, words, notes)


def _chosen(scene: Scene) -> Screened:
    markers, notes = None, list[str]()
    if (tested := TESTED.value(scene)) == SIGNATURES:
        markers = all_signatures(scene.dataset, scene.variables.file_sets[0], scene.label)
    elif tested == LISTED_GENES:
        genes, notes = found_genes(LISTED.value(scene), scene.dataset.cohort.expression.columns)
        markers = scene.dataset.cohort.expression[genes]
    if markers is not None and markers.columns.empty:
        raise Unavailable(sentences("None of these was measured in this cohort. Paste other genes.", *notes))
    count = (scene.dataset.cohort.expression if markers is None else markers).shape[1]
    what = f"each of {count:,} {'signatures' if tested == SIGNATURES else 'genes'}"
    found = screened(scene, markers, split_classes(scene, WITHIN), what)
    return replace(found, notes=[*notes, *found.notes])


@dataclass(frozen=True)
class Clicked(Choice):
    """The menu holds the strongest markers, and a click on a figure may choose any."""

    def allows(self, scene: Scene, value: str, menu: Listing) -> bool:
        return value in _chosen(scene).markers.columns


def _strongest(scene: Scene) -> dict[str, str]:
    with suppress(Unavailable):
        return {name: name for name in _chosen(scene).table["marker"].unique()[:MOST_OFFERED]}
    return {}


MARKER = Clicked("screen_marker", "Marker", _strongest)


def draw_strongest(scene: Scene) -> Drawing:
    found = _chosen(scene)
    tested = found.table.dropna(subset="p")
    top = tested.groupby("group").head(max(MOST_DRAWN // tested["group"].nunique(), FEWEST_EACH))
    top = (
        top
        if found.by is None
        else top.sort_values("group", key=lambda names: names.astype(found.by.dtype), kind="stable")
    )
    terms = screen_terms(top.assign(group="") if found.by is None else top, "group", "marker")
    picks = MARKER.key, list(top["marker"])
    figure = forest(terms, [found.about["outcome"]], True, found.ratio, fdrs=list(top["fdr"]), picks=picks)
    caption = sentences(
        found.words,
        "The false discovery rate (FDR) allows for all the tests, so go by it and not by p.",
        "A ratio that is significant in one class alone does not show that they differ: that is tested below."
        * (found.by is not None),
        "Click a square to see its marker. The CSV has every test.",
    )
    return _drawing(found, caption, figure, [_hits(tested["fdr"])])


def draw_volcano(scene: Scene) -> Drawing:
    found = _chosen(scene)
    tested = found.table.dropna(subset="p")
    names = tested["marker"] if found.by is None else tested["marker"] + " (" + tested["group"] + ")"
    points = tested.assign(log2_fold_change=np.log2(tested["ratio"]), key=tested["marker"]).set_index(names)
    figure = volcano(points, 0, f"log2 {found.ratio[0].lower()}{found.ratio[1:]}", MARKER.key)
    caption = (
        f"Each point is a test. To the right, a high value goes with more {counted_as(found.patients)}; "
        f"above the line, the FDR is under {SIGNIFICANT}. Click a point to see its marker."
    )
    return replace(_drawing(found, caption, figure, []), notes=[])


def draw_interactions(scene: Scene) -> Drawing:
    found, classes = _chosen(scene), scene.label(WITHIN.value(scene))
    tests = found.table.groupby("marker")[["interaction_p", "interaction_fdr"]].first().dropna()
    if tests.empty:
        raise Unavailable(f"No marker has a ratio in two classes of {classes}.")
    top = tests.nsmallest(MOST_COMPARED, "interaction_p")
    terms = screen_terms(found.table[found.table["marker"].isin(top.index)], "marker", "group")
    cells = pd.Series({(term.variable, term.level): term.note or ratio_text(term) for term in terms}).unstack()
    shown = cells.loc[top.index, [name for name in found.classes if name in cells]].rename_axis("Marker")
    shown[["Interaction p", "Interaction FDR"]] = top.map(format_p)
    caption = (
        f"The {len(top)} markers whose {found.ratio[0].lower()}{found.ratio[1:]} differs most by {classes}, with 95% "
        "intervals. The likelihood-ratio test of interaction asks whether it does, and the FDR allows for all markers."
    )
    drawing = _drawing(found, caption, None, [_hits(tests["interaction_fdr"])])
    return replace(drawing, shown=shown.reset_index(allow_duplicates=True), notes=[])


def _hits(fdrs: pd.Series) -> Fact:
    hits = f"{(fdrs < SIGNIFICANT).sum():,} of {len(fdrs):,}"
    return Fact(f"FDR under {SIGNIFICANT}", hits, "Of these, about one in twenty is expected to be chance.")


def _drawing(found: Screened, caption: str, figure: dict[str, object] | None, facts: list[Fact]) -> Drawing:
    n = found.table.groupby("group")["patients"].max().sum()
    return Drawing(
        caption, n, labelled(found.table, found.about), figure, facts, notes=found.notes, subtitle=found.words
    )


def high_against_low(scene: Scene, found: Screened, marker: str) -> Drawing:
    """The outcome above and below a marker's median, which is taken within each class of a split."""
    values = found.markers[marker].reindex(found.patients.samples).dropna()
    parts = split_samples(scene, values.index, found.by).values()
    halves = pd.concat([quantile_classes(values[samples], SPLITS["median"]).astype(object) for samples in parts])
    groups = halves.astype(pd.CategoricalDtype(SPLITS["median"], ordered=True)).rename(f"{marker}, split at its median")
    if isinstance(found.patients, FollowUp):
        drawing = survival_drawing(scene, groups, PART_HEIGHT, by=found.by, columns=3, endpoint=found.patients.key)
    else:
        drawing = rates_drawing(scene, groups, found.by, 3, OUTCOME.value(scene))
    medians = "" if found.by is None else "Each class is cut at its own median."
    caption = sentences(drawing.caption, medians, "Cutting in halves loses information, so go by the ratio per SD.")
    return replace(drawing, caption=caption, subtitle=sentences(drawing.subtitle, medians))


def draw_marker(scene: Scene) -> Drawing:
    return high_against_low(scene, _chosen(scene), MARKER.value(scene))


def _to_biomarker(scene: Scene) -> dict[str, str]:
    name = MARKER.value(scene)
    if TESTED.value(scene) != SIGNATURES:
        return {BIOMARKER.key: GENE + name}
    keys = (*scene.dataset.numeric, *scene.variables.scores)
    return next(({BIOMARKER.key: key} for key in keys if scene.label(key) == name), {})


SECTION = Section(
    "screen",
    "Screen",
    [
        Panel("strongest", "The strongest markers", draw_strongest, width=7),
        Panel("screen-volcano", "Every marker", draw_volcano, width=5, height=440),
        Panel("screen-interactions", "Do the classes differ?", draw_interactions, width=12, when=WITHIN.value),
        Panel("screen-marker", "One marker", draw_marker, (MARKER,), width=12),
    ],
    (TESTED, LISTED, OUTCOME, WITHIN, COVARIATES, SPLIT, HORIZON),
    introduction="Which of many genes or signatures go with survival or with response? Each gets a model of its own.",
    needs=lambda scene: with_outcome(scene, OUTCOME.value(scene)),
    hands_on=_to_biomarker,
)
