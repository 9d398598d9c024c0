"""The View, the screen and what is saved stay together, whatever the gesture and whether or not the server answers."""

import io
import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

CALLBACKS = re.compile("_dash-update-component|/commands/")


def rows_listed(app):
    return app.page.evaluate("async () => (await dash_ag_grid.getApiAsync('grid-samples')).getDisplayedRowCount()")


def test_a_brush_selects_only_the_subtype_that_is_drawn(app):
    app.open("example", "subtypes/proportions")
    app.drag("proportions", (0.1, 0.5), (0.5, 0.5))
    outlines = [trace for trace in app.figure("proportions") if trace.get("fill") == "none"]
    assert app.selected() == sum(outlines[0]["y"][:-1]) > 0


def test_the_table_lists_the_selection_after_a_filter_is_removed(app):
    app.open("example")
    app.page.evaluate("subtypes.actions.filter({column: 'age', low: 70})")
    app.settle()
    app.panel("samples").locator(".ag-floating-filter[col-id='BCC subtype'] input").first.fill("Basal")
    app.page.locator(".chip.selection").wait_for()
    app.settle()
    selected = app.selected()
    app.page.evaluate("subtypes.actions.unfilter(0)")
    app.settle()
    assert rows_listed(app) == app.selected() == selected


def test_a_table_that_is_slow_to_load_lists_the_latest_rows(app):
    app.open("example")
    late_then_at_once = """async () => {
      const [grid, columns] = [await dash_ag_grid.getApiAsync("grid-samples"), [{ name: "Sample" }]];
      const waits = [100, 0].map((delay) => new Promise((loaded) => setTimeout(loaded, delay, grid)));
      window.dash_ag_grid = { ...dash_ag_grid, getApiAsync: () => waits.shift() };
      const fill = (...ids) => subtypes.fillGrid("grid-samples", { columns, values: [ids] });
      await Promise.all([fill("a", "b", "c"), fill("a")]);
      return grid.getDisplayedRowCount();
    }"""
    assert app.page.evaluate(late_then_at_once) == 1


def test_a_class_that_the_legend_hides_is_hidden_in_the_report(app):
    app.open("example")
    app.panel("umap").locator(".legend .traces", has_text="Basal").locator(".legendtoggle").click()
    app.page.wait_for_function("'hidden:overview/umap' in subtypes.view().options")
    app.settle()
    app.page.locator("#share-open").click()
    with app.page.expect_download() as saved:
        app.page.locator("#share-view").click()
    umap = json.loads(re.search(r'id="cards">(.*?)</script>', saved.value.path().read_text("utf-8"))[1])[0]
    for traces in (app.figure("umap"), umap["figure"]["data"]):
        assert {trace["name"] for trace in traces if trace.get("visible") == "legendonly"} == {"Basal"}


def test_a_change_that_the_server_never_draws_is_undone_with_a_message(app):
    app.open("example", "outcomes/curves")
    before, endpoint = app.download("rates").path().read_bytes(), app.control("endpoint").inner_text()
    app.page.route(CALLBACKS, lambda route: route.abort())
    app.choose("endpoint", "Overall survival")
    expect(app.page.locator("#message")).to_contain_text("Your last change was undone")
    app.page.evaluate("subtypes.actions.filter({column: 'age', low: 70})")
    app.settle()
    app.page.unroute(CALLBACKS)
    assert app.control("endpoint").inner_text() == endpoint
    assert app.download("rates").path().read_bytes() == before
    app.problems.clear()  # the browser logs the requests that failed

    app.choose("endpoint", "Overall survival")
    assert "Overall survival" in pd.read_csv(io.BytesIO(app.download("rates").path().read_bytes()))["Legend"][0]


