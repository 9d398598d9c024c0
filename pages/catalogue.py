"""The pages of an analysed cohort, in the order of the menu."""

from core.store.library import Entry
from pages import admixture, agreement, discover, explore, her2, portraits, risk, sample, survival

MODULES = (explore, agreement, survival, her2, admixture, risk, portraits, discover, sample)
PAGES = {module.PAGE.key: module.PAGE for module in MODULES}


def first_page(entry: Entry) -> str:
    """The address at which a cohort's results open."""
    return f"/cohort/{entry.id}/{'sample' if entry.samples == 1 else 'explore'}"
