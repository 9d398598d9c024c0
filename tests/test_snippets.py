"""The manual's Python and its example notebook run as they are written."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import subtype_explorer as se

ROOT = Path(__file__).resolve().parents[1]
PYTHON = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))) if PYTHON.search(page.read_text("utf-8"))
]


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A reader's folder: the clone's `data`, and the files that the manual supposes her to have."""
    (tmp_path / "data").symlink_to(ROOT / "data")
    for name in ("expression.tsv.gz", "clinical.csv"):
        (tmp_path / name).symlink_to(ROOT / "data/example" / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBTYPES_DATA_DIR", str(tmp_path / "store"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python_runs_from_top_to_bottom(page, workplace):
    names = {"__name__": __name__}
    exec(compile("\n".join(PYTHON.findall(page.read_text("utf-8"))), page.name, "exec"), names)
    assert len(names) > 2


def test_the_manual_names_every_public_function():
    named = set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text("utf-8")))
    assert {*se.__all__, *se.stats.__all__, *se.plots.__all__} - named <= {"Cohort", "Result", "Figure", "__version__"}


def test_the_notebook_runs_and_shows_figures(workplace):
    notebook = NotebookClient(nbformat.read(ROOT / "docs/example.ipynb", 4), timeout=300).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    figures = [data["application/vnd.plotly.v1+json"] for data in shown if "application/vnd.plotly.v1+json" in data]
    assert len(figures) == 3
    assert all(figure["config"]["showSendToCloud"] is False for figure in figures)
