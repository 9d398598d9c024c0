"""Measure the estimate of TPM, and the recognition of one sample's units."""

from typing import Any

import numpy as np
import pandas as pd

from ..ingest.conversion import convert
from ..ingest.genes import GeneMap
from ..ingest.recognition import recognise
from ..ingest.tpm import FEWEST_GENES, listed_genes
from ..ingest.units import Units
from ..methods.cutoffs import bands
from ..training.cohorts import TCGA_RSEM, UNCENTRED, described
from ..training.references import FOLDS, References, folds
from ..training.tpm import fit, tumour_counts
from .measure import Measure, Report, bootstrap, percentage

JUDGED_ALONE = 100  # samples of each cohort


def validate(references: References) -> list[Measure]:
    counts = tumour_counts(references)
    rsem = references.as_in_file(TCGA_RSEM).reindex(counts.index).dropna(how="all")
    listed = counts.columns[counts.columns.isin(listed_genes())]
    panel = counts[pd.Index(np.random.default_rng(0).choice(listed, FEWEST_GENES + 50, replace=False)).union(["ERBB2"])]
    full: list[pd.Series] = []
    from_rsem: list[pd.Series] = []
    from_panel: list[pd.Series] = []
    for fold in range(FOLDS):
        model = fit(references, counts[folds(counts.index) != fold])
        for results, values, units in (
            (full, counts, "counts"),
            (from_rsem, rsem, "log2-rsem"),
            (from_panel, panel, "counts"),
        ):
            results.append(_erbb2(values[folds(values.index) == fold], units, model))
    truth, estimate = pd.concat(full), pd.concat(from_rsem)
    unseen = "the reference was fitted without the tumour"
    return [
        percentage(
            "ERBB2 band from a partial RSEM matrix equals that from the full counts",
            f"The example's tumours (8,962 genes) against TCGA's HTSeq counts; {unseen}",
            bands(estimate) == bands(truth[estimate.index]),
            floor=0.9,
        ),
        Measure(
            "Error of log2 TPM estimated from the smallest panel that is allowed (mean, absolute)",
            f"TCGA's counts, cut to about {FEWEST_GENES:,} random genes; {unseen}",
            bootstrap(np.mean, (pd.concat(from_panel) - truth).abs()),
            lower_is_better=True,
        ),
        percentage(
            "Units of one sample, given alone, are converted rightly with no question",
            f"{JUDGED_ALONE} samples of each reference matrix; these matrices also set the thresholds",
            np.concatenate([_recognised_alone(references, name) for name in UNCENTRED]),
        ),
    ]


def _erbb2(values: pd.DataFrame, units: str, model: dict[str, Any]) -> pd.Series:
    rows = {symbol: [row] for row, symbol in enumerate(values.columns)}
    converted = convert(np.ascontiguousarray(values, np.float32), GeneMap(rows), Units.parse(units), model)
    return pd.Series(converted.values[:, converted.symbols.index("ERBB2")], values.index)


def _recognised_alone(references: References, name: str) -> list[bool]:
    def treatment(units: Units) -> tuple[object, ...]:
        kind = units.quantity.grows_with_length if units.quantity.is_rna_seq else units.quantity
        return kind, units.log, units.offset

    values, truth = references.as_in_file(name), treatment(Units.parse(described(name).units))
    symbols, rows = list(values.columns), values.sample(min(JUDGED_ALONE, len(values)), random_state=0).to_numpy()
    found = [recognise(row[None], symbols, references.models["tpm"], probes=False) for row in rows]
    return [treatment(one.units) == truth and not one.rivals for one in found]


REPORT = Report("TPM estimation", (), validate)
