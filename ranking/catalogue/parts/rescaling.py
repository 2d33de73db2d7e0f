"""A target whose unit or origin is too extreme for an estimator's arithmetic."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from ranking.catalogue.parts.weights import weight_keywords


def safe_scale(y: np.ndarray) -> tuple[float, float]:
    """An origin and a unit at which float32 and a tree's tolerances lose nothing. Mostly 0, 1."""
    spread = float(y.std()) or 1.0
    if np.abs(y).min() > 300 * spread:
        return float(y.min()) - spread, spread
    return 0.0, 1.0 if 1e-3 < spread < 1e12 else spread


def log_scale(y: np.ndarray) -> tuple[float, float]:
    """An origin and a unit at which `log1p` evens out a long right tail, at any sign or size."""
    above = y[y > y.min()] - y.min()
    return float(y.min()), float(np.median(above)) / 2 if len(above) else 1.0


class Rescaled(RegressorMixin, BaseEstimator):
    """Fits `estimator` itself, and not a copy, to the target on its `safe_scale`."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.origin_, self.unit_ = safe_scale(y)
        keywords = weight_keywords(self.estimator, sample_weight)
        self.estimator.fit(X, (y - self.origin_) / self.unit_, **keywords)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.origin_ + self.unit_ * np.asarray(self.estimator.predict(X), float)
