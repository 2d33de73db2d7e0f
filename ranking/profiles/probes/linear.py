"""The probes that are linear in the features, or in an expansion of them."""

import numpy as np

from ranking.profiles.encoding import association
from ranking.profiles.probes import descent
from ranking.profiles.probes.ridge import tuned_ridge
from ranking.profiles.probes.sample import Sample

_SQUARED_FEATURES = 20
_HUBER_DELTA = 1.35  # typical errors; beyond it an error counts by its size, not by its square
_HUBER_STEPS = 8


def linear(sample: Sample, features: np.ndarray, c: float) -> np.ndarray:
    """Logistic regression with the inverse penalty `c`, or tuned ridge regression."""
    return sample.held_out(lambda train, test: _linear(sample, features, train, test, c))


def least_squares(sample: Sample) -> np.ndarray:
    """Ridge regression on class indicators."""
    features, outputs = sample.encoded.standardised, sample.outputs
    return sample.calibrated(
        sample.held_out(
            lambda train, test: tuned_ridge(features[train], outputs[train], features[test])
        )
    )


def robust(sample: Sample) -> np.ndarray:
    """Regression under the Huber loss, by reweighted least squares."""
    features = np.column_stack([sample.encoded.standardised, np.ones(len(sample.target))])
    penalty = np.diag(np.append(np.ones(features.shape[1] - 1), 1e-6))

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        inputs, wanted = features[train], sample.outputs[train]
        weighted, typical = inputs, 0.5
        for _ in range(_HUBER_STEPS):
            slopes = np.linalg.solve(weighted.T @ inputs + typical * penalty, weighted.T @ wanted)
            errors = np.abs(wanted - inputs @ slopes)
            typical = max(float(np.median(errors)), 1e-4)
            weighted = inputs / np.maximum(errors / (_HUBER_DELTA * typical), 1)
        return features[test] @ slopes

    return sample.held_out(predict)


def additive(sample: Sample) -> np.ndarray:
    """Five smooth bumps across each feature's range."""
    numbers = sample.encoded.filled
    span = np.ptp(numbers, axis=0)
    position = 0.5 + 3 * (numbers - numbers.min(axis=0)) / np.where(span > 0, span, 1)
    bumps = [0.8 * np.exp(-1.5 * (position - knot) ** 2) for knot in range(5)]
    features = np.hstack([*bumps, sample.encoded.indicators])
    return linear(sample, features - features.mean(axis=0), 2.0)


def quadratic(sample: Sample) -> np.ndarray:
    features = sample.encoded.standardised

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        strength = association(features[train], sample.outputs[train])
        strongest = features[:, np.argsort(-strength)[:_SQUARED_FEATURES]]
        left, right = np.triu_indices(strongest.shape[1])
        terms = np.hstack([strongest, strongest[:, left] * strongest[:, right]])
        return _linear(sample, terms, train, test, 0.3)

    return sample.held_out(predict)


def _linear(
    sample: Sample, features: np.ndarray, train: np.ndarray, test: np.ndarray, c: float
) -> np.ndarray:
    fold = features[train], sample.outputs[train], features[test]
    return descent.logistic(*fold, c) if sample.classify else tuned_ridge(*fold)
