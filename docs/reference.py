"""The index of the commands and of the Python interface, from their own help and docstrings."""

import inspect
import re
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

from .. import cli, plots, stats

PACKAGE = import_module(stats.__name__.rpartition(".")[0])
MODULES = {"se": PACKAGE, "se.stats": stats, "se.plots": plots}
QUESTIONS = ("summary", "labellings", "groups", "survival", "response", "markers", "pairs", "genes", "discovery")
OPENING = """\
# Commands and functions

`subtypes COMMAND --help` lists a command's options. In [Python](python.md), `help(se.stats.cox)` describes a function's
arguments and its result, with an example."""


def public(module: ModuleType, kind: Callable[[Any], bool] = inspect.isfunction) -> dict[str, Any]:
    return {name: getattr(module, name) for name in module.__all__ if kind(getattr(module, name))}


def reference() -> str:
    commands = [f"- `{name}`: {_first_sentence(each.help)}" for name, each in sorted(cli.subtypes.commands.items())]
    parts = [OPENING, "## subtypes", "\n".join(commands), "## se", _index(public(PACKAGE)), "## se.stats"]
    for question in QUESTIONS:
        module = import_module(f"{stats.__name__}.{question}")
        own = {name: each for name, each in vars(module).items() if each is public(stats).get(name, module)}
        parts += [f"### {_first_sentence(module.__doc__)}", _index(own)]
    return "\n\n".join([*parts, "## se.plots", _index(public(plots))]) + "\n"


def _index(functions: dict[str, Callable[..., Any]]) -> str:
    return "\n".join(f"- `{name}{_call(each)}`: {_first_sentence(each.__doc__)}" for name, each in functions.items())


def _first_sentence(docstring: str | None) -> str:
    paragraph = " ".join((docstring or "").partition("\n\n")[0].split())
    return re.split(r"(?<=[.?]) ", paragraph)[0]


def _call(function: Callable[..., Any]) -> str:
    """The signature without its annotations."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty))
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)
