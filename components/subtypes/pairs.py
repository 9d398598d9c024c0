"""Two samples of each patient: who switched subtype, how scores changed, and which genes did."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...core.analysis.groups.comparisons import format_p, signed_rank
from ...core.analysis.groups.counting import NORMAL_TISSUE, NOT_TUMOURS, as_labelled, counted, set_apart
from ...core.analysis.groups.cuts import class_name
from ...core.analysis.groups.patients import identify, preference
from ...core.analysis.memory import remembered
from ...core.analysis.subtypes.pairs import on_both_sides, pair_up, paired_changes, switching
from ...core.errors import Unavailable
from ...core.figures.base import Links
from ...core.figures.counts import crosstab
from ...core.figures.paired import paired_lines
from ...core.figures.sankey import sankey
from ...core.methods.catalogue import method_of
from ...core.views.once import once_per_scene
from ...core.views.scene import GENE, SPECIMEN, Scene, these
from ...core.views.view import Condition
from ...core.vocabulary.occasions import Stage, in_order, moment
from ..genes import differential
from ..genes.choices import patients_of
from ..genes.features import ABOVE_RIGHT, Feature, box_drawing
from ..grouping import SPLIT
from ..labellings import picks_of
from ..linked import links
from ..options import SCHEME, Choice, Variable
from ..panel import Drawing, Fact, Panel, Section
from ..samples import doubted

OCCASIONS, MOST_OCCASIONS = ("timepoint", "site", SPECIMEN), 12
NO_CALL, CHANGE = "No call", "Mean change (95% interval)"
USUAL_SCORES = (
    "proliferation", "ror_s", "immune_score", "stromal_score", "normal_share",
    *(GENE + gene for gene in ("ESR1", "PGR", "ERBB2", "MKI67")),
)  # fmt: skip
NO_PAIRS = (
    "No patient has two samples here. Add a clinical file with a patient column, and a timepoint or site column, "
    "to fill this in."
)


@remembered
def _varying(table: pd.DataFrame, candidates: tuple[str, ...]) -> list[str]:
    """The candidates with a few classes that differ within a patient: OCCASIONS, then by in how many they do."""
    patients = identify(table)[0]
    repeated = np.bincount(patients)[patients] > 1
    values = table.assign(**{SPECIMEN: as_labelled(table)}).loc[repeated, list(candidates)]
    varies = (values.groupby(patients[repeated]).nunique() > 1).sum()
    found = [key for key in candidates if varies[key] and values[key].nunique() <= MOST_OCCASIONS]
    return sorted(found, key=lambda key: -np.inf if key in OCCASIONS else -varies[key])


def _variables(scene: Scene) -> dict[str, str]:
    table, clinical = scene.dataset.table, scene.dataset.cohort.clinical
    keys = dict.fromkeys(key for key in (*OCCASIONS, *clinical) if key in table or key == SPECIMEN)
    return {key: scene.label(key) for key in _varying(table, tuple(keys))}


def _occasions(scene: Scene) -> pd.Series:
    """Of the samples whose patient has another, whatever the filters."""
    key = BY.value(scene)
    values = as_labelled(scene.dataset.table) if key == SPECIMEN else scene.all_values(key)
    values = values[patients_of(scene, values.index).duplicated(keep=False)].dropna()
    return values.map(class_name) if pd.api.types.is_numeric_dtype(values) else values


@once_per_scene
def _steps(scene: Scene) -> list[tuple[str, str]]:
    """Each two occasions that some patient has, the earlier first. Those of two tumours, and of most patients, lead."""
    occasions = _occasions(scene)
    held = pd.crosstab(patients_of(scene, occasions.index), occasions) > 0
    steps = {(early, late): (held[early] & held[late]).sum() for early, late in combinations(in_order(held), 2)}
    of_tumours = {name: moment(name)[0] != Stage.NORMAL and name not in NOT_TUMOURS for name in held}
    found = [step for step, patients in steps.items() if patients]
    return sorted(found, key=lambda step: (not all(map(of_tumours.get, step)), -steps[step]))


def _befores(scene: Scene) -> dict[str, str]:
    steps = _steps(scene)
    return {name: name for side in (0, 1) for name in (step[side] for step in steps)}


def _afters(scene: Scene) -> dict[str, str]:
    before, steps = BEFORE.value(scene), _steps(scene)
    return {step[side]: step[side] for side in (1, 0) for step in steps if step[1 - side] == before}


def _usual_scores(scene: Scene) -> list[str]:
    """First those that most samples of both occasions have: normal tissue, for one, is given few."""
    occasions = _occasions(scene)
    sides = [occasions.index[occasions == side.value(scene)] for side in (BEFORE, AFTER)]
    measured = filter(scene.has, USUAL_SCORES)
    return sorted(measured, key=lambda key: any(scene.all_values(key)[each].isna().mean() > 0.5 for each in sides))


BY = Choice("pairs_by", "Paired by", _variables, lacking=NO_PAIRS, help="What tells a patient's samples apart.")
BEFORE = Choice("pairs_before", "From", _befores)
AFTER = Choice("pairs_after", "To", _afters)
CALLS = Variable("pairs_calls", "Classes", (SCHEME,), "classes")
SCORE = Variable("pairs_score", "Score or gene", _usual_scores, "numbers")
GROUPS = Variable("pairs_groups", "Groups at baseline", ("pcr", "arm", SCHEME))


@dataclass(frozen=True)
class Pairs:
    scene: Scene  # with exactly these samples
    samples: pd.DataFrame  # `before` and `after`, indexed by whichever of the two stands for the patient
    before: str
    after: str
    notes: list[str]

    @property
    def title(self) -> str:
        return f"{self.before} to {self.after}"

    def links(self) -> Links:
        """For figures of patients: one is selected if either sample is, and a click selects her baseline sample."""
        selected = self.scene.selected
        either = None if selected is None else on_both_sides(selected, self.samples).any(axis=1)
        return replace(links(self.scene), selected=either, conditions=self._conditions)

    def _conditions(self, classes: pd.Series) -> dict[str, Condition]:
        occasion = classes.attrs["occasion"]
        return {
            name: these(classes.index[classes == name], f"{occasion}: {name}") for name in classes.dropna().unique()
        }


def _pairs(scene: Scene, of_tumours: bool = True) -> Pairs:
    """The filters choose patients, by their baseline sample: filtering on a subtype must not hide who left it."""
    table, occasions = scene.dataset.table, _occasions(scene)
    before, after = BEFORE.value(scene), AFTER.value(scene)
    found = pair_up(occasions, patients_of(scene, occasions.index), before, after)
    ranks = on_both_sides(pd.Series(preference(table), table.index), found)
    found.index = pd.Index(np.where(ranks["after"] < ranks["before"], found["after"], found["before"]), name="sample")
    filters = tuple(condition for condition in scene.view.filters if condition.column != BY.value(scene))
    passing = replace(scene, view=scene.view.model_copy(update={"filters": filters})).everyone.table.index
    found = found[found.index.isin(passing)]
    notes = [f"The filter on {scene.label(BY.value(scene))} does not apply to pairs."] * (filters != scene.view.filters)
    if found.empty:
        raise Unavailable(f"No patient with both {before} and {after} passes the filters at baseline.")
    if of_tumours:
        usable = pd.Series(counted(table) | set_apart(table, occasions.reindex(table.index)), table.index)
        both = on_both_sides(usable, found).all(axis=1)
        if not both.all():
            notes.append(f"{(~both).sum():,} of the pairs are left out: one sample has little or no breast tumour.")
        if (found := found[both]).empty:
            raise Unavailable(notes[-1])
    return Pairs(scene.only(found.to_numpy().ravel()), found, before, after, notes)


def _classes(scene: Scene) -> tuple[Pairs, pd.Series, pd.Series, pd.Series]:
    """The pairs; each patient's class before and after, or why there is none; and each sample's true call."""
    pairs, key = _pairs(scene, of_tumours=False), CALLS.value(scene)
    classes = pairs.scene.groups(key)
    kinds = pairs.scene.values(SPECIMEN)
    named = classes.astype(object).fillna(kinds.where(kinds.isin(NOT_TUMOURS), NO_CALL))
    named = named.astype(pd.CategoricalDtype(dict.fromkeys([*classes.cat.categories, *named.unique()])))
    sides = []
    for side, occasion in (("before", pairs.before), ("after", pairs.after)):
        sides.append(named[pairs.samples[side]].set_axis(pairs.samples.index).cat.remove_unused_categories())
        sides[-1].attrs["occasion"] = occasion
    return pairs, sides[0], sides[1], classes.mask(classes == NORMAL_TISSUE)


def draw_table(scene: Scene) -> Drawing:
    pairs, before, after, calls = _classes(scene)
    label, both = scene.label(CALLS.value(scene)), on_both_sides(calls, pairs.samples)
    sentences, facts, picks, notes = ["Each count is of patients; a click selects their baseline samples."], [], [], []
    if len(both):
        found, switched = switching(calls, pairs.samples), both.index[both["before"] != both["after"]]
        share = f"{found.switched / found.pairs:.0%} ({found.interval[0]:.0%} to {found.interval[1]:.0%})"
        facts = [Fact("Switched", f"{found.switched:,} of {found.pairs:,}"), Fact("Share (95% interval)", share)]
        symmetry = found.symmetry
        sentences += [] if symmetry.reason else [f"Whether the switches lean one way: {symmetry.sentence}"]
        picks = picks_of(switched, "who switched", "Switched")
        notes = _unsure_switches(scene, pairs.samples.loc[switched])
    if len(both) < len(before):
        notes.append(f"{len(before) - len(both):,} of the pairs lack a tumour's call on one side, and are no switch.")
    table = pd.crosstab(before.rename(f"{label}, {pairs.before}"), after).add_prefix(f"{pairs.after}: ")
    drawn = crosstab(before, after, f"{label}, {pairs.before}", f"{label}, {pairs.after}", pairs.links())
    subtitle = f"{label}, {pairs.title}"
    return Drawing(" ".join(sentences), len(before), table, drawn, facts, notes=notes, picks=picks, subtitle=subtitle)


def draw_switchers(scene: Scene) -> Drawing:
    pairs, before, after, calls = _classes(scene)
    label, both = scene.label(CALLS.value(scene)), on_both_sides(calls, pairs.samples).astype(object)
    names = before.index.to_series()  # without a patient id, she goes by her baseline sample
    names = scene.all_values("patient")[names.index].fillna(names) if scene.has("patient") else names
    columns = {"Patient": names, f"{label}, {pairs.before}": before, f"{label}, {pairs.after}": after}
    switched = pd.DataFrame(columns).loc[both.index[both["before"] != both["after"]]]
    caption = (
        f"{len(switched):,} of the {len(both):,} patients with two calls changed class. Each ribbon is as wide as its "
        "number of patients. Click one to select their baseline samples."
    )
    drawn, shown = sankey(before, after, pairs.before, pairs.after, pairs.links()), switched if len(switched) else None
    table = _per_patient(pairs, columns)
    return Drawing(caption, len(table), table, drawn, shown=shown, subtitle=f"{label}, {pairs.title}")


def _unsure_switches(scene: Scene, switched: pd.DataFrame) -> list[str]:
    """How many of the switches rest on a call that is in doubt, or close."""
    findings, method = scene.dataset.findings, method_of(CALLS.value(scene))
    if method is None:
        return []
    close = findings["sample"][(findings["code"] == "close-call") & (findings["method"] == method.key)]
    kinds = {
        "is in doubt, as when a biopsy holds much normal tissue: Summary says why": doubted(scene, CALLS.value(scene)),
        "is close, so the tumour may have changed little": set(close),
    }
    counts = {words: switched.isin(samples).any(axis=1).sum() for words, samples in kinds.items()}
    return [f"In {count:,} of the switches a call {words}." for words, count in counts.items() if count]


def _per_patient(pairs: Pairs, columns: dict[str, pd.Series]) -> pd.DataFrame:
    ids = pairs.samples.set_axis([f"Sample, {pairs.before}", f"Sample, {pairs.after}"], axis=1)
    return ids.join(pd.DataFrame(columns), how="inner").reset_index(drop=True)


def _score(scene: Scene) -> tuple[Pairs, Feature, pd.DataFrame]:
    pairs, key = _pairs(scene), SCORE.value(scene)
    gene = key.removeprefix(GENE) if key.startswith(GENE) else ""
    _comparable(pairs, gene)
    values = pairs.scene.values(key)
    both = on_both_sides(values, pairs.samples)
    if both.empty:
        raise Unavailable(f"No patient has {scene.label(key)} for both of her samples.")
    if lacking := len(pairs.samples) - len(both):
        pairs = replace(pairs, notes=[*pairs.notes, f"{lacking:,} of the pairs lack {scene.label(key)} on one side."])
    return pairs, Feature(values, scene.label_with_units(key), gene=gene), both


def _sides(pairs: Pairs) -> pd.Series:
    """Each sample's occasion, the later one first."""
    classes = pd.Categorical.from_codes(np.repeat([0, 1], len(pairs.samples)), [pairs.after, pairs.before])
    return pd.Series(classes, [*pairs.samples["after"], *pairs.samples["before"]], name=BY.value(pairs.scene))


