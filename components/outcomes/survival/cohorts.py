"""One score in each of the user's cohorts, and pooled. A link or a report holds only the open cohort."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pandas as pd

from ....core.analysis.groups.comparisons import p_equals
from ....core.analysis.outcomes.biomarker import effect, pooled_ratio, same_patients
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import Term
from ....core.analysis.outcomes.survival import endpoints
from ....core.errors import InputError, Unavailable
from ....core.figures.forest import forest, forest_table, ratio_text
from ....core.store.example import EXAMPLE, NAME
from ....core.store.folder import NotFound
from ....core.views.once import once_per_scene
from ....core.views.scene import GENE, Scene
from ....core.views.variables import ALTERATIONS, ONE_CLASS, SCORES
from ....core.views.view import View
from ....core.views.wording import describe_all
from ...current import library
from ...options import Choice, Variable
from ...panel import Drawing, Fact, Panel
from . import choices
from .choices import HORIZON, NO_OUTCOME, PCR, labelled, sentences, usual_endpoint, variables_of
from .marker import usual_markers
from .outcome import Outcome

RECURRENCE = "@recurrence"
RECURRENCES = ("dmfs", "drfs", "rfs", "dfs", "pfi", "dfi", "pfs")  # a cohort gives the curves' one, or its first
PRIVATE = "Other cohorts are never part of a link or a report."
I_SQUARED = "I² is the share of the variation between cohorts beyond chance; Cochran's Q."


def _other_cohorts(scene: Scene) -> dict[str, str]:
    def names() -> dict[str, str]:
        own = {entry.id: entry.name for entry in library().cohorts() if entry.analysed}
        return {id: name for id, name in (own | {EXAMPLE: NAME}).items() if id != scene.dataset.id}

    return scene.beyond("names", names) or {}


def _others(scene: Scene) -> list[Scene]:
    """Her other cohorts by name, without filters. Pools are skipped: they repeat their members."""
    datasets = []
    for id in _other_cohorts(scene).keys() - LEFT_OUT.value(scene):
        with suppress(NotFound, InputError):  # deleted just now, or damaged: the list of cohorts says so
            datasets.append(library().open(id))
    ordered = sorted(datasets, key=lambda dataset: (dataset.id == EXAMPLE, dataset.name.lower(), dataset.id))
    return [Scene(dataset, View()) for dataset in ordered if dataset.pool is None]


def _carries_over(key: str) -> bool:
    """Samples, saved groups and her own variables belong to one cohort."""
    return not key.startswith("@") or key.startswith((GENE, ONE_CLASS, *SCORES, *ALTERATIONS))


@once_per_scene
def _outcomes(scene: Scene) -> dict[str, str]:
    """Those that any of the cohorts has, the open one's first."""

    def of(scenes: Sequence[Scene]) -> dict[str, str]:
        found: dict[str, str] = {}
        for each in scenes:
            followed = endpoints(each.dataset.table)
            found |= {PCR: each.label(PCR)} if each.dataset.distinct.get(PCR) == 2 else {}
            found |= {RECURRENCE: "Recurrence: each cohort's nearest endpoint"} if followed.keys() & RECURRENCES else {}
            found |= followed
        return found

    return of([scene]) | (scene.beyond(f"outcomes without {LEFT_OUT.value(scene)}", lambda: of(_others(scene))) or {})


def _usual_outcome(scene: Scene) -> list[str]:
    """The endpoint of the survival curves. If that is a recurrence, other cohorts give theirs."""
    return [RECURRENCE if key in RECURRENCES else key for key in usual_endpoint(scene)]


OUTCOME = Choice("cohorts_outcome", "Outcome", _outcomes, _usual_outcome, lacking=NO_OUTCOME)
SCORE = Variable("cohorts_score", "Signature, score or gene", usual_markers, "numbers")
COVARIATES = Variable("cohorts_covariates", "Adjust for", multi=True)
LEFT_OUT = Choice("cohorts_left_out", "Leave out", _other_cohorts, (EXAMPLE,), multi=True)
OPTIONS = (OUTCOME, HORIZON, COVARIATES, LEFT_OUT)
SECTION, GENE_SECTION = "cohorts", "gene-cohorts"


