"""The library in a warm process, with the data in memory.

python -m subtype_explorer.benchmarks.library FOLDER [SIZE...]
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import subtype_explorer as se

from .timing import baseline, row

# BreastSubtypeR's nine methods but sspbc, which each user imports, and genefu's subtyping models.
OF_THE_R_PACKAGES = (
    "pam50_cohort", "pam50_scaled", "pam50_robust", "pam50_ssbc", "pam50_ssbc_v2", "pam50_cihc", "pam50_cihc_itr",
    "pam50_pca", "aims", "sorlie2003", "hu2006", "scmgene", "scmod1", "scmod2", "claudin_low", "intclust",
)  # fmt: skip
SCREENED, COVARIATES = 17_000, ["age", "er"]
IN_R = 300  # genes, whose time is scaled to all


def main(folder: Path, sizes: list[int]) -> None:
    one = se.read(folder / "1.tsv")
    row("BCC and PAM50, one tumour", f"{_median(lambda: se.classify(one, ['bcc', 'pam50']), 21) * 1000:.0f} ms")
    for size in sizes:
        if (with_gaps := folder / f"{size}-gaps.tsv").exists():
            _gaps(folder / f"{size}.tsv", with_gaps)
        else:
            cohort = _classifying(folder, size)
            _asking(cohort)
            _screen(cohort)


def _gaps(whole_file: Path, with_gaps: Path) -> None:
    whole, gappy = (_median(partial(se.classify, se.read(file)), 1) for file in (whole_file, with_gaps))
    row(f"the default methods, {with_gaps.name}", f"{gappy:.2f} s", f"{gappy / whole:.1f} times {whole:.2f} s")


def _classifying(folder: Path, size: int) -> se.Cohort:
    unit = baseline(folder / f"{size}.tsv")
    frame, sheet = pd.read_csv(folder / f"{size}.tsv", sep="\t", index_col=0), folder / f"{size}-clinical.csv"
    cohort = se.read(frame, sheet)
    works: dict[str, Callable[[], object]] = {
        "read a DataFrame": lambda: se.read(frame, sheet),
        "the R packages' 16 methods": lambda: se.classify(cohort, OF_THE_R_PACKAGES),
        "the default methods": lambda: se.classify(cohort),
        "all methods": lambda: se.classify(cohort, "all"),
    }
    for name, work in works.items():
        seconds = _median(work)
        row(f"{name}, {size:,}", f"{seconds:.2f} s", f"{seconds / unit:.2f} baselines")
    return cohort


def _asking(cohort: se.Cohort) -> None:
    result, followed = se.classify(cohort, "all"), se.stats.follow_up(cohort.clinical, "os")
    gene, other, subtype = cohort.expression["ESR1"], cohort.expression["MKI67"], result.table["bcc"]
    works: dict[str, Callable[[], object]] = {
        "one gene's hazard ratio": lambda: se.stats.effect(followed, se.stats.per_sd(gene, followed)),
        "one gene's boxes": lambda: se.plots.boxes(gene, subtype),
        "a scatter of two genes": lambda: se.plots.scatter(gene, other, subtype),
    }
    for name, work in works.items():
        row(f"{name}, {len(gene):,}", f"{_median(work):.2f} s")
    if len(gene) <= 100:
        with tempfile.TemporaryDirectory() as out:
            row(f"patients' reports, {len(gene)}", f"{_median(lambda: se.reports(result, out), 1):.2f} s")


def _screen(cohort: se.Cohort) -> None:
    followed = se.stats.follow_up(cohort.clinical, "os")
    genes, covariates = cohort.expression.iloc[:, :SCREENED], cohort.clinical[COVARIATES]
    seconds = _median(lambda: se.stats.screen(followed, genes, covariates))
    name = f"screen of {genes.shape[1]:,} genes, adjusted for {' and '.join(COVARIATES)}, {len(genes):,}"
    row(name, f"{seconds:.2f} s", f"{followed.event.sum()} events")
    if not shutil.which("Rscript"):
        row("a loop over R's coxph", "not timed: there is no Rscript on PATH")
        return
    ratios = (
        se.stats.screen(followed, genes, covariates).set_index("marker")["ratio"].dropna().sample(IN_R, random_state=0)
    )
    table = pd.DataFrame({"years": followed.years, "event": followed.event.astype(int)}, followed.samples)
    with tempfile.TemporaryDirectory() as scratch:
        table.join(covariates).join(genes[ratios.index]).to_csv(file := Path(scratch, "patients.csv"), index=False)
        printed = subprocess.check_output(["Rscript", Path(__file__).with_name("coxph.R"), file])
    looped, *theirs = map(float, printed.split())
    looped *= genes.shape[1] / IN_R
    row(
        f"a loop over R's coxph, timed on {IN_R} of the genes and scaled to all",
        f"{looped:.0f} s",
        f"{looped / seconds:.0f} times ours",
        f"the log ratios differ by at most {np.abs(np.log(ratios / theirs)).max():.0e}",
    )


def _median(work: Callable[[], object], runs: int = 3) -> float:
    work()
    return statistics.median(timeit.repeat(work, number=1, repeat=runs))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [100, 1_000, 3_000])
