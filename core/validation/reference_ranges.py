"""Measure whether other laboratories' tumours fall within TCGA's percentiles for their subtype."""

import numpy as np

from ..analysis.samples.percentiles import USUAL, percentiles
from ..dataset import Dataset
from ..training.cohorts import CALGB, EXPO, SCANB, TCGA, TCGA_RSEM, title
from ..training.reference_ranges import chosen_genes, classified
from ..training.references import References
from .measure import Measure, Report, bootstrap, percentage


def validate(references: References) -> list[Measure]:
    how = "Four in five would be right. The ranges are TCGA's alone; the platform correction has seen this cohort"
    found = [
        _within(f"ESR1, ERBB2, proliferation and ROR: {title(name)}", how, classified(references, name), list(USUAL))
        for name in (SCANB, EXPO, CALGB)
    ]
    _, held = chosen_genes(*(classified(references, name) for name in (TCGA, SCANB, TCGA_RSEM)))
    how = "Of the genes that were chosen on SCAN-B alone; n counts genes. Those that fail here get no percentile either"
    name = f"Other genes whose level also carries over to {title(TCGA_RSEM)}"
    return [*found, percentage(name, how, held)]


def _within(what: str, how: str, dataset: Dataset, measures: list[str]) -> Measure:
    found = percentiles(dataset, measures)
    shares = ((found >= 10) & (found <= 90)).where(found.notna()).astype(float).mean(axis=1).dropna()
    return percentage(f"Between the 10th and the 90th percentile, {what}", how, bootstrap(np.mean, shares))


REPORT = Report("Percentiles within a subtype", (), validate)
