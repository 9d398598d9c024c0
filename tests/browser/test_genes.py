import pandas as pd
from playwright.sync_api import expect

from .pointer import click_at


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
    app.choose("differential_first", "BCC-HER2-low")
    app.choose("differential_second", "Basal")
    expect(app.panel("top").locator("tr", has=app.page.get_by_text("AR", exact=True))).to_contain_text("HER2-low")
    lower = app.figure("volcano")[1]
    click_at(app, "volcano", lower["x"][0], lower["y"][0])
    expect(app.panel("gene").locator(".caption")).to_contain_text(f"{lower['customdata'][0]}: log2 fold change -")


def test_her_signature_becomes_a_column_and_can_be_removed_and_restored(app, no_clinical, tmp_path):
    app.open(no_clinical, "genes/scores")
    message, own = app.page.locator("#message"), app.panel("own")
    app.page.locator("#signature-name").fill("<b>Mine</b>")
    for genes, said in (("ESR1 0.5\nPGR", "PGR has no weight"), ("ER\t1\nKi67\t-0.5", "Added <b>Mine</b>")):
        app.page.locator("#signature-genes").fill(genes)
        own.get_by_role("button", name="Add", exact=True).click()
        expect(message).to_contain_text(said)
    expect(own).to_contain_text("1 gene up and 1 down: ER +1; Ki67 -0.5")
    expect(own).to_contain_text("Read ER as ESR1, Ki67 as MKI67.")
    expect(app.panel("boxes").locator(".ytitle")).to_have_text("<b>Mine</b>")
    for text, said in (("mine,,ESR1", "sets.gmt, line 1"), ("A\t\tESR1\tPGR\nB\t\tKRT5", "Added 2 signatures")):
        (tmp_path / "sets.gmt").write_text(text)
        with app.page.expect_file_chooser() as chooser:
            own.get_by_role("button", name="From a file").click()
        chooser.value.set_files(tmp_path / "sets.gmt")
        expect(message).to_contain_text(said)
    own.get_by_role("button", name="Remove all").click()
    expect(own.locator("tbody tr")).to_have_count(0)
    message.get_by_role("button", name="Undo").click()
    expect(own.locator("tbody tr")).to_have_count(3)

    app.open("example", "explore")
    assert "<b>Mine</b>" in pd.read_csv(app.download("samples").path()).columns
    app.go("genes", "scores")
    own.get_by_role("button", name="Remove all").click()
    expect(own.locator("tbody tr")).to_have_count(0)


def test_a_click_on_a_cell_of_the_switching_table_selects_baseline_samples(app, tcga):
    app.open(tcga, "subtypes/pairs")
    app.choose("pairs_before", "Normal tissue")
    expect(app.panel("volcano")).to_contain_text("patients' pairs")
    click_at(app, "switching", 0, 0)
    assert app.selected() == int(app.figure("switching")[0]["text"][0][0].split("/")[-1])
