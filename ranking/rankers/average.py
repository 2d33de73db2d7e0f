"""The average ranking: one order for every table.

Mean ranks mislead when people ran different subsets: second among strong rivals may be better than
first among weak ones. So this fits Bradley–Terry strengths to the pairwise wins, by Newton's
method. Where everyone ran everything, the order is that of the mean ranks.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features

_PRIOR = 0.25  # the precision of a normal prior: one lucky win must not mean infinite strength


@dataclass(frozen=True, eq=False)
class AverageRanker:
    strengths: np.ndarray  # log odds

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        wins = _wins(evidence)
        games, strengths = wins + wins.T, np.zeros(len(wins))
        for _ in range(50):
            chances = expit(strengths[:, None] - strengths)
            slope = (wins - games * chances).sum(axis=1) - _PRIOR * strengths
            spread = games * chances * (1 - chances)
            step = np.linalg.solve(np.diag(spread.sum(axis=1) + _PRIOR) - spread, slope)
            strengths += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-10:
                break
        return cls(strengths.round(9))

    @property
    def win_rates(self) -> np.ndarray:
        """Each candidate's chance of beating a rival picked at random."""
        return expit(self.strengths[:, None] - self.strengths).mean(axis=1)

    def scores(self, features: Features) -> np.ndarray:
        return np.tile(self.win_rates, (len(features), 1))


def _wins(evidence: Evidence) -> np.ndarray:
    """How often each candidate beat each other one. A tie is half a win for both."""
    wins = np.zeros((len(evidence.candidates),) * 2)
    for scores, seen, weight in zip(evidence.scores, evidence.seen, evidence.weights, strict=True):
        present = scores[seen]
        outcomes = (present[:, None] > present) + 0.5 * (present[:, None] == present)
        # A comparison of k says more than one of two, but its pairs are far from independent.
        wins[np.ix_(seen, seen)] += weight * outcomes / np.sqrt(len(present) - 1)
    np.fill_diagonal(wins, 0)
    return wins


def completed_ranks(evidence: Evidence) -> np.ndarray:
    """The rank vectors, with the average ranking's expectation wherever a result is missing."""
    expected = 1 - AverageRanker.fit(evidence).win_rates
    # A row's ranks centre on one half even if only strong candidates ran, so they are moved.
    shift = (evidence.seen @ expected) / evidence.seen.sum(axis=1) - 0.5
    return np.where(evidence.seen, evidence.ranks + shift[:, None], expected)
