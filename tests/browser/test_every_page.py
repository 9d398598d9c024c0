from fnmatch import fnmatch

import pytest

from ...pages.catalogue import PAGES
from .accessibility import serious_violations
from .driver import ILLEGIBLE

# What a cohort may lack, and the panels (page/section/panel) that may be empty for it. Any other must draw.
EXCUSES = {
    "a run": "discover/ensemble/* discover/relabelling/* discover/signature/* discover/clustering/*",
    "therapy": "outcomes/treatment/endocrine",
    "clinical file": "summary/*/table-one explore/*/survival outcomes/recurrence/groups outcomes/recurrence/survival",
    "protein changes": "genes/alterations/hotspots",
    "TPM": "subtypes/her2-low/overlap sample/*/sample-erbb2",
    "most genes": "explore/*/admixture subtypes/her2-low/lar subtypes/proportions/entropy subtypes/proportions/drc "
    "subtypes/features/gene genes/differential/sets genes/gene/gene-altered sample/*/sample-admixture",
    "other samples": "subtypes/pair/measures subtypes/methods/pairs subtypes/methods/discordant subtypes/her2-low/lar "
    "subtypes/proportions/* subtypes/features/* genes/heatmap/* genes/*/pairs genes/*/overview genes/differential/* "
    "discover/cm1/* genes/gene/gene-correlated",
}
LACKS = {
    "tcga": ("a run", "therapy", "protein changes"),
    "metabric": ("a run", "TPM", "most genes"),
    "no_clinical": ("a run", "clinical file", "TPM"),
    "one_sample": ("a run", "clinical file", "other samples"),
}
CUT_CONTROLS = """() => [...document.querySelectorAll(".field > label, .field:not(.multi) .dash-dropdown-value")]
  .filter((words) => words.scrollWidth > words.clientWidth).map((words) => words.textContent)"""


def sections(app, cohort, page):
    """Every tab and fold that the page offers, each with the cards that are its own."""
    app.open(cohort, page)
    if not app.page.locator(f"nav .own a[href*='/{page}']").count():
        return
    for section in PAGES[page].sections:
        is_open = app.page.locator(f"[data-open='{page}-{section.key}']").count()
        if not is_open and not app.page.locator(f".tabs a[href$='/{section.key}']").count():
            continue
        for part in (section, *section.folds):
            if part is section or app.page.locator(f"a.fold[href$='/{part.key}']").count():
                app.go(page, part.key)
                yield part.key, app.page.locator(".cards").last.locator("[id^=panel-]:not([hidden])")


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("cohort", LACKS)
def test_every_panel_draws_unless_the_cohort_truly_lacks_its_data_and_then_says_so(app, request, cohort, page):
    excused, unexcused = [pattern for lack in LACKS[cohort] for pattern in EXCUSES[lack].split()], {}
    app.page.set_viewport_size({"width": 1280, "height": 900})  # a small laptop, where the cards are narrow
    for section, cards in sections(app, request.getfixturevalue(cohort), page):
        for card in cards.all():
            words = card.locator(".caption" if card.locator(".plot svg").count() else ".above, .below")
            said = "".join(words.all_inner_texts())
            assert len(said) > 15
            assert "internal error" not in card.inner_text()
            panel = f"{page}/{section}/{card.get_attribute('id').removeprefix('panel-')}"
            if "no-data" in card.get_attribute("class") and not any(fnmatch(panel, each) for each in excused):
                unexcused[panel] = said
        assert app.page.evaluate(CUT_CONTROLS) == [], section
        assert app.page.evaluate(ILLEGIBLE) == [], section
        if cohort == "tcga":
            assert serious_violations(app.page) == []
    assert unexcused == {}


@pytest.mark.parametrize("path", ["/", "/methods", "/check/example"])
def test_the_other_pages_are_accessible(app, path):
    app.page.goto(path)
    app.page.wait_for_selector("#page h1")
    assert serious_violations(app.page) == []

    app.page.evaluate("""document.body.insertAdjacentHTML("beforeend", "<img><p style='color: #ccc'>Faint</p>")""")
    assert [rule for rule, _ in serious_violations(app.page)] == ["color-contrast", "image-alt"]  # the check can fail


def test_an_unknown_cohort_gets_a_message_and_a_way_back(app):
    app.page.goto("/cohort/0123456789abcdef/explore")
    app.page.get_by_role("link", name="Back to your cohorts").click()
    assert app.page.get_by_role("link", name="Open the example").get_attribute("href") == "/cohort/example/summary"


@pytest.mark.parametrize("width", [390, 1280])
def test_a_very_long_name_keeps_its_control_inside_the_row(app, tcga, width):
    app.page.set_viewport_size({"width": width, "height": 900})
    app.open(tcga, "explore")
    outside = app.page.locator(".controls > .field:visible").evaluate_all("""(fields) => fields.map((field) => {
      for (const words of field.querySelectorAll(".dash-dropdown-value")) words.textContent = "long_name_".repeat(20);
      return field.getBoundingClientRect().right > field.parentNode.getBoundingClientRect().right + 1;
    })""")
    assert set(outside) == {False}
