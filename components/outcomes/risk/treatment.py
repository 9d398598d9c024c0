"""The emulated treatment against the treatment given."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ....core.analysis.outcomes import treatment
from ....core.analysis.outcomes.treatment import DE_ESCALATED, ESCALATED, Emulation
from ....core.errors import Unavailable
from ....core.figures.base import BLUE, ORANGE
from ....core.views.once import once_per_scene
from ....core.views.scene import Scene
from ...labellings import cross_drawing, picks_of
from ...options import Number
from ...panel import Drawing, Fact, Panel
from ..survival.choices import ENDPOINT, HORIZON
from ..survival.curves import survival_drawing
from .choices import predictor
from .guideline import BY_GUIDELINE

OLDEST = Number("oldest", "Up to age", None, 51, 120, 1, help="The paper's comparison stops at 70.", rare=True)


@once_per_scene
def emulation(scene: Scene) -> Emulation:
    chosen = predictor(scene)
    patients = treatment.eligible(scene.table, OLDEST.value(scene)).patients
    if patients.empty:
        raise Unavailable(
            "No patient here is known to be over 50 with an ER-positive, HER2-negative, node-negative pT1-2 tumour."
        )
    subtype, ror, group = (scene.values(key) for key in (chosen.subtype, chosen.ror, chosen.risk_group))
    return treatment.emulate(patients, subtype, ror, group, treatment.guideline_of(scene.dataset.settings))


def draw_eligible(scene: Scene) -> Drawing:
    found = treatment.eligible(scene.table, OLDEST.value(scene))
    table = pd.DataFrame(found.steps.items(), columns=["Criterion", "Left"])
    caption = "Each criterion applies to those left by the one above. An unknown value does not meet its criterion."
    notes = [f"For {found.from_rna:,} of them ER or HER2 is predicted, for want of pathology."] * bool(found.from_rna)
    picks = picks_of(found.patients.index, "patients", "In the treatment emulation")
    return Drawing(caption, len(found.patients), table, shown=table, notes=notes, picks=picks)


def _comparison(scene: Scene, rows: pd.Series, given: pd.Series, changes: pd.Series, caption: str) -> Drawing:
    compared, facts, picks = int(changes.count()), [], []
    for name, meaning in ((ESCALATED, "advised, and not given"), (DE_ESCALATED, "given, and not advised")):
        samples = changes.index[changes == name]
        if compared:
            value = f"{len(samples):,} of {compared:,} ({len(samples) / compared:.0%})"
            facts.append(Fact(name, value, f"Chemotherapy is {meaning}."))
        picks += picks_of(samples, name.lower(), name)
    missing = "Add chemotherapy and endocrine therapy to the clinical file to compare with the treatment given."
    notes = [missing] if (given == treatment.UNKNOWN).all() else []
    return replace(cross_drawing(scene, rows, given, caption=caption), facts=facts, notes=notes, picks=picks)


def draw_by_ror(scene: Scene) -> Drawing:
    found = emulation(scene)
    caption = (
        "A High risk group is taken as advice for chemotherapy. Escalated patients would have had it and did not; "
        "de-escalated ones had it and would not have."
    )
    return _comparison(scene, found.two_group_ror, found.chemo_given, found.change(by_guideline=False), caption)


def draw_by_guideline(scene: Scene) -> Drawing:
    found = emulation(scene)
    caption = "Endo is endocrine therapy; ChemoEndo adds chemotherapy. Undetermined patients are in neither count."
    drawing = _comparison(scene, found.recommended, found.given, found.change(by_guideline=True), caption)
    notes, facts = list(drawing.notes), drawing.facts
    if undetermined := int((found.recommended == treatment.UNDETERMINED).sum()):
        notes.append(f"The guideline table does not decide {undetermined:,} of these patients: the counts are partial.")
    if "ChemoEndo" not in treatment.guideline_of(scene.dataset.settings).values():
        notes.append("No cell of the table advises chemotherapy, so it can escalate nobody. Fill in your guideline.")
        facts = [fact for fact in facts if fact.label != ESCALATED]
    return replace(drawing, notes=notes, facts=facts)


def draw_survival(by_guideline: bool, scene: Scene) -> Drawing:
    groups = emulation(scene).endocrine_only(by_guideline)
    shades = dict(zip(treatment.ADVICE.values(), (BLUE, ORANGE), strict=True))
    drawing = survival_drawing(scene.only(groups.index), groups, SURVIVAL.height, shades)
    whose = f"Patients who had endocrine therapy alone, by the advice of {'the guideline' if by_guideline else 'ROR'}."
    return drawing.led_by(whose)


ELIGIBLE = Panel("eligible", "Who is included", draw_eligible, width=3)
BY_ROR = Panel("by-ror", "Two-group ROR against chemotherapy", draw_by_ror, width=4, height=220)
SURVIVAL = Panel(
    "endocrine", "Survival on endocrine therapy alone", partial(draw_survival, False), (ENDPOINT, HORIZON), 5
)
GUIDELINE_AGAINST_GIVEN = Panel(
    "by-guideline", "Guideline against treatment given", draw_by_guideline, height=220, when=BY_GUIDELINE.value
)
GUIDELINE_SURVIVAL = Panel(
    "endocrine-guideline", "Survival by the guideline's advice", partial(draw_survival, True), when=BY_GUIDELINE.value
)
