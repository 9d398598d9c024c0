"""Which tumours the Admixture page studies, and how it measures their purity."""

from dataclasses import dataclass

from components.options import Choice
from components.panel import Launcher
from core.analysis.admixture_refit import LABELS
from core.analysis.purity_groups import REFIT, Purity, labellings, purity
from core.methods.admixture import ADMIXTURE, PROPORTIONS, SUBTYPES
from core.methods.runner import readiness
from core.scene import Scene

SHIPPED, REFITTED = "proportion", f"{REFIT}proportion"


@dataclass(frozen=True)
class Needed(Choice):
    """A choice that says what would give it something to choose."""

    remedy: str = ""

    def nothing_to_choose(self) -> str:
        return self.remedy


def _column(scene: Scene, measure: str) -> str:
    return measure.replace(SHIPPED, PROPORTIONS[SUBTYPE.value(scene)])


def _measures(scene: Scene) -> dict[str, str]:
    columns = {measure: _column(scene, measure) for measure in (SHIPPED, "entropy", REFITTED, f"{REFIT}entropy", "drc")}
    return {measure: scene.label(column) for measure, column in columns.items() if scene.has(column)}


SUBTYPE = Choice("admixture_of", "Subtype", {subtype: subtype for subtype in SUBTYPES})
LABELLING = Needed(
    LABELS,
    "Assigned by",
    lambda scene: {key: scene.label(key) for key in labellings(scene)},
    ("pam50", "pam50_cohort"),
    "No sample has a PAM50 call. The flags in Explore's sample table say why.",
)
MEASURE = Needed(
    "admixture_measure",
    "Purity by",
    _measures,
    (SHIPPED, REFITTED),
    "Neither the shipped metagenes nor DRC can read these data. Press 'Refit on this cohort' to use the genes present.",
    help="The subtype's own proportion, the entropy of all four, or DRC, which needs only the PAM50 genes.",
)
SPLIT = Choice("admixture_split", "Split into", {"quartiles": "Quartiles", "tertiles": "Tertiles"})
CHOICES = (SUBTYPE, LABELLING, MEASURE)
LAUNCHER = Launcher("admixture_refit", "Refit on this cohort", (LABELLING,))


def chosen_purity(scene: Scene) -> Purity:
    return purity(scene, LABELLING.value(scene), SUBTYPE.value(scene), _column(scene, MEASURE.value(scene)))


def stand_in_notes(scene: Scene, chosen: Purity) -> list[str]:
    """Says why DRC is shown, when it is all that there is."""
    if chosen.key != "drc" or scene.has("entropy") or scene.has(f"{REFIT}entropy"):
        return []
    reason = readiness(ADMIXTURE, scene.dataset.cohort).obstacle or "see the samples' flags"
    return [
        f"The shipped metagenes cannot run here: {reason}. Purity is measured by DRC, which needs only the PAM50 "
        "genes. For proportions, refit on this cohort's genes."
    ]


def alternates_caption(chosen: Purity) -> str:
    if chosen.proportions is None:
        return f"{chosen.subtype} tumours by DRC: the purest quartile, and the most admixed by nearest other subtype."
    return f"{chosen.subtype} tumours in the top quartile of one proportion and of no other."
