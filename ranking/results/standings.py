"""What is best on a dataset: within one metric and protocol, and as a share of the best."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from statistics import median
from typing import Any

import numpy as np

from ranking.results.noise import luck, margin
from ranking.results.result import Result, Status, parameters_of, trial_params
from ranking.vocabulary.algorithms import name_key
from ranking.vocabulary.metrics import Metric

# A loss below this share of the constant predictor's counts as solved. Without a floor, 0.001
# against 0.002 would be a regret of 50%, and the solved tables would decide every average.
FLOOR = 0.01
_SQUARED = ("mse", "r2")
_UNNAMED = "unnamed, by "
LEADING = 100  # a standing depends on this many of the best trials, and on the number of the rest


@dataclass(frozen=True, slots=True)
class Standing:
    """An algorithm's best trial on one dataset, in one metric and under one protocol."""

    algorithm: str
    value: float | None
    status: Status
    repeats: int  # runs with the parameters that gave this value
    trials: int  # different parameters tried
    params: str = ""
    folds: tuple[float, ...] = ()
    low: float | None = None
    high: float | None = None
    adjusted: float | None = None  # the value without the luck of many trials: it decides ranks
    evaluation: int | None = None  # the id of the run that stands for the trial
    fit_seconds: float | None = None
    rows: int | None = None

    @property
    def tuned(self) -> bool:
        return self.trials > 1

    @property
    def parameters(self) -> dict[str, Any]:
        return parameters_of(self.params)

    @property
    def luck(self) -> float:
        """In the metric's own direction: negative for a loss."""
        return 0.0 if self.value is None or self.adjusted is None else self.value - self.adjusted


Boards = Mapping[str, Sequence[Standing]]  # by protocol, each with the best first


def protocol_label(protocol: str, submitter: str | None) -> str:
    """Results with no protocol are compared only with their submitter's other such results."""
    return protocol or f"{_UNNAMED}{submitter or 'a command'}"


@lru_cache(maxsize=4096)
def protocol_key(label: str) -> str:
    """The form in which protocols are compared: "5-Fold" and "5 fold" are one."""
    return label if label.startswith(_UNNAMED) else name_key(label)


def leaderboard(results: Iterable[Result], metric: Metric) -> dict[str, list[Standing]]:
    """One dataset's algorithms under each protocol, which is spelled as it first was."""
    spellings: dict[str, str] = {}
    runs: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        if result.metric == metric.name:
            protocol = spellings.setdefault(protocol_key(result.protocol), result.protocol)
            runs[protocol][result.algorithm].append(result)
    return {
        protocol: ranked((standing(own, metric) for own in by_algorithm.values()), metric)
        for protocol, by_algorithm in runs.items()
    }


def ranked(standings: Iterable[Standing], metric: Metric) -> list[Standing]:
    """The best first, and those that failed last."""
    sign = -1 if metric.higher_is_better else 1
    return sorted(
        standings, key=lambda s: (s.value is None, sign * ((s.value or 0) - s.luck), s.algorithm)
    )


def main_protocol(boards: Boards) -> str | None:
    """The protocol under which most algorithms have a score."""

    def scored(protocol: str) -> int:
        return sum(standing.value is not None for standing in boards[protocol])

    return min(boards, key=lambda protocol: (-scored(protocol), protocol), default=None)


def champion(boards: Boards) -> tuple[str, Standing] | None:
    """The best on a dataset, with the protocol under which it is."""
    protocol = main_protocol(boards)
    if protocol is None or not boards[protocol] or boards[protocol][0].value is None:
        return None
    return protocol, boards[protocol][0]


def standing(runs: Sequence[Result], metric: Metric, trials: int | None = None) -> Standing:
    """Of one algorithm's runs, oldest first. Repeats enter as their median.

    Given the number of `trials`, the runs of the `LEADING` ones are enough.
    """
    by_params: dict[str, list[tuple[float, Result]]] = defaultdict(list)
    for run in runs:
        if run.value is not None:
            by_params[trial_params(run.params)].append((run.value, run))
    if not by_params:
        last = runs[-1]
        return Standing(last.algorithm, None, last.status, len(runs), 1, evaluation=last.id)
    sign = 1 if metric.higher_is_better else -1
    leading = nlargest(LEADING, map(_trial, by_params.values()), key=lambda t: sign * t[0])
    (value, run), trials = leading[0], trials or len(by_params)
    flattery = luck([sign * t[0] for t in leading], [t[1].folds for t in leading], trials)
    low, high = interval(value, run.folds, metric)
    return Standing(
        run.algorithm,
        value,
        Status.OK,
        repeats=len(by_params[trial_params(run.params)]),
        trials=trials,
        params=run.params,
        folds=run.folds,
        low=low,
        high=high,
        adjusted=value - sign * flattery,
        evaluation=run.id,
        fit_seconds=run.fit_seconds,
        rows=run.rows,
    )


def interval(
    value: float | None, folds: Sequence[float], metric: Metric
) -> tuple[float, float] | tuple[None, None]:
    """Within the metric's range. Without folds there is none."""
    if value is None or (half := margin(folds)) is None:
        return None, None
    return (
        max(value - half, -math.inf if metric.minimum is None else metric.minimum),
        min(value + half, math.inf if metric.maximum is None else metric.maximum),
    )


def _trial(repeats: list[tuple[float, Result]]) -> tuple[float, Result]:
    """The median, and the run that stands for it: with folds, nearest to it, and newest."""
    if len(repeats) == 1:
        return repeats[0]
    middle = median(value for value, _ in repeats)
    return middle, min(reversed(repeats), key=lambda r: (not r[1].folds, abs(r[0] - middle)))[1]


def regrets(values: np.ndarray, metric: Metric, constant: float | None = None) -> np.ndarray:
    """1 − RMV for each of one comparison's values: 0 for the best, up to 1. NaN stays NaN.

    RMV is a score's share of the best score, or the best loss's share of a loss. A score with only
    an upper bound, such as R², enters as its distance from that bound. `constant` is the constant
    predictor's value, if it is known.
    """
    if np.isnan(values).all():
        return values
    values = values.clip(-1e300, 1e300)
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if lowest == highest:
        return values - lowest
    natural_zero = 0 if lowest >= 0 else 2 * lowest - highest
    origin = natural_zero if metric.minimum is None else metric.minimum
    if not metric.higher_is_better:
        losses, scale = values - origin, None if constant is None else constant - origin
    elif metric.minimum is None and metric.maximum is not None:
        losses, scale = metric.maximum - values, 1.0
    else:
        return 1 - (values - origin) / (highest - origin)
    worst = np.nanmax(losses)
    share = FLOOR**2 if metric.name in _SQUARED else FLOOR
    # Results on a rescaled target must not all sink below the floor.
    floored = np.maximum(losses, min(share * (scale or worst), worst / 2))
    return 1 - np.nanmin(floored) / floored
