"""Write the pages that follow from the code and the models: `python -m subtype_explorer.docs.generate`."""

from pathlib import Path

from ..core.methods.catalogue import DECLARED
from ..core.methods.method import Method
from ..core.models import shipped
from .reference import reference
from .validation_page import table, validation_page

FOLDER = Path(__file__).parent

RESULTS = """\
Results have one row for each sample, in input order: `sample`, the columns below, and `flags`. If a cell is empty, a
finding says why. The app's downloads add your clinical columns. In a CSV file, text that a spreadsheet would run as a
formula starts with an apostrophe.

The app runs all methods. The command runs the default ones, unless you give `--methods KEY,...` or `--methods all`.
A sample's results depend on the other samples only if the method is marked †, or if the values came centred.

## Findings

A finding has a `sample`, a `method`, a `code`, a `severity` and a `text`. `--findings FILE` writes them all. Programs
should read the code, since the text may change. `flags` holds each sample's texts, with `;` between them. A `note` or
`withheld` that holds for nine samples in ten is given once for the whole cohort, without a sample.

| Severity | Means | Codes include |
|---|---|---|
| `note` | Context for a result that stands | `approximate`, `estimated-tpm`, `partly-checked` |
| `warning` | The result stands, and the sample needs a look | `close-call`, `duplicate`, `poor-quality` |
| `doubt` | The call may be wrong, whatever its confidence | `atypical`, `low-esr1` |
| `withheld` | The data do not allow this result | `too-few-genes`, `unsuited-units`, `no-size` |
| `refused` | The sample gets no subtype from any method | `not-breast` |
| `error` | A fault of ours. If it is the tissue check's, all results are withheld | `internal-error` |"""


def pages() -> dict[str, str]:
    written = {"validation.md": validation_page(shipped()), "results.md": "\n\n".join(_results()) + "\n"}
    return written | {"reference.md": reference()}


def _results() -> list[str]:
    parts = ["# Result columns", RESULTS]
    for title, default in (("Default methods", True), ("Methods on request", False)):
        rows = [row for method in DECLARED if method.default == default for row in _columns(method)]
        parts += [f"## {title}", table(("Method and key", "Columns", "Meaning", "Classes"), rows)]
    return parts


def _columns(method: Method) -> list[list[str]]:
    """Columns that mean the same share a row, and a closing sentence that they repeat is given once."""
    names: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for column in method.columns:
        names.setdefault((column.help, column.levels), []).append(f"`{column.name}`")
    rows, closings = [], set()
    for (meaning, levels), same in names.items():
        opening, _, closing = meaning.rpartition(". ")
        repeats = bool(opening) and closing in closings
        closings.add(closing)
        rows.append(["", ", ".join(same), f"{opening}." if repeats else meaning, ", ".join(levels)])
    rows = rows or [["", "None", method.summary, ""]]
    rows[0][0] = f"**{method.name}**{'†' * method.depends_on_cohort} `{method.key}`"
    return rows


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
