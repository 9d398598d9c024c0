"""ER, PR, HER2 and Ki67, as words, signs, codes, scores or percentages."""

import re
from collections.abc import Callable
from functools import partial

from core.ingest.clinical.coding import Coding, Evidence, Field, Said, by_words, number

MARKER = re.compile(r"^(her[ -]?2(/neu)?|erbb2|er|pg?r|ki-?67|ihc|[fsc]?ish)[ _:]*(?=.)")
REMARK = r"( ?[(,:;].*| \d.*)?"
WORDS = {
    rf"(?:(weak|strong)(ly)? |low )?pos(it[a-z]*)?\.?{REMARK}|p|\++|y(es)?|true|amp(l|lified)?": "Positive",
    rf"neg(at[a-z]*)?\.?{REMARK}|n|-|no|false|(no[nt]?|un)[ -]?amp(l|lified)?": "Negative",
    r"equiv(ocal)?|borderline": "Equivocal",
    r"indeterminate|not evaluable|inconclusive": None,
}
ZERO_ONE = {"0": "neg", "1": "pos"}
CODES = {
    "0-1": ("0 negative, 1 positive", ZERO_ONE),
    "1-negative": ("1 negative, 2 positive", {"1": "neg", "2": "pos"}),
    "1-positive": ("1 positive, 2 negative", {"1": "pos", "2": "neg"}),
}
UNKNOWN_CODES = (9, 88, 99, 999)
RECEPTOR_POSITIVE, ALLRED_POSITIVE, KI67_HIGH, AMPLIFIED_RATIO = 1, 3, 20, 2

Reader = Callable[[str], Said]


def _status(field: str, cell: str, codes: dict[str, str]) -> Said:
    cell = MARKER.sub("", cell)
    return by_words(field, WORDS)(codes.get(cell, cell))


def _coded(field: str) -> dict[str, Coding]:
    return {key: Coding(label, partial(_status, field, codes=codes)) for key, (label, codes) in CODES.items()}


def _span(cell: str, scale: float) -> tuple[float, float] | None:
    """The least and the most that "5", "<1%" or "10-19%" allows, in percent."""
    found = re.fullmatch(r"([<>]=?|[≤≥])? ?([\d.]+) ?%?(?: ?- ?([\d.]+))? ?%?", cell)
    low, high = (number(found[2]), number(found[3] or found[2])) if found else (None, None)
    if not found or low is None or high is None:
        return None
    low, high = (round(value * (1 if "%" in cell else scale), 6) for value in (low, high))
    bounds = {"<": (0, high - 1e-6), "<=": (0, high), ">": (low + 1e-6, 100), ">=": (low, 100)}
    sign = (found[1] or "").replace("≤", "<=").replace("≥", ">=")
    return bounds.get(sign, (low, high)) if high <= 100 else None


def _staining(field: str, cell: str, scale: float, positive_from: float) -> Said:
    span = _span(cell, scale)
    if span is None:
        return _status(field, cell, {})
    if span[0] < positive_from <= span[1]:
        return None
    return {field: "Positive" if span[0] >= positive_from else "Negative"}


def _stained(field: str, positive_from: float, verdict: str) -> dict[str, Coding]:
    read = partial(_staining, field, positive_from=positive_from)
    codings = {
        "percent": Coding(f"percent of cells, {verdict}", partial(read, scale=1)),
        "fraction": Coding(f"fraction of cells, {verdict}", partial(read, scale=100)),
    }
    return _coded(field) | codings


def _staining_coding(seen: Evidence) -> str:
    in_percent = seen.says("percent(age)?|pct|perc") or any("%" in cell for cell in seen.cells)
    if seen.says("allred"):
        return "allred"
    if seen.only(0, 1):
        return "percent" if in_percent else "0-1"
    if seen.numbers.min() >= 0 and seen.numbers.max() <= 1:
        return "fraction"
    if in_percent:
        return "percent"
    if seen.only(1, 2):
        return "1-negative|1-positive|percent"
    if seen.only(0, 1, 2, *UNKNOWN_CODES) and len(seen.numbers) > 3:
        return "0-1|1-negative|1-positive|percent"
    return "percent" if seen.numbers.max() > 8 else "percent|allred"


def _receptor(name: str, spelt: str, long_form: str) -> Field:
    marker = rf"({spelt})"
    allred = Coding("Allred score, positive from 3", partial(_staining, name, scale=1, positive_from=ALLRED_POSITIVE))
    headings = (
        rf"{marker}_?(status_)?(by_)?ihc(_status)?|ihc_{marker}|{long_form}",
        rf"{marker}(_?(status|result|final|consensus|pos(itive)?|pos_neg))?",
        rf"{marker}(_ihc)?_(percent(age)?|pct|perc|allred)(_(positive|score))?",
    )
    codings = _stained(name, RECEPTOR_POSITIVE, "positive from 1%") | {"allred": allred}
    return Field(name, headings, codings, _staining_coding)


