"""ER, PR, the two together, and Ki67, as words, signs, codes, scores or percentages."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from .coding import ENOUGH, UNKNOWN_CODES, Coding, Evidence, Field, Said, by_words, number

MARKERS = {"er": "er", "pr": "pg?r", "her2": r"her[ -]?2(/?neu)?|erbb2", "ki67": "ki-?67", "hormone": "hr"}
OWN_NAME = {marker: re.compile(rf"^(({name}|gene|ihc|[fscd]?ish)[ _:]*(?=.))+") for marker, name in MARKERS.items()}
NAMED = {marker: re.compile(rf"(?<![a-z])({MARKERS[marker]})(?![a-z])") for marker in ("er", "pr", "her2", "ki67")}
REMARK = r"( ?[(,:;].*| [\d<>~≥].*)?"
AMPLIFIED = r"amp(l|lified|lification)?"
WORDS = {
    rf"(?:(weak|moderate|strong|focal)(ly)? |low )?pos(it[a-z]*)?\.?(?!.*neg){REMARK}|p|\++|y(es)?|true": "Positive",
    rf"neg(at[a-z]*)?\.?(?!.*pos){REMARK}|n|-|no|false|(no[nt]?|un)[ -]?{AMPLIFIED}{REMARK}": "Negative",
    rf"{AMPLIFIED}(?!.*\b(no[nt]?|neg)){REMARK}": "Positive",
    rf"(equiv(ocal)?|borderline)(?!.*(pos|neg|amp)){REMARK}": "Equivocal",
    r"indeterminate|not evaluable|inconclusive": None,
}
ABOUT = r"(?:~|≈|ca\.?|approx[a-z.]*|about|circa)? ?"
SPAN = re.compile(rf"([<>]=?|[≤≥])? ?{ABOUT}([\d.]+) ?%?(?: ?(?:-|to) ?([\d.]+))? ?%?")
PERCENTAGE = re.compile(r"(?:[<>]=?|[≤≥])? ?[\d.]+(?: ?%? ?(?:-|to) ?[\d.]+)? ?%")
IN_WORDS = {"less than|under|below": "<", "(more|greater) than|over|above": ">"}
ALLRED = re.compile(r"(?:allred[a-z :=]*)?(?:[0-5] ?\+ ?[0-3] ?= ?([0-8])(?:/8)?|([0-8]) ?/ ?8)|allred[a-z :=]*([0-8])")
INTENSITY = re.compile(r"([1-3]\+? ?- ?)?[1-3]\+")
ZERO_ONE = {"0": "neg", "1": "pos"}
CODES = {
    "0-1": ("0 negative, 1 positive", ZERO_ONE),
    "1-negative": ("1 negative, 2 positive", {"1": "neg", "2": "pos"}),
    "1-positive": ("1 positive, 2 negative", {"1": "pos", "2": "neg"}),
}
KI67_LEVELS = {"Positive": "High", "Negative": "Low"}
RECEPTOR_POSITIVE, ALLRED_POSITIVE, FMOL_POSITIVE, KI67_HIGH = 1, 3, 10, 20
HIGHEST_LOG2 = 20  # a million reads


def without_marker(field: str, cell: str) -> str:
    """Only the field's own marker is taken off: "ER+" says nothing of HER2."""
    return OWN_NAME[field.partition("_")[0]].sub("", cell)


def _names_another_marker(field: str, cell: str) -> bool:
    return any(name.search(cell) for marker, name in NAMED.items() if not field.startswith(marker))


def status(field: str, cell: str, codes: dict[str, str]) -> Said:
    cell = without_marker(field, cell)
    return None if _names_another_marker(field, cell) else by_words(field, WORDS)(codes.get(cell, cell))


def coded(read: Callable[..., Said]) -> dict[str, Coding]:
    return {key: Coding(label, partial(read, codes=codes)) for key, (label, codes) in CODES.items()}


