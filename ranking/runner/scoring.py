"""Every built-in metric from one set of predictions.

The values equal scikit-learn's. Its input checks take ten times longer than these sums, which
matters when a dozen probes are scored in six metrics.
"""

from functools import partial

import numpy as np

_EPSILON = np.finfo(np.float64).eps


def classification_scores(
    truth: np.ndarray,
    predicted: np.ndarray,
    probabilities: np.ndarray | None,
    weights: np.ndarray | None = None,
) -> dict[str, float]:
    """Scores from class indices, and from (rows, classes) probabilities if there are any.

    With more than two classes, ROC AUC and average precision are means of one class against the
    rest, over the classes that occur in `truth`.
    """
    classes = int(max(truth.max(), predicted.max())) + 1
    weights = np.ones(len(truth)) if weights is None else weights
    actual, claimed = np.bincount(truth, weights, classes), np.bincount(predicted, weights, classes)
    hits = np.bincount(truth, weights * (truth == predicted), classes)
    present, mentioned = actual > 0, actual + claimed > 0
    scores = {
        "accuracy": hits.sum() / actual.sum(),
        "balanced_accuracy": np.mean(hits[present] / actual[present]),
        "f1_macro": np.mean(2 * hits[mentioned] / (actual + claimed)[mentioned]),
    }
    if probabilities is not None:
        of_truth = probabilities[np.arange(len(truth)), truth]
        scores["log_loss"] = (
            -np.log(of_truth.clip(_EPSILON, 1 - _EPSILON)) @ weights / weights.sum()
        )
        if present.sum() > 1:
            positives = [1] if probabilities.shape[1] == 2 else np.flatnonzero(present)
            areas = [
                _areas(truth == label, probabilities[:, label], weights) for label in positives
            ]
            scores["roc_auc"], scores["average_precision"] = np.mean(areas, axis=0).clip(0, 1)
    return _finite(scores)


def regression_scores(
    truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    with np.errstate(all="ignore"):
        errors = truth - predicted
        mean = partial(np.average, weights=weights)
        mse, variance = mean(errors**2), mean((truth - mean(truth)) ** 2)
        scores = {"mse": mse, "rmse": np.sqrt(mse), "mae": mean(np.abs(errors))}
        return _finite({**scores, "r2": 1 - mse / variance})


def _areas(positive: np.ndarray, score: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The areas under the ROC curve and under the stepped precision-recall curve."""
    order = np.argsort(-score)
    last_of_tie = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    true, false = (
        np.cumsum((side * weights)[order])[last_of_tie] for side in (positive, ~positive)
    )
    recall, fallout = np.append(0, true / true[-1]), np.append(0, false / false[-1])
    return float(np.trapezoid(recall, fallout)), float(np.diff(recall) @ (true / (true + false)))


def _finite(scores: dict[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in scores.items() if np.isfinite(value)}
