"""The queues: huey on SQLite, or on Redis when SUBTYPES_REDIS_URL is set. A message is a Ticket and holds no data."""

import os
import sqlite3
import threading
from contextlib import closing, suppress
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from huey import Huey, RedisHuey, SqliteHuey
from huey.serializer import JSONSerializer
from redis import RedisError

from .cohort_folder import CohortFolder
from .folder import NoRoom, area, lacks_room
from .job import CALLS, DOWNLOAD, EMBEDDING, Job, JobState

QUEUE_ERRORS = (RedisError, sqlite3.Error, OSError)


class Lane(StrEnum):
    """Each lane has workers of its own, so that a classification never waits behind a long procedure."""

    CALLS = "calls"
    UMAP = "umap"  # a process compiles UMAP once, slowly, so all that needs it goes to the same one
    PROCEDURES = "procedures"
    DOWNLOADS = "downloads"


LANES = {CALLS: Lane.CALLS, DOWNLOAD: Lane.DOWNLOADS, EMBEDDING: Lane.UMAP, "bcc_clustering": Lane.UMAP}


class Ticket(NamedTuple):
    owner: str
    cohort: str
    key: str
    token: str

    @property
    def folder(self) -> CohortFolder:
        return CohortFolder(self.owner, self.cohort)

    @property
    def wanted(self) -> bool:
        return self.folder.wants(self.key, self.token)

    @property
    def waiting_job(self) -> Job | None:
        """The job, unless a worker has taken it or it is no longer wanted."""
        job = self.folder.stored_job(self.key)
        return job if job and job.token == self.token and job.state is JobState.QUEUED else None


WARM_UP = Ticket("", "", "", "")
QUEUED = {lane: threading.Event() for lane in Lane}  # spares a supervisor in this process the wait for its next poll


def redis_url() -> str:
    return os.environ.get("SUBTYPES_REDIS_URL", "")


def submit(folder: CohortFolder, job: Job) -> None:
    """Record a job and queue it. The caller holds the folder's lock."""
    folder.save_job(job)
    try:
        _send_ticket(folder, job)
    except QUEUE_ERRORS as error:
        if lacks_room(error):
            folder.fail_for_want_of_room(job.key)
            raise NoRoom from error
        message = f"The job could not be queued ({error}). Try again, or tell whoever hosts the app."
        folder.save_job(job.but(state=JobState.FAILED, message=message))


def queue_again(folder: CohortFolder, job: Job) -> None:
    """For a waiting job whose ticket may have been lost. A second ticket does no harm."""
    with suppress(*QUEUE_ERRORS):
        _send_ticket(folder, job)


def warm_up(lane: Lane) -> None:
    """Have a worker start and warm up, for a job that is likely to come."""
    with suppress(*QUEUE_ERRORS):
        _put(lane, WARM_UP)


def take(lane: Lane) -> Ticket | None:
    """The lane's next ticket, if it has one."""
    queue = _queue(lane, redis_url(), area("queue"))
    task = queue.dequeue()
    if task is None:
        return None
    queue.ack(task)
    return Ticket(*task.args)


def _send_ticket(folder: CohortFolder, job: Job) -> None:
    _put(LANES.get(job.key, Lane.PROCEDURES), Ticket(folder.owner, folder.id, job.key, job.token))


def _put(lane: Lane, ticket: Ticket) -> None:
    queue = _queue(lane, redis_url(), area("queue"))
    queue.enqueue(queue.ticket.s(*ticket))
    QUEUED[lane].set()


@cache
def _queue(lane: Lane, url: str, folder: Path) -> Huey:
    common = {"name": f"subtypes_{lane}", "results": False, "serializer": JSONSerializer()}
    if url:
        queue = RedisHuey(url=url, blocking=False, **common)  # a blocking pop would lose a ticket to a host that hangs
    else:
        path = folder / "queue.sqlite"
        # Closing a file drops this process's locks on it, so no other lane may be connected while it is being made.
        with FileLock(folder / "lock", mode=0o600):
            _discard_if_damaged(path)
            if not path.exists():
                path.touch(mode=0o600)
            queue = SqliteHuey(filename=str(path), fsync=False, **common)
    queue.ticket = queue.task(name="ticket")(lambda *ticket: None)  # the supervisor runs it, in a worker process
    return queue


def _discard_if_damaged(path: Path) -> None:
    """Nothing is lost with it: the supervisor queues every waiting job again."""
    try:
        if path.exists():
            with closing(sqlite3.connect(path)) as database:
                database.execute("pragma quick_check").fetchall()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise
        for file in path.parent.glob(f"{path.name}*"):
            file.unlink(missing_ok=True)
