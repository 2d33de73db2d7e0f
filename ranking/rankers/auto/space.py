"""Datasets as points: each set of features centred, and scaled to a total variance of 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.rankers.features import Features
from ranking.rankers.scaling import QuantileScale


@dataclass(frozen=True, eq=False)
class FeaturePoints:
    """A missing value sits at 0, the centre."""

    probes: np.ndarray
    second_probes: np.ndarray
    statistics: np.ndarray
    embedding: np.ndarray

    @property
    def whole(self) -> np.ndarray:
        """Coordinates in which near datasets are alike in every way."""
        return np.hstack([self.probes, self.statistics, 0.5 * self.embedding])


@dataclass(frozen=True, eq=False)
class Centring:
    centre: np.ndarray
    spread: float

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        known = ~np.isnan(values)
        counts = known.sum(axis=0)
        centre = np.where(counts > 0, np.nansum(values, axis=0) / counts.clip(1), np.nan)
        variance = np.nansum((values - centre) ** 2, axis=0) / counts.clip(1)
        return cls(centre, float(np.sqrt(variance.sum())) or 1.0)

    def transform(self, values: np.ndarray) -> np.ndarray:
        return np.nan_to_num(values - self.centre) / self.spread


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    statistics: QuantileScale
    embedding: QuantileScale
    probes: Centring
    second_probes: Centring

    @classmethod
    def fit(cls, features: Features) -> Self:
        return cls(
            QuantileScale.fit(features.statistics),
            QuantileScale.fit(features.embedding),
            Centring.fit(np.sqrt(features.probes)),
            Centring.fit(np.sqrt(features.second_probes)),
        )

    def locate(self, features: Features) -> FeaturePoints:
        return FeaturePoints(
            self.probes.transform(np.sqrt(features.probes)),
            self.second_probes.transform(np.sqrt(features.second_probes)),
            _unit_variance(self.statistics.transform(features.statistics)),
            _unit_variance(self.embedding.transform(features.embedding)),
        )


def _unit_variance(uniform: np.ndarray) -> np.ndarray:
    return uniform / np.sqrt(uniform.shape[1] / 3)
