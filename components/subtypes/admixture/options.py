"""Which tumours the admixture sections study, and how they measure their purity."""

from ....core.analysis.subtypes.admixture_refit import LABELS
from ....core.analysis.subtypes.purity_groups import FEWEST_TUMOURS, REFIT, Purity, purity
from ....core.methods.admixture import ADMIXTURE, PROPORTIONS, SUBTYPES
from ....core.methods.readiness import readiness
from ....core.views.once import once_per_scene
from ....core.views.scene import Scene
from ...options import Choice
from ...panel import Launcher
from ...samples import finding_notes

SHIPPED, REFITTED = "proportion", f"{REFIT}proportion"
NOT_ASSIGNMENTS = ("admixture_subtype", f"{REFIT}admixture_subtype", "drc_alternate", "pam50_runner_up")


@once_per_scene
def _labellings(scene: Scene) -> dict[str, str]:
    """The columns that assign PAM50 subtypes: ours, and any in the clinical file."""
    few = (key for key, distinct in scene.dataset.distinct.items() if 0 < distinct < 10 and key not in NOT_ASSIGNMENTS)
    return {key: scene.label(key) for key in few if set(SUBTYPES) <= set(scene.levels(key))}


@once_per_scene
def _subtypes(scene: Scene) -> dict[str, str]:
    """Those with enough tumours to compare. If there is none, the panels say so of the first."""
    counts = scene.whole.values(LABELLING.value(scene)).value_counts()
    return {name: name for name in [name for name in SUBTYPES if counts.get(name, 0) >= FEWEST_TUMOURS] or SUBTYPES}


def _column(scene: Scene, measure: str) -> str:
    return measure.replace(SHIPPED, PROPORTIONS[SUBTYPE.value(scene)])


@once_per_scene
def _measures(scene: Scene) -> dict[str, str]:
    columns = {measure: _column(scene, measure) for measure in (SHIPPED, "entropy", REFITTED, f"{REFIT}entropy", "drc")}
    return {measure: scene.label(column) for measure, column in columns.items() if scene.has(column)}


SUBTYPE = Choice("admixture_of", "Subtype", _subtypes)
LABELLING = Choice(
    LABELS,
    "Assigned by",
    _labellings,
    ("pam50", "pam50_cohort"),
    lacking="No sample has a PAM50 call. The Summary page says why.",
    help="Admixture is defined on PAM50's four subtypes, whatever the cohort's scheme.",
    rare=True,
)
MEASURE = Choice(
    "admixture_measure",
    "Purity by",
    _measures,
    (REFITTED, SHIPPED),  # whoever has pressed Refit wants to see it
    lacking="Neither the built-in model nor DRC can read these data. "
    "Press 'Refit on this cohort' to use the genes present.",
    help="The subtype's own proportion, the entropy of all four, or the distance ratio (DRC), which needs only the "
    "PAM50 genes.",
)
CHOICES = (SUBTYPE, LABELLING, MEASURE)
LAUNCHER = Launcher("admixture_refit", "Refit on this cohort", (LABELLING,))


@once_per_scene
def chosen_purity(scene: Scene) -> Purity:
    """The filtered tumours, in the classes that they have in the whole cohort."""
    labelling, subtype, key = LABELLING.value(scene), SUBTYPE.value(scene), _column(scene, MEASURE.value(scene))
    scene.values(key)  # says why, if no sample or no sample of a pool's member has the measure
    cohort = purity(scene.whole.table, scene.whole.values(labelling), subtype, key)
    return purity(scene.table, scene.values(labelling), subtype, key, cohort) if scene.view.filters else cohort


def purity_notes(scene: Scene, chosen: Purity) -> list[str]:
    """Where the measure comes from, how far it can be trusted here, and whom it leaves out."""
    if chosen.key.startswith(REFIT):
        notes = [_refit_note(scene)]
    elif chosen.key == "drc":
        notes = _stand_in_notes(scene) + finding_notes(scene, chosen.values.index, "drc", "approximate")
    else:
        notes = finding_notes(scene, chosen.values.index, "admixture", "approximate")
    if len(chosen.values) < len(chosen.reference.values):
        notes.append(f"The cut-points are those of all {len(chosen.reference.values):,} {chosen.subtype} tumours.")
    if chosen.left_out:
        reason = f"our PAM50 call is not {chosen.subtype}, or they have no" if chosen.key == "drc" else "they have no"
        notes.append(f"{chosen.left_out:,} {chosen.subtype} tumours are left out: {reason} {scene.label(chosen.key)}.")
    return notes


def _refit_note(scene: Scene) -> str:
    refit = scene.outcome(LAUNCHER.procedure)
    return (
        f"Refitted on {refit.facts['genes']:,} genes and {refit.facts['tumours']:,} tumours, with subtypes by "
        f"{refit.facts['labels']}. These proportions compare tumours within this cohort only."
    )


def _stand_in_notes(scene: Scene) -> list[str]:
    """Says why DRC is shown, when it is all that there is."""
    if scene.has("entropy") or scene.has(f"{REFIT}entropy"):
        return []
    reason = readiness(ADMIXTURE, scene.dataset.cohort, scene.dataset.models).obstacle or "see the samples' flags"
    return [
        f"The built-in admixture model cannot read this file: {reason}. The distance ratio (DRC) stands in, as it "
        "needs only the PAM50 genes. For proportions, press 'Refit on this cohort'."
    ]
