"""Seeded random steps through the app. Most faults lie in the second step, which no scripted test thinks of."""

import random
import re

import pytest
from playwright.sync_api import expect

from ...pages.catalogue import PAGES
from .driver import serving
from .fixtures import TCGA_FILES

STEPS = 200
NAMES = ("first", "second")  # few, so that a deleted group's name comes back

SCREEN = """() => ({
  message: document.getElementById("message").innerText,
  bar: document.getElementById("view-summary").innerText,
  groups: [...document.querySelectorAll("#group-list [data-do=select]")].map((button) => button.textContent),
  cards: [...document.querySelectorAll("[id^=panel-]:not([hidden])")].map((card) => ({
    id: card.id,
    n: card.card?.n,
    text: [...card.querySelectorAll(".above, .below")].map((part) => part.textContent).join(""),
    unpainted: Boolean(card.card?.figure) && !card.querySelector(".plot svg"),
  })),
})"""
# An open menu renders its rows bit by bit. Choosing among those would send one seed along another walk on each run.
CHOICES = """({ id }) => dash_component_api.getLayout(id.startsWith("{") ? JSON.parse(id) : id).props.options
  .filter((option) => !option.disabled).map((option) => option.label ?? option)"""
EXPLORE = """() => {
  const traces = (key) => document.querySelector(`#panel-${key} .plot`).data || [];
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const marked = (key) =>
    traces(key).flatMap((trace) => [...(trace.selectedpoints || [])].map((at) => trace.customdata[at]));
  return {
    drawn: traces("umap").flatMap((trace) => trace.customdata || []),
    map: marked("umap").length,
    boxes: marked("erbb2").length,
    cells: sum(traces("crosstab")[0].text.flat().filter((text) => text.includes("/")).map((text) => parseInt(text))),
    histogram: sum(traces("admixture")[1].y.slice(0, -1)),
  };
}"""


