"""On a large table, move the prediction towards what usually wins on large tables.

The probes see a small sample, on which simple models look better than they are. Large tables are
also too few to learn much more from than their mean.
"""

import numpy as np

from ranking.rankers.auto.targets import RegretTargets
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features

_SMALL = 0.01  # what a small table counts for: it places a candidate that ran on no large one


def usual_when_large(evidence: Evidence) -> np.ndarray:
    """Each candidate's root on large tables, less the mean of all."""
    usual = RegretTargets.of(evidence, largeness(evidence.features) + _SMALL).usual
    return usual - usual.mean()


def largeness(features: Features) -> np.ndarray:
    """From 0 for a table that was probed whole, to 1 for one nearly three times that size."""
    return features.growth.clip(max=1)


def moved(opinion: np.ndarray, usual: np.ndarray, features: Features, share: float) -> np.ndarray:
    return opinion + share * largeness(features)[:, None] * (usual - opinion)
