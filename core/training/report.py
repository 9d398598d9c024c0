"""Write docs/validation.md from the stored figures: `python -m core.training.report`."""

from core.resources import DATA
from core.validation import INTRODUCTION, STEPS, TABLE_HEADER, Measure, read_measures, tally

PAGE = DATA.parent / "docs/validation.md"

REGENERATE = """This page is generated from `data/models/validation/`. To measure again and rewrite it:

    subtypes validate --cohorts DIR
    python -m core.training.report

[Training](training.md) describes the cohorts."""


def as_markdown(measured: dict[str, list[Measure]]) -> str:
    parts = ["# Validation", INTRODUCTION, tally(measured), REGENERATE]
    for step, measures in measured.items():
        header = [TABLE_HEADER[0], "Method", *TABLE_HEADER[1:]]
        rows = [header, ["---"] * len(header), *map(_row, measures)]
        parts += [f"## {STEPS[step]}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join(parts) + "\n"


def _row(measure: Measure) -> list[str]:
    name, *figures, verdict = measure.cells
    cells = [name, measure.how, *figures, f"**{verdict}**" if measure.misses_floor else verdict]
    return [cell.replace("|", "\\|") for cell in cells]


if __name__ == "__main__":
    PAGE.write_text(as_markdown(read_measures()), encoding="utf-8", newline="\n")
