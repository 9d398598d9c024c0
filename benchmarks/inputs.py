"""Write the benchmarks' inputs by resampling TCGA's tumours with noise.

python -m subtype_explorer.benchmarks.inputs COHORTS FOLDER
"""

import gzip
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from ..core.resources import DATA
from ..core.training.references import References

SIZES = (1, 100, 1_000, 3_000, 10_000)
GENES = 19_901
RUN_SIZE = 24  # a laboratory's week
EMPTY_SHARE = 0.05
MUTATED_GENES = 500  # with all, the largest table of mutations would pass the limit on rows
CLINICAL = [
    "age",
    "er_ihc",
    "pr_ihc",
    "her2_final",
    "her2_ihc_score",
    "stage",
    "pT",
    "nodes_positive_he",
    "OS",
    "OS_days",
]


def main(cohorts: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tcga = References(cohorts).tumours("tcga")
    symbols = pd.read_csv(DATA / "genes/hgnc.tsv.gz", sep="\t")["symbol"]
    genes = [*tcga.expression.columns, *symbols[~symbols.isin(tcga.expression.columns)]][:GENES]
    tpm = 2 ** tcga.expression.reindex(columns=genes, fill_value=0.3).to_numpy(dtype=np.float32) - 1
    mutations = pd.read_csv(cohorts / "tcga/mutations.maf.gz", sep="\t", index_col="Tumor_Sample_Barcode")
    mutations = mutations[mutations["Hugo_Symbol"].isin(mutations["Hugo_Symbol"].value_counts().index[:MUTATED_GENES])]
    random = np.random.default_rng(0)
    for size in SIZES:
        drawn, samples = random.integers(len(tpm), size=size), [f"S{number:05}" for number in range(size)]
        noisy = tpm[drawn] * 2 ** (0.25 * random.standard_normal((size, GENES), dtype=np.float32))
        table = pl.DataFrame(noisy.T, schema=samples).insert_column(0, pl.Series("gene", genes))
        table.write_csv(folder / f"{size}.tsv", separator="\t", float_precision=3)
        tcga.clinical.iloc[drawn][CLINICAL].set_axis(pd.Index(samples, name="sample")).to_csv(
            folder / f"{size}-clinical.csv"
        )
        origin = pd.DataFrame({"Tumor_Sample_Barcode": samples}, tcga.samples[drawn])
        origin.join(mutations, how="inner").to_csv(folder / f"{size}.maf", sep="\t", index=False)
        if size == 100:
            run = table[:, : RUN_SIZE + 1].rename(lambda name: name if name == "gene" else f"Run-{name}")
            run.write_csv(folder / "run.tsv", separator="\t", float_precision=3)
        if size in (100, 1_000):
            _other_formats(table, folder / f"{size}.tsv", workbook=size == 100)
        if size == 3_000:
            noisy[np.random.default_rng(1).random(noisy.shape, dtype=np.float32) < EMPTY_SHARE] = np.nan
            gappy = pl.DataFrame(noisy.T, schema=samples, nan_to_null=True).insert_column(0, table["gene"])
            gappy.write_csv(folder / "3000-gaps.tsv", separator="\t", float_precision=3)


def _other_formats(table: pl.DataFrame, tsv: Path, workbook: bool) -> None:
    table.write_parquet(tsv.with_suffix(".parquet"))
    table.write_csv(tsv.with_suffix(".semicolons.csv"), separator=";", decimal_comma=True, float_precision=3)
    across = table.transpose(include_header=True, header_name="sample", column_names="gene")
    across.write_csv(tsv.with_suffix(".transposed.csv"), float_precision=3)
    with tsv.open("rb") as plain, gzip.open(tsv.with_suffix(".tsv.gz"), "wb", compresslevel=4) as packed:
        shutil.copyfileobj(plain, packed)
    with zipfile.ZipFile(tsv.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
        archive.write(tsv, tsv.name)
    if workbook:
        table.to_pandas().round(3).to_excel(tsv.with_suffix(".xlsx"), index=False, engine="xlsxwriter")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
