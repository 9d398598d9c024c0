import numpy as np
import pandas as pd
import pytest

from .....core.analysis.subtypes.agreement import agreement
from .....core.analysis.subtypes.labellings import (
    as_subtypes,
    common_scale,
    is_subtyping,
    pairwise_agreement,
    subtype_of,
    votes,
)


def calls(*names):
    return pd.Series(names, dtype="category")


@pytest.mark.parametrize(
    ("spelling", "subtype"),
    [
        ("Luminal A", "LumA"),
        ("BRCA_LumB", "LumB"),
        ("Basal-like", "Basal"),
        ("HER2-enriched", "Her2"),
        ("claudin-low", "Claudin-low"),
        ("HER2-", None),
        ("HER2+", None),
    ],
)
def test_a_subtype_is_known_by_any_spelling(spelling, subtype):
    assert subtype_of(spelling) == subtype


def test_the_merge_follows_the_paper():
    merged = as_subtypes(calls("claudin-low", "Normal", "LumB", "HER2-low", "Her2", "NC", None), merge=True)
    assert list(merged[:5]) == ["Basal", "Luminal", "Luminal", "HER2-enriched", "HER2-enriched"]
    assert merged[5:].isna().all()


def test_unmerged_her2_high_matches_her2_but_her2_low_does_not():
    assert list(as_subtypes(calls("HER2-high", "HER2-low"), merge=False)) == ["Her2", "HER2-low"]


def test_the_ihc_class_her2_low_is_not_a_subtype():
    assert not is_subtyping(["HER2-0", "HER2-low", "HER2-positive"])


def test_only_ordered_classes_have_a_scale():
    assert common_scale(["High", "Low", "Intermediate"]) == ["Low", "Intermediate", "High"]
    assert common_scale(["10", "9"]) == ["9", "10"]
    assert common_scale(["LumA", "LumB"]) is None


def test_a_missing_call_is_no_disagreement():
    table = pd.DataFrame([["a", "a", None], ["a", None, "b"], ["a", None, None]])
    assert votes(table).to_dict("list") == {"agree": [2, 1], "methods": [2, 2]}


def test_a_classifier_s_own_class_names_mean_what_its_column_declares():
    scm = calls("ER-/HER2-", "HER2+", "ER+/HER2- Low Prolif", "Normal tissue")
    assert is_subtyping(scm.cat.categories)
    assert list(as_subtypes(scm, merge=False).dropna()) == ["Basal", "Her2", "LumA"]
    assert not is_subtyping(["HER2+", "HER2-"])


def test_all_pairs_at_once_equal_each_pair_alone():
    random = np.random.default_rng(0)
    table = {
        name: calls(*random.choice(np.array([*classes, None]), 80)) for name, classes in enumerate(["ab", "abc", "cb"])
    }
    pairs = pairwise_agreement(table)
    assert len(pairs) == 3
    for row in pairs.itertuples():
        alone = agreement(table[row.first], table[row.second])
        assert row.n == alone.n
        if row.first or row.second != 2:  # those two share one class, too few for `agreement`
            assert (row.accuracy, row.kappa) == pytest.approx((alone.accuracy, alone.kappa))