def _comparable(pairs: Pairs, gene: str = "") -> None:
    """Decline where a pool's two occasions were measured on different platforms."""
    pairs.scene.dataset.adjustment(_sides(pairs), [gene] if gene else [], scores=not gene)


def draw_change(scene: Scene) -> Drawing:
    pairs, feature, both = _score(scene)
    change = both["after"] - both["before"]
    found, test = paired_changes(feature.values.to_frame(), pairs.samples).iloc[0], signed_rank(change)
    facts = [Fact(CHANGE, _change_text(found)), *(Fact(way, f"{found[way.lower()]:.0f}") for way in ("Rose", "Fell"))]
    drawn = paired_lines(
        feature.values, pairs.samples, pairs.before, pairs.after, feature.title, links(pairs.scene), margin={"t": 22}
    )
    drawn["layout"]["annotations"] = [] if test.reason else [{"text": test.headline, **ABOVE_RIGHT}]
    named = {f"{feature.title}, {pairs.before}": both["before"], f"{feature.title}, {pairs.after}": both["after"]}
    table = _per_patient(pairs, named | {"Change": change})
    caption = f"A line joins a patient's samples: red for a rise, blue for a fall. {test.sentence}"
    subtitle = f"{scene.label(SCORE.value(scene))}, {pairs.title}"
    return Drawing(caption, len(both), table, drawn, facts, notes=pairs.notes, subtitle=subtitle)


