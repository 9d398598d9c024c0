from playwright.sync_api import expect

from .pointer import click_at


def fact(app, panel, label):
    return app.panel(panel).locator(".facts div", has=app.page.get_by_text(label, exact=True)).locator("dd")


def test_merged_into_three_classes_bcc_and_pam50_agree_as_in_the_paper(app, tcga):
    app.open(tcga, "subtypes")
    app.page.get_by_text("Merge subtypes into three classes").click()
    expect(app.panel("measures")).to_contain_text("HER2-enriched")
    assert app.figure("crosstab")[0]["x"] == ["Basal", "HER2-enriched", "Luminal"]
    assert float(fact(app, "measures", "Accuracy").inner_text().rstrip("%")) >= 85


def test_a_click_on_a_ribbon_selects_its_samples(app, tcga):
    app.open(tcga, "subtypes")
    basal_in_both = int(app.figure("crosstab")[0]["text"][0][0])
    click_at(app, "sankey", 0.5, 0.05)
    assert app.selected() == basal_in_both


def test_the_disputed_tumours_are_one_click_away(app, tcga):
    app.open(tcga, "subtypes/methods")
    assert {"Consensus", "AIMS", "SCMOD2"} <= set(app.figure("calls")[0]["y"])
    expect(app.panel("suitability")).to_contain_text("predicted from RNA")
    disputed = int(fact(app, "calls", "Disputed").inner_text())
    app.page.get_by_role("button", name=f"Select the {disputed} disputed").click()
    expect(app.panel("calls")).to_contain_text("Selection")
    assert app.selected() == disputed


def test_normal_like_tumours_are_counted_without_the_113_of_normal_tissue_and_most_are_luminal_by_bcc(app, tcga):
    app.open(tcga, "subtypes/normal-like")
    cells = app.figure("crosstab")[0]
    counts = dict(zip(cells["x"], map(int, cells["text"][cells["y"].index("Normal")]), strict=True))
    assert 0 < sum(counts.values()) < 60
    assert counts["BCC-LumA"] + counts.get("BCC-LumB", 0) > 0.6 * sum(counts.values())
