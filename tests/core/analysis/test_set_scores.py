import numpy as np
import pandas as pd
import pytest

from core.analysis.set_scores import pathway_scores, set_scores
from core.errors import Unavailable
from core.methods.ssgsea import SIGNATURES, ssgsea


@pytest.fixture(scope="module")
def expression(references):
    return references.cohort("tcga_rsem").expression


def test_a_transcriptome_is_scored_by_ssgsea(expression):
    pd.testing.assert_frame_equal(set_scores(expression, SIGNATURES).values, ssgsea(expression, SIGNATURES))


def test_old_symbols_and_ids_name_the_same_genes(expression):
    sets = {"today": ["NUF2", "ESR1", "ERBB2"], "old": ["CDCA1", "2099", "erbb2"]}
    scores = set_scores(expression, sets).values
    assert scores["today"].equals(scores["old"])


def test_a_panel_gets_mean_z_scores_and_refuses_sets_that_it_lacks():
    panel = pd.DataFrame({"KRT5": [1.0, 2, 3], "KRT14": [10.0, 20, 30], "CAV1": [1.0, 1, 2]})
    scores = set_scores(panel, SIGNATURES)
    assert list(scores.of("Keratin")) == [-1, 0, 1]
    assert scores.describe("Keratin") == "Mean z-score of 2 of the set's 4 genes."
    with pytest.raises(Unavailable, match="1 of the 6 genes"):
        scores.of("Adipose")


def test_oestrogen_signalling_follows_esr1(expression):
    assert np.corrcoef(pathway_scores(expression).of("Estrogen"), expression["ESR1"])[0, 1] > 0.7
