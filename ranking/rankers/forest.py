"""A fitted scikit-learn forest as plain arrays: it can be saved without pickle."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Forest:
    """All the trees' nodes, end to end. A leaf is its own child."""

    roots: np.ndarray
    children: np.ndarray  # (nodes, 2)
    features: np.ndarray
    thresholds: np.ndarray
    missing_goes_right: np.ndarray
    values: np.ndarray  # (nodes, outputs)

    @classmethod
    def of(cls, fitted: Any) -> Self:
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tree, name) for tree in trees])

        children = np.column_stack([joined("children_left"), joined("children_right")])
        themselves = np.arange(len(children))[:, None]
        return cls(
            roots,
            np.where(children < 0, themselves, children + np.repeat(roots, sizes)[:, None]),
            joined("feature").clip(0),
            joined("threshold"),
            joined("missing_go_to_left") == 0,
            joined("value")[:, :, 0].astype(np.float32),
        )

    def predict(self, values: np.ndarray) -> np.ndarray:
        values = values.astype(np.float32)  # as scikit-learn compares them
        nodes = np.tile(self.roots, (len(values), 1))
        while True:
            tested = np.take_along_axis(values, self.features[nodes], axis=1)
            right = np.where(
                np.isnan(tested), self.missing_goes_right[nodes], tested > self.thresholds[nodes]
            )
            following = self.children[nodes, right.astype(int)]
            if (following == nodes).all():
                return self.values[nodes].mean(axis=1, dtype=float)
            nodes = following
