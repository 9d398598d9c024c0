"""The study as one download: figures, tables, paragraphs, and a script that makes them again from the user's files."""

import base64
import io
import json
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from textwrap import wrap
from typing import Any

from ...core.dataset import Dataset
from ...core.errors import InputError, Unavailable
from ...core.export.tables import to_csv
from ...core.export.word import to_word
from ...core.ingest.corrections import OF_EXPRESSION, Corrections
from ...core.resources import VERSION
from ...core.store import parts
from ...core.store.entry import Entry
from ...core.store.example import EXAMPLE
from ...core.views.scene import Scene
from ...core.views.view import View
from ..card import templates, to_json
from ..commands import Download
from ..current import library
from ..outcomes.survival import cohorts
from ..panel import Page
from ..summary.paper import TABLE, methods_of, results_text
from .descriptions import legend_of, subtitle_of, title_of
from .downloads import csv_of
from .report import Chapter, chapters_of, figure_cards, report_of

CHOICES, RUNS = "choices.json", "runs"


def study_files(scene: Scene, chapters: list[Chapter]) -> dict[str, bytes]:
    """Every file of the study but the SVGs, which only a browser can draw. Its report has a button for them."""
    files = {
        "report.html": report_of(scene, chapters, of_study=True).encode(),
        "results.csv": to_csv(scene.dataset.table.join(scene.own_columns())),
    }
    legends, index = [], templates.get_template("study.txt").render(scene=scene, chapters=chapters, title_of=title_of)
    for chapter in chapters:
        for panel, drawing in chapter.drawings:
            name = chapter.file_name(panel)
            files[f"tables/{name}.csv"] = csv_of(chapter.scene, drawing)
            legends.append(f"{name}\n{panel.title}. {legend_of(drawing)} {subtitle_of(drawing)}")
            if panel is TABLE:
                files["table-1.docx"] = to_word("Table 1", drawing.table, drawing.caption.removeprefix("Table 1. "))
    paragraphs = [f"Methods\n\n{methods_of(scene)}"]
    with suppress(Unavailable):
        paragraphs.insert(0, f"Results\n\n{results_text(scene)}")
    texts = {"paragraphs.txt": paragraphs, "legends.txt": legends, "README.txt": [index]}
    return files | {name: ("\n\n".join(parts) + "\n").encode() for name, parts in texts.items()}


def study_download(scene: Scene, pages: Mapping[str, Page]) -> Download:
    """For assets/share.js: the archive, and the figures that it must draw and add."""
    view = scene.linked_view.model_copy(update={"cohort": ""})
    scene = Scene(scene.dataset_in_use, view, opens_others=cohorts.is_asked_for(view))
    chapters, archive = chapters_of(scene, pages), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in (study_files(scene, chapters) | _recipe(scene)).items():
            packed.writestr(name, content)
    encoded = base64.b64encode(archive.getvalue()).decode()
    contents = {"name": f"{scene.dataset.name} study.zip", "archive": encoded, "cards": figure_cards(chapters)}
    return Download("study.json", to_json(contents))


def with_choices(dataset: Dataset, path: Path) -> Scene:
    """The dataset as it stood in the app: with the View, groups, signatures and runs beside `path`."""
    try:
        chosen = json.loads(path.read_bytes())
        view, given = View(**chosen["view"]), {key: chosen[key] for key in ("name", "settings", "signatures")}
        outcomes = {key: parts.load_outcome(path.parent / RUNS / key) for key in chosen["runs"]}
        for key, filters in chosen.get("filters_of_runs", {}).items():
            outcomes[key] = replace(outcomes[key], filters=View(filters=filters).filters)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} cannot be read. Unpack the whole study download, and pass its {CHOICES}.") from error
    return Scene(replace(dataset, outcomes=outcomes, **given), view, from_others=chosen.get("other_cohorts", {}))


def _recipe(scene: Scene) -> dict[str, bytes]:
    """The script and what it reads. Runs that take minutes, such as the ensemble, are kept and not repeated."""
    dataset = scene.dataset
    chosen = {"name": dataset.name, "view": scene.view.model_dump(), "runs": list(dataset.outcomes)}
    chosen |= {"settings": dataset.settings, "signatures": dataset.signatures, "other_cohorts": scene.from_others}
    chosen["filters_of_runs"] = {
        key: [each.model_dump() for each in run.filters] for key, run in dataset.outcomes.items()
    }
    defined = [line for key in scene.variables.own for line in wrap(" ".join(scene.column(key).help.split()), 110)]
    script = templates.get_template("remake.py.txt").render(
        version=VERSION, dataset=dataset, cohorts=_sources(dataset), choices=CHOICES, variables=defined
    )
    files = {"remake.py": f"{script}\n".encode(), CHOICES: json.dumps(chosen, indent=1).encode()}
    for key, outcome in dataset.outcomes.items():
        with tempfile.TemporaryDirectory() as folder:
            parts.save_outcome(Path(folder), outcome)
            files |= {f"{RUNS}/{key}/{path.name}": path.read_bytes() for path in Path(folder).iterdir()}
    return files


def _sources(dataset: Dataset) -> dict[str, str]:
    """By name, the Python that classifies the cohort, or each member of a pool."""
    if not dataset.pool:
        return {dataset.name: _classifying(library().entry(dataset.id))}
    entries = [*(entry for entry in library().cohorts() if entry.analysed and entry.files), library().entry(EXAMPLE)]
    by_input = {library().open(entry.id).input_hash: entry for entry in entries}
    return {member.name: _classifying(by_input.get(member.input_hash)) for member in dataset.pool.members}


def _classifying(entry: Entry | None) -> str:
    if entry and entry.id == EXAMPLE and library().has_earlier_example:
        return 'se.classify(files / "the folder data/example of the release that your copy came with", "all")'
    if entry and entry.id == EXAMPLE:
        return 'se.classify(se.example(), "all")'
    names = entry.files if entry else ["this cohort has been deleted from the app: name its files here"]
    uppermost = list(dict.fromkeys(name.partition("/")[0] for name in names))
    arguments = _as_arguments(entry.corrections) if entry else {}
    given = [f"[files / name for name in {uppermost!r}]", repr((entry and entry.methods) or "all")]
    return f"se.classify({', '.join([*given, *(f'{name}={value!r}' for name, value in arguments.items())])})"


def _as_arguments(corrections: Corrections) -> dict[str, Any]:
    """What `se.read` takes to make the same corrections."""
    given = asdict(corrections)
    for name in OF_EXPRESSION:
        if by_file := given.pop(f"file_{name}"):
            given[name] = by_file | ({"": given[name]} if given[name] else {})
    given["id_column"] = given.pop("id_columns")
    return {name: answer for name, answer in given.items() if answer}
