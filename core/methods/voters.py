"""The four forms in which the shipped ensemble's members are stored, and numpy's evaluation of each.

Each function takes samples x features and a member's parameters, and returns samples x classes scores.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": lambda values: values,
    "relu": lambda values: np.maximum(values, 0),
    "step": lambda values: (values > 0).astype(float),
    "fourier": lambda values: np.cos(values) * np.sqrt(2 / values.shape[1]),
}
BLOCK = 1024  # samples at a time, to bound the memory


def network(features: np.ndarray, layers: list[dict[str, Any]]) -> np.ndarray:
    """A linear model is a network of one layer."""
    for layer in layers:
        features = ACTIVATIONS[layer["activation"]](features @ layer["weights"] + layer["bias"])
    return features


def gaussian(features: np.ndarray, means: np.ndarray, whitening: np.ndarray, constants: np.ndarray) -> np.ndarray:
    """Log-posteriors. A class's whitening is a matrix, or one factor per feature if they count as independent."""
    deviations = features - means[:, None, :]
    whitened = deviations @ whitening if whitening.ndim == 3 else deviations * whitening[:, None, :]
    return constants - np.einsum("csf,csf->sc", whitened, whitened) / 2


def trees(
    features: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    """The sum over trees of the leaf reached. Splits are numbered from 0 and leaves from -1 downwards."""
    flat, threshold = features.astype(np.float32).ravel(), threshold.astype(np.float32)
    node = np.repeat(roots, len(features))
    row_start = np.tile(np.arange(len(features)) * features.shape[1], len(roots))
    walking = np.flatnonzero(node >= 0)
    while len(walking):
        at = node[walking]
        node[walking] = reached = children[2 * at + (flat[row_start[walking] + feature[at]] > threshold[at])]
        walking = walking[reached >= 0]
    return leaves.take(~node, axis=0).reshape(len(roots), len(features), -1).sum(axis=0)


def neighbours(features: np.ndarray, samples: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """The classes (one column each) of the nearest stored samples."""
    distances = features @ (-2 * samples.T)
    distances += (samples**2).sum(axis=1)
    distances.round(8, out=distances)
    scores = np.zeros((len(features), classes.shape[1]))
    for _ in range(count):
        nearest = distances.argmin(axis=1)
        scores += classes[nearest]
        distances[np.arange(len(features)), nearest] = np.inf
    return scores


FORMS: dict[str, Callable[..., np.ndarray]] = {form.__name__: form for form in (network, gaussian, trees, neighbours)}


def predict(member: dict[str, Any], features: np.ndarray) -> np.ndarray:
    """The number of the class that one stored member gives each sample. `features` has no NaN."""
    parameters = {name: _loaded(value) for name, value in member["parameters"].items()}
    scores = [
        FORMS[member["form"]](features[start : start + BLOCK], **parameters) for start in range(0, len(features), BLOCK)
    ]
    return np.concatenate(scores).round(8).argmax(axis=1)


def _loaded(value: Any) -> Any:
    return np.array(value) if isinstance(value, list) and not isinstance(value[0], dict) else value
