"""Evaluate boosted trees with numpy. Importing LightGBM would take longer than classifying a thousand tumours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees in one list. A leaf is its own child, so every path can be walked to one depth."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray  # a value above it goes to the second child
    missing_is_above: np.ndarray
    children: np.ndarray  # nodes x 2
    value: np.ndarray  # a leaf's log-odds; for any other node, what is expected of the samples that reach it

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """One number for each row of samples x features."""
        *_, leaves = self._walk(features)
        return self.value[leaves].sum(axis=1)

    def contributions(self, features: np.ndarray) -> np.ndarray:
        """Samples x features: each split credits its feature with the change in expected log-odds (Saabas 2014)."""
        credit = np.zeros(features.size)
        row_starts = np.arange(len(features))[:, None] * features.shape[1]
        levels = self._walk(features)
        parents = next(levels)
        for nodes in levels:
            changes = self.value[nodes] - self.value[parents]
            credit += np.bincount((row_starts + self.feature[parents]).ravel(), changes.ravel(), features.size)
            parents = nodes
        return credit.reshape(features.shape)

    def _walk(self, features: np.ndarray) -> Iterator[np.ndarray]:
        """The node that each sample is at in each tree (samples x trees), from the roots down to the leaves."""
        inner = self.children[:, 0] != np.arange(len(self.value))
        row_starts = np.arange(len(features))[:, None] * features.shape[1]
        cells, children = features.ravel(), self.children.ravel()
        nodes = np.tile(self.roots, (len(features), 1))
        yield nodes
        while inner[nodes].any():
            values = cells[row_starts + self.feature[nodes]]
            above = (values > self.threshold[nodes]) | (np.isnan(values) & self.missing_is_above[nodes])
            nodes = children[2 * nodes + above]
            yield nodes
