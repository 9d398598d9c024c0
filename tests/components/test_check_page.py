from types import SimpleNamespace

from ...components.check.clinical import _row
from ...core.ingest.findings import FieldReading


def test_a_code_for_unknown_is_left_out_with_the_reason():
    def said(*cells):
        return str(_row(FieldReading("size_mm", "size", "", unknown=cells), SimpleNamespace(), editable=False))

    assert all(words in said("99", "large") for words in ("write 99 for “unknown”", "“99 mm”"))
    assert "Many sheets" not in said("large")
