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
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from pathlib import Path

from core.jobs.queue import Lane, Ticket, redis_url, submit, take
from core.store import locks
from core.store.folder import area
from core.store.job import JobState
from core.store.shelf import shelves

log = logging.getLogger(__name__)

WORKERS = {Lane.CALLS: 2, Lane.UMAP: 1, Lane.PROCEDURES: 1}
POLL_SECONDS = {Lane.CALLS: 0.03, Lane.UMAP: 0.2, Lane.PROCEDURES: 0.2}
GRACE_SECONDS = 1.0  # for a cancelled job to notice, which saves its worker
DIED = "The worker stopped unexpectedly, perhaps for lack of memory. Start the work again."


class Worker:
    def __init__(self, lane: Lane) -> None:
        root = str(Path(__file__).resolve().parents[2])
        environment = {"NUMBA_CACHE_DIR": str(area("numba")), **os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-P", "-m", "core.jobs.worker", lane]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment, umask=0o077
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def run(self, ticket: Ticket) -> bool:
        """Return when the job is over, and say whether the process lived through it."""
        with ThreadPoolExecutor(1) as threads:
            answer = threads.submit(self._ask, ticket)
            while not wait([answer], timeout=0.2).done:
                if not ticket.wanted and not wait([answer], timeout=GRACE_SECONDS).done:
                    self.process.kill()
        if not answer.result():
            self.process.wait()
        return answer.result()

    def _ask(self, ticket: Ticket) -> bool:
        assert self.process.stdin and self.process.stdout
        try:
            print(json.dumps(ticket), file=self.process.stdin, flush=True)
            return bool(self.process.stdout.readline())
        except OSError:
            return False


class Crew:
    """One lane's workers. They start when first needed, and the one used last is used next, since it is warm."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self.idle = [Worker(lane)] if lane is Lane.CALLS else []
        self.vacancies = threading.Semaphore(WORKERS[lane])

    def serve(self) -> None:
        while True:
            self.vacancies.acquire()
            threading.Thread(target=self._see_through, args=(self._next(),), daemon=True).start()

    def _next(self) -> Ticket:
        while True:
            try:
                if ticket := take(self.lane):
                    return ticket
                time.sleep(POLL_SECONDS[self.lane])
            except Exception as error:
                log.error("The queue cannot be read: %s", error)
                time.sleep(2)

    def _see_through(self, ticket: Ticket) -> None:
        try:
            if not ticket.wanted:
                return
            worker = self._free_worker()
            if worker.run(ticket):
                self.idle.append(worker)
            else:
                _bury(ticket)
        except OSError as error:
            log.error("A job could not be run: %s", error)
            _bury(ticket)
        finally:
            self.vacancies.release()

    def _free_worker(self) -> Worker:
        with suppress(IndexError):
            while not (worker := self.idle.pop()).alive:
                pass
            return worker
        return Worker(self.lane)


def supervise() -> None:
    """Serve every lane until this process ends."""
    crews = [Crew(lane) for lane in Lane]
    try:
        recover()
    except OSError as error:
        log.error("Unfinished jobs could not be resumed: %s", error)
    for crew in crews:
        threading.Thread(target=crew.serve, name=f"{crew.lane} lane", daemon=True).start()
    threading.Event().wait()


@cache
def supervise_in_background() -> None:
    """Let a web server run its own jobs, unless they go to Redis. Of several server processes, one does at a time."""

    def when_elected() -> None:
        with locks.lock("supervisor", poll_seconds=1):
            supervise()

    if not redis_url():
        threading.Thread(target=when_elected, name="supervisor", daemon=True).start()


def recover() -> None:
    """Clear up after a crash. An interrupted job gets one more try: it may be what brought the machine down."""
    for discarded in area("trash").iterdir():
        shutil.rmtree(discarded, ignore_errors=True)
    for shelf in shelves():
        shelf.sweep()
        with shelf.lock():
            for job in filter(None, map(shelf.stored_job, shelf.job_keys())):
                if job.state is JobState.QUEUED:
                    submit(shelf, job)
                elif job.active and not job.resumed and not locks.is_in_use(job.token):
                    submit(shelf, job.but(state=JobState.QUEUED, resumed=True))


def _bury(ticket: Ticket) -> None:
    shelf = ticket.shelf
    shelf.sweep()
    with suppress(OSError), shelf.lock():
        if ticket.wanted and (job := shelf.stored_job(ticket.key)):
            shelf.save_job(job.but(state=JobState.FAILED, message=DIED))
    locks.forget(ticket.token)