def draw_by_group(scene: Scene) -> Drawing:
    pairs, feature, both = _score(scene)
    baseline = scene.only(both.index)
    groups = baseline.groups(GROUPS.value(scene), SPLIT.value(scene)).dropna()
    change = replace(
        feature,
        values=both["after"] - both["before"],
        title=f"Change in {feature.title}",
        description=f"Each point is a patient: {pairs.after} minus {pairs.before}.",
    )
    subtitle = f"{scene.label(SCORE.value(scene))}, {pairs.title}, by {scene.label(GROUPS.value(scene))}"
    drawing = box_drawing(baseline, change, groups)
    return replace(drawing, notes=[*pairs.notes, *drawing.notes], subtitle=subtitle)


def draw_scores(scene: Scene) -> Drawing:
    pairs = _pairs(scene)
    _comparable(pairs)
    own = [column.name for column in scene.dataset.signature_columns]
    keys = [key for key in dict.fromkeys([SCORE.value(scene), *USUAL_SCORES, *own]) if scene.has(key)]
    values = pd.DataFrame({scene.label_with_units(key): scene.all_values(key) for key in keys})
    table = paired_changes(values, pairs.samples).query("pairs > 0")
    headings = {"pairs": "Pairs", "mean_before": f"Mean, {pairs.before}", "mean_after": f"Mean, {pairs.after}"}
    headings |= {"change": CHANGE, "rose": "Rose", "fell": "Fell", "p": "p", "fdr": "FDR"}
    written = table.assign(
        change=[_change_text(row) for _, row in table.iterrows()], **table[["p", "fdr"]].map(format_p)
    )
    shown = written[list(headings)].rename(columns=headings)
    caption = f"{pairs.after} minus {pairs.before} in each patient. The p is Wilcoxon's, of ranks and not of the mean."
    table, shown = table.assign(before=pairs.before, after=pairs.after), shown.reset_index(names="Score")
    return Drawing(caption, len(pairs.samples), table, shown=shown, notes=pairs.notes, subtitle=pairs.title)


