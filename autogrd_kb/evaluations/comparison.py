"""Whether one algorithm is really better than another on a dataset."""

from dataclasses import dataclass

from autogrd_kb.datasets.errors import DatasetNotReady
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.algorithms import algorithm_named
from autogrd_kb.evaluations.boards import (
    Leaderboard,
    RankedStanding,
    boards_of,
    protocol_among,
    scored_metric,
)
from autogrd_kb.evaluations.models import Algorithm, Metric
from ranking.results import comparison
from ranking.results.standings import Boards
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed


@dataclass(frozen=True)
class AlgorithmComparison:
    metric: Metric
    protocol: str
    a: RankedStanding
    b: RankedStanding
    test: comparison.PairedTest


def compare(
    dataset: Dataset, a: str, b: str, metric: str | None = None, protocol: str | None = None
) -> AlgorithmComparison:
    """Their best trials, under a protocol that they share: one with folds, if there is one."""
    if not dataset.task:
        raise DatasetNotReady(dataset)
    first, second = _entrant(dataset, a), _entrant(dataset, b)
    if first == second:
        raise InputError(f"{a!r} and {b!r} are both {first.name}. Name two algorithms.")
    rival = dataset.standings.filter(algorithm=second).values("metric")
    both = dataset.standings.filter(algorithm=first, metric__in=rival)
    chosen = scored_metric(dataset.task, metric, both)
    boards = boards_of(dataset.pk, chosen)
    names = first.name, second.name
    met = {
        name: pair
        for name in ([protocol_among(boards, protocol)] if protocol else boards)
        if len(pair := [s for s in boards[name] if s.algorithm in names]) == 2
    }
    if not met:
        places = (f"{name} under {_protocols_of(name, boards)}" for name in names)
        raise InputError(
            f"Scores are compared only under one protocol, and in {chosen.name} there is "
            f"{' and '.join(places)}. Verify both, or send both under one protocol."
        )

    def merit(name: str) -> tuple[bool, bool, int]:
        x, y = met[name]
        return None not in (x.value, y.value), len(x.folds) == len(y.folds) > 1, len(boards[name])

    best = max(met, key=merit)
    lines = {
        line.standing.algorithm: line
        for line in Leaderboard(dataset, chosen, best, list(boards[best])).lines
    }
    x, y = lines[first.name], lines[second.name]
    return AlgorithmComparison(
        chosen, best, x, y, comparison.compare(x.standing, y.standing, chosen.definition)
    )


def _entrant(dataset: Dataset, name: str) -> Algorithm:
    algorithm = algorithm_named(dataset, name)
    if algorithm is None or not dataset.standings.filter(algorithm=algorithm).exists():
        known = dataset.standings.values_list("algorithm__name", flat=True).distinct()
        others = f"These have: {listed(sorted(known))}." if known else "Nothing has, so far."
        raise InputError(f"{name!r} has no result on {dataset.name}. {others}")
    return algorithm


def _protocols_of(algorithm: str, boards: Boards) -> str:
    own = [name for name in boards if any(s.algorithm == algorithm for s in boards[name])]
    return listed(own) if own else "none"
