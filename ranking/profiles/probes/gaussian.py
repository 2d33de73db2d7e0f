"""The probes that take each class to be normally distributed."""

import numpy as np

from ranking.profiles.probes.sample import Sample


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


def _class_moments(
    features: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's size and mean, and the rows less their class's mean."""
    sizes = classes.sum(axis=0) + 1e-3
    means = classes.T @ features / sizes[:, None]
    return sizes, means, features - classes @ means
