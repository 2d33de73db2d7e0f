"""Stand-ins for fitted models, which predict the same from an array with less overhead."""

from collections.abc import Callable
from copy import copy
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import ensemble, linear_model
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from ranking.catalogue.parts.early_stopping import EarlyStopping
from ranking.catalogue.parts.kernel import LaplaceRidge
from ranking.catalogue.parts.labels import Calibrated
from ranking.fitting.few_rows.transformers import array_function

_FOREST_CLASSIFIERS = (ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier)
_FOREST_REGRESSORS = (ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor)


def for_arrays(model: Any, took_frames: bool = False) -> Any:
    """A model that `took_frames`, and that we do not know, is still handed a frame."""
    if isinstance(model, EarlyStopping | LaplaceRidge):
        return model
    if type(model) is Pipeline and not hasattr(model[-1], "feature_names_in_"):
        if prepare := array_function(model[:-1]):
            return _after(prepare, for_arrays(model[-1]))
    elif type(model) in _FOREST_REGRESSORS:
        return SimpleNamespace(predict=_mean_of_trees(model))
    elif type(model) in _FOREST_CLASSIFIERS:
        return SimpleNamespace(predict_proba=_mean_of_trees(model), classes_=model.classes_)
    elif type(model) in (linear_model.Ridge, linear_model.RidgeCV):
        return SimpleNamespace(predict=lambda X: X @ model.coef_.T + model.intercept_)
    elif type(model) is linear_model.LogisticRegression and _is_multinomial(model):
        return SimpleNamespace(predict_proba=partial(_logistic, model), classes_=model.classes_)
    elif type(model) is TransformedTargetRegressor and _standardises(model.transformer_):
        inner, scaler = for_arrays(model.regressor_, took_frames), model.transformer_
        return SimpleNamespace(predict=lambda X: _unscaled(inner.predict(X), scaler))
    elif type(model) is Calibrated and type(model.estimator_) in _FOREST_CLASSIFIERS:
        model = copy(model)
        model.estimator_ = for_arrays(model.estimator_)
    return _after(pd.DataFrame, model) if took_frames else model


def _after(prepare: Callable[[Any], Any], model: Any) -> Any:
    def method(name: str) -> Callable[[Any], Any]:
        return lambda X: getattr(model, name)(prepare(X))

    names = ("predict", "predict_proba", "decision_function")
    methods = {name: method(name) for name in names if hasattr(model, name)}
    return SimpleNamespace(**methods, classes_=getattr(model, "classes_", None))


def _standardises(step: Any) -> bool:
    return type(step) is StandardScaler and step.with_mean and step.with_std


def _unscaled(values: np.ndarray, scaler: StandardScaler) -> np.ndarray:
    return values * scaler.scale_.astype(values.dtype) + scaler.mean_.astype(values.dtype)


def _is_multinomial(model: Any) -> bool:
    """Before version 1.8, scikit-learn could also fit each class against the rest."""
    return (
        model.solver != "liblinear" and getattr(model, "multi_class", "deprecated") == "deprecated"
    )


def _logistic(model: Any, X: np.ndarray) -> np.ndarray:
    scores = X @ model.coef_.T + model.intercept_
    if scores.shape[1] > 1:
        return softmax(scores, axis=1)
    return np.hstack([1 - expit(scores), expit(scores)])


def _mean_of_trees(forest: Any) -> Callable[[Any], np.ndarray]:
    """The forest itself would hand each tree to joblib, which checks it again."""
    trees = [each.tree_ for each in forest.estimators_]

    def mean(X: Any) -> np.ndarray:
        rows = np.ascontiguousarray(X, np.float32)
        return np.mean([tree.predict(rows) for tree in trees], axis=0)

    return mean
