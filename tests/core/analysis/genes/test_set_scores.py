from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from .....core.analysis.genes.set_scores import pathway_scores, scorable_pathways, set_scores
from .....core.cohort import Cohort, Scale
from .....core.dataset import Dataset
from .....core.errors import Unavailable
from .....core.methods.ssgsea import SIGNATURES, ssgsea
from .....core.pool import Member, Pool


def dataset(expression, name="name"):
    nothing = pd.DataFrame(index=expression.index)
    return Dataset(name, name, Cohort(expression, Scale.TPM, nothing), nothing)


@pytest.fixture(scope="module")
def expression(references):
    return references.cohort("tcga_rsem").expression


def test_a_transcriptome_is_scored_by_ssgsea(expression):
    pd.testing.assert_frame_equal(set_scores(dataset(expression), SIGNATURES).values, ssgsea(expression, SIGNATURES))


def test_old_symbols_and_ids_name_the_same_genes(expression):
    sets = {"today": ["NUF2", "ESR1", "ERBB2"], "old": ["CDCA1", "2099", "erbb2"]}
    scores = set_scores(dataset(expression), sets).values
    assert scores["today"].equals(scores["old"])


def test_a_panel_gets_mean_z_scores_and_refuses_sets_that_it_lacks():
    panel = pd.DataFrame({"KRT5": [1.0, 2, 3], "KRT14": [10.0, 20, 30], "CAV1": [1.0, 1, 2]})
    scores = set_scores(dataset(panel), SIGNATURES)
    assert list(scores.of("Keratin")) == [-1, 0, 1]
    assert scores.describe("Keratin") == "Mean z-score of 2 of the set's 4 genes."
    with pytest.raises(Unavailable, match="1 of the 6 genes"):
        scores.of("Adipose")


def test_oestrogen_signalling_follows_esr1(expression):
    assert np.corrcoef(pathway_scores(dataset(expression)).of("Estrogen"), expression["ESR1"])[0, 1] > 0.7


def test_a_pooled_cohort_that_lacks_the_genes_gets_no_score_and_the_other_keeps_its_own(expression):
    whole, panel = expression.iloc[:40], expression.iloc[40:80][["ESR1", "PGR", "KRT5", "KRT14"]]
    members = tuple(Member(name, dataset(matrix).cohort, 0) for name, matrix in (("whole", whole), ("panel", panel)))
    pooled = replace(dataset(pd.concat([whole, panel])), pool=Pool(members))
    assert pathway_scores(pooled).of("Estrogen").dropna().equals(pathway_scores(dataset(whole)).of("Estrogen"))
    assert set_scores(pooled, SIGNATURES).of("Keratin").dropna().index.equals(whole.index)


def test_the_pathways_that_a_menu_offers_are_those_that_get_a_score(expression):
    whole = dataset(expression)
    assert scorable_pathways(whole) == set(pathway_scores(whole).values) != set()
    assert scorable_pathways(dataset(expression.iloc[:, :50])) == set()