def test_a_change_that_is_drawn_only_in_part_is_undone_in_every_panel(app):
    def first_pieces_once(route):
        app.page.route(CALLBACKS, lambda route: route.abort())
        route.fulfill(body=b"".join(route.fetch().body().splitlines(keepends=True)[:3]))

    app.open("example")
    before = app.shown(), app.page.locator(".card .n").all_inner_texts(), app.figure("umap")
    app.page.route("**/commands/draw", first_pieces_once, times=1)
    app.page.evaluate("subtypes.actions.filter({column: 'age', low: 70})")
    expect(app.page.locator("#message")).to_contain_text("Your last change was undone")
    app.settle()
    assert (app.shown(), app.page.locator(".card .n").all_inner_texts(), app.figure("umap")) == before
    app.problems.clear()


def test_a_fold_opens_and_closes_without_repainting_its_section(app):
    app.open("example", "subtypes/pair")
    plot = app.panel("crosstab").locator(".main-svg").first.element_handle()
    app.go("subtypes", "methods")
    expect(app.panel("calls").locator(".n")).not_to_be_empty()
    app.page.locator(".fold.open").click()
    expect(app.panel("calls")).to_have_count(0)
    app.settle()
    assert plot.evaluate("plot => plot.isConnected")
    before = app.panel("crosstab").locator(".n").inner_text()
    app.page.evaluate("subtypes.actions.filter({column: 'age', low: 70})")
    expect(app.panel("crosstab").locator(".n")).not_to_have_text(before)


def test_a_change_made_as_a_fold_opens_is_not_saved_before_it_is_drawn_nor_left_undrawn(app):
    app.open("example", "subtypes/pair")
    unanswered = []
    app.page.route("**/commands/draw", lambda route: unanswered.append(route))
    app.page.evaluate("subtypes.actions.filter({column: 'age', low: 70})")
    with app.page.expect_request(lambda request: '"section":"methods"' in (request.post_data or "")):
        app.page.locator("a.fold[href$='/methods']").click()
    app.panel("crosstab").get_by_role("button", name="SVG").click()
    assert not app.page.locator("#save-figure").is_visible()

    unanswered[-1].abort()
    expect(app.page.locator("#message")).to_contain_text("did not answer")
    assert not app.panel("crosstab").is_visible()
    assert app.page.locator("#view-summary").inner_text() == ""
    app.problems.clear()

    app.page.unroute("**/commands/draw")
    app.press("Undo")
    expect(app.panel("crosstab").locator(".main-svg").first).to_be_visible()


def test_nothing_of_one_cohort_stays_under_the_name_of_the_next(app, no_clinical):
    app.open(no_clinical, "explore/overview")
    app.page.route("**/commands/draw", lambda route: route.abort())
    app.page.evaluate(
        "dash_clientside.set_props('address', {href: '/cohort/example/explore/overview'})"
    )  # as Back does
    expect(app.page.locator("#message")).to_contain_text("did not answer")
    assert "Example" in app.page.locator(".cohort-name").inner_text()
    assert set(app.page.locator(".card .n, #view-summary").all_inner_texts()) == {""}
    app.problems.clear()


@pytest.mark.parametrize(("fold", "width"), [("outcomes/competing", 1366), ("subtypes/methods", 768)])
def test_the_address_of_a_fold_opens_with_its_heading_in_sight(app, fold, width):
    app.page.set_viewport_size({"width": width, "height": 800})
    app.open("example", fold)
    bar, heading = (app.page.locator(part).bounding_box() for part in (".view-bar", ".fold.open"))
    assert bar["y"] + bar["height"] <= heading["y"] < 800 - heading["height"]


def test_a_tumour_that_is_drawn_while_she_leaves_it_does_not_take_the_address_back(app):
    app.open("example", "sample/tumour")
    app.page.evaluate("history.pushState({}, '', '/cohort/example/sample/worklist')")  # as a link does at once
    app.page.evaluate("subtypes.actions.select([{column: 'bcc', values: ['HER2-low']}])")
    app.settle()
    assert app.page.url.endswith("/sample/worklist")
