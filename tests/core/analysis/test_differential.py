import numpy as np
import pandas as pd
import pytest

from subtype_explorer.analysis.differential import moderated_t
from subtype_explorer.errors import Unavailable
from subtype_explorer.resources import DATA


def noise(samples=12, genes=200):
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(5, random.uniform(0.2, 2, genes), (samples, genes)))


def test_statistics_equal_limma(shared):
    expression = pd.read_csv(DATA / "example/expression.tsv.gz", sep="\t", index_col=0).T
    subtype = pd.read_csv(DATA / "example/clinical.csv", index_col=0)["pam50_published"]
    ours = moderated_t(expression, subtype.index[subtype == "Her2"], subtype.index[subtype == "Basal"])
    limma = pd.read_csv(shared / "expected/limma_her2_vs_basal.csv", index_col=0)
    np.testing.assert_allclose(ours.loc[limma.index, ["log2_fold_change", "t", "p", "fdr"]], limma, rtol=1e-6)


def test_constant_and_empty_genes_are_not_tested_and_change_nothing():
    expression = noise()
    first, second = expression.index[:6], expression.index[6:]
    padded = moderated_t(expression.assign(flat=0.0, empty=np.nan), first, second)
    assert padded.loc[["flat", "empty"], "p"].isna().all()
    np.testing.assert_allclose(padded["fdr"].iloc[:-2], moderated_t(expression, first, second)["fdr"])


def test_an_empty_cell_is_skipped():
    expression = noise()
    expression.iloc[0, 0] = np.nan
    result = moderated_t(expression, expression.index[:6], expression.index[6:])
    assert result["log2_fold_change"][0] == pytest.approx(expression[0][:6].mean() - expression[0][6:].mean())
    assert result["p"].notna().all()


def test_two_samples_are_too_few():
    with pytest.raises(Unavailable, match="too small"):
        moderated_t(noise(), pd.RangeIndex(2), pd.RangeIndex(2, 12))