def is_asked_for(view: View) -> bool:
    """Whether she is looking across her cohorts, or has set a menu there."""
    menus = (SCORE, OUTCOME, COVARIATES, LEFT_OUT)
    return view.section in (SECTION, GENE_SECTION) or any(menu.key in view.options for menu in menus)


@dataclass(frozen=True)
class _Question:
    """What is asked of every cohort, in the open one's terms."""

    scene: Scene
    outcome: str
    keys: list[str]  # the score, then the covariates
    earlier: dict[str, Patients] = field(default_factory=dict)  # by cohort, since no patient may count in two

    def key_in(self, other: Scene, key: str) -> str:
        """A signature's key gives way to a clinical column of its name, so it may differ from cohort to cohort."""
        ours, theirs = (
            dict(zip((column.name for column in each.signature_columns), each.signatures, strict=True))
            for each in (self.scene.dataset, other.dataset)
        )
        there = next((name for name in theirs if theirs[name] == ours[key]), "") if key in ours else key
        if (key in ours) != (there in theirs) or not other.has(there):
            raise Unavailable(f"it lacks {self.scene.label(key)}")
        return there

    def asked_of(self, other: Scene) -> Scene:
        """Another cohort under the same filters, horizon and meaning of a response."""
        if other.dataset.files_changed:
            raise Unavailable("its files have changed since it was analysed")
        carried = (each for each in self.scene.view.filters if _carries_over(each.column))
        filters = tuple(each.model_copy(update={"column": self.key_in(other, each.column)}) for each in carried)
        yes = choices.counts_as_response(self.scene, PCR) if self.scene.has(PCR) else "Yes"
        options = {HORIZON.key: HORIZON.value(self.scene), choices.RESPONSE.key: PCR, choices.YES.key: yes}
        return Scene(other.dataset, View(filters=filters, options=options))

    def answer(self, name: str, scene: Scene) -> dict[str, Any] | str:
        """The score's term in one cohort, and its outcome in words, as JSON. Or else why there is none."""
        try:
            return self._tested(name, scene if scene.dataset is self.scene.dataset else self.asked_of(scene))
        except Unavailable as reason:
            return f"{name} ({reason})"

    def _tested(self, name: str, scene: Scene) -> dict[str, Any]:
        followed, outcome = endpoints(scene.dataset.table), self.outcome
        if outcome == RECURRENCE:
            nearest = (each for each in (*usual_endpoint(self.scene), *RECURRENCES) if each in RECURRENCES)
            outcome = next((each for each in nearest if each in followed), outcome)
        if outcome not in followed and scene.dataset.distinct.get(outcome) != 2:
            raise Unavailable(
                f"it lacks this outcome{'; it has ' * bool(followed)}{', '.join(followed.values()).lower()}"
            )
        key, *covariates = (self.key_in(scene, each) for each in self.keys)
        try:
            found = choices.with_outcome(scene, outcome)
            term = effect(found, choices.in_sd(scene, key, outcome), variables_of(scene, covariates))
        except Unavailable:
            raise Unavailable("no patient here has the values") from None
        if twin := next((other for other, patients in self.earlier.items() if same_patients(patients, found)), None):
            raise Unavailable(f"it shares patients with {twin}")
        self.earlier[name] = found
        common = Outcome(scene, replace(found, endpoint="Recurrence") if self.outcome == RECURRENCE else found)
        own = any(column.name == key for column in scene.dataset.signature_columns)  # its help counts the genes found
        meaning = sentences(f"{found.endpoint}.", common.meaning, scene.column(key).help * own)
        words = {"endpoint": found.endpoint, "outcome": common.name, "ratio": common.ratio, "meaning": meaning}
        return {"term": asdict(replace(term, level=name)), **words}

    def answers(self) -> list[dict[str, Any] | str]:
        """The open cohort's comes first. A pool gives its members, and stands for them."""
        scene, parts = self.scene, {self.scene.dataset.name or "This cohort": self.scene}
        if scene.dataset.pool:
            members = scene.dataset.pool.membership[scene.table.index]
            parts = {name: scene.only(members.index[members == name]) for name in members.unique()}
        own = [self.answer(name, part) for name, part in parts.items()]
        asked = f"{self.outcome} by {self.keys[0]}, for {self.keys[1:]}"
        return own + (
            scene.beyond(asked, lambda: [self.answer(each.dataset.name, each) for each in _others(scene)]) or []
        )


