"""The manual's commands, its Python and its example notebook run as they are written."""

import re
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import subtype_explorer as se
from subtype_explorer.cli import subtypes
from tests.browser.driver import serving

ROOT = Path(__file__).resolve().parents[1]
PYTHON = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))) if PYTHON.search(page.read_text("utf-8"))
]
COMMANDS = {
    command.removeprefix("./run ").removeprefix("subtypes ").replace("\\\n", ""): None
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    for command in re.findall(
        r"^    ((?:subtypes|\./run(?= (?!test)\w)|curl) (?:.*\\\n)*.*)", page.read_text("utf-8"), re.M
    )
}
ON_FILES = [command for command in COMMANDS if command.startswith(("classify", "report"))]
REQUESTS = [command for command in COMMANDS if command.startswith("curl")]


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


@pytest.mark.parametrize("command", ON_FILES)
def test_a_command_on_files_runs(command, workplace, request):
    if "panel.xlsx" in command:
        counts = pd.read_csv(request.getfixturevalue("shared") / "failing/clean/nanostring.tsv", sep="\t", index_col=0)
        with pd.ExcelWriter("panel.xlsx") as book:
            np.log2(counts).to_excel(book, sheet_name="Counts")
            counts.head(8).to_excel(book, sheet_name="QC")
    done = subprocess.run([sys.executable, ROOT / "cli.py", *shlex.split(command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "No sample got a subtype" not in done.stderr


def test_the_requests_are_answered(workplace):
    with tarfile.open("samples.tar.gz", "w:gz") as archive:
        archive.add(ROOT / "data/templates/expression.csv", "samples/expression.csv")
    assert REQUESTS
    with serving(workplace / "store") as address:
        for command in REQUESTS:
            words = shlex.split(command.replace("http://127.0.0.1:8050", address))
            done = subprocess.run([*words, "--fail-with-body", "--noproxy", "*"], capture_output=True, text=True)
            assert done.returncode == 0, (command, done.stdout)


@pytest.mark.parametrize("command", [each for each in COMMANDS if each not in (*ON_FILES, *REQUESTS)])
def test_a_command_that_serves_or_trains_has_options_that_exist(command, workplace):
    """Running these is the job of the tests of hosting and training. Asking for help checks every word before it."""
    (workplace / "DIR").mkdir()
    words = shlex.split(command, comments=True)
    words = words[2:] if words[0] == "--models" else words
    assert subtypes.main([*words, "--help"], standalone_mode=False) == 0
