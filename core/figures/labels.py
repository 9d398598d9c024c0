"""Names that fit beside an axis, and labels that do not overlap."""

from collections.abc import Iterable, Sequence
from os.path import commonprefix
from textwrap import wrap
from typing import Any

import numpy as np
from markupsafe import Markup

BARE_AXIS: dict[str, Any] = {"showline": False, "ticks": "", "ticklabelstandoff": 4, "fixedrange": True}
LONGEST_NAME, MOST_WRAPPED = 24, 6
WIDE, NARROW = 0.7, 0.52  # capitals and other letters of Arial, as shares of the size: a little above their means
AROUND_NAMES, TITLE_ROOM = 16, 20  # pixels
LABEL_ROOM = (0.11, 0.05)  # as shares of the axes


def shortened(name: str, longest: int = LONGEST_NAME, among: Iterable[str] = ()) -> str:
    """A long name loses its middle: classes often differ only at one end.

    If it would then read as another of `among`, it loses the start that they share, as in "…Lobular Carcinoma".
    """
    if len(name) <= longest:
        return name
    start, end = name[: longest - 9], name[-8:]
    alike = {name, *(other for other in among if other.startswith(start) and other.endswith(end))}
    if len(alike) == 1:
        return f"{start}…{end}"
    shared = commonprefix(list(alike))  # noqa: RUF071 (these are not paths)
    first_kept = shared.rfind(" ") + 1 or len(shared)
    return "…" + shortened(name[first_kept:], longest, [each[first_kept:] for each in alike]).removeprefix("…")


def short_ticks(names: Iterable[object], longest: int) -> dict[str, Any]:
    """Settings for an axis of categories that shorten their names. Empty if none is long."""
    whole = list(map(str, names))
    short = [shortened(name, longest, whole) for name in whole]
    return {} if short == whole else {"tickvals": whole, "ticktext": short}


def column_heads(names: Sequence[str], sizes: Sequence[int] = ()) -> dict[str, Any]:
    """Axis settings that name the columns at 0, 1, 2...: wrapped if they are few, slanted if many."""
    few = len(names) <= MOST_WRAPPED
    text = [_wrapped(shortened(name, 40, names)) if few else shortened(name, among=names) for name in names]
    if sizes:
        counted = Markup("{}<br>n = {:,}" if few else "{}, n = {:,}")
        text = [counted.format(name, size) for name, size in zip(text, sizes, strict=True)]
    return {
        "tickvals": list(range(len(names))), "ticktext": text, "tickangle": 0 if few else -40,
        "ticklabeloverflow": "allow", **BARE_AXIS,
    }  # fmt: skip


def row_heads(names: Sequence[str]) -> dict[str, Any]:
    """Axis settings that name the rows at 0, 1, 2..., from the top down."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(names),
        "range": [len(names) - 0.5, -0.5],
        **BARE_AXIS,
    }


def _wrapped(name: str) -> Markup:
    """Short lines, which stretch a little to keep a word whole."""
    longest_word = max(map(len, name.split()), default=0)
    return Markup("<br>").join(wrap(name, min(max(longest_word, 12), 16)))


def apart(places: np.ndarray, candidates: np.ndarray, most: int, width: float = 0) -> list[int]:
    """The first candidates (rows of `places`, x and y as shares of the axes) that leave each other room for a label.

    `width` is the share that a label takes, if it is longer than a gene's symbol.
    """
    chosen: list[int] = []
    room = max(LABEL_ROOM[0], width), LABEL_ROOM[1]
    for row in candidates:
        if len(chosen) < most and (np.abs(places[chosen] - places[row]) > room).any(axis=1).all():
            chosen.append(row)
    return chosen


def room_for(names: Iterable[object], size: float = 11.5) -> int:
    """The pixels of a margin that holds these names. Plotly draws a figure twice if it has to widen a margin."""
    widths = (sum(WIDE if letter.isupper() else NARROW for letter in str(name)) for name in names)
    return round(size * max(widths, default=0)) + AROUND_NAMES
