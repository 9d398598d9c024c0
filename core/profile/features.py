"""Features computed within one sample, which survive missing genes. Arrays are samples x genes, NaN where missing."""

import numpy as np

DECIMALS = 6  # a matrix product's last bits depend on the batch size; rounding keeps them from deciding a tie


def row_means(values: np.ndarray) -> np.ndarray:
    """Each sample's mean over its measured genes; NaN, without a warning, if it has none."""
    measured = ~np.isnan(values)
    count = measured.sum(axis=1)
    return np.where(measured, values, 0).sum(axis=1) / np.where(count > 0, count, np.nan)


def standardise(values: np.ndarray) -> np.ndarray:
    """Z-scores within each sample, over its measured genes. A constant sample becomes all NaN."""
    deviations = values - row_means(values)[:, None]
    spread = np.sqrt(row_means(deviations**2))
    return deviations / np.where(spread > 1e-9, spread, np.nan)[:, None]


def ranks(values: np.ndarray) -> np.ndarray:
    """Ranks within each sample, scaled to 0-1 over its measured genes. Ties share their mean rank."""
    row_starts = np.arange(len(values))[:, None] * values.shape[1]
    order = np.argsort(values, axis=1) + row_starts
    ordered = values.ravel()[order]
    starts_run = np.ones(values.shape, dtype=bool)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(starts_run)
    lengths = np.diff(starts, append=values.size)
    result, missing = np.empty(values.shape), np.isnan(values)
    result.ravel()[order.ravel()] = np.repeat(starts + lengths / 2, lengths)
    result -= row_starts
    result /= np.maximum((~missing).sum(axis=1, keepdims=True), 1)
    result[missing] = np.nan
    return result


def relative_expression(values: np.ndarray, gene_means: np.ndarray) -> np.ndarray:
    """Each gene's distance from its frozen mean, once the sample's own level and spread are taken out.

    Unlike plain z-scores or ranks, a gene's value does not shift when the missing genes happen to be the high ones.
    A missing gene gets 0, the value of an average tumour.
    """
    expected = np.where(np.isnan(values), np.nan, gene_means)
    return np.nan_to_num(standardise(values - expected))


def spearman(values: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Spearman's correlation of each sample with each centroid (classes x genes), on the sample's measured genes."""
    measured = ~np.isnan(values)
    patterns = measured[:1] if (measured == measured[:1]).all() else measured
    own, count = standardise(ranks(values)), measured.sum(axis=1)
    own[~measured] = 0
    products = [np.vecdot(own, _standard_ranks(centroid, patterns)) for centroid in centroids]
    return (np.array(products) / np.where(count > 2, count, np.nan)).T.round(12)


def _standard_ranks(centroid: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """A centroid's ranks among each row's measured genes, as z-scores, from one sort. A missing gene gets 0."""
    order = np.argsort(centroid)
    seen = np.zeros((len(measured), len(centroid) + 1))
    seen[:, 1:] = measured[:, order].cumsum(axis=1)
    below, through = (seen[:, centroid[order].searchsorted(centroid, side)] for side in ("left", "right"))
    deviations = (below + through - seen[:, -1:]) * measured
    variance = np.vecdot(deviations, deviations) / np.maximum(seen[:, -1], 1)
    return deviations / np.sqrt(np.where(variance > 0, variance, np.nan))[:, None]


def softmax(scores: np.ndarray) -> np.ndarray:
    """Class probabilities from samples x classes log-odds, rounded so that they are the same in any batch."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return (odds / odds.sum(axis=1, keepdims=True)).round(DECIMALS)


def capped(probabilities: np.ndarray, where: np.ndarray, most: float) -> np.ndarray:
    """What a marked cell of samples x classes has beyond `most`, which is over a half, goes to the other classes."""
    excess = where & (probabilities > most)
    others = np.where(excess, 0, probabilities + 1e-9)  # so that there is always something to share it out by
    shared_out = np.where(excess, most, (1 - most) * others / others.sum(axis=1, keepdims=True))
    return np.where(excess.any(axis=1, keepdims=True), shared_out, probabilities)


def reported(probabilities: np.ndarray) -> np.ndarray:
    """Three decimals, and never 0 or 1: no cohort of ours is large enough to vouch for certainty."""
    return probabilities.clip(0.001, 0.999).round(3)


def best_class(scores: np.ndarray, classes: "tuple[str, ...] | list[str]", place: int = 0) -> np.ndarray:
    """The class with the highest score (`place` 1: the runner-up) as text; NaN for a sample without scores."""
    chosen = np.array(classes, dtype=object)[np.argsort(-scores, axis=1, kind="stable")[:, place]]
    chosen[np.isnan(scores).any(axis=1)] = np.nan
    return chosen
