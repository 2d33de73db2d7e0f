"""The smooth loss that members train on and are weighed by, for the metric that was asked.

A count of hits, or a rank, is too noisy to choose by.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ranking.vocabulary.metrics import Metric, metric_for
from ranking.vocabulary.tasks import Task


@dataclass(frozen=True)
class Loss:
    name: Literal["log_loss", "squared", "squared_log", "pinball", "deviance"]
    parameter: float | None = None  # the quantile, or the Tweedie power

    @classmethod
    def of_function(
        cls, name: str, settings: dict[str, float], score: Callable[..., float]
    ) -> Self:
        """For a regression metric: by scikit-learn's name for it, or else by how it behaves."""
        powers = {"poisson": 1.0, "gamma": 2.0, "tweedie": float(settings.get("power", 0))}
        if (power := next((p for word, p in powers.items() if word in name), 0)) >= 1:
            return cls("deviance", power)
        if "squared_log" in name:
            return cls("squared_log")
        if "absolute" in name:
            return cls("pinball", 0.5)
        # A loss that is linear in each row's error is least at a quantile.
        truth, every = np.linspace(10, 20, 8), np.ones(8)
        errors = (-every, every, -2 * every, -(np.arange(8) % 2))
        under, over, double, half = (score(truth, truth + e) - score(truth, truth) for e in errors)
        if under * over > 0 and np.allclose(
            [double, half], [2 * under, under / 2], rtol=1e-6, atol=0
        ):
            return cls("pinball", round(under / (under + over), 6))
        return cls("squared")

    def of_rows(self, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """For classes, `predicted` is the probability of the true one."""
        p = self.parameter or 0.0
        match self.name:
            case "log_loss":
                return -np.log(predicted)
            case "squared":
                return (predicted - truth) ** 2
            case "squared_log":
                return (np.log1p(predicted) - np.log1p(truth)) ** 2
            case "pinball":  # doubled, which makes it the absolute error at the median
                return 2 * np.maximum(p * (truth - predicted), (1 - p) * (predicted - truth))
        if p == 1:
            return 2 * (
                truth * np.log(np.where(truth > 0, truth, 1) / predicted) - truth + predicted
            )
        if p == 2:
            return 2 * (np.log(predicted / truth) + truth / predicted - 1)
        exact = truth ** (2 - p) / ((1 - p) * (2 - p))
        return 2 * (exact - truth * predicted ** (1 - p) / (1 - p) + predicted ** (2 - p) / (2 - p))

    def on_advice_scale(self, mean: float) -> float:
        return max(mean, 0.0) ** (1 if self.name in ("log_loss", "pinball") else 0.5)

    def least_prediction(self, truth: np.ndarray) -> float | None:
        """The bound that keeps predictions within the metric's domain, if it has one."""
        if self.name == "squared_log":
            return min(float(truth.min()), 0.0)
        if self.name == "deviance" and (truth > 0).any():
            return float(min(truth.mean() / 100, truth[truth > 0].min() / 2))
        return None

    def best_constant(self, truth: np.ndarray, weights: np.ndarray | None) -> float:
        if self.name == "pinball":
            return weighted_quantile(truth, self.parameter or 0.5, weights)
        if self.name == "squared_log":
            return float(np.expm1(np.average(np.log1p(truth), weights=weights)))
        return float(np.average(truth, weights=weights))


def weighted_quantile(values: np.ndarray, quantile: float, weights: np.ndarray | None) -> float:
    return float(np.quantile(values, quantile, method="inverted_cdf", weights=weights))


def advised_by(metric: Metric) -> Metric:
    """The built-in metric whose advice a fit for this one plans from."""
    if metric.task == Task.CLASSIFICATION:
        return metric_for(Task.CLASSIFICATION, "log_loss")
    is_linear = any(word in metric.name for word in ("mae", "mape", "absolute", "pinball"))
    return metric_for(Task.REGRESSION, "mae" if is_linear else "rmse")
