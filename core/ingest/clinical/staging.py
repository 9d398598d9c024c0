"""T, N and the stage, each in a cell of its own or together as a report gives them: "pT2 N1a Mx (Stage IIB)".

A stage is clinical (c), pathological (p), or pathological after treatment (y). They are kept apart, and only a T or N
that is pathological, or unmarked, is used.
"""

import re
from functools import partial

from ...vocabulary.fields import STAGES
from .coding import Coding, Field, Said

STAGE_FIELDS = {"": "stage", "p": "pathological_stage", "c": "clinical_stage", "y": "post_treatment_stage"}
STAGE_NAMES = {"is": "0"} | {typed: name for number, name in enumerate(STAGES) for typed in (str(number), name.lower())}
NODE_GROUPS = {"0": "0", "1": "1-3", "2": "4+", "3": "4+"}
MICROMETASTASES = {"node_group": "1-3", "micrometastases": "Yes"}

PREFIX = r"m?(?P<prefix>y[pc]?|[pc])?"
T = re.compile(rf"(?<![a-z]){PREFIX}t ?(?P<class>[0-4x]|is)(?P<part>mic?|[a-d])?(?!\d)")
N = re.compile(rf"(?<![^\d\Wa-dxsi_]){PREFIX}n ?(?P<class>[0-3x])(?!\d)[ (]*(?P<micro>mi)?")
SEVERAL = re.compile(r"([tn])[0-4][a-d]? ?(-|/|to|or) ?(y?[pc])?\1?[0-4](?!\d)|[<>≤≥]=? ?(y?[pc])?[tn] ?[0-4]")
METASTASIS = re.compile(r"(?<![^\d\Wa-dxipy_])m ?1")
GRADE = re.compile(r"(?<![a-z])g ?([1-3])\b")
NUMERAL = r"(?P<numeral>iv|is|i{1,3}|[0-4x]) ?[a-c]?"
STAGE_ALONE = re.compile(rf"{PREFIX} ?(stage)?[ _]?{NUMERAL}")
STAGE_WITHIN = re.compile(rf"(stage|stadium|uicc|ajcc)[ :]*{NUMERAL}\b")
OTHER_OCCASION = re.compile(r"(?<![a-z])(y[pc]?|c)[tn] ?([0-4]|is)")


def read_tnm(cell: str, unmarked: str = "") -> Said:
    """All that a cell with a T or an N says. `unmarked` is the prefix that the heading gives to a cell without one."""
    t = T.search(cell)
    n = N.search(cell, t.end() if t else 0)  # the first N, because a later "Pn0" is perineural invasion
    if not (first := t or n) or SEVERAL.search(cell):  # as T1-2 and >T1 are not one class
        return None
    kind = (first["prefix"] or unmarked)[:1]
    kind_of_n = (n["prefix"] or kind)[:1] if n else kind
    said: dict[str, str | float] = {}
    if t and t["class"] != "x" and kind in ("", "p"):
        said["pt"] = f"T{t['class']}{(t['part'] or '')[:2]}"
    if n and n["class"] != "x" and kind_of_n in ("", "p"):
        said |= MICROMETASTASES if _is_micro(n) else {"node_group": NODE_GROUPS[n["class"]]}
    if (grade := GRADE.search(cell)) and kind != "y":
        said["grade"] = grade[1]
    stated = STAGE_WITHIN.search(cell)
    stage = "IV" if METASTASIS.search(cell) else _anatomic_stage(t["class"], n) if t and n else None
    if stage := STAGE_NAMES.get(stated["numeral"], stage) if stated else stage:
        said[STAGE_FIELDS[kind]] = stage
    return said


def _is_micro(n: re.Match[str]) -> bool:
    return n["class"] == "1" and bool(n["micro"])


def _anatomic_stage(t: str, n: re.Match[str]) -> str | None:
    """The AJCC's anatomic stage group, 7th and 8th editions, of a tumour without distant metastasis."""
    nodes = n["class"]
    if t == "4" or nodes in "23":
        return "III"
    if "x" in (t, nodes):
        return None
    if t in ("0", "is", "1"):
        if nodes == "0":
            return "I" if t == "1" else "0"
        return "I" if _is_micro(n) else "II"
    return "III" if t == "3" and nodes == "1" else "II"


def _stage(cell: str, unmarked: str) -> Said:
    if found := STAGE_ALONE.fullmatch(cell):
        stage = STAGE_NAMES.get(found["numeral"])
        return {STAGE_FIELDS[(found["prefix"] or unmarked)[:1]]: stage} if stage else {}
    return {} if cell == "-" else read_tnm(cell, unmarked)


def _stage_field(kind: str, *headings: str) -> Field:
    return Field(STAGE_FIELDS[kind], headings, {"": Coding("", partial(_stage, unmarked=kind))})


STAGE = r"(ajcc_|uicc_)?(tumou?r_)?((tnm_)?stag(e|ing)(_group)?|tnm)(_ajcc|_uicc)?"
AFTER = r"(post|after)(_?(treatment|therapy|chemo(therapy)?|neo_?adjuvant|nact?))*"
FIELDS = (
    _stage_field("y", rf"(yp?|{AFTER})_?(path[a-z]*_)?{STAGE}|(path[a-z]*_)?{STAGE}_{AFTER}"),
    _stage_field("c", rf"(ajcc_)?(c|clin(ical)?)_?{STAGE}|{STAGE}_clin(ical)?"),
    _stage_field("p", rf"(ajcc_)?(p|path(olog(y|ic(al)?))?)_?{STAGE}|{STAGE}_path[a-z]*"),
    _stage_field("", rf"{STAGE}|neoplasm_disease_stage.*"),
)
