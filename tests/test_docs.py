import re

import pytest

from docs.generate import FOLDER, pages

MANUAL = [FOLDER.parent / "README.md", *sorted(FOLDER.rglob("*.md"))]


@pytest.mark.parametrize("name", ["validation.md", "results.md"])
def test_a_generated_page_is_current(name):
    assert (FOLDER / name).read_text(encoding="utf-8") == pages()[name], "run: python -m docs.generate"


def test_every_link_leads_to_a_file_and_every_page_is_linked():
    targets = {
        (page.parent / target).resolve()
        for page in MANUAL
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [target for target in targets if not target.exists()] == []
    assert [page for page in MANUAL[1:] if page.resolve() not in targets] == []
