"""One user's cohorts. Pages and routes reach the store only through a Library, so ownership is enforced here alone."""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import IO, Any

import pandas as pd
from pydantic import TypeAdapter

from subtype_explorer.analysis.procedure import KEYS
from subtype_explorer.cohort import Cohort
from subtype_explorer.dataset import Dataset, Outcome
from subtype_explorer.errors import InputError
from subtype_explorer.findings import notes
from subtype_explorer.ingest import Corrections, Reading
from subtype_explorer.ingest.account import account
from subtype_explorer.ingest.findings import Findings
from subtype_explorer.jobs.queue import submit
from subtype_explorer.resources import VERSION
from subtype_explorer.store import links, parts, uploads
from subtype_explorer.store.cache import remembered
from subtype_explorer.store.cohort_folder import NO_SUCH_COHORT, CohortFolder, Record, cohort_folders
from subtype_explorer.store.datasets import close_dataset, open_dataset, save_dataset
from subtype_explorer.store.example import EXAMPLE, example_folder
from subtype_explorer.store.folder import NotFound, new_token
from subtype_explorer.store.job import CALLS, Job, JobState
from subtype_explorer.store.links import Link
from subtype_explorer.view import View

LONGEST_NAME = 200
CORRECTIONS = TypeAdapter(Corrections)


class State(StrEnum):
    UPLOADING = "uploading"  # the present files have not been read
    READING = "reading"
    CHECKED = "checked"
    ANALYSING = "analysing"
    READY = "ready"
    FAILED = "failed"


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    created: datetime
    samples: int
    files: tuple[str, ...]
    corrections: Corrections
    state: State
    share: float
    step: str
    error: str
    reading: Reading | None
    analysed: bool  # `open` works, whatever the state: earlier results stay until new ones are whole

    @property
    def busy(self) -> bool:
        return self.state in (State.READING, State.ANALYSING)


