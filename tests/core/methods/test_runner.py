import threading
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ....core.cohort import Scale
from ....core.errors import InputError
from ....core.findings import Finding, Severity
from ....core.methods import catalogue, runner, tissue
from ....core.methods.method import NOT_BREAST, Column, Method, Needs, Output
from ...small import example_tumours, small_dataset

COHORT = small_dataset().cohort


def method(key, values=1.0, findings=(), **declared):
    usual = {
        "run": lambda inputs: Output(pd.DataFrame({key: values}, inputs.cohort.samples), findings),
        "needs": Needs.ANY_SCALE,
        "genes": lambda models: ["ERBB2", "ESR1"],
        "min_coverage": 1,
        "default": True,
    }
    words = {"name": key, "summary": "", "sentence": "", "population": ""}
    return Method(key=key, columns=(Column(key, key, ""),), **words, **(usual | declared))


@pytest.fixture
def classify(monkeypatch):
    def with_only(*methods, cohort=COHORT, keys=None, tissues="Breast tumour"):
        declared = (method("tissue", tissues, min_coverage=0), *methods)
        monkeypatch.setattr(catalogue, "DECLARED", declared)
        monkeypatch.setattr(catalogue, "BY_KEY", {each.key: each for each in declared})
        for module in (catalogue, runner):
            monkeypatch.setattr(module, "GUARD", declared[0])
        return runner.classify(cohort, keys)

    return with_only


@pytest.fixture(scope="module")
def example():
    return example_tumours(80)


def test_one_methods_failure_leaves_the_others_standing(classify):
    result = classify(method("broken", run=lambda inputs: 1 / 0), method("sound"))
    assert result.table["broken"].isna().all()
    assert result.table["sound"].eq(1).all()
    assert result.findings[["method", "code", "severity"]].values.tolist() == [["broken", "internal-error", "error"]]


def test_rows_and_findings_go_to_their_samples_in_whatever_order_they_come(classify):
    def ranked(inputs):
        erbb2 = inputs.cohort.expression["ERBB2"].sort_values(ascending=False)
        return Output(erbb2.to_frame("ranked"), [Finding("high", Severity.WARNING, "High", erbb2 == 10)])

    table = classify(method("ranked", run=ranked)).table
    assert table["ranked"].tolist() == COHORT.expression["ERBB2"].tolist()
    assert table["flags"].tolist() == [""] * 5 + ["High"]


@pytest.mark.parametrize(
    "output",
    [
        Output(pd.DataFrame({"call": range(6)})),
        Output(pd.DataFrame({"call": 1}, COHORT.samples[[0, 0, 1, 2, 3, 4]])),
        Output(pd.DataFrame({"call": 1}, COHORT.samples[::-1]), [Finding("x", Severity.NOTE, "X", np.arange(6) < 1)]),
    ],
    ids=["no ids", "an id twice", "a mask without ids"],
)
def test_rows_that_cannot_be_matched_to_samples_are_withheld(classify, output):
    result = classify(method("call", run=lambda inputs: output))
    assert result.table["call"].isna().all()
    assert result.findings["code"].tolist() == ["internal-error"]


def test_a_failed_tissue_check_withholds_what_it_guards(monkeypatch, example):
    monkeypatch.setattr(tissue, "check_tissue", lambda *given: 1 / 0)
    result = runner.classify(example)
    assert result.table.drop(columns="flags").isna().all(axis=None)
    assert result.why_no_subtype.startswith("No sample got a subtype. Tissue check failed")


def test_only_the_sample_that_lacks_genes_is_withheld(classify):
    expression = COHORT.expression.copy()
    expression.loc["s1", "ESR1"] = np.nan
    table = classify(method("call"), cohort=replace(COHORT, expression=expression)).table
    assert table["call"].isna().tolist() == [False, True, False, False, False, False]
    assert table["flags"].tolist()[:2] == ["", "call withheld: too few genes (1 of 2, needs 2)"]


def test_the_wrong_scale_withholds_with_the_reason_said_once(classify):
    result = classify(method("call", needs=Needs.TPM), cohort=replace(COHORT, scale=Scale.ARRAY))
    assert result.table["call"].isna().all()
    assert result.table["flags"].eq("").all()
    assert result.notes == ["call withheld: it needs TPM, which only RNA-seq of enough genes gives."]


def test_what_is_not_breast_gets_no_call_and_no_remark_on_one(classify):
    everywhere = np.ones(6, bool)
    said = [
        Finding("close", Severity.WARNING, "Close", everywhere),
        Finding("rough", Severity.NOTE, "Rough", everywhere),
    ]
    result = classify(method("call", findings=said), tissues=[NOT_BREAST] + ["x"] * 5)
    assert result.table["call"].isna().tolist() == [True] + [False] * 5
    assert result.table["flags"].tolist() == [""] + ["Close"] * 5
    assert result.notes == ["Rough."]


def test_order_comes_from_what_is_required_and_only_what_was_named_is_shown(classify):
    def doubled(inputs):
        assert list(inputs.earlier) == ["tissue", "first"]
        return Output(pd.DataFrame({"second": 2 * inputs.earlier["first"]}))

    methods = method("second", run=doubled, requires=("first",)), method("first"), method("extra", default=False)
    assert list(classify(*methods).table) == ["tissue", "second", "first", "flags"]
    assert list(classify(*methods, keys="all").table) == ["tissue", "second", "first", "extra", "flags"]
    assert classify(*methods, keys=" Second,").table.iloc[0].to_dict() == {
        "tissue": "Breast tumour",
        "second": 2,
        "flags": "",
    }
    with pytest.raises(InputError, match=r"'third' is not a method.*second, first, extra"):
        classify(*methods, keys=["first", "third"])


def test_methods_that_run_side_by_side_do_their_shared_work_once(classify, example, monkeypatch):
    monkeypatch.setattr(runner, "THREADS", 2)
    both_started, done = threading.Barrier(2, timeout=30), []

    def shared(inputs):
        time.sleep(0.05)
        done.append(1.0)
        return len(done)

    def meeting(key):
        def run(inputs):
            both_started.wait()
            return Output(pd.DataFrame({key: inputs.once(shared)}, inputs.cohort.samples))

        return method(key, run=run)

    table = classify(meeting("first"), meeting("second"), cohort=example).table
    assert table[["first", "second"]].eq(1).all(axis=None)


def test_each_method_gives_the_same_alone_as_among_all(example):
    whole = runner.classify(example, "all")
    assert "internal-error" not in set(whole.findings["code"])
    for each in catalogue.methods(whole.models):
        names = [column.name for column in each.columns]
        assert runner.classify(example, [each.key]).table[names].equals(whole.table[names]), each.key


@pytest.fixture(scope="module")
def of_the_example():
    return runner.classify(example_tumours())


@pytest.mark.xfail(
    strict=True, reason="a known miss: 29% are, with conflicts against pathology and between the schemes"
)
def test_at_most_a_quarter_of_the_examples_tumours_are_flagged(of_the_example):
    assert 0 < (of_the_example.table["flags"] != "").mean() <= 0.25


def test_at_most_a_quarter_are_flagged_for_another_reason_than_a_conflict(of_the_example):
    others = of_the_example.findings.query("method != 'conflicts'")
    assert 0 < others["sample"].nunique() / len(of_the_example.table) <= 0.25


def test_keys_and_columns_are_declared_once():
    names = [column.name for each in catalogue.DECLARED for column in each.columns]
    assert len(names) == len(set(names))
    assert len(catalogue.BY_KEY) == len(catalogue.DECLARED)