def _as_ki67(read: Reader, cell: str) -> Said:
    cell = MARKER.sub("", cell)
    said = read({"high": "pos", "low": "neg"}.get(cell, cell))
    level = {"Positive": "High", "Negative": "Low"}.get(str(said["ki67"])) if said else None
    return {"ki67": level} if level else None if said else said


def _for_ki67(coding: Coding) -> Coding:
    return Coding(coding.label.replace("negative", "low").replace("positive", "high"), partial(_as_ki67, coding.read))


def _her2(cell: str, codes: dict[str, str], scores: bool) -> Said:
    """A status, an IHC score, or both, as in "2+ (FISH amplified)"."""
    cell = f"{len(cell)}+" if scores and cell in ("+", "++", "+++") else MARKER.sub("", cell)
    if cell.lstrip("-") in ("low", "ultralow", "zero"):
        return {"her2": "Negative"}
    if found := re.fullmatch(r"([a-z]+) ?\((?:ihc )?([0-3]\+?)\)", cell):
        cell = f"{found[2]} {found[1]}"
    found = re.fullmatch(r"(?:score )?\+?([0-3])(\+?)[ ,;/(]*([fsc]?ish)?[ :]*(.*?)\)?", cell)
    if not found or not (scores or found[2]):
        return _status("her2", cell, codes)
    score = {"her2_ihc": "0" if found[1] == "0" else f"{found[1]}+"}
    verdict = _status("her2_ish" if found[3] or "amp" in found[4] else "her2", found[4], {}) if found[4] else {}
    return None if verdict is None else score | dict(verdict)


def _her2_coding(seen: Evidence) -> str:
    scored = any(re.search(r"[0-3]\+|\+[0-3]|\+\+", MARKER.sub("", cell)) for cell in seen.cells)
    if scored or seen.says("score") or 3 in seen.numbers:
        return "score"
    if not seen.only(0, 1, *UNKNOWN_CODES):
        return "score|0-1|1-negative|1-positive"
    return "score|0-1" if seen.numbers.size and seen.says("ihc") and not seen.says("status") else "0-1"


def _ratio(cell: str) -> Said:
    ratio = number(cell)
    if ratio is None:
        return _status("her2_ish", cell, {})
    return {"her2_ish": "Positive" if ratio >= AMPLIFIED_RATIO else "Negative"}


def _ish_coding(seen: Evidence) -> str:
    if seen.says("ratio"):
        return "ratio"
    return "0-1" if seen.only(0, 1) else "ratio|0-1|1-negative|1-positive"


HER2 = r"(her_?2|erbb2)(_?neu)?"
HER2_CODINGS = {"score": Coding("IHC scores", partial(_her2, codes={}, scores=True))} | {
    key: Coding(label, partial(_her2, codes=codes, scores=False)) for key, (label, codes) in CODES.items()
}

FIELDS = (
    _receptor("er", "er|o?estrogen_?receptor(_er)?", "breast_carcinoma_estrogen_receptor_status"),
    _receptor("pr", "pg?r|progesterone_?receptor(_pg?r)?", "breast_carcinoma_progesterone_receptor_status"),
    Field(
        "her2_ish",
        (rf"({HER2}_?)?[fscd]?ish(_(status|result|ratio))?|[fsc]?ish_{HER2}|.*her2_neu_in_situ_hybrid_outcome_type",),
        _coded("her2_ish") | {"ratio": Coding("HER2/CEP17 ratio, amplified from 2", _ratio)},
        _ish_coding,
    ),
    Field(
        "her2",
        (
            rf"{HER2}_(final|consensus|clinical)(_status)?",
            rf"{HER2}(_?(status|result|pos(itive)?|pos_neg))?",
            rf"{HER2}_(status_(by_)?ihc|ihc_status)|.*her2_neu_immunohistochemistry_receptor_status",
        ),
        HER2_CODINGS,
        _her2_coding,
    ),
    Field(
        "her2_ihc",
        (rf"{HER2}_?(ihc_)?score|her2_immunohistochemistry_level_result", rf"{HER2}_?ihc|ihc_{HER2}(_score)?"),
        HER2_CODINGS,
        _her2_coding,
    ),
    Field(
        "ki67",
        (r"(ki_?67|mib_?1)(_(status|ihc|index|score|class|percent(age)?|pct))*",),
        {key: _for_ki67(coding) for key, coding in _stained("ki67", KI67_HIGH + 1e-7, "high above 20%").items()},
        lambda seen: _staining_coding(seen).replace("percent|allred", "percent"),
    ),
)
