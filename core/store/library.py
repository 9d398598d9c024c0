"""One user's cohorts. Pages and routes reach the store only through a Library, so ownership is enforced here alone."""

import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from itertools import chain, count
from typing import IO, Any

from ..analysis.procedure import KEYS
from ..archives.mirror import check_allowed
from ..archives.request import accession_of
from ..archives.standard import standard_cohort
from ..cohort import Cohort
from ..dataset import Dataset
from ..errors import InputError
from ..ingest import Corrections
from ..ingest.account import account
from ..ingest.findings import Findings
from ..resources import VERSION
from ..views.view import View
from . import links, locks, parts, uploads
from .cache import remembered
from .cohort_folder import CORRECTIONS, NO_SUCH_COHORT, CohortFolder, Record, Source, cohort_folders
from .damage import opening_parts, repair, salvaged_record
from .datasets import close_dataset, open_dataset, save_dataset
from .entry import Entry, State, entry_of
from .example import EXAMPLE, FILES, example_folder, has_earlier, is_earlier
from .folder import NotFound, area, new_token
from .job import CALLS, DOWNLOAD, Job, JobState
from .links import Link
from .pooling import pool_of
from .pools import holds_members
from .queue import submit
from .user_files import PREFERENCES, SIGNATURES, USER_FILES, Signatures

LONGEST_NAME = 200
ONLY_Z_SCORES = (
    "This pool keeps only z-scores, from which its calls cannot be made again. Analyse its cohorts, and pool them anew."
)


