"""The tumour's quality marks and flags."""

from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.components.sample.tumour import chosen_tumour, render
from subtype_explorer.findings import of_samples
from subtype_explorer.methods.catalogue import DECLARED
from subtype_explorer.methods.quality import FEWEST_SAMPLES, PASSED, UNCHECKED
from subtype_explorer.methods.tissue import TUMOUR
from subtype_explorer.scene import Scene

MARKS = {
    TUMOUR: "The RNA is consistent with a breast tumour",
    PASSED: "It passed the quality checks against the other samples of its study",
    UNCHECKED: f"RNA quality was not checked: that takes a study of {FEWEST_SAMPLES} samples or more",
}


def draw(scene: Scene) -> Drawing:
    """Leaves out the findings of methods whose results are not on the page."""
    tumour = chosen_tumour(scene)
    findings = of_samples(scene.dataset.findings, [tumour.id])
    absent = [method.key for method in DECLARED if not method.for_clinician]
    flags = findings.loc[~findings["method"].isin(absent), "text"].tolist()
    marks = [MARKS[mark] for mark in map(tumour.get, ("tissue", "quality")) if mark in MARKS]
    html = render("quality", marks + flags)
    return Drawing("", 1, tumour.table("tissue", "quality", "flags"), html=html)


QUALITY = Panel("sample-quality", "Quality and notes", draw, width=12)
