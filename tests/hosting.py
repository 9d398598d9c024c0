"""What the tests of the store, the jobs and the server share. Every process here is one that the test started."""

import io
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil
import pytest
import requests

from ..core.jobs.work import perform
from ..core.store import example
from ..core.store.library import Library
from ..core.store.models import installed_models
from ..core.store.queue import WARM_UP, Lane, take
from ..core.store.users import LOCAL, sign_in_required
from .small import RSEM_FILE, rsem_tumours, small_dataset

ROOT = Path(__file__).resolve().parents[1]
SUBTYPES = [sys.executable, str(ROOT / "subtype_explorer.py")]
PASSWORD = "a long enough password"


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """An empty data folder. Its example is small, since any view of other cohorts builds it; a server's is whole."""
    monkeypatch.setattr(example, "FILES", (RSEM_FILE,))
    monkeypatch.setenv("SUBTYPES_DATA_DIR", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture
def library(store):
    return Library(LOCAL)


@cache
def tumours(count=3, after=0):
    """An expression file with a few tumours of TCGA."""
    return rsem_tumours().iloc[:, after : after + count].to_csv(sep="\t").encode()


def uploaded(library, content=None, name="expression.tsv"):
    id = library.create("Trial")
    library.add_file(id, name, io.BytesIO(content or tumours()))
    return id


def analysed(library, count=3):
    id = uploaded(library, tumours(count))
    library.analyse(id)
    work_off()
    return id


def add_small(library, **more):
    return library.add(small_dataset(**{"models_version": installed_models().version} | more))


def work_off(lane=Lane.CALLS):
    """Do a lane's queued jobs in this process."""
    while ticket := take(lane):
        if ticket != WARM_UP:
            perform(ticket)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_with_descendants(process):
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        for stop in (psutil.Process.suspend, psutil.Process.kill):
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    stop(member)
        until(lambda: all(map(ended, family)))


@contextmanager
def running(command, **more):
    process = psutil.Popen(command, cwd=ROOT, env=os.environ, stdin=subprocess.DEVNULL, **more)
    try:
        yield process
    finally:
        kill_with_descendants(process)
        process.wait()


@contextmanager
def server(command=(*SUBTYPES, "serve", "--port", "{port}"), **more):
    """Yields the process, with its `port` and `url`. It finds a small example, and spends no time on the real one."""
    if not sign_in_required():
        example.example_folder(LOCAL)
    port = free_port()
    with running([part.format(port=port) for part in command], **more) as process:
        process.port, process.url = port, f"http://127.0.0.1:{port}"

        def answers():
            assert process.poll() is None, "the server stopped"
            with suppress(requests.ConnectionError):
                return requests.get(f"{process.url}/healthz").ok

        until(answers)
        yield process


def workers(process, lane):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [child] if child.cmdline()[-2:] == ["subtype_explorer.core.jobs.worker", lane] else []
    return found