@dataclass(frozen=True)
class Library:
    """Every method raises `NotFound` for a cohort that is missing or somebody else's."""

    owner: str

    def cohorts(self) -> list[Entry]:
        """The user's own, newest first, without the example."""
        entries = []
        for folder in cohort_folders(self.owner):
            with suppress(NotFound):  # deleted just now
                entries += [_entry(folder)] if folder.id != EXAMPLE else []
        return sorted(entries, key=lambda entry: entry.created, reverse=True)

    def entry(self, id: str) -> Entry:
        return _entry(self._folder(id))

    def wait(self, id: str, seconds: float) -> Entry:
        """The entry as soon as it is no longer busy, or else after that time."""
        folder, started = self._folder(id), time.monotonic()
        while (job := folder.job(CALLS)) and job.active and (waited := time.monotonic() - started) < seconds:
            time.sleep(min(0.003 + waited / 50, 0.5))
        return _entry(folder)

    def create(self, name: str) -> str:
        folder = CohortFolder(self.owner, new_token())
        with folder.lock():
            folder.create(Record(name=_tidy(name)))
        return folder.id

    def add(
        self,
        name: str,
        cohort: Cohort,
        results: pd.DataFrame,
        outcomes: Mapping[str, Outcome] | None = None,
        input_hash: str = "",
    ) -> str:
        """Keep a cohort that has results but no files, such as a pooled one."""
        folder = self._folder(self.create(name))
        try:
            save_dataset(folder, cohort, results, outcomes or {}, input_hash)
        except Exception:
            folder.remove()
            raise
        return folder.id

    def rename(self, id: str, name: str) -> None:
        with self._folder(id).changing() as record:
            record.name = _tidy(name)

    def delete(self, id: str) -> None:
        """Remove its files, results and links, and stop its jobs. The example comes back as new."""
        folder = self._folder(id)
        close_dataset(folder)
        folder.remove()

    def add_file(self, id: str, name: str, stream: IO[bytes]) -> None:
        uploads.add_file(self._uploaded(id), name, stream)

    def remove_file(self, id: str, name: str) -> None:
        uploads.remove_file(self._uploaded(id), name)

    def read(self, id: str, corrections: Corrections | None = None) -> None:
        """Read the files in the background, with these corrections or else the last ones."""
        _queue_calls(self._uploaded(id), Job(key=CALLS, reads=True), corrections)

    def cohort(self, id: str) -> Cohort:
        """The cohort as it was last read."""
        folder = self._folder(id)
        with folder.lock():
            draft = folder.record().draft
            if draft is None:
                raise NotFound("This cohort's files have not been read yet.")
            return parts.load_cohort(folder.part(draft))

    def analyse(self, id: str, corrections: Corrections | None = None, embeds: bool = True) -> None:
        """Classify in the background. The files are read first if that is still to do, or if there are corrections."""
        job = Job(key=CALLS, reads=corrections is not None, classifies=True, embeds=embeds)
        _queue_calls(self._uploaded(id) if job.reads else self._folder(id), job, corrections)

    def open(self, id: str) -> Dataset:
        return open_dataset(self._folder(id))

    def notes(self, id: str) -> list[str]:
        """How the files behind the present results were read, as `subtypes classify` words it."""
        folder = self._folder(id)
        with folder.lock():
            analysis = folder.record().analysis
            reading = parts.load_reading(folder.part(analysis.cohort)) if analysis else None
        dataset = open_dataset(folder)
        if reading is None:  # a pooled cohort has no files
            return [*dataset.cohort.notes, *notes(dataset.findings)]
        read = Findings(**{each.name: getattr(reading, each.name) for each in fields(Findings)})
        return [*account(dataset.cohort, read), *notes(dataset.findings)]

    def save_setting(self, id: str, key: str, value: Any) -> None:
        folder = self._folder(id)
        with folder.staging() as staged, folder.changing() as record:
            settings = parts.load_settings(folder.part(record.settings)) if record.settings else {}
            parts.save_settings(staged, settings | {key: value})
            record.settings = folder.keep(staged)

    def start(self, id: str, key: str, view: View, options: Mapping[str, Any]) -> None:
        """Run a procedure in the background. Its last outcome stays until the new one is whole."""
        folder = self._folder(id)
        open_dataset(folder)
        with folder.lock():
            submit(folder, Job(key=_job_key(key), view=view, options=dict(options)))

    def job(self, id: str, key: str) -> Job | None:
        return self._folder(id).job(_job_key(key))

    def cancel(self, id: str, key: str | None = None) -> None:
        """Stop a procedure or, without a key, the reading or classification."""
        folder = self._folder(id)
        with folder.lock():
            job = folder.stored_job(CALLS if key is None else _job_key(key))
            if job and job.active:
                folder.save_job(job.but(state=JobState.CANCELLED))

    def remembered(self, dataset: Dataset, name: str, make: Callable[[], bytes]) -> bytes:
        """A download that is slow to make, kept until the dataset changes."""
        return remembered(self._folder(dataset.id), f"{VERSION} {dataset.revision} {name}", make)

    def share(self, id: str, link: Link, page: str) -> None:
        links.add_link(self._folder(id), link, page)

    def links(self, id: str) -> list[Link]:
        return links.links_of(self._folder(id))

    def revoke(self, id: str, token: str) -> None:
        links.revoke_link(self._folder(id), token)

    def _folder(self, id: str) -> CohortFolder:
        if id == EXAMPLE:
            return example_folder(self.owner)
        folder = CohortFolder(self.owner, id)
        if not (isinstance(id, str) and re.fullmatch("[0-9a-f]{16}", id) and folder.exists()):
            raise NotFound(NO_SUCH_COHORT)
        return folder

    def _uploaded(self, id: str) -> CohortFolder:
        if id == EXAMPLE:
            raise InputError("The example's files cannot be changed. Upload yours as a new cohort.")
        return self._folder(id)


def _queue_calls(folder: CohortFolder, job: Job, corrections: Corrections | None) -> None:
    with folder.lock():
        record = folder.record()
        job.reads |= record.draft is None
        if job.reads:
            if not record.files:
                raise InputError("Add an expression file first.")
            if corrections is not None:
                record.corrections = CORRECTIONS.dump_python(corrections, mode="json")
            record.draft = None
            folder.save(record)
        submit(folder, job)


def _entry(folder: CohortFolder) -> Entry:
    with folder.lock():
        record, job = folder.record(), folder.job(CALLS)
        reading = parts.load_reading(folder.part(record.draft)) if record.draft else None
    return Entry(
        id=folder.id,
        name=record.name,
        created=record.created,
        samples=record.samples,
        files=tuple(record.files),
        corrections=CORRECTIONS.validate_python(record.corrections),
        state=_state(record, job),
        share=job.share if job and job.active else 0.0,
        step=job.step if job and job.active else "",
        error=job.message if job else "",
        reading=reading,
        analysed=record.analysis is not None,
    )


def _state(record: Record, job: Job | None) -> State:
    if job and job.active:
        return State.READING if job.reads else State.ANALYSING
    if job and job.state is JobState.FAILED:
        return State.FAILED
    if record.draft is None:
        return State.UPLOADING
    return State.READY if record.analysis and record.analysis.cohort == record.draft else State.CHECKED


def _job_key(key: str) -> str:
    if key not in KEYS:
        raise NotFound("There is no such analysis.")
    return key


def _tidy(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME] or "Untitled cohort"