class Walk:
    """Each step does one thing that a user might, if the page allows it."""

    def __init__(self, app, seed):
        self.app, self.page, self.random = app, app.page, random.Random(seed)
        self.groups, self.asked = {}, 0
        self.page.on("dialog", lambda dialog: dialog.accept())

    def select(self):
        self.app.go("explore", "overview")
        low = self.random.uniform(0.03, 0.5)
        high = low + self.random.uniform(0.25, 0.45)
        panels = {"lasso": "umap", "brush": "admixture", "cell": "crosstab"}
        possible = [gesture for gesture, key in panels.items() if self.app.panel(key).locator(".nsewdrag").count()]
        match possible and self.random.choice(possible):
            case "lasso":
                self.app.drag("umap", (low, 0.03), (high, 0.03), (high, 0.97), (low, 0.97))
            case "brush":
                self.app.drag("admixture", (low, 0.5), (high, 0.5))
            case "cell":
                self.app.drag("crosstab", (low, low))

    def filter(self):
        self._click(".view-bar [data-do=keep]:enabled") or self._click(".view-bar [data-do=filter]")

    def unfilter(self):
        self._click(".view-bar [data-do=unfilter]")

    def undo(self):
        self._click("#undo:enabled")

    def save(self):
        free = [name for name in NAMES if name not in self.groups]
        if not self.app.selected():
            self.select()
        if free and (size := self.app.selected()):
            self.page.locator("#group-menu summary").click()
            self.page.locator("#group-name").fill(free[0])
            self.page.locator("#group-save").click()
            expect(self.page.locator("#group-list")).to_contain_text(free[0])
            self.groups[free[0]] = size
            self.page.keyboard.press("Escape")

    def select_group(self):
        self._in_groups("[data-do=select]")

    def delete(self):
        if name := self._in_groups("[data-do=command]"):
            del self.groups[name]

    def download(self):
        cards = self.page.locator("[id^=panel-]:not([hidden], .no-data)").all()
        if cards:
            self.app.download(self.random.choice(cards).get_attribute("id").removeprefix("panel-"))
            self.asked += 1

    def change_page(self):
        page = self.random.choice(list(PAGES.values()))
        self.app.go(page.key, self.random.choice(page.sections).key)

    def change_option(self):
        menus = self.page.locator(".section .dash-dropdown:visible:enabled").all()
        if menus:
            menu = self.random.choice(menus)
            if choices := menu.evaluate(CHOICES):
                self.app.pick(menu, self.random.choice(choices))
                self.page.wait_for_timeout(100)

    def reload(self):
        self.page.reload()

    def _click(self, selector):
        buttons = self.page.locator(selector).all()
        if buttons:
            self.random.choice(buttons).click()
        return bool(buttons)

    def _in_groups(self, button):
        if not self.groups:
            return None
        name = self.random.choice(list(self.groups))
        self.page.locator("#group-menu summary").click()
        self.page.locator("#group-list .saved", has_text=name).locator(button).click()
        self.app.settle()
        self.page.keyboard.press("Escape")
        return name

    def check(self):
        self.app.settle()
        screen = self.page.evaluate(SCREEN)
        assert (screen["message"], self.app.problems, len(self.app.downloads)) == ("", [], self.asked)
        assert screen["groups"] == [f"{name} ({size})" for name, size in self.groups.items()]
        assert "is gone" not in screen["bar"]
        for card in screen["cards"]:
            assert card["text"].strip() and not card["unpainted"] and "internal error" not in card["text"], card
        if self.page.locator("#explore-overview-section").count():
            self._check_counts(screen)

    def _check_counts(self, screen):
        shown, selected = int(re.match(r"[\d,]+", screen["bar"])[0].replace(",", "")), self.app.selected()
        n = {card["id"].removeprefix("panel-"): card["n"] for card in screen["cards"]}
        listed = selected if self.page.locator(".chip.selection").count() else shown
        assert n["samples"] == (listed if shown else None)
        if None in (n["umap"], n["crosstab"], n["erbb2"], n["admixture"]):
            return
        seen = self.page.evaluate(EXPLORE)
        said = next(card["text"] for card in screen["cards"] if card["id"] == "panel-umap")
        unplaced = sum(map(int, re.findall(r"Not on this map: (\d+) of", said)))  # what is not breast has no place
        assert len(seen["drawn"]) == n["umap"] == shown - unplaced
        assert any(sample[13:15] == "11" for sample in seen["drawn"]) <= ("Included" in screen["bar"])
        if selected:
            # A panel leaves out the samples that lack its variables, and no others.
            for key, count in (("erbb2", "boxes"), ("crosstab", "cells"), ("admixture", "histogram"), ("umap", "map")):
                assert selected - (shown - n[key]) <= seen[count] <= selected, key
        self.app.panel("samples").locator(".ag-header-cell").first.wait_for()
        rows = "rows => dash_ag_grid.getApi('grid-samples').getDisplayedRowCount() === rows"
        self.page.wait_for_function(rows, arg=selected if "selected" in screen["bar"] else shown)


WEIGHTS = {
    "select": 4, "filter": 2, "unfilter": 3, "undo": 2, "save": 2, "select_group": 1, "delete": 2, "download": 2,
    "change_page": 5, "change_option": 3, "reload": 1,
}  # fmt: skip


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A server of its own: a walk must not depend on what other tests have stored, nor change it."""
    with serving(tmp_path_factory.mktemp("walk")) as address:
        yield address


@pytest.mark.parametrize("cohort", ["example", "tcga"])
def test_no_step_leaves_an_error_a_blank_panel_an_unasked_download_or_counts_that_disagree(app, request, cohort):
    if cohort == "tcga":
        app.open(app.upload(*(request.getfixturevalue("shared") / "cohorts/tcga" / name for name in TCGA_FILES)))
    else:
        app.open(cohort)
    walk = Walk(app, seed=cohort)
    for number, step in enumerate(walk.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)):
        print(number, step, app.page.url)  # shown when the test fails
        getattr(walk, step)()
        walk.check()
    while walk.groups:
        walk.delete()
