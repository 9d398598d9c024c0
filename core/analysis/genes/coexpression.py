"""Which genes rise and fall together. It stands in for the GeneMANIA network of Dai 2015, with no outside database."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import Unavailable
from ..display import Shown
from ..memory import remembered
from .blocks import by_blocks, centre
from .profiles import clustered, z_scores

FEWEST_SAMPLES = 10


@dataclass(frozen=True)
class Network(Shown):
    """The genes that rise and fall together."""

    degrees: pd.Series  # each gene's number of links, with similar genes next to each other
    links: pd.DataFrame  # first, second, correlation


def coexpression(expression: pd.DataFrame, least: float) -> Network:
    """Link the genes whose Pearson correlation is at least `least`, of either sign. A gap counts as the gene's mean."""
    expression = expression.loc[:, expression.std() > 0]
    if len(expression) < FEWEST_SAMPLES or expression.shape[1] < 2:
        raise Unavailable(f"Correlations need at least {FEWEST_SAMPLES} samples, and two genes that vary.")
    scores = z_scores(expression).fillna(0)
    scores = scores[clustered(scores.T)]
    correlations = np.corrcoef(scores.to_numpy().T)
    linked = (np.abs(correlations) >= least) & ~np.eye(len(correlations), dtype=bool)
    first, second = np.nonzero(np.triu(linked))
    links = {
        "first": scores.columns[first],
        "second": scores.columns[second],
        "correlation": correlations[first, second],
    }
    return Network(pd.Series(linked.sum(axis=1), index=scores.columns), pd.DataFrame(links))


@remembered
def correlations_with(expression: pd.DataFrame, gene: str, strata: tuple[tuple[str, ...], ...]) -> pd.Series:
    """Each other gene's Pearson correlation with this one, highest first, within these sets of samples.

    As in `coexpression`, a gap counts as the gene's mean, which draws its correlation towards zero.
    """
    matrix, own = expression.to_numpy(), expression.columns.get_loc(gene)
    if sum(map(len, strata)) < FEWEST_SAMPLES:
        raise Unavailable(f"Correlations need at least {FEWEST_SAMPLES} samples.")
    rows = (np.sort(expression.index.get_indexer(pd.Index(samples))) for samples in strata)
    products, squares = np.sum([_products(matrix, each, own) for each in rows], axis=0, dtype=float)
    varies = squares > 1e-6
    if not varies[own] or varies.sum() < 2:
        raise Unavailable(f"Correlations need {gene} and another gene to vary among these samples.")
    found = pd.Series(products[varies] / np.sqrt(squares[varies] * squares[own]), expression.columns[varies])
    return found.drop(gene).sort_values(ascending=False, kind="stable")


def _products(matrix: np.ndarray, rows: np.ndarray, own: int) -> np.ndarray:
    """Over these rows, each gene's summed products of deviations: with the gene in column `own`, and with itself."""
    centre(target := matrix[rows, own : own + 1])

    def of(block: np.ndarray, _: slice) -> np.ndarray:
        centre(block)
        return np.stack([np.einsum("i,ij->j", target[:, 0], block), np.einsum("ij,ij->j", block, block)])

    return by_blocks(of, matrix, rows)
