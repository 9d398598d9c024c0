"""All that a method may look at."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.profile import ProfileModel, Profiles
from subtype_explorer.models import Models

Shared = TypeVar("Shared")


class Inputs:
    """`earlier` holds the tissue check's columns and those of the methods that the running one requires."""

    def __init__(self, cohort: Cohort, models: Models, earlier: pd.DataFrame | None = None) -> None:
        self.cohort, self.models = cohort, models
        self.earlier = pd.DataFrame(index=cohort.samples) if earlier is None else earlier
        self._shared: dict[object, Any] = {}

    def once(self, work: "Callable[[Inputs], Shared]") -> Shared:
        """Work that several methods need is done by the first that asks for it."""
        if work not in self._shared:
            self._shared[work] = work(self)
        return self._shared[work]

    @property
    def profile(self) -> Profiles:
        return self.once(_profile)


def _profile(inputs: Inputs) -> Profiles:
    return inputs.models.load(ProfileModel, "pam50", "profile").estimate(inputs.cohort)
