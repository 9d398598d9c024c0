"""Measure how the 21- and 70-gene scores hold between pipelines."""

import pandas as pd

from ..cohort import Cohort
from ..methods.inputs import Inputs
from ..methods.recurrence_scores import ASSAY_CUTS, GOOD_70_GENE, METHODS
from ..training.cohorts import SCANB, TCGA, TCGA_RSEM
from ..training.labels import ncn_labels
from ..training.recurrence_scores import is_luminal
from ..training.references import References
from .measure import Measure, Report, percentage
from .prognosis import correlation


def _scores(references: References, cohort: Cohort) -> pd.DataFrame:
    return pd.concat([method.run(Inputs(cohort, references.models)).table for method in METHODS], axis=1)


def validate(references: References) -> list[Measure]:
    tcga = references.tumours(TCGA)
    counts, rsem = _scores(references, tcga), _scores(references, references.tumours(TCGA_RSEM))
    scanb = METHODS[1].run(Inputs(references.tumours(SCANB), references.models)).table["score_70_gene"]
    luminal = counts[is_luminal(references, TCGA)]
    same = "TCGA, counts against the RSEM file. These tumours set the gene scales; no label is fitted"
    receptors = "TCGA's ER-positive, HER2-negative tumours, which set the gene scales"
    return [
        Measure(
            "21-gene score: correlation between pipelines",
            same,
            correlation(counts["score_21_gene"], rsem["score_21_gene"]),
        ),
        Measure(
            "70-gene score: correlation between pipelines",
            same,
            correlation(counts["score_70_gene"], rsem["score_70_gene"]),
        ),
        Measure(
            "70-gene score: correlation with ROR",
            "SCAN-B, on 37 of the 52 genes, against derived nearest-centroid ROR; a high score means low risk",
            correlation(scanb, ncn_labels(references, SCANB)["ror_genomic"]),
        ),
        percentage(
            "21-gene score: share over 25",
            f"{receptors} and the mapping, so this shows only that it holds",
            luminal["score_21_gene"] > ASSAY_CUTS[1],
            outside="19.7% of node-negative tumours (Stemmer 2019)",
        ),
        percentage(
            "21-gene score: the largest tie",
            "TCGA, the share of tumours that have the commonest score",
            counts["score_21_gene"] == counts["score_21_gene"].mode()[0],
            floor=0.01,
            lower_is_better=True,
        ),
        percentage(
            f"70-gene score: share at {GOOD_70_GENE} or less", receptors, luminal["score_70_gene"] <= GOOD_70_GENE
        ),
    ]


REPORT = Report("21- and 70-gene scores", ("score_21_gene", "score_70_gene"), validate)
