import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = "subtype_explorer"
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("core.").removesuffix(".__init__"): path
    for pattern in ("core/**/*.py", "api/**/*.py", "components/**/*.py", "pages/**/*.py", "app.py", "cli.py")
    for path in ROOT.glob(pattern)
}
WEB = {"dash", "dash_ag_grid", "flask", "flask_login", "flask_limiter", "werkzeug"}
HEAVY = {"scipy", "sklearn", "lightgbm", "statsmodels", "lifelines", "anndata"}

# A layer may import those above it in this list, and the records at the package's top, such as Cohort.
LAYERS = ("ingest", "methods", "analysis", "figures", "store", "jobs", "components", "pages", "api", "app", "cli")
FORBIDDEN = {layer: set(LAYERS[place + 1 :]) | {"training"} for place, layer in enumerate(LAYERS)}
FORBIDDEN["training"] = FORBIDDEN["analysis"] - {"training"}
FORBIDDEN["cli"] = set()
FORBIDDEN["api"] -= {"app"}  # `subtypes serve` loads it once the workers are started
for layer in ("ingest", "methods", "analysis", "figures", "training"):
    FORBIDDEN[layer] |= {"scene"}
FORBIDDEN["methods"] |= HEAVY


def imports(path):
    """The modules that a file imports when it runs, ours without the package's name."""
    waiting = [ast.parse(path.read_text(encoding="utf-8"))]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name.removeprefix(f"{PACKAGE}.") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = f"{node.module}.".removeprefix(f"{PACKAGE}.")
            yield from (module + each.name if module + each.name in SOURCES else module[:-1] for each in node.names)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            waiting += ast.iter_child_nodes(node)


def breaches(files, forbidden):
    assert files
    return [(name, other) for name in files for other in imports(SOURCES[name]) if other.split(".")[0] in forbidden]


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_run_one_way(layer):
    assert breaches([name for name in SOURCES if name.split(".")[0] == layer], FORBIDDEN[layer]) == []


def test_the_library_imports_nothing_of_the_web():
    library = [name for name, path in SOURCES.items() if path.is_relative_to(ROOT / "core")]
    # The store hashes passwords with Werkzeug, but only a server loads that module.
    assert breaches(library, WEB - {"werkzeug"} | {"components", "pages", "api", "app", "cli"}) == []


def test_no_modules_import_each_other():
    try:
        TopologicalSorter({name: set(imports(path)) & set(SOURCES) for name, path in SOURCES.items()}).prepare()
    except CycleError as cycle:
        pytest.fail(" <- ".join(cycle.args[1]))


def loaded_by(script, *arguments):
    command = [sys.executable, "-c", f"import sys; {script}; print(*sys.modules, file=sys.stderr)", *arguments]
    return set(subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr.split())


def test_classifying_loads_no_heavy_library():
    script = "import cli; cli.subtypes(sys.argv[1:], standalone_mode=False)"
    loaded = loaded_by(script, "classify", "data/templates/expression.csv", "--methods", "all")
    assert f"{PACKAGE}.methods.bcc" in loaded
    assert not loaded & (HEAVY | WEB | {f"{PACKAGE}.training"})


def test_the_library_loads_no_web_library_and_leaves_no_trace(tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.delenv("SUBTYPES_DATA_DIR", raising=False)
    script = (
        f"import gc, os; before = dict(os.environ); import {PACKAGE} as se; assert dict(os.environ) == before; "
        "se.classify('data/templates/expression.csv'); assert gc.isenabled()"
    )
    assert not loaded_by(script) & WEB
    assert list(tmp_path.iterdir()) == []
