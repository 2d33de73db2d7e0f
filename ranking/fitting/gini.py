"""The normalised Gini coefficient, which scikit-learn lacks."""

import numpy as np
from sklearn.metrics import roc_auc_score


def gini(
    truth: np.ndarray, predicted: np.ndarray, sample_weight: np.ndarray | None = None
) -> float:
    """How well the predictions order the target: 1 for its own order, and 0 for chance."""
    weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight, float)
    centred = weights * (truth - np.average(truth, weights=weights))

    def concentration(order_by: np.ndarray) -> float:
        ties = np.unique(order_by, return_inverse=True)[1]
        sizes = np.bincount(ties, weights)
        return float((sizes.cumsum() - sizes / 2) @ np.bincount(ties, centred))

    best = concentration(truth)
    return concentration(predicted) / best if best > 0 else np.nan


def gini_of_classes(
    truth: np.ndarray, chances: np.ndarray, sample_weight: np.ndarray | None = None
) -> float:
    return 2 * roc_auc_score(truth, chances, sample_weight=sample_weight) - 1
