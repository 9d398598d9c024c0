"""Names that fit beside an axis, and labels that do not overlap."""

import numpy as np

LONGEST_NAME = 24
LABEL_ROOM = (0.11, 0.05)  # as shares of the axes


def shortened(name: str, longest: int = LONGEST_NAME) -> str:
    """A long name loses its middle: classes often differ only at one end."""
    return name if len(name) <= longest else f"{name[: longest - 9]}…{name[-8:]}"


def apart(places: np.ndarray, candidates: np.ndarray, most: int) -> list[int]:
    """The first candidates (rows of `places`, x and y as shares of the axes) that leave each other room for a label."""
    chosen: list[int] = []
    for row in candidates:
        if len(chosen) < most and (np.abs(places[chosen] - places[row]) > LABEL_ROOM).any(axis=1).all():
            chosen.append(row)
    return chosen
