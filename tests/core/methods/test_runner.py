from dataclasses import replace

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Scale
from subtype_explorer.methods import runner
from subtype_explorer.methods.method import NOT_BREAST, Column, Method, Needs
from tests.small import small_dataset

COHORT = small_dataset().cohort


def method(name, run=None, needs=Needs.ANY_SCALE):
    run = run or (lambda cohort, earlier: pd.DataFrame({name: 1.0}, cohort.samples))
    return Method(name, "", "", "", (), (Column(name, name, ""),), needs, lambda: ["ERBB2", "ESR1"], 1, run)


def classify(monkeypatch, cohort, *methods):
    monkeypatch.setattr(runner, "methods", lambda: methods)
    return runner.classify(cohort)


def test_one_methods_failure_leaves_the_others_standing(monkeypatch):
    results = classify(monkeypatch, COHORT, method("broken", lambda cohort, earlier: 1 / 0), method("sound"))
    assert results["broken"].isna().all()
    assert results["sound"].eq(1).all()
    assert results["flags"].str.contains("broken failed").all()


def test_only_the_sample_that_lacks_genes_is_withheld(monkeypatch):
    expression = COHORT.expression.copy()
    expression.loc["s1", "ESR1"] = np.nan
    results = classify(monkeypatch, replace(COHORT, expression=expression), method("call"))
    assert results["call"].isna().tolist() == [False, True, False, False, False, False]
    assert results["flags"].tolist()[:2] == ["", "call withheld: too few genes (1 of 2, needs 2)"]


def test_the_wrong_scale_withholds_with_the_reason(monkeypatch):
    results = classify(monkeypatch, replace(COHORT, scale=Scale.ARRAY), method("call", needs=Needs.TPM))
    assert results["call"].isna().all()
    assert "needs TPM" in results["flags"].iloc[0]


def test_what_is_not_breast_gets_no_call(monkeypatch):
    tissue = method(
        "tissue", lambda cohort, earlier: pd.DataFrame({"tissue": [NOT_BREAST] + ["x"] * 5}, cohort.samples)
    )
    assert classify(monkeypatch, COHORT, tissue, method("call"))["call"].isna().tolist() == [True] + [False] * 5
