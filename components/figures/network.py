# ruff: noqa: F401
from subtype_explorer.figures.network import HEIGHT, LETTER, NEGATIVE, POSITIVE, REACH, network
