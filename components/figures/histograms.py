# ruff: noqa: F401
from subtype_explorer.components.linked import histograms
