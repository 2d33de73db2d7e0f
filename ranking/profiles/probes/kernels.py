"""The probes that work from the distances between rows."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ranking.profiles.probes.linear import linear
from ranking.profiles.probes.sample import Sample

_LANDMARKS = 200
# A Gaussian process takes the likeliest of these settings, judged on so many rows.
_JUDGED_ROWS = 250
_LENGTHS = 2.0 ** np.arange(-1, 6)
_SIGNALS, _NOISES = np.meshgrid(np.geomspace(0.01, 1000, 16), np.geomspace(1e-5, 2, 24))


def squared_distances(features: np.ndarray, precision: type = np.float32) -> np.ndarray:
    """Between all rows, scaled to a mean of 2."""
    centred = features - features.mean(axis=0)
    centred = (centred / np.sqrt(centred.var(axis=0).sum() + 1e-12)).astype(precision)
    norms = (centred**2).sum(axis=1)
    distances = centred @ (-2 * centred.T)
    distances += norms  # in place: fresh memory of this size costs more than the sums
    distances += norms[:, None]
    return np.maximum(distances, 0, out=distances)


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
    exponents = np.minimum(distances, 25)  # no denormal numbers: they are slow
    exponents *= -gamma
    return sample.calibrated(_solved(sample, np.exp(exponents, out=exponents), penalty))


def approximate_kernel(sample: Sample) -> np.ndarray:
    """A linear model on RBF features of some rows (Nyström's method)."""
    features = sample.encoded.standardised
    chosen, norms = _some_rows(sample, _LANDMARKS), (features**2).sum(axis=1)
    distances = norms[:, None] + norms[chosen] - 2 * features @ features[chosen].T
    similarity = np.exp(-distances.clip(0) / features.shape[1])
    variances, axes = np.linalg.eigh(similarity[chosen])
    kept = variances > 1e-9
    return linear(sample, similarity @ (axes[:, kept] / np.sqrt(variances[kept])), 20)


def gaussian_process(sample: Sample) -> np.ndarray:
    """Regression with a Matérn 5/2 kernel. Its three settings are chosen once, for all folds."""
    distances = np.sqrt(5 * squared_distances(sample.encoded.standardised, np.float64))
    rows, tried = _some_rows(sample, _JUDGED_ROWS), []
    for length in _LENGTHS:
        variances, axes = np.linalg.eigh(_matern(distances[np.ix_(rows, rows)] / length))
        spread = _SIGNALS.reshape(-1, 1) * variances.clip(0) + _NOISES.reshape(-1, 1)
        surprise = ((sample.outputs[rows, 0] @ axes) ** 2 / spread + np.log(spread)).sum(axis=1)
        tried.append((surprise.min(), length, (_NOISES / _SIGNALS).flat[surprise.argmin()]))
    _, length, penalty = min(tried)
    return _solved(sample, _matern(distances / length), penalty)


def _matern(distances: np.ndarray) -> np.ndarray:
    return (1 + distances + distances**2 / 3) * np.exp(-distances)


def _some_rows(sample: Sample, count: int) -> np.ndarray:
    return np.random.RandomState(0).permutation(len(sample.target))[:count]


def _solved(sample: Sample, similarity: np.ndarray, penalty: float) -> np.ndarray:
    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        system, mean = similarity[train].take(train, axis=1), sample.outputs[train].mean(axis=0)
        system[np.diag_indices(len(train))] += penalty
        factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        centred = (sample.outputs[train] - mean).astype(similarity.dtype)
        weights = np.zeros(sample.outputs.shape, similarity.dtype)
        weights[train] = cho_solve(factor, centred, check_finite=False)
        return similarity[test] @ weights + mean

    return sample.held_out(predict)
