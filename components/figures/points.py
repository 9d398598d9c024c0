# ruff: noqa: F401
from subtype_explorer.components.linked import boxes, coloured_points, sample_points, scatter
