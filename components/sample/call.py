"""The subtype, in plain words: one headline, and what each scheme calls the tumour."""

from dataclasses import dataclass
from datetime import date
from functools import cache

from ...core.analysis.samples.reviews import SUSPECT, holds
from ...core.export.provenance import RELATIVE
from ...core.figures.base import COLOURS
from ...core.findings import Severity
from ...core.methods.catalogue import columns_in
from ...core.methods.method import Column, Role
from ...core.methods.pam50 import CLOSE_CALL
from ...core.resources import VERSION
from ...core.views.wording import sentences
from ...core.vocabulary.schemes import BASAL, FAMILIES, HER2, LUMINAL, NORMAL, display_name
from ..panel import Drawing
from .tumour import Tumour, render, tumour_panel

CLEAR_CALL = 0.9
NAMES = {
    "LumA": "Luminal A",
    "LumB": "Luminal B",
    "Her2": "HER2-enriched",
    "Basal": "Basal-like",
    "Normal": "Normal-like",
}
# Findings in a clinician's words, by their codes. Any other is shown in its own, which {} also stands for.
WARNINGS = {
    "not-breast": "This sample does not look like breast tissue, so it has no results. Check its origin and its file.",
    "too-little-tumour": "This sample is mostly or wholly normal breast: it holds too little tumour for a subtype.",
    "normal-tissue": "This sample resembles normal breast. It may hold little tumour, so every result is in doubt.",
    "atypical": "This sample is atypical for breast. The results hold only if it is a breast tumour.",
    "outlier": "This sample stands far from the others of its study. Its RNA may be of low quality.",
    "duplicate": "{}. They may have been mixed up.",
}
BCC_IN_FULL = "BCC is the Breast Cancer Classifier."
NOT_BY_IHC = (
    "The HER2-low RNA subtype is not the HER2-low of pathology (IHC 1+, or 2+ without amplification), and does not "
    "give the tumour's HER2 status."
)
IN_A_CONFIDENT_HEADLINE = ("schemes-differ", "near-normal")
CLINICAL = {
    "age": "Age {:.0f}",
    "size_mm": "{:g} mm",
    "pt": "p{}",
    "positive_nodes": "Positive nodes: {:.0f}",
    "stage": "Stage {}",
    "clinical_stage": "Clinical stage {}",
    "post_treatment_stage": "Stage {} after treatment",
    "site": "Site: {}",
    "timepoint": "Taken: {}",
}


@dataclass(frozen=True)
class Call:
    """What one scheme says. `chances` has each subtype's probability, if the scheme gives any."""

    key: str
    scheme: str
    subtype: str
    chances: dict[str, float]
    doubted: bool = False

    @property
    def name(self) -> str:
        return name_of(display_name(self.key, self.subtype))

    @property
    def rival(self) -> str | None:
        """The runner-up of a close call."""
        others = [subtype for subtype in self.chances if subtype != self.subtype]
        return max(others, key=self.chances.__getitem__) if self.chances.get(self.subtype, 1) < CLOSE_CALL else None

    @property
    def detail(self) -> str:
        if self.doubted or not self.chances:
            return "in doubt" * self.doubted
        rival = self.rival and f", or {name_of(display_name(self.key, self.rival))} {percent(self.chances[self.rival])}"
        return f"{percent(self.chances[self.subtype])}{rival or ''}"

    @property
    def is_a_or_b(self) -> bool:
        """Whether it names the Luminal A or B of the clinic. BCC's classes of those names are parted elsewhere."""
        return self.key != "bcc" and FAMILIES[self.subtype] == LUMINAL

    def chance_of(self, family: str) -> float:
        return sum(chance for subtype, chance in self.chances.items() if FAMILIES[subtype] == family)


@dataclass(frozen=True)
class Headline:
    text: str
    meaning: str = ""
    certainty: str = ""
    doubtful: bool = False


def name_of(subtype: str) -> str:
    return NAMES.get(subtype, subtype)


def percent(probability: float) -> str:
    """No model is sure enough for 100% or 0%."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


@cache
def _schemes() -> list[tuple[Column, dict[str, str]]]:
    """Each with the columns of its subtypes' probabilities."""
    return [
        (column, {each: f"{column.name}_p_{each.lower().replace('-', '_')}" for each in column.levels})
        for column in columns_in(Role.SCHEME)
    ]


