"""Which classifiers and scores suit a cohort, and why."""

from collections import Counter, defaultdict
from typing import Any

import pandas as pd

from ...findings import Severity, of_samples
from ...methods.catalogue import DECLARED
from ...methods.consensus import subtype_column
from ...methods.method import Method, Role

YES, PARTLY, NO = "Yes", "In part", "No"
NEARLY_ALL = 0.98
COLUMNS = ["method", "suits", "with_result", "why", "needs"]
REFUSED = "The tissue check left samples without a result"
CENTRED = "Genes are centred on the cohort, whose size and make-up allow it"
ALONE = "Each tumour is judged alone, so the cohort's size and make-up do not matter"
RELATIVE = "The values came centred, so each result is relative to this cohort"


def suitability(table: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """From a result's table and findings, one row for each subtyping and each of the field's other methods.

    `suits` is Yes, In part or No; `with_result` is the share of the samples that got the method's main column, and
    `needs` what it asks of a cohort.
    """
    said = defaultdict(list)
    for finding in of_samples(findings, table.index).itertuples():
        said[finding.method].append(finding)
    usual = RELATIVE if (findings["code"] == "relative-to-cohort").any() else ALONE
    rows = [
        _judged(method, table[method.columns[0].name], said[method.key], usual)
        for method in DECLARED
        if method.columns and method.columns[0].name in table and method.columns[0].role is not Role.CONSENSUS
        if subtype_column(method) or not method.default
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _judged(method: Method, results: pd.Series, findings: list[Any], usual: str) -> tuple[str, str, float, str, str]:
    """`usual` is the reason of a suited method that asks nothing of the cohort."""
    given = float(results.notna().mean())
    withheld = [each for each in findings if each.severity in (Severity.WITHHELD, Severity.ERROR)]
    reasons = [text for text, _ in Counter(each.text for each in withheld).most_common()]
    needs = str(method.demands or "")
    if not given:
        return method.name, NO, given, f"{next(iter(reasons), REFUSED)}.", needs
    of_cohort = (each for each in findings if each.severity == Severity.NOTE and pd.isna(each.sample))
    notes = dict.fromkeys(each.text for each in of_cohort if not method.default)
    complete = given >= NEARLY_ALL and not any(pd.isna(each.sample) for each in withheld)
    why = [CENTRED if method.demands else usual, *notes] if complete else [*reasons[:2], *notes] or [REFUSED]
    return method.name, YES if complete else PARTLY, given, " ".join(f"{sentence}." for sentence in why), needs
