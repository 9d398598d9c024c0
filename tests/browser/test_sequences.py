"""What went wrong in the second step."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from .driver import App

CHANGED = "before => ![undefined, before].includes(subtypes.view().selection[0]?.values.length)"
ROWS = "dash_ag_grid.getApi('grid-samples').getDisplayedRowCount()"


def save_group(app, name=""):
    app.page.locator("#group-menu summary").click()
    before = app.page.locator("#group-list .saved").count()
    app.page.locator("#group-name").fill(name)
    app.page.locator("#group-save").click()
    expect(app.page.locator("#group-list .saved")).to_have_count(before + 1)
    app.page.keyboard.press("Escape")


def delete_group(app, answer="accept"):
    app.page.locator("#group-menu summary").click()
    app.page.once("dialog", lambda dialog: getattr(dialog, answer)())
    app.page.locator("#group-list").get_by_text("Delete").first.click()
    app.settle()
    app.page.keyboard.press("Escape")


def test_a_download_or_a_deletion_is_not_repeated_by_a_change_of_page(app):
    app.open("example")
    app.download("crosstab")
    app.drag("admixture", (0.5, 0.5), (0.95, 0.5))
    save_group(app, "mine")
    delete_group(app, "dismiss")
    delete_group(app)
    save_group(app, "mine")
    for page in ("subtypes", "outcomes", "explore"):
        app.go(page)
        expect(app.page.locator("#group-list")).to_contain_text("mine")
    assert len(app.downloads) == 1
    delete_group(app)


def test_a_filter_is_saved_in_one_step_under_a_name_of_its_own_and_goes_with_its_group(app):
    app.open("example")
    app.drag("crosstab", (0.08, 0.08))
    size = app.selected()
    app.press("Make it the filter")
    name = "BCC subtype: Basal and PAM50: Basal"
    save_group(app)
    save_group(app, f"{name} 2")
    expect(app.page.locator("#group-list [data-do=select]")).to_have_text([f"{name} ({size})", f"{name} 2 ({size})"])
    app.page.locator("#group-menu summary").click()
    app.page.locator("#group-list [data-do=select]").first.click()
    app.press("Make it the filter")
    delete_group(app)
    delete_group(app)
    expect(app.panel("umap").locator(".n")).to_have_text(f"n = {size}")


def test_a_brush_selects_the_tumours_under_it_and_normal_tissue_is_never_a_subtype(app, tcga):
    app.open(tcga)
    expect(app.page.locator("#view-summary")).to_contain_text(re.compile(r"Left out: 11\d of normal tissue"))
    app.drag("admixture", (0.5, 0.5), (0.99, 0.5))
    assert sum(app.figure("admixture")[1]["y"][:-1]) == app.selected()
    app.press("Include")
    classes = {trace["name"]: trace["customdata"] for trace in app.figure("umap") if "customdata" in trace}
    normal = [sample for samples in classes.values() for sample in samples if sample[13:15] == "11"]
    assert len(normal) > 100
    assert set(normal) <= {*classes["Normal tissue"], *classes.get("Unknown", ())}


def test_undo_puts_back_the_tables_filter(app):
    app.open("example")
    box = app.panel("samples").locator(".ag-floating-filter input").nth(1)
    sizes = []
    for typed in ("Basal", "HER2-high"):
        before = app.selected()
        box.fill(typed)
        app.page.wait_for_function(CHANGED, arg=before)
        app.settle()
        sizes.append(app.selected())
    for typed, size in (("Basal", sizes[0]), ("", app.shown())):
        app.press("Undo")
        expect(box).to_have_value(typed)
        app.page.wait_for_function(f"{ROWS} === {size}")


def test_the_sample_page_follows_the_selection_and_keeps_its_tumour_in_a_new_tab(app, browser):
    app.open("example")
    app.panel("samples").get_by_role("gridcell", name="TCGA-3C-AALI-01").press("Enter")
    expect(app.control("sample")).to_contain_text("TCGA-3C-AALI-01")
    app.go("explore")
    app.drag("crosstab", (0.08, 0.08))
    first = pd.read_csv(app.download("samples").path())["sample"][0]
    app.go("sample")
    expect(app.control("sample")).to_contain_text(first)
    assert "TCGA" not in app.page.url
    other = App(browser, app.address)
    for tab in (app, other):
        tab.page.goto(app.page.url)
        tab.page.reload()
        expect(tab.control("sample")).to_contain_text(first)
    other.context.close()


def test_a_lasso_keeps_the_maps_zoom(app):
    def span():
        return app.panel("umap").locator(".plot").evaluate("plot => plot._fullLayout.xaxis.range")

    def use(tool):
        app.panel("umap").locator(".plot").hover()
        app.panel("umap").locator(f".modebar-btn[data-val={tool}]").click()

    app.open("example")
    whole = span()
    use("zoom")
    app.drag("umap", (0.02, 0.02), (0.6, 0.98))
    zoomed = span()
    use("lasso")
    app.drag("umap", (0.02, 0.02), (0.9, 0.02), (0.9, 0.98), (0.02, 0.98))
    assert app.selected() > 0
    assert span() == pytest.approx(zoomed) != whole


def test_downloads_say_what_they_hold(app):
    app.open("example")
    app.choose("colour", "FOXA1")
    app.choose("table_columns", "MKI67")
    app.drag("admixture", (0.5, 0.5), (0.95, 0.5))
    saved = app.download("crosstab")
    assert saved.suggested_filename.endswith(f"_cross-tab_bcc-subtype-pam50_{app.selected()}-selected.csv")
    counts = pd.read_csv(saved.path(), index_col="BCC subtype")
    assert counts.loc["BCC-LumA", "PAM50: LumA"] > 0
    assert counts.filter(like="Selected").to_numpy().sum() == app.selected()
    places = pd.read_csv(app.download("umap").path(), index_col="sample")
    assert list(places.columns[:3]) == ["UMAP 1", "UMAP 2", "FOXA1, log2(TPM + 1)"]
    assert (places.iloc[:, 3] == "Selected").sum() == app.selected()
    samples = pd.read_csv(app.download("samples").path())
    assert samples["MKI67, log2(TPM + 1)"].notna().all()
    assert "LumA" in set(samples["bcc"])


def test_a_gene_is_offered_under_its_common_name(app):
    app.open("example")
    app.control("colour").click()
    for typed, symbol in (("HER2", "ERBB2"), ("Ki67", "MKI67")):
        app.page.locator(".dash-dropdown-search").fill(typed)
        expect(app.page.locator(".dash-dropdown-content")).to_contain_text(f"{symbol} ({typed})")
    app.page.locator(".dash-dropdown-content").get_by_text("MKI67 (Ki67)").click()
    expect(app.panel("umap")).to_contain_text("MKI67, log2(TPM + 1)")


def test_a_cancelled_run_says_so(app):
    app.open("example", "subtypes/metagenes")
    app.page.get_by_role("button", name="Refit on this cohort").click()
    app.page.get_by_role("button", name="Cancel").click()
    expect(app.page.locator(".job")).to_contain_text("Cancelled")
    app.page.reload()
    expect(app.page.locator(".job")).to_contain_text("Cancelled")


def test_a_file_of_gene_sets_can_be_removed_and_chosen_again(app, tmp_path):
    (tmp_path / "mine.gmt").write_text("Mine\t\tESR1\tFOXA1\tGATA3\n")
    app.open("example", "genes/differential")
    field = app.page.locator(".field.textfile")
    for _ in range(2):
        with app.page.expect_file_chooser() as chooser:
            field.get_by_role("button", name="Choose a file").click()
        chooser.value.set_files(tmp_path / "mine.gmt")
        expect(field).to_contain_text("mine.gmt")
        app.page.once("dialog", lambda dialog: dialog.accept())
        field.get_by_role("button", name="Remove").click()
        expect(field).to_contain_text("Choose a file")


def test_one_click_switches_the_scheme_of_every_page_and_the_cohort_keeps_it(app):
    app.open("example")
    app.choose("erbb2_by", "PAM50")
    app.choose("erbb2_by", "BCC subtype")
    for scheme, label in (("pam50", "PAM50"), ("bcc", "BCC subtype")):
        app.go("summary")
        app.page.locator(f"""[data-with*='"scheme"'][data-with*='"{scheme}"']""").click()
        app.settle()
        app.go("explore")
        expect(app.control("erbb2_by")).to_have_text(label)
        app.page.evaluate("sessionStorage.clear()")
        for page, option in (("outcomes", "survival_by"), ("genes/scores", "portrait_by"), ("discover", "cm1_labels")):
            app.open("example", page)
            expect(app.control(option)).to_have_text(label)


def test_the_keyboard_keeps_its_place_when_its_control_is_redrawn_or_shut_away(app):
    app.open("example", "summary")
    for name in ("PAM50", "BCC"):
        button = app.panel("shares").get_by_role("button", name=name, exact=True)
        button.press("Enter")
        expect(button).to_have_attribute("aria-pressed", "true")
        expect(button).to_be_focused()
    app.panel("flagged").get_by_role("button", name="Close call").press("Enter")
    app.page.get_by_role("button", name="Make it the filter").press("Enter")
    expect(app.page.locator("#view-summary")).to_be_focused()
    app.settle()
    app.page.locator("#group-menu summary").press("Enter")
    app.page.locator("#group-name").press("Escape")
    expect(app.page.locator("#group-menu summary")).to_be_focused()
    app.page.locator("#share-open").press("Enter")
    app.page.locator("#share-study").press("Enter")
    app.page.keyboard.press("Escape")
    expect(app.page.locator("#share-study")).to_be_focused()


def test_an_old_address_opens_the_same_analysis(app):
    app.open("example", "admixture/survival")
    expect(app.panel("curves-purity")).to_be_visible()
    expect(app.page.locator("nav .current")).to_have_text("Subtypes")
