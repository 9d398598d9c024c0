# ruff: noqa: F401
from subtype_explorer.figures.pairs import MOST_WRITTEN, SHADES, pair_grid, triangle
