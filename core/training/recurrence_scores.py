"""Freeze the gene scales of the 21- and 70-gene scores, and measure how the scores travel."""

from typing import Any

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.inputs import Inputs
from subtype_explorer.methods.recurrence_scores import (
    GENES_21,
    GOOD_70_GENE,
    HIGH_21_GENE,
    METHODS,
    centred_genes,
    good_prognosis_profile,
)
from subtype_explorer.training.bridge import as_model, fit_bridge, steady_genes
from subtype_explorer.training.cohorts import GSE31448, SCANB, TCGA, TCGA_RSEM
from subtype_explorer.training.labels import ncn_labels
from subtype_explorer.training.measure import Measure, share
from subtype_explorer.training.prognosis import correlation
from subtype_explorer.training.references import References
from subtype_explorer.training.step import Step


def train(references: References) -> dict[str, Any]:
    scored = sorted({*GENES_21, *good_prognosis_profile().index})
    bridge = fit_bridge(references, scored + steady_genes(references, scored))
    centred = centred_genes(references.tumours(TCGA), bridge)[0][GENES_21]
    gene_range = np.array([centred.min(), centred.max()]).round(3).tolist()
    return {"bridge": as_model(bridge), "range_21": gene_range}


def _scores(references: References, cohort: Cohort) -> pd.DataFrame:
    return pd.concat([method.run(Inputs(cohort, references.models)).table for method in METHODS], axis=1)


def validate(references: References) -> list[Measure]:
    tcga = references.tumours(TCGA)
    counts, rsem = _scores(references, tcga), _scores(references, references.tumours(TCGA_RSEM))
    scanb = METHODS[1].run(Inputs(references.tumours(SCANB), references.models)).table["score_70_gene"]
    luminal = counts[(tcga.clinical["er_ihc"] == "Positive") & (tcga.clinical["her2_final"] == "Negative")]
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
        Measure(
            f"21-gene score: share at {HIGH_21_GENE} or more",
            receptors,
            share(luminal["score_21_gene"] >= HIGH_21_GENE),
            percent=True,
        ),
        Measure(
            f"70-gene score: share at {GOOD_70_GENE} or less",
            receptors,
            share(luminal["score_70_gene"] <= GOOD_70_GENE),
            percent=True,
        ),
    ]


STEP = Step(
    "21- and 70-gene scores",
    ("score_21_gene", "score_70_gene"),
    validate,
    train,
    cohorts=lambda references: (TCGA, TCGA_RSEM, SCANB, GSE31448),
)
