import pandas as pd
import pytest

from .....core.analysis.groups.patients import Specimen, after_baseline, identify, independent
from .....core.vocabulary.occasions import in_order

TABLE = pd.DataFrame(
    [("P1", "Primary"), ("P1", "Normal"), ("P2", "Primary"), ("P2", "Metastasis"), ("P3", "Primary")],
    index=list("abcde"),
    columns=["patient", "Sample type"],
)


def kept(*groups, table=TABLE):
    return list(independent(table, pd.Series(groups, table.index, dtype="category")).index)


def test_each_patient_keeps_her_primary_tumour():
    assert kept("x", "y", "y", "x", "x") == ["a", "c", "e"]


def test_matched_normal_tissue_can_be_compared_with_its_tumours():
    assert kept("tumour", "normal", "tumour", "tumour", "tumour") == ["a", "b", "c", "e"]


def test_normal_tissue_does_not_stand_in_for_a_tumour_that_is_in_no_group():
    assert kept(None, "x", "x", "x", "y") == ["c", "e"]


def test_normal_tissue_is_not_a_normal_like_tumour():
    assert kept("LumA", "Normal", "Basal", "Basal", "LumA") == ["a", "c", "e"]


def test_normal_tissue_alone_is_kept():
    assert kept("LumA", table=TABLE.loc[["b"]]) == ["b"]


TRIAL = pd.DataFrame(
    {"patient": list("AAABBC"), "timepoint": ["Surgery", "Day 14", "Pre", "Baseline", "Surgery", "Surgery"]},
    index=list("abcdef"),
)


def test_a_patient_whose_subtype_switched_keeps_her_baseline_sample():
    assert kept("LumA", "LumA", "LumB", "Basal", "LumA", "LumA", table=TRIAL) == ["c", "d", "f"]
    assert list(TRIAL.index[~after_baseline(TRIAL)]) == ["c", "d"]


def test_timepoints_can_be_compared_with_each_other():
    assert kept("post", "on", "pre", "pre", "post", "post", table=TRIAL) == list("abcdef")


def test_the_breast_is_the_baseline_site_and_a_hospital_is_no_biopsy_site():
    table = pd.DataFrame({"patient": list("AABC"), "site": ["Liver", "Breast", "Leeds", "Lyon"]}, index=list("abcd"))
    assert list(after_baseline(table)) == [True, False, False, False]
    assert kept("liver", "other", "other", "other", table=table) == list("abcd")


@pytest.mark.parametrize(
    "names",
    [
        ["Pre-treatment", "On treatment", "Pre-surgery", "Post-treatment biopsy", "Relapse"],
        ["Day -7", "24h", "day_3", "2 weeks", "Week-3", "6 months"],
        ["Screening", "C1D1", "C1D15", "C2D1", "EOT"],
        ["T0", "T2", "T10"],
        ["biopsy", "surgery"],
        ["untreated", "treated"],
        ["Adjacent normal", "Primary tumour", "Liver"],
    ],
)
def test_timepoints_are_put_in_order(names):
    assert in_order(names[::-1]) == names


@pytest.mark.parametrize(
    ("sample_type", "kind"),
    [
        ("Non-metastatic primary", Specimen.PRIMARY),
        ("Primary, no recurrence", Specimen.PRIMARY),
        ("nonrecurrent", Specimen.PRIMARY),
        ("Abnormal", Specimen.PRIMARY),
        ("Non-normal", Specimen.PRIMARY),
        ("Colon metastasis", Specimen.LATER_TUMOUR),
        ("Micrometastasis", Specimen.LATER_TUMOUR),
        ("LN met", Specimen.LATER_TUMOUR),
        ("Primary, no mets", Specimen.PRIMARY),
        ("Metaplastic", Specimen.PRIMARY),
        ("Non-tumor", Specimen.NORMAL),
        ("solid_tissue_normal", Specimen.NORMAL),
    ],
)
def test_a_sample_type_is_not_what_it_denies(sample_type, kind):
    assert identify(pd.DataFrame({"Sample type": [sample_type]}))[1] == [kind]


@pytest.mark.parametrize(
    ("heading", "cells", "kinds"),
    [
        ("tissue", ["normal", "breast"], [Specimen.NORMAL, Specimen.PRIMARY]),
        ("tissue (clinical)", ["normal"], [Specimen.NORMAL]),
        ("tumour", ["primary", "bone metastasis"], [Specimen.PRIMARY, Specimen.LATER_TUMOUR]),
        ("group", ["Tumor", "Adjacent normal"], [Specimen.PRIMARY, Specimen.NORMAL]),
        ("characteristics", ["tissue: breast cancer", "tissue: normal"], [Specimen.PRIMARY, Specimen.NORMAL]),
        ("tissue", ["Breast tumor, with paired metastasis", "Breast tumor"], None),
        ("tissue", ["Resembles normal breast"], [Specimen.RESEMBLES_NORMAL]),
        ("subtype", ["LumA", "Normal"], None),
        ("BMI", ["normal", "obese"], None),
        ("M", ["metastatic", "non-metastatic"], None),
        ("first event", ["primary", "metastasis"], None),
        ("cause of death", ["breast cancer", "metastasis"], None),
    ],
)
def test_a_column_of_sample_types_is_known_by_its_values(heading, cells, kinds):
    assert list(identify(pd.DataFrame({heading: cells}))[1]) == (kinds or [Specimen.PRIMARY] * len(cells))
