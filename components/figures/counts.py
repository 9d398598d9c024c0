# ruff: noqa: F401
from subtype_explorer.components.linked import crosstab, stacked_bars
from subtype_explorer.figures.counts import CELL_SHADES
