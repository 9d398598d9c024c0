import pandas as pd
from playwright.sync_api import expect

from ...core.resources import DATA
from ..small import part_of_example
from .accessibility import serious_violations

EXPRESSION, CLINICAL = DATA / "templates/expression.csv", DATA / "templates/clinical.csv"


def analyse(app):
    app.page.get_by_role("button", name="Analyse", exact=True).click()
    app.page.wait_for_url("**/cohort/**")
    cohort = app.page.url.split("/")[4]
    app.open(cohort)
    return cohort


def test_a_reading_is_shown_asked_about_and_corrected(app, tmp_path):
    sheet = pd.read_csv(CLINICAL).drop(columns="pT").assign(size=[1, 2, 3, 4, 2], note="<b>bold</b>")
    sheet.loc[4, "sample"], sheet.loc[4, "patient"] = "stranger", "nobody"
    sheet.to_excel(tmp_path / "sheet.xlsx", index=False)
    app.page.goto("/")
    app.drop(tmp_path / "sheet.xlsx", EXPRESSION)
    main = app.page.locator("main")
    for said in ("5 samples", "Units: RSEM", "4 of 5 rows match", "1 id without a sample", "more than one way"):
        expect(main).to_contain_text(said)
    expect(app.page.locator(".trained-on")).to_contain_text("trained on TCGA")
    assert serious_violations(app.page) == []

    app.pick(app.page.locator(".question .dash-dropdown"), "centimetres")
    expect(main).to_contain_text("from 10 to 40 mm")
    expect(app.page.locator(".question")).to_have_count(0)
    coding = app.page.locator("label", has_text="Tumour size (mm): coding").locator(".dash-dropdown")
    coding.press("Enter")
    expect(app.page.get_by_role("option", name="centimetres").locator("input")).to_be_focused()  # a frame later
    app.page.get_by_role("option", name="millimetres").locator("input").press("Enter")
    expect(main).to_contain_text("from 1 to 4 mm")
    expect(coding).to_be_focused()
    app.pick(app.page.locator("label", has_text="Units").locator(".dash-dropdown"), "log2(TPM + 1)")
    expect(app.page.locator(".problem")).to_contain_text("which no logged value does")
    app.page.get_by_role("button", name="Undo my corrections").click()
    expect(main).to_contain_text("Units: RSEM")


def test_a_clinical_sheet_is_added_later_and_a_wrong_one_is_removed(app, tmp_path):
    (tmp_path / "wrong.csv").write_text("sample,age,er\nA1,50,pos\nA2,60,neg\n")
    cohort = app.upload(EXPRESSION)
    app.open(cohort)
    expect(app.panel("survival")).to_contain_text("Add a clinical file")
    app.page.goto(f"/check/{cohort}")
    app.drop(tmp_path / "wrong.csv")
    expect(app.page.locator(".question")).to_contain_text("wrong.csv")
    expect(app.page.get_by_role("link", name="Earlier results")).to_be_visible()
    app.page.get_by_title("Remove wrong.csv").click()
    expect(app.page.get_by_role("link", name="Open the results")).to_be_visible()
    app.drop(CLINICAL)
    expect(app.page.locator("main")).to_contain_text("5 of 5 rows match")
    analyse(app)
    expect(app.panel("survival")).to_contain_text("n = 5")


def test_results_open_even_if_they_are_ready_before_their_progress_is_shown(app, tmp_path):
    def after_the_work_has_ended(route):
        cohort = app.page.url.split("/")[-1]
        reply = route.fetch()
        assert app.page.request.get(f"/api/v1/cohorts/{cohort}?wait=60").json()["state"] == "ready"
        route.fulfill(response=reply)

    app.page.goto("/")
    (tmp_path / "expression.tsv.gz").write_bytes(part_of_example())
    app.drop(tmp_path / "expression.tsv.gz")  # so large that the command answers before the work ends
    button = app.page.get_by_role("button", name="Analyse", exact=True)
    button.wait_for()
    app.page.route("**/commands/check", after_the_work_has_ended)
    button.click()
    app.page.wait_for_url("**/cohort/**")
    app.settle()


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


