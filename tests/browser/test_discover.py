import re

import pytest
from playwright.sync_api import expect

from ...core.figures.network import REACH


def test_cm1_list_follows_the_labels_and_a_click_picks_the_gene(app):
    app.open("example", "discover/cm1")
    expect(app.panel("top_ten")).to_contain_text("FOXA1")
    before = app.panel("boxes").locator(".ytitle").text_content()
    app.panel("scores").locator(".nsewdrag").click()
    expect(app.panel("boxes").locator(".ytitle")).not_to_have_text(before)
    app.choose("cm1_labels", "Receptor group")
    expect(app.panel("top_ten")).to_contain_text("HR-/HER2-")


def test_ensemble_runs_and_its_labels_reach_other_views(app, uploaded, shared):
    cohort = uploaded(shared / "cohorts/expo/log2.tsv.gz", shared / "cohorts/expo/clinical.csv")
    app.open(cohort, "discover/ensemble")
    app.choose("ensemble_genes", "Pasted list")
    app.page.get_by_role("button", name="Run the ensemble").click()
    expect(app.page.locator(".job")).to_contain_text("Paste between 2 and")
    app.choose("ensemble_genes", "PAM50 list")
    app.page.get_by_role("button", name="Run the ensemble").click()
    expect(app.page.locator(".job progress")).to_be_visible()
    app.go("discover", "relabelling")  # which must fill itself in when the run ends
    expect(app.panel("marker_after")).to_contain_text("Cramér's V")
    app.go("discover", "ensemble")
    changed = app.page.get_by_role("button", name=re.compile(r"Select the \d+ that disagree"))
    count = int(changed.inner_text().split()[2])
    changed.click()
    expect(app.page.locator(".chip.selection")).to_be_visible()
    assert app.selected() == count
    app.open(cohort, "discover/cm1")
    app.choose("cm1_labels", "Ensemble label")
    expect(app.panel("top_ten")).to_contain_text("LumA")


def test_signature_runs_keeps_its_network_through_a_resize_and_takes_a_gmt_file(app, tmp_path):
    app.open("example", "discover/signature")
    app.page.get_by_role("button", name="Find the signature").click()
    expect(app.panel("summary")).to_contain_text("PAM50 genes")
    expect(app.panel("summary")).to_contain_text("RNA cut-offs")
    network = app.panel("network").locator(".plot")
    expect(network.locator(".annotation").first).to_be_visible()
    for width in (768, 1440):
        app.page.set_viewport_size({"width": width, "height": 900})
        app.page.wait_for_function("plot => plot.layout.width === plot.clientWidth", arg=network.element_handle())
        assert network.evaluate("plot => plot.layout.yaxis.range") == pytest.approx([-REACH, REACH])
    genes = app.panel("clusters").locator("tbody td:last-child").first.inner_text().split(", ")
    (tmp_path / "mine.gmt").write_text("\t".join(["My set", "about", *genes]))
    app.panel("enrichment").locator("input[type=file]").set_input_files(tmp_path / "mine.gmt")
    expect(app.panel("enrichment")).to_contain_text("My set")
    app.page.once("dialog", lambda dialog: dialog.accept())
    app.panel("enrichment").get_by_role("button", name="Remove").click()  # later tests share the example's settings
    expect(app.panel("enrichment")).not_to_contain_text("My set")
