from playwright.sync_api import expect

from tests.browser.pointer import click_at


def test_a_click_on_a_pathway_plots_it(app, tcga):
    app.open(tcga, "genes/pathways")
    click_at(app, "overview", 2, 0)
    expect(app.panel("boxes")).to_contain_text("Androgen, PROGENy score")


def test_a_click_on_a_hotspot_selects_its_carriers(app, metabric):
    app.open(metabric, "genes/alterations")
    expect(app.panel("hotspots")).to_contain_text("H1047")
    missense = next(trace for trace in app.figure("hotspots") if trace.get("name") == "Missense")
    click_at(app, "hotspots", 1047, max(missense["y"]))
    assert app.selected() == max(missense["y"])


def test_her2_low_differs_from_basal_in_androgen_receptor(app, tcga):
    app.open(tcga, "genes/differential")
    app.choose("differential_first", "HER2-low")
    app.choose("differential_second", "Basal")
    expect(app.panel("top").locator("tr", has=app.page.get_by_text("AR", exact=True))).to_contain_text("HER2-low")
    lower = app.figure("volcano")[1]
    click_at(app, "volcano", lower["x"][0], lower["y"][0])
    expect(app.panel("gene").locator(".caption")).to_contain_text(f"{lower['customdata'][0]}: log2 fold change -")


def test_a_gmt_file_is_scored_and_a_bad_one_is_explained(app, no_clinical, tmp_path):
    app.open(no_clinical, "genes/signatures")
    for text, expected in (("mine,,ESR1", "sets.gmt, line 1"), ("<b>Mine</b>\t\tESR1\tPGR\tGATA3", "<b>Mine</b>")):
        (tmp_path / "sets.gmt").write_text(text)
        with app.page.expect_file_chooser() as chooser:
            app.page.locator(".textfile button").click()
        chooser.value.set_files(tmp_path / "sets.gmt")
        expect(app.panel("overview")).to_contain_text(expected)
