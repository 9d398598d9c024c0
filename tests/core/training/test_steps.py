import pytest

from ....core.errors import InputError
from ....core.models import Models, shipped
from ....core.resources import DATA
from ....core.training import steps
from ....core.validation import runner
from ....core.validation.measures import Estimate, Measure
from ....core.validation.reports import Figures, read_figures, write_figures

MEASURES = [
    Measure("Agreement", "Held out", Estimate(0.94, 0.92, 0.95, 1200), True, 0.93, 0.95, outside="90%"),
    Measure("Error", "Held out", Estimate(0.06, 0.05, 0.07, 80), floor=0.05, aim=0.03, lower_is_better=True),
]


def test_every_shipped_model_has_its_figures_and_no_further_floor_is_missed():
    measured = read_figures(shipped())
    assert set(measured) == set(runner.reports()) >= set(steps.steps())
    missed = {each.name for figures in measured.values() for each in figures.measures if each.misses_floor}
    assert missed == {  # docs/validation.md opens with these
        "PAM50 (ssBC.v2): calls kept at the worst of its limits",
        "Calibration error on an unseen platform: Illumina",
        "Calibration error on an unseen platform: Affymetrix U95",
        "Largest gap from the published share of scores up to 15, 40 or 60",
        "Ki67 within SCAN-B's ER+ tumours, AUC",
    }


def test_figures_are_printed_with_their_targets_and_a_miss_is_marked():
    text = runner.as_text({"pam50": Figures("PAM50", [], MEASURES)})
    assert "92.0% to 95.0%; n: 1,200; Floor: 93%; Aim: 95%; Outside: 90%; Verdict: Short of the aim" in text
    assert [line.split()[-1] for line in text.splitlines() if line.startswith("MISS")] == ["Error"]
    assert text.endswith("1 of 2 floors are met. Missed: Error.")


def test_figures_are_read_back_and_one_that_could_not_be_computed_is_a_miss(tmp_path):
    own, undefined = Models.started_in(tmp_path), Measure("Undefined", "", Estimate(float("nan"), 0, 1, 0), floor=0.5)
    write_figures(own, "pam50", Figures("PAM50", ["pam50"], [*MEASURES, undefined]))
    *kept, undefined = read_figures(own)["pam50"].measures
    assert kept == MEASURES
    assert undefined.misses_floor


def test_an_unknown_step_is_named(tmp_path):
    with pytest.raises(InputError, match="no step called pam5"):
        steps.train(tmp_path, tmp_path, ["pam5"])


def test_training_into_a_new_folder_leaves_the_shipped_models_and_drops_stale_figures(
    tmp_path, references, monkeypatch
):
    monkeypatch.setattr(steps.References, "cohort", lambda _, name, read=references.cohort: read(name))  # read once
    before = (DATA / "models/ror.json.gz").read_bytes()
    monkeypatch.setattr("subtype_explorer.core.training.ror.ror_calibration", lambda references: ([0, 1], [0, 100]))
    steps.train(references.folder, tmp_path, ["ror"])
    assert (DATA / "models/ror.json.gz").read_bytes() == before
    own = Models(tmp_path)
    assert own["ror"] == {"calibration": [[0, 1], [0, 100]]}
    assert "profile" in own["pam50"]
    assert "pam50" in read_figures(own)
    assert "ror" not in read_figures(own)
