"""The View: a small serialisable value that says what the user is looking at. Every panel reads the same one."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict


class Condition(BaseModel):
    """The samples whose `column` is one of `values` (None stands for missing), or else lies within `low` to `high`."""

    model_config = ConfigDict(frozen=True)

    column: str
    values: tuple[str | None, ...] | None = None
    low: float | None = None
    high: float | None = None
    label: str = ""  # how to name a list of samples


class View(BaseModel):
    """Filters hide samples. The selection highlights some of the rest. Within each, all conditions must hold."""

    model_config = ConfigDict(frozen=True)

    cohort: str = ""
    page: str = "explore"
    section: str = ""
    scheme: str = ""  # a link's subtype scheme; empty to follow the cohort's
    filters: tuple[Condition, ...] = ()
    selection: tuple[Condition, ...] = ()
    options: dict[str, Any] = {}

    def without(self, gone: Collection[str], classes: Collection[str] = ()) -> dict[str, Any]:
        """As JSON, the filters and the selection that stand when these variables are gone, or have only `classes`."""

        def stands(each: Condition) -> bool:
            return each.column not in gone or (bool(classes) and set(each.values or ()) <= {None, *classes})

        kept = {"filters": filter(stands, self.filters), "selection": self.selection * all(map(stands, self.selection))}
        return {name: [each.model_dump() for each in conditions] for name, conditions in kept.items()}
