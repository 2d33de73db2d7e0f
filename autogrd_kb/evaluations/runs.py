"""The runs of one algorithm on one board, read without reading all of a long sweep."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

from autogrd_kb.evaluations.models import Evaluation, EvaluationQuerySet
from autogrd_kb.evaluations.rows import select
from ranking.results.result import Result, Status, parameters_of

_COLUMNS = "id dataset_id metric_id algorithm_id board trial value status params folds flag source"

Run = Any  # a named tuple of these columns of an evaluation, which sorts oldest first


class StandingKey(NamedTuple):
    """An algorithm on a board, which has one standing."""

    dataset_id: int
    metric_id: int
    algorithm_id: int
    board: int

    @classmethod
    def of(cls, record: Any) -> "StandingKey":
        return cls(record.dataset_id, record.metric_id, record.algorithm_id, record.board)

    @property
    def evaluations(self) -> EvaluationQuerySet:
        return Evaluation.objects.filter(**self._asdict()).order_by()


@dataclass(frozen=True)
class ScoredTrial:
    params: dict[str, Any]
    value: float  # the median of its repeats
    repeats: int
    evaluation_id: int  # of the newest


def as_runs(evaluations: EvaluationQuerySet) -> Any:
    return evaluations.order_by().values_list(*_COLUMNS.split(), "retracted_at", named=True)


def as_result(run: Run) -> Result:
    """As much of it as a standing is computed from."""
    status, folds = Status(run.status), tuple(run.folds)
    return Result("", "", "", run.value, status, params=run.params, folds=folds, id=run.id)


def by_trial(runs: Iterable[Run]) -> dict[int | None, list[Run]]:
    """Those that have a score."""
    trials = defaultdict(list)
    for run in runs:
        if run.value is not None:
            trials[run.trial].append(run)
    return trials


def runs_of(evaluations: EvaluationQuerySet, trials: Collection[int | None]) -> list[Run]:
    runs = as_runs(evaluations)
    bare = runs.filter(trial=None) if None in trials else ()
    return [*bare, *select(runs, "trial", set(trials) - {None})]


def leading_runs(entry: StandingKey, higher_is_better: bool, count: int) -> list[Run]:
    """All the runs of at least the best `count` trials, oldest first.

    No trial's median is better than its best run. So the best runs are read, until enough of their
    trials are as good as the last of them.
    """
    live, sign = entry.evaluations.live(), 1 if higher_is_better else -1
    scored = live.filter(trial__isnull=False, value__isnull=False)
    best_first = scored.order_by("-value" if higher_is_better else "value", "pk")
    depth = count + count // 4
    while True:
        best: list[Any] = list(best_first.values_list("trial", "value")[:depth])
        runs = runs_of(live, {None, *(trial for trial, _ in best)})
        medians = (median(run.value for run in same) for same in by_trial(runs).values())
        if len(best) < depth or sum(sign * m >= sign * best[-1][1] for m in medians) >= count:
            return sorted(runs)
        depth *= 4


def trials_of(evaluation: Evaluation, limit: int = 50) -> list[ScoredTrial]:
    """The trials of its algorithm on its board, best first."""
    higher = evaluation.metric.higher_is_better
    trials = [
        ScoredTrial(parameters_of(r[0].params), median(run.value for run in r), len(r), r[-1].id)
        for r in by_trial(leading_runs(StandingKey.of(evaluation), higher, limit)).values()
    ]
    return sorted(trials, key=lambda trial: trial.value, reverse=higher)[:limit]
