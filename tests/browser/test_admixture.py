from playwright.sync_api import expect


def test_with_48_genes_drc_stands_in_until_a_refit_gives_proportions(app, uploaded, shared):
    cohort = uploaded(*sorted((shared / "cohorts/metabric").iterdir()))  # its own, since a refit changes it
    app.open(cohort, "subtypes/admixture-survival")
    expect(app.panel("curves-purity")).to_contain_text("too few genes")
    crude = app.panel("model-table").locator("tr", has_text="Q1 most admixed").locator("td").nth(2).inner_text()
    assert float(crude.split("(")[1].split("–")[0]) > 1  # the most admixed do worse

    app.page.get_by_role("button", name="Refit on this cohort").click()
    expect(app.panel("curves-purity")).to_contain_text("Refitted on 48 genes")
    app.open(cohort, "subtypes/proportions")
    pure = app.page.get_by_role("button", name="Pure LumA")
    count = int(pure.inner_text().split("(")[1].rstrip(")"))
    pure.click()
    expect(app.page.locator(".chip.selection")).to_be_visible()
    assert app.selected() == count
    app.press("Make it the filter")
    expect(app.panel("proportions").locator(".picks button")).to_have_text([f"Pure LumA ({count})"])


def test_features_follow_the_subtype_and_have_an_fdr(app):
    app.open("example", "subtypes/features")
    expect(app.panel("table-one").locator("thead")).to_contain_text("FDR")
    app.choose("admixture_of", "LumB")
    app.choose("admixture_split", "Admixed with what")
    expect(app.panel("table-one")).to_contain_text("Pure LumB")
