"""A Gaussian process that predicts each candidate's root from a dataset's features.

Each candidate starts from the probes that resemble it, and the process (linear, plus a radial part
on landmarks) learns how it departs from them. On a table larger than the probes' sample, it also
learns how the candidate moves with the logarithm of the rows. The basis has a fixed size, so a fit
is linear in the number of datasets.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from ranking.rankers.affinity import CLOSE
from ranking.rankers.auto.space import FeaturePoints, FeatureSpace
from ranking.rankers.auto.targets import RegretTargets, anchors_of, centred, column_means
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.meta_features import MetaFeatures

_FEATURE_SETS = ("probes", "statistics", "size", "embedding")
_LANDMARKS = 120
# Prior variances, as multiples of the noise's. Stored coefficients depend on them.
_CONSTANT, _PROBES, _SECOND_PROBES, _STATISTICS, _EMBEDDING, _RULES = 10, 0.6, 0.2, 0.2, 0.2, 0.3
_RADIAL, _SIZE, _PROBES_BY_SIZE = 1.0, 0.3, 0.05
_LOOSE_NOISE = 4  # a candidate that follows no probe departs less readily from its own mean
_NEARLY_COMPLETE = 0.9
_MAX_GROWTH = np.log(100)  # a trend is not followed far beyond any table that has been measured


@dataclass(frozen=True, eq=False)
class KernelBasis:
    uses: tuple[str, ...]
    space: FeatureSpace
    meta: MetaFeatures
    landmarks: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, features: Features, meta: MetaFeatures) -> Self:
        space = FeatureSpace.fit(features)
        chosen = np.random.default_rng(0).permutation(len(features))[:_LANDMARKS]
        landmarks = _coordinates(space.locate(features[chosen]), _FEATURE_SETS).astype("f2")
        variances, axes = np.linalg.eigh(_similarity(landmarks, landmarks))
        return cls(
            _FEATURE_SETS, space, meta, landmarks, (axes / np.sqrt(variances + 1e-3)).astype("f2")
        )

    def expand(self, features: Features) -> np.ndarray:
        points, fired = self.space.locate(features), self.meta.fired(features)
        radial = _similarity(_coordinates(points, self.uses), self.landmarks) @ self.whitening
        growth = features.growth.clip(max=_MAX_GROWTH)[:, None]
        optional = {
            "probes": [(_PROBES, points.probes), (_SECOND_PROBES, points.second_probes)],
            "statistics": [(_STATISTICS, points.statistics)],
            "size": [(_SIZE, growth), (_PROBES_BY_SIZE, growth * points.probes)],
            "embedding": [(_EMBEDDING, points.embedding)],
        }
        blocks = [
            (_CONSTANT, np.ones((len(features), 1))),
            (_RADIAL, radial),
            *(block for name, some in optional.items() if name in self.uses for block in some),
            (_RULES * 4 / max(fired.shape[1], 4), fired),
        ]
        return np.hstack([np.sqrt(variance) * block for variance, block in blocks])


@dataclass(frozen=True, eq=False)
class RegretProcess:
    basis: KernelBasis
    level: float  # where a candidate with no results stays
    following: np.ndarray  # (probes, candidates): how far each follows its probes
    coefficients: np.ndarray  # (basis, candidates)

    @classmethod
    def fit(cls, evidence: Evidence, targets: RegretTargets, meta: MetaFeatures) -> Self:
        basis, weights = KernelBasis.fit(evidence.features, meta), evidence.weights
        probes = basis.space.locate(evidence.features).probes
        following = _following(probes, targets.roots, evidence)
        level = float(np.average(np.nanmean(targets.roots, axis=1), weights=weights))
        # What the probes say of a row's level is taken out with it, and is learned with it below.
        followed = probes @ following
        shared = np.sum(anchors_of(evidence.seen, weights) * followed, axis=1)
        departures = targets.roots - level - followed + shared[:, None]
        departures = _fill_small_gaps(departures, weights)

        design = basis.expand(evidence.features)
        coefficients = np.zeros((design.shape[1], len(targets.usual)))
        alike = defaultdict(list)  # candidates run on the same datasets share one solve
        for column, known in enumerate(~np.isnan(departures.T)):
            alike[known.tobytes(), 1 if following[:, column].any() else _LOOSE_NOISE].append(column)
        for (pattern, noise), columns in alike.items():
            rows = np.frombuffer(pattern, bool)
            coefficients[:, columns] = _ridge(
                design[rows], departures[rows][:, columns], weights[rows] / noise
            )
        fullness = evidence.seen @ (weights @ evidence.seen)
        levels = (targets.levels - shared)[:, None]
        coefficients += _ridge(design, levels, weights * fullness / fullness.max())
        return cls(basis, level, following, coefficients.astype("f4"))

    def scores(self, features: Features) -> np.ndarray:
        followed = self.basis.space.locate(features).probes @ self.following
        return -(self.level + followed + self.basis.expand(features) @ self.coefficients)


def _following(probes: np.ndarray, roots: np.ndarray, evidence: Evidence) -> np.ndarray:
    """One slope for all candidates, from the probes that a candidate is close to, to its root."""
    close = evidence.affinity == CLOSE
    affinity = (close / close.sum(axis=1, keepdims=True).clip(1)).T
    known = evidence.seen & close.any(axis=1)
    rows = known.any(axis=1)
    if not rows.any():
        return np.zeros_like(affinity)
    own, outcome = (
        _doubly_centred(np.where(known, values, np.nan)[rows], evidence.weights[rows])
        for values in (probes @ affinity, roots)
    )
    weighted = evidence.weights[rows, None] * own
    return affinity * max(0, np.sum(weighted * outcome) / (np.sum(weighted * own) + 0.1))


def _doubly_centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.nan_to_num(centred(values - column_means(values, weights)))


def _fill_small_gaps(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Complete the nearly complete columns, so that they can share one solve."""
    gaps = np.isnan(values)
    small = gaps & (1 - gaps.mean(axis=0) >= _NEARLY_COMPLETE)
    return np.where(small, column_means(values, weights), values)


def _ridge(design: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    design, targets = (np.sqrt(weights[:, None]) * matrix for matrix in (design, targets))
    rows, columns = design.shape
    if rows < columns:
        return design.T @ np.linalg.solve(design @ design.T + np.eye(rows), targets)
    return np.linalg.solve(design.T @ design + np.eye(columns), design.T @ targets)


def _coordinates(points: FeaturePoints, uses: tuple[str, ...]) -> np.ndarray:
    shares = {"probes": 1.0, "statistics": 0.7, "embedding": 0.5}
    return np.hstack(
        [share * (name in uses) * getattr(points, name) for name, share in shares.items()]
    )


def _similarity(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.exp(-cdist(left, right, "sqeuclidean") / 2)
