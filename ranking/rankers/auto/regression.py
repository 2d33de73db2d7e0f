"""Predict each candidate's regret from a dataset's features.

The target is the square root of the regret, which keeps a few disasters from drowning the small
gaps near the top. Each candidate starts from the probes that resemble it, and a Gaussian process
(linear, plus a radial part on landmarks) learns how it departs from them. The basis has a fixed
size, so a fit is linear in the number of datasets.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from ranking.rankers.affinity import CLOSE
from ranking.rankers.auto.space import Points, Space
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.meta_features import MetaFeatures

_LANDMARKS = 120
# Prior variances, as multiples of the noise's.
_CONSTANT, _PROBES, _SECOND_PROBES, _STATISTICS, _EMBEDDING, _RULES = 10, 0.6, 0.2, 0.2, 0.2, 0.3
_RADIAL = 1.0
_LOOSE_NOISE = 4  # a candidate that follows no probe departs less readily from its own mean
_NEARLY_COMPLETE = 0.9


@dataclass(frozen=True, eq=False)
class Basis:
    uses: tuple[str, ...]  # of "probes", "statistics", "embedding" and "rules"
    space: Space
    meta: MetaFeatures
    landmarks: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, evidence: Evidence, uses: tuple[str, ...]) -> Self:
        space = Space.fit(evidence.features)
        chosen = np.random.default_rng(0).permutation(len(evidence))[:_LANDMARKS]
        landmarks = _coordinates(space.locate(evidence.features[chosen]), uses)
        variances, axes = np.linalg.eigh(_similarity(landmarks, landmarks))
        meta = MetaFeatures.fit(evidence, "hmr" if "rules" in uses else None)
        return cls(uses, space, meta, landmarks, (axes / np.sqrt(variances + 1e-3)).astype("f4"))

    def expand(self, features: Features) -> np.ndarray:
        points, fired = self.space.locate(features), self.meta.fired(features)
        radial = _similarity(_coordinates(points, self.uses), self.landmarks) @ self.whitening
        blocks = [(_CONSTANT, np.ones((len(features), 1))), (_RADIAL, radial)]
        if "probes" in self.uses:
            blocks += [(_PROBES, points.probes), (_SECOND_PROBES, points.second_probes)]
        if "statistics" in self.uses:
            blocks.append((_STATISTICS, points.statistics))
        if "embedding" in self.uses:
            blocks.append((_EMBEDDING, points.embedding))
        blocks.append((_RULES * 4 / max(fired.shape[1], 4), fired))
        return np.hstack([np.sqrt(variance) * block for variance, block in blocks])


@dataclass(frozen=True, eq=False)
class RegretRegression:
    basis: Basis
    level: float  # the mean of every target: where a candidate with no results stays
    following: np.ndarray  # (probes, candidates): how far each follows its probes
    coefficients: np.ndarray  # (basis, candidates)

    @classmethod
    def fit(cls, evidence: Evidence, uses: tuple[str, ...]) -> Self:
        basis, targets, weights = (
            Basis.fit(evidence, uses),
            root_regrets(evidence),
            evidence.weights,
        )
        probes = basis.space.locate(evidence.features).probes
        following = _following(probes, targets, evidence) * ("probes" in uses)
        level = float(np.nanmean(targets))
        departures = _fill_small_gaps(targets - level - probes @ following, weights)

        design = basis.expand(evidence.features)
        coefficients = np.zeros((design.shape[1], targets.shape[1]))
        alike = defaultdict(list)  # candidates run on the same datasets share one solve
        for column, known in enumerate(~np.isnan(departures.T)):
            alike[known.tobytes(), 1 if following[:, column].any() else _LOOSE_NOISE].append(column)
        for (pattern, noise), columns in alike.items():
            rows = np.frombuffer(pattern, bool)
            root = np.sqrt(weights[rows, None] / noise)
            coefficients[:, columns] = _ridge(
                root * design[rows], root * departures[rows][:, columns]
            )
        return cls(basis, level, following, coefficients)

    def predict(self, features: Features) -> np.ndarray:
        from_probes = self.basis.space.locate(features).probes @ self.following
        return self.level + from_probes + self.basis.expand(features) @ self.coefficients


def root_regrets(evidence: Evidence) -> np.ndarray:
    """Square roots of the regrets, raised in comparisons that left out likely winners.

    The best of two weak algorithms has a regret of 0, which says little. Such a row is moved
    towards what its members usually score, by the share of all wins that its absentees hold.
    """
    roots, seen, weights = np.sqrt(evidence.regrets), evidence.seen, evidence.weights
    wins = (weights * seen.sum(axis=1)) @ (roots == 0) / (weights @ seen + 1)
    absent = 1 - seen @ wins / wins.sum()
    shift = np.zeros(len(roots))
    for _ in range(10):
        usual = column_means(roots + shift[:, None], weights)
        shift = (absent * np.nanmean(usual - roots, axis=1)).clip(0)
    return roots + shift[:, None]


def column_means(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted means over the known values, drawn a little towards the mean of them all."""
    known, pull = ~np.isnan(values), 0.3
    return (weights @ np.nan_to_num(values) + pull * np.nanmean(values)) / (weights @ known + pull)


def _following(probes: np.ndarray, targets: np.ndarray, evidence: Evidence) -> np.ndarray:
    """One slope for all candidates, from the probes that a candidate is close to, to its target."""
    close = evidence.affinity == CLOSE
    affinity, known = (
        (close / close.sum(axis=1, keepdims=True).clip(1)).T,
        evidence.seen & close.any(axis=1),
    )
    rows = known.any(axis=1)
    if not rows.any():
        return np.zeros_like(affinity)
    own, outcome = (
        _doubly_centred(np.where(known, values, np.nan)[rows], evidence.weights[rows])
        for values in (probes @ affinity, targets)
    )
    weighted = evidence.weights[rows, None] * own
    return affinity * max(0, np.sum(weighted * outcome) / (np.sum(weighted * own) + 0.1))


def _doubly_centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    values = values - column_means(values, weights)
    return np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))


def _fill_small_gaps(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Complete the nearly complete columns additively, so that they can share one solve."""
    gaps, usual = np.isnan(values), column_means(values, weights)
    guess = usual + np.nanmean(values - usual, axis=1, keepdims=True)
    return np.where(gaps & (1 - gaps.mean(axis=0) >= _NEARLY_COMPLETE), guess, values)


def _ridge(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    rows, columns = design.shape
    if rows < columns:
        return design.T @ np.linalg.solve(design @ design.T + np.eye(rows), targets)
    return np.linalg.solve(design.T @ design + np.eye(columns), design.T @ targets)


def _coordinates(points: Points, uses: tuple[str, ...]) -> np.ndarray:
    shares = {"probes": 1.0, "statistics": 0.7, "embedding": 0.5}
    return np.hstack(
        [share * (name in uses) * getattr(points, name) for name, share in shares.items()]
    )


def _similarity(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.exp(-cdist(left, right, "sqeuclidean") / 2)
