"""Follows the manual's guides. With SUBTYPES_PICTURES=docs/pictures, it remakes their pictures."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ..small import example_tumours


@pytest.fixture
def picture(app, tmp_path):
    def take(name, height=760):
        app.page.set_viewport_size({"width": 1280, "height": height})
        app.page.mouse.move(0, 0)
        app.page.wait_for_timeout(400)  # Plotly fits its figures to the new size
        app.page.screenshot(path=Path(os.environ.get("SUBTYPES_PICTURES") or tmp_path) / f"{name}.png")

    return take


def test_the_guides_on_the_example(app, picture):
    page = app.page
    page.goto("/")
    picture("public", 900)

    page.get_by_role("link", name="Open the example").click()
    app.settle()
    expect(app.panel("shares")).to_contain_text("Breast Cancer Classifier")
    expect(app.panel("other-shares")).to_contain_text("PAM50")
    picture("summary", 640)
    app.go("explore")
    picture("explore", 1000)

    page.locator("#search").fill("FOXA1")
    page.keyboard.press("Enter")
    expect(app.panel("gene-groups")).to_contain_text("FOXA1")
    app.settle()
    expect(app.panel("gene-ratios").locator(".plot")).not_to_contain_text(".0 /")  # counts are whole numbers
    picture("gene", 700)

    app.go("outcomes")
    app.choose("survival_by", "TP53 mutation")
    expect(app.panel("curves")).to_contain_text("Wild type")
    page.locator("#share-open").click()
    expect(page.get_by_role("button", name="Download this view")).to_be_visible()
    picture("share")


def test_the_guide_to_a_laboratory_series(app, picture, tmp_path):
    run = example_tumours(8)
    run.expression.T.to_csv(tmp_path / "week-1.csv", index_label="gene", float_format="%.1f")
    run.clinical[["er", "pr", "her2", "age"]].to_csv(tmp_path / "clinical.csv", index_label="sample")
    app.upload(tmp_path / "week-1.csv", tmp_path / "clinical.csv")
    expect(app.page.locator(".worklist tbody tr")).to_have_count(8)
    picture("worklist")
