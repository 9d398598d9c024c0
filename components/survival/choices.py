"""The options that the survival panels share, and the patients that they lead to."""

from dataclasses import dataclass

import pandas as pd

from subtype_explorer.analysis.survival import NO_FOLLOW_UP, FollowUp, endpoints, follow_up
from subtype_explorer.components.grouping import SPLIT, SUBTYPES, Grouping
from subtype_explorer.components.options import Choice, Number
from subtype_explorer.scene import Scene


@dataclass(frozen=True)
class Endpoint(Choice):
    def nothing_to_choose(self) -> str:
        return NO_FOLLOW_UP


ENDPOINT = Endpoint("endpoint", "Endpoint", lambda scene: endpoints(scene.dataset.table))
GROUPING = Grouping("survival_by", "Groups (or type a gene)", SUBTYPES, optional=True)
HORIZON = Number("horizon", "Horizon (years)", None, 0.1, 100, help="Follow-up is censored at this time, if set.")


def patients(scene: Scene, groups: pd.Series | None = None) -> FollowUp:
    """The filtered samples' follow-up, for the chosen endpoint and horizon."""
    return follow_up(scene.table, ENDPOINT.value(scene), groups, HORIZON.value(scene))


def chosen_groups(scene: Scene) -> pd.Series | None:
    """The chosen grouping. A number is cut among the patients with follow-up, so that its groups are of equal size."""
    ENDPOINT.value(scene)  # without follow-up, that is the thing to say
    if (key := GROUPING.value(scene)) is None:
        return None
    if not scene.is_numeric(key):
        return scene.groups(key)
    return scene.only(patients(scene).samples).groups(key, SPLIT.value(scene)).reindex(scene.table.index)
