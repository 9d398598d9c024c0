"""HER2: a reported status, the IHC score and in situ hybridisation, and the status that follows from the tests."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from .coding import ENOUGH, UNKNOWN_CODES, Coding, Evidence, Field, Said, classes_of, number
from .receptors import CODES, coded, status, without_marker

# ASCO/CAP 2018 (Wolff 2018): the HER2/CEP17 ratio, and the mean number of HER2 signals in a cell
AMPLIFIED_RATIO, GAINED_COPIES, AMPLIFIED_COPIES = 2, 4, 6
LARGEST = 80  # beyond it lie codes for "unknown"
VALUE = r"[ :=>~≥<]*(\d+\.?\d*)"
COPIES = re.compile(
    rf"(\d+\.?\d*) ?(?:her-?2 )?(?:cop(?:y|ies)|signals?)|(?:cop(?:y|ies)|signals?|g?cn)[a-z/ ]*{VALUE}"
)
RATIO = re.compile(rf"(?:ratio|cep ?17){VALUE}")
ISH_WORD = re.compile(r"(?<![a-z])[fscd]?ish|amp|ratio|cep ?17|cop(y|ies)|signal")


def _measure(field: str, cell: str) -> Said:
    value = number(cell.lstrip("~>≥ "))
    if value is None:
        return _ish(cell, {}, bare=field)
    return {field: value} if 0 < value <= LARGEST else None


def _ish(cell: str, codes: dict[str, str], bare: str = "her2_ratio") -> Said:
    """A verdict, with or without its numbers, as in "Amplified (ratio 4.2, 9.1 copies)". One number alone is `bare`."""
    verdict = status("her2_ish", cell, codes)
    cell = without_marker("her2_ish", cell)
    ratio = RATIO.search(cell)
    copies = COPIES.search(RATIO.sub("", cell))
    said: dict[str, str | float] = dict(verdict or {})
    if copies:
        said["her2_copies"] = float(copies[1] or copies[2])
    if ratio:
        said["her2_ratio"] = float(ratio[1])
    elif alone := re.fullmatch(rf"[a-z -]+[ (,:]*{VALUE}\)?", cell) if verdict and not copies else None:
        said[bare] = float(alone[1])
    elif leading := re.fullmatch(r"(\d+\.\d+)[ ,(]+([a-z -]+)\)?", cell) if not copies else None:
        return (later := status("her2_ish", leading[2], {})) and {**later, bare: float(leading[1])}
    return said or verdict


def _her2(cell: str, codes: dict[str, str], scores: bool) -> Said:
    """A status, an IHC score, or both, as in "2+ (FISH amplified)"."""
    cell = f"{len(cell)}+" if scores and cell in ("+", "++", "+++") else without_marker("her2", cell)
    if cell.lstrip("-") in ("low", "ultralow", "zero"):
        return {"her2": "Negative"}
    if found := re.fullmatch(r"([a-z]+)[ ,(]+(?:ihc |score )*([0-3]\+?)\)?", cell):
        cell = f"{found[2]} {found[1]}"
    found = re.fullmatch(r"(?:score )?\+?([0-3])(?![\d.]|[ +]*[-/] ?\d)(\+?)[ ,;/(]*(.*)", cell)
    if not found or not (scores or found[2]):
        return status("her2", cell, codes)
    score = {"her2_ihc": "0" if found[1] == "0" else f"{found[1]}+"}
    rest = found[3].removesuffix(")")
    if not rest or re.fullmatch(r"(in )?[<>~]?\d+ ?%.*", rest):
        return score
    verdict = _ish(rest, {}) if ISH_WORD.search(rest) else status("her2", rest, {})
    return None if verdict is None else score | dict(verdict)


def _her2_coding(seen: Evidence) -> str:
    scored = any(re.search(r"[0-3]\+|\+[0-3]|\+\+", without_marker("her2", cell)) for cell in seen.distinct)
    is_status = seen.says("status|final|consensus|pos(itive)?")
    if scored and "+" in seen.distinct and not any("++" in cell for cell in seen.distinct):
        return "score|0-1"  # whoever writes 2+ writes 1+, so a plus alone may be a verdict
    if scored or seen.says("score") or (3 in seen.numbers and not is_status):
        return "score"
    if not seen.only(0, 1, *UNKNOWN_CODES):
        return "score|0-1|1-negative|1-positive"
    if "+" in seen.distinct:  # without ++ beside it, a plus may be a verdict
        return "score|0-1" if 0 in seen.numbers else "0-1"
    if seen.says("ihc") and not is_status and 1 not in seen.numbers:
        return "score"
    could_be_scores = seen.says("ihc") or len(seen.numbers) < ENOUGH  # a few tumours may all score 0 or 1+
    return "score|0-1" if 1 in seen.numbers and could_be_scores and not is_status else "0-1"


def _ish_coding(seen: Evidence) -> str:
    if seen.says("ratio"):
        return "ratio"
    could_be_ratios = set(seen.numbers) == {1} and not seen.says("status")
    return "0-1" if seen.only(0, 1) and not could_be_ratios else "ratio|0-1|1-negative|1-positive"


def ish_result(tests: pd.DataFrame) -> pd.Series:
    """What the ratio and the copies mean. In groups 2 to 4 of ASCO/CAP 2018 the IHC score decides.

    Without the copies, the ratio decides alone; without the ratio, the copies do, as for a single probe.
    """
    ratio, copies, score = tests["her2_ratio"].astype(float), tests["her2_copies"].astype(float), tests["her2_ihc"]
    high_ratio, gained, many = ratio >= AMPLIFIED_RATIO, copies >= GAINED_COPIES, copies >= AMPLIFIED_COPIES
    group_1 = high_ratio & (gained | copies.isna()) | ratio.isna() & many
    group_5 = ~high_ratio & ~gained
    group_3 = ~high_ratio & many
    positive = group_1 | ~group_5 & (score == "3+") | group_3 & (score == "2+")
    result = np.select([positive, group_5 | score.notna()], ["Positive", "Negative"], "Equivocal")
    return pd.Series(result, dtype=object).where(ratio.notna() | copies.notna())


def status_of_tests(tests: pd.DataFrame) -> pd.Series:
    """By ASCO/CAP 2018, either IHC 3+ or a positive ISH is positive."""
    ish, score = tests["her2_ish"].where(tests["her2_ish"].notna(), ish_result(tests)), tests["her2_ihc"]
    positive, negative = (score == "3+") | (ish == "Positive"), score.isin(["0", "1+"]) | (ish == "Negative")
    found = np.select([positive, negative], ["Positive", "Negative"], "Equivocal")
    return pd.Series(found, dtype=object).where(ish.notna() | score.notna())


TESTS = ["her2_ihc", "her2_ish", "her2_ratio", "her2_copies"]
HER2, ISH = r"(her_?2|(c_?)?erb_?b_?2)(_?neu)?", r"[fscd]?ish"
BY_RATIO = Coding("HER2/CEP17 ratio, amplified from 2", partial(_measure, "her2_ratio"))
CODINGS = {"score": Coding("IHC scores", partial(_her2, codes={}, scores=True))} | {
    key: Coding(label, partial(_her2, codes=codes, scores=False)) for key, (label, codes) in CODES.items()
}
CODINGS["0-1"] = replace(CODINGS["0-1"], label="a status, with + or 1 positive")
MEANINGS = classes_of("her2") | classes_of("her2_ihc")
MEAN = r"((average|avg|mean)_)?"

FIELDS = (
    Field(
        "her2_ish",
        (rf"({HER2}_?)?{ISH}(_(status|result))?|{ISH}_{HER2}|.*her2_neu_in_situ_hybrid_outcome_type",),
        coded(_ish) | {"ratio": BY_RATIO},
        _ish_coding,
    ),
    Field(
        "her2_ratio",
        (rf"({ISH}_)?({HER2}_?|{ISH}_)({ISH}_)?(ratio|(to_)?cep_?17(_ratio)?)|ratio_{HER2}(_cep_?17)?",),
        {"": BY_RATIO},
        meanings=classes_of("her2_ish"),
    ),
    Field(
        "her2_copies",
        (
            rf"{MEAN}({ISH}_)?({HER2}|{ISH})_({ISH}_)?{MEAN}(gene_)?(cop(y|ies)|signals?|g?cn)(_(number|no|per|cell|nucleus))*",
        ),
        {"": Coding("", partial(_measure, "her2_copies"))},
    ),
    Field(
        "her2",
        (
            rf"{HER2}_(final|consensus|clinical)(_status)?",
            rf"{HER2}(_?(status|result|pos(itive)?|pos_neg))?",
            rf"{HER2}_(status_(by_)?ihc|ihc_status)|.*her2_neu_immunohistochemistry_receptor_status",
        ),
        CODINGS,
        _her2_coding,
        meanings=MEANINGS,
    ),
    Field(
        "her2_ihc",
        (rf"{HER2}_?(ihc_)?score|her2_immunohistochemistry_level_result", rf"{HER2}_?ihc|ihc_{HER2}(_score)?"),
        CODINGS,
        _her2_coding,
        meanings=MEANINGS,
    ),
)
