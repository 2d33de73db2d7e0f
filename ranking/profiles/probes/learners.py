"""The probes' models. Each gives held-out probabilities, or values of the standardised target."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from ranking.profiles.encoding import association
from ranking.profiles.probes import descent, trees
from ranking.profiles.probes.sample import Sample


def constant(sample: Sample) -> np.ndarray:
    outputs = sample.outputs
    return sample.held_out(lambda train, test: np.tile(outputs[train].mean(axis=0), (len(test), 1)))


def linear(sample: Sample, features: np.ndarray, c: float) -> np.ndarray:
    """Logistic or ridge regression, with the inverse penalty `c`."""
    outputs = sample.outputs

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        if sample.classify:
            return descent.logistic(features[train], outputs[train], features[test], c)
        return _ridge(features, outputs, train, test, 1 / c)

    return sample.held_out(predict)


def discriminant(sample: Sample) -> np.ndarray:
    features = sample.encoded.standardised

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        sizes, means, within = _class_moments(features[train], sample.outputs[train])
        covariance = within.T @ within / len(train)
        covariance += np.eye(len(covariance)) * (0.1 * covariance.diagonal().mean() + 1e-6)
        weights = np.linalg.solve(covariance, means.T)
        return features[test] @ weights - (means.T * weights).sum(axis=0) / 2 + np.log(sizes)

    return sample.calibrated(sample.held_out(predict))


def naive_bayes(sample: Sample) -> np.ndarray:
    features = sample.encoded.standardised

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        sizes, means, within = _class_moments(features[train], sample.outputs[train])
        precision = 1 / (sample.outputs[train].T @ within**2 / sizes[:, None] + 0.03)
        distance = features[test] ** 2 @ precision.T - 2 * features[test] @ (means * precision).T
        distance += (means**2 * precision - np.log(precision)).sum(axis=1)
        return np.log(sizes) - distance / 2

    return sample.calibrated(sample.held_out(predict))


def additive(sample: Sample) -> np.ndarray:
    """Four smooth bumps across each feature's range."""
    numbers = sample.encoded.filled
    span = np.ptp(numbers, axis=0)
    position = 3 * (numbers - numbers.min(axis=0)) / np.where(span > 0, span, 1)
    bumps = [0.8 * np.exp(-1.5 * (position - knot) ** 2) for knot in range(4)]
    features = np.hstack([*bumps, sample.encoded.indicators])
    return linear(sample, features - features.mean(axis=0), 2.0)


def quadratic(sample: Sample) -> np.ndarray:
    features = sample.encoded.standardised

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        strongest = np.argsort(-association(features[train], sample.outputs[train]))[:14]
        left, right = (strongest[side] for side in np.triu_indices(len(strongest)))
        terms = np.hstack([features[:, strongest], features[:, left] * features[:, right] / 3])
        return _ridge(terms, sample.outputs, train, test, 3.0)

    return sample.calibrated(sample.held_out(predict))


def squared_distances(features: np.ndarray) -> np.ndarray:
    """Between all rows, scaled to a mean of 2."""
    centred = features - features.mean(axis=0)
    centred = (centred / np.sqrt(centred.var(axis=0).sum() + 1e-12)).astype(np.float32)
    norms = (centred**2).sum(axis=1)
    return np.maximum(norms[:, None] + norms - 2 * (centred @ centred.T), 0)


def neighbours(sample: Sample, distances: np.ndarray) -> np.ndarray:
    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        block, count = distances[test][:, train], min(6, len(train))
        nearest = np.argpartition(block, count - 1, axis=1)[:, :count]
        weights = 1 / (np.sqrt(np.take_along_axis(block, nearest, axis=1), dtype=float) + 0.01)
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("tn,tno->to", weights, sample.outputs[train[nearest]])

    return sample.from_votes(sample.held_out(predict))


def kernel_ridge(sample: Sample, distances: np.ndarray, gamma: float, penalty: float) -> np.ndarray:
    """A least-squares support vector machine, which one factorisation solves."""
    similarity = np.exp(-gamma * np.minimum(distances, 25))  # no denormal numbers: they are slow

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        columns, mean = similarity[train], sample.outputs[train].mean(axis=0)
        system = columns.take(train, axis=1)
        system[np.diag_indices(len(train))] += penalty
        factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
        centred = (sample.outputs[train] - mean).astype(np.float32)
        return columns.take(test, axis=1).T @ cho_solve(factor, centred, check_finite=False) + mean

    return sample.calibrated(sample.held_out(predict))


def network(sample: Sample) -> np.ndarray:
    features, outputs = sample.encoded.standardised, sample.outputs
    return sample.held_out(
        lambda train, test: descent.network(
            features[train], outputs[train], features[test], sample.classify
        )
    )


def forest(
    sample: Sample, count: int, share: float, min_leaf: float, random_cuts: bool = False
) -> np.ndarray:
    settings = (count, _tried(sample, share), float(min_leaf), random_cuts)
    return sample.from_votes(
        sample.held_out(lambda *fold: trees.forest(sample.bins, sample.outputs, *fold, *settings))
    )


def boosting(sample: Sample, rounds: int, rate: float, depth: int) -> np.ndarray:
    if sample.outputs.shape[1] > 2:  # one tree serves every class, so it must do more
        rate, depth = rate * np.sqrt(sample.outputs.shape[1] / 2), max(depth, 4) + (depth > 4)
    settings = (sample.classify, rounds, float(rate), depth, _tried(sample, 0.5))
    fitted = sample.held_out(
        lambda *fold: trees.boost(sample.bins, sample.outputs, *fold, *settings)
    )
    return softmax(fitted, axis=1) if sample.classify else fitted


def _tried(sample: Sample, share: float) -> int:
    """How many features a split looks at: a share, but within a budget on wide tables."""
    features = len(sample.bins)
    budget = features if share == 1 else max(np.sqrt(features), 48 / sample.outputs.shape[1])
    return max(1, round(min(share * features, budget)))


def _ridge(
    features: np.ndarray, outputs: np.ndarray, train: np.ndarray, test: np.ndarray, penalty: float
) -> np.ndarray:
    centre, mean = features[train].mean(axis=0), outputs[train].mean(axis=0)
    centred = features[train] - centre
    system = centred.T @ centred + penalty * np.eye(len(centre))
    weights = np.linalg.solve(system, centred.T @ (outputs[train] - mean))
    return (features[test] - centre) @ weights + mean


def _class_moments(
    features: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's size and mean, and the rows less their class's mean."""
    sizes = classes.sum(axis=0) + 1e-3
    means = classes.T @ features / sizes[:, None]
    return sizes, means, features - classes @ means