def test_no_dead_end_among_many_files_and_a_namesake_replaces_nothing(app, tmp_path):
    table = pd.read_csv(EXPRESSION, index_col=0)
    files = [tmp_path / f"sample{number:02}.tsv" for number in range(14)]
    for number, file in enumerate(files):
        (table.iloc[:, number % 5] * (1 + number / 500)).rename(file.stem).to_csv(file, sep="\t")
    (tmp_path / "zz.zip").write_bytes(b"PK\x03\x04 cut short")
    app.page.goto("/")
    app.drop(*files, tmp_path / "zz.zip")
    main = app.page.locator("main")
    expect(main).to_contain_text("zz.zip: cannot be unpacked")
    app.page.get_by_title("Remove zz.zip").click()
    expect(main).to_contain_text("14 samples")
    app.page.get_by_label("Find a file").fill("13")
    expect(main).to_contain_text("Showing 1 of 1")
    app.page.get_by_title("Remove sample13.tsv").click()
    expect(main).to_contain_text("13 samples")
    app.page.get_by_title("Put back sample13.tsv").click()
    expect(main).to_contain_text("14 samples")
    cohort = analyse(app)

    app.page.goto(f"/check/{cohort}")
    table.iloc[:, 4].rename("newcomer").to_csv(files[0], sep="\t")
    app.drop(files[0])
    expect(main).to_contain_text("15 samples")
    expect(main).to_contain_text("Both are kept")
    assert serious_violations(app.page) == []
    app.open(cohort)
    expect(app.page.locator(".outdated")).to_contain_text("out of date")
    app.page.get_by_role("link", name="Review and analyse again").click()
    analyse(app)
    expect(app.page.locator(".outdated")).to_have_count(0)


def test_the_drop_zone_outlasts_the_last_file(app):
    cohort = app.upload(EXPRESSION)
    app.page.goto(f"/check/{cohort}")
    app.page.get_by_title("Remove expression.csv").click()
    expect(app.page.locator("main")).to_contain_text("This cohort has no files")
    app.drop(EXPRESSION)
    expect(app.page.get_by_role("link", name="Open the results")).to_be_visible()


def test_units_belong_to_a_file_and_an_id_column_and_a_likely_field_are_set_on_the_page(app, tmp_path):
    table = pd.read_csv(EXPRESSION, index_col=0)
    table.iloc[:, :3].to_csv(tmp_path / "first.csv")
    table.iloc[:, 3:].to_csv(tmp_path / "second.csv")
    blocks = [*table.columns[:2], "x", "y", "z"]
    sheet = {"sample": table.columns, "Block": blocks, "Alter": range(41, 46), "Klinik": list("ABABA")}
    pd.DataFrame(sheet).to_csv(tmp_path / "sheet.csv", index=False)
    app.page.goto("/")
    app.drop(*sorted(tmp_path.iterdir()))
    main, stated = app.page.locator("main"), app.page.locator(".card", has_text="Your corrections")
    expect(app.page.locator(".unmapped")).to_contain_text("Klinik")
    app.page.get_by_role("button", name="Use as Age").click()
    expect(stated).to_contain_text("Alter")
    app.pick(app.page.locator("label", has_text="Id column of sheet.csv").locator(".dash-dropdown"), "Block")
    expect(main).to_contain_text("2 of 5 rows match a sample, by 'Block'")
    stated.get_by_role("row", name="Block").get_by_role("button", name="Undo").click()
    expect(main).to_contain_text("5 of 5 rows match")
    app.pick(app.page.locator("label", has_text="Units").locator(".dash-dropdown").last, "TPM")
    expect(stated).to_contain_text("second.csv")
    expect(stated).not_to_contain_text("first.csv")


def test_cells_are_explained_one_by_one_and_a_column_is_chosen(app, tmp_path):
    sheet = pd.read_csv(CLINICAL, usecols=["sample"])
    sheet["Vital status"] = ["žije", "<i>zemřela</i>", "žije", "Dead", "ztracena"]
    sheet["Adjuvant chemo"], sheet["Neoadjuvant chemo"] = [1, 1, 0, 0, 0], [0, 0, 0, 1, 0]
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    app.page.goto("/")
    app.drop(tmp_path / "sheet.csv", EXPRESSION)
    main, asked = app.page.locator("main"), app.page.locator(".question.meanings")
    expect(asked).to_contain_text("4 of 5 filled cells")
    assert serious_violations(app.page) == []
    for cell, meaning, left in (("žije", "Censored", "2 of 5"), ("<i>zemřela</i>", "Event", "1 of 5")):
        app.pick(asked.locator("tr", has_text=cell).locator(".dash-dropdown"), meaning)
        expect(asked).to_contain_text(left)
    app.page.get_by_role("button", name="Take the rest as unknown").click()
    expect(main).to_contain_text("2 events, 2 censored")
    app.pick(app.page.locator(".question .dash-dropdown"), "Neoadjuvant chemo")
    expect(main).to_contain_text("Yes (1), No (4)")
    app.page.get_by_text("What each value means").first.click()
    app.page.locator("tr", has_text="os_event: žije").get_by_role("button", name="Undo").click()
    expect(main).to_contain_text("2 events, 0 censored")
