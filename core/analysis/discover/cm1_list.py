"""The CM1 score and the balanced top ten of each class (Milioli 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...errors import Unavailable
from ...methods.cm1 import INCONSISTENT, PUBLISHED_LIST
from ...profile.centroids import pam50_genes
from ..genes.blocks import by_blocks
from ..memory import remembered

LISTS = {"cm1": "CM1 list", "published": "Published CM1 list", "pam50": "PAM50 list", "pasted": "Pasted list"}
ON_Z_SCORES = "CM1 is defined on log2 values. These are centred or z-scores, on which it may favour other genes."
PER_SIDE = 5
SMALLEST_CLASS = 5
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
    log2 units: the 1 assumes that scale. A sample without a label is left out.
    """
    labels = labels.reindex(expression.index).astype("category")
    summaries = _summaries(expression.to_numpy(), [labels == name for name in labels.cat.categories])
    return _from_summaries(summaries, labels.dropna(), expression.columns)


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


def cm1_lists(expression: pd.DataFrame, labels: pd.Series, folds: pd.Series) -> list[list[str]]:
    """The CM1 list without each fold in turn, and last that of all the samples, from one pass over the matrix."""
    labels, numbers, folds = labels.reindex(expression.index), np.unique(folds), folds.reindex(expression.index)
    chosen = [(labels == name) & (folds == fold) for fold in numbers for name in labels.cat.categories]
    cells = _summaries(expression.to_numpy(), chosen).reshape(4, len(numbers), -1, expression.shape[1])
    lists = []
    for held_out in (*numbers, -1):
        count, total, low, high = cells[:, numbers != held_out]
        merged = np.stack([count.sum(axis=0), total.sum(axis=0), np.fmin.reduce(low), np.fmax.reduce(high)])
        scores = _from_summaries(merged, labels[folds != held_out].dropna(), expression.columns)
        lists.append(list(balanced_top_ten(scores)["gene"].unique()))
    return lists


def _from_summaries(summaries: np.ndarray, labels: pd.Series, genes: pd.Index) -> pd.DataFrame:
    """`summaries` is count, sum, minimum and maximum x classes x genes, of the samples of `labels`."""
    (count, total, low, high), classes, scores = summaries, labels.cat.categories, {}
    with np.errstate(invalid="ignore", divide="ignore"):
        for code in np.unique(labels.cat.codes):
            rest = np.arange(len(classes)) != code
            difference = total[code] / count[code] - total[rest].sum(axis=0) / count[rest].sum(axis=0)
            scores[classes[code]] = difference / (1 + np.fmax.reduce(high[rest]) - np.fmin.reduce(low[rest]))
    measured = count.sum(axis=0) >= (1 - MOST_MISSING) * len(labels)
    return pd.DataFrame(scores, index=genes)[measured].dropna().sort_index()


def _summaries(values: np.ndarray, chosen: Sequence[ArrayLike]) -> np.ndarray:
    """Count, sum, minimum and maximum x each choice of rows x genes."""
    rows = [np.flatnonzero(each) for each in chosen]
    starts = np.cumsum([len(each) for each in rows[:-1]], dtype=int)
    return by_blocks(
        lambda block, _: np.stack([*map(_summarise, np.split(block, starts))], axis=1), values, np.concatenate(rows)
    )


def _summarise(values: np.ndarray) -> np.ndarray:
    """Only the genes with gaps take the slow path."""
    total, count = values.sum(axis=0, dtype=float), np.full(values.shape[1], len(values))
    gaps = np.isnan(total)
    total[gaps] = np.nansum(values[:, gaps], axis=0, dtype=float)
    count[gaps] -= np.isnan(values[:, gaps]).sum(axis=0)
    return np.stack([count, total, *(extreme.reduce(values, initial=np.nan) for extreme in (np.fmin, np.fmax))])