def draw(scene: Scene, key: str = "") -> Drawing:
    """Of the chosen SCORE, unless another is given."""
    key = key or SCORE.value(scene)
    covariates = [each for each in COVARIATES.value(scene) if each != key]
    answers = _Question(scene, OUTCOME.value(scene), [key, *covariates]).answers()
    tested = [each for each in answers if isinstance(each, dict)]
    skipped = [each for each in answers if isinstance(each, str)]
    notes = [f"Not tested: {'; '.join(skipped)}."] if skipped else []
    terms = [Term(**each["term"]) for each in tested]
    if not (fitted := [term for term in terms if not term.note]):
        raise Unavailable(sentences(f"No cohort has enough events to test {scene.label(key)}.", *notes))
    carried = [each for each in scene.view.filters if _carries_over(each.column)]
    if len(tested) > 1 and len(carried) < len(scene.view.filters):
        notes.append("A filter on samples, a saved group or your own variable holds for the open cohort only.")

    cohorts, n = (
        pd.DataFrame(tested).assign(cohort=[term.level for term in terms]),
        sum(term.patients for term in fitted),
    )
    name, ratio, others = cohorts["outcome"][0], cohorts["ratio"][0], ", ".join(map(scene.label, covariates))
    total, facts, table = None, [], forest_table(terms, ratio=f"{ratio} per SD")
    if len(fitted) > 1:
        pooled = pooled_ratio(fitted)
        total = Term("", "Pooled", n, sum(term.events for term in fitted)).with_estimate(pooled.ratio)
        spread = f"I² = {pooled.i_squared:.0%}, τ² = {pooled.tau_squared:.3f}, {p_equals(pooled.heterogeneity.p)}"
        mean = Fact("Pooled ratio per SD", ratio_text(total), "The random-effects mean (DerSimonian and Laird).")
        facts, table = (
            [mean, Fact("Heterogeneity", spread, I_SQUARED)],
            forest_table([*terms, total], ratio=f"{ratio} per SD"),
        )
        mixed = pooled.i_squared, pooled.tau_squared, pooled.heterogeneity.p
        table.loc[len(terms), ["i_squared", "tau_squared", "heterogeneity_p"]] = mixed
    subtitle = sentences(
        f"{name} by {scene.label(key)}.",
        f"The {ratio.lower()} is for one standard deviation of all a cohort's patients whose outcome is known.",
        f"In each cohort, only {describe_all(scene, carried)}." if carried else "",
        f"Adjusted for {others}." if others else "Not adjusted.",
        f"Pooled by random effects: {facts[1].value}." if total else "",
        *(f"{', '.join(names)}: {meaning}" for meaning, names in cohorts.groupby("meaning", sort=False)["cohort"]),
    )
    table = table.assign(variable=cohorts["endpoint"]).rename(columns={"variable": "endpoint", "level": "cohort"})
    table = labelled(table, {"outcome": name, "score": scene.label(key), "adjusted_for": others})
    caption = sentences(subtitle, "Add another cohort to test it there too." * (len(tested) < 2), PRIVATE)
    figure = forest(terms, [name], ratio=f"{ratio} per SD", total=total)
    return Drawing(caption, n, table, figure, facts, notes=notes, subtitle=subtitle)


ACROSS = Panel("across-cohorts", "One score in each cohort", draw, width=9, height=160)
