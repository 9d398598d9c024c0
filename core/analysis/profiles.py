"""Many features of many samples, made ready to read: scaled, ordered by likeness, and summarised by group."""

import numpy as np
import pandas as pd

from subtype_explorer.analysis.comparisons import fdr, kruskal_wallis
from subtype_explorer.analysis.differential import moments
from subtype_explorer.analysis.memory import remembered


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
def most_variable(expression: pd.DataFrame, samples: tuple[str, ...], count: int) -> list[str]:
    _, _, squares = moments(expression.to_numpy(), expression.index.get_indexer(pd.Index(samples)))
    return list(pd.Series(squares, expression.columns).nlargest(count).index)


def group_medians(values: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Features x groups: the median z-score."""
    return z_scores(values.loc[groups.index]).groupby(groups, observed=True).median().T


def group_differences(values: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """For each feature, the Kruskal-Wallis `statistic`, `p`, and `fdr` over all the features."""
    tests = [kruskal_wallis(column, groups) for _, column in values.loc[groups.index].items()]
    table = pd.DataFrame([(test.statistic, test.p) for test in tests], values.columns, ["statistic", "p"])
    return table.assign(fdr=fdr(table["p"]))
