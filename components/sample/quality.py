"""The tumour's quality marks and flags."""

from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.components.sample.tumour import chosen_tumour, render
from subtype_explorer.methods.catalogue import methods
from subtype_explorer.methods.quality import FEWEST_SAMPLES, PASSED, UNCHECKED
from subtype_explorer.methods.tissue import TUMOUR
from subtype_explorer.scene import Scene

ON_THE_PAGE = {"tissue", "quality", "pam50", "bcc", "ror", "rna_er", "rna_ki67", "rna_grade", "erbb2_band", "p_luma"}
MARKS = {
    TUMOUR: "The RNA is consistent with a breast tumour",
    PASSED: "It passed the quality checks against the other samples of its study",
    UNCHECKED: f"RNA quality was not checked: that takes a study of {FEWEST_SAMPLES} samples or more",
}


def draw(scene: Scene) -> Drawing:
    """Leaves out the flags that open with the name of a method whose results are not on the page."""
    tumour = chosen_tumour(scene)
    absent = tuple(method.name for method in methods() if not ON_THE_PAGE & {column.name for column in method.columns})
    flags = [flag for flag in (tumour.get("flags") or "").split("; ") if flag and not flag.startswith(absent)]
    marks = [MARKS[mark] for mark in map(tumour.get, ("tissue", "quality")) if mark in MARKS]
    html = render("quality", marks + flags)
    return Drawing("", 1, tumour.table("tissue", "quality", "flags"), html=html)


QUALITY = Panel("sample-quality", "Quality and notes", draw, width=12)
