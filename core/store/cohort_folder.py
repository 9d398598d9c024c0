"""One cohort's folder. It knows nothing of who is asking: that is the Library's job.

    cohort.json   the Record, which names the parts that are current
    parts/        folders that never change once they are in place: a cohort, its results, an outcome...
    staging/      uploads and parts that are being written
    files/  jobs/  links/  cache/

Every change is a new part and then a new Record, so a crash at any moment leaves the cohort as it was.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import BaseFileLock
from pydantic import BaseModel, Field

from subtype_explorer.store import locks
from subtype_explorer.store.folder import PARTIAL, NotFound, area, needing_room, new_token, write
from subtype_explorer.store.job import INTERRUPTED, Job, JobState

NO_SUCH_COHORT = "There is no such cohort. It may have been deleted."


class Analysis(BaseModel):
    """The parts of a finished classification."""

    cohort: str
    results: str
    outcomes: dict[str, str] = {}
    input_hash: str
    models_version: str


class Record(BaseModel):
    name: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    samples: int = 0
    files: dict[str, str] = {}  # name to SHA-256, in the order of upload
    corrections: dict[str, Any] = {}
    draft: str | None = None  # the part with the cohort as last read; None until the present files have been read
    analysis: Analysis | None = None
    settings: str | None = None

    @property
    def parts(self) -> set[str]:
        analysis = self.analysis
        analysed = [analysis.cohort, analysis.results, *analysis.outcomes.values()] if analysis else []
        return {part for part in (self.draft, self.settings, *analysed) if part}


@dataclass(frozen=True)
class CohortFolder:
    owner: str
    id: str

    @property
    def path(self) -> Path:
        return area("cohorts") / self.owner / self.id

    def lock(self) -> BaseFileLock:
        """Held around every change, and while parts are being opened. It is not re-entrant."""
        return locks.lock(f"{self.owner}.{self.id}")

    def exists(self) -> bool:
        return (self.path / "cohort.json").exists()

    def create(self, record: Record) -> None:
        inner = [self.path / name for name in ("parts", "staging", "files", "jobs", "links")]
        with needing_room():
            for staged in (self.path.parent, self.path, *inner):
                staged.mkdir(mode=0o700, exist_ok=True)
        self.save(record)

    def record(self) -> Record:
        try:
            return Record.model_validate_json((self.path / "cohort.json").read_bytes())
        except FileNotFoundError:
            raise NotFound(NO_SUCH_COHORT) from None

    def save(self, record: Record) -> None:
        """Make this the Record, and remove the parts that it no longer names."""
        write(self.path / "cohort.json", record.model_dump_json().encode())
        for part in (self.path / "parts").iterdir():
            if part.name not in record.parts:
                shutil.rmtree(part, ignore_errors=True)

    @contextmanager
    def changing(self) -> Iterator[Record]:
        with self.lock():
            record = self.record()
            yield record
            self.save(record)

    def part(self, name: str) -> Path:
        return self.path / "parts" / name

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder, which disappears unless it is kept."""
        token = new_token()
        staged = self.path / "staging" / token
        with needing_room(), locks.in_use(token):
            try:
                staged.mkdir(mode=0o700)
                yield staged
            except FileNotFoundError:
                self.record()  # says so plainly if the cohort was deleted meanwhile
                raise
            finally:
                shutil.rmtree(staged, ignore_errors=True)

    def keep(self, staged: Path) -> str:
        """Turn a staging folder into a part, and return its name for the Record."""
        return staged.rename(self.part(staged.name)).name

    def stored_job(self, key: str) -> Job | None:
        try:
            return Job.model_validate_json((self.path / "jobs" / f"{key}.json").read_bytes())
        except FileNotFoundError:
            return None

    def job(self, key: str) -> Job | None:
        """The job as it truly stands: one whose worker died could not record that itself."""
        job = self.stored_job(key)
        if job is None or job.state is not JobState.RUNNING or locks.is_in_use(job.token):
            return job
        latest = self.stored_job(key)  # it may have finished while we looked
        return job.but(state=JobState.FAILED, message=INTERRUPTED) if latest == job else latest

    def wants(self, key: str, token: str) -> bool:
        """Whether this job has been neither finished, cancelled, replaced nor deleted."""
        job = self.stored_job(key)
        return job is not None and job.token == token and job.active

    def job_keys(self) -> list[str]:
        return [path.stem for path in (self.path / "jobs").glob("*.json")]

    def save_job(self, job: Job) -> None:
        write(self.path / "jobs" / f"{job.key}.json", job.model_dump_json().encode())

    def drop_job(self, key: str) -> None:
        (self.path / "jobs" / f"{key}.json").unlink(missing_ok=True)

    def sweep(self) -> None:
        """Remove what a process that was killed left half written."""
        with self.lock():
            for staged in (self.path / "staging").glob("*"):
                if not locks.is_in_use(staged.name):
                    shutil.rmtree(staged, ignore_errors=True)
                    locks.forget(staged.name)
            for partial in (path for name in (".", "jobs", "links") for path in (self.path / name).glob(f"*{PARTIAL}")):
                partial.unlink()

    def remove(self) -> None:
        with self.lock():
            self.record()
            discarded = self.path.rename(area("trash") / new_token())
        shutil.rmtree(discarded, ignore_errors=True)


def cohort_folders(owner: str = "*") -> list[CohortFolder]:
    records = area("cohorts").glob(f"{owner}/*/cohort.json")
    return [CohortFolder(record.parent.parent.name, record.parent.name) for record in records]
