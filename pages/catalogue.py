"""The pages of an analysed cohort, in the order of the menu."""

from subtype_explorer.pages import discover, explore, genes, outcomes, sample, subtypes
from subtype_explorer.store.entry import Entry

MODULES = (explore, subtypes, outcomes, genes, discover, sample)
PAGES = {module.PAGE.key: module.PAGE for module in MODULES}


def first_page(entry: Entry) -> str:
    """The address at which a cohort's results open."""
    return f"/cohort/{entry.id}/{'sample' if entry.samples == 1 else 'explore'}"
