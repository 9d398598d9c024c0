"""The subtype, in plain words."""

from dataclasses import dataclass

from components.figures.base import COLOURS
from components.panel import Drawing, Panel
from components.sample.tumour import Tumour, chosen_tumour, render
from core.methods.method import NOT_BREAST
from core.methods.pam50 import CLOSE_CALL
from core.methods.tissue import ATYPICAL, NORMAL
from core.scene import Scene

CLEAR_CALL = 0.9
NAMES = {
    "LumA": "Luminal A",
    "LumB": "Luminal B",
    "Her2": "HER2-enriched",
    "Basal": "Basal-like",
    "Normal": "Normal-like",
}
MEANINGS = {
    "LumA": "Hormone-receptor genes are active and proliferation is low.",
    "LumB": "Hormone-receptor genes are active and proliferation is raised.",
    "Her2": "The pattern typical of HER2-driven tumours. It is not a HER2 test.",
    "Basal": "Hormone-receptor genes are quiet, and basal and proliferation genes are active.",
    "Normal": "Close to normal breast, often because the sample holds little tumour.",
    "HER2-high": "ERBB2 and its neighbouring genes are very active, as with HER2 amplification.",
    "HER2-low": "Low ESR1 with moderate ERBB2. An RNA subtype: not the HER2-low class of IHC.",
}
SCHEMES = {"pam50": "PAM50 intrinsic subtype", "bcc": "BCC subtype, a newer scheme"}
TISSUE_WARNINGS = {
    NORMAL: "This sample resembles normal breast. It may hold little tumour, so every result is in doubt.",
    ATYPICAL: "This sample is atypical for breast. The results hold only if it is a breast tumour.",
}
CLINICAL = {
    "age": "Age {:.0f}",
    "size_mm": "{:g} mm",
    "pt": "p{}",
    "positive_nodes": "Positive nodes: {:.0f}",
    "stage": "Stage {}",
}


@dataclass(frozen=True)
class Call:
    scheme: str
    headline: str
    shade: str = ""
    certainty: str = ""
    detail: str = ""
    meaning: str = ""
    close: bool = False


def name_of(subtype: str) -> str:
    return NAMES.get(subtype, subtype)


def percent(probability: float) -> str:
    """No model is sure enough for 100% or 0%."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def call_of(tumour: Tumour, key: str) -> Call:
    subtype, confidence, second = (tumour.get(key + part) for part in ("", "_confidence", "_runner_up"))
    if subtype is None:
        return _no_call(tumour, key)
    detail = f"Confidence {percent(confidence)}."
    if second and (chance := tumour.get(f"{key}_p_{second.lower().replace('-', '_')}")) is not None:
        detail += f" Runner-up: {name_of(second)}, {percent(chance)}."
    if confidence < CLOSE_CALL:
        meaning = f"The tumour lies between the two; {name_of(subtype)} is the nearer. Do not rely on either alone."
        headline = f"{name_of(subtype)} or {name_of(second)}"
        return Call(SCHEMES[key], headline, COLOURS[subtype], "A close call", detail, meaning, close=True)
    certainty = "A clear call" if confidence >= CLEAR_CALL else "A likely call"
    return Call(SCHEMES[key], name_of(subtype), COLOURS[subtype], certainty, detail, MEANINGS[subtype])


def _no_call(tumour: Tumour, key: str) -> Call:
    if tumour.get("tissue") == NOT_BREAST:
        return Call(SCHEMES[key], "No call", meaning="The sample does not look like breast tissue.")
    if key == "pam50" and (subtype := tumour.get("pam50_cohort")):
        detail = "These data allow only a call against the other tumours of the study. It has no confidence."
        return Call(
            SCHEMES[key], name_of(subtype), COLOURS[subtype], "A relative call", detail, MEANINGS[subtype], True
        )
    return Call(SCHEMES[key], "No call", meaning="The notes below say why.")


def _warnings(tumour: Tumour) -> list[str]:
    """What undermines the whole page belongs at its top."""
    warnings = [TISSUE_WARNINGS[tumour.get("tissue")]] if tumour.get("tissue") in TISSUE_WARNINGS else []
    if tumour.get("quality") not in (None, "Pass") and tumour.get("tissue") != NOT_BREAST:
        warnings.append("This sample did not pass the quality checks: see the notes below.")
    return warnings


def _comparison(tumour: Tumour) -> str:
    pam50, bcc = tumour.get("pam50"), tumour.get("bcc")
    if (pam50, bcc) == ("LumA", "LumB"):
        return "BCC's Luminal B is much broader than PAM50's, so this pair of calls is common."
    if pam50 and bcc and bcc not in {"Her2": ("HER2-high", "HER2-low")}.get(pam50, (pam50,)):
        return "The two schemes draw their lines in different places, and they differ on this tumour."
    return ""


def draw(scene: Scene) -> Drawing:
    tumour = chosen_tumour(scene)
    clinical = [text.format(value) for key, text in CLINICAL.items() if (value := tumour.get(key)) is not None]
    calls = [call_of(tumour, key) for key in SCHEMES]
    table = tumour.table(*(key + part for key in SCHEMES for part in ("", "_confidence", "_runner_up")))
    html = render("calls", sample=tumour.id, clinical=clinical, calls=calls, warnings=_warnings(tumour))
    caption = "Confidence is how surely the tumour's RNA fits the subtype. It says nothing about outcome."
    return Drawing(f"{_comparison(tumour)} {caption}".strip(), 1, table, html=html)


CALL = Panel("sample-call", "Molecular subtype", draw, width=12)