def _change_text(found: pd.Series) -> str:
    decimals = 0 if abs(found["mean_change"]) >= 100 else 2
    mean, lower, upper = (f"{found[name]:+,.{decimals}f}" for name in ("mean_change", "lower", "upper"))
    return mean if np.isnan(found["lower"]) else f"{mean} ({lower} to {upper})"


def _contrast(scene: Scene) -> differential.Contrast:
    pairs = _pairs(scene)
    found = differential.contrast_of(pairs.scene, _sides(pairs), paired=True, covariates={})
    return replace(found, notes=pairs.notes + found.notes)


SECTION = Section(
    "pairs",
    "Pairs",
    [
        Panel("switching", "Switching table", draw_table, (CALLS,), height=280),
        Panel("switchers", "Who switched", draw_switchers, height=280),
        Panel("change", "Change in a score", draw_change, (SCORE,)),
        Panel("change_by_group", "The change by group", draw_by_group, (GROUPS, SPLIT)),
        Panel("changes", "Changes in scores", draw_scores, width=12),
        *differential.panels(_contrast, "pairs_gene"),
    ],
    (BY, BEFORE, AFTER),
    introduction="Compare two samples of each patient, such as biopsies before and after treatment, or a primary "
    "tumour and its metastasis. Filters choose patients by their baseline sample.",
    every_sample=True,
    needs=BY.value,
)
