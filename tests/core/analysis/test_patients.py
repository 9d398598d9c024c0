import pandas as pd

from subtype_explorer.analysis.patients import independent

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
