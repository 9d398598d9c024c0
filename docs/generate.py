"""Write the two pages that follow from the code and the models: `python -m docs.generate`."""

from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path

from subtype_explorer.league import as_markdown, read_league
from subtype_explorer.measures import TABLE_HEADER, Measure
from subtype_explorer.methods.catalogue import DECLARED
from subtype_explorer.methods.method import Column, Method
from subtype_explorer.models import shipped
from subtype_explorer.validation import INTRODUCTION, read_figures, tally

FOLDER = Path(__file__).parent

REGENERATE = """A figure in bold misses its floor.
This page is generated from `data/models/validation/`. To measure again and rewrite it:

    subtypes validate --cohorts DIR
    python -m docs.generate

[Training](training.md) describes the cohorts."""

# The figures that a reviewer would cite, independent cohorts and labels first. They stand there and nowhere else.
HEADLINES = (
    "Agreement with the published four classes: Neoadjuvant (z-scores)",
    "C-index of ROR: NKI (two-colour)",
    "METABRIC discovery against its published four classes",
    "Agreement with TCGA's published calls",
    "ER against pathology: TCGA",
    "PR against pathology: TCGA",
    "HER2 against pathology: TCGA",
    "HER2-high that is HER2-positive by IHC or ISH",
    "Same four-class PAM50 call with 25% normal tissue",
    "Same BCC call with 25% normal tissue",
    "BCC: all five classes",
)

RESULTS = """\
The command, the API and the downloads give one row for each sample, in input order: `sample`, the columns below, and
`flags`. A cell is empty where its value cannot be computed, and a finding says why. The browser's downloads add your
clinical columns and those of any procedure that you ran.

The command and the API run the default methods, unless you name others by their keys. The app runs all. A sample's
results do not depend on the other samples, unless the method is marked so or the values were centred. In CSV, text that
a spreadsheet would run as a formula starts with an apostrophe.

Three things are called HER2-low. They are kept apart as `bcc` (HER2-low, a subtype), `erbb2_band` (Medium, an RNA
level) and the pathologist's IHC class (1+, or 2+ without amplification), which only your clinical sheet can give.

This page is generated from the methods' records by `python -m docs.generate`.

## Findings

A finding has a `sample`, the `method`'s key, a `code`, a `severity` and a `text`. Programs should read the code and the
severity, since the text may be reworded. `--findings FILE` writes them all. One that holds for the whole cohort has no
sample, and is said once: on standard error, in the API's `notes` and on the page. `flags` has the texts that are
particular to a sample, with `;` between them.

| Severity | Means | Codes include |
|---|---|---|
| `note` | Context for a result that stands | `approximate`, `estimated-tpm`, `partly-checked` |
| `warning` | The result stands, and the sample needs a look | `close-call`, `duplicate`, `poor-quality` |
| `doubt` | The call may be wrong, whatever its confidence | `atypical`, `low-esr1` |
| `withheld` | The data do not allow this result | `too-few-genes`, `unsuited-units`, `no-size` |
| `refused` | The sample gets no subtype from any method | `not-breast` |
| `error` | A fault of ours. If it is the tissue check's, all results are withheld | `internal-error` |"""


def pages() -> dict[str, str]:
    measured = read_figures(shipped())
    by_name = {measure.name: measure for figures in measured.values() for measure in figures.measures}
    validation = ["# Validation", *_figures([by_name[name] for name in HEADLINES]), tally(measured)]
    validation += [INTRODUCTION, REGENERATE]
    if league := read_league(shipped()):
        validation += ["## League table", *as_markdown(league)]
    for figures in (each for each in measured.values() if each.measures):
        validation += [
            f"## {figures.title}",
            *_figures([each for each in figures.measures if each.name not in HEADLINES]),
        ]
    results = ["# Result columns", RESULTS]
    for method in DECLARED:
        results += [
            f"## {method.name}",
            f"{method.summary} {_marks(method)}",
            _columns(method.columns),
        ]
    return {"validation.md": "\n\n".join(validation) + "\n", "results.md": "\n\n".join(results) + "\n"}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("|" + "|".join(cell.replace("|", "\\|") for cell in line) + "|" for line in lines)


def _figures(measures: Sequence[Measure]) -> list[str]:
    """A table without its empty columns, then each way of measuring, once."""
    ways = list(dict.fromkeys(measure.how for measure in measures))
    rows = []
    for measure in measures:
        name, value, interval, n, floor, aim, outside, _ = measure.cells
        figure = f"**{value}**" if measure.misses_floor else value
        rows.append(
            [f"{name} [{ways.index(measure.how) + 1}]", figure, interval.replace(" to ", "–"), n, floor, aim, outside]
        )
    used = [any(column) for column in zip(*rows, strict=True)]
    table = _table(list(compress(TABLE_HEADER, used)), (list(compress(row, used)) for row in rows))
    return [table, "\n".join(f"{number}. {way}" for number, way in enumerate(ways, 1))]


def _marks(method: Method) -> str:
    marks = ["default"] * method.default + ["depends on the cohort"] * method.depends_on_cohort
    return f"({', '.join([f'Key `{method.key}`', *marks])}.)"


def _columns(columns: Sequence[Column]) -> str:
    """Columns that mean the same, such as the probabilities of each class, share a line."""
    names: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for column in columns:
        names.setdefault((column.help, column.levels), []).append(f"`{column.name}`")
    return "\n".join(
        f"- {', '.join(same)}: {meaning}" + (f" Classes: {', '.join(levels)}." if levels else "")
        for (meaning, levels), same in names.items()
    )


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
