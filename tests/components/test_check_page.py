from types import SimpleNamespace

from ...components.check.clinical import _row
from ...components.check.verdict import _next_step
from ...core.ingest.findings import FieldReading, FileReading, Question, Role
from ...core.store.entry import State


def test_a_code_for_unknown_is_left_out_with_the_reason():
    def said(*cells):
        return str(_row(FieldReading("size_mm", "size", "", unknown=cells), SimpleNamespace(), editable=False))

    assert all(words in said("99", "large") for words in ("write 99 for “unknown”", "“99 mm”"))
    assert "Many sheets" not in said("large")


def test_the_bar_tells_of_an_unused_file_and_an_open_question():
    """In a long series, the new run's row lies far below the button."""

    def said(role, *questions):
        reading = SimpleNamespace(samples=40, genes=50, files=[FileReading("week 5.tsv", role)], questions=questions)
        return _next_step(SimpleNamespace(id="a", reading=reading, state=State.CHECKED, would_remove={}))[0]

    assert said(Role.EXPRESSION) == "40 samples and 50 genes. If this looks right, go on."
    assert "1 file not used." in said(Role.IGNORE)
    assert "question below" in said(Role.EXPRESSION, Question("Which coding?", "codings", {}, "her2"))
