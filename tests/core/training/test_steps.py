import pytest

from subtype_explorer.errors import InputError
from subtype_explorer.resources import DATA, models_version, read_model
from subtype_explorer.training import steps
from subtype_explorer.validation import STEPS, Estimate, Measure, read_measures, write_measures

MEASURES = [
    Measure("Agreement", "Held out", Estimate(0.94, 0.92, 0.95, 1200), True, 0.93, 0.95, outside="90%"),
    Measure("Error", "Held out", Estimate(0.06, 0.05, 0.07, 80), floor=0.05, aim=0.03, lower_is_better=True),
]


@pytest.fixture
def own_models(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBTYPES_MODELS", str(tmp_path / "models"))
    yield tmp_path / "models"
    read_model.cache_clear()
    models_version.cache_clear()


def test_every_shipped_model_has_its_figures_and_none_misses_a_floor():
    measured = read_measures()
    assert list(measured) == list(STEPS)
    assert [each.name for measures in measured.values() for each in measures if each.misses_floor] == []


def test_figures_are_printed_with_their_targets_and_a_miss_is_marked():
    text = steps.as_text({"pam50": MEASURES})
    assert "92.0% to 95.0%; n: 1,200; Floor: 93%; Aim: 95%; Outside: 90%; Verdict: Short of the aim" in text
    assert [line.split()[-1] for line in text.splitlines() if line.startswith("MISS")] == ["Error"]
    assert text.endswith("1 of 2 floors are met. Missed: Error.")


def test_figures_are_read_back_and_one_that_could_not_be_computed_is_a_miss(own_models):
    write_measures("pam50", [*MEASURES, Measure("Undefined", "", Estimate(float("nan"), 0, 1, 0), floor=0.5)])
    *kept, undefined = read_measures()["pam50"]
    assert kept == MEASURES
    assert undefined.misses_floor


def test_an_unknown_step_is_named(tmp_path):
    with pytest.raises(InputError, match="no step called pam5"):
        steps.train(tmp_path, ["pam5"])


def test_training_into_a_new_folder_leaves_the_shipped_models_and_drops_stale_figures(own_models, shared, monkeypatch):
    shipped = (DATA / "models/ror.json.gz").read_bytes()
    monkeypatch.setattr("subtype_explorer.training.ror.ror_calibration", lambda references: ([0, 1], [0, 100]))
    steps.train(shared / "cohorts", ["ror"])
    assert (DATA / "models/ror.json.gz").read_bytes() == shipped
    assert read_model("ror") == {"calibration": [[0, 1], [0, 100]]}
    assert "profile" in read_model("pam50")
    assert "pam50" in read_measures()
    assert "ror" not in read_measures()
