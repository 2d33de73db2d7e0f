"""Scores of out-of-fold predictions: a model's, its leaderboard's, and a knowledge base's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ranking.fitting.mixture import HeldOut
from ranking.fitting.objective import Objective
from ranking.fitting.report import MEMBER_TAG, LeaderboardRow
from ranking.fitting.search import Search
from ranking.fitting.trial import RUNNING
from ranking.results.noise import CONFIDENCE, margin
from ranking.results.result import Result
from ranking.runner.run import Run

Estimate = tuple[float | None, float | None, float | None]  # a score, and its low and high bounds

_FEWEST_FOLDS = 3  # whose spread says something
_RESAMPLES = 60


def estimate(
    held: HeldOut, output: np.ndarray, decided: np.ndarray | None, objective: Objective
) -> Estimate:
    """The mean score of the folds, with its interval: from their spread, or else from the rows'."""

    def score(rows: np.ndarray) -> float:
        weights = None if held.weights is None else held.weights[rows]
        chosen = None if decided is None else decided[rows]
        return objective.score(held.truth[rows], output[rows], weights, chosen)

    folds = [np.flatnonzero(held.fold == fold) for fold in np.unique(held.fold)]
    if not (scores := list(filter(np.isfinite, map(score, folds)))):
        return None, None, None
    mean, metric = float(np.mean(scores)), objective.metric
    if len(scores) >= _FEWEST_FOLDS:
        half = margin(scores) or 0.0
    else:
        random, count = np.random.default_rng(0), len(output)
        resampled = [
            score(random.integers(count, size=min(count, 5000))) for _ in range(_RESAMPLES)
        ]
        spread = np.nanquantile(np.abs(np.subtract(resampled, mean)), CONFIDENCE)
        half = float(np.nan_to_num(spread)) * min(1, 5000 / count) ** 0.5
    least = -np.inf if metric.minimum is None else metric.minimum
    most = np.inf if metric.maximum is None else metric.maximum
    return mean, max(mean - half, least), min(mean + half, most)


def leaderboard(search: Search, shares: Mapping[str, float]) -> tuple[LeaderboardRow, ...]:
    objective, held, rows = search.objective, search.held_out(), []
    for trial in (each for each in search.trials if each.status != RUNNING):
        output = held.outputs.get(trial.name)
        found = (None, None, None) if output is None else estimate(held, output, None, objective)
        facts = (round(trial.seconds, 3), shares.get(trial.name, 0.0), str(trial.status))
        rows.append(LeaderboardRow(trial.name, *found, *facts, trial.note))
    return tuple(sorted(rows, key=lambda r: (r.score is None, -objective.sign * (r.score or 0))))


def results(search: Search, shares: Mapping[str, float]) -> Iterator[Result]:
    """What `verify` would give for each finished trial. Their dataset is unnamed.

    A weighted score answers another question than the dataset's other results, so there are none.
    """
    data, objective = search.data, search.objective
    for trial in search.finished.values() if data.weights is None else ():
        if (found := trial.out_of_fold) is None or trial.is_cut or trial.is_flattered(data):
            continue
        made = Run.of(trial.name, found).results("", search.table.task, data.splitter.protocol)
        if objective.scorer is not None:
            folds = [found.fold == fold for fold in np.unique(found.fold)]
            scores = tuple(objective.score(found.truth[f], found.predictions[f]) for f in folds)
            if np.isfinite(scores).all():
                mean = float(np.mean(scores))
                made.append(
                    replace(made[0], metric=objective.metric.name, value=mean, folds=scores)
                )
        tags = (MEMBER_TAG,) if trial.name in shares else ()
        yield from (replace(each, params=trial.candidate.params, tags=tags) for each in made)
