import re

from playwright.sync_api import expect


def test_two_risk_groups_merge_the_lower_two(app, metabric):
    app.open(metabric, "outcomes/recurrence")
    three = {trace["name"]: trace["hovertext"] for trace in app.figure("groups")}
    app.choose("risk_groups", "Two: High against the rest")
    expect(app.panel("groups")).to_contain_text("Low or Intermediate")
    two = {trace["name"]: trace["hovertext"] for trace in app.figure("groups")}
    assert sum(two["Low or Intermediate"]) == sum(three["Low"]) + sum(three["Intermediate"])


def test_a_marker_without_positive_reports_is_not_judged_in_silence(app, metabric):
    app.open(metabric, "subtypes/markers")
    expect(app.panel("summary")).to_contain_text("HER2: pathology reports 0 as Positive")


def test_an_edited_guideline_escalates_patients_until_it_is_restored(app, metabric):
    app.open(metabric, "outcomes/treatment")
    expect(app.panel("guideline")).to_be_hidden()
    app.page.get_by_text("Enter a guideline").click()
    expect(app.panel("by-guideline")).to_contain_text("can escalate nobody")
    app.panel("guideline").get_by_label("LumB, above 60, pT2, grade 3").select_option("ChemoEndo")
    expect(app.panel("guideline").locator("table")).to_be_hidden()
    app.panel("by-guideline").get_by_role("button", name=re.compile(r"Select the \d+ escalated")).click()
    expect(app.page.locator(".chip.selection")).to_be_visible()
    assert f"{app.selected()} of" in app.panel("by-guideline").locator(".facts dd").first.inner_text()

    app.page.once("dialog", lambda dialog: dialog.accept())
    app.page.get_by_role("button", name="Restore the known cells").click()
    expect(app.panel("by-guideline")).to_contain_text("can escalate nobody")
