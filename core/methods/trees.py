"""Evaluate boosted trees with numpy. Importing LightGBM would take longer than classifying a thousand tumours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees in one list. A leaf is its own child."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray  # a value above it goes to the second child
    missing_is_above: np.ndarray
    children: np.ndarray  # nodes x 2
    value: np.ndarray  # a leaf's log-odds; for any other node, what is expected of the samples that reach it

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """One number for each row of samples x features."""
        return np.einsum("n,ns->s", self.value[~self._is_split], self._reached(features)[~self._is_split])

    def contributions(self, features: np.ndarray) -> np.ndarray:
        """Samples x features: each split credits its feature with the change in expected log-odds (Saabas 2014)."""
        splits = np.flatnonzero(self._is_split)[:, None]
        children, credit = self.children[self._is_split], np.zeros((len(self.value), features.shape[1]))
        credit[children, self.feature[splits]] = self.value[children] - self.value[splits]
        return self._reached(features).T @ credit

    @cached_property
    def _is_split(self) -> np.ndarray:
        return self.children[:, 0] != np.arange(len(self.value))

    def _reached(self, features: np.ndarray) -> np.ndarray:
        """Nodes x samples. In shallow trees, trying each split on all samples is quicker than following each."""
        either_way = np.hstack([np.where(np.isnan(features), end, features) for end in (-np.inf, np.inf)]).T.copy()
        rows = self.feature + features.shape[1] * self.missing_is_above
        reached, nodes = np.ones((len(self.value), len(features)), bool), self.roots
        while len(splits := nodes[self._is_split[nodes]]):
            above, nodes = either_way[rows[splits]] > self.threshold[splits, None], self.children[splits].ravel()
            reached[nodes[::2]], reached[nodes[1::2]] = reached[splits] & ~above, reached[splits] & above
        return reached
