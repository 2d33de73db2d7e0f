"""Where a model goes wrong, from its out-of-fold predictions: the data behind the plots."""

from typing import Any

import numpy as np

_MOST_CLASSES = 30
_BINS = 10
_POINTS = 500


def diagnostics(truth: np.ndarray, outputs: np.ndarray, decided: np.ndarray) -> dict[str, Any]:
    """Fields of `FitReport`."""
    if outputs.ndim == 1:
        shown = np.random.default_rng(0).permutation(len(truth))[:_POINTS]
        return {
            "residuals": tuple(zip(outputs[shown].tolist(), truth[shown].tolist(), strict=True))
        }
    classes = outputs.shape[1]
    counts = np.bincount(truth * classes + decided, minlength=classes**2).reshape(classes, -1)
    confusion = tuple(map(tuple, counts.tolist())) if classes <= _MOST_CLASSES else ()
    return {"confusion": confusion, "calibration": _calibration(truth, outputs)}


def _calibration(truth: np.ndarray, outputs: np.ndarray) -> tuple[tuple[float, float, int], ...]:
    """Of the positive class, or else of each row's likeliest, in bins of equally many rows."""
    claimed = np.ones_like(truth) if outputs.shape[1] == 2 else outputs.argmax(axis=1)
    chances, hits = outputs[np.arange(len(truth)), claimed], claimed == truth
    bins = np.array_split(np.argsort(chances), np.clip(len(truth) // 20, 1, _BINS))
    return tuple((float(chances[b].mean()), float(hits[b].mean()), len(b)) for b in bins)
