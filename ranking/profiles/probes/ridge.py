"""Ridge regression whose penalty is chosen by leave-one-out, as in scikit-learn's `RidgeCV`.

A fixed penalty would hide the tables with little noise, on which smooth models win by the most.
"""

import numpy as np

PENALTIES = np.array([0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000])


def tuned_ridge(features: np.ndarray, outputs: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Predictions for `unseen`, (rows, outputs)."""
    centre, mean = features.mean(axis=0), outputs.mean(axis=0)
    features, unseen, outputs = features - centre, unseen - centre, outputs - mean
    if features.shape[1] > len(features):  # the weights lie in the span of the rows
        basis = np.linalg.qr(features.T)[0]
        features, unseen = features @ basis, unseen @ basis
    variances, axes = np.linalg.eigh(features.T @ features)
    rotated, shrinkage = features @ axes, 1 / (variances.clip(0) + PENALTIES[:, None])
    weights = shrinkage[:, :, None] * (rotated.T @ outputs)  # (penalties, axes, outputs)
    leverage = shrinkage @ (rotated**2).T + 1 / len(features)
    left_out = (outputs - rotated @ weights) / (1 - leverage[:, :, None])
    return unseen @ (axes @ weights[np.nanargmin((left_out**2).sum(axis=(1, 2)))]) + mean
