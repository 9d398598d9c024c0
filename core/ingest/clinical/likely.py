"""What a column's heading and values suggest, where the heading is not one that we know."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

import numpy as np

from .coding import ENOUGH, Evidence, Field
from .follow_up import ALIVE, CANCER_DEATH, DEATH, OTHER_DEATH
from .reader import Reader
from .sheet import Typed

DISTINCT_JUDGED = 60  # cells of one column
# A heading with one of these is about another occasion or another measure than the field's.
OTHERWISE = (
    r"c[tn]|y[pc][tn]|clin\w*|post\w*|after|time\w*|visit|relaps\w*|recur\w*|metasta\w*|free|[a-z]{1,2}fs|[a-z]fi|dss"
    r"|family|dcis|situ|prior|previous|predicted|m?rna|expression"
)
# Under a heading with one of these, yes and 1 mean the opposite of what they would for the field.
DENIAL = r"neg(ative)?|no[nt]?|n0|without|naive|under"
YES_OR_NO = re.compile(r"[01]|y(es)?|no?|true|false")


class Match(IntEnum):
    NONE = 0
    VALUES = 1  # they would suit the field, and others too
    HEADING = 2
    PROOF = 3
    HEADING_AND_PROOF = 4


@dataclass(frozen=True)
class Clue:
    """Patterns for a word of the heading, and for the cells."""

    heading: str
    usual: str = ""  # cells that suggest the field; with a word of the heading, they prove it
    proof: str = ""  # cells that can be nothing else
    numbers: Callable[[np.ndarray], bool] | None = None  # numbers that suggest the field
    unless: str = ""  # a word of the heading that makes it another measure of the same thing


def _like_ages(numbers: np.ndarray) -> bool:
    in_range = len(numbers) >= ENOUGH and numbers.min() >= 18 and numbers.max() <= 105
    return bool(in_range and 40 <= np.median(numbers) <= 75 and numbers.std() > 5)


STATUS = r"pos(it\w*)?|neg(at\w*)?"
BAND = r"([<>≤≥]=?|up to|over) ?[\d.]+ ?([cm]m)?|>?[\d.]+ ?- ?(<=|≤)?[\d.]+ ?([cm]m)?"
SIZE_WORDS = r"tum\w*|size|t|\w*gr(ö|oe|o)(ß|ss)e|taille|tama[nñ]o|diamet\w*"
NOT_THE_STATUS = r"therapy|treat\w*|target\w*|anti|intensity|mut\w*|test\w*|done|low"
NOT_GIVEN = r"recept\w*|status|replacement|respon\w*|complet\w*|cycles?|recommend\w*|refus\w*"
GRADE_PARTS = r"tub\w*|gland\w*|nucle\w*|pleo\w*|mito\w*|tox\w*|regress\w*"
CLUES = {
    "age": Clue(r"age|alter|[âa]ge|edad|et[àa]|leeftijd|idade|[åa]lder", numbers=_like_ages),
    "pt": Clue(SIZE_WORDS, rf"c?t[1-4x]|{BAND}", r"pt[0-4].*|t[1-4]([a-d]|mic?)"),
    "size_mm": Clue(SIZE_WORDS, proof=r"[\d.]+ ?[cm]m"),
    "node_group": Clue(
        r"nod\w*|lymph\w*|ln|ganglio\w*|n",
        r"c?n[0-3x]",
        r"pn[0-3].*|n[0-3]([a-c]|mi)|p?t[0-4]\w*\W*p?n[0-3].*|node.?(pos|neg).*",
    ),
    "grade": Clue(
        r"grad\w*|nhg|sbr|differen\w*",
        r"g[1-3x]",
        r"grade? ?(i{1,3}|[1-3])|(well|poorly|moderately) diff.*",
        unless=GRADE_PARTS,
    ),
    "stage": Clue(r"stag\w*|stad\w*|estad\w*|figo|uicc|ajcc", r"(i{1,3}|iv)[a-c]?", r"stage ?(i{1,3}|iv|[0-4x])[a-c]?"),
    "er": Clue(r"er|re|\w*strog\w*", STATUS, r"er ?([+-]|pos\w*|neg\w*)", unless=NOT_THE_STATUS),
    "pr": Clue(r"pr|pgr|rp|progest\w*", STATUS, r"pg?r ?([+-]|pos\w*|neg\w*)", unless=NOT_THE_STATUS),
    "her2": Clue(r"her_?2\w*|erbb2|neu", STATUS, r"her-?2 ?([+-]|pos\w*|neg\w*)", unless=NOT_THE_STATUS),
    "her2_ihc": Clue(r"her_?2\w*|erbb2|neu", r"[0-3]\+"),
    "ki67": Clue(r"ki_?67\w*|mib_?1"),
    "endocrine": Clue(r"endo[ck]rin\w*|hormon\w*|tamoxifen", unless=NOT_GIVEN),
    "chemo": Clue(r"ch[ei]mi?o\w*|quimio\w*", unless=NOT_GIVEN),
    "pcr": Clue(r"pcr|respon\w*", proof=r"(no[nt]?[ _-]?)?pcr|rd|rcb[ -]?(0|i+)"),
    "os_event": Clue(
        r"death|dead|vital|verstorben|tod|d[ée]c[èe]s|exitus",
        "ned|dod",
        f"(?!.$)({ALIVE}|{DEATH}|awd)",
    ),
    "death_cause": Clue(r"cause|\w*ursache|causa", proof=f"{CANCER_DEATH}|{OTHER_DEATH}"),
    "os_days": Clue(r"surviv\w*|follow\w*|\w*leben\w*|survie|supervivencia|sopravvivenza"),
}


def match(reader: Reader, field: Field, column: Typed) -> Match:
    """Values prove a field only if all are understood: "HER2+" beside "ER+" and "TNBC" is a subtype.

    Alive and Dead can be nothing else, so there the other cells are asked about.
    """
    clue = CLUES.get(field.name)
    if clue is None:
        return Match.NONE
    seen = Evidence(column.key, list(islice(reader.plain(column).values(), DISTINCT_JUDGED)), column.keys[1])

    def shown(pattern: str) -> bool:
        return bool(pattern) and any(map(re.compile(pattern).fullmatch, seen.cells))

    headed, proof, usual = seen.says(clue.heading), shown(clue.proof), shown(clue.usual)
    if not (headed or proof or usual or (clue.numbers and clue.numbers(seen.numbers))):
        return Match.NONE
    if (clue.unless and seen.says(clue.unless)) or not any(column.of_samples) or not reader.fits(field, column):
        return Match.NONE
    if seen.says(DENIAL) and not seen.says(r"pos\w*|yes") and all(map(YES_OR_NO.fullmatch, seen.cells)):
        return Match.NONE
    if seen.says(OTHERWISE):
        return Match.VALUES if proof or usual else Match.NONE
    if headed and (proof or usual):
        return Match.HEADING_AND_PROOF if proof else Match.PROOF
    if proof and (field.name == "os_event" or not reader.readings(field, column)[0].lost):
        return Match.PROOF
    if headed:
        return Match.NONE if field.name == "death_cause" else Match.HEADING
    return Match.VALUES
