"""LightGBM with early stopping."""

from typing import Any, Self

import lightgbm
import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge

from ranking.catalogue.parts.early_stopping import (
    EarlyStopping,
    EarlyStoppingClassifier,
    EarlyStoppingRegressor,
)
from ranking.catalogue.parts.rescaling import log_scale


def _with_empty_row(X: Any, y: Any, weights: Any) -> tuple[Any, ...]:
    """Gives each column a last bin for gaps, since a random cut never parts the last two bins.

    Without it, a column of 1 and 2 is never used. The row weighs nothing.
    """
    X, weights = np.asarray(X), np.ones(len(y)) if weights is None else weights
    gaps = np.full((1, X.shape[1]), np.nan, np.result_type(X, np.float32))
    return np.vstack([X, gaps]), np.append(y, y[0]), np.append(weights, 0)


def _linear_start(classes: int, X: Any, y: Any, weights: Any) -> np.ndarray:
    """The intercept, and the slopes on the last columns, of a linear model of the raw score."""
    width = min(classes, 10) if classes > 2 else 1
    scores = np.nan_to_num(np.asarray(X)[:, -width:].astype(float))
    weights = np.ones(len(y)) if weights is None else weights / np.mean(weights)
    if not classes:
        line = Ridge(1e-3).fit(scores, y, weights)
        return np.append(line.intercept_, line.coef_)
    every = np.arange(max(classes, 2))  # a faint row for each, in case that one is missing
    curve = LogisticRegression(C=100, max_iter=300).fit(
        np.vstack([scores, np.zeros((len(every), scores.shape[1]))]),
        np.append(y, every),
        np.append(weights, np.full(len(every), 0.01)),
    )
    start = np.vstack([curve.intercept_, curve.coef_.T])
    return start if classes > 2 else start[:, 0]


