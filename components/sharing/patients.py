"""A report for each sample: the panels of the Tumour section as plain HTML, which needs no script.

It can be mailed and read on a phone, and it holds nothing of any other patient.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from html import unescape
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from ...core.analysis.samples.reviews import holds
from ...core.dataset import Dataset
from ...core.export.anonymity import PATIENT, Anonymiser, without_others
from ...core.export.file_names import file_names
from ...core.export.provenance import MethodsText, methods_text
from ...core.resources import VERSION
from ...core.views.scene import Scene, these
from ..card import card, templates
from ..panel import Section, attempt
from ..sample.tumour import SAMPLE
from .choices import Sharing

ROOT = Path(__file__).resolve().parents[2]
KEY_FILE = "key-to-hidden-ids.csv"
HELD = "HELD BACK - "  # before the name of its file
STYLES = ("assets/cards.css", "assets/sample.css", "components/templates/report.css")


@dataclass(frozen=True)
class Reports:
    """The reports of any of the scene's samples, which are always named by their own ids."""

    scene: Scene
    section: Section
    sharing: Sharing

    def document(self, samples: Sequence[str]) -> str:
        """One file with a sheet for each sample."""
        sheets = [self._sheet(sample) for sample in samples]
        styles = styles_of(tuple(ROOT / sheet for sheet in STYLES))
        return filled_in(
            "patient.html", self._shared.dataset, self.sharing, self._methods, sheets=sheets, styles=styles
        )

    def files(self, samples: Sequence[str], folders_by: str = "") -> Iterator[tuple[str, bytes]]:
        """A file for each sample, with its path. The values of the column `folders_by` name the folders."""
        for sample, (to_send, held) in self.paths(samples, folders_by).items():
            yield held if sample in self.held else to_send, self.document([sample]).encode()

    def paths(self, samples: Sequence[str], folders_by: str = "") -> dict[str, tuple[str, str]]:
        """Each report's path if it may be sent, and its path if it is held back, which is in no clinician's folder."""
        names, folders = file_names(map(self.name_of, samples)), self._folders(folders_by)
        files = {sample: f"{names[self.name_of(sample)]}.html" for sample in samples}
        return {id: (f"{folders[id]}/{file}" if folders_by else file, HELD + file) for id, file in files.items()}

    @cached_property
    def held(self) -> dict[str, str]:
        """Why each held report is held."""
        return holds(self.scene.dataset)

    def name_of(self, sample: str) -> str:
        """For its file: its id, and its patient unless ids are hidden."""
        patient = "" if self.sharing.hide_ids or not self.scene.has(PATIENT) else self._patients[sample]
        return self._shown_id(sample) if patient in ("", sample) else f"{sample} (patient {patient})"

    @cached_property
    def _patients(self) -> pd.Series:
        return self._texts(PATIENT)

    def key(self, folders_by: str = "") -> pd.DataFrame:
        """From each hidden id back to its sample. Numbers change with the files, so it has the reports' SHA-256."""
        dataset, hidden = self.scene.dataset, Anonymiser(self.scene.dataset)
        wanted = dict.fromkeys([PATIENT, *self.sharing.letterhead.columns, folders_by])
        key = pd.DataFrame({self.scene.label(name): self._texts(name) for name in wanted if name in dataset.table})
        key = key.reindex(dataset.table.index)
        if folders_by:
            key["Folder"] = self._folders(folders_by)
        key["Input SHA-256"] = dataset.input_hash
        numbers = pd.Index([hidden.option(SAMPLE.key, sample) for sample in key.index], name="Hidden id")
        return key.reset_index(names="Sample", allow_duplicates=True).set_axis(numbers).sort_index()

    @cached_property
    def _anonymiser(self) -> Anonymiser | None:
        return Anonymiser(self.scene.dataset, self.sharing.ticked) if self.sharing.hide_ids else None

    @cached_property
    def _shared(self) -> Scene:
        """The scene in which no finding names a sample, and which has only what may leave."""
        view = self.scene.linked_view.model_copy(update={"filters": (), "selection": ()})
        return self._anonymiser.scene(view) if self._anonymiser else without_others(Scene(self.scene.dataset, view))

    @cached_property
    def _methods(self) -> MethodsText:
        titles = " ".join(unescape(panel.title) for panel in self.section.panels)
        return methods_text(self._shared.dataset, shown=titles)

    def _shown_id(self, sample: str) -> str:
        return self._anonymiser.option(SAMPLE.key, sample) if self._anonymiser else sample

    def _sheet(self, sample: str) -> dict[str, Any]:
        shown, view = self._shown_id(sample), self._shared.view
        view = view.model_copy(update={"filters": (these([shown]),), "options": view.options | {SAMPLE.key: shown}})
        scene = Scene(self._shared.dataset, view, every_sample=True)
        drawn = [(panel, attempt(panel, scene)) for panel in self.section.panels if panel.is_present(scene)]
        lacking = {panel.title: reason for panel, reason in drawn if isinstance(reason, str)}
        cards = [card(panel, each, live=False) | vars(panel) for panel, each in drawn if panel.title not in lacking]
        headings = {label: texts[sample] for label, texts in self._headings.items() if texts[sample]}
        return {"headings": headings, "cards": cards, "lacking": lacking, "held": self.held.get(sample)}

    @cached_property
    def _headings(self) -> dict[str, pd.Series]:
        """They are there to name the patient, so hidden ids leave them out."""
        columns = () if self.sharing.hide_ids else self.sharing.letterhead.columns
        return {self.scene.label(name): self._texts(name) for name in columns if name in self.scene.dataset.table}

    def _folders(self, column: str) -> dict[str, str]:
        """Each sample's folder. With ids hidden they are numbered, since the column may name patients."""
        if not column:
            return {}
        texts = self._texts(column).replace("", f"No {self.scene.label(column)}")
        texts = texts.groupby(texts.map(_spelling_aside)).transform(lambda spellings: spellings.mode().iloc[0])
        names = file_names(sorted(texts))
        if self.sharing.hide_ids:
            names = {text: f"Folder {number}" for number, text in enumerate(names, 1)}
        return texts.map(names).to_dict()

    def _texts(self, column: str) -> pd.Series:
        """A column in full: a patient's number is neither rounded nor given commas."""
        return self.scene.all_values(column).map(
            lambda value: "" if pd.isna(value) else f"{value:.15g}" if isinstance(value, float) else str(value).strip()
        )


def _spelling_aside(name: str) -> str:
    """Dr. Okafor and dr okafor are one clinician. A dot between digits stays, as it may tell two ids apart."""
    return " ".join(re.sub(r"(?<!\d)\.", " ", name).casefold().split())


def filled_in(template: str, dataset: Dataset, sharing: Sharing, methods: MethodsText, **content: Any) -> str:
    """Every report ends with its methods, and says how and when it was made."""
    made = {"version": VERSION, "made": datetime.now(UTC), "methods": methods}
    return templates.get_template(template).render(dataset=dataset, sharing=sharing, **made, **content)


@cache
def styles_of(sheets: tuple[Path, ...]) -> Markup:
    return Markup("\n".join(sheet.read_text("utf-8") for sheet in sheets))
