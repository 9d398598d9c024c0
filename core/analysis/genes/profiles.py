"""Many features of many samples, made ready to read: scaled, ordered by likeness, and summarised by group."""

import numpy as np
import pandas as pd

from ..groups.comparisons import fdr, kruskal_wallis
from ..memory import remembered
from .blocks import by_blocks, centre


def moments(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each gene, over these rows: the number of values, their mean and their summed squared deviation."""

    def of(block: np.ndarray, _: slice) -> np.ndarray:
        block = block.astype(float)
        return np.stack([*centre(block), np.einsum("ij,ij->j", block, block)])

    return by_blocks(of, matrix, np.sort(rows))


def z_scores(values: pd.DataFrame) -> pd.DataFrame:
    """Each column in standard deviations from its mean; zero where it does not vary."""
    matrix = values.to_numpy(dtype=float)
    count, mean, squares = moments(matrix, np.arange(len(matrix)))
    spread = np.sqrt(squares / np.maximum(count - 1, 1))
    return pd.DataFrame((matrix - mean) / np.where(spread > 1e-9, spread, np.inf), values.index, values.columns)


def clustered(scores: pd.DataFrame) -> pd.Index:
    """The rows in the order of a Ward tree. An empty cell counts as zero, the mean of z-scores."""
    from scipy.cluster.hierarchy import leaves_list, ward

    return scores.index[leaves_list(ward(np.nan_to_num(scores.to_numpy())))] if len(scores) > 2 else scores.index


def ordered_within(scores: pd.DataFrame, groups: pd.Series) -> pd.Index:
    """The rows group by group, clustered within each. Those in no group come last."""
    codes = groups.reindex(scores.index).cat.codes.to_numpy()
    parts = [clustered(scores[codes == code]) for code in (*range(len(groups.cat.categories)), -1)]
    return parts[0].append(parts[1:])


@remembered
def variability(expression: pd.DataFrame, strata: tuple[tuple[str, ...], ...]) -> pd.Series:
    """Each gene's summed squared deviation within these sets of samples, the most variable first."""
    rows = (expression.index.get_indexer(pd.Index(samples)) for samples in strata)
    squares = sum(moments(expression.to_numpy(), each)[2] for each in rows)
    return pd.Series(squares, expression.columns).sort_values(ascending=False, kind="stable")


def within_strata(values: pd.DataFrame, groups: pd.Series, strata: pd.Series) -> pd.DataFrame:
    """The values of the samples of `groups`, less each stratum's shift at equal groups, as limma's `removeBatchEffect`.

    Unlike centring each stratum, this keeps a difference that comes from its mix of groups.
    """
    values, batches = values.loc[groups.index].astype(float), pd.get_dummies(strata[groups.index], dtype=float)
    terms = np.hstack([batches, pd.get_dummies(groups, drop_first=True, dummy_na=True, dtype=float)])
    matrix = values.to_numpy(copy=True)
    patterns: dict[bytes, list[int]] = {}  # features that are known in the same samples share one fit
    for place, column in enumerate(np.isnan(matrix).T):
        patterns.setdefault(column.tobytes(), []).append(place)
    for places in patterns.values():
        if (known := ~np.isnan(matrix[:, places[0]])).any():
            levels = np.linalg.lstsq(terms[known], matrix[np.ix_(known, places)], rcond=None)[0][: batches.shape[1]]
            shifts = batches.to_numpy() @ levels
            matrix[:, places] -= shifts - shifts[known].mean(axis=0)
    return pd.DataFrame(matrix, values.index, values.columns)


def group_medians(values: pd.DataFrame, groups: pd.Series, strata: pd.Series | None = None) -> pd.DataFrame:
    """Features x groups: the median z-score."""
    values = values.loc[groups.index] if strata is None else within_strata(values, groups, strata)
    return z_scores(values).groupby(groups, observed=True).median().T


def group_differences(values: pd.DataFrame, groups: pd.Series, strata: pd.Series | None = None) -> pd.DataFrame:
    """For each feature, the Kruskal-Wallis `statistic`, `p`, and `fdr` over all the features."""
    tests = [kruskal_wallis(column, groups, strata) for _, column in values.loc[groups.index].items()]
    table = pd.DataFrame([(test.statistic, test.p) for test in tests], values.columns, ["statistic", "p"])
    return table.assign(fdr=fdr(table["p"]))
