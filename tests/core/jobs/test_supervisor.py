"""Real servers and workers, which are stopped, killed and starved of disk."""

import gzip
import os
import shutil
import socket
import sys

import psutil
import pytest
import requests

from ....core.store.folder import data_folder
from ....core.store.users import add_user, issue_token
from ....core.views.view import View
from ...hosting import (
    PASSWORD,
    SUBTYPES,
    add_small,
    ended,
    kill_with_descendants,
    running,
    server,
    tumours,
    until,
    uploaded,
    work_off,
    workers,
)
from ...small import PART, part_of_example

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses gunicorn and POSIX limits")


@pytest.fixture
def signed(store):
    """An account that owns the `library`. With it, no worker spends time on the example."""
    add_user("ann", PASSWORD, take_local_cohorts=True)
    return {"Authorization": f"Bearer {issue_token('ann')}"}


def stuck_in_a_job(process, library):
    """Freeze a worker in the middle of reading, as if in a native call that never returns."""
    id = uploaded(library, part_of_example(), "expression.tsv.gz")
    library.analyse(id)
    until(lambda: library.entry(id).step == "Reading the files")
    worker = max(workers(process, "calls"), key=lambda worker: worker.create_time())
    until(lambda: any(unfinished(id)))
    worker.suspend()
    return id, worker


def unfinished(id):
    return data_folder().glob(f"cohorts/*/{id}/staging/*")


def finishes(library, id):
    entry = library.wait(id, 120)
    assert entry.state not in ("reading", "analysing"), entry  # its step tells a lost ticket from a stuck worker
    return entry


def classified(library, count=3):
    id = uploaded(library, tumours(count))
    library.analyse(id, embeds=False)
    return finishes(library, id)


def test_a_cancel_stops_a_stuck_worker_and_a_killed_worker_fails_its_job(library, signed):
    with server() as process:
        id, worker = stuck_in_a_job(process, library)
        library.cancel(id)
        until(lambda: ended(worker) and not any(unfinished(id)) and workers(process, "calls"))
        assert library.entry(id).state == "uploading"

        id, worker = stuck_in_a_job(process, library)
        worker.kill()
        until(lambda: "stopped unexpectedly" in library.entry(id).error)
        assert classified(library).state == "ready"


def test_calls_do_not_wait_for_a_umap_and_workers_die_with_their_server(library, signed):
    id = uploaded(library, tumours(22))
    library.analyse(id, embeds=False)
    work_off()
    with server() as process:
        library.start(id, "embedding", View(), {})
        [mapper] = until(lambda: workers(process, "umap"))
        mapper.suspend()
        assert classified(library).state == "ready"
        assert library.job(id, "embedding").active

        mapper.resume()
        family = process.children(recursive=True)
        try:
            process.kill()
            until(lambda: all(map(ended, family)), seconds=60)
        finally:
            for member in family:
                kill_with_descendants(member)


def test_after_a_crash_in_an_upload_and_a_job_nothing_is_lost_and_the_job_resumes(library, signed):
    finished, receiving = add_small(library), library.create("Half sent")
    with server() as process, socket.create_connection(("127.0.0.1", process.port)) as connection:
        connection.sendall(half_an_upload(receiving, signed))
        until(lambda: any(unfinished(receiving)))
        interrupted, _ = stuck_in_a_job(process, library)
        kill_with_descendants(process)
    until(lambda: "Interrupted" in library.entry(interrupted).step)  # once the last of its threads has let go

    with server() as process:
        until(lambda: library.entry(interrupted).state == "ready")
        assert len(library.open(interrupted).results) == PART
        assert requests.get(f"{process.url}/cohorts/{finished}/results.csv", headers=signed).text.count("\n") == 7
        assert (library.entry(receiving).files, list(unfinished(receiving))) == ((), [])


