import numpy as np
import pandas as pd
import pytest

from .....core.analysis.outcomes import risk
from .....core.errors import Unavailable


def paired(reported, predicted, classes, samples=None):
    table = pd.DataFrame({"reported": reported, "predicted": predicted}, samples or list("abcde")[: len(reported)])
    return risk.pair_up(table, table["reported"], table["predicted"], classes)


def test_two_groups_merge_low_with_intermediate_and_keep_the_unknown_unknown():
    groups = risk.two_groups(pd.Series(["Low", "Intermediate", "High", np.nan]))
    assert groups.cat.codes.tolist() == [0, 0, 1, -1]


def test_equivocal_reports_and_a_patients_normal_tissue_are_not_held_against_the_prediction():
    samples = ["TCGA-AA-0001-01", "TCGA-AA-0001-11", "TCGA-AA-0002-01", "TCGA-AA-0003-01"]
    reported = ["Positive", "Positive", "Equivocal", "Positive"]
    found = paired(reported, ["Positive"] + ["Negative"] * 3, ("Positive", "Negative"), samples)
    assert list(found.reported.index) == [samples[0], samples[3]]
    assert list(found.reported.index[found.reported != found.predicted]) == [samples[3]]


def test_normal_tissue_is_not_judged_even_without_its_tumour():
    found = paired(["Positive"] * 2, ["Negative"] * 2, ("Positive", "Negative"), ["TCGA-AA-0001-11", "TCGA-AA-0002-01"])
    assert list(found.reported.index) == ["TCGA-AA-0002-01"]


def test_only_grade_2_is_split():
    split = risk.split_grade_2(paired(list("12223"), list("31231"), ("1", "2", "3")))
    assert split.tolist() == list(risk.GRADE_SPLIT)
    with pytest.raises(Unavailable, match="grade 2"):
        risk.split_grade_2(paired(list("13"), list("22"), ("1", "2", "3")))
