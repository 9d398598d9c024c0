"""Research emulations of the 21-gene (Paik 2004) and 70-gene (van 't Veer 2002) scores, by their formulas."""

from functools import cache

import numpy as np
import pandas as pd

from ..cohort import Cohort, Scale
from ..errors import Unavailable
from ..findings import Finding, Severity
from ..profile.bridge import Bridge
from ..profile.features import row_means, standardise
from ..resources import DATA
from .citations import PAIK_2004, VAN_T_VEER_2002
from .inputs import Inputs
from .method import Column, Correction, Method, Needs, Output, Role

PROLIFERATION = ["BIRC5", "MKI67", "MYBL2", "CCNB1", "AURKA"]
INVASION = ["CTSV", "MMP11"]
OESTROGEN = {"ESR1": 0.8, "PGR": 1.2, "BCL2": 1.0, "SCUBE2": 1.0}
GENES_21 = ["GRB7", "ERBB2", *OESTROGEN, *PROLIFERATION, *INVASION, "GSTM1", "BAG1"]
CD68 = 7.5  # held at mid-range: annotations differ so much in this gene that pipelines disagree thirty-fold
# The assay's scores in 1,365 ER-positive, HER2-negative, node-negative patients (Stemmer 2019): two cuts, and the share
# of patients below each.
ASSAY_CUTS, ASSAY_SHARES = (10.5, 25.5), (0.178, 0.803)
GOOD_70_GENE = 0.3
FEWEST_ANCHORS = 50


@cache
def good_prognosis_profile() -> pd.Series:
    return pd.read_csv(DATA / "genes/good_prognosis_profile.csv", index_col="gene")["log_ratio"]


def unscaled_21_gene(scaled: pd.DataFrame) -> pd.Series:
    """Paik's unscaled score, from samples x GENES_21 on a scale of 0 to 15."""
    return (
        0.47 * (0.9 * scaled["GRB7"] + 0.1 * scaled["ERBB2"]).clip(lower=8)
        - 0.34 * sum(weight * scaled[gene] for gene, weight in OESTROGEN.items()) / 4
        + 1.04 * scaled[PROLIFERATION].mean(axis=1, skipna=False).clip(lower=6.5)
        + 0.10 * scaled[INVASION].mean(axis=1, skipna=False)
        + 0.05 * CD68
        - 0.08 * scaled["GSTM1"]
        - 0.07 * scaled["BAG1"]
    )


def on_assay_scale(unscaled: pd.Series, knots: np.ndarray) -> pd.Series:
    """A straight line that takes `knots` to ASSAY_CUTS. Beyond them it bends, so as to near 0 and 100 without ties."""
    low, high = ASSAY_CUTS
    line = low + (unscaled - knots[0]) * (high - low) / (knots[1] - knots[0])
    lower_tail, upper_tail = low * np.exp((line - low) / low), 100 - (100 - high) * np.exp((high - line) / (100 - high))
    return line.mask(line < low, lower_tail).mask(line > high, upper_tail)


def scaled_21_genes(centred: pd.DataFrame, gene_range: np.ndarray) -> pd.DataFrame:
    lowest, highest = gene_range
    return 15 * (centred[GENES_21] - lowest) / (highest - lowest)


def score_70_gene(centred: pd.DataFrame) -> pd.Series:
    """Pearson's correlation with the good-prognosis profile, on the genes that a sample has."""
    values = centred[good_prognosis_profile().index].to_numpy()
    profile = np.where(np.isnan(values), np.nan, good_prognosis_profile().to_numpy())
    return pd.Series(row_means(standardise(values) * standardise(profile)), index=centred.index)


def centred_genes(cohort: Cohort, bridge: Bridge) -> tuple[pd.DataFrame, np.ndarray]:
    """The bridge's genes in log2 units about TCGA's mean, and whether each sample's pipeline could be judged."""
    present, scores = bridge.standardise(cohort)
    centred = pd.DataFrame(scores * bridge.spread[present], cohort.samples, np.array(bridge.genes)[present])
    anchors = ~centred.columns.isin([*GENES_21, *good_prognosis_profile().index])
    anchored = (~np.isnan(scores[:, anchors])).sum(axis=1) >= FEWEST_ANCHORS
    anchored |= cohort.scale is Scale.POOLED
    if not anchored.any():
        raise Unavailable("it needs a broad transcriptome, whose steady genes set the scale")
    return centred[anchored].reindex(index=cohort.samples, columns=bridge.genes), anchored