def _span(cell: str, scale: float) -> tuple[float, float] | None:
    """The least and the most that "5", "~5%", "<1%" or "10-19%" allows, in percent."""
    found = SPAN.fullmatch(cell)
    low, high = (number(found[2]), number(found[3] or found[2])) if found else (None, None)
    if not found or low is None or high is None:
        return None
    low, high = (round(value * (1 if "%" in cell else scale), 6) for value in (low, high))
    bounds = {"<": (0, high - 1e-6), "<=": (0, high), ">": (low + 1e-6, 100), ">=": (low, 100)}
    sign = (found[1] or "").replace("≤", "<=").replace("≥", ">=")
    return bounds.get(sign, (low, high)) if high <= 100 else None


def _of_span(field: str, span: tuple[float, float] | None, positive_from: float) -> Said:
    if span is None or span[0] < positive_from <= span[1]:
        return None
    return {field: "Positive" if span[0] >= positive_from else "Negative"}


def _stain(field: str, positive_from: float, cell: str, codes: dict[str, str]) -> Said:
    """A verdict stands. Otherwise the one percentage in the cell decides, whatever is said of the intensity."""
    if (verdict := status(field, cell, codes)) is not None or _names_another_marker(field, cell):
        return verdict
    cell = without_marker(field, cell)
    for words, sign in IN_WORDS.items():
        cell = re.sub(rf"\b({words}) ", sign, cell)
    if shares := PERCENTAGE.findall(cell):
        readings = [_of_span(field, _span(share.strip(), 1), positive_from) for share in shares]
        denied = "neg" in cell and readings[0] == {field: "Positive"}
        return readings[0] if all(reading == readings[0] for reading in readings) and not denied else None
    if field == "ki67":
        return None
    if allred := ALLRED.fullmatch(cell):
        return _measured(field, max(allred.groups("")), ALLRED_POSITIVE)
    return {field: "Positive"} if INTENSITY.fullmatch(cell) else None


def _staining(field: str, cell: str, scale: float, positive_from: float) -> Said:
    span = _span(cell, scale)
    return _of_span(field, span, positive_from) if span else _stain(field, positive_from, cell, {})


def _measured(field: str, cell: str, positive_from: float, most: float = float("inf")) -> Said:
    value = number(cell)
    if value is None or not 0 <= value <= most:
        return _stain(field, RECEPTOR_POSITIVE, cell, {})
    return {field: "Positive" if value >= positive_from else "Negative"}


def _stained(field: str, positive_from: float, verdict: str) -> dict[str, Coding]:
    read = partial(_staining, field, positive_from=positive_from)
    codings = {
        "percent": Coding(f"percent of cells, {verdict}", partial(read, scale=1)),
        "fraction": Coding(f"fraction of cells, {verdict}", partial(read, scale=100)),
        "mixed": Coding(
            f"percent of cells, but a fraction below 1, {verdict}",
            lambda cell: read(cell, scale=100 if (number(cell) or 1) < 1 else 1),
        ),
    }
    return coded(partial(_stain, field, positive_from)) | codings


def _in_percent(seen: Evidence) -> bool:
    return seen.says("percent(age)?|pct|perc") or any("%" in cell for cell in seen.distinct)


def _staining_coding(seen: Evidence) -> str:
    in_percent = _in_percent(seen)
    if seen.only(0, 1):
        return "percent" if in_percent else "0-1"
    if seen.numbers.min() >= 0 and seen.numbers.max() <= 1:  # Excel keeps 90% as 0.9
        return "fraction|percent" if in_percent and len(seen.numbers) < ENOUGH else "fraction"
    below_one = seen.numbers[(seen.numbers > 0) & (seen.numbers < 1)]
    if len(set(below_one)) > 1 and len(below_one) > len(seen.numbers) / 5:  # as when only some were typed with the sign
        return "percent|mixed"
    if in_percent:
        return "percent"
    if seen.only(1, 2):
        return "1-negative|1-positive|percent"
    if seen.only(0, 1, 2, *UNKNOWN_CODES) and (1 in seen.numbers or len(seen.numbers) > 3):
        return "0-1|1-negative|1-positive|percent"
    return "percent"


