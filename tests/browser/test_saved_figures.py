"""Figures away from the screen that they were drawn for: on a phone, in a journal, and in the study download."""

import re
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import subtype_explorer as se

from ...core.resources import DATA
from ..small import example_tumours
from .driver import ILLEGIBLE, ROOT, App

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def phone(browser):
    phone = App(browser, "http://127.0.0.1", width=390, height=844)
    yield phone
    phone.context.close()
    assert phone.problems == []


def test_every_section_can_be_read_on_a_phone(phone, tmp_path):
    phone.page.goto(se.report(example_tumours(400), tmp_path / "report.html").as_uri())
    phone.page.wait_for_selector("body.painted", timeout=600_000)
    assert phone.page.locator(".js-plotly-plot").count() > 30
    assert phone.page.evaluate(ILLEGIBLE) == []
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= 390
    heights = phone.page.locator(".long tbody tr").evaluate_all("rows => rows.map((row) => row.offsetHeight)")
    assert max(heights) < 40

    phone.page.evaluate("Plotly.relayout(document.querySelector('.scrolls.plot'), { width: 200 })")
    assert phone.page.evaluate(ILLEGIBLE)  # the check can fail


def saved(app, panel, **fields):
    app.panel(panel).get_by_role("button", name="SVG", exact=True).click()
    dialog = app.page.get_by_role("dialog")
    for name, value in fields.items():
        field = dialog.locator(f"[name={name}]")
        field.fill(value) if name == "heading" else field.select_option(value)
    with app.page.expect_download() as download:
        dialog.get_by_role("button", name="Save").click()
    drawing = ElementTree.parse(download.value.path()).getroot()
    return drawing, " ".join("".join(text.itertext()) for text in drawing.iter(f"{SVG}text"))


def test_a_figure_is_saved_at_the_chosen_size_and_says_what_it_shows(app):
    app.open("example")
    app.drag("admixture", (0.4, 0.5), (0.9, 0.5))
    drawing, text = saved(app, "umap", heading="Figure 2 <a> & b", millimetres="89", points="7")
    points_per_pixel = 89 / 25.4 * 72 / float(drawing.get("viewBox").split()[2])
    assert (drawing.get("width"), round(11.5 * points_per_pixel, 1)) == ("89mm", 7)
    assert all(words in text for words in ("Figure 2 <a> & b", "BCC-LumB", f"{app.selected()} selected"))
    assert len(list(drawing.iter(f"{SVG}path"))) > 600  # every point is a shape

    app.choose("survival_by", "PAM50")
    drawing, text = saved(app, "survival")
    assert (drawing.get("width"), "PAM50" in text, "selected" in text.lower()) == ("89mm", True, False)


def test_a_figure_is_given_a_title_and_saved_from_the_keyboard(app):
    app.open("example", "summary")
    button = app.panel("shares").get_by_role("button", name="SVG", exact=True)
    button.press("Enter")
    for key in ("Tab", "Shift+Tab"):
        app.page.keyboard.press(key)
    app.page.keyboard.type("Figure 1")
    expect(app.page.get_by_label("Title", exact=True)).to_have_value("Figure 1")
    with app.page.expect_download() as download:
        app.page.keyboard.press("Enter")
    assert ">Figure 1<" in download.value.path().read_text("utf-8")
    expect(button).to_be_focused()


def test_a_png_states_its_resolution(app):
    app.open("example", "summary")
    with Image.open(app.download("shares", "PNG").path()) as image:
        image.load()
        assert round(25.4 * image.width / image.info["dpi"][0]) == 183


def test_the_study_holds_figures_tables_and_paragraphs_that_its_script_makes_again(app, tmp_path):
    files = tmp_path / "files"
    files.mkdir()
    cohort = example_tumours(60)
    pam50 = se.classify(cohort, "pam50").profile.columns.intersection(cohort.expression.columns)
    genes = pam50.union(cohort.expression.columns[::12])
    cohort.expression[genes].T.to_csv(files / "my tumours.csv", index_label="gene")
    (files / "clinical.csv").write_bytes((DATA / "example/clinical.csv").read_bytes())
    app.upload(*files.iterdir())
    app.go("explore")
    app.drag("umap", (0.02, 0.02), (0.98, 0.02), (0.98, 0.8), (0.02, 0.8))
    app.press("Make it the filter")
    app.choose("crosstab_columns", "ER (pathology)")

    app.page.locator("#share-open").click()
    app.page.get_by_role("button", name="Download the study").click()
    with app.page.expect_download(timeout=600_000) as download:
        app.page.get_by_role("dialog").get_by_role("button", name="Save").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(study := tmp_path / "study")
    figures = [ElementTree.parse(path).getroot() for path in (study / "figures").iterdir()]
    assert len(figures) > 20
    assert {figure.get("width") for figure in figures} == {"183mm"}
    assert "ER (pathology)" in (study / "tables/explore_overview_crosstab.csv").read_text()
    assert re.search(r"Results\n\nThe analysis was restricted.*Methods\n", (study / "paragraphs.txt").read_text(), re.S)

    in_checkout = "import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    subprocess.run([sys.executable, "-c", in_checkout, study / "remake.py", files], cwd=ROOT, check=True)

    remade = study / "remade"
    assert (remade / "paragraphs.txt").read_bytes() == (study / "paragraphs.txt").read_bytes()
    tables = {path.relative_to(study) for path in [study / "results.csv", *study.glob("tables/*")]}
    assert {path.relative_to(remade) for path in remade.rglob("*.csv")} == tables
    for table in tables:  # sums of 32-bit values differ in their last digits
        pd.testing.assert_frame_equal(
            pd.read_csv(remade / table), pd.read_csv(study / table), atol=1e-4, obj=str(table)
        )
    assert (study / "remade/report.html").read_text("utf-8").count('data-save="svg"') == len(figures)
