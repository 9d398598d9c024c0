"""The BCC paper's findings, put to the held-out calls on TCGA. None of this evidence was used to make the labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...analysis.genes.alterations import AMPLIFICATION, MUTATION, alterations
from ...analysis.genes.gene_sets import progeny, progeny_weights
from ...methods.bcc import CLASSES
from ...methods.cutoffs import bands
from ...training.cohorts import TCGA, TCGA_STAR, described
from ...training.references import References
from ..measure import Measure, bootstrap, percentage

HELD_OUT = "TCGA, cross-validated calls"
PAPER_SHARES = dict(zip(CLASSES, (12, 10, 3, 23, 52), strict=True))
RARE = 0.2  # of about 30 tumours; the paper's 6% would be two of them
ALTERED = (
    ("TP53", MUTATION, "Basal", 83),
    ("PIK3CA", MUTATION, "LumA", 60),
    ("CDH1", MUTATION, "LumA", 18),
    ("ERBB2", AMPLIFICATION, "HER2-high", 81),
)


def findings(references: References, calls: pd.Series) -> list[Measure]:
    shares = [_share(f"Share of {name}", calls == name, paper) for name, paper in PAPER_SHARES.items()]
    return [*shares, *_pathology(references, calls), *_alterations(references, calls), *_portrait(references, calls)]


def _share(name: str, hits: pd.Series, paper: int, how: str = HELD_OUT) -> Measure:
    return percentage(name, how, hits, outside=f"{paper}% (paper)")


def _at_least(name: str, hits: pd.Series, paper: int, how: str = HELD_OUT) -> Measure:
    """A figure that shows whether our labels mean what the paper's do, and so has the paper's as its floor."""
    return replace(_share(name, hits, paper, how), floor=paper / 100)


def _rare(name: str, hits: pd.Series, paper: int) -> Measure:
    return replace(_share(name, hits, paper), floor=RARE, lower_is_better=True)


def _pathology(references: References, calls: pd.Series) -> list[Measure]:
    tcga, high, low = references.tumours(TCGA), calls == "HER2-high", calls == "HER2-low"
    her2, lehmann = tcga.clinical["her2_final"], tcga.clinical["tnbctype4_lehmann2021"]
    ish = tcga.clinical["her2_fish"].where(lambda result: result.isin(["Positive", "Negative"]))
    band = bands(tcga.expression["ERBB2"])
    return [
        _at_least("HER2-high that is HER2-positive by IHC or ISH", her2[high].dropna() == "Positive", 92),
        _share("HER2-high that is amplified by ISH", ish[high].dropna() == "Positive", 97),
        _share("HER2-high in the High ERBB2 band", band[high] == "High", 100),
        _rare("HER2-low subtype that is HER2-positive by IHC or ISH", her2[low].dropna() == "Positive", 6),
        _share("HER2-low subtype in the Medium ERBB2 band", band[low] == "Medium", 92),
        _at_least("Triple-negative HER2-low subtype that is LAR", lehmann[low].dropna() == "LAR", 55),
        _share("LAR that is the HER2-low subtype", low[lehmann == "LAR"], 66),
    ]


def _alterations(references: References, calls: pd.Series) -> list[Measure]:
    cohort = references.read(described(TCGA_STAR).expression, *described(TCGA).alterations)
    altered = alterations(cohort, calls.index, [gene for gene, *_ in ALTERED])
    measures = []
    for gene, kind, subtype, paper in ALTERED:
        known = altered[gene, kind].dropna()
        others = known.groupby(calls).mean().drop(subtype)
        how = f"{HELD_OUT}. The highest other subtype is {others.idxmax()}, with {others.max():.0%}"
        measure = _at_least if kind == AMPLIFICATION else _share
        measures.append(measure(f"{subtype} with {gene} {kind.lower()}", known[calls == subtype], paper, how))
    amplified = altered["ERBB2", AMPLIFICATION][calls == "HER2-low"].dropna()
    return [*measures, _rare("HER2-low subtype with ERBB2 amplification", amplified, 6)]


def _portrait(references: References, calls: pd.Series) -> list[Measure]:
    expression = references.tumours(TCGA).expression
    pathways = progeny(expression, progeny_weights())
    pathways = (pathways - pathways.mean()) / pathways.std()
    claims = (
        ("EGFR", expression["EGFR"], "highest", "log2"),
        ("CLDN8", expression["CLDN8"], "highest", "log2"),
        ("IGF1R", expression["IGF1R"], "lowest", "log2"),
        ("androgen pathway", pathways["Androgen"], "highest", "PROGENy SD"),
        ("oestrogen pathway", pathways["Estrogen"], "lowest", "PROGENy SD"),
    )
    return [
        Measure(
            f"HER2-low subtype has the {end} {name}: margin in {units}",
            f"{HELD_OUT}. Its median against that of the nearest other subtype; above 0 means that the finding holds",
            bootstrap(_lead, values if end == "highest" else -values, calls.to_numpy(dtype=str)),
            outside="Holds (paper)",
        )
        for name, values, end, units in claims
    ]


def _lead(values: np.ndarray, calls: np.ndarray) -> float:
    medians = {name: np.median(values[calls == name]) for name in CLASSES}
    return float(medians.pop("HER2-low") - max(medians.values()))
