"""Options: each reads its value from the View, falling back to a default that suits the data, and draws its control.

Keys are global. Panels that share an option object follow the same choice, on any page.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import cache, partial
from typing import Any, ClassVar, Literal, TypeVar

from dash import dcc, html
from dash.development.base_component import Component

from ..core.errors import Unavailable
from ..core.views import menus
from ..core.views.once import once_per_scene
from ..core.views.scene import Scene
from ..core.vocabulary import gene_names
from ..core.vocabulary.schemes import BCC_NAMES, released_name
from .commands import sends

MOST_MATCHES = 30
# A choice closes any menu, which would cover the result. Sizes are in pixels.
DROPDOWN: dict[str, Any] = {"maxHeight": 520, "optionHeight": 28, "closeOnSelect": True}
DROPDOWN |= {"labels": {"search": "Type, then press Enter"}}
# In a menu's `default`: the cohort's subtype scheme, and the one that it is most worth comparing with.
SCHEME, OTHER_SCHEME = "@scheme", "@other_scheme"

Listing = Callable[[], Mapping[str, str]]  # gives a menu, which takes time and is often not needed
Value = TypeVar("Value")
Default = Sequence[str] | Callable[[Scene], Sequence[str]]  # the preferred values. It may raise `Unavailable`


def _for(scene: Scene, declared: Value | Callable[[Scene], Value]) -> Value:
    """What an option declares may depend on the scene."""
    return _worked_out(scene, declared) if callable(declared) else declared


@once_per_scene
def _worked_out(scene: Scene, declared: Callable[[Scene], Value]) -> Value:
    return declared(scene)


@dataclass(frozen=True)
class Option:
    KIND: ClassVar[str] = "plain"  # which callbacks its control has

    key: str
    label: str
    _: KW_ONLY
    help: str = ""
    rare: bool = False  # few change it, so its control lies behind Settings
    when: Callable[[Scene], bool] = lambda scene: True  # while false it has no effect, and its control is hidden

    def value(self, scene: Scene) -> Any:
        raise NotImplementedError

    def props(self, scene: Scene) -> dict[str, Any]:
        """The properties of the control that follow the View."""
        return {"value": self.value(scene)}

    def in_words(self, scene: Scene) -> str:
        """The value as its control shows it; empty if it is unset or has no effect."""
        return ""

    def control(self, scene: Scene) -> Component:
        raise NotImplementedError

    @property
    def id(self) -> dict[str, str]:
        return {"option": self.key, "kind": self.KIND}


@dataclass(frozen=True)
class Menu(Option):
    """One of some choices, or with `multi` a list of them. With `optional`, None may be chosen."""

    _: KW_ONLY
    multi: bool = False
    optional: bool = False
    lacking: str | Callable[[Scene], str] = ""  # what to say when there is nothing to choose

    def menu(self, scene: Scene, search: str = "") -> dict[str, str]:
        """Each value with its label."""
        raise NotImplementedError

    def preferred(self, scene: Scene) -> Sequence[str]:
        return _for(scene, getattr(self, "default", ()))

    def allows(self, scene: Scene, value: str, menu: Listing) -> bool:
        return value in menu()

    def name(self, scene: Scene, value: str) -> str:
        """The label of an allowed value, which the menu may list only when it is searched for."""
        return self.menu(scene).get(value, value)

    def value(self, scene: Scene) -> Any:
        menu = cache(partial(self.menu, scene))

        def usable(values: Sequence[Any]) -> list[str]:
            meant = (_meanings(scene, value) for value in values if isinstance(value, str))
            found = (next((name for name in names if self.allows(scene, name, menu)), None) for names in meant)
            return list(dict.fromkeys(name for name in found if name is not None))

        chosen = scene.view.options.get(self.key, ...)
        if self.multi:
            return usable(chosen if isinstance(chosen, list) else self.preferred(scene))
        if self.optional and chosen is None:
            return None
        if (candidates := usable([chosen]) or usable(self.preferred(scene))) or self.optional:
            return next(iter(candidates), None)
        if menu():
            return next(iter(menu()))
        nothing = f"This cohort has nothing to choose for '{self.label}'. A clinical file may supply it."
        raise Unavailable(_for(scene, self.lacking) or nothing)

    def chosen(self, scene: Scene) -> list[str]:
        """The value as a list, which is empty if there is none."""
        try:
            value = self.value(scene)
        except Unavailable:
            return []
        return value if self.multi else [value] if value else []

    def in_words(self, scene: Scene) -> str:
        return ", ".join(self.name(scene, key) for key in self.chosen(scene))

    def entries(self, scene: Scene, search: str, chosen: list[str]) -> list[dict[str, Any]]:
        menu = self.menu(scene, search)
        menu |= {key: self.name(scene, key) for key in chosen if key not in menu}
        return [{"value": key, "label": label} for key, label in menu.items()]

    def props(self, scene: Scene, search: str = "") -> dict[str, Any]:
        chosen, entries = self.chosen(scene), []
        with suppress(Unavailable):
            entries = self.entries(scene, search, chosen)
        return {"value": chosen if self.multi else next(iter(chosen), None), "options": entries}

    def control(self, scene: Scene) -> Component:
        clearable = self.multi or self.optional
        return dcc.Dropdown(
            id=self.id,
            multi=self.multi,
            clearable=clearable,
            placeholder="None",
            **DROPDOWN,
            **self.props(scene),
        )


@dataclass(frozen=True)
class Choice(Menu):
    """`choices` maps values to labels."""

    choices: Mapping[str, str] | Callable[[Scene], Mapping[str, str]]
    default: Default = ()

    def menu(self, scene: Scene, search: str = "") -> dict[str, str]:
        return dict(_for(scene, self.choices))


@dataclass(frozen=True)
class Gene(Menu):
    """A gene symbol, found by typing. A label holds what was typed, since the control hides the ones that do not."""

    KIND = "search"
    default: Default = ()

    def menu(self, scene: Scene, search: str = "") -> dict[str, str]:
        return gene_names.search(search, scene.dataset.cohort.expression.columns, MOST_MATCHES)

    def allows(self, scene: Scene, value: str, menu: Listing) -> bool:
        return value in scene.dataset.cohort.expression.columns


@dataclass(frozen=True)
class Variable(Menu):
    """The key of any variable, for `Scene.values` and `Scene.groups`. It opens on a dozen; typing finds the rest."""

    KIND = "search"
    default: Default = ()
    kind: menus.Kind = "any"

    def menu(self, scene: Scene, search: str = "") -> dict[str, str]:
        return menus.opening(scene, self.kind) | menus.matching(scene, self.kind, search)

    def allows(self, scene: Scene, value: str, menu: Listing) -> bool:
        return menus.suits(scene, value, self.kind)

    def name(self, scene: Scene, value: str) -> str:
        return scene.label(value)

    def entries(self, scene: Scene, search: str, chosen: list[str]) -> list[dict[str, Any]]:
        return menus.dropdown(scene, self.kind, search, chosen)


@dataclass(frozen=True)
class Number(Option):
    """A number, held within `low` and `high`. An empty box means the default, which may be None."""

    KIND = "number"
    default: float | Callable[[Scene], float] | None
    low: float
    high: float
    step: float | Literal["any"] = "any"

    def value(self, scene: Scene) -> Any:
        chosen = scene.view.options.get(self.key)
        return min(max(chosen, self.low), self.high) if isinstance(chosen, int | float) else _for(scene, self.default)

    def props(self, scene: Scene) -> dict[str, Any]:
        return {"value": "" if (number := self.value(scene)) is None else f"{number:g}"}

    def control(self, scene: Scene) -> Component:
        # A box of text: Dash's box for numbers, once emptied, sends a number that it held before.
        return dcc.Input(id=self.id, debounce=True, **self.props(scene))


@dataclass(frozen=True)
class Toggle(Option):
    default: bool | Callable[[Scene], bool] = False

    def value(self, scene: Scene) -> bool:
        return bool(scene.view.options.get(self.key, _for(scene, self.default)))

    def props(self, scene: Scene) -> dict[str, Any]:
        return {"value": ["on"] if self.value(scene) else []}

    def control(self, scene: Scene) -> Component:
        return dcc.Checklist(id=self.id, options=[{"value": "on", "label": self.label}], **self.props(scene))


@dataclass(frozen=True)
class GeneList(Option):
    """Pasted genes. The value is their names as typed, for `gene_names.resolve`."""

    default: str = ""

    def value(self, scene: Scene) -> list[str]:
        return gene_names.split_names(self.props(scene)["value"])

    def props(self, scene: Scene) -> dict[str, Any]:
        return {"value": str(scene.view.options.get(self.key, self.default) or "")}

    def control(self, scene: Scene) -> Component:
        return dcc.Input(id=self.id, debounce=True, placeholder="Paste gene symbols", **self.props(scene))


@dataclass(frozen=True)
class TextFile(Option):
    """A small text file, such as a GMT, kept with the cohort. The value is its text, or empty."""

    @property
    def id(self) -> dict[str, str]:
        return {"file": self.key}

    def value(self, scene: Scene) -> str:
        return scene.dataset.settings.get(self.key, {}).get("text", "")

    def props(self, scene: Scene) -> dict[str, Any]:
        name = scene.dataset.settings.get(self.key, {}).get("name")
        button = html.Button(name or "Choose a file…", className="button chosen" if name else "button")
        return {"children": button.to_plotly_json()}

    def control(self, scene: Scene) -> Component:
        removal = sends("remove-text-file", self.key, confirm="Remove this file from the cohort?")
        remove = html.Button("Remove", className="link remove", **removal)
        return html.Div([dcc.Upload(id=self.id, **self.props(scene)), remove])


def as_menu(names: Iterable[str]) -> dict[str, str]:
    """Choices that are their own labels."""
    return {name: name for name in names}


def _meanings(scene: Scene, value: str) -> list[str]:
    """What a chosen or preferred value may stand for, the likeliest first. LumA stays chosen under either scheme."""
    if value == SCHEME:
        return [scene.scheme]
    if value == OTHER_SCHEME:
        return [key for key in scene.schemes if key != scene.scheme]
    return [value, BCC_NAMES.get(value) or released_name(value)]