def calls_of(tumour: Tumour) -> list[Call]:
    """The cohort's scheme first. A call without probabilities counts only where there is no other, or it was chosen."""
    if tumour.has(Severity.REFUSED):  # a published classifier answers even then
        return []
    calls = []
    for column, keys in _schemes():
        if subtype := tumour.get(column.name):
            given = {each: chance for each, key in keys.items() if (chance := tumour.get(key)) is not None}
            calls.append(Call(column.name, column.label, subtype, given, tumour.is_doubted(column.name)))
    calls = [call for call in calls if call.chances or call.key == tumour.scene.scheme] or calls
    return sorted(calls, key=lambda call: call.key != tumour.scene.scheme)


def headline_of(tumour: Tumour, calls: list[Call]) -> Headline:
    """The one thing that holds under every scheme, and how sure it is."""
    if not calls:
        return Headline("No subtype", "" if tumour.has(Severity.REFUSED) else "See Quality and notes.")
    if calls[0].doubted:
        nearest = " or ".join(dict.fromkeys(FAMILIES[call.subtype] for call in calls))
        return Headline("Subtype in doubt", f"The nearest pattern is {nearest}. Do not rely on it.", "In doubt", True)
    sound = [call for call in calls if not call.doubted]
    headline = _with_certainty(tumour, sound, _pattern(tumour, sound))
    if sound != calls:
        meaning = f"This rests on {sound[0].scheme} alone, since the other call is in doubt."
        headline = Headline(headline.text, meaning, headline.certainty if headline.doubtful else "Read with care", True)
    if tumour.has(*SUSPECT):  # which adds to any doubt about the call
        doubt = f"{headline.certainty}. " * headline.doubtful
        return Headline(headline.text, doubt + headline.meaning, "Check the sample first", True)
    if tumour.unreliable and not headline.doubtful:  # the probabilities take a sound measurement for granted
        return Headline(headline.text, headline.meaning, "Read with care", True)
    return headline


def _with_certainty(tumour: Tumour, calls: list[Call], headline: Headline) -> Headline:
    if headline.certainty:
        return headline
    sure = [call.chance_of(FAMILIES[call.subtype]) for call in calls if call.chances]
    if not sure or tumour.has(RELATIVE):
        meaning = f"{headline.meaning} These data allow only a call against the other tumours of the study."
        return Headline(headline.text, meaning, "A relative call", True)
    answer = luminal_answer(calls)
    if min(sure) < CLOSE_CALL:
        text = _nearer(tumour, answer) if answer and answer.rival in ("LumA", "LumB") else headline.text
        return Headline(text, f"{headline.meaning} Another subtype is nearly as likely.", "A close call", True)
    headline = Headline(headline.text, headline.meaning, "A clear call" if min(sure) >= CLEAR_CALL else "A likely call")
    return _a_or_b(tumour, headline, answer, min(sure)) if answer and answer.chances else headline


def luminal_answer(calls: list[Call]) -> Call | None:
    """The one call that says A or B, of a tumour that is luminal under every scheme."""
    answers = [call for call in calls if call.is_a_or_b and all(FAMILIES[each.subtype] == LUMINAL for each in calls)]
    return max(answers, key=lambda call: bool(call.chances), default=None)


def _a_or_b(tumour: Tumour, headline: Headline, answer: Call, luminal: float) -> Headline:
    """A tumour can be surely luminal and yet lie on the line between A and B. The lesser certainty counts."""
    chance = answer.chances[answer.subtype]
    if chance >= CLEAR_CALL:
        return headline
    own, other = "AB" if answer.subtype == "LumA" else "BA"
    known = f"It is {'clearly' if luminal >= CLEAR_CALL else 'probably'} luminal."
    if chance >= CLOSE_CALL:
        meaning = f"{known} {own} is more likely than {other}, but that is not certain."
        return Headline(headline.text, meaning, "A likely call")
    meaning = f"{known} Whether it is A or B is not clear: it lies near the line."
    return Headline(_nearer(tumour, answer), meaning, "A close call", True)


def _nearer(tumour: Tumour, answer: Call) -> str:
    return f"Luminal, nearer {'A than B' if answer.subtype == 'LumA' else 'B than A'}{_proliferation(tumour)}"


