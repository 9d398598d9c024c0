"""Age, size, nodes, grade, treatment and response."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from ...vocabulary.fields import DAYS_PER_YEAR
from ..cells import PATIENT_HEADING
from .coding import ENOUGH, UNKNOWN_CODES, Coding, Evidence, Field, Said, by_words, classes_of, number, text_field
from .staging import MICROMETASTASES, read_tnm

# Beyond these lie codes, such as an age group of 2 or 999 for "unknown".
YOUNGEST, OLDEST, LARGEST_MM, MOST_NODES = 10, 120, 400, 80
UNKNOWN_SIZE = 99
DIMENSION = re.compile(r"(\d+\.?\d*|\.\d+) ?([cm]m)?")
BAND = re.compile(r"<(?P<under>[\d.]+)|>(?P<over>[\d.]+)|>?(?P<low>[\d.]+)[-,]<?(?P<high>[\d.]+)")
OVER_2_CM = "T2+"  # T2 or larger
YES, NO = (
    r"y(es)?|true|given|treated|received|ja|oui|s[iíì]",
    r"no?|nein|non|nee|false|none|untreated|not (given|treated|received)",
)
TREATMENT_CODES = {"0-1": ("0", "1"), "1-no": ("1", "2"), "1-yes": ("2", "1")}  # for no, and for yes
PATHOLOGICAL = r"(ajcc_)?(path(ologic(al)?)?_|tnm_)?"
NODES = r"(axillary_)?(lymph_?)?(nodes?|lns?)"
# The share of zeros from which a count is of the nodes with tumour. It is 0.46 in TCGA and over 0.5 in METABRIC,
# whereas nearly every patient has some node examined.
MOSTLY_NONE, HARDLY_NONE = 0.4, 0.15
PT_MEANINGS = {name: {"pt": name} for name in ("T1", "T2", "T3", "T4", "Tis")}
NODE_MEANINGS = classes_of("node_group") | {"N1mi": MICROMETASTASES}


def _age(cell: str, per_year: float) -> Said:
    value = number(re.sub(r" ?y(ears?|rs?)?$", "", cell))
    return {"age": round(value / per_year, 2)} if value is not None and YOUNGEST <= value / per_year <= OLDEST else None


def _pt(cell: str) -> Said:
    if re.fullmatch(r"> ?p?t1|(≥|>=) ?p?t2|p?t[23] ?[-/] ?(p?t)?[34]", cell):
        return {"pt": OVER_2_CM}
    bare = re.fullmatch(r"(y?[pc]?) ?(([0-4]|is|x)(mic?|[a-d])?( ?\(.*\))?)", cell)
    said = read_tnm(f"{bare[1]}t{bare[2]}" if bare else cell)
    return _size_band(cell) if said is None else said


def _pt_class(cell: str) -> Said:
    """Under a heading for T, 1-2 is more likely two classes than a band in centimetres."""
    return None if re.fullmatch(r"[1-4] ?- ?[1-4]", cell) else _pt(cell)


def _size_band(cell: str) -> Said:
    """The pT class of "<=20", "2-5 cm" or ">50". A band across 2 cm says nothing that ROR could use."""
    cell = re.sub("up to|≤|<=|=<", "<", re.sub("over|above|≥|>=", ">", cell)).replace("to", "-").replace(" ", "")
    found = BAND.fullmatch(re.sub("[cm]m", "", cell))
    if not found:
        return None
    low, high = number(found["over"] or found["low"] or "0"), number(found["under"] or found["high"] or "1e9")
    if low is None or high is None:
        return None
    if "cm" in cell or ("mm" not in cell and (low if found["over"] else high) < 10):
        low, high = 10 * low, 10 * high
    if high <= 20:
        return {"pt": "T1"}
    return None if low < 20 else {"pt": "T3" if low >= 50 else "T2" if high <= 50 else OVER_2_CM}


_over_2_cm = by_words("pt", {f"0|{NO}": "T1", f"1|{YES}": OVER_2_CM})

OVER_2_CM_CODING = Coding("0 up to 2 cm, 1 larger", _over_2_cm)


def _pt_coding(seen: Evidence) -> str:
    """Parker's and genefu's T is 0 up to 2 cm and 1 above."""
    if 0 not in seen.numbers or not seen.only(0, 1):
        return "pt|over-2cm" if seen.heading == "t" and set(seen.numbers) == {1} else "pt"
    return "over-2cm" if seen.heading == "t" else "pt|over-2cm"


def _size(cell: str, unit: str) -> Said:
    """Of several dimensions, as in "2.1 x 1.5 cm", the largest counts."""
    if not re.fullmatch(rf"(~|ca\.? ?)?({DIMENSION.pattern} ?[x×*] ?){{0,2}}{DIMENSION.pattern}", cell):
        return _pt(cell)
    dimensions = DIMENSION.findall(cell)
    stated = next((own for _, own in reversed(dimensions) if own), "")
    millimetres = max(
        round(float(value) * (10 if (own or stated or unit) == "cm" else 1), 3) for value, own in dimensions
    )
    if millimetres == 0:
        return {}
    if number(cell) == UNKNOWN_SIZE:
        return None
    return {"size_mm": millimetres} if millimetres <= LARGEST_MM else None


def _size_coding(seen: Evidence) -> str:
    sizes = seen.numbers[seen.numbers != UNKNOWN_SIZE]
    if set(sizes) == {0, 1} or (seen.says("over|above|larger|greater") and set(sizes) <= {0, 1}):
        return "over-2cm"
    like_mm = sizes.size and np.median(sizes) >= 8 and sizes.max() > 15
    like_cm = len(sizes) >= ENOUGH and np.median(sizes) <= 5 and sizes.max() <= 20
    if seen.says("cm|centimet(er|re)s?"):
        return "cm|mm" if like_mm else "cm"
    if seen.says("mm|millimet(er|re)s?"):
        return "mm|cm" if like_cm else "mm"
    if like_mm or not sizes.size:
        return "mm"
    if seen.only(0, 1, 2, 3, 4, UNKNOWN_SIZE):
        return "pt|cm|mm" + "|over-2cm" * seen.only(0, 1)
    return "cm" if like_cm else "mm|cm"


_node_classes = by_words(
    "node_group",
    {
        r"(node|ln)?[ _-]?neg(ative)?|no|false|none|-|n-|submicromet|itc|isolated tumou?r cells": "0",
        r"1 ?(to|-) ?3": "1-3",
        r"4 ?(tox|\+|or more)|(>=|≥) ?4|> ?3|4 ?(to|-) ?9|(>=|≥) ?10|10\+|> ?9|p?n2 ?[-/] ?(p?n)?3": "4+",
        r"(node|ln)?[ _-]?pos(itive)?|yes|true|\+|p?n\+|p?n1 ?[-/] ?(p?n)?[23]": "Positive",
    },
)


def _node_words(cell: str) -> Said:
    return MICROMETASTASES if cell.startswith("micromet") else _node_classes(cell) or read_tnm(cell)


def _node_count(cell: str) -> Said:
    if re.fullmatch(r"-|0 ?(/|of) ?0", cell):  # none was examined
        return {}
    # 3/12 is three of the twelve examined
    found = re.fullmatch(
        r"(\d+)(?: ?(?:/|(?:out )?of) ?(\d+))?[ (]*(?P<remark>mi(c|cro[a-z]*)?|sn|sln|i[+-])?\)?", cell
    )
    if not found or int(found[1]) > min(int(found[2] or MOST_NODES), MOST_NODES):
        return _node_words(cell)
    are_micro = (found["remark"] or "").startswith("mi") and 1 <= int(found[1]) <= 3
    return {"positive_nodes": float(found[1]), **(MICROMETASTASES if are_micro else {})}


def _node_coding(seen: Evidence) -> str:
    """Taking "node-positive" for one node would understate the risk, so 0 and 1 alone are a status."""
    if (seen.says("p?n") and not seen.says("nodes?|lns?|pos(itive)?|status")) or seen.says("stage"):
        return "pn"
    if "+" in seen.cells and seen.only(0, 1):
        return "status"
    if not seen.numbers.size:
        return "count"
    of_tumour, zeros = seen.says("pos(itive)?|involved|metastatic"), np.mean(seen.numbers == 0)
    if seen.says("examined|removed|resected|dissected|sampled|total") and not of_tumour and zeros < MOSTLY_NONE:
        return "examined" if zeros < HARDLY_NONE else "count|examined"
    counted = seen.heading == "positive_nodes" or seen.says("n(?!_status)|no|num(ber)?|count|examined")
    if seen.only(0, 1) and not counted:
        return "status"
    if of_tumour or (counted and zeros >= MOSTLY_NONE):
        return "count"
    if seen.only(1, 2):
        return "count|pn|1-negative|1-positive"
    if seen.only(0, 1, 2, 3):
        return "count|pn"
    if seen.only(0, 1, *UNKNOWN_CODES) and 1 in seen.numbers:
        return "status|count"
    return "count" if zeros >= MOSTLY_NONE else "count|examined"


def _node_status(negative: str, positive: str) -> Coding:
    codes = {negative: "no", positive: "yes"}
    return Coding(f"{negative} negative, {positive} positive", lambda cell: _node_words(codes.get(cell, cell)))


def _pn(cell: str) -> Said:
    return _node_words(f"n{cell}" if re.fullmatch(r"[0-3x][a-z]*", cell) else cell)


NODE_CODINGS = {
    "count": Coding("the number of positive nodes", _node_count),
    "examined": Coding("the number of nodes examined, which is not used", lambda cell: {}),
    "pn": Coding("pN classes", _pn),
    "status": _node_status("0", "1"),
    "1-negative": _node_status("1", "2"),
    "1-positive": _node_status("2", "1"),
}

GLOSS = r"( ?(/|of) ?(3|iii))?( ?\(.*\)|[ :,-]+(well|moderate|poor|low|intermediate|high).*)?"  # as in "2 (3+2+1)"
_grade = by_words(
    "grade",
    {
        rf"(g(rade?)?|nhg)?[ _]?(1|i){GLOSS}|low( grade)?|well( diff.*)?": "1",
        rf"(g(rade?)?|nhg)?[ _]?(2|ii){GLOSS}|intermediate( grade)?|moderate(ly diff.*)?": "2",
        rf"(g(rade?)?|nhg)?[ _]?(3|iii){GLOSS}|high( grade)?|poor(ly diff.*)?": "3",
        r"g?x|-": None,
    },
)


def _treatment(name: str, heading: str) -> Field:
    setting = r"(neo_?)?adj(uvant)?|received|any"
    pattern = rf"(({setting})_?)?({heading})(_?(therapy|treated|treatment|given|{setting}))*"
    return _yes_or_no(name, (pattern,), {})


def _yes_or_no(name: str, headings: tuple[str, ...], words: dict[str, str]) -> Field:
    codings = {
        key: Coding(f"{no} no, {yes} yes", by_words(name, words | {f"{YES}|{yes}": "Yes", f"{NO}|{no}": "No"}))
        for key, (no, yes) in TREATMENT_CODES.items()
    }
    return Field(name, headings, codings, _yes_no_coding)


def _yes_no_coding(seen: Evidence) -> str:
    return "0-1|1-no|1-yes" if 2 in seen.numbers else "0-1"


RCB = r"(.*_)?(rcb|residual_cancer_burden)(_(class|category|group|index|score))?"
RESPONSE_WORDS = {
    r"(no[nt]?|without)[ _-]?(p?cr|complete.*)|n_?pcr|rd|residual( .*)?": "No",
    r"rcb[ -]?(i{1,3}|[123])(/i+)?|ppr|partial.*": "No",
    r"p?cr|(pathologic(al)? )?complete( response)?|rcb[ -]?0": "Yes",
}
RESPONSE = _yes_or_no(
    "pcr",
    (
        r"(is_|path_?)?p_?cr(_?(status|response|rd|yes_no|outcome|result|flag|ncr|vs_rd))*|(.*_)?response_pcr(_.*)?",
        r"(path(ologic(al)?)?_)?complete_(path(ologic(al)?)?_)?response(_pcr)?|path(ologic(al)?)?_cr",
        RCB,
    ),
    RESPONSE_WORDS,
)


def _rcb(cell: str) -> Said:
    """A class or an index of residual cancer burden. Only 0 is a complete response."""
    if (index := number(cell)) is not None:
        return {"pcr": "No" if index else "Yes"} if 0 <= index < 7 else None
    return by_words("pcr", RESPONSE_WORDS | {r"(i{1,3})(/i+)?": "No"})(cell)


PCR = replace(
    RESPONSE,
    codings={**RESPONSE.codings, "rcb": Coding("residual cancer burden, where 0 is pCR", _rcb)},
    guess=lambda seen: "rcb" if seen.says(RCB) else _yes_no_coding(seen),
)
TEXT_FIELDS = (
    text_field("patient", PATIENT_HEADING.pattern),
    text_field(
        "arm",
        r"((treatment|trial|study|therapy|randomi[sz](ed|ation))_?)?arm(_(code|name|short_name))?",
        r"(treatment|therapy)_?group|randomi[sz](ed_to|ation)|(neoadjuvant_|treatment_)?regimen",
    ),
    text_field(
        "timepoint",
        r"((sample|biopsy|collection|treatment)_)?time_?point|(sampl(e|ing)|biopsy)_tim(e|ing)",
        r"pre_(or_|vs_)?post(_treatment)?|visit|cycle",
    ),
    text_field(
        "site", r"(biopsy|tissue|sampl(e|ing)|specimen|metasta(tic|sis))_(site|location)|site_of_(biopsy|metastasis)"
    ),
    text_field("run", r"((sequencing|seq|nanostring|ncounter)_)?run(_(id|name|no|number))?"),
    text_field("run_date", r"date_of_run|(sequencing|seq)_date"),
)

FIELDS = (
    Field(
        "age",
        (
            r"(patient_|diagnosis_)?age(_at)?(_initial)?(_pathologic(al)?)?(_(diagnosis|diag|dx|surgery|index))?"
            r"(_in)?(_(years?|yrs?|y|days))?",
        ),
        {
            "years": Coding("years", partial(_age, per_year=1)),
            "days": Coding("days", partial(_age, per_year=DAYS_PER_YEAR)),
        },
        lambda seen: "days" if seen.numbers.size and np.median(seen.numbers) > 3000 else "years",
    ),
    Field(
        "pt",
        (PATHOLOGICAL + r"(tumor_pathologic_)?p?_?t(_(stage|class|category))?",),
        {"pt": Coding("pT classes", _pt_class), "over-2cm": OVER_2_CM_CODING},
        _pt_coding,
        meanings=PT_MEANINGS,
    ),
    Field(
        "size_mm",
        (
            r"(path(ologic(al)?)?_|invasive_)?(tumou?r_?|t_?)?(size|diameter)(_(group|band|class|category|over_2_?cm))?"
            r"(_in)?(_([cm]m|(centi|milli)met(er|re)s))?",
        ),
        {
            "mm": Coding("millimetres", partial(_size, unit="mm")),
            "cm": Coding("centimetres", partial(_size, unit="cm")),
            "pt": Coding("pT classes", _pt),
            "over-2cm": OVER_2_CM_CODING,
        },
        _size_coding,
        meanings=PT_MEANINGS,
    ),
    Field(
        "node_group",
        (
            PATHOLOGICAL + r"(nodes_pathologic_)?p?_?n(_(stage|class|category))?",
            rf"({NODES}|nodal)_?(group|stage)",
            rf"({NODES}|nodal|n)_?(status|involvement)",
        ),
        NODE_CODINGS,
        _node_coding,
        meanings=NODE_MEANINGS,
    ),
    Field(
        "positive_nodes",
        (
            rf"((n|no|num(ber)?)_(of_)?)?(pos(itive)?|involved|metastatic)_?{NODES}(_(n|count|number))?",
            rf"((n|no|num(ber)?)_(of_)?)?{NODES}_?(examined_)?(pos(itive)?|involved)(_by)?(_he)?(_(n|count|number))?",
            rf"((n|no|num(ber)?)_(of_)?)?{NODES}(_examined(_[a-z]+)?)?(_(count|number))?",  # the zeros tell which
        ),
        NODE_CODINGS,
        _node_coding,
        meanings=NODE_MEANINGS,
    ),
    Field(
        "grade",
        (r"(neoplasm_|tumou?r_)?(hist(olog(ic(al)?|y))?_|nottingham_|sbr_|elston_)?grade|nhg|sbr",),
        {"": Coding("", _grade)},
    ),
    _treatment("endocrine", "endocrine|hormon(e|al)?"),
    _treatment("chemo", "chemo"),
    PCR,
)
