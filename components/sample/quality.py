"""The tumour's quality marks and flags."""

from components.panel import Drawing, Panel
from components.sample.tumour import chosen_tumour, render
from core.methods.catalogue import methods
from core.methods.quality import PASSED
from core.scene import Scene

ON_THE_PAGE = {"tissue", "quality", "pam50", "bcc", "ror", "rna_er", "rna_ki67", "rna_grade", "erbb2_band", "p_luma"}


def draw(scene: Scene) -> Drawing:
    """Leaves out the flags that open with the name of a method whose results are not on the page."""
    tumour = chosen_tumour(scene)
    absent = tuple(method.name for method in methods() if not ON_THE_PAGE & {column.name for column in method.columns})
    flags = [flag for flag in (tumour.get("flags") or "").split("; ") if flag and not flag.startswith(absent)]
    html = render("quality", passed=tumour.get("quality") == PASSED, flags=flags)
    return Drawing("", 1, tumour.table("tissue", "quality", "flags"), html=html)


QUALITY = Panel("sample-quality", "Quality and notes", draw, width=12)
