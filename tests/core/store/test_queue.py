"""No job is left waiting for a ticket that never comes."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from ....core.jobs.supervisor import recover
from ....core.store.folder import area
from ....core.store.queue import WARM_UP, Lane, take
from ...hosting import ROOT, until, uploaded, work_off


def test_lanes_that_start_together_get_the_tickets_of_another_process(monkeypatch):
    """Closing any handle of a file drops the locks that SQLite holds on it in that process."""
    database, close = area("queue") / "queue.sqlite", os.close

    def close_late(handle):
        if database.exists() and os.path.samestat(os.fstat(handle), database.stat()):
            time.sleep(0.3)
        close(handle)

    with monkeypatch.context() as patched, ThreadPoolExecutor() as threads:
        patched.setattr(os, "close", close_late)
        first = threads.submit(take, Lane.UMAP)
        until(database.exists)
        assert (take(Lane.CALLS), first.result()) == (None, None)
    send = "from subtype_explorer.core.store.queue import Lane, warm_up; warm_up(Lane.CALLS)"
    subprocess.run([sys.executable, "-c", send], cwd=ROOT, check=True)
    assert take(Lane.CALLS) == WARM_UP


def test_a_job_whose_ticket_was_lost_is_done_without_a_restart(library):
    id = uploaded(library)
    library.analyse(id)
    assert take(Lane.CALLS).cohort == id
    recover(starting=False)
    work_off()
    assert library.entry(id).state == "ready"
