import io

from docx import Document
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook


def test_she_switches_the_scheme_and_takes_table_1_to_word_and_excel(app, metabric):
    app.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.open(metabric, "summary")
    shares, table = app.panel("shares"), app.panel("table-one")
    expect(table).to_contain_text("BCC-LumB (n = ")
    shares.get_by_role("button", name="PAM50", exact=True).click()
    expect(app.panel("results")).to_contain_text("PAM50 classified")
    expect(table).not_to_contain_text("BCC-LumB")

    app.choose("table_by", "Grade")
    headings = table.locator("th").all_text_contents()
    saved = {}
    for program in ("Word", "Excel"):
        with app.page.expect_download() as download:
            table.get_by_role("button", name=f"Save for {program}").click()
        saved[program] = download.value
        assert "table-1_grade" in download.value.suggested_filename
    assert [cell.text for cell in Document(str(saved["Word"].path())).tables[0].rows[0].cells] == headings
    book = CalamineWorkbook.from_filelike(io.BytesIO(saved["Excel"].path().read_bytes()))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[0] == headings
    table.get_by_role("button", name="Copy").click()
    assert app.page.evaluate("navigator.clipboard.readText()").splitlines()[0].split("\t") == headings

    shares.get_by_role("button", name="BCC", exact=True).click()
    expect(app.panel("results")).to_contain_text("BCC classified")
    app.panel("flagged").get_by_role("button", name="Close call").click()
    app.settle()
    assert app.selected() > 0
