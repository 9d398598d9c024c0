"""Which tumour the page shows, and what its panels share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from markupsafe import Markup

from subtype_explorer.cohort import Cohort
from subtype_explorer.components.card import templates
from subtype_explorer.components.options import MOST_MATCHES, Menu
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.method import NOT_BREAST
from subtype_explorer.methods.tissue import ATYPICAL, NORMAL
from subtype_explorer.scene import Scene, these


@dataclass(frozen=True)
class Sample(Menu):
    """A filtered sample, found by typing; by default the first that is selected, or else the first."""

    @property
    def id(self) -> dict[str, str]:
        return {"option": self.key, "kind": "search"}

    def menu(self, scene: Scene, search: str = "") -> dict[str, str]:
        samples = scene.table.index
        if search:
            samples = samples[samples.str.contains(search.strip(), case=False, regex=False)]
        elif scene.selected is not None and scene.selected.any():
            samples = samples[scene.selected]
        return {sample: sample for sample in samples[:MOST_MATCHES]}

    def preferred(self) -> Sequence[str]:
        return ()

    def allows(self, scene: Scene, value: str, menu: Any) -> bool:
        return value in scene.table.index

    def nothing_to_choose(self) -> str:
        return "No sample passes the filters."


SAMPLE = Sample("sample", "Sample (type to search)")


@dataclass(frozen=True)
class Tumour:
    """`scene` is filtered to this one sample."""

    id: str
    scene: Scene

    def get(self, key: str) -> Any:
        """A result or a clinical value; None if there is none."""
        value = self.scene.table[key].iloc[0] if key in self.scene.table else None
        return None if pd.isna(value) else value

    def require(self, key: str, what: str) -> Any:
        if (value := self.get(key)) is None:
            refused = self.get("tissue") == NOT_BREAST
            reason = "the sample does not look like breast tissue" if refused else "see the notes below"
            raise Unavailable(f"No {what}: {reason}.")
        return value

    def table(self, *keys: str) -> pd.DataFrame:
        return self.scene.table[[key for key in keys if key in self.scene.table]]

    @property
    def in_doubt(self) -> bool:
        """The models take for granted that a sample is a breast tumour. Their confidence means nothing if it is not."""
        return self.get("tissue") in (NORMAL, ATYPICAL)

    @property
    def cohort(self) -> Cohort:
        whole = self.scene.dataset.cohort
        return replace(whole, expression=whole.expression.loc[[self.id]], clinical=whole.clinical.loc[[self.id]])


def chosen_tumour(scene: Scene) -> Tumour:
    sample = SAMPLE.value(scene)
    view = scene.view.model_copy(update={"filters": (these([sample]),), "selection": ()})
    return Tumour(sample, Scene(scene.dataset, view))


def render(part: str, *values: Any, **named: Any) -> Markup:
    """A macro of templates/sample.html."""
    return Markup(getattr(templates.get_template("sample.html").module, part)(*values, **named))