@dataclass(frozen=True)
class Library:
    """Every method raises `NotFound` for a cohort that is missing or somebody else's."""

    owner: str

    def cohorts(self) -> list[Entry]:
        """The user's own, newest first, without the example."""
        entries = []
        for folder in self._listed():
            with suppress(NotFound):  # deleted just now
                entries.append(entry_of(folder))
        return sorted(entries, key=lambda entry: entry.created, reverse=True)

    def entry(self, id: str) -> Entry:
        return entry_of(self._folder(id))

    def wait(self, id: str, seconds: float) -> Entry:
        """The entry as soon as it is no longer busy, or else after that time."""
        folder, started = self._folder(id), time.monotonic()
        while (job := folder.job(CALLS)) and job.active and (waited := time.monotonic() - started) < seconds:
            time.sleep(min(0.003 + waited / 50, 0.5))
        return entry_of(folder)

    def unused_name(self, name: str) -> str:
        """`name`, with a number after it if another cohort has it."""
        name, taken = _tidy(name), set()
        for folder in self._listed():
            with suppress(NotFound):
                taken.add(salvaged_record(folder).name)
        numbered = (f"{name[: LONGEST_NAME - 6]} {number}" for number in count(2))
        return next(each for each in chain([name], numbered) if each not in taken)

    def create(self, name: str, methods: tuple[str, ...] | None = None) -> str:
        return self._create(new_token(), Record(name=_tidy(name), methods=methods))

    @contextmanager
    def temporary(self, methods: tuple[str, ...] | None = None) -> Iterator[str]:
        """A cohort that is never listed and ends with the block. If the server dies first, the next one removes it."""
        with locks.in_use(id := new_token()):
            self._create(id, Record(name="", methods=methods, temporary=True))
            try:
                yield id
            finally:
                self.delete(id)

    def pool(self, ids: Sequence[str]) -> str:
        """Keep these cohorts as one. The pool is out of date once one of them changes."""
        return self.add(*pool_of([self._folder(id) for id in ids]))

    def add(self, dataset: Dataset, sources: Sequence[Source] = ()) -> str:
        """Keep a cohort that has results but no files."""
        record = Record(name=self.unused_name(dataset.name), sources=list(sources))
        folder = self._folder(self._create(new_token(), record))
        try:
            save_dataset(folder, dataset)
        except Exception:
            folder.remove()
            raise
        return folder.id

    def fetch(self, accession_or_name: str) -> str:
        """Start a cohort whose files are downloaded from a public archive, and then read, in the background."""
        check_allowed()
        accession = accession_of(accession_or_name)
        known = standard_cohort(accession)
        folder = self._folder(self.create(self.unused_name(f"{known.name} ({accession})" if known else accession)))
        with folder.lock():
            submit(folder, Job(key=DOWNLOAD, options={"accession": accession}))
        return folder.id

    def fetch_again(self, id: str, platform: str = "", file: str = "") -> None:
        """After a failure, or with the answer to what the download asked."""
        folder = self._folder(id)
        answers = {key: answer for key, answer in (("platform", platform), ("file", file)) if answer}
        with folder.lock():
            job = folder.job(DOWNLOAD)
            if job and not job.active and job.options:
                submit(folder, Job(key=DOWNLOAD, options=job.options | answers))

    def download(self, id: str) -> Job | None:
        """The cohort's download, for as long as its files have not come."""
        return self._folder(id).job(DOWNLOAD)

    @property
    def has_earlier_example(self) -> bool:
        return has_earlier(self.owner)

    def add_present_example(self) -> str:
        """As a cohort of her own, for a user whose copy of the example is an earlier release's."""
        id = self.create(self.unused_name("TCGA-BRCA"))
        for path in FILES:
            with path.open("rb") as file:
                self.add_file(id, path.name, file)
        self.analyse(id)
        return id

    def rename(self, id: str, name: str) -> None:
        with self._folder(id).changing() as record:
            record.name = _tidy(name) if name.strip() else record.name

    def delete(self, id: str) -> None:
        """Remove its files, results and links, and stop its jobs. The example comes back as new."""
        folder = self._folder(id)
        close_dataset(folder)
        folder.remove()

    def delete_everything(self) -> None:
        for folder in cohort_folders(self.owner):
            folder.remove()
        shutil.rmtree(area("cohorts") / self.owner, ignore_errors=True)

    def repair(self, id: str) -> None:
        """Save what can be saved of a damaged cohort, and read its files again for the user to check."""
        folder = self._folder(id)
        repair(folder)
        entry = entry_of(folder)
        if entry.files and entry.state is not State.READY:
            self.read(id)
        elif entry.can_analyse and not entry.analysed:
            self.analyse(id)

    def add_file(self, id: str, name: str, stream: IO[bytes]) -> str:
        """Returns the name that it is kept under, which has a number in it if another file has that name."""
        return uploads.add_file(self._uploaded(id), name, stream)

    def remove_file(self, id: str, name: str) -> None:
        """Remove a file or a folder. It can be restored until the next analysis."""
        uploads.remove_files(self._uploaded(id), name)

    def restore_file(self, id: str, name: str) -> None:
        uploads.restore_files(self._uploaded(id), name)

    def read(self, id: str, corrections: Corrections | None = None) -> None:
        """Read the files in the background, with these corrections or else the last ones."""
        _queue_calls(self._uploaded(id), Job(key=CALLS, reads=True), corrections)

    def cohort(self, id: str) -> Cohort:
        """The cohort as it was last read."""
        folder = self._folder(id)
        with folder.lock():
            record = folder.record()
            if record.draft is None:
                raise NotFound("This cohort's files have not been read yet.")
            with opening_parts(folder, record, record.draft):
                return parts.load_cohort(folder.part(record.draft))

    def analyse(
        self, id: str, corrections: Corrections | None = None, embeds: bool = True, may_remove: Iterable[str] = ()
    ) -> None:
        """Classify in the background. The files are read first if that is still to do, or if there are corrections.

        If that would cost a finished run that is not in `may_remove`, nothing changes: see `Entry.would_remove`.
        """
        given = corrections is not None
        job = Job(key=CALLS, reads=given, strict=given, classifies=True, embeds=embeds, may_remove=(*may_remove,))
        _queue_calls(self._uploaded(id) if job.reads else self._folder(id), job, corrections)

    def open(self, id: str) -> Dataset:
        return open_dataset(self._folder(id))

    def how_read(self, id: str) -> list[str]:
        """How the files behind the present results were read, as `subtypes classify` words it."""
        folder = self._folder(id)
        with folder.lock():
            record = folder.record()
            part = record.analysis.cohort if record.analysis else None
            with opening_parts(folder, record, part):
                reading = parts.load_reading(folder.part(part)) if part else None
        dataset = open_dataset(folder)
        if reading is None:  # a pooled cohort has no files
            return list(dataset.cohort.notes)
        read = Findings(**{each.name: getattr(reading, each.name) for each in fields(Findings)})
        return account(dataset.cohort, read)

    def save_setting(self, id: str, key: str, value: Any) -> None:
        """Keep any JSON with the cohort, for `Dataset.settings`. None removes the setting."""
        self.change_setting(id, key, lambda _: value)

    def change_setting(self, id: str, key: str, change: Callable[[Any], Any]) -> None:
        """Replace a setting, or None, with what `change` makes of it. No other change comes between the two."""
        folder = self._folder(id)
        with folder.staging() as staged, folder.changing() as record:
            with opening_parts(folder, record, record.settings):
                settings = parts.load_settings(folder.part(record.settings)) if record.settings else {}
            settings[key] = change(settings.get(key))
            parts.save_settings(staged, {name: kept for name, kept in settings.items() if kept is not None})
            record.settings = folder.keep(staged)

    def preferences(self) -> dict[str, Any]:
        """Her choices that hold for all her cohorts."""
        return PREFERENCES.load(self.owner)

    def save_preference(self, key: str, value: Any) -> None:
        with PREFERENCES.changing(self.owner) as preferences:
            preferences[key] = value

    def signatures(self) -> Signatures:
        """The user's own, in the order of saving. Each is a column of all her cohorts."""
        return SIGNATURES.load(self.owner)

    def save_signatures(self, added: Mapping[str, Mapping[str, float]]) -> None:
        with SIGNATURES.changing(self.owner) as signatures:
            signatures |= SIGNATURES.content.validate_python(added)

    def delete_signature(self, name: str) -> None:
        with SIGNATURES.changing(self.owner) as signatures:
            signatures.pop(name, None)

    def lost_files(self) -> list[str]:
        """Which of "signatures" and "preferences" are stored, and cannot be read."""
        return [file.name for file in USER_FILES if file.is_lost(self.owner)]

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

    def _create(self, id: str, record: Record) -> str:
        folder = CohortFolder(self.owner, id)
        with folder.lock():
            folder.create(record)
        return id

    def _listed(self) -> Iterator[CohortFolder]:
        for folder in cohort_folders(self.owner):
            with suppress(NotFound):
                if folder.id != EXAMPLE and not salvaged_record(folder).temporary:
                    yield folder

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
        folder = self._folder(id)
        record = folder.record()
        if record.analysis and not (record.files or record.removed) and record.draft:
            raise InputError("A pool has no files of its own. Add them to one of its cohorts, and pool again.")
        return folder


def _queue_calls(folder: CohortFolder, job: Job, corrections: Corrections | None) -> None:
    with folder.lock():
        record = folder.record()
        has_files = bool(record.files) or (folder.id == EXAMPLE and not is_earlier(record))
        record.drop += 1
        if has_files:  # reading relies on models too
            job.reads |= record.draft is None or record.draft == (record.analysis and record.analysis.cohort)
        elif job.reads or not (record.draft or record.sources):
            raise InputError("Add an expression file first.")
        elif record.draft and folder.id != EXAMPLE and not holds_members(folder.part(record.draft)):
            raise InputError(ONLY_Z_SCORES)
        if corrections is not None:
            record.corrections = CORRECTIONS.dump_python(corrections, mode="json", exclude_defaults=True)
        if job.reads and not (job.classifies and corrections is None):
            record.draft = None
        if record.files:
            folder.save(record)
        submit(folder, job)


def _job_key(key: str) -> str:
    if key not in KEYS:
        raise NotFound("There is no such analysis.")
    return key


def _tidy(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME] or "Untitled cohort"
