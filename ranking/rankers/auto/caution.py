"""Trust a candidate only as far as its results reach.

An algorithm that won on ten similar tables has earned a place on an eleventh like them, but not on
every table. It is trusted where it has been run nearby, and everywhere once it has been run on
varied tables.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from ranking.rankers.auto.space import Space
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features

_VARIED = 10  # this many unlike datasets earn trust everywhere
_NEIGHBOURS = 3
_COMPARED = 100  # enough datasets to tell how varied a candidate's are


@dataclass(frozen=True, eq=False)
class Caution:
    space: Space
    points: np.ndarray
    seen: np.ndarray
    breadth: np.ndarray  # for each candidate, 0 to 1

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        space = Space.fit(evidence.features)
        points = space.locate(evidence.features).whole.astype(np.float32)
        patterns, pattern_of = np.unique(evidence.seen.T, axis=0, return_inverse=True)
        variety = np.array([_variety(points[rows]) for rows in patterns])[pattern_of]
        enough = np.clip(0.6 * np.median(variety), 1, _VARIED)
        return cls(space, points, evidence.seen, np.minimum(variety / enough, 1) ** 2)

    def temper(self, predicted: np.ndarray, features: Features) -> np.ndarray:
        """Move an untrusted prediction that is better than the median candidate's towards it."""
        distances = cdist(self.space.locate(features).whole, self.points)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :_NEIGHBOURS]
        trust = np.maximum(self.breadth, self.seen[nearest].mean(axis=1))
        doubted = np.maximum(predicted, np.median(predicted, axis=1, keepdims=True))
        return trust * predicted + (1 - trust) * doubted

    def is_far(self, features: Features) -> bool:
        """Whether one dataset is farther from the known ones than any of them is from the rest."""
        distance = cdist(self.space.locate(features).whole, self.points).min()
        return bool(distance > self._loneliest)

    @cached_property
    def _loneliest(self) -> float:
        sample = self.points[:: 1 + len(self.points) // (3 * _COMPARED)]
        distances = cdist(sample, sample)
        return float(np.where(distances > 0, distances, np.inf).min(axis=1).max())


def _variety(points: np.ndarray) -> float:
    """How many unlike datasets these amount to: near-copies count as one."""
    points = points[:: 1 + len(points) // _COMPARED]
    return float(np.sum(1 / np.exp(-cdist(points, points, "sqeuclidean")).sum(axis=1)))
