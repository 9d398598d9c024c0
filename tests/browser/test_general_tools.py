import pandas as pd
import pytest
from docx import Document
from playwright.sync_api import expect

from .accessibility import serious_violations


@pytest.fixture(scope="module")
def trial(uploaded, shared):
    return uploaded(*sorted((shared / "cohorts/ispy2").iterdir()))


def click_on(app, element):
    """Plotly's own layer takes the click, so it goes to the element's place."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    app.page.mouse.move(*middle)
    app.page.locator(".hoverlayer .hovertext").first.wait_for()
    app.page.mouse.click(*middle)


def test_which_signatures_foretell_a_response_in_which_arm(app, trial):
    app.open(trial, "outcomes/screen")
    app.choose("screen_within", "Treatment arm")
    assert set(pd.read_csv(app.download("strongest").path())["group"]) == {"control", "durvalumab/olaparib"}
    third = app.figure("strongest")[0]["customdata"][2]
    click_on(app, app.panel("strongest").locator(".point").nth(2))
    expect(app.panel("screen-marker")).to_contain_text(f"by {third}, split at its median")
    expect(app.panel("screen-marker").locator(".plot")).to_contain_text("Treatment arm: control")

    app.go("outcomes", "marker")
    expect(app.panel("subgroups")).to_contain_text(f"pCR by {third}, per SD")

    app.go("outcomes", "response")
    with app.page.expect_download() as saved:
        app.panel("model-table").get_by_role("button", name="Save for Word").click()
    assert "Univariable: odds ratio (95% CI)" in [
        cell.text for cell in Document(saved.value.path()).tables[0].rows[0].cells
    ]


def test_one_click_in_the_filter_menu_keeps_a_class_and_ticks_keep_several(app, trial):
    app.open(trial, "outcomes/response")
    menu, bar = app.page.locator("#filter-menu"), app.page.locator("#view-summary")
    menu.locator("summary").click()
    expect(menu.get_by_role("form").first).to_be_visible()
    assert serious_violations(app.page) == []
    menu.get_by_role("button", name="Luminal").first.click()
    expect(bar).to_contain_text("BCC subtype: BCC-LumA, BCC-LumB")
    expect(menu).not_to_have_attribute("open", "")
    menu.locator("summary").click()
    menu.get_by_role("form", name="BCC subtype").get_by_label("Basal, among others").check()
    expect(bar.locator(".chip")).to_contain_text(["Basal, BCC-Lum"])
    menu.get_by_role("searchbox").fill("durva")
    expect(menu.get_by_role("form")).to_have_count(1)
    menu.get_by_text("Select them instead").click()
    menu.get_by_role("button", name="durvalumab").click()
    expect(bar.locator(".chip.selection")).to_contain_text("Treatment arm: durvalumab/olaparib")


def test_a_gene_leads_to_the_next_and_a_split_plot_selects_within_its_part(app, trial):
    app.open(trial, "genes/gene")
    closest = app.figure("gene-correlated")[0]["customdata"][0]
    click_on(app, app.panel("gene-correlated").locator(".point").first)
    expect(app.panel("gene-ratios")).to_contain_text(f"pCR by {closest}.")

    app.go("explore", "plot")
    app.choose("plot_x", "ESR1")
    app.choose("plot_split", "Treatment arm")
    first_part = {sample for trace in app.figure("plot") if trace["xaxis"] == "x" for sample in trace["customdata"]}
    app.drag("plot", (0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99))
    assert app.selected() == len(first_part) < app.shown()
