import re
from dataclasses import replace

import pytest

from ..core.methods.catalogue import DECLARED
from ..core.models import shipped
from ..core.resources import DATA
from ..core.validation.measures import Estimate, Measure
from ..core.validation.reports import Figures, read_figures
from ..docs.generate import FOLDER, pages

MANUAL = [FOLDER.parent / "README.md", FOLDER.parent / "CHANGELOG.md", *sorted(FOLDER.rglob("*.md"))]


@pytest.mark.parametrize("name", ["validation.md", "results.md", "reference.md"])
def test_a_generated_page_is_current(name):
    assert (FOLDER / name).read_text(encoding="utf-8") == pages()[name], "run: python -m subtype_explorer.docs.generate"


def test_every_link_leads_to_a_file_and_every_page_is_linked():
    targets = {
        (page.parent / target).resolve()
        for page in MANUAL
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [target for target in targets if not target.exists()] == []
    assert [page for page in MANUAL[1:] if page.resolve() not in targets] == []


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    links = [
        (page.parent / file if file else page, anchor)
        for page in MANUAL
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def test_validation_shows_every_figure_that_has_a_floor_or_a_rival_and_marks_each_miss():
    page = pages()["validation.md"]
    for figures in read_figures(shipped()).values():
        for measure in (each for each in figures.measures if each.floor is not None or each.rival):
            assert (f"|**{measure.value}**" if measure.misses_floor else f"|{measure.value}") in page, measure.name


def test_a_measure_says_where_it_stands(monkeypatch):
    half = Measure("Kept with 25% noise", "Held out", Estimate(0.5, 0.4, 0.6, 10), column="25% noise")
    new = [
        half,
        replace(half, name="Kept with 50% noise", column="50% noise", floor=0.4),
        replace(half, name="Alone", column="", floor=0.3),
        replace(half, name="Without a floor", column=""),
        replace(half, column="", headline="In a new cohort", rival="a coin", rival_value=0.6),
    ]
    figures = {"new": Figures("New", [], new)}
    monkeypatch.setattr("subtype_explorer.docs.validation_page.read_figures", lambda models: figures)
    opening, _, section = pages()["validation.md"].partition("## New")
    assert "|In a new cohort|0.500 (0.400–0.600)|0.600 by a coin|Behind|10|" in opening
    assert "|Measure|25% noise|50% noise|n|Floor|" in section
    assert "|Kept with …|0.500 (0.400–0.600)|0.500 (0.400–0.600)|10|–; 0.4|" in section
    assert "|Alone|0.500 (0.400–0.600)|10|" in section
    assert "Without a floor" not in section


def test_only_a_papers_own_figure_is_typed_in_and_every_headline_has_a_computed_rival():
    measures = [measure for figures in read_figures(shipped()).values() for measure in figures.measures]
    typed = {measure.outside for measure in measures if measure.outside}
    assert {text for text in typed if not re.search(r"\(paper|[A-Z][a-z]+ \d{4}\)", text)} == set()
    assert {measure.rival_value is None for measure in measures if measure.headline} == {False}


def test_every_result_column_is_described():
    page = pages()["results.md"]
    assert [column.name for method in DECLARED for column in method.columns if f"`{column.name}`" not in page] == []


def test_every_file_of_data_has_a_credit():
    rows = re.findall(r"^\| (`.*?) \|", (DATA / "CREDITS.md").read_text(encoding="utf-8"), re.MULTILINE)
    patterns = [path.replace("/", "/*", path.endswith("/")) for row in rows for path in re.findall("`(.*?)`", row)]
    credited = {file for pattern in patterns for file in DATA.glob(pattern)}
    assert sorted({*DATA.glob("genes/*"), *DATA.glob("peers/*"), *DATA.glob("example/*")} - credited) == []