class Boosting(EarlyStopping):
    """The settings have LightGBM's names. `patience` is how many rounds may pass without a gain.

    `monotone` pairs the places of columns with 1 for rising, or -1 for falling. With `from_scores`,
    the last columns are another model's scores, and the trees start from a linear fit to those.
    """

    monotone = None
    from_scores = False

    def __init__(
        self,
        rounds: int = 1500,
        patience: int = 40,
        learning_rate: float = 0.05,
        num_leaves: int = 31,
        min_child_samples: int = 10,
        subsample: float = 0.8,
        colsample_bytree: float = 0.8,
        colsample_bynode: float = 0.6,
        reg_lambda: float = 3.0,
        extra_trees: bool = False,
        loss: str = "plain",
        n_jobs: int = 1,
        random_state: int = 0,
        validation_fraction: float | None = None,
        loss_parameter: float | None = None,
        monotone: Any = None,
        from_scores: bool = False,
    ) -> None:
        self.monotone, self.from_scores = monotone, from_scores
        self.validation_fraction, self.loss_parameter = validation_fraction, loss_parameter
        self.rounds, self.patience, self.learning_rate = rounds, patience, learning_rate
        self.num_leaves, self.min_child_samples = num_leaves, min_child_samples
        self.subsample = subsample
        self.colsample_bytree, self.colsample_bynode = colsample_bytree, colsample_bynode
        self.reg_lambda, self.extra_trees, self.loss = reg_lambda, extra_trees, loss
        self.n_jobs, self.random_state = n_jobs, random_state

    def _boost(self, train: Any, held: Any, should_stop: Any, classes: int) -> Self:
        ours = (
            "rounds",
            "patience",
            "loss",
            "loss_parameter",
            "monotone",
            "validation_fraction",
            "from_scores",
        )
        settings = {name: value for name, value in self.get_params().items() if name not in ours}
        if classes > 2:
            settings |= {"objective": "multiclass", "num_class": classes}
        elif classes:
            settings |= {"objective": "binary"}
        elif self.loss == "tweedie" and np.any(train[1]):
            settings |= {"objective": "tweedie", "tweedie_variance_power": 1.2, "metric": "l2"}
        elif self.loss == "pinball":
            settings |= {"objective": "quantile", "alpha": self.loss_parameter}
        elif self.loss == "deviance" and np.any(train[1]):
            power = min(self.loss_parameter or 1, 2)
            name = {1.0: "poisson", 2.0: "gamma"}.get(power, "tweedie")
            settings |= {"objective": name, "tweedie_variance_power": min(power, 1.99)}
        settings |= {
            "min_child_samples": min(self.min_child_samples, 1 + len(train[1]) // 20),
            "subsample_freq": int(len(train[1]) > 20),
            "max_bin": 127 if len(train[1]) < 3000 else 255,
            **{"deterministic": True, "force_col_wise": True, "verbose": -1},
        }
        gradient = None
        if self.monotone:
            signs = dict(self.monotone)
            settings["monotone_constraints"] = [signs.get(n, 0) for n in range(train[0].shape[1])]
            if self.loss == "pinball":  # LightGBM's own would set the leaves past the constraints
                settings |= {"objective": "none", "metric": "quantile"}
                gradient = self._pinball_gradient

        def data(X: Any, y: Any, weights: Any, **more: Any) -> Any:
            weights = None if weights is None else weights / np.mean(weights)
            more["init_score"] = self._start(X) if self.from_scores else None
            return lightgbm.Dataset(np.asarray(X), y, weight=weights, params=settings, **more)

        if self.from_scores:
            self.start_ = _linear_start(classes, *train)
        if self.extra_trees:
            train = _with_empty_row(*train)
        booster = lightgbm.Booster(settings, learned := data(*train))
        if watched := held is not None and len(held[1]):
            booster.add_valid(data(*held, reference=learned), "held")
        curve: list[float] = []
        best = waited = 0
        while len(curve) < self.rounds and waited < self.patience:
            waited += 1
            if (
                not booster.update(fobj=gradient) or not curve
            ):  # else it found no split, and added no tree
                curve.append(booster.eval_valid()[0][2] if watched else -len(curve))
                if len(curve) == 1 or curve[-1] < curve[best] - 2e-5 * abs(curve[0]):
                    best, waited = len(curve) - 1, 0
            if should_stop and should_stop():
                break
        self.booster_ = lightgbm.Booster(model_str=booster.model_to_string())  # without the data
        self.curve_, self.rounds_ = np.array(curve if watched else []), best + 1
        return self

    def _pinball_gradient(self, scores: np.ndarray, data: Any) -> tuple[np.ndarray, np.ndarray]:
        errors, weights = data.get_label() - scores, data.get_weight()
        weights = np.ones(len(errors)) if weights is None else weights
        # Steps are in proportion to the typical error, so they shrink as the fit gets close.
        step = 3 * np.average(np.abs(errors), weights=weights)
        return weights * step * ((errors < 0) - self.loss_parameter), weights

    def _output(self, X: Any) -> Any:
        how: dict[str, Any] = {"raw_score": self.from_scores, "num_threads": self.n_jobs}
        output: Any = self.booster_.predict(np.asarray(X), 0, self.rounds_, **how)
        if not self.from_scores:
            return output
        output = output + self._start(X)
        if not hasattr(self, "classes_"):
            return output
        return softmax(output, axis=1) if output.ndim == 2 else expit(output)

    def _start(self, X: Any) -> np.ndarray:
        scores = np.nan_to_num(np.asarray(X)[:, 1 - len(self.start_) :])
        return self.start_[0] + scores @ self.start_[1:]


class BoostedClassifier(Boosting, EarlyStoppingClassifier):
    pass


class BoostedRegressor(Boosting, EarlyStoppingRegressor):
    pass


class LogBoostedRegressor(BoostedRegressor):
    """Learns the logarithm of a skewed target, and is scaled back to its mean by least squares."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, held: Any = None, should_stop: Any = None
    ) -> Self:
        y = np.asarray(y, float)
        self.least_, self.typical_ = log_scale(y)
        super().fit(X, y, sample_weight, held, should_stop)
        self.scale_ = 1.0
        above = self.predict(X) - self.least_
        weighed = above * (1 if sample_weight is None else np.asarray(sample_weight, float))
        self.scale_ = weighed @ (y - self.least_) / (weighed @ above) if np.any(weighed) else 1.0
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.least_ + self.scale_ * self.typical_ * np.expm1(super().predict(X))

    def _linked(self, y: Any) -> np.ndarray:
        return np.log1p(np.maximum(np.asarray(y, float) - self.least_, 0) / self.typical_)
