"""Moved to the library."""

from subtype_explorer.figures.forest import forest, forest_table, ratio_text

__all__ = ["forest", "forest_table", "ratio_text"]
