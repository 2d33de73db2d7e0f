"""The model that a fit returns. Its source is pasted into the model's code, and files name it."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone

from ranking.runner.dealing import bagging_folds, copy_groups
from ranking.runner.estimators import fitted_copy, output_of


def sharpened(probabilities: np.ndarray, sharpness: float, floor: float) -> np.ndarray:
    """A mean of models is often less sure than it should be, and no class is impossible."""
    powers = probabilities**sharpness
    powers = powers / powers.sum(axis=1, keepdims=True) + floor
    return powers / powers.sum(axis=1, keepdims=True)


def shifted(values: np.ndarray, shift: float, least: float | None) -> np.ndarray:
    """A quantile is moved until it covers its share of rows, and a value stays in its domain."""
    return values + shift if least is None else np.maximum(values + shift, least)


class Member(BaseEstimator):
    """`model` on the columns that `encode` prepares, once without each of `folds`, and averaged.

    The fold None leaves no row out. `rounds` has a booster's number of rounds for each fold.
    """

    def __init__(
        self, weight: float, encode: Any, model: Any, folds: Any = (None,), rounds: Any = None
    ) -> None:
        self.weight, self.encode, self.model = weight, encode, model
        self.folds, self.rounds = folds, rounds


class Blend(BaseEstimator):
    """A weighted mean of members. `parts_` pairs each fitted encoder with (weight, model)s."""

    members: Any
    seed: int
    rows: int | None
    copies = False  # rows that are equal share a fold

    def _fit(self, X: pd.DataFrame, y: np.ndarray, sample_weight: Any) -> Self:
        X = X.set_axis(copy_groups(X)) if self.copies else X
        folds = bagging_folds(X.index, y, self.seed, self.rows)

        def fitted(member: Member, place: int) -> tuple[Any, Any]:
            fold, model, encoder = member.folds[place], member.model, clone(member.encode)
            rows = np.union1d(*folds[0]) if fold is None else folds[fold % len(folds)][0]
            weights = None if sample_weight is None else np.asarray(sample_weight, float)[rows]
            if member.rounds:
                settled = {"rounds": member.rounds[place], "validation_fraction": None}
                model = clone(model).set_params(**settled)
            matrix = encoder.fit_transform(X.iloc[rows], y[rows])
            return encoder, fitted_copy(model, matrix, y[rows], weights)

        return self.assemble([[fitted(m, n) for n in range(len(m.folds))] for m in self.members])

    def assemble(self, fitted: list[list[tuple[Any, Any]]]) -> Self:
        """Take each member's fitted (encoder, model) pairs, one for each of its folds."""
        by_encoder: dict[Any, list[tuple[float, Any]]] = {}
        for member, pairs in zip(self.members, fitted, strict=True):
            for encoder, model in pairs:
                by_encoder.setdefault(encoder, []).append((member.weight / len(pairs), model))
        self.parts_ = list(by_encoder.items())
        return self

    def _mean(self, X: pd.DataFrame, classes: int) -> np.ndarray:
        total: Any = 0.0
        for encoder, models in self.parts_:
            matrix = encoder.transform(X)
            total = total + sum(share * output_of(each, matrix, classes) for share, each in models)
        return total


class BlendedRegressor(RegressorMixin, Blend):
    shift: float = 0.0
    least: float | None = None
    exposure: str | None = None  # a column: the members predict a rate, which it multiplies

    def __init__(
        self,
        members: Any,
        seed: int = 0,
        rows: int | None = None,
        copies: bool = False,
        shift: float = 0.0,
        least: float | None = None,
        exposure: str | None = None,
    ) -> None:
        self.members, self.seed, self.rows, self.copies = members, seed, rows, copies
        self.shift, self.least, self.exposure = shift, least, exposure

    def fit(self, X: pd.DataFrame, y: Any, sample_weight: Any = None) -> Self:
        if self.exposure is None:
            return self._fit(X, np.asarray(y, float), sample_weight)
        X, exposure = X.drop(columns=self.exposure), X[self.exposure].to_numpy()
        weights = exposure * (1 if sample_weight is None else np.asarray(sample_weight, float))
        return self._fit(X, np.asarray(y, float) / exposure, weights)

    def output(self, X: pd.DataFrame) -> np.ndarray:
        if self.exposure is None:
            return shifted(self._mean(X, 0), self.shift, self.least)
        rates = shifted(self._mean(X.drop(columns=self.exposure), 0), self.shift, self.least)
        return rates * X[self.exposure].fillna(1).clip(lower=0).to_numpy()

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.output(X)


class BlendedClassifier(ClassifierMixin, Blend):
    """It predicts the one of `classes` whose probability, times its entry in `scales`, is most."""

    def __init__(
        self,
        members: Any,
        classes: Any,
        sharpness: float = 1.0,
        floor: float = 0.0,
        scales: Any = 1.0,
        seed: int = 0,
        rows: int | None = None,
        copies: bool = False,
    ) -> None:
        self.members, self.classes, self.seed, self.rows = members, classes, seed, rows
        self.copies = copies
        self.sharpness, self.floor, self.scales = sharpness, floor, scales

    def fit(self, X: pd.DataFrame, y: Any, sample_weight: Any = None) -> Self:
        codes = {label: code for code, label in enumerate(self.classes)}
        return self._fit(X, np.array([codes[label] for label in y]), sample_weight)

    @property
    def classes_(self) -> np.ndarray:
        """Sorted, as scikit-learn's metrics expect of the columns of `predict_proba`."""
        return pd.Index(self.classes).to_numpy()[self.sorting()]

    def output(self, X: pd.DataFrame) -> np.ndarray:
        """The probabilities in the order of `classes`."""
        return sharpened(self._mean(X, len(self.classes)), self.sharpness, self.floor)

    def decide(self, output: np.ndarray) -> np.ndarray:
        return pd.Index(self.classes).to_numpy()[(output * self.scales).argmax(axis=1)]

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.output(X)[:, self.sorting()]

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.decide(self.output(X))

    def sorting(self) -> np.ndarray:
        """For each of `classes_`, its place in `classes`."""
        return pd.factorize(pd.Index(self.classes), sort=True)[0].argsort()  # also of mixed types
