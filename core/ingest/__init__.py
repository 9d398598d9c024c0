"""Files to a Cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.cohort import Cohort, Scale
from core.ingest.corrections import Corrections
from core.ingest.reading import Reading
from core.resources import DATA


@dataclass(frozen=True)
class Ingested:
    cohort: Cohort
    reading: Reading


def read_files(paths: Sequence[Path], corrections: Corrections = Corrections()) -> Ingested:
    cohort = read_cohort(paths, corrections)
    return Ingested(cohort, Reading(samples=len(cohort.samples), genes=cohort.expression.shape[1]))


def read_cohort(paths: Sequence[Path], corrections: Corrections = Corrections()) -> Cohort:
    """Read one genes x samples matrix in stated units."""
    path, units = paths[0], corrections.units or "counts"
    table = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, sep="\t", index_col=0)
    table = table.set_index(table.columns[0]) if table.dtypes.iloc[0] == "object" else table
    table = table.drop(columns="Entrez_Gene_Id", errors="ignore")
    hgnc = pd.read_csv(DATA / "genes/hgnc.tsv.gz", sep="\t", dtype=str)
    previous = hgnc.assign(old=hgnc.previous_symbols.str.split("|")).explode("old")
    names = {}
    for ids, symbols in ((previous.old, previous.symbol), (hgnc.ensembl, hgnc.symbol), (hgnc.symbol, hgnc.symbol)):
        names |= dict(zip(ids, symbols, strict=True))
    symbols = table.index.str.replace(r"^(ENSG\d+)\..*", r"\1", regex=True).map(names)
    values = table.set_axis(symbols)[symbols.notna() & ~symbols.duplicated()].T.astype(float)
    scale = Scale.ARRAY
    if units == "nanostring":
        values, scale = np.log2(values + 1), Scale.NANOSTRING
    elif units != "log2-array":
        if units.startswith("log2"):
            values = (2**values - (0.1 if units.endswith("0.1") else 1)).clip(lower=0)
        if "fpkm" not in units:
            lengths = pd.read_csv(DATA / "genes/gene_lengths.tsv.gz", sep="\t")
            length = lengths.groupby(lengths.ensembl.map(names)).length_bp.first()
            values = (values / length.reindex(values.columns)).dropna(axis=1, how="all")
        scale = Scale.TPM if values.shape[1] > 15000 else Scale.ESTIMATED_TPM
        if values.shape[1] > 1000:
            coding = hgnc.symbol[hgnc.locus_type == "gene with protein product"]
            listed = values.columns.isin(coding) & ~values.columns.str.match(r"MT-|H1-|H2A|H2B|H3C|H3-|H4C")
            total = values.loc[:, listed].sum(axis=1) * (1 if scale is Scale.TPM else 1.6)
            values = values.div(total, axis=0) * 1e6
        else:
            scale = Scale.RNA_SEQ_PANEL
        values = np.log2(values + 1)
    values = values.astype("float32").rename_axis(index="sample", columns=None)
    return Cohort(values, scale, pd.DataFrame(index=values.index))
