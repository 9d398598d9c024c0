"""What a clinical heading says, once it is rid of what its source added and joined to a merged heading above it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..cells import heading_key, is_number, names_ids

# What GEOquery, the GDC and Xena add to a heading
GDC_ENTITY = r"(cases|demographic|diagnoses|follow_ups|pathology_details|samples)"
SOURCE_AFFIX = re.compile(rf"[:.]ch1$|^({GDC_ENTITY}\.)+|\.{GDC_ENTITY}$")
LEGEND = re.compile(r"[(\[]?\s*\b(\d+\s*[=:][^,;]+(?:[,;]\s*\d+\s*[=:][^,;]+?)+)[)\]]?$")  # as in "ER (1=neg, 2=pos)"
CODE_LAST = re.compile(r"(?<=[(\[,;/])\s*([^\W\d][^=(\[,;/]*?)\s*=\s*(\d+)(?=\s*[,;/)\]])")  # "(neg=1, pos=2)"
BEFORE_A_CODE = re.compile(r"(?<![\s,;(\[])[\s/]+(?=\d+\s*=)")  # "1=neg / 2=pos"
MINUS = re.compile(r"(?<=[^\W_]) ?\(?[-−–]\)?$")  # as in "ER-" and "LN (-)", but not "ER +/-"
# Under a merged heading like these, "ER" or "T" is not that of the tumour at diagnosis, or not the pathologist's.
OTHER_OCCASION = re.compile(r".*(post|after|recurr|relaps|metasta|dcis).*|clinical( stag\w+| tnm)? (t|n|tnm)( stage)?")


def key_of(heading: str) -> str:
    name = SOURCE_AFFIX.sub("", LEGEND.sub("", _usual_legend(heading)))
    name = MINUS.sub(" negative", re.sub("[<≤]", " under ", name))  # a key has no signs, and these reverse a yes
    return heading_key(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID$)", " ", name))


def legend_of(heading: str) -> dict[str, str]:
    found = LEGEND.search(_usual_legend(heading).casefold())
    return dict(re.findall(r"(\d+)\s*[=:]\s*([^,;]*[^,;\s])", found[1])) if found else {}


def _usual_legend(heading: str) -> str:
    return BEFORE_A_CODE.sub(", ", CODE_LAST.sub(r"\2=\1", heading)) if "=" in heading else heading


def merged_headings(
    above: Sequence[list[str]], header: list[str], first_rows: list[list[str]]
) -> tuple[list[str], list[str], int]:
    """Join two rows of headings, where a merged cell of the upper one spans several of the lower.

    `above` are the rows above the table's body, its header among them; the lower row may also have been taken for the
    first of the body. Returns the headings, an alias for each, and how many rows of the body were headings.
    """
    width = len(header)
    top = [(row + [""] * width)[:width] for row in above if any(row) and not row[0].startswith(("#", "!"))]
    below = [row for row in first_rows if not row[0] or names_ids(row[0])]
    for upper, lower in reversed(list(pairwise([*top, *below]))):
        if _spans(upper, lower):
            headings, aliases = _joined(upper, lower, keeps_own=lower == header)
            return headings, aliases, int(lower in below)
    return header, [""] * width, 0


def _spans(upper: list[str], lower: list[str]) -> bool:
    """A title fills the first cell alone, and spans nothing."""
    spanned = any(
        upper[place] and not upper[place + 1] and lower[place] and lower[place + 1]
        for place in range(1, len(upper) - 1)
    )
    return spanned and not any(map(is_number, lower))


def _joined(upper: list[str], lower: list[str], keeps_own: bool) -> tuple[list[str], list[str]]:
    headings, aliases, group = [], [], ""
    for over, own in zip(upper, lower, strict=True):
        group = over or (group if own else "")
        both = own if own == group else f"{group} {own}".strip()
        if OTHER_OCCASION.fullmatch(both.casefold()) or not (group and own):
            heading, alias = both, ""
        else:
            heading, alias = (own, both) if keeps_own and lower.count(own) == 1 else (both, own)
        headings.append(heading)
        aliases.append(alias)
    return headings, aliases
