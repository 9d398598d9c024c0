import pytest

from ....core.views.old_views import MERGED, reopened
from ....core.views.view import View
from ....pages.catalogue import PAGES
from ...small import small_dataset

# Every address of version 0.1, with a panel that it showed.
PANELS = {
    "explore/": "umap", "sample/": "sample-call",
    "agreement/": "sankey", "agreement/pair": "sankey", "agreement/methods": "discordant",
    "agreement/normal-like": "crosstab",
    "survival/": "curves", "survival/curves": "curves", "survival/cox": "multivariable",
    "her2/": "bands", "her2/erbb2": "bands", "her2/esr1": "bands", "her2/meanings": "overlap", "her2/portrait": "lar",
    "admixture/": "entropy", "admixture/proportions": "entropy", "admixture/features": "table-one",
    "admixture/survival": "curves-purity", "admixture/metagenes": "metagenes",
    "risk/": "two-scores", "risk/recurrence": "two-scores", "risk/markers": "confusion", "risk/grade": "grade-survival",
    "risk/treatment": "eligible",
    "portraits/": "heatmap", "portraits/heatmap": "heatmap", "portraits/genes": "boxes",
    "portraits/signatures": "boxes", "portraits/pathways": "boxes", "portraits/differential": "volcano",
    "portraits/alterations": "oncoprint",
    "discover/": "top_ten", "discover/cm1": "top_ten", "discover/ensemble": "votes",
    "discover/relabelling": "marker_after", "discover/signature": "network", "discover/clustering": "step-1",
}  # fmt: skip


@pytest.mark.parametrize("address", PANELS)
def test_an_old_link_reopens_at_the_same_panels(address):
    page, section = address.split("/")
    view = reopened(View(page=page, section=section), small_dataset())
    opened = PAGES[view.page].section(view.section)
    assert PANELS[address] in [panel.key for panel in opened.panels]
    assert opened.key == view.section or not section


@pytest.mark.parametrize(
    ("address", "panel", "options"),
    [
        ("genes/", "heatmap", {}),
        ("genes/hallmarks", "boxes", {"scores_of": "hallmark"}),
        ("subtypes/esr1", "levels", {"cutoffs_of": "esr1"}),
        ("outcomes/competing", "incidence", {}),
        ("discover/relabelling", "marker_after", {}),
    ],
)
def test_a_link_of_version_0_2_reopens_at_the_same_analysis(address, panel, options):
    page, section = address.split("/")
    view = reopened(View(page=page, section=section, scheme="bcc"), small_dataset())
    assert panel in [panel.key for panel in PAGES[view.page].section(view.section).panels]
    assert view.options == options


def test_every_merged_section_leads_to_one_that_has_its_options():
    for (page, _), (key, options) in MERGED.items():
        assert PAGES[page].section(key).key == key
        assert set(options) <= set(PAGES[page].section(key).all_options())


def test_an_old_link_keeps_its_old_defaults_and_its_own_choices():
    dataset = small_dataset(settings={"scheme": "pam50"})
    dataset.results["pam50"] = dataset.results["pam50_4class"] = "LumA"
    view = reopened(View(page="risk", options={"cm1_labels": "site"}), dataset)
    assert (view.scheme, view.options["risk_by"], view.options["cm1_labels"]) == ("bcc", "pam50_4class", "site")
    assert reopened(View(page="survival", options={"intervals": []}), dataset).options["intervals"] == "never"
    assert reopened(View(page="outcomes", scheme="pam50"), dataset).options == {}
