"""The API, and twenty people exploring during a large upload, on loopback.

python -m subtype_explorer.benchmarks.server FOLDER [SIZE LARGE_SIZE]
"""

import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil
import requests

from ..tests.browser.driver import serving
from .timing import centiles, row, timed

PEOPLE, SECONDS = 20, 40
THINKING = (1.0, 3.0)  # seconds between one person's actions
PAGES = ("explore", "explore", "explore", "summary", "subtypes", "outcomes", "genes", "sample")


def main(folder: Path, size: int = 1_000, large: int = 10_000) -> None:
    with tempfile.TemporaryDirectory() as store, serving(Path(store)) as address:
        cohort = _analysed(address, folder, size)
        _until_idle()
        _api(address, folder, size)
        with ThreadPoolExecutor(PEOPLE + 1) as pool:
            upload = pool.submit(_analysed, address, folder, large)
            people = [pool.submit(_explore, address, cohort, seed) for seed in range(PEOPLE)]
            memory = []
            for _ in range(6):
                time.sleep(SECONDS / 6)
                memory.append(f"{_web_server().memory_info().rss / 1e6:.0f}")
            waits = [wait for person in people for wait in person.result()]
            upload.result()
        row(f"{PEOPLE} people, {len(waits):,} actions, no error", centiles(waits), f"server MB: {', '.join(memory)}")


def _until_idle() -> None:
    """Until the example and the cohort's UMAP are made."""

    def used() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in psutil.Process().children(recursive=True))

    before = 0.0
    while (now := used()) - before > 0.1:
        before = now
        time.sleep(1)


def _api(address: str, folder: Path, size: int) -> None:
    waits = []
    for _ in range(20):
        start = time.perf_counter()
        _post(f"{address}/api/v1/classify", folder / "1.tsv")
        waits.append(time.perf_counter() - start)
    row("API, one sample", centiles(waits))
    with timed(f"API, {size:,} samples"):
        _post(f"{address}/api/v1/classify", folder / f"{size}.tsv")


def _post(url: str, *files: Path) -> dict[str, Any]:
    answer = requests.post(url, files=[("file", (file.name, file.read_bytes())) for file in files])
    answer.raise_for_status()
    return answer.json()


def _analysed(address: str, folder: Path, size: int) -> str:
    """Upload through the API, and wait for the calls."""
    with timed(f"upload and classify, {size:,}"):
        status = _post(f"{address}/api/v1/cohorts", folder / f"{size}.tsv", folder / f"{size}-clinical.csv")
        while status["state"] not in ("ready", "failed"):
            status = requests.get(f"{address}/api/v1/cohorts/{status['id']}?wait=60").json()
    if status["error"]:
        raise RuntimeError(status["error"])
    return status["id"]


def _explore(address: str, cohort: str, seed: int) -> list[float]:
    """Send what the page sends when its View changes."""
    chance, session, waits, end = random.Random(seed), requests.Session(), [], time.monotonic() + SECONDS
    while time.monotonic() < end:
        time.sleep(chance.uniform(*THINKING))
        selection = [{"column": "p_luma", "low": chance.uniform(0.1, 0.6)}]
        view = {"cohort": cohort, "page": chance.choice(PAGES), "selection": selection}
        body: Any = {"argument": {}, "view": view}
        start = time.perf_counter()
        answer = session.post(f"{address}/commands/draw", json=body)
        waits.append(time.perf_counter() - start)
        if "panel:" not in answer.text or "internal error" in answer.text:
            raise RuntimeError(answer.text[:300])
    return waits


def _web_server() -> psutil.Process:
    return psutil.Process().children()[0].children()[0]


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
