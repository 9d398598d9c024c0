"""One value on a banded scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Scale:
    """`cuts` part the `span` into the bands `names`, of which the value is in `current`."""

    value: float
    span: tuple[float, float]
    cuts: Sequence[float] = ()
    names: Sequence[str] = ("",)
    current: str | None = None

    def percent(self, value: float) -> float:
        """Where a value lies along the scale; one beyond it lies at its end."""
        low, high = self.span
        return round(100 * min(max((value - low) / (high - low), 0), 1), 1)

    @property
    def ticks(self) -> list[float]:
        return [self.span[0], *self.cuts, self.span[1]]

    @property
    def bands(self) -> list[tuple[str, float]]:
        """Each band's name and width."""
        widths = (self.percent(right) - self.percent(left) for left, right in pairwise(self.ticks))
        return list(zip(self.names, widths, strict=True))
