"""Write a fitted scikit-learn classifier of three classes or more in one of the forms of `methods.voters`."""

from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.kernel_approximation import RBFSampler
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

DECIMALS = 5

Stored = dict[str, Any]
Tree = tuple[Any, np.ndarray, np.ndarray]  # scikit-learn's tree, its features' columns, and nodes x classes of scores


def stored(model: Any, features: np.ndarray, classes: np.ndarray) -> Stored:
    """`features` and `classes` are what it was fitted to; only a nearest-neighbour model keeps them."""
    if isinstance(model, KNeighborsClassifier):
        indicators = (classes[:, None] == np.arange(classes.max() + 1)).astype(int)
        return _form("neighbours", samples=_rounded(features), classes=indicators.tolist(), count=model.n_neighbors)
    if isinstance(model, GaussianNB):
        return _gaussian(model.theta_, model.var_**-0.5, model.var_, model.class_prior_)
    if isinstance(model, QuadraticDiscriminantAnalysis):
        variances = np.array(model.scalings_)
        return _gaussian(
            model.means_, np.array(model.rotations_) * variances[:, None] ** -0.5, variances, model.priors_
        )
    if found := _trees(model):
        return _forest(found)
    return _form("network", layers=_layers(model))


def _form(form: str, **parameters: Any) -> Stored:
    return {"form": form, "parameters": parameters}


def _rounded(values: np.ndarray) -> list[Any]:
    return np.round(values, DECIMALS).tolist()


def _gaussian(means: np.ndarray, whitening: np.ndarray, variances: np.ndarray, priors: np.ndarray) -> Stored:
    constants = np.log(priors) - np.log(variances).sum(axis=1) / 2
    return _form("gaussian", means=_rounded(means), whitening=_rounded(whitening), constants=_rounded(constants))


def _layers(model: Any) -> list[Stored]:
    def layer(weights: np.ndarray, bias: np.ndarray, activation: str = "identity") -> Stored:
        return {"weights": _rounded(weights), "bias": _rounded(bias), "activation": activation}

    match model:
        case Pipeline():
            return [part for _, step in model.steps for part in _layers(step)]
        case PCA():
            return [layer(model.components_.T, -model.components_ @ model.mean_)]
        case RBFSampler():
            return [layer(model.random_weights_, model.random_offset_, "fourier")]
        case MLPClassifier():
            (inner, outer), (inner_bias, outer_bias) = model.coefs_, model.intercepts_
            return [layer(inner, inner_bias, "relu"), layer(outer, outer_bias)]
        case NearestCentroid():
            return [layer(model.centroids_.T, -(model.centroids_**2).sum(axis=1) / 2)]
        case BernoulliNB():
            high, low = model.feature_log_prob_, np.log1p(-np.exp(model.feature_log_prob_))
            size = model.n_features_in_
            return [
                layer(np.eye(size), np.zeros(size), "step"),
                layer((high - low).T, model.class_log_prior_ + low.sum(axis=1)),
            ]
    return [layer(model.coef_.T, model.intercept_)]


def _trees(model: Any) -> list[Tree]:
    """The model's trees; none if it is of another kind."""
    every = np.arange(model.n_features_in_)
    match model:
        case DecisionTreeClassifier():
            return [(model.tree_, every, model.tree_.value[:, 0])]
        case RandomForestClassifier() | ExtraTreesClassifier():
            return [tree for part in model.estimators_ for tree in _trees(part)]
        case BaggingClassifier():
            parts = zip(model.estimators_, model.estimators_features_, strict=True)
            return [(part.tree_, columns, part.tree_.value[:, 0]) for part, columns in parts]
        case AdaBoostClassifier():
            vote, parts = np.eye(model.n_classes_), zip(model.estimators_, model.estimator_weights_, strict=False)
            return [(part.tree_, every, weight * vote[part.tree_.value[:, 0].argmax(axis=1)]) for part, weight in parts]
        case GradientBoostingClassifier():
            return [
                (part.tree_, every, part.tree_.value[:, 0] * own_class)
                for stage in model.estimators_
                for part, own_class in zip(stage, np.eye(model.n_classes_), strict=True)
            ]
    return []


def _forest(trees: list[Tree]) -> Stored:
    roots: list[int] = []
    feature: list[int] = []
    threshold: list[float] = []
    children: list[int] = []
    leaves: list[list[float]] = []
    for tree, columns, scores in trees:
        splits = tree.children_left >= 0
        number = np.where(splits, len(feature) + splits.cumsum() - 1, -len(leaves) - (~splits).cumsum())
        roots.append(int(number[0]))
        feature += columns[tree.feature[splits]].tolist()
        threshold += _single_precision(tree.threshold[splits])
        children += number[np.column_stack([tree.children_left, tree.children_right])[splits]].ravel().tolist()
        leaves += _rounded(scores[~splits])
    return _form("trees", roots=roots, feature=feature, threshold=threshold, children=children, leaves=leaves)


def _single_precision(thresholds: np.ndarray) -> list[float]:
    """scikit-learn compares single-precision features, so the nearest such number below makes the same splits."""
    nearest = thresholds.astype(np.float32)
    return [float(str(value)) for value in np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)]
