"""All that a method may look at."""

from collections.abc import Callable
from copy import copy
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import pandas as pd

from ..cohort import Cohort, Specimen
from ..models import Models
from ..profile.cells import profile_of_cells
from ..profile.false_zeros import without_false_zeros
from ..profile.normal_tissue import ProfileModel, Profiles
from ..profile.uncentring import Kinds, Uncentred

Shared = TypeVar("Shared")
_UNDER_WAY: "WeakValueDictionary[object, Lock]" = WeakValueDictionary()  # not in Inputs, which a result is copied with


class Inputs:
    """`earlier` holds the tissue check's columns and those of the methods that the running one requires.

    `given` is the cohort as it was read. The runner gives a method `measured` or `comparable` as its `cohort`.
    Methods run side by side, so none may change what it is given.
    """

    def __init__(self, cohort: Cohort, models: Models, earlier: pd.DataFrame | None = None) -> None:
        self.cohort, self.given, self.models = cohort, cohort, models
        self.earlier = pd.DataFrame(index=cohort.samples) if earlier is None else earlier
        self._shared: dict[object, Any] = {}

    def reading(self, cohort: Cohort) -> "Inputs":
        """The same inputs and shared work, with another form of the cohort."""
        other = copy(self)
        other.cohort = cohort
        return other

    def after(self, earlier: pd.DataFrame) -> "Inputs":
        """The same, with the columns that one method requires."""
        other = copy(self)
        other.earlier = earlier
        return other

    def once(self, work: "Callable[[Inputs], Shared]") -> Shared:
        """Work that several methods need is done by the first that asks for it, while the others wait."""
        key = work, id(self.cohort)
        with _UNDER_WAY.setdefault(key, Lock()):
            if key not in self._shared:
                self._shared[key] = work(self)
        return self._shared[key]

    @property
    def measured(self) -> Cohort:
        """Without the zeros that stand for genes which were not measured."""
        return self.reading(self.given).once(_measured)

    @property
    def uncentred(self) -> Uncentred:
        """Only for centred values. Raises `Unavailable` if they are too few."""
        return self.reading(self.given).once(_uncentred)

    @property
    def comparable(self) -> Cohort:
        """Values that can be compared within a sample: as measured, or with their centring undone."""
        return self.measured if self.given.scale.within_sample else self.uncentred.cohort

    @property
    def profile(self) -> Profiles:
        return self.reading(self.given).once(_profile)


def _measured(inputs: Inputs) -> Cohort:
    return without_false_zeros(inputs.given, inputs.models["tissue"]["always_expressed"])


def _uncentred(inputs: Inputs) -> Uncentred:
    return inputs.models.load(Kinds, "uncentring").uncentre(inputs.given)


def _profile(inputs: Inputs) -> Profiles:
    model, cohort = inputs.models.load(ProfileModel, "pam50", "profile"), inputs.comparable
    if cohort.specimen is Specimen.TISSUE:
        return model.estimate(cohort)
    return profile_of_cells(model, cohort, inputs.models["tissue"]["ignored"][cohort.specimen])
