"""Predicted against reported markers, and ERBB2 against its cut-offs."""

from typing import Any

import pandas as pd

from ...core.errors import Unavailable
from ...core.methods.cutoffs import BANDS, ERBB2_HIGH, ERBB2_MEDIUM
from ..panel import Drawing
from .call import percent
from .scale import Scale
from .tumour import Tumour, render, tumour_panel

MARKERS = {"er": "ER", "pr": "PR", "her2": "HER2", "ki67": "Ki67", "grade": "Grade"}
HER2_TESTS = {"her2_ihc": "IHC", "her2_ish": "ISH"}
AGREE, DISAGREE, UNSETTLED = "Agree", "Disagree", "Not settled"
ERBB2_SPAN = (2, 14)


def marker_row(tumour: Tumour, marker: str) -> dict[str, Any]:
    pathology, rna = tumour.get(marker), tumour.get(f"rna_{marker}")
    tests = [f"{name} {tumour.get(key).lower()}" for key, name in HER2_TESTS.items() if tumour.get(key)]
    if rna is None or pathology is None:
        verdict = ""
    else:
        verdict = UNSETTLED if pathology == "Equivocal" else AGREE if pathology == rna else DISAGREE
    return {
        "marker": MARKERS[marker],
        "pathology": ", ".join(filter(None, [pathology, *(tests if marker == "her2" else ())])),
        "rna": rna or "",
        "confidence": percent(tumour.get(f"rna_{marker}_confidence")) if rna and not tumour.in_doubt else "",
        "verdict": verdict,
    }


def draw_markers(tumour: Tumour) -> Drawing:
    rows = [marker_row(tumour, marker) for marker in MARKERS]
    if not any(row["pathology"] or row["rna"] for row in rows):
        raise Unavailable("There is neither a pathology result nor a prediction for this sample.")
    caption = "RNA does not replace pathology. The percentage is how often pathology agrees with such a prediction."
    return Drawing(caption, 1, pd.DataFrame(rows), html=render("markers", rows=rows))


def draw_erbb2(tumour: Tumour) -> Drawing:
    units = tumour.scene.dataset.as_measured(tumour.id).scale
    if not units.is_tpm:
        raise Unavailable("The ERBB2 cut-offs hold only for RNA sequencing of many genes, which these data are not.")
    level, band = tumour.require("erbb2_log2tpm", "ERBB2 level"), tumour.get("erbb2_band")
    scale = Scale(level, ERBB2_SPAN, (ERBB2_MEDIUM, ERBB2_HIGH), BANDS, band)
    caption = (
        "The RNA level of the HER2 gene, against published cut-offs. A band is not an IHC score, and neither Low nor "
        "Medium means HER2-low: most IHC 0 tumours are Medium, and so are many that are HER2-positive."
    )
    html = render("scale", scale, f"{band} band", f"{level:.2f} {units}")
    return Drawing(caption, 1, tumour.table("erbb2_log2tpm", "erbb2_band"), html=html)


RECEPTORS = tumour_panel("receptors", "Pathology and RNA, side by side", draw_markers)
ERBB2 = tumour_panel("erbb2", "ERBB2 (HER2) RNA", draw_erbb2)
