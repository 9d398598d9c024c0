"""The Validation page, from the stored figures. Each report is a section, and each measure says where it belongs."""

from collections.abc import Iterator, Sequence
from itertools import compress, groupby

from ..core.models import Models
from ..core.validation.league import as_markdown, read_league
from ..core.validation.measures import TABLE_HEADER, Measure
from ..core.validation.reports import read_figures, tally

N_AND_TARGETS = slice(3, 7)  # of TABLE_HEADER and of a measure's cells: n, floor, aim and outside
LEVEL = 0.005  # a difference of under half a point is called level

OPENING = """\
How often are we right on other laboratories' tumours? The shipped models learnt from METABRIC, SCAN-B and expO, so
here they were fitted again without that cohort's whole platform. They have never seen the others. PAM50 is judged in
four classes against each study's published calls, in every tumour that has one. Beside each figure stands the best
simple method that we ran on the same samples. Brackets hold 95% intervals, and most differences of a few points are
within them."""

LIMITS = """\
Our settings were chosen with these cohorts in view, all but NKI, so a new cohort may do somewhat worse. Published calls
come from centring on the cohort, which favours that method, and are not a clinical assay. We have no tumours with
Prosigna results."""

READING = """\
## Reading the rest

A floor is the least that we accept, and a figure in bold misses it; an aim is what we work towards. 'Outside' is a
simple method's figure on the same samples or, where it names a paper, that paper's own from other patients. 'How' says
what the model had not seen; an empty cell repeats the one above. No model of ours learnt from survival. The app's
Methods page and `subtypes validate` give further figures, which have no floor.

NCN is a [PAM50 label that we derive](methods/pam50.md#single-sample-pam50), so agreement with it is not agreement with
a clinical assay. [Training](training.md) describes the cohorts, and how to measure again and regenerate this page."""


def validation_page(models: Models) -> str:
    measured = read_figures(models)
    headlines = [measure for figures in measured.values() for measure in figures.measures if measure.headline]
    parts = ["# Validation", OPENING, _headlines(headlines), LIMITS, tally(measured), READING]
    if league := read_league(models):
        parts += ["## League table", *as_markdown(league)]
    for figures in measured.values():
        if measures := _worth_printing([measure for measure in figures.measures if not measure.headline]):
            parts += [f"## {figures.title}", *_section(measures)]
    return "\n\n".join(parts) + "\n"


def _worth_printing(measures: list[Measure]) -> list[Measure]:
    """Those that have a floor or a simple method to beat, with the rest of their rows. If none has, all."""

    def row(measure: Measure) -> str:
        return _without_column(measure) if measure.column else measure.name

    judged = {row(measure) for measure in measures if measure.floor is not None or measure.rival}
    return [measure for measure in measures if not judged or row(measure) in judged]


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Without the columns that are empty."""
    used = [any(column) for column in zip(*rows, strict=True)]
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("|" + "|".join(cell.replace("|", "\\|") for cell in compress(line, used)) + "|" for line in lines)


def _headlines(measures: list[Measure]) -> str:
    def standing(measure: Measure) -> str:
        if measure.rival_value is None:
            return ""
        lead = measure.estimate.value - measure.rival_value
        return "Level" if abs(lead) < LEVEL else "Ahead" if lead > 0 else "Behind"

    rows = []
    for measure in measures:
        n, floor, aim, comparison = measure.cells[N_AND_TARGETS]
        rows.append((measure.headline, _figure(measure), comparison, standing(measure), n, floor, aim))
    return table(("Measure", "Ours", "Best simple method", "We are", "n", "Floor", "Aim"), rows)


def _section(measures: list[Measure]) -> Iterator[str]:
    """A table for each set of measures that stand side by side, then one for the rest."""
    rows: dict[str, dict[str, Measure]] = {}
    for measure in measures:
        if measure.column:
            rows.setdefault(_without_column(measure), {})[measure.column] = measure
    tables: list[dict[str, dict[str, Measure]]] = []
    for label, cells in rows.items():
        sharing = (each for each in tables if any(row.keys() & cells.keys() for row in each.values()))
        if (home := next(sharing, None)) is None:
            tables.append(home := {})
        home[label] = cells
    for each in tables:
        yield from _with_method(each)
    if rest := [measure for measure in measures if not measure.column]:
        yield from _with_method({measure.name: {"Value": measure} for measure in rest})


def _without_column(measure: Measure) -> str:
    before, _, after = measure.name.rpartition(measure.column)
    label = (f"{before}…{after}" if before and after else before or after).strip(":, ")
    return label[0].upper() + label[1:] + " …" * (not after and not before.endswith((": ", ", ")))


def _with_method(rows: dict[str, dict[str, Measure]]) -> Iterator[str]:
    """How the figures were measured stands above the table if it is the same for all, and else in a last column."""
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    methods = [next(iter(cells.values())).how for cells in rows.values()]
    if len(set(methods)) == 1:
        yield f"{methods[0]}."
        methods = [""] * len(methods)
    once = [how * (place == 0) for how, run in groupby(methods) for place, _ in enumerate(run)]
    lines = [[label, *_cells(cells, columns), how] for (label, cells), how in zip(rows.items(), once, strict=True)]
    headings = [column if column.startswith("expO") else column[0].upper() + column[1:] for column in columns]
    yield table(["Measure", *headings, *TABLE_HEADER[N_AND_TARGETS], "How"], lines)


def _cells(measures: dict[str, Measure], columns: list[str]) -> list[str]:
    """The figures, then n and the targets: once if the figures share them, and else in their order."""
    ordered = [measures[column] for column in columns if column in measures]
    facts = zip(*(measure.cells[N_AND_TARGETS] for measure in ordered), strict=True)
    shared = [texts[0] if len(set(texts)) == 1 else "; ".join(text or "–" for text in texts) for texts in facts]
    return [*(_figure(measures[column]) if column in measures else "" for column in columns), *shared]


def _figure(measure: Measure) -> str:
    value = f"**{measure.value}**" if measure.misses_floor else measure.value
    interval = measure.interval.replace("%", "")
    if "-" not in interval:  # beside a minus sign, a dash would be misread
        interval = interval.replace(" to ", "–")
    return f"{value} ({interval})" if interval else value
