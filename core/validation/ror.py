"""Measure ROR and its risk groups against NCN's."""

import numpy as np
import pandas as pd

from ..methods.ror import is_large, risk_groups
from ..profile.centroids import LARGE_TUMOUR_POINTS
from ..profile.normal_tissue import LITTLE_NORMAL
from ..training.cohorts import TCGA
from ..training.labels import PUBLISHED_MAKE_UP, PUBLISHED_ROR_COUNTS, ncn_labels
from ..training.references import References
from .held_out import with_platform_known, with_platform_unseen
from .measure import Measure, Report, bootstrap, percentage


def validate(references: References) -> list[Measure]:
    tcga, unseen = with_platform_known(references)[TCGA], with_platform_unseen(references)
    study = references.tumours(TCGA).clinical
    stated = study["pN"].str[:2].map({"N0": "0", "N1": "1-3", "N2": "4+", "N3": "4+"})
    clinical = pd.DataFrame({"pt": study["pT"], "positive_nodes": study["nodes_positive_he"], "node_group": stated})
    points = LARGE_TUMOUR_POINTS * is_large(clinical)
    ours, theirs = (
        risk_groups(table["ror_genomic"] + points, clinical) for table in (tcga, ncn_labels(references, TCGA))
    )
    scores = pd.concat(unseen).query(f"normal_share < {LITTLE_NORMAL}")["ror_genomic"]
    labels = pd.concat({name: ncn_labels(references, name)["ror_genomic"] for name in unseen})[scores.index]
    node_negative = pd.DataFrame({"node_group": "0"}, index=scores.index)
    clean = f"normal_share under {LITTLE_NORMAL}"
    left_out = f"Each cohort but TCGA, left out of training; {clean}"
    return [
        percentage(
            "ROR risk group against NCN's",
            f"TCGA with its pT and nodes, cross-validated by patient; {clean}",
            (ours == theirs)[theirs.notna() & (tcga["normal_share"] < LITTLE_NORMAL)],
            floor=0.88,
            aim=0.92,
            outside="84% (Staaf 2022)",
        ),
        percentage(
            "ROR risk group against NCN's: unseen platforms",
            f"{left_out}; all scored as small and node-negative",
            risk_groups(scores, node_negative) == risk_groups(labels, node_negative),
        ),
        Measure(
            "ROR against NCN's, mean gap in points: unseen platforms",
            left_out,
            bootstrap(np.mean, (scores - labels).abs()),
            lower_is_better=True,
        ),
        percentage(
            "Largest gap from the published share of scores up to 15, 40 or 60",
            "TCGA with the published make-up, cross-validated. The published scores had their normal tissue left in",
            bootstrap(_gap_from_published, tcga["ror_genomic"], ncn_labels(references, TCGA)["pam50_4class"]),
            floor=0.02,
            lower_is_better=True,
        ),
    ]


def _gap_from_published(scores: np.ndarray, subtypes: np.ndarray) -> float:
    weights = sum((subtypes == name) * part / (subtypes == name).sum() for name, part in PUBLISHED_MAKE_UP.items())
    published = np.cumsum(PUBLISHED_ROR_COUNTS) / sum(PUBLISHED_ROR_COUNTS)  # at 5, 10 and so on
    return max(abs(np.average(scores <= cut, weights=weights) - published[cut // 5 - 1]) for cut in (15, 40, 60))


REPORT = Report("ROR", ("ror",), validate)
