import pytest

from subtype_explorer.pages.catalogue import PAGES
from tests.browser.accessibility import serious_violations


def sections(app, cohort, page):
    app.open(cohort, page)
    yield
    for section in PAGES[page].sections[1:]:
        app.page.locator(".tabs").get_by_role("link", name=section.title, exact=True).click()
        app.page.locator(".tabs .current").get_by_text(section.title, exact=True).wait_for()
        app.settle()
        yield


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("cohort", ["tcga", "metabric", "no_clinical", "one_sample"])
def test_every_panel_draws_or_says_what_it_lacks(app, request, cohort, page):
    for _ in sections(app, request.getfixturevalue(cohort), page):
        for card in app.page.locator("[id^=panel-]").all():
            words = card.locator(".caption" if card.locator(".plot svg").count() else ".above, .below")
            assert len("".join(words.all_inner_texts())) > 15
            assert "internal error" not in card.inner_text()
        if cohort == "tcga":
            assert serious_violations(app.page) == []


@pytest.mark.parametrize("path", ["/", "/methods", "/check/example"])
def test_the_other_pages_are_accessible(app, path):
    app.page.goto(path)
    app.page.wait_for_selector("#page h1")
    assert serious_violations(app.page) == []


def test_an_unknown_cohort_gets_a_message_and_a_way_back(app):
    app.page.goto("/cohort/0123456789abcdef/explore")
    app.page.get_by_role("link", name="Back to your cohorts").click()
    assert app.page.get_by_role("link", name="Open the example").get_attribute("href") == "/cohort/example/explore"
