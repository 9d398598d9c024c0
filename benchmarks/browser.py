"""What a user waits for, timed in Chromium.

python -m subtype_explorer.benchmarks.browser FOLDER [SIZE...]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from playwright.sync_api import sync_playwright

from ..pages.catalogue import PAGES
from ..tests.browser.driver import ROOT, App, launch, serving
from .timing import baseline, centiles, row, timed

# Runs an action in the page, and returns the seconds until every panel is redrawn and the frame is on screen.
UNTIL_PAINTED = """async ([action, argument]) => {
  const section = () => document.querySelector(".section")?.dataset.open;
  const [start, left] = [performance.now(), action === "open" ? section() : null];
  if (left) document.querySelector(argument).click();
  else subtypes.actions[action](argument);
  while (!section() || section() === left || document.querySelector(".card.waiting, body.drawing")) {
    await new Promise((done) => setTimeout(done, 2));
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}"""
UNTIL_FOUND = """async (typed) => {
  const [box, list] = ["search", "search-results"].map((id) => document.getElementById(id));
  box.focus();
  await new Promise((done) => setTimeout(done, 100));
  const start = performance.now();
  box.value = typed;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise((done) => new MutationObserver(done).observe(list, { childList: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const seconds = (performance.now() - start) / 1000;
  box.value = "";
  box.blur();
  return seconds;
}"""
SEARCHED = ("ESR1", "her2", "fox", "S0004", "kaplan meier", "cox", "luminal", "stage", "tp53 mutation", "s", "zzzz")
GENES = ("ESR1", "MKI67", "FOXA1", "EGFR", "AR")
PRESS_ANALYSE = """() => {
  const button = [...document.querySelectorAll("button:enabled")].find((each) => each.textContent === "Analyse");
  button?.click();
  return button;
}"""


def main(folder: Path, sizes: list[int]) -> None:
    for setting in ("NUMBA_CACHE_DIR", "PYTHONDONTWRITEBYTECODE"):  # the server runs as a new installation does
        os.environ.pop(setting, None)
    with tempfile.TemporaryDirectory() as store, sync_playwright() as playwright:
        browser, start = launch(playwright), time.perf_counter()
        with serving(Path(store)) as address:
            app = App(browser, address)
            app.open("example")
            row("fresh installation, from serve to the example's Explore page", f"{time.perf_counter() - start:.2f} s")
            with timed("fresh installation, from the drop to the cohort's own UMAP, 100"):
                _until_calls(app, folder, 100)
            _first_umap_in_python(store)
            for size in sizes:
                _upload(app, folder, size)
                _explore(app, size)
                _open_sections(app, size)
                _ask(app, size)
                _laboratory(app, folder, size)


def _first_umap_in_python(store: str) -> None:
    """A new process, which finds what the app has compiled."""
    script = "import numpy, pandas, subtype_explorer as se; "
    script += "se.stats.umap_coordinates(pandas.DataFrame(numpy.random.default_rng(0).normal(size=(100, 50))))"
    with timed("the first UMAP in Python, after the app's, 100"):
        subprocess.run(
            [sys.executable, "-c", script], check=True, cwd=ROOT, env=os.environ | {"SUBTYPES_DATA_DIR": store}
        )


def _until_calls(app: App, folder: Path, size: int) -> float:
    """The Check page is confirmed as soon as it shows, so none of its time is hidden in the user's."""
    app.page.goto("/")
    with app.page.expect_request("**/read"):
        app.drop(folder / f"{size}.tsv", folder / f"{size}-clinical.csv")
    start = time.perf_counter()
    app.page.wait_for_function(PRESS_ANALYSE, polling=20)
    app.settle()
    seconds = time.perf_counter() - start
    _until_mapped(app)
    return seconds


def _until_mapped(app: App) -> None:
    app.go("explore", "overview")
    app.panel("umap").get_by_text("Nearby tumours").wait_for()
    app.settle()


def _upload(app: App, folder: Path, size: int) -> None:
    runs = 3 if size == 1_000 else 1
    unit, waits = baseline(folder / f"{size}.tsv", runs), [_until_calls(app, folder, size) for _ in range(runs)]
    seconds, first = statistics.median(waits), f"first {waits[0]:.2f} s"
    row(f"end of upload to calls on screen, {size:,}", f"{seconds:.2f} s", f"{seconds / unit:.2f} baselines", first)
    _add(app, folder / f"{size}.maf")
    _until_mapped(app)


def _add(app: App, file: Path) -> float:
    """The seconds from the drop to the new results."""
    app.page.get_by_role("link", name="Files", exact=True).click()
    app.page.get_by_role("button", name="Choose files").wait_for()
    start = time.perf_counter()
    with app.page.expect_response("**/read"):
        app.drop(file)
    app.page.wait_for_function(PRESS_ANALYSE, polling=20)
    app.settle()
    return time.perf_counter() - start


def _seconds(app: App, action: str, argument: object) -> float:
    app.page.wait_for_timeout(100)
    seconds = app.page.evaluate(UNTIL_PAINTED, [action, argument])
    if app.problems or app.page.locator(".card.no-data", has_text="internal error").count():
        raise RuntimeError(f"{action} {argument} failed: {app.problems}")
    return seconds


def _set(app: App, panel: str, **options: object) -> float:
    """As a change of options that this panel must show."""
    before = app.panel(panel).text_content()
    seconds = _seconds(app, "options", options)
    if app.panel(panel).text_content() == before or not app.panel(panel).locator(".n").text_content():
        raise RuntimeError(f"{panel} does not show {options}")
    return seconds


def _explore(app: App, size: int) -> None:
    selections, filters = [], []
    for turn in range(1, 9):
        lasso = [{"column": "@sample", "values": [f"S{number:05}" for number in range(turn, size, turn + 2)]}]
        cell = [{"column": "bcc", "values": [("LumA", "LumB", "Basal")[turn % 3]]}]
        brush = [{"column": "p_luma", "low": turn / 20, "high": 1}]
        selections += [_seconds(app, "select", conditions) for conditions in (lasso, cell, brush)]
        filters += [_seconds(app, "keep", None), _seconds(app, "unfilter", 0)]
    row(f"selection, {size:,}", centiles(selections))
    row(f"filter, {size:,}", centiles(filters))
    row(f"colour by a new gene, {size:,}", _at_most(_set(app, "umap", colour=f"@gene:{gene}") for gene in GENES))
    _seconds(app, "reset", ["colour"])
    row(
        f"the search box, from the key, {size:,}", centiles([app.page.evaluate(UNTIL_FOUND, each) for each in SEARCHED])
    )


def _at_most(seconds: Iterable[float]) -> str:
    return f"at most {max(seconds):.2f} s"


def _open_sections(app: App, size: int) -> None:
    """Each tab and fold that the cohort is offered, for the first time. Explore comes last, as it is open."""
    waits: dict[str, float] = {}

    def follow(link: str) -> None:
        if app.page.locator(f"{link}:not(.current)").count():
            seconds = _seconds(app, "open", link)
            waits.setdefault(str(app.page.locator(".section").get_attribute("data-open")), seconds)

    for page in sorted(PAGES.values(), key=lambda page: page.key == "explore"):
        follow(f"nav .own a[href*='/{page.key}']")
        for section in page.sections:
            follow(f".tabs a[href$='/{section.key}']")
            for fold in section.folds:
                follow(f"a.fold[href$='/{fold.key}']")
    slowest_first = sorted(waits, key=waits.__getitem__, reverse=True)
    row(f"open, {size:,}", ", ".join(f"{name} {waits[name]:.2f} s" for name in slowest_first))


def _ask(app: App, size: int) -> None:
    app.go("explore", "plot")
    row(
        f"Plot, a gene against another, {size:,}", _at_most(_set(app, "plot", plot_x=f"@gene:{gene}") for gene in GENES)
    )
    row(f"Plot, Split by, {size:,}", _at_most(_set(app, "plot", plot_split=key) for key in ("er", "bcc", "stage")))
    app.go("genes", "gene")
    row(f"One gene, another gene, {size:,}", _at_most(_set(app, "gene-ratios", one_gene=gene) for gene in GENES[1:]))
    app.go("outcomes", "screen")
    seconds = _set(app, "strongest", screen_of="genes", screen_covariates=["age", "er"])
    row(f"Screen of all genes, adjusted for age and ER, {size:,}", f"{seconds:.2f} s")
    _seconds(app, "reset", ["screen_of"])


def _laboratory(app: App, folder: Path, size: int) -> None:
    _seconds(app, "filter", {"column": "@sample", "values": [f"S{number:05}" for number in range(100)]})
    app.go("sample", "worklist")
    app.panel("reports").get_by_text("100 ticked samples").wait_for()
    with timed(f"100 patients' reports, {size:,}"), app.page.expect_download():
        app.page.get_by_role("button", name="Download a file for each").click()
    _seconds(app, "unfilter", 0)
    row(f"adding a run of 24, from the drop to the results, {size:,}", f"{_add(app, folder / 'run.tsv'):.2f} s")
    _until_mapped(app)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [100, 1_000, 10_000])
