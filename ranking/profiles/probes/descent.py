"""Logistic regression and a one-layer network, by a few steps of L-BFGS.

scikit-learn's estimators took half of all the probes' time, mostly in checks and in float64.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

_HIDDEN = 16


def logistic(features: np.ndarray, classes: np.ndarray, unseen: np.ndarray, c: float) -> np.ndarray:
    """Probabilities for `unseen`, from one-hot `classes`. `c` is as in scikit-learn."""
    inputs, wanted = _with_ones(features), np.ascontiguousarray(classes.T, np.float32)
    shape = (len(wanted), len(inputs))
    # scikit-learn has one weight vector for two classes, where this has two opposite ones.
    decay = np.append(np.full(shape[1] - 1, (2 if shape[0] == 2 else 1) / c), 1e-3)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape)
        loss, slope = _cross_entropy(weights.astype(np.float32) @ inputs, wanted)
        return loss + np.sum(decay * weights**2) / 2, (slope @ inputs.T + decay * weights).ravel()

    weights = _descend(objective, np.zeros(shape).ravel(), 30).reshape(shape)
    return _softmax(weights @ _with_ones(unseen)).T


def network(
    features: np.ndarray, outputs: np.ndarray, unseen: np.ndarray, classify: bool
) -> np.ndarray:
    """Predictions for `unseen` from one hidden layer of tanh units, with weight decay."""
    inputs, wanted = _with_ones(features), np.ascontiguousarray(outputs.T, np.float32)
    first_size, decay = _HIDDEN * len(inputs), 1.5

    def forward(flat: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        first, second = np.split(flat.astype(np.float32), [first_size])
        second = second.reshape(len(wanted), _HIDDEN + 1)
        hidden = np.tanh(first.reshape(_HIDDEN, -1) @ rows)
        return hidden, second[:, :-1], second[:, :-1] @ hidden + second[:, -1:]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        hidden, second, result = forward(flat, inputs)
        loss, slope = (_cross_entropy if classify else _squared_error)(result, wanted)
        to_first = (np.dot(second.T, slope) * (1 - hidden * hidden)) @ inputs.T
        to_second = np.column_stack([slope @ hidden.T, slope.sum(axis=1)])
        return loss + decay * (flat @ flat) / 2, np.append(to_first, to_second) + decay * flat

    size = first_size + len(wanted) * (_HIDDEN + 1)
    start = np.random.default_rng(0).normal(0, np.sqrt(2 / (len(inputs) + _HIDDEN)), size)
    result = forward(_descend(objective, start, 60), _with_ones(unseen))[2].astype(float)
    return (_softmax(result) if classify else result).T


def _descend(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray, steps: int
) -> np.ndarray:
    options = {"maxiter": steps, "maxcor": 6, "ftol": 1e-4}
    return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x


def _with_ones(features: np.ndarray) -> np.ndarray:
    """(rows, features) -> (features + 1, rows): sums over a few classes then run along rows."""
    return np.ascontiguousarray(np.vstack([features.T, np.ones(len(features))]), np.float32)


def _softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(np.maximum(logits - logits.max(axis=0), -30))
    return powers / powers.sum(axis=0)


def _cross_entropy(logits: np.ndarray, wanted: np.ndarray) -> tuple[float, np.ndarray]:
    probabilities = _softmax(logits)
    return -float(np.log((probabilities * wanted).sum(axis=0)).sum()), probabilities - wanted


def _squared_error(values: np.ndarray, wanted: np.ndarray) -> tuple[float, np.ndarray]:
    errors = values - wanted
    return float(np.sum(errors * errors)) / 2, errors
