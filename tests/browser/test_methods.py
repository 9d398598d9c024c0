from playwright.sync_api import expect

from subtype_explorer.methods.catalogue import methods
from subtype_explorer.models import shipped
from subtype_explorer.validation import read_figures


def test_every_method_and_every_measured_figure_is_shown(app):
    app.page.goto("/methods")
    expect(app.page.get_by_role("heading", name="Left out")).to_be_visible()
    text = app.page.locator(".methods").text_content()
    for method in methods():
        assert all(part in text for part in (method.name, method.citation, method.population, *method.departures))
    measures = [measure for step in read_figures(shipped()).values() for measure in step.measures]
    assert app.page.locator(".accuracy tbody tr").count() == len(measures)
    assert app.page.locator(".accuracy .missed").count() == sum(measure.misses_floor for measure in measures)


def test_the_contents_lead_to_a_method(app):
    app.page.goto("/methods")
    app.page.locator(".contents").get_by_role("link", name="Left out").click()
    expect(app.page.get_by_role("heading", name="Left out")).to_be_in_viewport()
