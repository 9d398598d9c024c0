from playwright.sync_api import expect

from tests.browser.pointer import click_at


def curve_names(app):
    return [trace["name"] for trace in app.figure("curves") if trace.get("mode") == "lines"]


def test_a_click_on_a_curve_compares_its_group_with_the_rest(app, tcga):
    app.open(tcga, "outcomes")
    assert curve_names(app) == ["Basal", "HER2-high", "HER2-low", "LumA", "LumB"]
    expect(app.panel("curves")).to_contain_text("113 of normal tissue")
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
    app.open(tcga, "survival/cox")
    expect(app.panel("multivariable")).to_contain_text("Age, per year")
    expect(app.panel("check")).to_contain_text("Stage")
    assert len(app.figure("adjusted")) == 5
    app.choose("cox_strata", "Stage")
    expect(app.panel("multivariable")).to_contain_text("stratified by Stage")
    expect(app.panel("check")).not_to_contain_text("Stage")
