from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

from .....core.analysis.genes.differential import moderated_t
from .....core.cohort import Cohort, Scale
from .....core.errors import Unavailable
from .....core.ingest import read
from .....core.ingest.units import UNITS, Units
from .....stats import differential_expression


def noise(samples=12, genes=200):
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(5, random.uniform(0.2, 2, genes), (samples, genes)))


@pytest.fixture(scope="module")
def her2_and_basal(shared):
    subtype = pd.read_csv(shared / "example/clinical.csv", index_col=0)["pam50_published"]
    subtype = subtype[subtype.isin(["Her2", "Basal"])]
    return pd.read_csv(shared / "example/expression.tsv.gz", sep="\t", index_col=0)[subtype.index].T, subtype


def test_statistics_equal_limma(shared, her2_and_basal):
    expression, subtype = her2_and_basal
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


def test_paired_statistics_equal_limma(shared):
    expression = pd.read_csv(shared / "cohorts/tcga/pam50_star_log2fpkm.tsv.gz", sep="\t", index_col=0).T
    ids = expression.index.to_series()
    ours = differential_expression(expression, ids.str[13:15], "01", "11", patients=ids.str[:12])
    limma = pd.read_csv(shared / "expected/limma_paired.csv", index_col=0).drop(columns="pairs")
    np.testing.assert_allclose(ours.loc[limma.index, limma.columns], limma, rtol=1e-6)


@pytest.mark.parametrize("paired", [False, True])
def test_covariates_give_the_linear_models_coefficient_with_gaps_too(paired):
    expression, random = noise(24), np.random.default_rng(1)
    expression.iloc[[0, 5], 1] = np.nan
    table = pd.DataFrame({"group": np.tile(["a", "b"], 12), "patient": np.repeat(range(12), 2)})
    covariates = pd.DataFrame({"purity": random.random(24), "batch": random.choice(list("xyz"), 24)})
    covariates.loc[23, "purity"] = np.nan
    found = differential_expression(
        expression, table["group"], "b", "a", covariates, table["patient"] if paired else None
    )
    for gene in (0, 1):
        formula = "value ~ group + purity + batch" + " + C(patient)" * paired
        model = ols(formula, table.join(covariates).assign(value=expression[gene]).dropna()).fit()
        assert found["log2_fold_change"][gene] == pytest.approx(model.params["group[T.b]"])
        alone = differential_expression(
            expression[[gene]], table["group"], "b", "a", covariates, table["patient"] if paired else None
        )
        assert alone["p"].item() == pytest.approx(model.pvalues["group[T.b]"])  # one gene has nothing to shrink to


def test_a_covariate_that_is_the_groups_is_named():
    groups = pd.Series(np.tile(["a", "b"], 6))
    with pytest.raises(Unavailable, match="ER alone"):
        differential_expression(noise(), groups, "a", covariates=groups.str.upper().to_frame("ER"))


@pytest.mark.parametrize(
    ("units", "scale"),
    [("log2-rsem", "log2(normalised count + 1)"), ("log2-cpm", "log2(CPM + 1)"), ("log2-tpm", "log2(TPM + 1)")],
)
def test_fold_changes_agree_with_limma_on_the_uploaded_values(units, scale, her2_and_basal):
    uploaded, subtype = her2_and_basal
    if units == "log2-cpm":
        uploaded = np.log2((2**uploaded - 1) / 20 + 1)
    if units == "log2-tpm":
        uploaded = read(uploaded).expression
    ours = differential_expression(read(uploaded, units=units), subtype, "Her2", "Basal")
    theirs = differential_expression(uploaded, subtype, "Her2", "Basal")["log2_fold_change"]
    assert ours.attrs["scale"].endswith(scale)
    assert ours["log2_fold_change"].corr(theirs) > 0.995
    assert ours["log2_fold_change"]["DRAIC"] == pytest.approx(theirs["DRAIC"], rel=0.1)


@pytest.mark.parametrize("scale", [Scale.TPM, Scale.RNA_SEQ_PANEL])
def test_rna_seq_in_any_units_can_be_tested(scale):
    expression, groups = noise(genes=3).abs().set_axis(["ESR1", "PGR", "KRT5"], axis=1), pd.Series(["a", "b"] * 6)
    cohort = Cohort(expression.astype("float32"), scale, expression[[]])
    for units in (key for key in UNITS if Units.parse(key).quantity.is_rna_seq):
        assert differential_expression(replace(cohort, units=units), groups, "a")["p"].count() == 3


def test_a_misspelt_class_is_answered_with_the_classes():
    with pytest.raises(Unavailable, match="The classes are Basal, Her2"):
        differential_expression(noise(), pd.Series(["Her2", "Basal"] * 6), "HER2", "Basal")
