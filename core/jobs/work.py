"""Do one job: read, classify or run a procedure, and store what comes of it."""

import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import TypeAdapter

from subtype_explorer.analysis.embedding import FEWEST_SAMPLES
from subtype_explorer.analysis.procedure import procedure
from subtype_explorer.errors import InputError, Unavailable
from subtype_explorer.ingest import Corrections, read_files, refuse_open_questions
from subtype_explorer.jobs.inputs import inputs_of
from subtype_explorer.jobs.queue import Lane, Ticket, submit, warm_up
from subtype_explorer.methods.runner import classify
from subtype_explorer.scene import Scene
from subtype_explorer.store import locks, parts
from subtype_explorer.store.cohort_folder import Analysis, Record
from subtype_explorer.store.datasets import close_dataset, drop_procedure_jobs, open_dataset
from subtype_explorer.store.hashes import combined_hash
from subtype_explorer.store.job import CALLS, EMBEDDING, Job, JobState
from subtype_explorer.store.models import installed_models
from subtype_explorer.store.uploads import input_paths

log = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.15


class Withdrawn(BaseException):
    """The job was cancelled or replaced. Not an Exception, so that no method mistakes it for its own failure."""


def perform(ticket: Ticket) -> None:
    with locks.in_use(ticket.token), suppress(Withdrawn):
        job = ticket.waiting_job
        if job is None:
            return
        run = Run(ticket, job)
        try:
            run.to_the_end()
        except Exception as error:
            if ticket.wanted:
                message = _explain(error)
                with suppress(OSError):  # on a full disk the job shows as interrupted
                    run.report(state=JobState.FAILED, message=message)


class Run:
    def __init__(self, ticket: Ticket, job: Job) -> None:
        self.ticket, self.folder, self.job = ticket, ticket.folder, job
        self.reported = 0.0

    def to_the_end(self) -> None:
        self.report(state=JobState.RUNNING, step="Reading the files" if self.job.reads else "Starting")
        if self.job.reads:
            self.read()
        if self.job.classifies:
            self.classify()
        if self.job.key != CALLS:
            self.run_procedure()

    def read(self) -> None:
        record = self.folder.record()
        with self.folder.staging() as scratch:
            # Archives are unpacked inside the cohort's folder, where a deletion or a sweep will find them.
            usual, tempfile.tempdir = tempfile.tempdir, str(scratch)
            try:
                corrections = TypeAdapter(Corrections).validate_python(record.corrections)
                ingested = read_files(input_paths(self.folder, record), corrections)
            finally:
                tempfile.tempdir = usual
        with self.folder.staging() as staged:
            parts.save_cohort(staged, ingested.cohort, ingested.reading)
            with self.committing(reads=False, state=JobState.RUNNING if self.job.classifies else JobState.DONE) as new:
                new.draft, new.samples = self.folder.keep(staged), len(ingested.cohort.samples)
        if not self.job.classifies and new.samples >= FEWEST_SAMPLES:
            warm_up(Lane.UMAP)  # so that it compiles while the user checks what was read

    def classify(self) -> None:
        with self.folder.lock():
            draft = self.folder.record().draft
            if draft is None:
                raise Withdrawn
            cohort, reading = parts.load_cohort(self.folder.part(draft)), parts.load_reading(self.folder.part(draft))
        refuse_open_questions(reading.questions if reading else ())
        result = classify(cohort, "all", installed_models(), self.progress)
        with self.folder.staging() as staged:
            parts.save_results(staged, result.table, result.findings, result.space)
            with self.committing(state=JobState.DONE) as record:
                earlier = record.analysis
                kept_hash = earlier.input_hash if earlier else ""
                # The map depends on expression alone, so it outlasts new calls on the same cohort.
                kept_map = earlier.outcomes.get(EMBEDDING) if earlier and earlier.cohort == draft else None
                record.analysis = Analysis(
                    cohort=draft,
                    results=self.folder.keep(staged),
                    outcomes={EMBEDDING: kept_map} if kept_map else {},
                    input_hash=combined_hash(record.files.values()) if record.files else kept_hash,
                    models_version=result.models.version,
                )
                drop_procedure_jobs(self.folder)
                if self.job.embeds and not kept_map and len(result.table) >= FEWEST_SAMPLES:
                    submit(self.folder, Job(key=EMBEDDING))

    def run_procedure(self) -> None:
        scene = Scene(open_dataset(self.folder), self.job.view)
        close_dataset(self.folder)
        chosen = procedure(self.job.key)
        given = scene if chosen.variables is None else inputs_of(chosen, scene, self.job.options)
        outcome = chosen.run(given, self.job.options, self.progress)
        with self.folder.staging() as staged:
            parts.save_outcome(staged, outcome)
            with self.committing(state=JobState.DONE) as record:
                if record.analysis:
                    record.analysis.outcomes[self.job.key] = self.folder.keep(staged)

    def progress(self, share: float, step: str) -> None:
        if time.monotonic() - self.reported > SECONDS_BETWEEN_REPORTS:
            self.report(share=float(share), step=step)

    def report(self, **changes: object) -> None:
        with self.still_wanted():
            self.job = self.job.but(**changes)
            self.folder.save_job(self.job)
        self.reported = time.monotonic()

    @contextmanager
    def committing(self, **changes: object) -> Iterator[Record]:
        """Change the Record and the job together."""
        with self.still_wanted():
            record = self.folder.record()
            yield record
            self.folder.save(record)
            self.job = self.job.but(**changes)
            self.folder.save_job(self.job)

    @contextmanager
    def still_wanted(self) -> Iterator[None]:
        with self.folder.lock():
            if not self.ticket.wanted:
                raise Withdrawn
            yield


def _explain(error: Exception) -> str:
    if isinstance(error, InputError | Unavailable):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Close other programs, or split the cohort."
    log.error("A job failed", exc_info=error)
    return f"The work failed with an internal error ({type(error).__name__}). The server's log has the details."
