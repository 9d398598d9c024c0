import numpy as np
import pandas as pd
import pytest

from subtype_explorer.analysis.cm1_list import balanced_top_ten, cm1_scores, overlap, ranking
from subtype_explorer.errors import Unavailable
from subtype_explorer.scene import Scene
from subtype_explorer.view import Condition, View
from tests.planted import planted, scene_of


def test_score_follows_the_formula_and_skips_gaps_and_unlabelled_samples():
    expression, clinical = planted()
    expression.iloc[:4, 0] = np.nan
    labels = clinical["kind"].where(np.arange(len(clinical)) < 80).astype("category")
    inside, rest = expression[labels == "B"], expression[labels.isin(["A", "C"])]
    expected = (inside.mean() - rest.mean()) / (1 + rest.max() - rest.min())
    np.testing.assert_allclose(cm1_scores(expression, labels)["B"], expected.sort_index(), atol=1e-5)


def test_gene_with_many_gaps_is_not_scored():
    expression, clinical = planted()
    expression.iloc[:30, 0] = np.nan
    assert "A0" not in cm1_scores(expression, clinical["kind"].astype("category")).index


def test_top_ten_has_five_up_and_five_down_in_each_class():
    expression, clinical = planted()
    top = balanced_top_ten(cm1_scores(expression, clinical["kind"].astype("category")))
    assert top.value_counts(["class", "direction"]).tolist() == [5] * 6
    assert ((top["gene"].str[0] == top["class"]) == (top["direction"] == "Up")).all()


def test_ranking_follows_the_filters_and_leaves_out_tiny_classes():
    expression, clinical = planted()
    clinical.iloc[:2, 0] = "rare"
    whole = scene_of(expression, clinical)
    filtered = Scene(whole.dataset, View(filters=(Condition(column="kind", values=("A", "B")),)))
    assert ranking(whole, "kind").too_small == ["rare"]
    assert list(ranking(whole, "kind").scores) == ["A", "B", "C"]
    assert list(ranking(filtered, "kind").scores) == ["A", "B"]


def test_one_class_is_refused():
    expression, clinical = planted()
    with pytest.raises(Unavailable, match="two classes"):
        ranking(scene_of(expression, clinical.assign(kind="A")), "kind")


def test_overlap_names_the_shared_genes():
    genes = ["ESR1", "ERBB2", "TFF3", "ACTB"]
    assert overlap(genes, pd.Index(genes))["Genes"].tolist() == ["ESR1, TFF3", "ERBB2, ESR1", "ACTB"]
