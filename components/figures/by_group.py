# ruff: noqa: F401
from subtype_explorer.figures.by_group import HEAD, ROW, by_group
