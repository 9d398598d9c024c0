import pandas as pd
from playwright.sync_api import expect

from .pointer import click_at


def curve_names(app):
    return [trace["name"] for trace in app.figure("curves") if trace.get("mode") == "lines"]


def test_a_click_on_a_curve_compares_its_group_with_the_rest(app, tcga):
    app.open(tcga, "outcomes")
    assert curve_names(app) == ["Basal", "HER2-high", "BCC-HER2-low", "BCC-LumA", "BCC-LumB"]
    expect(app.page.locator(".view-bar")).to_contain_text("of normal tissue")
    basal = next(trace for trace in app.figure("curves") if trace.get("name") == "Basal")
    click_at(app, "curves", basal["x"][-3], basal["y"][-3])
    assert 150 < app.selected() < 220
    assert curve_names(app) == ["Selected", "Rest"]


def test_a_gene_splits_the_patients_into_equal_groups_within_a_horizon(app, metabric):
    app.open(metabric, "outcomes")
    app.choose("survival_by", "MKI67")
    app.choose("split", "Tertiles")
    app.control("horizon").fill("10")
    app.control("horizon").press("Enter")
    expect(app.panel("curves")).to_contain_text("within 10 years")
    assert curve_names(app) == ["T1", "T2", "T3"]
    sizes = [int(size) for size in app.panel("rates").locator("td:nth-child(2)").all_inner_texts()]
    assert max(sizes) - min(sizes) < 15
    expect(app.panel("pairs")).to_contain_text("< 0.0001")


def test_cox_models_adjust_for_age_and_stage_and_can_be_stratified(app, tcga):
    app.open(tcga, "outcomes/cox")
    expect(app.panel("multivariable")).to_contain_text("Age, per year")
    expect(app.panel("check")).to_contain_text("Stage")
    assert len(app.figure("adjusted")) == 5
    app.choose("cox_strata", "Stage")
    expect(app.panel("multivariable")).to_contain_text("stratified by Stage")
    expect(app.panel("check").locator("table")).not_to_contain_text("Stage")


def test_the_reference_menu_loses_a_class_that_a_filter_removes(app, metabric):
    app.open(metabric, "outcomes/cox")
    app.choose("cox_reference", "Basal")
    app.page.evaluate("subtypes.actions.filter({column: 'bcc', values: ['LumA', 'LumB']})")
    app.settle()
    expect(app.control("cox_reference")).to_have_text("The largest group")
    app.control("cox_reference").click()
    expect(app.page.locator(".dash-dropdown-content")).not_to_contain_text("Basal")


def test_a_trials_response_is_compared_between_arms(app, uploaded, shared):
    app.open(uploaded(*sorted((shared / "cohorts/ispy2").iterdir())), "outcomes/response")
    expect(app.panel("response-rates")).to_contain_text("Fisher's exact p")
    expect(app.panel("roc")).to_contain_text("ROR-S: AUC")
    app.choose("survival_by", "Hormone receptors (pathology)")
    expect(app.panel("interaction")).to_contain_text("durvalumab/olaparib against control")
    assert set(pd.read_csv(app.download("multivariable").path())["model"]) == {
        "Hormone receptors (pathology), Treatment arm"
    }


def test_a_linked_forest_plot_is_whole_on_a_phone(app, metabric):
    app.open(metabric, "outcomes/cox")
    app.page.locator("#share-open").click()
    app.page.get_by_role("button", name="Create a link").click()
    address = app.page.locator(".shared-link a").first.inner_text()
    app.page.set_viewport_size({"width": 390, "height": 800})
    app.page.goto(address)
    app.page.locator("body.painted").wait_for()
    plot = app.page.locator(".plot").first
    whole = plot.locator(".main-svg").first.bounding_box()
    cells = {cell.text_content(): cell.bounding_box() for cell in plot.locator(".annotation-text").all()}
    assert {"FDR", "< 0.0001"} <= set(cells)
    assert all(box["x"] + box["width"] <= whole["x"] + whole["width"] for box in cells.values())
    marks = [mark.bounding_box()["x"] for mark in plot.locator(".point").all()]
    assert max(marks) - min(marks) > 40
    assert app.page.evaluate("document.documentElement.scrollWidth") == 390