def _pattern(tumour: Tumour, calls: list[Call]) -> Headline:
    subtypes = {call.subtype for call in calls}
    families = list(dict.fromkeys(FAMILIES[call.subtype] for call in calls))
    if subtypes == {"Normal"}:
        return Headline(NORMAL, "Close to normal breast, often because the sample holds little tumour.")
    name = answer.name if (answer := luminal_answer(calls)) else LUMINAL
    luminal = Headline(name + _proliferation(tumour), "Hormone-receptor genes are active.")
    if families == [LUMINAL]:
        return luminal
    if set(families) == {LUMINAL, NORMAL}:
        meaning = "It is also close to normal breast, so the sample may hold little tumour."
        return Headline(luminal.text, meaning, "Read with care", True)
    if families == [BASAL]:
        return Headline(BASAL, "Hormone-receptor genes are quiet, and basal and proliferation genes are active.")
    if subtypes == {"Her2"}:
        return Headline(HER2, "The pattern typical of HER2-driven tumours. It is not a HER2 test.")
    amplified = "ERBB2 and its neighbours are very active, as with HER2 amplification. It is not a HER2 test."
    if families == [HER2] and "HER2-high" in subtypes:
        return Headline("HER2-enriched, with high ERBB2", amplified)
    if families == [HER2]:
        meaning = "Hormone-receptor genes are quiet, but the pattern is not basal. It is not a HER2 test."
        return Headline("HER2-enriched pattern, without high ERBB2", meaning)
    if "HER2-high" in subtypes and subtypes - {"HER2-high"} <= {"LumA", "LumB"}:
        return Headline("Luminal, with high ERBB2", f"Hormone-receptor genes are active. {amplified}")
    return Headline(f"Between {' and '.join(families)}", "Do not rely on either alone.", "The schemes differ", True)


def _proliferation(tumour: Tumour) -> str:
    """By the third of the reference tumours in which the measured score lies."""
    if tumour.get("proliferation") is None:
        return ""
    return f", with {('low', 'intermediate', 'high')[int(3 * tumour.get('proliferation_rank') / 100)]} proliferation"


def _row(call: Call, calls: list[Call]) -> tuple[str, str, str]:
    """Beside an answer to "A or B", BCC gives only the family, so that the page has no second answer."""
    if call.key == "bcc" and call.chances and luminal_answer(calls):
        detail = call.detail if call.doubted else percent(call.chance_of(LUMINAL))
        return call.scheme, LUMINAL, f"{detail} (its class {call.name})"
    return call.scheme, call.name, call.detail


def _explanations(tumour: Tumour, calls: list[Call]) -> list[str]:
    """What a reader would otherwise take wrongly."""
    found, answer = [], luminal_answer(calls)
    if answer and any(call.key == "bcc" and call.subtype != answer.subtype for call in calls):
        found.append(
            "Luminal A and B here are PAM50's, as in most studies. BCC draws its own line at a lower proliferation, "
            "so its classes do not answer that question."
        )
    if any("HER2-low" in (call.subtype, call.rival) for call in calls):
        found.append(NOT_BY_IHC)
    if calls and tumour.has("normal-removed"):
        found.append(
            f"About {tumour.get('normal_share'):.0%} of the RNA comes from normal breast. The subtype, markers and "
            "risk score describe the tumour with that part removed; single genes are as measured."
        )
    return found


def warnings_of(tumour: Tumour) -> list[str]:
    """Without those that the headline gives."""
    said = () if tumour.has(Severity.DOUBT, *SUSPECT) else IN_A_CONFIDENT_HEADLINE
    return [WARNINGS.get(code, "{}.").format(text) for code, text in tumour.warnings if code not in said]


def draw(tumour: Tumour) -> Drawing:
    scene, calls = tumour.scene, calls_of(tumour)
    headline = headline_of(tumour, calls)
    leading = luminal_answer(calls) or next(iter(calls), None)
    clinical = [text.format(value) for key, text in CLINICAL.items() if (value := tumour.get(key)) is not None]
    html = render(
        "call",
        tumour=tumour,
        clinical=clinical if tumour.get("is_primary") else ["Metastasis or recurrence", *clinical],
        warnings=warnings_of(tumour),
        headline=headline,
        shade=COLOURS[display_name(leading.key, leading.subtype)] if leading and not headline.doubtful else "",
        calls=[_row(call, calls) for call in calls],
        explanations=_explanations(tumour, calls),
        stamp=f"{date.today():%d %b %Y} · Subtype Explorer {VERSION}, models {scene.dataset.models_version}"
        * scene.live,
        held=scene.live and tumour.id in holds(scene.dataset),
    )
    table = tumour.table(*(call.key + part for call in calls for part in ("", "_confidence", "_runner_up")))
    caption = "A percentage is how surely the RNA fits that subtype. It says nothing about outcome."
    caption *= any(call.chances and not call.doubted for call in calls)
    caption = sentences(caption, BCC_IN_FULL * any(call.key == "bcc" for call in calls))
    return Drawing(caption, 1, table.assign(headline=headline.text, certainty=headline.certainty), html=html)


CALL = tumour_panel("call", "Molecular subtype", draw, width=12)
