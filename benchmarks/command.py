"""Whole-process time and memory of the command.

python -m subtype_explorer.benchmarks.command FOLDER [SIZE...]
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from .timing import SUBTYPES, baseline, process, row

CLASSIFY = [*SUBTYPES, "classify"]
METHODS = {"default": [], "all": ["--methods", "all"]}
ROUNDS = {1: 7, 100: 3, 1_000: 3, 3_000: 3, 10_000: 1}
IMPORT_PANDAS = [sys.executable, "-c", "import pandas"]
BARE_CALAMINE = (
    "import sys, python_calamine as c; "
    "c.load_workbook(sys.argv[1]).get_sheet_by_name('Sheet1', load_merged_cells=False).to_python()"
)


def main(folder: Path, sizes: list[int]) -> None:
    process([*CLASSIFY, *_files(folder, 1), *METHODS["all"]], 1)  # writes the bytecode
    row("--help", f"{process([*SUBTYPES, '--help'], 5)[0]:.2f} s")
    with tempfile.TemporaryDirectory() as out:
        for size in sizes:
            _against_baseline(folder, size)
            _other_inputs(folder, size)
            if size <= 1_000:
                _once(f"report, {size:,}", *SUBTYPES, "report", *_files(folder, size), "--out", Path(out, "all.html"))
            if size <= 100:
                each = ["--each-sample", "--out", f"{out}/{size}"]
                _once(f"patients' reports, {size}", *SUBTYPES, "report", *_files(folder, size), *each)


def _files(folder: Path, size: int) -> list[str | Path]:
    return [folder / f"{size}.tsv", "--clinical", folder / f"{size}-clinical.csv"]


def _once(name: str, *command: str | Path) -> tuple[float, float]:
    seconds, megabytes = process(command, 1)
    row(name, f"{seconds:.2f} s", f"{megabytes:.0f} MB")
    return seconds, megabytes


def _against_baseline(folder: Path, size: int) -> None:
    units: list[float] = []
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in METHODS}
    for _ in range(ROUNDS[size]):  # in turn, since a shared host's speed drifts
        # One tumour's baseline is importing pandas.
        units.append(baseline(folder / f"{size}.tsv", 1) if size > 1 else process(IMPORT_PANDAS, 1)[0])
        for name, options in METHODS.items():
            runs[name].append(process([*CLASSIFY, *_files(folder, size), *options], 1))
    for name, measured in runs.items():
        times, sizes = zip(*measured, strict=True)
        against = f"{median(times) / median(units):.2f} baselines of {median(units):.2f} s"
        row(f"classify, {size:,}, {name}", f"{median(times):.2f} s", against, f"{max(sizes):.0f} MB")


def _other_inputs(folder: Path, size: int) -> None:
    """Each form of the matrix that there is of this size, without the clinical sheet."""
    files = [file for file in sorted(folder.glob(f"{size}[.-]*")) if not file.name.endswith((".maf", "clinical.csv"))]
    if len(files) == 1:
        return
    plain = folder / f"{size}.tsv"
    seconds, megabytes = _once(f"classify {plain.name}", *CLASSIFY, plain)
    for file in (file for file in files if file != plain):
        own_seconds, own_megabytes = process([*CLASSIFY, file], 1)
        cells = [f"{own_seconds:.2f} s, {own_seconds / seconds:.2f} times the TSV's"]
        cells.append(f"{own_megabytes:.0f} MB, {own_megabytes / megabytes:.2f} times")
        if file.suffix == ".xlsx":
            bare = process([sys.executable, "-c", BARE_CALAMINE, file])[0]
            cells.append(f"{own_seconds / bare:.1f} times calamine's {bare:.2f} s")
        row(f"classify {file.name}", *cells)
    if size <= 1_000:
        _once(f"classify {plain.name} with a further run", *CLASSIFY, plain, folder / "run.tsv")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [1, 100, 1_000, 3_000])
