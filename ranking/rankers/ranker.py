"""The interface that every ranker shares."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features


class Ranker(Protocol):
    """A fitted ranker: a frozen dataclass of arrays, which `ranking.advice.storage` can save."""

    def scores(self, features: Features) -> np.ndarray:
        """(datasets, candidates), all finite. Higher is better."""


Fit = Callable[[Evidence], Ranker]  # takes evidence of at least one row
