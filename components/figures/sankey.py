# ruff: noqa: F401
from subtype_explorer.components.linked import sankey
from subtype_explorer.figures.sankey import ALONG, BAR, EASED, GAPS
