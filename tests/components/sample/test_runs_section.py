import re

import numpy as np
import pandas as pd
import pytest

from ....components.panel import Drawing
from ....components.sample.runs import RUNS
from ....components.sharing.descriptions import described
from ....components.sharing.report import Sharing, view_report
from ....core.dataset import Dataset
from ....core.ingest import read_cohort
from ....core.methods.runner import classify
from ....core.views.scene import Scene
from ....core.views.view import View
from ....pages.catalogue import PAGES


def scene_of(paths, **options):
    view = View(page="sample", section="runs", options=options)
    return RUNS.scene(Scene(Dataset.of(classify(read_cohort(paths))), view))


def drawn(scene):
    return {panel.key.removeprefix("runs-"): described(scene, RUNS, panel) for panel in RUNS.panels}


def test_the_weak_run_stands_apart_and_the_others_do_not(shared):
    scene = scene_of(sorted((shared / "failing/weak-run").iterdir()))
    panels = drawn(scene)
    signal = panels["overview"].table["Signal (log2; under 0 is low)"]
    assert signal["run3"] < 0 < signal["run1"]
    assert panels["overview"].table["Stands apart by"].to_dict() == {
        "run3": "lower signal, lower housekeeping level, more flagged samples",
        "run2": "",
        "run1": "",
    }
    assert [key for key, panel in panels.items() if not isinstance(panel, Drawing)] == ["control"]
    report = view_report(scene, PAGES["sample"], Sharing(hide_ids=True)).partition("<script>")[0]
    assert ("Run 3 stands apart" in report, "run3" in report, "R3-" in report) == (True, False, False)


@pytest.fixture
def weeks(shared, tmp_path):
    """Eight runs that lose signal week by week. In the last, another tumour is in the control's place."""
    lanes = pd.read_csv(shared / "failing/weak-run/run1.tsv", sep="\t", index_col=0)
    random = np.random.default_rng(0)
    for week in range(1, 9):
        own = lanes.iloc[:, [1 if week == 8 else 0, 2, 3, 4, 5]] * 0.8**week
        ids = [f"CTRL-{week}", *(f"P{week}{number}" for number in range(4))]
        pd.DataFrame(random.poisson(own), lanes.index, ids).to_csv(tmp_path / f"week{week}.tsv", sep="\t")
    return sorted(tmp_path.glob("week*"))


def test_a_drift_is_marked_and_a_control_is_followed(weeks):
    panels = drawn(scene_of(weeks, control_score="@gene:ERBB2"))
    said = " ".join(panels["overview"].notes)
    assert re.search(r"Housekeeping level \(log2\) has fallen by 2\.[23] over the last 8 runs", said)  # 0.8 ** 7
    control = panels["control"]
    assert list(control.table.index) == [f"CTRL-{week}" for week in range(1, 9)]
    assert [note[:9] for note in control.notes if "standard deviations" in note] == ["In week8,"]
    assert any("has not always been the same" in note for note in control.notes)
