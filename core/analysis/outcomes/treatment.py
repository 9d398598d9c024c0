"""Emulate a guideline's adjuvant treatment from subtype and ROR, and compare it with the treatment given (Staaf 2022).

It is for ER-positive, HER2-negative, node-negative pT1-2 tumours in patients over 50. It describes a cohort, and is no
advice for any patient. The guideline is data: a cell that nobody has filled in gives Undetermined.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ...errors import InputError, Unavailable
from ...vocabulary.codings import UNDETERMINED
from ..groups.patients import independent, normal_tissue
from .risk import LOWER_RISK, ordered, two_groups

UNKNOWN = "Unknown"
ESCALATED, DE_ESCALATED = "Escalated", "De-escalated"
TREATMENTS = ("None", "Endo", "ChemoEndo")
ADVICE = {"No": "No chemo", "Yes": "Chemo advised"}
# By (chemotherapy, endocrine therapy), and by chemotherapy (advised, given)
GIVEN = {("No", "No"): "None", ("No", "Yes"): "Endo", ("Yes", "No"): "Chemo", ("Yes", "Yes"): "ChemoEndo"}
CHANGES = {
    ("No", "No"): "Unchanged",
    ("Yes", "Yes"): "Unchanged",
    ("Yes", "No"): ESCALATED,
    ("No", "Yes"): DE_ESCALATED,
}

SUBTYPES = ("LumA", "LumB")  # Basal and Her2 count as LumB
ROR_BANDS = {"up to 40": 40, "41 to 60": 60, "above 60": np.inf}
SIZES = {"pT1a-b": 10, "pT1c": 20, "pT2": 50}  # the largest diameter of each, in mm
GRADES = ("1", "2", "3")
SIZES_OF_PT = {"T1a": "pT1a-b", "T1b": "pT1a-b", "T1mi": "pT1a-b", "T1c": "pT1c", "T1": "pT1", "T2": "pT2"}
FIELDS = ["age", "size_mm", "pt", "node_group", "grade", "er", "her2", "rna_er", "rna_her2", "chemo", "endocrine"]
YOUNGEST = 50  # patients are older than this

Cell = tuple[str, str, str, str]  # subtype, ROR band, size class, grade
Guideline = Mapping[Cell, str]

CELLS: tuple[Cell, ...] = tuple(product(SUBTYPES, ROR_BANDS, SIZES, GRADES))
NORWEGIAN: Guideline = {  # the part of the Norwegian guideline that is known; the paper's own table is not available
    **{("LumA", "up to 40", "pT1a-b", grade): "None" for grade in GRADES},
    ("LumA", "up to 40", "pT1c", "1"): "None",
    ("LumA", "up to 40", "pT1c", "2"): "Endo",
    ("LumA", "up to 40", "pT1c", "3"): "Endo",
}
SETTING = "guideline"


def guideline_of(settings: Mapping[str, object]) -> Guideline:
    """The cohort's own table, or else the known cells."""
    stored = settings.get(SETTING)
    return {tuple(row[:-1]): row[-1] for row in stored} if isinstance(stored, list) else NORWEGIAN


def as_setting(guideline: Guideline) -> list[list[str]]:
    """The filled cells as JSON, to be kept with the cohort."""
    for cell, treatment in guideline.items():
        if cell not in CELLS or treatment not in (*TREATMENTS, UNDETERMINED):
            raise InputError(f"Each cell of the guideline must be one of {', '.join(TREATMENTS)} or {UNDETERMINED}.")
    return [[*cell, treatment] for cell, treatment in guideline.items() if treatment != UNDETERMINED]


@dataclass(frozen=True)
class Eligible:
    """`patients` has FIELDS and `size_class`. `steps` counts who is left, by criterion."""

    patients: pd.DataFrame
    steps: dict[str, int]
    from_rna: int  # the patients whose ER or HER2 is predicted, for want of pathology


def eligible(table: pd.DataFrame, oldest: float | None = None) -> Eligible:
    """The patients that the guideline is for. One whose age, size or nodes are unknown is not among them."""
    if table.empty:
        raise Unavailable("No sample passes the filters.")
    fields = table.reindex(columns=FIELDS)
    needed = {"age": ["age"], "tumour size or pT": ["size_mm", "pt"], "positive nodes": ["node_group"]}
    if absent := [name for name, columns in needed.items() if fields[columns].isna().all(axis=None)]:
        raise Unavailable(f"Add a clinical file with these columns to emulate treatment: {', '.join(absent)}.")
    fields["size_class"] = _size_class(fields)
    er, her2 = (np.where(fields[name].notna(), fields[name], fields[f"rna_{name}"]) for name in ("er", "her2"))
    chosen = independent(table, pd.Series("", index=table.index, dtype="category")).index
    ages = f"Aged over {YOUNGEST}" + (f", up to {oldest:.0f}" if oldest else "")
    criteria = {
        "One tumour per patient": fields.index.isin(chosen) & ~normal_tissue(table),
        "ER-positive, HER2-negative": (er == "Positive") & (her2 == "Negative"),
        "Node-negative": fields["node_group"] == "0",
        "pT1 or pT2": fields["size_class"].notna(),
        ages: fields["age"].between(YOUNGEST, oldest or np.inf, inclusive="right"),
    }
    left = pd.DataFrame(criteria).cummin(axis=1)
    patients = fields[left[ages]]
    return Eligible(patients, left.sum().to_dict(), int(patients[["er", "her2"]].isna().any(axis=1).sum()))


