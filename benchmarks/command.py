"""Whole-process time and memory of the command: python -m benchmarks.command FOLDER."""

import sys
from pathlib import Path

from benchmarks.timing import SUBTYPES, baseline, process, row


def main(folder: Path) -> None:
    row("--help", f"{process([*SUBTYPES, '--help'], 5)[0]:.2f} s")
    for size in (1, 1_000, 3_000, 10_000):
        runs = 1 if size == 10_000 else 5
        unit = baseline(folder / f"{size}.tsv", runs)
        files: list[str | Path] = [folder / f"{size}.tsv", "--clinical", folder / f"{size}-clinical.csv"]
        for name, options in (("default", []), ("all", ["--methods", "all"])):
            seconds, megabytes = process([*SUBTYPES, "classify", *files, *options], runs)
            against = f"{seconds / unit:.2f} baselines of {unit:.2f} s"
            row(f"classify, {size:,}, {name}", f"{seconds:.2f} s", against, f"{megabytes:.0f} MB")
    for file in sorted([*folder.glob("100.*"), *folder.glob("1000.*")]):
        if file.suffix != ".maf":
            seconds, megabytes = process([*SUBTYPES, "classify", file], 1)
            row(f"classify {file.name}", f"{seconds:.2f} s", f"{megabytes:.0f} MB")
    for size in (1, 1_000, 10_000):
        files = [folder / f"{size}.tsv", "--clinical", folder / f"{size}-clinical.csv"]
        seconds, megabytes = process([*SUBTYPES, "report", *files, "--out", folder / "report.html"], 1)
        row(f"report, {size:,}", f"{seconds:.2f} s", f"{megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
