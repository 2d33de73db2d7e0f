"""Wrappers that give any classifier any labels, and sound probabilities."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cross_decomposition import PLSRegression

from ranking.catalogue.parts.weights import weight_keywords


class AnyLabels(ClassifierMixin, BaseEstimator):
    """Lets XGBoost, which wants the classes 0, 1, 2…, take any labels."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator).fit(X, codes, sample_weight=sample_weight)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        probabilities = self.estimator_.predict_proba(X).astype(float)
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Calibrated(ClassifierMixin, BaseEstimator):
    """Temperature scaling on held-out rows. Unlike CalibratedClassifierCV, takes rare classes."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_, first, codes = np.unique(y, return_index=True, return_inverse=True)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)

        def fitted(rows: Any) -> Any:
            keywords = weight_keywords(self.estimator, None if weights is None else weights[rows])
            return clone(self.estimator).fit(X[rows], codes[rows], **keywords)

        scored = np.arange(len(codes))
        self.estimator_ = fitted(scored)
        if hasattr(self.estimator_, "oob_decision_function_"):
            logits = np.log(self.estimator_.oob_decision_function_ + 0.005)
        else:
            fold = np.random.default_rng(0).permutation(len(codes)) % 3
            fold[first] = -1  # every fit sees every class
            held = [fold == k for k in range(3 if len(codes) < 1000 else 1) if k in fold]
            logits = np.vstack([self._logits(fitted(~rows), X[rows]) for rows in held])
            scored = np.concatenate([scored[rows] for rows in held])
        # One imagined mistake keeps a perfect held-out score from meaning certainty.
        wanted = np.eye(len(self.classes_))[codes[scored]] + 0.5 / logits.size
        wanted *= 1 if weights is None else weights[scored, None]
        best = minimize_scalar(
            lambda t: -np.sum(wanted * log_softmax(np.exp(t) * logits, axis=1)), bounds=(-7, 4)
        )
        self.sharpness_ = np.exp(best.x)
        return self

    def _logits(self, model: Any, X: Any) -> np.ndarray:
        if not hasattr(model, "decision_function"):
            return np.log(model.predict_proba(X) + 0.005)
        # An SVM makes a column for each pair of classes on the way.
        step = max(1, 20_000_000 // len(self.classes_) ** 2)
        pieces = (X[start : start + step] for start in range(0, X.shape[0], step))
        scores = np.concatenate([model.decision_function(piece) for piece in pieces])
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self.sharpness_ * self._logits(self.estimator_, X), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class PLSDiscriminant(BaseEstimator):
    """Partial least squares on one-hot classes 0, 1, 2…, for use inside `Calibrated`."""

    def __init__(self, components: int = 8) -> None:
        self.components = components

    def fit(self, X: Any, y: Any) -> Self:
        rank = np.linalg.matrix_rank(X - X.mean(axis=0))
        self.pls_ = PLSRegression(max(1, min(self.components, rank)), scale=False)
        self.pls_.fit(X, np.eye(y.max() + 1)[y])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return self.pls_.predict(X)
