import re
from dataclasses import replace

import pandas as pd

from ....components.summary.subtypes import draw_flagged
from ....core.dataset import Dataset
from ....core.findings import COLUMNS
from ....core.methods.runner import classify
from ....core.views.scene import Scene
from ....core.views.view import View
from ...small import example_tumours


def test_each_sample_counts_once_under_its_gravest_finding_and_the_gravest_lead():
    dataset = Dataset.of(classify(example_tumours(4), ["bcc"]))
    first, second, third, _ = dataset.table.index
    said = [(id, "bcc", "close-call", "warning", "Close") for id in (first, second, third)]
    said += [(second, "bcc", "low-esr1", "doubt", "Low"), (third, "quality", "outlier", "warning", "Far")]
    drawing = draw_flagged(Scene(replace(dataset, findings=pd.DataFrame(said, columns=COLUMNS)), View()))
    assert re.sub(r"(<[^>]*>|\s)+", " ", drawing.html).strip() == (
        "1 In doubt Luminal with low ESR1 (1) 2 Call stands, with a warning Close call (2) Outlier (1)"
    )
    assert drawing.shown["Sample"].iloc[0] == second