def _size_class(table: pd.DataFrame) -> pd.Series:
    """By size where it is known, else by pT; pT1 stands for a pT1 of unknown size. Empty beyond pT2."""
    by_size = pd.cut(table["size_mm"], [0, *SIZES.values()], labels=list(SIZES)).astype(object)
    pt = table["pt"].astype(object)
    advanced = pt.map(lambda name: name.startswith(("T3", "T4")), na_action="ignore").eq(True)
    return by_size.where(table["size_mm"].notna(), pt.map(SIZES_OF_PT)).mask(advanced)


def recommend(patients: pd.DataFrame, subtype: pd.Series, ror: pd.Series, guideline: Guideline) -> pd.Series:
    """Look each patient up. With an unknown grade or pT1 size, every possible cell must give the same treatment."""
    band = pd.cut(ror, [-np.inf, *ROR_BANDS.values()], labels=list(ROR_BANDS)).astype(object)
    luminal = subtype.map({"LumA": "LumA", "LumB": "LumB", "Her2": "LumB", "Basal": "LumB"})
    cases = pd.DataFrame({"subtype": luminal, "band": band}).reindex(patients.index)
    cases = cases.join(patients[["size_class", "grade"]].astype(object))

    def look_up(subtype: str, band: str, size: str, grade: str) -> str:
        sizes, grades = ("pT1a-b", "pT1c") if size == "pT1" else (size,), (grade,) if grade in GRADES else GRADES
        possible = {guideline.get((subtype, band, *rest), UNDETERMINED) for rest in product(sizes, grades)}
        return possible.pop() if len(possible) == 1 else UNDETERMINED

    return pd.Series([look_up(*case) for case in cases.to_numpy()], index=patients.index, dtype=object)


@dataclass(frozen=True)
class Emulation:
    """Categoricals, each with one value per eligible patient."""

    recommended: pd.Series  # by the guideline
    two_group_ror: pd.Series
    given: pd.Series
    chemo_given: pd.Series

    def chemo_advised(self, by_guideline: bool) -> pd.Series:
        """Yes or No; empty where the guideline or the score does not say."""
        if by_guideline:
            return self.recommended.astype(object).map({"None": "No", "Endo": "No", "ChemoEndo": "Yes"})
        return self.two_group_ror.astype(object).map({LOWER_RISK: "No", "High": "Yes"})

    def change(self, by_guideline: bool) -> pd.Series:
        """Escalated, De-escalated or Unchanged; empty unless both the advice and the chemotherapy given are known."""
        return _name_pairs(self.chemo_advised(by_guideline), self.chemo_given, CHANGES)

    def endocrine_only(self, by_guideline: bool) -> pd.Series:
        """The advice for those who had endocrine therapy alone: did the ones it would escalate do worse? (Fig. 5g)"""
        advice = self.chemo_advised(by_guideline)[self.given == "Endo"].dropna().map(ADVICE)
        if advice.empty:
            raise Unavailable("This needs patients with advice who are known to have had endocrine therapy alone.")
        return ordered(advice, tuple(ADVICE.values()), "Advice").cat.remove_unused_categories()


def emulate(
    patients: pd.DataFrame, subtype: pd.Series, ror: pd.Series, risk_group: pd.Series, guideline: Guideline
) -> Emulation:
    """`patients` comes from `eligible`. `ror` includes tumour size."""
    recommended = recommend(patients, subtype, ror, guideline)
    given = _name_pairs(patients["chemo"], patients["endocrine"], GIVEN)
    return Emulation(
        ordered(recommended, (*TREATMENTS, UNDETERMINED), "Guideline"),
        two_groups(risk_group[patients.index]),
        _or_unknown(given, tuple(GIVEN.values()), "Treatment given"),
        _or_unknown(patients["chemo"], ("No", "Yes"), "Chemotherapy given"),
    )


def _name_pairs(first: pd.Series, second: pd.Series, names: Mapping[tuple[str, str], str]) -> pd.Series:
    return pd.Series([names.get(pair) for pair in zip(first, second, strict=True)], index=first.index, dtype=object)


def _or_unknown(values: pd.Series, classes: tuple[str, ...], name: str) -> pd.Series:
    return ordered(values, (*classes, UNKNOWN), name).fillna(UNKNOWN).cat.remove_unused_categories()
