import numpy as np
import pytest

from ....components.card import card, to_json
from ....components.discover import cm1, ensemble, relabelling, signature
from ....components.panel import attempt
from ....core.analysis.procedure import procedure
from ....core.jobs.inputs import inputs_of
from ....core.methods.runner import no_progress
from ....core.views.view import Condition
from ...planted import planted, scene_of

PANELS = {
    f"{module.SECTION.key}/{panel.key}": panel
    for module in (cm1, ensemble, relabelling, signature)
    for panel in module.SECTION.panels
}
OPTIONS = {"cm1_labels": "kind", "ensemble_labels": "kind", "signature_labels": "kind", "ensemble_split": "half"}


@pytest.fixture(scope="module")
def analysed():
    expression, clinical = planted()
    random = np.random.default_rng(0)
    clinical = clinical.assign(
        kind=clinical["kind"].replace("A", "<b>A"),
        er=np.where(clinical["kind"] == "B", "Negative", "Positive"),
        os_days=random.uniform(10, 3000, len(clinical)),
        os_event=random.integers(2, size=len(clinical)).astype(float),
    )
    expression = expression.rename(columns={"A0": "ESR1", "N0": "EGFR"})
    scene = scene_of(expression, clinical)
    procedures = {key: procedure(key) for key in ("ensemble", "signature_discovery")}
    outcomes = {
        key: each.run(inputs_of(each, scene, OPTIONS), OPTIONS, no_progress) for key, each in procedures.items()
    }
    return lambda options=None, **view: scene_of(
        expression, clinical, None, outcomes, options=OPTIONS | (options or {}), **view
    )


@pytest.mark.parametrize("key", PANELS)
def test_panel_draws_with_a_selection_and_keeps_users_text_as_text(analysed, key):
    scene = analysed(selection=(Condition(column="half", values=("first",)),))
    drawing = PANELS[key].draw(scene)
    drawn = card(PANELS[key], drawing, live=False)
    assert drawing.n in (45, 90)
    assert "<b>A" not in drawn["above"] + drawn["below"]
    assert to_json(drawn)


@pytest.mark.parametrize("samples", [("s000",), ("nobody",)])
def test_no_panel_fails_on_one_sample_or_none(analysed, samples):
    scene = analysed(filters=(Condition(column="@sample", values=samples),))
    assert [key for key, panel in PANELS.items() if "internal error" in str(attempt(panel, scene))] == []


def test_a_filter_to_one_miscalled_sample_gives_an_agreement_of_zero(analysed):
    scene = analysed(filters=(Condition(column="@sample", values=("s001",)),))
    scene.dataset.table.loc["s001", "signature_label"] = "C"
    assert signature.draw_classifier(scene).facts[0].value == "0.0%"


def test_a_click_on_a_curve_selects_within_the_chosen_set(analysed):
    scene = analysed({"ensemble_set": "second"})
    traces = relabelling.draw_survival(relabelling.AFTER, scene).figure["data"]
    clicked = next(trace["meta"]["conditions"] for trace in traces if "conditions" in trace.get("meta", {}))
    assert set(scene.table["half"][analysed(selection=tuple(clicked)).selected]) == {"second"}


def test_before_and_after_show_the_chosen_set(analysed):
    scene = analysed({"ensemble_set": "second"})
    assert {panel.draw(scene).n for panel in relabelling.SECTION.panels} == {45}
