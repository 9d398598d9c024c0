"""The pages of an analysed cohort, in the order of the menu."""

from pages import admixture, agreement, discover, explore, her2, portraits, risk, sample, survival

MODULES = (explore, agreement, survival, her2, admixture, risk, portraits, discover, sample)
PAGES = {module.PAGE.key: module.PAGE for module in MODULES}