def test_a_classification_that_a_restart_cuts_short_keeps_nothing(library, signed):
    with server() as process, socket.create_connection(("127.0.0.1", process.port)) as connection:
        [worker] = until(lambda: workers(process, "calls"))
        worker.suspend()
        form = requests.Request("POST", process.url, files={"file": ("e.tsv", tumours())}, headers=signed).prepare()
        head = "".join(f"{name}: {value}\r\n" for name, value in form.headers.items())
        connection.sendall(f"POST /api/v1/classify HTTP/1.1\r\nHost: 127.0.0.1\r\n{head}\r\n".encode() + form.body)
        until(lambda: any(data_folder().glob("cohorts/*/*/jobs/calls.json")))
        kill_with_descendants(process)
    assert library.cohorts() == []
    with server():
        until(lambda: not [*data_folder().glob("cohorts/*/*"), *data_folder().glob("trash/*")])


def half_an_upload(id, signed):
    head = f"PUT /cohorts/{id}/files/e.tsv HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: {signed['Authorization']}\r\n"
    return f"{head}Content-Length: {2 * len(tumours())}\r\n\r\n".encode() + tumours()


def test_bare_gunicorn_runs_jobs_once_and_keeps_no_upload_that_was_cut_off(library, signed):
    command = [sys.executable, "-m", "gunicorn", "--preload", "--workers=2", "--bind=127.0.0.1:{port}", "app:server"]
    with server(command) as process:
        id = library.create("Half sent")
        with socket.create_connection(("127.0.0.1", process.port)) as connection:
            connection.sendall(half_an_upload(id, signed))
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(100).startswith(b"HTTP/1.1 400")
        assert library.entry(id).files == ()
        assert classified(library).state == "ready"
        assert len(workers(process, "calls")) == 1


def test_without_room_uploads_and_jobs_fail_with_a_message_and_cohorts_still_open(library, signed):
    import resource

    finished = add_small(library)
    large = uploaded(library, tumours(25))  # as numbers, it outgrows the limit
    room = 600_000
    with server(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))) as process:
        refused = requests.put(f"{process.url}/cohorts/{large}/files/more", bytes(50 * room), headers=signed)
        assert (refused.status_code, "no room" in refused.json()["error"]) == (507, True)
        library.analyse(large)
        entry = finishes(library, large)
        assert (entry.files, "no room" in entry.error) == (("expression.tsv",), True)
        assert list(unfinished(large)) == []
        packed = {"file": ("e.tsv.gz", gzip.compress(tumours(20)))}  # it fits until it is unpacked
        refused = requests.post(f"{process.url}/api/v1/classify", files=packed, headers=signed)
        assert (refused.status_code, "no room" in refused.json()["error"]) == (507, True)
        assert requests.get(f"{process.url}/cohorts/{finished}/results.csv", headers=signed).ok
        assert classified(library).state == "ready"


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server on the PATH")
def test_two_workers_share_the_jobs_of_a_redis_queue(library, signed, monkeypatch, tmp_path_factory):
    place = tmp_path_factory.mktemp("redis")  # a socket's path must be short
    monkeypatch.setenv("SUBTYPES_REDIS_URL", f"unix://{place}/socket")
    unqueued = uploaded(library)
    library.analyse(unqueued)
    assert "could not be queued" in library.entry(unqueued).error

    redis = ["redis-server", "--port", "0", "--unixsocket", str(place / "socket"), "--save", "", "--dir", str(place)]
    with running(redis), server() as web, running([*SUBTYPES, "worker"]) as one, running([*SUBTYPES, "worker"]) as two:
        until(lambda: workers(one, "calls") and workers(two, "calls"))
        for busy, away in ((one, two), (two, one)):
            away.suspend()
            until(lambda away=away: away.status() == psutil.STATUS_STOPPED)
            spent = sum(worker.cpu_times().user for worker in workers(busy, "calls"))
            answer = requests.post(f"{web.url}/api/v1/classify", files={"file": ("e.tsv", tumours())}, headers=signed)
            assert len(answer.json()["results"]) == 3
            assert sum(worker.cpu_times().user for worker in workers(busy, "calls")) > spent
            away.resume()
        assert workers(web, "calls") == []
