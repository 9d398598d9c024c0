"""One marker against one outcome: what it adds to the clinical variables, and its ratio in subgroups."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ....core.analysis.groups.comparisons import p_equals
from ....core.analysis.outcomes.biomarker import added_value, effect, subgroups
from ....core.analysis.outcomes.endpoint import Patients
from ....core.analysis.outcomes.regression import Term
from ....core.errors import Unavailable
from ....core.figures.forest import forest, forest_table, ratio_text
from ....core.views.scene import Scene
from ...options import Choice, Toggle, Variable
from ...panel import Drawing, Fact, Panel
from .choices import OUTCOME, grouped_by, in_sd, scores, variables_of, with_outcome
from .models import concordance_fact, references_of
from .outcome import Outcome


def usual_markers(scene: Scene, *others: str) -> list[str]:
    """Her newest signature of this cohort, or else one of ours."""
    own = reversed(scene.signatures_in_use.values())
    return scores(*own, "ror_s", "proliferation", "@gene:MKI67", *others)(scene)


def _marker_classes(scene: Scene) -> dict[str, str]:
    keys = [key for key in MARKER.chosen(scene) if not scene.is_numeric(key)]
    return {
        name: name for key in keys for name in scene.levels(key) if (scene.all_values(key)[scene.shown] == name).any()
    }


MARKER = Variable("marker_tested", "Marker (or type a gene)", lambda scene: usual_markers(scene, scene.scheme))
CLINICAL = Variable("marker_covariates", "Clinical variables", ("age", "size_mm", "node_group", "grade"), multi=True)
CLASS = Choice(
    "marker_class", "Class against the rest", _marker_classes, when=lambda scene: bool(_marker_classes(scene))
)
SUBGROUPS = Variable("marker_subgroups", "Subgroups", ("arm", "er", "node_group", "age"), multi=True)
ADJUST = Toggle("subgroups_adjusted", "Adjust for the clinical variables")


def _others(scene: Scene, option: Variable) -> list[str]:
    return [key for key in option.value(scene) if key not in (MARKER.value(scene), OUTCOME.value(scene))]


def draw_added_value(scene: Scene) -> Drawing:
    found, key, clinical = with_outcome(scene), MARKER.value(scene), _others(scene, CLINICAL)
    if not clinical:
        raise Unavailable("Choose clinical variables above, such as age, size, nodes and grade, to fill this in.")
    label, marker = (
        scene.label(key),
        in_sd(scene, key, OUTCOME.value(scene)) if scene.is_numeric(key) else scene.groups(key),
    )
    added = added_value(
        found, label, marker, variables_of(scene, clinical), references_of(scene, [key, *clinical], found)
    )
    outcome, model, test = Outcome(scene, found, label + ", per SD" * scene.is_numeric(key)), added.model, added.test
    concordances = {"clinical variables": added.clinical, "marker alone": added.marker, "both": added.both}
    facts = [concordance_fact(f"{model.CONCORDANCE}, {name}", each) for name, each in concordances.items()]
    gain = f"χ² = {test.statistic:.1f}; {test.headline.removeprefix('Likelihood-ratio ')}"
    facts.append(Fact("What the marker adds", gain, "The likelihood-ratio test."))
    said = (
        f"Adding {label} to {', '.join(model.variables[1:])} takes the {model.CONCORDANCE} from "
        f"{added.clinical.value:.3f} to {added.both.value:.3f}, on the same patients. {test.sentence}"
    )
    index = model.CONCORDANCE.lower().replace("-", "_")
    summary = {f"{index}_{name.replace(' ', '_')}": each.value for name, each in concordances.items()}
    table = model.table.assign(**summary, likelihood_ratio_chi_squared=test.statistic, likelihood_ratio_p=test.p)
    figure = forest(model.terms, outcome.phrases, ratio=outcome.ratio, units={label: "SD"})
    notes = [*model.warnings, *outcome.cautions(marker)]
    return outcome.drawing([said, *model.left_out], table, figure, notes=notes, n=model.patients, facts=facts)


def draw_subgroups(scene: Scene) -> Drawing:
    found, key = with_outcome(scene), MARKER.value(scene)
    if scene.is_numeric(key):
        marker, contrast = in_sd(scene, key, OUTCOME.value(scene)), f"{scene.label(key)}, per SD"
    else:
        groups, chosen = scene.groups(key), CLASS.value(scene)
        marker, contrast = (groups == chosen).astype(float).where(groups.notna()), f"{chosen} against the rest"
    classes = [_subgroup_classes(scene, each, found) for each in _others(scene, SUBGROUPS)]
    adjusted = _others(scene, CLINICAL) if ADJUST.value(scene) else []
    return in_subgroups(Outcome(scene, found, contrast), marker, classes, adjusted)


def _subgroup_classes(scene: Scene, key: str, found: Patients) -> pd.Series:
    """A number is cut at these patients' median."""
    values = scene.values(key).reindex(found.samples)
    if not scene.is_numeric(key) or values.nunique() <= 2:
        return scene.groups(key)
    median = values.median()
    return pd.cut(values, [-np.inf, median, np.inf], labels=[f"Up to {median:.3g}", f"Over {median:.3g}"])


