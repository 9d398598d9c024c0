"""An outcome of some patients, with what every panel says of it. Survival and response are told alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic

import pandas as pd

from ....core.analysis.outcomes.biomarker import ratio_name
from ....core.analysis.outcomes.regression import events_of
from ....core.analysis.outcomes.survival import FollowUp
from ....core.pool import COHORT
from ....core.views.scene import SELECTION, Scene
from ....core.views.wording import sentences
from ....core.vocabulary.fields import counts_as_event
from ...grouping import split
from ...panel import Drawing, Figure
from .choices import HORIZON, Some, grouped_by, labelled

NOT_RANDOMISED = (
    "Unless it was randomised, treatment was given by risk. A difference in outcome does not show its effect."
)


@dataclass(frozen=True)
class Outcome(Generic[Some]):
    scene: Scene
    patients: Some
    by: str = ""  # what it is compared by, if that is not the patients' groups
    remarks: Sequence[str] = ()  # notes for every panel

    @property
    def name(self) -> str:
        horizon = HORIZON.value(self.scene) if isinstance(self.patients, FollowUp) else None
        return self.patients.endpoint + (f" within {horizon:g} years" if horizon else "")

    @property
    def meaning(self) -> str:
        """A sentence on what counts as an event."""
        found = self.patients
        return counts_as_event(self.scene.dataset.cohort.clinical, found.key) if isinstance(found, FollowUp) else ""

    @property
    def ratio(self) -> str:
        return ratio_name(self.patients)

    @property
    def events(self) -> str:
        """What they are called."""
        return events_of(self.ratio)

    @property
    def grouping(self) -> str:
        return self.by or grouped_by(self.scene, self.patients.groups)

    @property
    def is_selectable(self) -> bool:
        """Whether a click on a group may select it."""
        return len(self.patients.groups.cat.categories) > 1 and self.patients.groups.name != SELECTION

    @property
    def stratified_by(self) -> str:
        strata = self.patients.strata
        return "" if strata is None else "cohort" if strata.name == COHORT else self.scene.label(str(strata.name))

    @property
    def phrases(self) -> list[str]:
        """For the axis of a forest plot."""
        return [self.name, *([f"stratified by {self.stratified_by}"] if self.stratified_by else [])]

    def split(self, by: pd.Series | None) -> tuple[dict[str, Some], str]:
        """The patients of each class of `by`, under its heading; and a sentence that says so."""
        samples, words = split(self.scene, self.patients.samples, by)
        parts = {name: self.patients.where(self.patients.samples.isin(ids)) for name, ids in samples.items()}
        return {
            name: replace(each, groups=each.groups.cat.remove_unused_categories()) for name, each in parts.items()
        }, words

    def cautions(self, compared: pd.Series) -> list[str]:
        """Warnings if these are treatments, or differ between a pool's cohorts so that no test can allow for it."""
        adjustment = self.scene.dataset.adjustment(compared.reindex(self.patients.samples))
        notes = self.scene.caveats([str(compared.name)]) + [NOT_RANDOMISED] * (compared.name in ("chemo", "endocrine"))
        if adjustment.strata is not None or not adjustment.note or compared.name == COHORT:
            return notes
        hardly = "It hardly varies within these cohorts, so a model stratified by cohort says little of it."
        return [*notes, hardly if self.stratified_by == "cohort" else adjustment.note]

    def drawing(
        self,
        said: Iterable[str],
        table: pd.DataFrame,
        figure: Figure | None = None,
        *,
        adjusted: Iterable[str] | None = None,
        reading: str = "",
        about: Mapping[str, str] | None = None,
        notes: Iterable[str] = (),
        n: int | None = None,
        **more: Any,
    ) -> Drawing:
        """The subtitle names the outcome, the groups and what is `adjusted` for, around what is `said`.

        The caption adds who was left out, and the `reading`. The table's first columns say the same, and `about`.
        """
        by, others = self.grouping, ", ".join(adjusted or ())
        heading = ", ".join([self.name + (by and f" by {by}"), *self.phrases[1:]])
        adjustment = "" if adjusted is None else f"Adjusted for {others}." if others else "Not adjusted."
        subtitle = sentences(f"{heading}.", self.meaning, *said, adjustment)
        named = {"outcome": self.name, "marker" if self.by else "grouped_by": by, "stratified_by": self.stratified_by}
        return Drawing(
            sentences(subtitle, self.patients.exclusions, reading),
            len(self.patients.event) if n is None else n,
            labelled(table, {**named, "adjusted_for": others, **(about or {})}),
            figure,
            notes=[*self.remarks, *notes],
            subtitle=subtitle,
            **more,
        )
