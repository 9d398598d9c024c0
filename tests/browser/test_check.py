import pandas as pd
from playwright.sync_api import expect

from subtype_explorer.resources import DATA
from tests.browser.accessibility import serious_violations

EXPRESSION, CLINICAL = DATA / "templates/expression.csv", DATA / "templates/clinical.csv"


def analyse(app):
    app.page.get_by_role("button", name="Analyse", exact=True).click()
    app.page.wait_for_url("**/explore")
    app.settle()


def test_a_reading_is_shown_asked_about_and_corrected(app, tmp_path):
    sheet = pd.read_csv(CLINICAL).drop(columns="pT").assign(size=[1, 2, 3, 4, 2], note="<b>bold</b>")
    sheet.loc[4, "sample"], sheet.loc[4, "patient"] = "stranger", "nobody"
    sheet.to_excel(tmp_path / "sheet.xlsx", index=False)
    app.page.goto("/")
    app.drop(tmp_path / "sheet.xlsx", EXPRESSION)
    main = app.page.locator("main")
    for said in ("5 samples", "Units: RSEM", "4 of 5 rows match", "1 id without a sample", "more than one way"):
        expect(main).to_contain_text(said)
    assert serious_violations(app.page) == []

    app.pick(app.page.locator(".question .dash-dropdown"), "centimetres")
    expect(main).to_contain_text("from 10 to 40 mm")
    expect(app.page.locator(".question")).to_have_count(0)
    app.pick(app.page.locator("label", has_text="Units").locator(".dash-dropdown"), "log2(TPM + 1)")
    expect(app.page.locator(".problem")).to_contain_text("which no logged value does")
    app.page.get_by_role("button", name="Undo my corrections").click()
    expect(main).to_contain_text("Units: RSEM")


def test_a_clinical_sheet_is_added_later_and_a_wrong_one_is_removed(app, tmp_path):
    (tmp_path / "wrong.csv").write_text("sample,age,er\nA1,50,pos\nA2,60,neg\n")
    cohort = app.upload(EXPRESSION)
    expect(app.panel("survival")).to_contain_text("Add a clinical file")
    app.page.goto(f"/check/{cohort}")
    app.drop(tmp_path / "wrong.csv")
    expect(app.page.locator(".problem")).to_contain_text("none of its ids")
    expect(app.page.get_by_role("link", name="Earlier results")).to_be_visible()
    app.page.get_by_title("Remove wrong.csv").click()
    expect(app.page.get_by_role("button", name="Analyse", exact=True)).to_be_visible()
    app.drop(CLINICAL)
    expect(app.page.locator("main")).to_contain_text("5 of 5 rows match")
    analyse(app)
    expect(app.panel("survival")).to_contain_text("n = 5")


def test_a_folder_keeps_the_names_of_its_samples(app, tmp_path):
    for sample, values in pd.read_csv(EXPRESSION, index_col=0).items():
        (tmp_path / "run" / sample).mkdir(parents=True)
        values.rename("expected_count").to_csv(tmp_path / "run" / sample / "genes.results", sep="\t")
    app.page.goto("/")
    with app.page.expect_file_chooser() as chooser:
        app.page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(tmp_path / "run")
    analyse(app)
    expect(app.panel("samples").get_by_text("TCGA-3C-AALK-01", exact=True)).to_be_visible()