def in_subgroups(
    outcome: Outcome[Patients], marker: pd.Series, labellings: Iterable[pd.Series], adjusted: Sequence[str] = ()
) -> Drawing:
    """The ratio of a number, or of 1 against 0, in the classes of each labelling. Their patients add up to all."""
    scene, covariates = outcome.scene, variables_of(outcome.scene, adjusted)
    values = pd.DataFrame({scene.label(str(marker.name)): marker} | covariates).reindex(outcome.patients.samples)
    lacking = "; ".join(f"{count:,} lack {label}" for label, count in values.isna().sum().items() if count)
    found = outcome.patients.where(values.notna().all(axis=1).to_numpy())

    def counting(term: Term, members: pd.Series) -> Term:
        return replace(term, patients=int(members.sum()), events=int(found.event[members].sum()))

    overall = replace(effect(found, marker, covariates), level="All patients")
    if overall.note:
        raise Unavailable(f"There are too few patients or {outcome.events} here for a ratio of {outcome.by}.")
    terms, tests, overall = [], {}, counting(overall, found.groups.notna())
    reasons = []
    for classes in (each.reindex(found.samples) for each in labellings):
        if classes.isna().all():
            continue
        label = grouped_by(scene, classes) or "Group"
        within = subgroups(
            found, marker, label, classes, {name: each for name, each in covariates.items() if name != label}
        )
        terms += [counting(term, classes == term.level) for term in within.terms]
        terms += [counting(Term(label, "Unknown", 0, 0, note="Not tested"), classes.isna())] * classes.hasnans
        tests[label] = within.interaction.p
        reasons += [f"{label} has none: {within.interaction.reason}."] * bool(within.interaction.reason)
    said = [
        f"Its {outcome.ratio.lower()} in each subgroup.",
        "Only a small interaction p (likelihood ratio, uncorrected) says that they differ.",
        *reasons,
        lacking and f"Of the patients, {lacking}: they are left out.",
    ]
    reading = "A covariate's class that is too small in a subgroup is counted, but is not in its model." * bool(
        adjusted
    )
    table = forest_table([*terms, overall], ratio=outcome.ratio)
    table["interaction_p"] = table["variable"].map(tests)
    figure = forest(terms, outcome.phrases, ratio=outcome.ratio, interactions=tests, total=overall)
    facts = [Fact(f"{outcome.ratio} in all patients", f"{ratio_text(overall)}, {p_equals(overall.p)}")]
    return outcome.drawing(
        said,
        table,
        figure,
        adjusted=covariates,
        reading=reading,
        notes=outcome.cautions(marker),
        n=overall.patients,
        facts=facts,
    )


ADDED_VALUE = Panel("added-value", "What the marker adds", draw_added_value, when=CLINICAL.value)
IN_SUBGROUPS = Panel("subgroups", "The marker in subgroups", draw_subgroups, (SUBGROUPS, CLASS, ADJUST))
