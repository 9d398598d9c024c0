"""Who was counted and what was compared, in words, for a reader who has neither the view bar nor the controls.

The screen, a saved figure, a CSV, a link and the study all draw through `described`, so they say the same.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import unescape
from typing import Any

from ...core.dataset import Outcome
from ...core.errors import Unavailable
from ...core.figures.base import Figure, shows_selection
from ...core.figures.text import as_text
from ...core.views.scene import SELECTION, Scene
from ...core.views.wording import describe, describe_all, selection_in_words, sentences
from ..card import readable
from ..options import GeneList, Menu, Number, Option, Toggle
from ..panel import Drawing, Page, Panel, Section, attempt

# The sentences and last clauses that tell the reader to do what only the live page allows.
_ORDERS = (
    "Click|A click|Drag|Draw a lasso|Lasso|Press|For proportions, press|Choose|Select some|Empty a|"
    "Filter (?:a|to|less)|Run the|Remove one|Add (?:a|an|another)|The CSV"
)
GESTURE = re.compile(rf"(?:^|(?<=\.) )(?:{_ORDERS})\b.*?(?:\.(?= |$)|$)|; (?:a click|click|drag|lasso)\b[^.]*")
HINT = re.compile(r" \([^)]*\btype\b.*\)")  # on how to use a control
UNFILTERED = "The filters do not apply here."
LONGEST_PART, MOST_CHOICES = 48, 4  # five parts fit a file name


def described(scene: Scene, section: Section, panel: Panel) -> Drawing | str:
    """Draw a panel, and complete its words from what it asked of the scene. A string says why it is empty."""
    drawing = attempt(panel, scene)
    if isinstance(drawing, str):
        return drawing
    variables, cuts = set(scene.used.variables), list(scene.used.cuts.values())
    runs = _runs_used(scene)
    run_on = list(dict.fromkeys(describe_all(scene, run.filters) for run in runs if run.filters))
    only = [describe(scene, each) for each in scene.view.filters] if panel.filtered else []
    figure, hidden = _without_hidden(drawing.figure, scene.view.options.get(hidden_key(section, panel)))
    selects = SELECTION in variables or drawing.table.index.name == "sample" or (figure and shows_selection(figure))
    selection = selection_in_words(scene) if selects and panel.filtered else ""

    options = (*panel.options, *section.options)
    compared = drawing.subtitle or choices(options, scene)
    cut_points = [scene.cut_points(groups) for groups in cuts]
    about_run = [f"The analysis was run only on {words}." for words in run_on]
    about_run += [UNFILTERED] if scene.view.filters and not panel.filtered else []
    counted = [_stopped(f"Only {words}") for words in only]
    # The view bar is not printed, and scrolls away on a phone, so a caption names the filters. That of a paper's table
    # does already, and what is said of one sample does not rest on them.
    unsaid = [words for words in counted if words.lower() not in drawing.caption.lower()]
    unsaid = [] if drawing.title or drawing.n == 1 else unsaid
    counted += [f"Including {scene.let_in}"] if panel.filtered and scene.let_in and not section.every_sample else []
    counted += [*about_run, selection, f"Not drawn: {', '.join(hidden)}" if hidden else ""]
    name = (
        scene.dataset.name,
        panel.title,
        drawing.subtitle.partition(". ")[0] or _chosen(options, scene),
        " ".join(f"only {words}" for words in dict.fromkeys([" and ".join(only), *run_on]) if words),
        selection.partition(" (")[0],
    )
    return replace(
        drawing,
        figure=figure,
        notes=list(dict.fromkeys([*drawing.notes, *(run.outdated for run in runs if run.outdated)])),
        caption=_completed(drawing.caption, [*cut_points, *about_run, *unsaid]),
        subtitle=_completed(_stopped(compared), cut_points),
        counted=sentences(*map(_stopped, counted)),
        file="_".join(filter(None, map(_slug, name))),
    )


def subtitle_of(drawing: Drawing) -> str:
    """What stands under a saved figure's title."""
    return sentences(f"n = {drawing.n:,}.", drawing.subtitle, drawing.counted)


