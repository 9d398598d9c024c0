import inspect
import re
import typing

import pandas as pd
import pytest

import subtype_explorer as se

from ...core import ingest
from ...core.resources import DATA
from ...docs.reference import MODULES, public, reference
from .examples import FUNCTIONS, quickly, run_example

PAGE = reference()
EXPORTED = {kind for module in MODULES.values() for kind in public(module, inspect.isclass).values()}


def docstring(function):
    """The prose, the names under "Parameters:", and what stands under "Returns:"."""
    prose, *parts = re.split(r"^(Parameters|Returns|Example):\n", inspect.getdoc(function), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    parameters = re.findall(r"^    \**(\w+): ", sections.get("Parameters", ""), re.MULTILINE)
    return prose.strip(), set(parameters), sections.get("Returns", "").strip()


@pytest.mark.usefixtures("manuals_series")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_says_what_it_answers_takes_and_returns_and_its_example_runs(name, tmp_path, monkeypatch):
    prose, parameters, returns = docstring(FUNCTIONS[name])
    assert prose
    assert returns
    assert set(inspect.signature(FUNCTIONS[name]).parameters) - {"corrections"} <= parameters
    module, _, own_name = name.rpartition(".")
    assert f"- `{own_name}(" in PAGE.partition(f"\n## {module}\n")[2].partition("\n## ")[0]
    (tmp_path / "data").symlink_to(DATA)
    monkeypatch.chdir(tmp_path)
    run_example(name)


def test_read_describes_every_correction():
    _, parameters, _ = docstring(se.read)
    assert set(inspect.signature(ingest.read).parameters) == parameters


def named_types(annotation):
    own = typing.get_origin(annotation) or annotation
    yield from [own] if getattr(own, "__module__", "").startswith("subtype_explorer") else []
    for part in typing.get_args(annotation):
        yield from named_types(part)


def test_every_type_that_a_signature_or_a_result_names_is_exported():
    signatures = [inspect.signature(function) for function in FUNCTIONS.values()]
    annotations = [each.annotation for signature in signatures for each in signature.parameters.values()]
    annotations += [signature.return_annotation for signature in signatures]
    for kind in public(se.stats, inspect.isclass).values():
        annotations += [each for field, each in inspect.get_annotations(kind).items() if field != "design"]
    assert {kind for annotation in annotations for kind in named_types(annotation)} - EXPORTED == set()


@pytest.mark.parametrize("name", public(se.stats))
def test_a_result_shows_as_a_table_in_a_notebook(name):
    with quickly():
        answer = getattr(se.stats, name)(**run_example(f"se.stats.{name}"))
    if type(answer) in EXPORTED:
        assert "<table" in answer._repr_html_()
    else:
        assert type(answer).__module__.split(".")[0] in ("builtins", "numpy", "pandas")


def test_a_notebook_shows_a_models_ratios_and_keeps_labels_as_text():
    arguments = run_example("se.stats.cox")
    shown = se.stats.cox(arguments["followed"], {"<i>Age": arguments["variables"]["Age"]})._repr_html_()
    assert "hazard_ratio" in shown
    assert "&lt;i&gt;Age" in shown
    one_group = pd.Series("<i>", arguments["followed"].samples)
    assert "<i>" not in se.stats.kruskal_wallis(arguments["variables"]["Age"], one_group)._repr_html_()
