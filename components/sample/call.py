"""The subtype, in plain words."""

from dataclasses import dataclass

from subtype_explorer.components.panel import Drawing, Panel
from subtype_explorer.components.sample.tumour import Tumour, chosen_tumour, render
from subtype_explorer.figures.base import COLOURS
from subtype_explorer.methods.method import NOT_BREAST
from subtype_explorer.methods.pam50 import CLOSE_CALL
from subtype_explorer.methods.quality import DUPLICATE, OUTLIER, POOR
from subtype_explorer.methods.tissue import ATYPICAL, NORMAL
from subtype_explorer.scene import Scene

CLEAR_CALL = 0.9
BCC_DOUBT = "BCC's {} is in doubt"  # how the flag of a luminal call without ESR1 begins
NAMES = {
    "LumA": "Luminal A",
    "LumB": "Luminal B",
    "Her2": "HER2-enriched",
    "Basal": "Basal-like",
    "Normal": "Normal-like",
    "HER2-low": "HER2-low RNA subtype",  # never bare: in the clinic, HER2-low is a class of IHC
}
MEANINGS = {
    "LumA": "Hormone-receptor genes are active and proliferation is low.",
    "LumB": "Hormone-receptor genes are active and proliferation is raised.",
    "Her2": "The pattern typical of HER2-driven tumours. It is not a HER2 test.",
    "Basal": "Hormone-receptor genes are quiet, and basal and proliferation genes are active.",
    "Normal": "Close to normal breast, often because the sample holds little tumour.",
    "HER2-high": "ERBB2 and its neighbouring genes are very active, as with HER2 amplification.",
    "HER2-low": "Hormone-receptor genes are quiet, but the pattern is neither basal nor HER2-high.",
}
BCC_MEANINGS = MEANINGS | {"LumB": "Hormone-receptor genes are active and proliferation is moderate or high."}
SCHEMES = {"pam50": "PAM50 intrinsic subtype", "bcc": "Breast Cancer Classifier (BCC), a newer scheme"}
WARNINGS = {
    NOT_BREAST: "This sample does not look like breast tissue, so it has no results. Check its origin and its file.",
    NORMAL: "This sample resembles normal breast. It may hold little tumour, so every result is in doubt.",
    ATYPICAL: "This sample is atypical for breast. The results hold only if it is a breast tumour.",
    POOR: "This sample correlates poorly with the others of its study. Its RNA may be of low quality.",
    OUTLIER: "This sample stands far from the others of its study. Its RNA may be of low quality.",
    DUPLICATE: "This sample has the same values as another of its study. They may have been mixed up.",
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
    doubtful: bool = False


def name_of(subtype: str) -> str:
    return NAMES.get(subtype, subtype)


def percent(probability: float) -> str:
    """No model is sure enough for 100% or 0%."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def call_of(tumour: Tumour, key: str) -> Call:
    subtype, confidence, second = (tumour.get(key + part) for part in ("", "_confidence", "_runner_up"))
    if subtype is None:
        return _no_call(tumour, key)
    scheme, name, shade = SCHEMES[key], name_of(subtype), COLOURS[subtype]
    meaning = (BCC_MEANINGS if key == "bcc" else MEANINGS)[subtype]
    if tumour.in_doubt or (key == "bcc" and BCC_DOUBT.format(subtype) in (tumour.get("flags") or "")):
        return Call(
            scheme, name, shade, "In doubt", "It is only the nearest subtype: see the notes below.", doubtful=True
        )
    rival = f"{name_of(second)}, {percent(tumour.get(f'{key}_p_' + second.lower().replace('-', '_')))}"
    if confidence < CLOSE_CALL:
        detail = f"Confidence: {name}, {percent(confidence)}; {rival}."
        meaning = f"The tumour lies between the two; {name} is the nearer. Do not rely on either alone."
        return Call(scheme, f"{name} or {name_of(second)}", shade, "A close call", detail, meaning, doubtful=True)
    certainty = "A clear call" if confidence >= CLEAR_CALL else "A likely call"
    return Call(scheme, name, shade, certainty, f"Confidence {percent(confidence)}. Runner-up: {rival}.", meaning)


def _no_call(tumour: Tumour, key: str) -> Call:
    if key == "pam50" and (subtype := tumour.get("pam50_cohort")):
        detail = "These data allow only a call against the other tumours of the study, without a measure of confidence."
        return Call(
            SCHEMES[key], name_of(subtype), COLOURS[subtype], "A relative call", detail, MEANINGS[subtype], True
        )
    return Call(SCHEMES[key], "No call", meaning="The notes below say why.")


def _explanations(tumour: Tumour) -> list[str]:
    """What a reader would otherwise take wrongly from the two calls."""
    pam50, bcc, found = tumour.get("pam50"), tumour.get("bcc"), []
    if (pam50, bcc) == ("LumA", "LumB"):
        found.append(
            "This pair of calls is common, and no contradiction: BCC's Luminal B is much broader, and takes in many of "
            "PAM50's Luminal A tumours. The Luminal A and B of most studies are PAM50's."
        )
    elif pam50 and bcc and bcc not in {"Her2": ("HER2-high", "HER2-low")}.get(pam50, (pam50,)):
        found.append("The two schemes draw their lines in different places, and they differ on this tumour.")
    if bcc == "HER2-low" or (tumour.get("bcc_runner_up") == "HER2-low" and tumour.get("bcc_confidence") < CLOSE_CALL):
        found.append(
            "The HER2-low RNA subtype is not the HER2-low of pathology (IHC 1+, or 2+ without amplification), and "
            "does not give the tumour's HER2 status."
        )
    return found


def draw(scene: Scene) -> Drawing:
    tumour = chosen_tumour(scene)
    clinical = [text.format(value) for key, text in CLINICAL.items() if (value := tumour.get(key)) is not None]
    calls = [call_of(tumour, key) for key in SCHEMES]
    table = tumour.table(*(key + part for key in SCHEMES for part in ("", "_confidence", "_runner_up")))
    warnings = [WARNINGS[mark] for mark in map(tumour.get, ("tissue", "quality")) if mark in WARNINGS]
    html = render("calls", tumour.id, clinical, warnings, calls, _explanations(tumour))
    caption = "Confidence is how surely the tumour's RNA fits the subtype. It says nothing about outcome."
    return Drawing(caption if tumour.get("pam50") and not tumour.in_doubt else "", 1, table, html=html)


CALL = Panel("sample-call", "Molecular subtype", draw, width=12)
