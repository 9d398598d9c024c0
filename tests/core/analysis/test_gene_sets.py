import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from subtype_explorer.analysis.gene_sets import over_representation, progeny, progeny_weights, read_gmt
from subtype_explorer.errors import InputError, Unavailable
from subtype_explorer.resources import DATA


def test_progeny_equals_r(shared):
    expression = pd.read_csv(DATA / "example/expression.tsv.gz", sep="\t", index_col=0, usecols=range(51)).T
    expected = pd.read_csv(shared / "expected/progeny.csv", index_col=0)
    np.testing.assert_allclose(progeny(expression, progeny_weights())[expected.columns], expected, rtol=1e-6)


def test_progeny_refuses_a_small_panel():
    with pytest.raises(Unavailable, match="most of the transcriptome"):
        progeny(pd.DataFrame({"ESR1": [1.0], "PGR": [2.0]}), progeny_weights())


def test_gmt_survives_blank_lines_trailing_tabs_and_repeats():
    assert read_gmt("A\t\tESR1\tPGR\tESR1\t\r\n\r\nB\tnote\tERBB2", "x.gmt") == {"A": ["ESR1", "PGR"], "B": ["ERBB2"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [("A,note,ESR1", "line 1.*tabs"), ("A\t\tESR1\nA\t\tPGR", "line 2.*already"), ("", "no gene sets")],
)
def test_a_bad_gmt_names_the_line(text, message):
    with pytest.raises(InputError, match=message):
        read_gmt(text, "x.gmt")


def test_over_representation_counts_only_measured_genes():
    result = over_representation(list("abcz"), {"set": list("abdy")}, pd.Index(list("abcdefghij")))
    assert result.loc["set", "p"] == pytest.approx(fisher_exact([[2, 1], [1, 6]], "greater").pvalue)
