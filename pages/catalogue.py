"""The pages of an analysed cohort, in the order of the menu."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from components.panel import Page

KEYS = ("explore", "agreement", "survival", "her2", "admixture", "risk", "portraits", "discover", "sample")


@cache
def pages() -> dict[str, Page]:
    return {key: import_module(f"pages.{key}").PAGE for key in KEYS if find_spec(f"pages.{key}")}
