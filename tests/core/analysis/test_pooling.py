from dataclasses import replace

import pandas as pd
import pytest

from subtype_explorer.analysis.pooling import pool
from subtype_explorer.cohort import Mutations
from subtype_explorer.errors import InputError
from tests.small import small_dataset


def changed(dataset, **parts):
    return replace(dataset, cohort=replace(dataset.cohort, **parts))


def test_calls_are_kept_and_expression_is_scaled_within_each_cohort():
    first, second = small_dataset("A"), small_dataset("B", "t")
    cohort, results = pool([first, changed(second, expression=second.cohort.expression * 2 + 5)])
    assert results["bcc"].dropna().tolist() == first.results["bcc"].dropna().tolist() * 2
    assert cohort.clinical["cohort"].tolist() == ["A"] * 6 + ["B"] * 6
    assert cohort.expression.iloc[:6].to_numpy() == pytest.approx(cohort.expression.iloc[6:].to_numpy())


def test_recurring_ids_name_their_cohort_and_stay_one_patient():
    cohort, results = pool([small_dataset("A"), small_dataset("A")])
    assert list(results.index[[0, 6]]) == ["s0 (A 1)", "s0 (A 2)"]
    assert cohort.clinical["patient"].nunique() == 6


def test_equal_patient_numbers_in_different_studies_are_different_patients():
    studies = [small_dataset("A"), small_dataset("B", "t")]
    numbered = [changed(each, clinical=each.cohort.clinical.assign(patient=list("123456"))) for each in studies]
    assert pool(numbered)[0].clinical["patient"].nunique() == 12


def test_a_gene_off_one_studys_panel_is_not_counted_as_wild_type():
    exome = Mutations(pd.DataFrame({"sample": ["s0", "s1"], "gene": ["TP53", "TTN"]}), ("s0", "s1"))
    panel = Mutations(pd.DataFrame({"sample": ["t0"], "gene": ["TP53"]}), ("t0",))
    cohort, _ = pool([changed(small_dataset("A"), mutations=exome), changed(small_dataset("B", "t"), mutations=panel)])
    assert set(cohort.mutations.calls["gene"]) == {"TP53"}


def test_one_cohort_is_not_a_pool():
    with pytest.raises(InputError, match="two cohorts"):
        pool([small_dataset()])


def test_normal_tissue_does_not_shift_a_cohorts_tumours():
    first = small_dataset("A")
    first = changed(first, clinical=first.cohort.clinical.assign(sample_type=["Normal"] * 2 + ["Tumour"] * 4))
    cohort, _ = pool([first, small_dataset("B", "t")])
    assert cohort.expression.iloc[2:6].mean().tolist() == pytest.approx([0, 0], abs=1e-6)


def test_a_studys_own_cohort_column_is_kept():
    first = small_dataset("A")
    cohort, _ = pool([changed(first, clinical=first.cohort.clinical.assign(cohort="pilot")), small_dataset("B", "t")])
    assert cohort.clinical.loc["s0", ["cohort", "cohort (clinical)"]].tolist() == ["A", "pilot"]
