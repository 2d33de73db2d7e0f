"""scikit-learn's fitted transformers as functions of an array, from their public attributes.

Each keeps the array's dtype, and rounds where scikit-learn does.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

ArrayFunction = Callable[[np.ndarray], np.ndarray]


def array_function(step: Any) -> ArrayFunction | None:
    """None for a transformer, or for settings, that the catalogue does not use."""
    make = _MAKERS.get(type(step))
    return make(step) if make else None


def _functions(steps: Iterable[tuple[str, Any]]) -> list[ArrayFunction]:
    """For all of the steps, or none."""
    found = [array_function(step) for _, step in steps]
    return list(filter(None, found)) if all(found) else []


def _pipeline(step: Pipeline) -> ArrayFunction | None:
    if not (functions := _functions(step.steps)):
        return None
    return lambda X: reduce(lambda values, function: function(values), functions, X)


def _union(step: FeatureUnion) -> ArrayFunction | None:
    if step.transformer_weights or not (functions := _functions(step.transformer_list)):
        return None
    return lambda X: np.hstack([function(X) for function in functions])


def _identity(step: Any) -> ArrayFunction | None:
    return np.asarray if step.func is None else None


def _imputer(step: SimpleImputer) -> ArrayFunction | None:
    settings = (step.strategy, str(step.missing_values), step.keep_empty_features)
    if settings != ("median", "nan", True) or not step.add_indicator:
        return None

    def filled(X: np.ndarray) -> np.ndarray:
        gaps = np.isnan(X)
        values = np.where(gaps, step.statistics_.astype(X.dtype), X)
        return np.hstack([values, gaps[:, step.indicator_.features_]])

    return filled


def _standard_scaler(step: Any) -> ArrayFunction | None:
    if not (step.with_mean and step.with_std):
        return None
    return lambda X: (X - step.mean_.astype(X.dtype)) / step.scale_.astype(X.dtype)


def _min_max_scaler(step: Any) -> ArrayFunction:
    def scaled(X: np.ndarray) -> np.ndarray:
        X = ((X * step.scale_).astype(X.dtype) + step.min_).astype(X.dtype)
        return X.clip(*step.feature_range) if step.clip else X

    return scaled


def _quantiles(step: Any) -> ArrayFunction | None:
    if step.output_distribution != "uniform":
        return None
    quantiles, shares = step.quantiles_, step.references_
    # Among equal quantiles a value ranks in the middle: the mean of a rising and a falling pass.
    rising, falling, shares_falling = quantiles.T.copy(), -quantiles[::-1].T.copy(), -shares[::-1]

    def ranked(X: np.ndarray) -> np.ndarray:
        up = [np.interp(x, own, shares) for x, own in zip(X.T, rising, strict=True)]
        down = [np.interp(x, own, shares_falling) for x, own in zip(-X.T, falling, strict=True)]
        ranks = (0.5 * np.subtract(up, down)).T.astype(X.dtype)
        ranks[quantiles[-1] == X] = 1
        ranks[quantiles[0] == X] = 0
        return ranks

    return ranked


def _splines(step: Any) -> ArrayFunction | None:
    if step.extrapolation != "constant" or step.sparse_output or not step.degree:
        return None
    # Columns of ranks mostly have the same knots, and so are evaluated together.
    by_knots: dict[bytes, tuple[Any, list[int]]] = {}
    for column, spline in enumerate(step.bsplines_):
        by_knots.setdefault(spline.t.tobytes(), (spline, []))[1].append(column)
    count = step.bsplines_[0].c.shape[1]

    def expanded(X: np.ndarray) -> np.ndarray:
        bases = np.empty((*X.shape, count), X.dtype)
        for spline, columns in by_knots.values():
            ends = spline.t[step.degree], spline.t[-step.degree - 1]
            bases[:, columns] = spline(X[:, columns].astype(float).clip(*ends))
        return bases[..., : count - (not step.include_bias)].reshape(len(X), -1)

    return expanded


_MAKERS: dict[type, Callable[[Any], ArrayFunction | None]] = {
    Pipeline: _pipeline,
    FeatureUnion: _union,
    SimpleImputer: _imputer,
    preprocessing.FunctionTransformer: _identity,
    preprocessing.StandardScaler: _standard_scaler,
    preprocessing.MinMaxScaler: _min_max_scaler,
    preprocessing.QuantileTransformer: _quantiles,
    preprocessing.SplineTransformer: _splines,
}
