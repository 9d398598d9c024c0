import io
import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from .driver import ILLEGIBLE

FIGURES = ("umap", "crosstab", "survival", "erbb2", "admixture")


def highlighted(app, panel):
    return {trace["customdata"][point] for trace in app.figure(panel) for point in trace.get("selectedpoints") or ()}


def download(app, panel, kind):
    return app.download(panel, kind).path().read_bytes()


def downloaded_samples(app):
    return pd.read_csv(io.BytesIO(download(app, "samples", "CSV")), index_col="sample")


def assert_every_panel_shows_the_selection(app):
    table = downloaded_samples(app)
    samples, called = set(table.index), set(table["bcc"].dropna().index)
    assert 0 < len(samples) == app.selected()
    assert highlighted(app, "umap") == samples
    assert highlighted(app, "erbb2") == called
    cells = [cell for row in app.figure("crosstab")[0]["text"] for cell in row]
    assert sum(int(cell.split("/")[0]) for cell in cells if "/" in cell) == len(called)
    assert sum(app.figure("admixture")[1]["y"][:-1]) == table["p_luma"].count()
    assert "Selected" in json.dumps(app.figure("survival"))
    assert app.page.evaluate("dash_ag_grid.getApi('grid-samples').getDisplayedRowCount()") == len(samples)
    return samples


def click_first_cell(app):
    area = app.panel("crosstab").locator(".nsewdrag")
    box = area.bounding_box()
    area.click(position={"x": box["width"] * 0.08, "y": box["height"] * 0.08}, force=True)
    expect(app.page.locator(".chip.selection")).to_be_visible()
    app.settle()


def test_a_selection_painted_on_the_canvas_alone_looks_as_it_does_after_a_full_redraw(app):
    def canvas():
        return app.panel("erbb2").locator(".crowd").evaluate("canvas => canvas.toDataURL()")

    app.open("example")
    plain, pictures = canvas(), []
    for subtype in ("LumA", "Basal"):
        app.page.evaluate("values => subtypes.actions.select([{column: 'bcc', values}])", [subtype])
        app.settle()
        pictures.append(canvas())
    assert len({plain, *pictures}) == 3
    expect(app.panel("erbb2").locator(".scatterlayer .point")).to_have_count(0)
    app.panel("erbb2").evaluate("card => subtypes.paintPanel('erbb2', card.parts)")
    assert canvas() == pictures[1]
    app.press("Clear")
    assert canvas() == plain


def test_the_example_has_six_full_panels(app):
    app.page.goto("/")
    app.page.get_by_role("link", name="Open the example").click()
    app.settle()
    app.go("explore")
    counts = [
        int(text.removeprefix("n = ").replace(",", "")) for text in app.page.locator(".card .n").all_inner_texts()
    ]
    assert (len(counts), min(counts) > 0.95 * app.shown()) == (6, True)
    assert all(app.figure(key) for key in FIGURES)
    expect(app.panel("samples")).to_contain_text("TCGA-3C-AAAU-01")


def test_a_lasso_a_cell_a_brush_and_a_table_filter_each_select_everywhere(app):
    app.open("example")
    app.drag("umap", (0.02, 0.02), (0.5, 0.02), (0.5, 0.98), (0.02, 0.98))
    lassoed = assert_every_panel_shows_the_selection(app)

    click_first_cell(app)
    assert assert_every_panel_shows_the_selection(app) != lassoed
    assert set(downloaded_samples(app)["bcc"]) == {"Basal"}

    app.drag("admixture", (0.5, 0.5), (0.95, 0.5))
    assert_every_panel_shows_the_selection(app)
    assert downloaded_samples(app)["p_luma"].min() > 0.48

    app.panel("samples").get_by_label("BCC", exact=False).first.wait_for()
    app.panel("samples").locator(".ag-floating-filter input").nth(1).fill("HER2-high")
    expect(app.page.locator(".chip.selection")).to_contain_text("table filter")
    app.settle()
    assert_every_panel_shows_the_selection(app)

    app.page.get_by_role("button", name="Clear", exact=True).click()
    app.settle()
    assert app.selected() == 0
    assert app.page.evaluate("dash_ag_grid.getApi('grid-samples').getDisplayedRowCount()") == app.shown()


def test_a_gesture_that_changes_no_selection_leaves_no_mark_of_its_own(app):
    def marks():
        lit = [trace.get("selectedpoints") for trace in app.figure("umap")]
        return app.selected(), lit, app.panel("umap").locator(".selectionlayer path").count()

    app.open("example")
    app.choose("map", "Reference (TCGA)")  # whose pale points are not samples
    left_half = ((0.02, 0.02), (0.5, 0.02), (0.5, 0.98), (0.02, 0.98))
    app.drag("umap", *left_half)
    before = marks()
    assert before[0] > 0
    for lasso in (left_half, ((0.01, 0.01), (0.04, 0.01), (0.04, 0.06))):  # the same samples, and none
        app.drag("umap", *lasso)
        assert marks() == before
    app.panel("umap").locator(".nsewdrag").dblclick(position={"x": 5, "y": 5}, delay=30, force=True)
    app.page.wait_for_timeout(500)
    assert marks() == before


