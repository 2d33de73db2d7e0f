"""Learn from a dataset's look-alikes what the general model gets wrong on them.

Ten snapshots of one table weigh as one dataset in the general model. On an eleventh they are the
best evidence there is. They are told by their profiles, so nobody has to declare them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from ranking.rankers.auto.space import FeaturePoints

# Two samples of one table are about half this far apart in their statistics. A table's nearest
# stranger in the starter pack is about twice as far.
_BANDWIDTH = 0.3


@dataclass(frozen=True, eq=False)
class NeighbourResiduals:
    points: np.ndarray
    errors: np.ndarray  # (datasets, candidates): the general model's, and NaN for what was not run

    @classmethod
    def fit(cls, points: FeaturePoints, errors: np.ndarray) -> Self:
        return cls(_coordinates(points).astype("f2"), errors.astype("f2"))

    def kinship(self, points: FeaturePoints) -> np.ndarray:
        """(points, datasets): from 1 for the same profile to 0 for a stranger."""
        return np.exp(-cdist(_coordinates(points), self.points, "sqeuclidean"))

    def correction(self, points: FeaturePoints) -> np.ndarray:
        """The look-alikes' mean error. The general model counts as one more of them, with none."""
        kinship = self.kinship(points)
        return kinship @ np.nan_to_num(self.errors) / (kinship @ ~np.isnan(self.errors) + 1)


def _coordinates(points: FeaturePoints) -> np.ndarray:
    return np.hstack([points.statistics / _BANDWIDTH, points.probes])
