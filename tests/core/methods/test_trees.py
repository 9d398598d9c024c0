from dataclasses import asdict

import lightgbm
import numpy as np
import orjson
import pytest

from ....core.methods.trees import Trees
from ....core.models import restore
from ....core.training.bcc.boosting import FIXED, Examples, export, fit_trees, select


def data(seed, missing_in):
    random = np.random.default_rng(seed)
    values = random.normal(size=(600, 6)).round(1)
    truth = values[:, 0] + values[:, 1] * values[:, 2] + random.normal(size=600) > 0.5
    values[:, missing_in] = np.where(random.random((600, len(missing_in))) < 0.2, np.nan, values[:, missing_in])
    return values, truth


@pytest.fixture(scope="module")
def booster():
    return lightgbm.train(FIXED | {"num_leaves": 8}, lightgbm.Dataset(*data(0, [0, 2])), 60)


def test_stored_trees_equal_lightgbm_even_where_training_had_no_missing_value(booster):
    trees = restore(Trees, orjson.loads(orjson.dumps(asdict(export(booster)), option=orjson.OPT_SERIALIZE_NUMPY)))
    values, _ = data(1, [0, 1, 2, 3])
    np.testing.assert_allclose(trees.log_odds(values), booster.predict(values, raw_score=True), atol=1e-4)


def test_contributions_add_up_to_the_log_odds_and_follow_shapley_values(booster):
    trees, (values, _) = export(booster), data(1, [0])
    credit = trees.contributions(values)
    np.testing.assert_allclose(credit.sum(axis=1) + trees.value[trees.roots].sum(), trees.log_odds(values))
    assert np.corrcoef(credit.ravel(), booster.predict(values, pred_contrib=True)[:, :-1].ravel())[0, 1] > 0.9


def test_elimination_keeps_the_gene_that_matters():
    noise, *genes = np.random.default_rng(0).normal(size=(101, 300))
    levels = np.column_stack(genes)
    examples = Examples(np.c_[levels, levels], levels[:, 7] + noise / 2 > 0.5, np.arange(300) % 3, np.ones(300))
    chosen = select(examples)
    assert 7 in chosen.genes
    assert len(chosen.genes) < 40
    assert ((fit_trees(examples, chosen).log_odds(examples.features) > 0) == examples.truth).mean() > 0.85
