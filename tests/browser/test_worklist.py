import re
import zipfile

import pandas as pd
from playwright.sync_api import expect

from ..hosting import tumours
from ..small import rsem_tumours
from .accessibility import serious_violations


def test_a_run_goes_from_the_drop_to_each_clinicians_folder(app, tmp_path):
    page, ids = app.page, list(rsem_tumours().columns[:4])
    (tmp_path / "week.tsv").write_bytes(tumours(4))
    sheet = {"sample": ids, "name": ["Ada", "Bea", "Cleo", "Dot"], "clinician": ["Dr North", "Dr South"] * 2}
    pd.DataFrame(sheet | {"er": "Positive"}).to_csv(tmp_path / "clinical.csv", index=False)
    app.upload(tmp_path / "week.tsv", tmp_path / "clinical.csv")
    expect(page.locator(".worklist tbody tr")).to_have_count(4)
    assert serious_violations(page) == []

    page.get_by_role("button", name=ids[0]).click()
    page.get_by_label("Comment").fill("Repeat the <ER> stain")
    page.get_by_role("button", name="Mark as reviewed").click()
    expect(app.panel("sample-review")).to_contain_text("2 of 4")
    expect(page.get_by_label("Comment")).to_have_value("")
    page.get_by_label("Comment").fill("Left by a tab")
    with page.expect_response("**/commands/review"):
        page.locator(".tabs a[href$='/worklist']").click()
    expect(app.panel("worklist")).to_contain_text("Left by a tab")
    expect(app.panel("worklist")).to_contain_text("1 of 4")

    page.get_by_label(f"Tick {ids[3]}").uncheck()
    expect(app.panel("reports")).to_contain_text("3 ticked samples; 1 held back")
    page.reload()
    expect(page.get_by_label(f"Tick {ids[3]}")).not_to_be_checked()
    page.get_by_label("Tick all").check()
    expect(app.panel("reports")).to_contain_text("4 ticked samples.")
    page.get_by_label("Tick all").uncheck()
    expect(app.panel("reports")).to_contain_text("0 ticked samples")
    for id in ids[:2]:
        page.get_by_label(f"Tick {id}").check()
    expect(app.panel("reports")).to_contain_text("2 ticked samples")
    page.get_by_label("Laboratory").fill("Core laboratory")
    app.pick(page.locator("#batch-columns"), "name")
    app.pick(page.locator("#batch-folders"), "clinician")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a file for each").click()
    archive = zipfile.ZipFile(download.value.path())
    assert archive.namelist()[:-1] == [f"Dr North/{ids[0]}.html", f"Dr South/{ids[1]}.html"]
    first = archive.read(archive.namelist()[0]).decode()
    assert all(text in first for text in ("Ada", "Core laboratory", "Repeat the &lt;ER&gt; stain", "Reviewed on"))

    page.locator("#share-open").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Key to hidden ids", exact=True).click()
    key = pd.read_csv(download.value.path(), index_col="Sample")
    assert key.loc[ids[1], ["Hidden id", "name"]].tolist() == ["Sample 2", "Bea"]
    app.go("sample", "tumour")
    page.locator("#share-open").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this view").click()
    assert all(text in download.value.path().read_text() for text in ("Bea", "Core laboratory"))

    page.goto(page.url.partition("/sample")[0] + "/sample/worklist")
    expect(page.get_by_label("Laboratory")).to_have_value("Core laboratory")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download one document").click()
    download.value.save_as(tmp_path / "reports.html")
    page.goto((tmp_path / "reports.html").as_uri())
    sheets = page.locator("article").count()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == sheets > 1
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
