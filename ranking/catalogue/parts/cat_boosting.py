"""CatBoost with early stopping."""

from types import SimpleNamespace
from typing import Any, Self

import catboost
import numpy as np

from ranking.catalogue.parts.early_stopping import (
    EarlyStopping,
    EarlyStoppingClassifier,
    EarlyStoppingRegressor,
)


class CatBoosting(EarlyStopping):
    def __init__(
        self,
        rounds: int = 1000,
        patience: int = 40,
        learning_rate: float = 0.08,
        depth: int = 6,
        n_jobs: int = 1,
        random_state: int = 0,
        validation_fraction: float | None = None,
    ) -> None:
        self.validation_fraction = validation_fraction
        self.rounds, self.patience, self.learning_rate = rounds, patience, learning_rate
        self.depth, self.n_jobs, self.random_state = depth, n_jobs, random_state

    def _boost(self, train: Any, held: Any, should_stop: Any, classes: int) -> Self:
        loss = "MultiClass" if classes > 2 else "CrossEntropy" if classes else "RMSE"
        settings = {"loss_function": loss, "iterations": self.rounds, "depth": self.depth}
        settings |= {"learning_rate": self.learning_rate, "border_count": 127}
        settings |= {"thread_count": self.n_jobs, "random_seed": self.random_state}
        settings |= {"allow_writing_files": False, "allow_const_label": True, "verbose": False}

        def pool(X: Any, y: Any, weights: Any) -> Any:
            return catboost.Pool(np.asarray(X), y, weight=weights, thread_count=self.n_jobs)

        more: dict[str, Any] = {}
        if watched := held is not None and len(held[1]):
            more = {"eval_set": pool(*held), "early_stopping_rounds": self.patience}
        if should_stop:
            more["callbacks"] = [SimpleNamespace(after_iteration=lambda _: not should_stop())]
        self.booster_ = catboost.CatBoost(settings).fit(pool(*train), use_best_model=False, **more)
        self.curve_ = np.array(self.booster_.evals_result_["validation"][loss] if watched else [])
        self.rounds_ = int(self.curve_.argmin()) + 1 if watched else self.booster_.tree_count_
        self.kind_ = "Probability" if classes else "RawFormulaVal"
        return self

    def _output(self, X: Any) -> Any:
        rounds = min(self.rounds_, self.booster_.tree_count_)
        return self.booster_.predict(np.asarray(X), self.kind_, 0, rounds, self.n_jobs)


class CatBoostedClassifier(CatBoosting, EarlyStoppingClassifier):
    pass


class CatBoostedRegressor(CatBoosting, EarlyStoppingRegressor):
    pass
