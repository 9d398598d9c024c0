"""The guideline's table: shown in reports, and edited on the live page."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from ....core.analysis.outcomes import treatment
from ....core.analysis.outcomes.treatment import CELLS, NORWEGIAN, SETTING, TREATMENTS, UNDETERMINED, guideline_of
from ....core.views.scene import Scene
from ...card import templates
from ...commands import command
from ...current import library, scene_of
from ...options import Toggle
from ...panel import Drawing, Panel

BY_GUIDELINE = Toggle(
    "by_guideline", "Enter a guideline", lambda scene: guideline_of(scene.dataset.settings) != NORWEGIAN
)


def draw(scene: Scene) -> Drawing:
    guideline = guideline_of(scene.dataset.settings)
    index = pd.MultiIndex.from_tuples(CELLS, names=["Subtype", "ROR", "Size", None])
    cases = pd.Series([guideline.get(cell, UNDETERMINED) for cell in CELLS], index).unstack(sort=False)
    known = "These are the known cells of the Norwegian guideline that the paper used."
    caption = (
        f"{known if guideline == NORWEGIAN else 'This table was edited for this cohort.'} Subtypes are PAM50's; Basal "
        f"and Her2 count as LumB. n counts the filled cells, of {len(CELLS)}."
    )
    table = cases.add_prefix("Grade ").reset_index()
    editor = templates.get_template("guideline.html").render(cases=cases, treatments=[UNDETERMINED, *TREATMENTS])
    return Drawing(caption, len(guideline), table, shown=table, html=Markup(editor) if scene.live else "")


@command("guideline")
def edit(change: list[str] | None, view: dict[str, Any]) -> None:
    """`change` is a cell and its treatment, so that a second tab cannot undo the first one's edits. None restores."""

    def changed(stored: Any) -> list[list[str]]:
        edited: dict[Any, str] = {**guideline_of({SETTING: stored}), tuple(change[:-1]): change[-1]} if change else {}
        return treatment.as_setting(edited or NORWEGIAN)

    library().change_setting(scene_of(view).dataset.id, SETTING, changed)


GUIDELINE = Panel("guideline", "Guideline table", draw, width=12, height=0, when=BY_GUIDELINE.value, filtered=False)
