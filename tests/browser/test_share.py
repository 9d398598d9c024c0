import re

import pytest
import requests
from playwright.sync_api import expect

from ...core.resources import VERSION
from ...core.store.users import add_user
from ..hosting import PASSWORD
from ..small import example_tumours
from .accessibility import serious_violations
from .driver import App, serving


@pytest.fixture
def reader(browser, address):
    """The clinician's browser, which shares nothing with the owner's."""
    reader = App(browser, address, width=768, height=1024)
    yield reader
    reader.context.close()
    assert reader.problems == []


def read(reader, address):
    reader.page.goto(address)
    reader.page.wait_for_selector("body.painted, body.patients")


def downloaded(app, button, folder):
    app.page.locator("#share-open").click()
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name=button).click()
    download.value.save_as(folder / "report.html")
    return (folder / "report.html").as_uri()


def test_a_link_shows_the_view_to_a_stranger_until_it_is_revoked(app, reader):
    app.open("example")
    app.drag("admixture", (0.4, 0.5), (0.9, 0.5))
    selected, cells = app.selected(), app.figure("crosstab")[0]["text"]
    app.page.locator("#share-open").click()
    expect(app.page.get_by_text("a link will not open for anyone else")).to_be_visible()
    app.page.get_by_label("Note for the reader").fill("Please look at <these>.")
    app.page.get_by_text("Hide sample ids").click()
    app.page.get_by_role("button", name="Create a link").click()
    link = app.page.locator(".shared-link a").inner_text()
    assert serious_violations(app.page) == []

    read(reader, link)
    text = reader.page.locator("body").inner_text()
    assert f"{selected} selected" in text
    assert ("Please look at <these>." in text, re.search(r"TCGA-\w\w-", text)) == (True, None)
    assert reader.figure("crosstab")[0]["text"] == cells
    assert reader.page.evaluate("origin") == "null"
    assert serious_violations(reader.page) == []

    app.page.get_by_role("button", name="Clear", exact=True).click()
    app.open("example", "outcomes")
    app.page.locator("#share-open").click()
    app.page.get_by_role("button", name="Reopen").click()
    app.page.wait_for_url(re.compile("/explore(/overview)?$"))
    app.settle()
    assert app.selected() == selected

    app.page.locator("#share-open").click()
    app.page.get_by_role("button", name="Revoke").click()  # its question is dismissed
    assert requests.get(link).status_code == 200
    app.page.once("dialog", lambda question: question.accept())
    app.page.get_by_role("button", name="Revoke").click()
    expect(app.page.locator(".shared-link")).to_have_count(0)
    assert requests.get(link).status_code == 404


def test_what_the_sheet_shows_is_sent_after_a_change_of_page(app, tmp_path):
    app.open("example")
    app.page.locator("#share-open").click()
    app.page.get_by_label("Note for the reader").fill("For Tuesday")
    app.page.get_by_text("Hide sample ids").click()
    expect(app.page.locator("#share-holds")).to_contain_text("Age")
    app.page.locator("#share-ticked").get_by_text("pam50_published").click()
    app.pick(app.page.locator("#share-expiry"), "Expires in a day")
    app.go("subtypes", "pair")

    downloaded(app, "Download this view", tmp_path)
    expect(app.page.get_by_label("Note for the reader")).to_have_value("For Tuesday")
    expect(app.page.locator("#share input:checked")).to_have_count(2)
    expect(app.page.locator("#share-expiry")).to_contain_text("Expires in a day")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert ("For Tuesday" in report, "the sender chose to include" in report, "TCGA-A" in report) == (True, True, False)


def test_the_sender_is_told_which_panels_her_reader_would_find_empty(app):
    app.open("example", "outcomes")
    app.choose("survival_by", "pam50_published")
    app.page.locator("#share-open").click()
    app.page.get_by_text("Hide sample ids").click()
    warning = app.page.locator("#share-withheld")
    expect(warning).to_contain_text("Kaplan-Meier curves")
    app.page.get_by_text("pam50_published (used in this view)").click()
    expect(warning).to_be_hidden()


