import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
WEB = ("dash", "flask", "api", "components", "pages", "app", "cli")
FORBIDDEN = {
    "core": WEB,
    "core/ingest": ("core.analysis", "core.training", "core.store", "core.jobs"),
    "core/methods": ("core.analysis", "core.training", "core.jobs", "scipy", "sklearn", "lightgbm"),
    "core/analysis": ("core.store", "core.jobs"),
    "api": ("pages", "app.", "core.training"),
    "components": ("pages", "app", "core.training"),
    "pages": ("app", "core.training"),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_run_one_way(layer):
    found = [(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imports(path)]
    assert found
    assert [
        (file, name) for file, name in found if f"{name}.".startswith(tuple(f"{each}." for each in FORBIDDEN[layer]))
    ] == []


def test_classifying_loads_no_heavy_library():
    script = "import sys, cli; cli.subtypes(sys.argv[1:], standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, "classify", "data/templates/expression.csv"]
    loaded = set(subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr.split())
    assert "subtype_explorer.methods.bcc" in loaded
    assert not loaded & {"scipy", "sklearn", "lightgbm", "dash", "flask", "core.training"}
