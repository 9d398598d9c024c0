from playwright.sync_api import expect


def band_counts(app):
    """The samples in the Low, Medium and High bands."""
    return [sum(map(int, column)) for column in zip(*app.figure("bands")[0]["text"], strict=True)]


def test_dragging_a_cut_off_updates_the_cross_tab_and_its_sensitivity(app, tcga):
    app.open(tcga, "subtypes/erbb2")
    app.choose("erbb2_against", "HER2 ISH")
    before, facts = band_counts(app), app.panel("bands").locator(".facts").inner_text()
    low, high = app.panel("levels").locator(".plot").evaluate("plot => plot.layout.yaxis.range")
    app.drag("levels", *((0.5, (high - level) / (high - low)) for level in (8.5, 9.5, 10.5)))
    expect(app.panel("levels")).to_contain_text("Moved from what was published")
    after = band_counts(app)
    assert after[0] == before[0]
    assert 0 < after[2] < before[2]
    assert app.panel("bands").locator(".facts").inner_text() != facts
    assert abs(float(app.control("erbb2_cutoff_1").input_value()) - 10.5) < 0.2


def test_crossed_cut_offs_are_named_and_give_no_bands(app):
    app.open("example", "subtypes/erbb2")
    app.control("erbb2_cutoff_0").fill("10")
    app.control("erbb2_cutoff_0").press("Enter")
    for panel in ("levels", "bands", "accuracy"):
        expect(app.panel(panel)).to_contain_text("The cut-offs are crossed")


def test_every_standard_is_in_the_table_and_a_meaning_can_be_selected(app, tcga):
    app.open(tcga, "subtypes/erbb2")
    for standard in ("BCC HER2-high subtype", "IHC 3+", "Amplified by ISH", "Amplified by copy number"):
        expect(app.panel("accuracy")).to_contain_text(standard)
    app.open(tcga, "subtypes/meanings")
    app.page.get_by_role("button", name="Select the IHC HER2-low class").click()
    expect(app.page.locator(".chip.selection")).to_be_visible()
    assert 350 < app.selected() < 430


def test_an_array_is_not_given_the_published_cut_offs(app, metabric):
    app.open(metabric, "subtypes/erbb2")
    expect(app.panel("levels")).to_contain_text("These data are not TPM")
    assert float(app.control("erbb2_cutoff_1").input_value()) != 8.5
