"""The CM1 score and the balanced top ten of each class (Milioli 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subtype_explorer.analysis.memory import remembered
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.centroids import pam50_genes
from subtype_explorer.methods.cm1 import INCONSISTENT, PUBLISHED_LIST

LISTS = {"cm1": "CM1 list", "published": "Published CM1 list", "pam50": "PAM50 list", "pasted": "Pasted list"}
ON_Z_SCORES = "CM1 is defined on log2 values. These are centred or z-scores, on which it may favour other genes."
PER_SIDE = 5
SMALLEST_CLASS = 5
BLOCK = 512  # genes at a time, so that the matrix is never copied whole
MOST_MISSING = 0.1  # a gene with more empty cells than this is not used


@dataclass(frozen=True)
class Ranking:
    labels: pd.Series  # without the classes that are `too_small`
    too_small: list[str]
    scores: pd.DataFrame
    top: pd.DataFrame

    @property
    def genes(self) -> list[str]:
        return list(self.top["gene"].unique())


def ranking(expression: pd.DataFrame, labels: pd.Series, among: Sequence[str] | None = None) -> Ranking:
    """The CM1 scores and top tens of the classes of `labels`, a categorical over some of the matrix's samples.

    With `among`, only those genes compete. A page's panels share one pass over the matrix.
    """
    given = without_inconsistent(labels.astype("category"))
    labels = usable_classes(given)
    codes = labels.reindex(expression.index).cat.codes
    scores = _scores(expression, tuple(labels.cat.categories), tuple(codes))
    scores = scores if among is None else scores[scores.index.isin(among)]
    too_small = list(given.cat.categories.difference(labels.cat.categories))
    return Ranking(labels, too_small, scores, balanced_top_ten(scores))


@remembered
def _scores(expression: pd.DataFrame, classes: tuple[str, ...], codes: tuple[int, ...]) -> pd.DataFrame:
    return cm1_scores(expression, pd.Series(pd.Categorical.from_codes(codes, classes), expression.index))


def overlap(genes: Sequence[str], measured: pd.Index) -> pd.DataFrame:
    """Which of `genes` the paper's list and PAM50's hold, and which are in neither."""
    published = {"Milioli 2015": PUBLISHED_LIST, "PAM50": pam50_genes()}
    groups = {name: sorted(set(genes) & set(listed)) for name, listed in published.items()}
    groups["Neither"] = sorted(set(genes).difference(*published.values()))
    sizes = {name: f"{measured.isin(listed).sum()} of {len(listed)}" for name, listed in published.items()}
    rows = [(name, sizes.get(name, ""), len(shared), ", ".join(shared)) for name, shared in groups.items()]
    return pd.DataFrame(rows, columns=["List", "Measured", "Found", "Genes"])


def without_inconsistent(labels: pd.Series) -> pd.Series:
    """Inconsistent is the lack of a label, not a class to learn."""
    return labels.where(labels != INCONSISTENT).cat.remove_unused_categories()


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
    count, total, low, high = np.stack([_summary(values, codes == code) for code in range(len(classes))], axis=1)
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
    rows = []
    for name, column in scores.items():
        for direction, sign in (("Up", 1), ("Down", -1)):
            signed = sign * column.to_numpy()
            bar = np.partition(signed, -PER_SIDE)[-PER_SIDE] if len(signed) > PER_SIDE else 0
            leading = np.flatnonzero((signed >= bar) & (signed > 0))
            leading = leading[np.argsort(-signed[leading], kind="stable")][:PER_SIDE]
            rows += [(name, direction, rank, scores.index[row], column.iat[row]) for rank, row in enumerate(leading, 1)]
    if not rows:
        raise Unavailable("No gene that was measured in these samples differs between the classes.")
    return pd.DataFrame(rows, columns=["class", "direction", "rank", "gene", "score"])


def cm1_list(expression: pd.DataFrame, labels: pd.Series) -> list[str]:
    """The union of the classes' balanced top tens."""
    return list(balanced_top_ten(cm1_scores(expression, labels))["gene"].unique())


def _summary(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each gene's count, sum, minimum and maximum over these rows."""
    return np.hstack([_summarise(values[rows, start : start + BLOCK]) for start in range(0, values.shape[1], BLOCK)])


def _summarise(values: np.ndarray) -> np.ndarray:
    """Only the genes with gaps take the slow path."""
    total, count = values.sum(axis=0, dtype=float), np.full(values.shape[1], len(values))
    gaps = np.isnan(total)
    total[gaps] = np.nansum(values[:, gaps], axis=0, dtype=float)
    count[gaps] -= np.isnan(values[:, gaps]).sum(axis=0)
    return np.stack([count, total, np.fmin.reduce(values), np.fmax.reduce(values)])