def test_a_note_stays_with_its_tumour_and_does_not_undo_the_hiding_of_ids(app, tmp_path):
    note, sheet = app.page.get_by_label("Note for the reader"), app.page.locator("#share-open")
    app.open("example", "sample")
    first = re.search(r"TCGA-\w\w-\w{4}", app.panel("sample-call").inner_text())[0]
    second = next(id for id in example_tumours(2).samples if first not in id)
    sheet.click()
    note.fill(f"Mrs Doe, {first}")
    app.page.get_by_text("Hide sample ids").click()
    expect(app.page.locator("#share-warning")).to_contain_text(f"your note holds {first}")
    app.page.get_by_role("button", name="Download this view").click()
    expect(app.page.locator("#message")).to_contain_text("Change the note")
    assert app.downloads == []

    app.page.keyboard.press("Escape")
    app.page.evaluate("id => subtypes.actions.option(['sample', id])", second)
    app.settle()
    downloaded(app, "Download this view", tmp_path)
    assert "Mrs Doe" not in (tmp_path / "report.html").read_text("utf-8")
    app.page.keyboard.press("Escape")
    app.page.evaluate("subtypes.actions.reset(['sample'])")
    app.settle()
    sheet.click()
    expect(note).to_have_value(f"Mrs Doe, {first}")
    assert "Doe" not in app.page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    app.page.get_by_text("Send the note as it is", exact=True).click()
    with app.page.expect_download():
        app.page.get_by_role("button", name="Download this view").click()


def test_a_refusal_goes_once_the_note_is_mended_and_sent(app):
    note, download = app.page.get_by_label("Note for the reader"), app.page.locator("#share-view")
    app.open("example", "outcomes")
    app.page.locator("#share-open").click()
    note.fill(example_tumours(1).samples[0])
    app.page.get_by_text("Hide sample ids").click()
    download.click()
    expect(app.page.locator("#message")).to_contain_text("Change the note")
    note.fill("For Tuesday")
    with app.page.expect_download():
        download.click()
    assert app.page.locator("#message").inner_text() == ""


def test_the_filtered_samples_are_offered_first_and_links_say_what_they_hold(app, tmp_path):
    app.open("example", "summary")
    app.page.locator("#share-open").click()
    app.page.get_by_role("button", name="Create a link").click()
    expect(app.page.locator(".shared-link")).to_have_count(1)
    expect(app.page.locator("#share-filtered")).to_be_hidden()
    app.page.keyboard.press("Escape")
    app.page.evaluate("subtypes.actions.filter({column: 'er', values: ['Negative']})")
    app.settle()
    app.page.locator("#share-open").click()
    buttons = ["this view", f"the {app.shown()} filtered samples", re.compile(r"the whole cohort: [\d,]+ samples")]
    expect(app.page.locator("#share .pair").first.get_by_role("button")).to_contain_text(buttons)
    app.page.get_by_role("button", name="Create a link").click()
    expect(app.page.locator(".shared-link .about")).to_contain_text(["ER (pathology): Negative", "samples"])
    app.page.on("dialog", lambda question: question.accept())
    for left in (1, 0):
        app.page.get_by_role("button", name="Revoke").first.click()
        expect(app.page.locator(".shared-link")).to_have_count(left)


def test_the_whole_cohort_opens_offline_from_a_file(app, reader, tmp_path):
    app.open("example")
    file = downloaded(app, "Download the whole cohort", tmp_path)
    reader.context.set_offline(True)
    read(reader, file)
    assert reader.page.locator(".js-plotly-plot").count() > 15
    assert reader.page.locator(".modebar-btn").count() == 0  # one of which would upload the data


def test_the_sample_page_prints_on_one_sheet(app, reader, tmp_path):
    app.open("example", "sample")
    expect(app.panel("sample-call")).to_contain_text(f"Subtype Explorer {VERSION}")
    app.page.evaluate("() => { window.print = () => document.body.classList.add('printed'); }")
    app.page.get_by_role("button", name="Print").click()
    expect(app.page.locator("body.printed")).to_have_count(1)
    assert len(re.findall(rb"/Type /Page\b", app.page.pdf(prefer_css_page_size=True))) == 1
    read(reader, downloaded(app, "Download this view", tmp_path))
    assert len(re.findall(rb"/Type /Page\b", reader.page.pdf(prefer_css_page_size=True))) == 1


def sign_in(page):
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_a_hosted_app_asks_for_sign_in_and_offers_sign_out(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("SUBTYPES_DATA_DIR", str(tmp_path))
    add_user("ann", PASSWORD)
    with serving(tmp_path) as address:
        page = App(browser, address).page
        page.goto("/")
        assert serious_violations(page) == []
        sign_in(page)
        page.get_by_role("button", name="Sign out ann").wait_for()
        page.evaluate("sessionStorage.setItem('left', 'by ann')")
        for session in (tmp_path / "sessions").iterdir():
            session.unlink()
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        assert page.evaluate("sessionStorage.length") == 0

        sign_in(page)
        page.get_by_role("button", name="Sign out ann").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        assert page.request.get("/api/v1/cohorts").status == 401
        page.context.close()