def footnote_of(drawing: Drawing) -> str:
    """The legend, and whatever it leaves unsaid of who was counted."""
    return _completed(legend_of(drawing), [] if drawing.title else re.split(r"(?<=\.) (?=[A-Z])", drawing.counted))


def legend_of(drawing: Drawing) -> str:
    """How to read it, its headline values and its notes."""
    facts = [f"{fact.label}: {fact.value}." for fact in drawing.facts]
    return sentences(without_gestures(drawing.caption).strip(), *facts, *drawing.notes)


def hidden_key(section: Section, panel: Panel) -> str:
    """The option in which assets/panels.js keeps the classes that a click on the legend has hidden."""
    return f"hidden:{section.key}/{panel.key}"


def title_of(page: Page, section: Section) -> str:
    return page.title if len(page.parts) == 1 else f"{page.title}: {section.title}"


def without_gestures(text: str) -> str:
    return GESTURE.sub("", text).strip()


def scope(scene: Scene) -> list[str]:
    """Which samples are shown, and which of them are selected."""
    shown = len(scene.table)
    parts = [f"{shown:,} sample{'s' * (shown != 1)}", *(describe(scene, each) for each in scene.view.filters)]
    parts += [f"Left out: {scene.left_out}"] if scene.left_out else []
    parts += [f"Including {scene.let_in}"] if scene.let_in else []
    return list(filter(None, [*parts, selection_in_words(scene)]))


def choices(options: Sequence[Option], scene: Scene) -> str:
    """How these controls are set."""
    return " · ".join(dict.fromkeys(filter(None, (_choice(each, scene) for each in options if each.when(scene)))))


def value_of(option: Option, scene: Scene) -> Any:
    """None where there is nothing to choose."""
    try:
        return option.value(scene)
    except Unavailable:
        return None


def _runs_used(scene: Scene) -> list[Outcome]:
    """Those that have been read, whole or by one of their columns."""
    used, outcomes = scene.used, scene.dataset.outcomes
    return [run for key, run in outcomes.items() if key in used.runs or used.variables.keys() & set(run.columns)]


def _without_hidden(figure: Figure | None, names: object) -> tuple[Figure | None, list[str]]:
    """The figure with the traces of these names in the legend only, and their names as plain text."""
    if figure is None or not isinstance(names, list):
        return figure, []
    hides = [as_text(trace.get("name", "")) in names for trace in figure["data"]]
    traces = [
        each | {"visible": "legendonly"} if hide else each for each, hide in zip(figure["data"], hides, strict=True)
    ]
    hidden = [as_text(each["name"]) for each, hide in zip(traces, hides, strict=True) if hide]
    return figure | {"data": traces}, [unescape(name.replace("<br>", " ")) for name in dict.fromkeys(hidden)]


def _completed(text: str, more: Sequence[str]) -> str:
    return sentences(text, *(sentence for sentence in more if sentence not in text))


def _stopped(text: str) -> str:
    return text and f"{text.removesuffix('.')}."


def _slug(text: str) -> str:
    signs_in_words = re.sub(r"(?<=\w)-(?=[/,\s]|$)", "neg", text.replace("+", "pos"))  # HR+/HER2- is not HR-/HER2+
    return re.sub(r"[^\w.]+", "-", signs_in_words.lower())[:LONGEST_PART].strip("-.")


def _chosen(options: Sequence[Option], scene: Scene) -> str:
    menus = (option for option in options if isinstance(option, Menu) and option.when(scene))
    chosen = (menu.in_words(scene) for menu in menus if not menu.multi)
    return " ".join(list(dict.fromkeys(filter(None, chosen)))[:MOST_CHOICES])


def _choice(option: Option, scene: Scene) -> str:
    value, label = value_of(option, scene), HINT.sub("", option.label)
    match option:
        case Toggle():
            return label if value else ""
        case Number() if value is not None:
            return f"{label}: {readable(value)}"
        case GeneList() if value:
            return f"{label}: {', '.join(value)}"
        case Menu() if words := option.in_words(scene):
            return f"{label}: {words}"
    return ""
