"""Hands queued jobs to worker processes, stops the ones that were cancelled and replaces the ones that die.

The workers are started afresh, never forked: LightGBM and numba do not survive a fork from a process with threads.
"""

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..store import locks
from ..store.cohort_folder import CohortFolder, Damaged, cohort_folders
from ..store.folder import NotFound, area
from ..store.job import Job, JobState
from ..store.queue import QUEUED, WARM_UP, Lane, Ticket, queue_again, redis_url, submit, take

log = logging.getLogger(__name__)

WORKERS = {Lane.CALLS: 2, Lane.UMAP: 1, Lane.PROCEDURES: 1, Lane.DOWNLOADS: 2}
POLL_SECONDS = {Lane.CALLS: 0.05, Lane.UMAP: 0.2, Lane.PROCEDURES: 0.2, Lane.DOWNLOADS: 0.2}
GRACE_SECONDS = 1.0  # for a cancelled job to notice, which saves its worker
SECONDS_BETWEEN_RECOVERIES = 20
DIED = "The worker stopped unexpectedly, perhaps for lack of memory. Start the work again."


class Worker:
    def __init__(self, lane: Lane) -> None:
        package = Path(__file__).resolve().parents[2]
        is_clone = (package / "subtype_explorer.py").exists()
        root = str(package if is_clone else package.parent)
        environment = {"NUMBA_CACHE_DIR": str(area("numba")), **os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-P", "-m", "subtype_explorer.core.jobs.worker", lane]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment, umask=0o077
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def run(self, ticket: Ticket) -> bool:
        """Return when the job is over, and say whether the process lived through it."""
        assert self.process.stdin and self.process.stdout
        over = threading.Event()
        threading.Thread(target=self._kill_if_withdrawn, args=(ticket, over), daemon=True).start()
        answer = ""
        with suppress(OSError):
            print(json.dumps(ticket), file=self.process.stdin, flush=True)
            answer = self.process.stdout.readline()
        over.set()
        if not answer:
            self.process.wait()
        return bool(answer)

    def _kill_if_withdrawn(self, ticket: Ticket, over: threading.Event) -> None:
        while not over.wait(0.2):
            if not ticket.wanted and not over.wait(GRACE_SECONDS):
                self.process.kill()


class WorkerPool:
    """One lane's workers. They start when first needed, and the one used last is used next, since it is warm."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self.idle: list[Worker] = []
        self.taken: set[Ticket] = set()
        self.vacancies = threading.Semaphore(WORKERS[lane])

    def serve(self) -> None:
        while True:
            self.vacancies.acquire()
            ticket = self._next()
            self.taken.add(ticket)
            threading.Thread(target=self._run_to_the_end, args=(ticket,), daemon=True).start()

    def warm_up(self) -> None:
        if not self.idle:
            self.idle.append(Worker(self.lane))

    def _next(self) -> Ticket:
        while True:
            try:
                QUEUED[self.lane].clear()
                ticket = take(self.lane)
                if ticket is None:
                    QUEUED[self.lane].wait(POLL_SECONDS[self.lane])
                elif ticket == WARM_UP:
                    self.warm_up()
                elif ticket not in self.taken and ticket.waiting_job:
                    return ticket
            except Exception as error:
                log.error("The queue cannot be read: %s", error)
                time.sleep(2)

    def _run_to_the_end(self, ticket: Ticket) -> None:
        log.info("Running %s for cohort %s", ticket.key, ticket.cohort)
        try:
            worker = self._free_worker()
            if worker.run(ticket):
                self.idle.append(worker)
            else:
                _record_death(ticket)
                if self.lane is Lane.CALLS:
                    self.warm_up()
        except OSError as error:
            log.error("A worker could not be started: %s", error)
            _record_death(ticket)
        finally:
            self.taken.discard(ticket)
            self.vacancies.release()

    def _free_worker(self) -> Worker:
        with suppress(IndexError):
            while True:
                if (worker := self.idle.pop()).alive:
                    return worker
        return Worker(self.lane)


def supervise() -> None:
    """Serve every lane until this process ends."""
    pools = {lane: WorkerPool(lane) for lane in Lane}
    pools[Lane.CALLS].warm_up()
    recover()
    for pool in pools.values():
        threading.Thread(target=pool.serve, name=f"{pool.lane} lane", daemon=True).start()
    while True:  # another server or worker host may die at any time, and a queue may lose its tickets
        time.sleep(SECONDS_BETWEEN_RECOVERIES)
        recover(starting=False)


@cache
def supervise_in_background() -> None:
    """Let a web server run its own jobs, unless they go to Redis. Of several server processes, one does at a time."""

    def when_elected() -> None:
        with locks.lock("supervisor", poll_seconds=1):
            supervise()

    if not redis_url():
        threading.Thread(target=when_elected, name="supervisor", daemon=True).start()


def recover(starting: bool = True) -> None:
    """Clear up after a crash. An interrupted job gets one more try: it may be what brought the machine down."""
    for discarded in area("trash").iterdir():
        shutil.rmtree(discarded, ignore_errors=True)
    for folder in cohort_folders():
        try:
            if folder.record().temporary and not locks.is_in_use(folder.id):
                folder.remove()
                locks.forget(folder.id)
                continue
            jobs = _jobs(folder)
            for job in jobs:
                if job.state is JobState.QUEUED:
                    queue_again(folder, job)
            if starting or any(map(_is_interrupted, jobs)):
                folder.sweep()
                _resume(folder)
        except (Damaged, NotFound):  # its owner sees the one, and has deleted the other
            continue
        except OSError as error:
            log.error("The jobs of cohort %s could not be resumed: %s", folder.id, error)
    for path in area("locks").glob("*.*") if starting else ():
        owner, id, *_ = path.name.split(".")
        if not CohortFolder(owner, id).path.exists() and not locks.is_in_use(path.name):
            locks.forget(path.name)


def _is_interrupted(job: Job) -> bool:
    return job.state is JobState.RUNNING and not job.resumed and not locks.is_in_use(job.token)


def _resume(folder: CohortFolder) -> None:
    with folder.lock():
        for job in filter(_is_interrupted, _jobs(folder)):
            submit(folder, job.but(state=JobState.QUEUED, resumed=True))


def _jobs(folder: CohortFolder) -> list[Job]:
    return list(filter(None, map(folder.stored_job, folder.job_keys())))


def _record_death(ticket: Ticket) -> None:
    folder = ticket.folder
    folder.sweep()
    with suppress(OSError), folder.lock():
        if ticket.wanted and (job := folder.stored_job(ticket.key)):
            folder.save_job(job.but(state=JobState.FAILED, message=DIED))
    locks.forget(ticket.token)
