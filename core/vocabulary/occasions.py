"""The order of timepoints and of biopsy sites, as people name them."""

import re
from collections.abc import Iterable
from enum import IntEnum


class Stage(IntEnum):
    NORMAL = 0  # what a tumour is compared with
    BASELINE = 1
    DURING = 2  # and any name that says nothing, such as T1 or Liver
    BEFORE_SURGERY = 3
    AFTER = 4
    RELAPSE = 5


# The first that is found decides: "post-treatment biopsy" is after, and "pre-surgery" is no baseline.
WORDS = {
    stage: re.compile(rf"\b({words})")
    for stage, words in {
        Stage.NORMAL: r"normal(?! like)|healthy|adjacent",
        Stage.RELAPSE: r"metasta|mets?\b|recur|relaps|progress|pd\b",
        Stage.BEFORE_SURGERY: r"(pre|before) ?(surg|op\b|oper)",
        Stage.BASELINE: r"pre|before|prior|base ?line|bl\b|screen|diagnos|dx\b|naive|un ?treated|initial|start",
        Stage.AFTER: r"post|after|surg|resect|excis|mastect|residual|end\b|eot\b|final",
    }.items()
}
PRIMARY_SITE = re.compile(r"^(left |right )?(primary|breast)")
DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7, "c": 21, "m": 30, "y": 365}  # hour, day, week, cycle, month, year
UNIT = r"(h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?|ks?)?|c(?:ycles?)?|m(?:onths?|os?)?|y(?:ears?|rs?)?)"
NUMBER = r"((?:(?<![^ ])-)?\d+(?:\.\d+)?)"  # a hyphen is a minus only after a space
UNIT_FIRST = re.compile(rf"(?<![a-z]){UNIT}[ _-]??{NUMBER}")
NUMBER_FIRST = re.compile(rf"{NUMBER}[ _-]?{UNIT}(?![a-z])")
ORDINALS = {"first": "1", "second": "2", "third": "3", "early": "1", "mid": "2", "late": "3"}


def moment(name: str) -> tuple[int, float, str]:
    """A key that sorts timepoints or sites: by their words, then by the time that they state, then by name.

    Names for the same baseline, such as Pre and Screening, get the same key.
    """
    text = name.lower().strip()
    words = re.sub(r"[^a-z]+", " ", text)
    unnamed = Stage.BASELINE if PRIMARY_SITE.match(words) or words in ("biopsy", "core biopsy") else Stage.DURING
    stage = next((stage for stage, pattern in WORDS.items() if pattern.search(words)), unnamed)
    time = _time(re.sub(r"[a-z]+", lambda word: ORDINALS.get(word[0], word[0]), text))
    return stage, time, "" if stage == Stage.BASELINE else text


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (moment(str(name)), str(name)))


def _time(text: str) -> float:
    """In days where there are units, as in "week 3" or "C1D15"; otherwise the first number."""
    spans = UNIT_FIRST.findall(text) or [(unit, number) for number, unit in NUMBER_FIRST.findall(text)]
    if spans:
        return sum(DAYS_IN[unit[0]] * float(number) for unit, number in spans)
    number = re.search(NUMBER, text)
    return float(number[0]) if number else 0.0
