"""A panel is written once: a Scene in; a figure, its caption and the table behind it out."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from dash import Dash
from dash.development.base_component import Component

from ..core.errors import Unavailable
from ..core.figures.base import Figure as Figure
from ..core.views.scene import Scene
from ..core.views.view import Condition, View
from ..core.views.wording import sentences
from .options import Menu, Option, Variable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fact:
    """A headline value, shown above the figure."""

    label: str
    value: str
    help: str = ""


@dataclass(frozen=True)
class Pick:
    """A button that selects samples."""

    label: str
    conditions: Sequence[Condition]


@dataclass(frozen=True)
class Drawing:
    caption: str  # how to read it
    n: int
    table: pd.DataFrame  # the numbers behind it, for download; a named index is kept
    figure: Figure | None = None
    facts: Sequence[Fact] = ()
    shown: pd.DataFrame | None = None  # a small table to display, without its index
    notes: Sequence[str] = ()  # what the reader must not miss
    picks: Sequence[Pick] = ()
    html: str = ""  # more content; escaped unless it is Markup
    subtitle: str = ""  # what was compared; by default, how the panel's controls are set
    title: str = ""  # of its table in Word, if not the panel's. Its caption then starts with this
    # `sharing.descriptions.described` fills these in and completes `subtitle`. Whatever is saved repeats the three.
    counted: str = ""  # who: the filters, those of any run that it draws on, and the selection if it plays a part
    file: str = ""  # the name of a download, without an ending

    def led_by(self, words: str) -> "Drawing":
        """With these words before its caption and its subtitle."""
        return replace(self, caption=sentences(words, self.caption), subtitle=sentences(words, self.subtitle))


@dataclass(frozen=True)
class Launcher:
    """Runs a background procedure on the filtered samples, with the values of these options by their keys."""

    procedure: str
    label: str
    options: Sequence[Option] = ()
    folded: str = ""  # if set, the options and the button stay behind a button with this title
    resets: Sequence[Option] = ()  # options that go back to their defaults, so that the result is seen


@dataclass(frozen=True)
class Panel:
    key: str  # unique within its section
    title: str
    draw: Callable[[Scene], Drawing]
    options: Sequence[Option] = ()
    width: int = 6  # twelfths of the page
    height: int = 340  # of the figure, in pixels, unless its layout sets one
    launcher: Launcher | None = None
    widget: Callable[[Scene], Component] | None = None  # live controls of its own; left out of reports
    grid: bool = False  # `shown` is per sample, with the id first: the live page makes it sortable and filterable
    when: Callable[[Scene], bool] = lambda scene: True  # while false, the panel is absent
    filtered: bool = True  # false for a panel of the whole cohort or of a finished run: it is drawn without the filters

    def is_present(self, scene: Scene) -> bool:
        try:
            return self.when(scene)
        except Unavailable:  # drawing it will say why
            return True


@dataclass(frozen=True)
class Preset:
    """A button that sets several options at once, so that a general panel shows one particular analysis."""

    label: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Section:
    """The panels that are on screen together. Its `options` are the ones that several of them read."""

    key: str
    title: str
    panels: Sequence[Panel]
    options: Sequence[Option] = ()
    launcher: Launcher | None = None
    introduction: str = ""
    every_sample: bool = False  # normal tissue and the like count too
    needs: Callable[[Scene], object] = lambda scene: None  # raises `Unavailable` if the cohort cannot fill it
    presets: Sequence[Preset] = ()
    folds: Sequence["Section"] = ()  # further analyses, which open one at a time below its panels
    hands_on: Callable[[Scene], Mapping[str, Any]] = lambda scene: {}  # options of other sections, set on leaving it

    def lack(self, scene: Scene) -> str:
        """What the cohort lacks for this section, whatever is filtered or chosen. Empty if nothing."""
        alone = Scene(scene.dataset, View(scheme=scene.scheme))
        reason = scene.dataset.once(("lack", self.key, self.needs, scene.scheme), lambda: self._lack(alone))
        may_borrow = scene.opens_others or scene.from_others  # her other cohorts are opened only if need be
        return self._lack(replace(scene, view=alone.view)) if reason and may_borrow else reason

    def _lack(self, scene: Scene) -> str:
        try:
            self.needs(self.scene(scene))
        except Unavailable as reason:
            return str(reason)
        return ""

    def usable_presets(self, scene: Scene) -> list[Preset]:
        """Those whose every choice this cohort has."""
        options = self.all_options()

        def is_usable(preset: Preset) -> bool:
            chosen = replace(scene, view=scene.view.model_copy(update={"options": dict(preset.options)}))
            menus = (menu for key in preset.options if isinstance(menu := options[key], Menu))
            return all(menu.chosen(chosen) in (wanted := preset.options[menu.key] or [], [wanted]) for menu in menus)

        return list(filter(is_usable, self.presets))

    def scene(self, scene: Scene) -> Scene:
        """The scene that all its panels draw, so that they agree on who counts."""
        variables = [key for key, option in self.all_options().items() if isinstance(option, Variable)]
        chosen = (scene.view.options.get(key) for key in variables)
        scene = scene.comparing(key for key in chosen if isinstance(key, str))
        return scene.everyone if self.every_sample else scene

    def all_options(self) -> dict[str, Option]:
        owners = [self, self.launcher, *self.panels, *(panel.launcher for panel in self.panels)]
        return {option.key: option for owner in owners if owner for option in owner.options}


@dataclass(frozen=True)
class Page:
    key: str
    title: str
    sections: Sequence[Section]
    register: Callable[[Dash], None] | None = None  # adds the callbacks of its panels' widgets
    opens_on: str = ""  # the section at the page's own address, if that is not the first

    @property
    def parts(self) -> list[Section]:
        """Its sections, each followed by its folds."""
        return [part for section in self.sections for part in (section, *section.folds)]

    def section(self, key: str) -> Section:
        """The section or fold of that key, or else the one that the page opens on."""
        by_key = {part.key: part for part in self.parts}
        return by_key.get(key) or by_key.get(self.opens_on, self.sections[0])

    def on_screen(self, key: str) -> list[Section]:
        """The section of that key; or the fold of that key, after its section."""
        part = self.section(key)
        return [*(section for section in self.sections if any(fold is part for fold in section.folds)), part]

    def offered(self, scene: Scene) -> list[Section]:
        """The sections that the cohort can fill."""
        return [section for section in self.sections if not section.lack(scene)]


def attempt(panel: Panel, scene: Scene) -> Drawing | str:
    """Draw a panel, or say why it is empty. One panel's failure leaves the others standing."""
    scene = scene if panel.filtered else scene.whole
    try:
        if not scene.shown.any():
            return "No sample passes the filters. Remove one, or undo."
        scene.used.clear()
        return _naming_absent_members(panel.draw(scene), scene)
    except Unavailable as reason:
        return str(reason)
    except Exception as error:
        log.exception("The panel %s failed", panel.key)
        return f"This panel failed with an internal error ({type(error).__name__}). The server's log has the details."


def _naming_absent_members(drawing: Drawing, scene: Scene) -> Drawing:
    """In a pool, a panel that reads a variable which a whole member lacks says so, unless it has already."""
    if (pool := scene.dataset.pool) is None:
        return drawing
    lacks: dict[str, list[str]] = {}
    for key in list(scene.used.variables):
        for member in pool.lacking(scene.all_values(key)[scene.shown]):
            if not any(member in note for note in drawing.notes):
                lacks.setdefault(member, []).append(scene.label(key))
    notes = [f"{member} has no value for {', '.join(labels)}." for member, labels in lacks.items()]
    return replace(drawing, notes=[*drawing.notes, *notes])