def _receptor_coding(seen: Evidence) -> str:
    if seen.says("allred"):
        return "allred"
    if ((seen.numbers > 100) & (seen.numbers != 999)).any():
        return "fmol|percent"
    coding = _staining_coding(seen)
    if coding != "percent" or _in_percent(seen):
        return coding
    if seen.numbers.max() <= HIGHEST_LOG2 and np.mean(seen.numbers % 1 > 0) > 1 / 2:
        return "0-1"  # under which they are not understood: they are more likely the gene's expression
    return "percent|allred" if seen.numbers.max() <= 8 else coding


def _receptor(name: str, spelt: str, long_form: str) -> Field:
    marker = rf"({spelt})"
    allred = Coding("Allred score, positive from 3", partial(_measured, name, positive_from=ALLRED_POSITIVE, most=8))
    fmol = Coding("fmol/mg, positive from 10", partial(_measured, name, positive_from=FMOL_POSITIVE))
    headings = (
        rf"{marker}_?(status_)?(by_)?ihc(_status)?|ihc_{marker}|{long_form}",
        rf"{marker}(_?(status|result|final|consensus|pos(itive)?|pos_neg))?",
        rf"{marker}(_ihc)?_(percent(age)?|pct|perc|allred)(_(positive|score))?",
    )
    codings = _stained(name, RECEPTOR_POSITIVE, "positive from 1%") | {"allred": allred, "fmol": fmol}
    return Field(name, headings, codings, _receptor_coding)


def _for_ki67(coding: Coding) -> Coding:
    """The same coding, with high and low for positive and negative."""

    def read(cell: str) -> Said:
        cell = without_marker("ki67", cell)
        said = coding.read(re.sub(r"^low\b", "neg", re.sub(r"^high\b", "pos", cell)))
        if not said:
            return said
        return {"ki67": KI67_LEVELS[str(said["ki67"])]} if said["ki67"] in KI67_LEVELS else None

    return Coding(coding.label.replace("negative", "low").replace("positive", "high"), read)


def _ki67_coding(seen: Evidence) -> str:
    coding = _staining_coding(seen)
    if coding == "percent" and not _in_percent(seen) and len(seen.numbers) > 3 and seen.only(0, 1, 2, 3, 4):
        return "percent|0-1|1-negative"  # they may be classes
    return "0-1|percent" if coding == "0-1" and set(seen.numbers) == {1} and not seen.says("status") else coding


def _hormone_receptor_coding(seen: Evidence) -> str:
    """HR also heads hazard ratios, heart rates and hours, so a number is a status only among codes."""
    if seen.only(0, 1, *UNKNOWN_CODES):
        return "0-1"
    return "1-negative|1-positive" if seen.only(1, 2) else "words"


FIELDS = (
    _receptor("er", "er|o?estrogen_?receptor(_er)?", "breast_carcinoma_estrogen_receptor_status"),
    _receptor("pr", "pg?r|progesterone_?receptor(_pg?r)?", "breast_carcinoma_progesterone_receptor_status"),
    Field(
        "hormone_receptor",
        (r"(hr|hormon(e|al)_?receptors?(_hr)?)(_?(status|result|ihc|pos(itive)?|pos_neg))*",),
        coded(partial(status, "hormone_receptor"))
        | {"words": Coding("words and signs alone", partial(status, "hormone_receptor", codes={}))},
        _hormone_receptor_coding,
    ),
    Field(
        "ki67",
        (r"(ki_?67|mib_?1)(_(status|ihc|index|score|class|percent(age)?|pct))*",),
        {key: _for_ki67(coding) for key, coding in _stained("ki67", KI67_HIGH + 1e-7, "high above 20%").items()},
        _ki67_coding,
    ),
)
