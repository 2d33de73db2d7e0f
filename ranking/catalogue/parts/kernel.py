"""Ridge regression with a Laplace kernel, on columns that are scaled by how much they matter.

The scaling is a cheap stand-in for that of recursive feature machines (Radhakrishnan and others,
Science 2024). With more rows than `centres`, the kernel is Nyström's approximation.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.linear_model import LogisticRegression

from ranking.catalogue.parts.features import inner_folds
from ranking.catalogue.parts.screening import screen, screened_rows

_RIDGES = (0.003, 0.02, 0.1, 0.5, 2.5)
_MOST_COLUMNS = 60
_RANKS = np.linspace(0, 1, 21)
_WIDTH = 3.0  # of the kernel, where a typical row lies at 1 from the mean
_BATCH = 2000


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(_BATCH, len(rows), _BATCH))


def _heights(knots: np.ndarray) -> np.ndarray:
    """Half the rank and half the value, which tames outliers and still keeps distances."""
    places = np.unique(knots, return_inverse=True)[1]
    ranks = (np.bincount(places, _RANKS) / np.bincount(places))[places]
    low, high = knots[[1, -2]] if knots[1] < knots[-2] else knots[[0, -1]]
    return (ranks + ((knots - low) / (high - low or 1)).clip(-0.5, 1.5)) / 2


class LaplaceRidge(BaseEstimator):
    def __init__(self, centres: int = 1000, random_state: int = 0) -> None:
        self.centres, self.random_state = centres, random_state

    def _fit(self, X: Any, outputs: np.ndarray, strata: np.ndarray, weights: Any) -> Any:
        """Returns the rows that chose the penalty, and what the other rows predicted for them."""
        index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))
        X, every = np.asarray(X, np.float32), np.arange(len(X))
        self._learn_scaling(X, outputs)
        points, random = (
            self._points(X).astype(np.float32),
            np.random.default_rng(self.random_state),
        )
        self.centres_ = random.permutation(np.unique(points, axis=0))[: self.centres]
        roots = np.ones(len(X)) if weights is None else np.sqrt(weights / np.mean(weights))
        self.mean_ = np.average(outputs, axis=0, weights=roots**2)
        targets = (outputs - self.mean_) * roots[:, None]
        identity = np.eye(len(self.centres_), dtype=np.float32)
        lower = linalg.cholesky(self._kernel(self.centres_.astype(float)) + 2e-3 * identity, True)
        lower = lower.astype(np.float32)

        def moments(rows: np.ndarray) -> tuple[Any, Any]:
            gram, moment = 0 * identity, np.zeros((len(identity), outputs.shape[1]))
            for batch in filter(len, _batches(rows)):
                mapped = linalg.solve_triangular(lower, self._kernel(points[batch]).T, lower=True)
                mapped *= roots[batch].astype(np.float32)
                gram += mapped @ mapped.T
                moment += mapped @ targets[batch].astype(np.float32)
            return gram, moment.astype(np.float32)

        def solved(gram: Any, moment: Any, ridge: float) -> np.ndarray:
            ridged = gram + np.float32(ridge + 1e-6 * gram.trace()) * identity  # above its rounding
            mapped = linalg.cho_solve(linalg.cho_factor(ridged), moment)
            return linalg.solve_triangular(lower, mapped, lower=True, trans="T")

        held = (inner_folds(index, strata, 4) or [(every, every)])[-1][1]
        gram, moment = moments(np.setdiff1d(every, held))
        tried = np.hstack([solved(gram, moment, ridge) for ridge in _RIDGES])
        predicted = self._weighed(points[held], tried).reshape(len(held), len(_RIDGES), -1)
        errors = predicted * roots[held, None, None] - targets[held, None]
        best, more = np.sum(errors**2, axis=(0, 2)).argmin(), moments(held)
        self.weights_ = solved(gram + more[0], moment + more[1], _RIDGES[best])
        return held, predicted[:, best] + self.mean_

    def _output(self, X: Any) -> np.ndarray:
        """In double precision, so that a row's prediction does not depend on the rows beside it."""
        return self._weighed(self._points(np.asarray(X, np.float32)), self.weights_) + self.mean_

    def _learn_scaling(self, X: np.ndarray, outputs: np.ndarray) -> None:
        X, outputs = X[screened_rows(len(X))], outputs[screened_rows(len(X))]
        gains = screen(X, outputs)[0]
        self.columns_ = np.argsort(-gains, kind="stable")[:_MOST_COLUMNS]
        known = pd.DataFrame(X[:, self.columns_], dtype=float)
        self.knots_ = known.quantile(_RANKS).fillna(0).to_numpy().T.copy()
        self.heights_ = np.array(list(map(_heights, self.knots_)))
        evened, importance = pd.DataFrame(self._evened(X)), gains[self.columns_] ** 0.35
        self.origins_ = evened.mean().fillna(0).to_numpy()
        spreads = evened.std().fillna(0).to_numpy().clip(0.1)
        self.units_ = importance / np.linalg.norm(importance) / spreads / _WIDTH

    def _evened(self, X: np.ndarray) -> np.ndarray:
        return np.array(list(map(np.interp, X[:, self.columns_].T, self.knots_, self.heights_))).T

    def _points(self, X: np.ndarray) -> np.ndarray:
        return np.nan_to_num((self._evened(X) - self.origins_) * self.units_)

    def _kernel(self, points: np.ndarray) -> np.ndarray:
        centres = self.centres_.astype(points.dtype)
        squares = points @ (-2 * centres.T)
        squares += np.sum(points**2, axis=1)[:, None]
        squares += np.sum(centres**2, axis=1) + 1e-4  # blunts the peak, which magnifies rounding
        distances = np.sqrt(np.abs(squares, out=squares), out=squares)
        return np.exp(np.negative(distances, out=distances), out=distances)

    def _weighed(self, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.vstack([self._kernel(batch) @ weights for batch in _batches(points)])


class LaplaceRegressor(RegressorMixin, LaplaceRidge):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = np.asarray(y, float)
        self.origin_, self.unit_ = y.mean(), y.std() or 1.0
        self._fit(X, ((y - self.origin_) / self.unit_)[:, None], y, sample_weight)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.origin_ + self.unit_ * self._output(X)[:, 0]


class LaplaceClassifier(ClassifierMixin, LaplaceRidge):
    """A logistic regression on held-out scores turns them into probabilities."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        indicators = np.eye(len(self.classes_))
        held, scores = self._fit(X, indicators[codes], codes, sample_weight)
        weights = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight, float)
        # One faint, perfect row for each class, since the held rows may lack a rare one.
        self.calibration_ = LogisticRegression(C=30, max_iter=300).fit(
            np.vstack([scores, indicators]),
            np.append(codes[held], np.arange(len(indicators))),
            np.append(weights[held] / weights.mean(), np.full(len(indicators), 0.1)),
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.calibration_.predict_proba(self._output(X))

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