def _centred(inputs: Inputs) -> tuple[pd.DataFrame, np.ndarray]:
    bridge = inputs.models.load(Bridge, "recurrence_scores", "bridge")
    centred, anchored = centred_genes(inputs.cohort, bridge)
    effects = inputs.models.load(np.ndarray, "recurrence_scores", "tissue_effects")
    return centred - inputs.profile.removed @ effects * bridge.spread, anchored


def _unanchored(score: str, anchored: np.ndarray) -> Finding:
    return Finding("no-scale", Severity.WITHHELD, f"{score} withheld: too few steady genes to set the scale", ~anchored)


def _run_21(inputs: Inputs) -> Output:
    centred, anchored = inputs.once(_centred)
    gene_range, knots = (inputs.models.load(np.ndarray, "recurrence_scores", key) for key in ("range_21", "knots_21"))
    score = on_assay_scale(unscaled_21_gene(scaled_21_genes(centred, gene_range)), knots)
    return Output(pd.DataFrame({"score_21_gene": score.round(2)}), [_unanchored("21-gene score", anchored)])


def _run_70(inputs: Inputs) -> Output:
    centred, anchored = inputs.once(_centred)
    score = score_70_gene(centred)
    return Output(pd.DataFrame({"score_70_gene": score.round(3)}), [_unanchored("70-gene score", anchored)])


POPULATION = "The published formula. TCGA sets each gene's scale; SCAN-B and one Affymetrix study link platforms to it."

METHODS = (
    Method(
        key="score_21_gene",
        default=True,
        name="21-gene score",
        summary="A research emulation of a recurrence score for ER-positive tumours; high is worse. It is mapped to "
        "the distribution of the clinical assay, which it is not.",
        citations=(PAIK_2004,),
        sentence="The 21-gene recurrence score was emulated by its formula, and mapped to the assay's distribution",
        population=POPULATION,
        departures=(
            "Each gene is scaled to 0-15 over its frozen range in TCGA, not against five reference genes by RT-PCR.",
            "CD68 (weight 0.05) is held at mid-range, because pipelines disagree on it thirty-fold.",
            "The formula's result is mapped monotonically, so that TCGA's ER-positive, HER2-negative tumours fall "
            "below 11 and above 25 as often as the assay's (Stemmer 2019, npj Breast Cancer 5:41).",
            "No risk group is given: only the distribution is matched, and no tumour of ours has the assay's score.",
        ),
        columns=(
            Column(
                "score_21_gene",
                "21-gene score",
                "0-100, high is worse. An emulation on the scale of the clinical assay, not the assay itself.",
                role=Role.RISK,
            ),
        ),
        correction=Correction.BRIDGE,
        needs=Needs.WITHIN_SAMPLE,
        genes=lambda models: GENES_21,
        min_coverage=1,
        run=_run_21,
    ),
    Method(
        key="score_70_gene",
        default=True,
        name="70-gene score",
        summary="A research emulation: the correlation with the mean profile of tumours that did not spread; high is "
        "better. It is not the clinical assay.",
        citations=(VAN_T_VEER_2002,),
        sentence="The 70-gene score was emulated as the correlation with the published good-prognosis profile",
        population=POPULATION,
        departures=(
            "It uses the 52 of the 70 genes that have a symbol.",
            "Genes are centred on a frozen reference that is 60% ER-positive, not on a pool of the study's RNA.",
        ),
        columns=(
            Column(
                "score_70_gene",
                "70-gene score (high is good)",
                "Correlation with the good-prognosis profile; high is better.",
                role=Role.RISK,
            ),
        ),
        correction=Correction.BRIDGE,
        needs=Needs.WITHIN_SAMPLE,
        genes=lambda models: list(good_prognosis_profile().index),
        min_coverage=0.7,
        run=_run_70,
    ),
)
