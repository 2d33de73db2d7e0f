"""Trust a candidate only as far as its results reach.

An algorithm that won on ten snapshots of one table has earned a place on an eleventh, but not on
every table. It is proven once it has been compared on varied tables, and even then it is doubted
on a table of a size at which it has hardly run.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from ranking.profiles.profile import SAMPLE_ROWS
from ranking.rankers.auto.space import FeatureSpace
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features

TRUSTED = 0.5

_VARIED, _GROUPS = 10, 5  # this many unlike datasets, in this many groups, earn trust everywhere
_LOOK_ALIKES = 3  # and this many of a table's look-alikes earn it there
_SIMILAR_LOG_SIZE = np.log(3)
_MIN_GROUPS_OF_SIZE = 3
_COMPARED = 100  # enough datasets to tell how varied a candidate's are


@dataclass(frozen=True, eq=False)
class CoverageShrinkage:
    space: FeatureSpace
    points: np.ndarray
    seen: np.ndarray
    breadth: np.ndarray  # for each candidate, 0 to 1
    sizes: np.ndarray  # the logarithm of each row's number of rows
    weights: np.ndarray

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        space = FeatureSpace.fit(evidence.features)
        points = space.locate(evidence.features).whole
        patterns, pattern_of = np.unique(evidence.seen.T, axis=0, return_inverse=True)
        variety = np.array([_variety(points[rows]) for rows in patterns])
        groups = np.array([len(set(evidence.groups[rows])) for rows in patterns])
        shares = np.minimum(_share(variety, _VARIED), _share(groups, _GROUPS))
        breadth = shares[pattern_of.ravel()] ** 2  # NumPy 2.0.0 gives a column
        sizes = np.log(evidence.features.rows)
        return cls(
            space,
            points.astype("f2"),
            evidence.seen,
            breadth / breadth.max(),
            sizes,
            evidence.weights,
        )

    @property
    def proven(self) -> np.ndarray:
        return self.breadth >= TRUSTED

    def trust(self, features: Features, kinship: np.ndarray) -> np.ndarray:
        """(datasets, candidates), from 0 to 1."""
        nearby = np.minimum(kinship @ self.seen / _LOOK_ALIKES, 1) ** 2
        return np.maximum(self.breadth * self._at_size(np.log(features.rows)), nearby)

    def _at_size(self, sizes: np.ndarray) -> np.ndarray:
        """By the results at about each size. It also halves with each step beyond the largest."""
        # One outsize table must not make those that ran on it the only choice for all such tables.
        least, usual, most = np.quantile(self.sizes, [0.03, 0.5, 0.97])
        sizes = np.nan_to_num(sizes, nan=usual).clip(least, most)[:, None]
        groups = (
            self.weights * np.exp(-(((sizes - self.sizes) / _SIMILAR_LOG_SIZE) ** 2)) @ self.seen
        )
        enough = np.minimum(groups.max(axis=1, keepdims=True) / 2, _MIN_GROUPS_OF_SIZE)
        largest = (self.seen * self.sizes[:, None]).max(axis=0).clip(np.log(SAMPLE_ROWS))
        beyond = (sizes - largest).clip(0) / _SIMILAR_LOG_SIZE
        return np.minimum((groups + 0.5) / (enough + 0.5), 0.5**beyond)

    def temper(self, losses: np.ndarray, trust: np.ndarray) -> np.ndarray:
        """Move an untrusted prediction that is better than the median proven one towards it."""
        doubted = np.maximum(losses, np.median(losses[:, self.proven], axis=1, keepdims=True))
        return trust * losses + (1 - trust) * doubted

    def is_far(self, features: Features) -> bool:
        """Whether one dataset is farther from the known ones than any of them is from the rest."""
        distance = cdist(self.space.locate(features).whole, self.points).min()
        return bool(distance > self._loneliest)

    @cached_property
    def _loneliest(self) -> float:
        sample = self.points[:: 1 + len(self.points) // (3 * _COMPARED)]
        distances = cdist(sample, sample)
        return float(np.where(distances > 0, distances, np.inf).min(axis=1).max())


def _share(amounts: np.ndarray, enough: float) -> np.ndarray:
    """A young knowledge base asks for less, but no number of new names can lower the bar."""
    return np.minimum(amounts / np.clip(amounts.max() / 2, 1, enough), 1)


def _variety(points: np.ndarray) -> float:
    """How many unlike datasets these amount to: near-copies count as one."""
    points = points[:: 1 + len(points) // _COMPARED]
    return float(np.sum(1 / np.exp(-cdist(points, points, "sqeuclidean")).sum(axis=1)))
