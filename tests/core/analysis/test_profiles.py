import numpy as np
import pandas as pd

from subtype_explorer.analysis.profiles import most_variable, ordered_within, z_scores


def test_z_scores_skip_empty_cells_and_survive_a_constant_gene():
    scores = z_scores(pd.DataFrame({"a": [1, 2, 3, np.nan], "flat": 7.0}))
    np.testing.assert_array_equal(scores.T, [[-1, 0, 1, np.nan], [0, 0, 0, 0]])


def test_like_samples_are_neighbours_within_their_group():
    scores = pd.DataFrame({"gene": [0, 9, 5, 0.1, 9.1, 5]}, list("abcdef"))
    groups = pd.Series(pd.Categorical(["y", "y", None, "y", "y", "x"]), scores.index)
    order = "".join(ordered_within(scores, groups))
    assert (order[0], order[-1]) == ("f", "c")
    assert abs(order.index("a") - order.index("d")) == 1


def test_the_most_variable_genes_are_judged_on_the_given_samples():
    expression = pd.DataFrame({"here": [0.0, 2, 0], "elsewhere": [0.0, 1, 50]}, list("abc"))
    assert most_variable(expression, ("a", "b"), 1) == ["here"]
