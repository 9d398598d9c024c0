"""The PAM50 centroids, and what follows from a centred profile (Parker 2009; Wallden 2015 for the 46-gene ROR).

A centred profile is samples x the 50 genes in the order of `pam50_genes()`, in log2 units, NaN where missing.
"""

from functools import cache

import numpy as np
import pandas as pd

from ..resources import DATA
from .features import row_means, spearman

CLASSES = ("Basal", "Her2", "LumA", "LumB", "Normal")
FOUR_CLASSES = CLASSES[:4]

P11 = ("BIRC5", "CCNB1", "CDC20", "CEP55", "MKI67", "NDC80", "NUF2", "PTTG1", "RRM2", "TYMS", "UBE2C")
P18 = (
    "ANLN", "CCNE1", "CDC20", "CDC6", "CENPF", "CEP55", "EXO1", "KIF2C", "MELK", "MKI67", "NDC80", "NUF2", "ORC6",
    "PTTG1", "RRM2", "TYMS", "UBE2C", "UBE2T",
)  # fmt: skip
NOT_IN_46 = ("BIRC5", "CCNB1", "GRB7", "MYBL2")

ROR_SCALE = 54.7690
LARGE_TUMOUR_POINTS = ROR_SCALE * 0.1133  # added to the ROR above 20 mm


@cache
def centroids() -> pd.DataFrame:
    """Classes x genes."""
    return pd.read_csv(DATA / "genes/pam50_centroids.csv", index_col=0).T


def pam50_genes() -> list[str]:
    return list(centroids().columns)


def correlations(centred: np.ndarray) -> np.ndarray:
    """Samples x CLASSES."""
    return spearman(centred, centroids().to_numpy())


def mean_of(centred: np.ndarray, genes: tuple[str, ...]) -> np.ndarray:
    return row_means(centred[:, centroids().columns.isin(genes)])


def proliferation(centred: np.ndarray) -> np.ndarray:
    return mean_of(centred, P11)


def ror_s(correlation: np.ndarray) -> np.ndarray:
    """Risk of recurrence from the subtype correlations alone."""
    return _as_points(correlation[:, :4] @ [0.04210193, 0.12466938, -0.35235561, 0.14213283])


def ror_p(correlation: np.ndarray, p11: np.ndarray) -> np.ndarray:
    """Risk of recurrence from the subtype correlations and proliferation."""
    weights = [-0.0009299747, 0.0692289192, -0.0951505484, 0.0493487685]
    return _as_points(correlation[:, :4] @ weights + 0.3385116381 * p11)


def uncalibrated_ror(centred: np.ndarray) -> np.ndarray:
    """The 46-gene ROR of a tumour of up to 20 mm. On RNA-seq it ranks well, but spreads too wide for its cut-offs."""
    kept = ~centroids().columns.isin(NOT_IN_46)
    correlation = spearman(centred[:, kept], centroids().to_numpy()[:4, kept])
    return ROR_SCALE * (correlation @ [-0.0067, 0.4317, -0.3172, 0.4894] + 0.1981 * mean_of(centred, P18) + 0.8826)


def _as_points(score: np.ndarray) -> np.ndarray:
    return 100 * (score + 0.35) / 0.85