@pytest.mark.parametrize("width", [1100, 1280, 1366, 1440, 1536])
def test_filters_never_push_the_selections_buttons_out_of_sight(app, width):
    app.page.set_viewport_size({"width": width, "height": 900})
    app.open("example")
    for low in range(30, 35):
        top = app.panel("umap").bounding_box()["y"]
        app.page.evaluate("low => subtypes.actions.select([{column: 'age', low}])", low)
        app.settle()
        assert app.panel("umap").bounding_box()["y"] == top, "a selection must not move what is under the pointer"
        assert app.page.locator("#view-summary").evaluate("bar => bar.scrollWidth - bar.clientWidth") == 0, low
        app.press("Make it the filter")


def test_the_counts_of_a_large_selection_fit_their_cells_on_a_small_laptop(app):
    app.page.set_viewport_size({"width": 1280, "height": 900})
    app.open("example")
    app.page.evaluate("subtypes.actions.select([{column: 'age', low: 50}])")
    app.settle()
    assert app.selected() > 500
    assert app.page.evaluate(ILLEGIBLE) == []


def test_a_selection_becomes_the_filter_follows_the_user_and_can_be_undone(app):
    app.open("example")
    click_first_cell(app)
    chosen = app.selected()
    app.page.get_by_role("button", name="Make it the filter").click()
    expect(app.panel("umap").locator(".n")).to_have_text(f"n = {chosen}")
    app.go("subtypes")
    expect(app.page.locator("#view-summary")).to_contain_text(f"{chosen} of ")
    app.page.get_by_role("button", name="Undo").click()
    expect(app.page.locator(".chip.selection")).to_contain_text(f"{chosen} selected")


def test_any_column_or_gene_filters_and_colours(app):
    app.open("example")
    ages = downloaded_samples(app)["age"]
    app.page.locator("#filter-menu summary").click()
    app.page.locator("#filter-search").fill("age")  # groups that other tests made may have taken its place in the menu
    expect(app.page.locator("#filter-choices form").first).to_have_attribute("data-column", "age")
    app.page.get_by_label("Age, from", exact=True).fill("60")
    app.page.keyboard.press("Enter")
    expect(app.page.locator("#view-summary")).to_contain_text(f"{(ages >= 60).sum()} of ")
    app.choose("colour", "FOXA1")
    assert app.figure("umap")[0]["marker"]["colorbar"]["title"]["text"] == "FOXA1, log2(TPM + 1)"


def test_a_saved_group_outlives_the_tab_and_its_name_stays_text(app):
    name = "<b>mine</b>"
    app.open("example")
    click_first_cell(app)
    app.page.locator("#group-menu summary").click()
    app.page.locator("#group-name").fill(name)
    app.page.locator("#group-save").click()
    expect(app.page.locator("#group-list")).to_contain_text(name)
    app.page.evaluate("sessionStorage.clear()")
    app.open("example")
    app.choose("colour", f"Group: {name}")
    expect(app.panel("umap").locator(".legend")).to_contain_text(name)
    app.page.locator("#group-menu summary").click()
    app.page.once("dialog", lambda dialog: dialog.accept())
    app.page.get_by_role("button", name=f"Delete the group {name}").click()
    expect(app.page.locator("#group-list")).to_be_empty()


def test_figures_download_as_vectors_and_as_png(app):
    app.open("example")
    drawing = ElementTree.fromstring(download(app, "umap", "SVG"))
    assert f"n = {app.shown():,}" in "".join(drawing.itertext())
    assert len(drawing.findall(".//{*}path")) >= app.shown()
    assert download(app, "survival", "PNG").startswith(b"\x89PNG")


def test_a_new_umap_of_the_filtered_samples_leaves_the_cohorts_map_alone(app):
    app.open("example")
    whole = app.figure("umap")
    app.choose("map", "Reference (TCGA)")
    click_first_cell(app)
    chosen = app.selected()
    app.page.get_by_role("button", name="Make it the filter").click()
    app.panel("umap").get_by_text("New UMAP").click()
    app.choose("map_genes", "Most variable genes")
    app.page.get_by_role("button", name="Compute for the filtered samples").click()
    expect(app.panel("umap")).to_contain_text("1,000 most variable genes", timeout=300_000)  # at low priority
    expect(app.panel("umap").locator(".n")).to_have_text(f"n = {chosen}")
    app.press("Undo")
    app.press("Undo")
    assert app.figure("umap") == whole


INK_AT_POINTS = """(plot) => {
  const [{ xaxis, yaxis }, pen] = [plot._fullLayout, plot.querySelector("canvas").getContext("2d")];
  const { x, y } = plot.data.find((trace) => trace.name === "Basal") || plot.data[0];
  const at = (axis, value) => (axis._offset + axis.l2p(value)) * devicePixelRatio;
  return x.map((_, point) => [...pen.getImageData(at(xaxis, x[point]), at(yaxis, y[point]), 1, 1).data]);
}"""


def test_points_are_painted_where_plotly_has_them_in_their_colour_and_dimmed_outside_the_selection(app):
    def ink():
        return pd.DataFrame(app.panel("umap").locator(".plot").evaluate(INK_AT_POINTS), columns=[*"rgba"])

    app.open("example")
    assert (ink()[[*"rgb"]].median() - [0xD5, 0x5E, 0]).abs().max() < 3
    assert ink()["a"].min() > 190
    app.drag("admixture", (0.6, 0.5), (0.95, 0.5))
    assert ink()["a"].median() < 150
    app.page.get_by_role("button", name="Clear", exact=True).click()
    app.choose("colour", "FOXA1")
    assert ink()["g"].corr(pd.Series(app.figure("umap")[0]["marker"]["color"])) > 0.9
