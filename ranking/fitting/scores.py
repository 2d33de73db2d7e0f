"""A score from out-of-fold predictions, and the interval in which new rows should fall."""

from collections.abc import Callable
from dataclasses import replace
from math import exp
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ranking.fitting.mixture import HeldOut
from ranking.fitting.objective import Objective
from ranking.results.noise import CONFIDENCE, margin
from ranking.runner.cross_fit import FoldData

_FEWEST_FOLDS = 3  # whose spread says something
_RESAMPLES, _RESAMPLED_ROWS = 60, 20_000
_MEANS_OF_ROWS = ("accuracy", "log_loss", "brier")  # any fold gives these, even with one class


class Estimate(NamedTuple):
    score: float | None = None
    low: float | None = None
    high: float | None = None
    folds: tuple[float, ...] = ()  # their scores, unless some fold cannot give one


def estimate(
    held: HeldOut,
    output: np.ndarray,
    decided: np.ndarray | None,
    objective: Objective,
    forecast: bool = True,
) -> Estimate:
    """The mean over the folds. If some fold cannot give the metric, it is of all rows at once.

    In a `forecast` from forward folds, each counts twice as much as the one before: the latest are
    nearest to the next period, and have learned from nearly as many rows as the model.
    """
    held, output = held.as_amounts(objective.bounded(output))
    objective = replace(objective, least=None)

    def score(rows: np.ndarray) -> float:
        weights = None if held.weights is None else held.weights[rows]
        chosen = None if decided is None else decided[rows]
        return objective.score(held.truth[rows], output[rows], weights, chosen)

    folds = [held.fold == fold for fold in np.unique(held.fold)]
    scores = spread = tuple(map(score, folds))
    lacks_a_class = output.shape[1:] == (2,) and not all(np.ptp(held.truth[f]) for f in folds)
    metric, count, is_forecast = objective.metric, len(folds), forecast and held.is_forward
    recency = (2.0 if is_forecast else 1.0) ** np.arange(count)
    value = float(np.average(scores, weights=recency))
    if not np.isfinite(value) or (lacks_a_class and metric.name not in _MEANS_OF_ROWS):
        if not np.isfinite(value := score(np.arange(len(output)))):
            return Estimate()
        # The jackknife's pseudo-values stand in for the folds' scores.
        scores, spread = (), tuple(count * value - (count - 1) * score(~f) for f in folds)
    half = (count >= _FEWEST_FOLDS and margin(spread)) or 0.0
    if is_forecast and half > 0:
        # The next period is one more draw, and not the mean of many. A loss varies by a factor.
        is_loss = metric.minimum == 0 and metric.maximum is None and min(scores, default=0) > 0
        deviation = np.sqrt(np.cov(np.log(spread) if is_loss else spread, aweights=recency))
        half = float(
            NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * deviation * np.sqrt(1 + 1 / count)
        )
        if is_loss:
            return Estimate(value, value / exp(half), value * exp(half), scores)
    if not half > 0:
        half = _resampled_margin(score, len(output), value)
    if value == metric.maximum:  # a few rows without a mistake are no certainty: the rule of three
        half = max(half, 3 / len(output))
    least = -np.inf if metric.minimum is None else metric.minimum
    most = np.inf if metric.maximum is None else metric.maximum
    return Estimate(value, float(max(value - half, least)), float(min(value + half, most)), scores)


def baseline(data: FoldData, objective: Objective) -> float | None:
    """The score of the best constant guess, made anew from each fold's training rows."""
    held, target, weights = HeldOut.of(data, {}), data.table.target, data.weights
    guesses = [
        objective.constant(
            target[r], None if weights is None else weights[r], len(data.table.classes)
        )
        for r, _ in data.splitter.folds
    ]
    outputs, decided = (np.array(each)[held.fold] for each in zip(*guesses, strict=True))
    return estimate(held, outputs, decided, objective).score


def _resampled_margin(score: Callable[[np.ndarray], float], rows: int, value: float) -> float:
    random, size = np.random.default_rng(0), min(rows, _RESAMPLED_ROWS)
    resampled = np.array([score(random.integers(rows, size=size)) for _ in range(_RESAMPLES)])
    errors = np.abs(resampled[np.isfinite(resampled)] - value)
    return float(np.quantile(errors, CONFIDENCE) * np.sqrt(size / rows)) if len(errors) else 0.0
