"""The CM1 score and the balanced top ten of each class (Milioli 2015)."""

import numpy as np
import pandas as pd

from core.errors import Unavailable

PER_SIDE = 5
SMALLEST_CLASS = 5
MOST_MISSING = 0.1  # a gene with more empty cells than this is not used


def usable_classes(labels: pd.Series, smallest: int = SMALLEST_CLASS) -> pd.Series:
    """Blank the classes that are too small to describe. Two must be left."""
    labels = labels.astype("category")
    sizes = labels.value_counts()
    labels = labels.cat.remove_categories(sizes.index[sizes < smallest])
    if len(labels.cat.categories) < 2:
        raise Unavailable(
            f"This needs two classes of at least {smallest} samples. Choose other labels, or filter less."
        )
    return labels


def cm1_scores(expression: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Score how well each gene sets each class apart from the rest (eq. 1). Returns genes x classes.

    CM1 = (mean in the class - mean in the rest) / (1 + the range in the rest). `expression` is samples x genes in
    log2 units: the 1 assumes that scale. `labels` is categorical; a sample without one is left out.
    """
    classes = labels.cat.categories
    values, codes = expression.to_numpy(), labels.cat.codes.to_numpy()
    count, total, low, high = np.stack([_summary(values[codes == code]) for code in range(len(classes))], axis=1)
    scores = {}
    with np.errstate(invalid="ignore", divide="ignore"):
        for code, name in enumerate(classes):
            rest = np.arange(len(classes)) != code
            difference = total[code] / count[code] - total[rest].sum(axis=0) / count[rest].sum(axis=0)
            scores[name] = difference / (1 + np.fmax.reduce(high[rest]) - np.fmin.reduce(low[rest]))
    measured = count.sum(axis=0) >= (1 - MOST_MISSING) * (codes >= 0).sum()
    return pd.DataFrame(scores, index=expression.columns)[measured].dropna().sort_index()


def balanced_top_ten(scores: pd.DataFrame) -> pd.DataFrame:
    """The five most positive and five most negative genes of each class: class, direction, rank, gene, score."""
    rows = [
        (name, direction, rank, gene, score)
        for name, column in scores.items()
        for direction, top in (("Up", column[column > 0].nlargest), ("Down", column[column < 0].nsmallest))
        for rank, (gene, score) in enumerate(top(PER_SIDE).items(), start=1)
    ]
    if not rows:
        raise Unavailable("No gene that was measured in these samples differs between the classes.")
    return pd.DataFrame(rows, columns=["class", "direction", "rank", "gene", "score"])


def cm1_list(expression: pd.DataFrame, labels: pd.Series) -> list[str]:
    """The union of the classes' balanced top tens."""
    return list(balanced_top_ten(cm1_scores(expression, labels))["gene"].unique())


def _summary(values: np.ndarray) -> np.ndarray:
    """Each gene's count, sum, minimum and maximum. Only the genes with gaps take the slow path."""
    total, count = values.sum(axis=0, dtype=float), np.full(values.shape[1], len(values))
    gaps = np.isnan(total)
    total[gaps] = np.nansum(values[:, gaps], axis=0, dtype=float)
    count[gaps] -= np.isnan(values[:, gaps]).sum(axis=0)
    return np.stack([count, total, np.fmin.reduce(values), np.fmax.reduce(values)])
