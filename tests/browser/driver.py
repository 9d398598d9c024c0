"""Starts the real server and drives it in Chromium, as a user would."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from playwright.sync_api import Browser, BrowserContext, Locator, Playwright, Response, expect

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 150_000  # ms
# The first has the same engine without the windows, which cost more than a second of processor time each.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# A test's page lives for seconds. V8's background work for long-lived pages took a quarter of its processor time.
SHORT_LIVED = (
    "--js-flags=--no-turbofan --invocation-count-for-maglev=3000 --no-flush-bytecode --min-semi-space-size=32 "
    "--single-threaded-gc --no-incremental-marking",
    "--disable-gpu",
)
# The texts of figures that lie on one another or are cut off.
ILLEGIBLE = """[...document.querySelectorAll(".js-plotly-plot")].flatMap((plot) =>
  subtypes.faultsOf(plot).map(({ texts }) => [plot.ariaLabel, ...texts.map((text) => text.textContent)]))"""


@contextmanager
def serving(data_folder: Path, subtypes=(sys.executable, ROOT / "subtype_explorer.py")):
    """Yields the address of a new server on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [*subtypes, "serve", "--port", str(port), "--data-dir", data_folder]
    server, address = subprocess.Popen(command, env=os.environ), f"http://127.0.0.1:{port}"
    try:
        for _ in range(PATIENCE // 50):
            assert server.poll() is None, "the server stopped"
            with suppress(OSError), urlopen(f"{address}/healthz", timeout=60):
                break
            time.sleep(0.05)
        yield address
    finally:
        server.terminate()
        server.wait(60)


def _chromium() -> str | None:
    return next(filter(None, map(shutil.which, CHROMIUMS)), None)


def launch(playwright: Playwright, flags: tuple[str, ...] = ()) -> Browser:
    return playwright.chromium.launch(executable_path=_chromium(), args=flags)


def launch_with_profile(playwright: Playwright, folder: Path, address: str) -> BrowserContext:
    """A returning visitor's browser. It keeps the scripts compiled, which halves the cost of a page."""
    context = playwright.chromium.launch_persistent_context(
        folder, executable_path=_chromium(), base_url=address, args=[*SHORT_LIVED, "--process-per-site"]
    )
    context.pages[0].goto("/healthz")  # this tab keeps alive the process that the later ones share
    return context


def _answers_a_search(response: Response) -> bool:
    return response.status == 200 and b"search_value" in (response.request.post_data_buffer or b"")


class App:
    """One browser tab. `problems` collects console errors and any request that is not for this server.

    In a `Browser` the tab is a stranger's, and shares nothing with any other.
    """

    def __init__(self, browser: Browser | BrowserContext, address: str, width: int = 1440, height: int = 900):
        self.address, self.problems = address, []
        self.context = browser.new_context(base_url=address) if isinstance(browser, Browser) else browser
        self.context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        self.page = self.context.new_page()
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", self._watch)
        self.downloads = []
        self.page.on("download", lambda download: self.downloads.append(download.suggested_filename))

    def _watch(self, request):
        if urlsplit(request.url).scheme in ("http", "https") and not request.url.startswith(self.address):
            self.problems.append(f"request to {request.url}")

    def open(self, cohort: str, page: str = "explore"):
        """`page` may name a section too, as in "outcomes/cox"."""
        self.page.goto(f"/cohort/{cohort}/{page}")
        self.settle()

    def settle(self):
        """Wait until every panel shows the present View."""
        self.page.wait_for_function(
            "document.querySelector('[id^=panel-]') && "
            "!document.querySelector('.card.waiting, body.drawing, [data-do][aria-busy]')"
        )

    def go(self, page: str, section: str = ""):
        """Change page, and then section, by clicking their links. Both are keys."""
        from ...pages.catalogue import PAGES  # here, so that tests without a browser need not load Dash

        self._follow(self.page.locator(f"nav .own a[href*='/{page}']"))
        if section:
            tab = PAGES[page].on_screen(section)[0].key
            if (link := self.page.locator(f".tabs a[href$='/{tab}']")).is_visible():
                self._follow(link)
            if tab != section and not self.page.locator(f"#{page}-{section}-section").count():
                self._follow(self.page.locator(f"a.fold[href$='/{section}']"))

    def _follow(self, link: Locator):
        if link.get_attribute("class") != "current":
            left = self.page.locator(".section").get_attribute("data-open")
            link.click()
            self.page.locator(f".section:not([data-open='{left}'])").wait_for()
            self.settle()

    def download(self, panel: str, kind: str = "CSV"):
        with self.page.expect_download() as saved:
            self.panel(panel).get_by_role("button", name=kind, exact=True).click()
            if kind != "CSV":
                self.page.locator("#save-figure").get_by_role("button", name="Save", exact=True).click()
        return saved.value

    def press(self, name: str):
        """Press a button of the view bar."""
        self.page.locator(".view-bar").get_by_role("button", name=name, exact=True).click()
        self.settle()

    def drop(self, *files: Path):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name="Choose files").click()
        chooser.value.set_files(files)

    def upload(self, *files: Path) -> str:
        """Upload, confirm the Check page and wait for the results. Returns the cohort's id."""
        self.page.goto("/")
        self.drop(*files)
        self.page.get_by_role("button", name="Analyse", exact=True).click()
        self.page.wait_for_url("**/cohort/**")
        self.settle()
        return urlsplit(self.page.url).path.split("/")[2]

    def panel(self, key: str) -> Locator:
        return self.page.locator(f"#panel-{key}")

    def figure(self, key: str):
        """The traces that Plotly holds for a panel."""
        return self.panel(key).locator(".plot").evaluate("plot => JSON.parse(JSON.stringify(plot.data))")

    def control(self, option: str) -> Locator:
        """An option's control, with Settings opened if it lies there."""
        if (closed := self.page.locator(f".settings:not([open]):has(#field-{option}) summary")).count():
            closed.click()
        return self.page.locator(f"""[id$='"option":"{option}"}}']""")

    def pick(self, dropdown: Locator, label: str):
        dropdown.click()
        self.page.locator(".dash-dropdown-content").wait_for()
        if self.page.locator(".dash-dropdown-search").count():
            # The server's answer replaces the entries, so a click before it would race with it.
            asks_server = '"kind":"search"' in (dropdown.get_attribute("id") or "")
            with self.page.expect_response(_answers_a_search) if asks_server else nullcontext():
                self.page.locator(".dash-dropdown-search").fill(label)
        self.page.locator(".dash-dropdown-content").get_by_text(label, exact=True).first.click()
        if self.page.locator(".dash-dropdown-content").is_visible():
            self.page.keyboard.press("Escape")

    def choose(self, option: str, label: str):
        """Choose from the menu of the option with that key."""
        self.pick(self.control(option), label)
        self.page.wait_for_timeout(100)
        self.settle()

    def drag(self, key: str, *points: tuple[float, float]):
        """Drag through points given as shares of the width and height of a panel's first plotting area."""
        area = self.panel(key).locator(".nsewdrag").first
        area.scroll_into_view_if_needed()
        box = area.bounding_box()
        for step, (x, y) in enumerate(points):
            self.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
            if step == 0:
                self.page.mouse.down()
        self.page.mouse.up()
        self.page.wait_for_timeout(100)
        self.settle()

    def shown(self) -> int:
        return int(self.page.locator("#view-summary .count").inner_text().split()[0].replace(",", ""))

    def selected(self) -> int:
        chip = self.page.locator(".chip.selection b")
        return int(chip.inner_text().split()[0].replace(",", "")) if chip.count() else 0
