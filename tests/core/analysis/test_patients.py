import pandas as pd

from core.analysis.patients import independent

TABLE = pd.DataFrame(
    [("P1", "Primary"), ("P1", "Normal"), ("P2", "Primary"), ("P2", "Metastasis"), ("P3", "Primary")],
    index=list("abcde"),
    columns=["patient", "Sample type"],
)


def kept(*groups):
    return list(independent(TABLE, pd.Series(groups, TABLE.index, dtype="category")).index)


def test_each_patient_keeps_her_primary_tumour():
    assert kept("x", "y", "y", "x", "y") == ["a", "c", "e"]


def test_normal_tissue_can_be_compared_with_other_patients_tumours():
    assert kept("tumour", "normal", "tumour", "tumour", "tumour") == ["b", "c", "e"]
