"""Boosters that stop on rows that they are handed, and take any labels and any unit."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from ranking.catalogue.parts.features import inner_folds
from ranking.catalogue.parts.rescaling import safe_scale


class EarlyStopping(BaseEstimator):
    """`fit` takes `held`, the (X, y, weights) to stop on, and `should_stop`, asked each round.

    Without `held`, it sets aside a `validation_fraction` of its rows, or else runs every round.
    It leaves `curve_`, the held loss after each round, and `rounds_`, how many of them predict.
    """

    # Or "balanced" for classes. For a quantity: "tweedie" for amounts and counts, "squared_log",
    # "pinball" at the quantile `loss_parameter`, or the Tweedie "deviance" of that power.
    loss = "plain"
    loss_parameter: float | None = None
    validation_fraction: float | None = None

    def _split(self, X: Any, y: Any, weights: Any, held: Any) -> tuple[Any, Any]:
        """The rows to learn from, and those to stop on. A group is on one side only."""
        y, weights = np.asarray(y), None if weights is None else np.asarray(weights, float)
        if held is not None or not self.validation_fraction or len(y) < 4:
            return (X, y, weights), held
        has_groups = isinstance(X, pd.DataFrame) and X.index.name == "group"
        strata = y if y.dtype.kind == "f" else pd.factorize(y)[0]
        # On few rows, up to a fifth: a handful would stop it by chance.
        count = min(round(1 / self.validation_fraction), max(5, len(y) // 100))
        stopping = inner_folds(X.index if has_groups else pd.RangeIndex(len(y)), strata, count)[0][
            1
        ]
        learning = ~np.isin(np.arange(len(y)), stopping)
        if hasattr(self, "classes_"):  # a class of one row must be learned
            learning |= ~np.isin(y, y[learning])
        X = np.asarray(X)
        train, held = (
            (X[rows], y[rows], None if weights is None else weights[rows])
            for rows in (learning, ~learning)
        )
        return train, held

    def _boost(self, train: Any, held: Any, should_stop: Any, classes: int) -> Self:
        raise NotImplementedError

    def _output(self, X: Any) -> Any:
        raise NotImplementedError


class EarlyStoppingClassifier(ClassifierMixin, EarlyStopping):
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, held: Any = None, should_stop: Any = None
    ) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        self.tilt_ = counts ** -float(self.loss == "balanced")
        self.floor_ = 0.01 / len(y) / len(counts)  # no class is impossible

        def coded(X: Any, y: Any, weights: Any) -> tuple[Any, ...]:
            known = np.isin(y, self.classes_)
            codes = np.searchsorted(self.classes_, np.asarray(y)[known])
            return np.asarray(X)[known], codes, weights if weights is None else weights[known]

        train, held = self._split(X, y, sample_weight, held)
        return self._boost(coded(*train), held and coded(*held), should_stop, len(counts))

    def predict_proba(self, X: Any) -> np.ndarray:
        output = self._output(X)
        output = output if output.ndim == 2 else np.column_stack([1 - output, output])
        output = (output[:, : len(self.classes_)] + self.floor_) * self.tilt_
        return output / output.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class EarlyStoppingRegressor(RegressorMixin, EarlyStopping):
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, held: Any = None, should_stop: Any = None
    ) -> Self:
        values, is_positive = self._linked(y), self.loss in ("tweedie", "deviance")
        # Boosters hold the target in float32, and a Tweedie loss needs one that is not negative.
        self.origin_ = min(values.min(), 0) if is_positive else values.mean()
        if self.loss == "tweedie":
            self.origin_ = safe_scale(values)[0] or self.origin_
        self.unit_ = values.std() or 1.0

        def scaled(X: Any, y: Any, weights: Any) -> tuple[Any, ...]:
            return X, (self._linked(y) - self.origin_) / self.unit_, weights

        train, held = self._split(X, np.asarray(y, float), sample_weight, held)
        return self._boost(scaled(*train), held and scaled(*held), should_stop, 0)

    def predict(self, X: Any) -> np.ndarray:
        values = self.origin_ + self.unit_ * self._output(X)
        return np.expm1(values) if self.loss == "squared_log" else values

    def _linked(self, y: Any) -> np.ndarray:
        return np.log1p(y, dtype=float) if self.loss == "squared_log" else np.asarray(y, float)
