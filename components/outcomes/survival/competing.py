"""Cumulative incidence of an event, and of the deaths that come before it."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ....core.analysis.outcomes.incidence import Incidence, competing_deaths, cumulative_incidence
from ....core.analysis.outcomes.survival import FollowUp, endpoints, log_rank
from ....core.analysis.summary.shares import has_rate
from ....core.errors import Unavailable
from ....core.figures.survival import incidence_curves
from ....core.views.scene import Scene
from ...options import Choice
from ...panel import Drawing, Panel
from .choices import chosen_groups, patients, usual_endpoint
from .curves import NO_RATE, SPLIT_BY, curve_marks, curve_style, landmarks, rates_table, steps_table
from .outcome import Outcome

OVERALL, HEIGHT = "os", 400
EVENTS = {"dss": "Death from breast cancer", "dmfs": "Distant metastasis", "rfs": "Relapse", "pfi": "Progression"}
NO_EVENT = "Add a clinical file with overall survival, and a cause of death or a second endpoint, to fill this in."


class _Cause(Outcome[FollowUp]):
    @property
    def meaning(self) -> str:
        """Other deaths are not censored here, and their own name says what they are."""
        is_event = self.patients.endpoint in _events(self.scene).values()
        return f"{super().meaning.partition(';')[0].removesuffix('.')}." * is_event


def _events(scene: Scene) -> dict[str, str]:
    available = endpoints(scene.dataset.table)
    others = {key: EVENTS.get(key, f"{name}: event") for key, name in available.items() if key != OVERALL}
    return others if OVERALL in available else {}


EVENT = Choice("competing_event", "Event", _events, usual_endpoint, lacking=NO_EVENT)


def _causes(scene: Scene) -> list[tuple[_Cause, dict[str, Incidence]]]:
    """The same patients, followed to the event and to the death that competes with it."""
    followed = partial(patients, endpoint=(key := EVENT.value(scene)))
    event = replace(followed(scene, chosen_groups(scene, followed)), endpoint=_events(scene)[key])
    died = competing_deaths(event, patients(scene.only(event.samples), None, OVERALL)).to_numpy()
    if not died.any():
        raise Unavailable("No patient here died without that event, so nothing competes with it. See Survival.")
    name = "Death from another cause" if key == "dss" else "Death without that event"
    death = replace(event, endpoint=name, event=died)
    return [
        (_Cause(scene, own), cumulative_incidence(own, pd.Series(other.event, own.samples)))
        for own, other in ((event, death), (death, event))
    ]


def draw_curves(place: int, scene: Scene) -> Drawing:
    causes = _causes(scene)
    (outcome, fitted), other = causes[place], causes[1 - place][0].patients.endpoint
    own, test = outcome.patients, log_rank(outcome.patients)
    test = replace(test, name=f"cause-specific {test.name}")
    remark = "" if test.reason else test.headline
    figure = incidence_curves(fitted, height=HEIGHT, remark=remark, **curve_style(outcome, own))
    said = [
        f"{own.event.sum():,} events, by Aalen and Johansen's estimate. Competing with it: {other.lower()}.",
        test.sentence if len(fitted) > 1 else "",
        curve_marks(scene, [each.either for each in fitted.values()], len(fitted)),
    ]
    steps = {
        name: {"years": each.either.years, "at_risk": each.either.at_risk}
        | {"cumulative_incidence": each.share, "lower": each.lower, "upper": each.upper}
        for name, each in fitted.items()
    }
    notes = outcome.cautions(own.groups) + ["Split by does not apply here. Filter to a class instead."] * len(
        SPLIT_BY.chosen(scene)
    )
    return outcome.drawing(said, steps_table(steps), figure, about={"competing": other}, notes=notes)


def draw_table(scene: Scene) -> Drawing:
    causes = _causes(scene)
    rows = (
        {"Event": cause.patients.endpoint, "Group": name, "Patients": each.either.patients, "Events": each.events}
        | {f"By {at:g} years": each.at(at) if has_rate(each.either, at) else NO_RATE for at in landmarks(scene)}
        for cause, fitted in causes
        for name, each in fitted.items()
    )
    return rates_table(causes[0][0], "A rate is the share who have had that event, or the competing one, first.", rows)


PANELS = (
    Panel("incidence", "Cumulative incidence", partial(draw_curves, 0), height=HEIGHT),
    Panel("other-deaths", "Competing deaths", partial(draw_curves, 1), height=HEIGHT),
    Panel("incidence-rates", "Incidence at set times", draw_table, width=12),
)
