"""Two rules of thumb that a learned ranker has to beat. The average ranking settles ties."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.rankers.average import AverageRanker
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features


@dataclass(frozen=True, eq=False)
class AlwaysRandomForest:
    order: np.ndarray

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        in_family = np.array(evidence.families) == "random-forest"
        by_name = np.char.startswith(evidence.candidates, "random-forest")  # not extra trees
        return cls(AverageRanker.fit(evidence).win_rates + in_family + (in_family & by_name))

    def scores(self, features: Features) -> np.ndarray:
        return np.tile(self.order, (len(features), 1))


@dataclass(frozen=True, eq=False)
class BestProbeWins:
    """Candidates stand in the order of the probes that resemble them."""

    affinity: np.ndarray
    average: AverageRanker

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        return cls(evidence.affinity, AverageRanker.fit(evidence))

    def scores(self, features: Features) -> np.ndarray:
        gaps = np.nan_to_num(features.probes, nan=1)
        nearest = np.where(self.affinity > 0, gaps[:, None], 1).min(axis=2)
        return 1e-6 * self.average.scores(features) - nearest
