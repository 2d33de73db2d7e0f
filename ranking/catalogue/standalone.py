"""The few parts of the catalogue that scikit-learn lacks.

Their source is pasted into code snippets, so they are short and use nothing of this package.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cross_decomposition import PLSRegression


def tidy(
    frame: Any,
    numbers: Sequence[str] = (),
    levels: Sequence[str] = (),
    dates: Sequence[str] = (),
    decimal: str = ".",
    day_first: bool = False,
) -> pd.DataFrame:
    """Keep the named columns (or all): levels as text, numbers and dates as finite floats."""
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else pd.DataFrame(frame)
    frame = frame.rename(columns=lambda name: str(name).strip())
    if not (numbers or levels or dates):
        numbers = list(frame.select_dtypes("number"))
        dates = list(frame.select_dtypes(["datetime", "datetimetz"]))
        levels = list(frame.columns.difference([*numbers, *dates]))
    kept = frame[list(numbers)]
    for name in kept.select_dtypes(exclude=["number", "bool"]):
        digits = kept[name].astype(str).str.replace(f"[^0-9eE{decimal}+-]", "", regex=True)
        number = digits.str.replace(decimal, ".").str.extract(r"([+-]?\d*\.?\d+(?:[eE][+-]?\d+)?)")
        kept[name] = number[0].astype(float)
    values = kept.to_numpy(float, na_value=np.nan)
    values = np.where(np.isinf(values), np.nan, values.clip(-1e30, 1e30))
    made = {name: frame[name].astype(str).fillna("missing") for name in levels}
    for name in dates:
        time = pd.to_datetime(
            frame[name], errors="coerce", format="mixed", dayfirst=day_first, utc=True
        )
        made[f"{name} days"] = (time - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
        made |= {
            f"{name} {part}": getattr(time.dt, part) for part in ("month", "day_of_week", "hour")
        }
    kept = pd.DataFrame(values, frame.index, list(numbers))
    return pd.concat([kept, pd.DataFrame(made, frame.index)], axis=1)


class AnyLabels(ClassifierMixin, BaseEstimator):
    """Lets XGBoost, which wants the classes 0, 1, 2…, take any labels."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator).fit(X, codes)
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

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, first, codes = np.unique(y, return_index=True, return_inverse=True)
        self.estimator_ = clone(self.estimator).fit(X, codes)
        if hasattr(self.estimator_, "oob_decision_function_"):
            logits, truth = np.log(self.estimator_.oob_decision_function_ + 0.005), codes
        else:
            fold = np.random.default_rng(0).permutation(len(codes)) % 3
            fold[first] = -1  # every fit sees every class
            held = [fold == k for k in range(3 if len(codes) < 1000 else 1) if k in fold]
            fits = [clone(self.estimator).fit(X[~rows], codes[~rows]) for rows in held]
            logits = np.vstack([self._logits(m, X[r]) for m, r in zip(fits, held, strict=True)])
            truth = np.concatenate([codes[rows] for rows in held])
        # One imagined mistake keeps a perfect held-out score from meaning certainty.
        wanted = np.eye(len(self.classes_))[truth] + 0.5 / logits.size
        best = minimize_scalar(
            lambda t: -np.sum(wanted * log_softmax(np.exp(t) * logits, axis=1)), bounds=(-7, 4)
        )
        self.sharpness_ = np.exp(best.x)
        return self

    def _logits(self, model: Any, X: Any) -> np.ndarray:
        if not hasattr(model, "decision_function"):
            return np.log(model.predict_proba(X) + 0.005)
        scores = model.decision_function(X)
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
