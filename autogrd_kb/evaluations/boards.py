"""Leaderboards, read from the stored standings."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import F, Max, QuerySet

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, Origin
from autogrd_kb.evaluations.models import Algorithm, Evaluation, Metric, StoredStanding
from autogrd_kb.evaluations.models.results import board_of
from autogrd_kb.evaluations.names import metric_named
from autogrd_kb.evaluations.rows import select
from ranking.profiles.vocabulary import CONSTANT_PROBE
from ranking.results.comparison import ties
from ranking.results.result import Status
from ranking.results.standings import (
    Boards,
    Standing,
    interval,
    main_protocol,
    protocol_label,
    ranked,
    regrets,
)
from ranking.vocabulary import metrics
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

PROTOCOLS_OFFERED = 200
_OWN = ("dataset", "metric", "board", "evaluation", "value", "adjusted", "repeats", "trials")
_OF_RUN = ("protocol", "status", "fit_seconds", "rows")
_BULKY = ("params", "folds")
_STATUSES = {status.value: status for status in Status}


@dataclass(frozen=True)
class RankedStanding:
    standing: Standing
    evaluation: Evaluation  # the run that stands for the algorithm's best trial
    place: int | None  # equal scores share one, and a failed run has none
    tied: bool  # with the best, by a test of their folds
    regret: float | None

    @property
    def algorithm(self) -> Algorithm:
        return self.evaluation.algorithm

    @property
    def low(self) -> float | None:
        return self.standing.low

    @property
    def high(self) -> float | None:
        return self.standing.high

    @property
    def flagged(self) -> bool:
        return bool(self.evaluation.flag)


@dataclass(frozen=True)
class Leaderboard:
    dataset: Dataset
    metric: Metric
    protocol: str
    standings: list[Standing]  # best first

    @cached_property
    def tied(self) -> frozenset[str]:
        return ties(self.standings, self.metric.definition)

    @cached_property
    def lines(self) -> list[RankedStanding]:
        runs = Evaluation.objects.select_related("algorithm__family", "metric", "submitter")
        by_id = {run.pk: run for run in select(runs, "pk", [s.evaluation for s in self.standings])}
        scores = [standing.adjusted for standing in self.standings]
        profile = self.dataset.profile.value if self.dataset.is_ready else None
        constant = profile.probe_score(CONSTANT_PROBE, self.metric.name) if profile else None
        short = regrets(np.array(scores, float), self.metric.definition, constant).tolist()
        return [
            RankedStanding(
                standing,
                by_id[standing.evaluation],
                None if score is None else scores.index(score) + 1,
                standing.algorithm in self.tied,
                None if score is None else regret,
            )
            for standing, score, regret in zip(self.standings, scores, short, strict=True)
            if standing.evaluation in by_id  # its dataset may have been deleted meanwhile
        ]


def read_boards(
    standings: QuerySet[StoredStanding], *, whole: bool = True
) -> dict[tuple[int, Metric], Boards]:
    """By dataset and metric. Unless `whole`, they lack their parameters, folds and intervals."""
    known = Metric.objects.in_bulk()
    definitions = {pk: metric.definition for pk, metric in known.items()}
    boards: dict[tuple[int, int, int], list[Standing]] = defaultdict(list)
    labels: dict[tuple[int, int, int], tuple[int, str]] = {}
    of_run = {name: F(f"evaluation__{name}") for name in (*_OF_RUN, *(_BULKY if whole else ()))}
    names = {"name": F("algorithm__name"), "sender": F("evaluation__submitter__username")}
    for row in standings.values(*_OWN, **names, **of_run):
        place, run = (row["dataset"], row["metric"], row["board"]), row["evaluation"]
        # Of a protocol's spellings, the oldest names its board.
        if place not in labels or run < labels[place][0]:
            labels[place] = run, protocol_label(row["protocol"], row["sender"])
        boards[place].append(_standing(row, definitions[row["metric"]]))
    tables: dict[tuple[int, Metric], dict[str, list[Standing]]] = defaultdict(dict)
    for place, (_, label) in sorted(labels.items(), key=lambda item: item[1]):
        dataset, metric, _ = place
        tables[dataset, known[metric]][label] = ranked(boards[place], definitions[metric])
    return dict(tables)


def _standing(row: dict[str, Any], metric: metrics.Metric) -> Standing:
    value, folds = row["value"], tuple(row.get("folds", ()))
    low, high = interval(value, folds, metric) if folds else (None, None)
    return Standing(
        row["name"],
        value,
        _STATUSES[row["status"]],
        repeats=row["repeats"],
        trials=row["trials"],
        params="" if value is None else row.get("params", ""),
        folds=folds,
        low=low,
        high=high,
        adjusted=row["adjusted"],
        evaluation=row["evaluation"],
        fit_seconds=row["fit_seconds"],
        rows=row["rows"],
    )


def boards_of(dataset: int, metric: Metric) -> Boards:
    own = StoredStanding.objects.filter(dataset=dataset, metric=metric)
    return read_boards(own).get((dataset, metric), {})


def leaderboards(dataset: Dataset, metric: Metric | None = None) -> list[Leaderboard]:
    """One for each metric and protocol that has results. A metric's main board is its first."""
    own = dataset.standings.filter(metric=metric) if metric else dataset.standings.all()
    found = []
    for (_, each), boards in sorted(read_boards(own).items(), key=lambda item: item[0][1].pk):
        main = main_protocol(boards)
        protocols = sorted(boards, key=lambda protocol: protocol != main)
        found += [Leaderboard(dataset, each, name, list(boards[name])) for name in protocols]
    return found


def leaderboard_protocol(dataset: Dataset, metric: str) -> str | None:
    """That of the board whose leader is the champion."""
    tables = read_boards(dataset.standings.filter(metric__name=metric), whole=False)
    return main_protocol(next(iter(tables.values()), {}))


def scored_metric(task: str, name: str | None, standings: QuerySet[StoredStanding]) -> Metric:
    """The named metric. With no name, the task's default, unless only others have a score."""
    if not name:
        scored = Metric.objects.filter(pk__in=standings.exclude(value=None).values("metric"))
        names = list(scored.values_list("name", flat=True))
        name = None if metrics.DEFAULT_METRICS[Task(task)] in names else next(iter(names), None)
    return metric_named(task, name)


def protocol_among(boards: Boards, wanted: str) -> str:
    """The board's own spelling of it."""
    for protocol in boards:
        if board_of(protocol) == board_of(wanted.strip()):
            return protocol
    known = f"Use one of: {', '.join(list(boards)[:20])}." if boards else "There are none at all."
    raise InputError(f"This metric has no result here under the protocol {wanted!r}. {known}")


def protocols_to_offer(user: User | None, dataset: Dataset | None = None) -> list[str]:
    """Those that people have named, the newest first: on a dataset, or wherever `user` can see."""
    visible = Dataset.objects.visible_to(user).exclude(origin=Origin.STARTER)
    standings = dataset.standings if dataset else StoredStanding.objects.filter(dataset__in=visible)
    newest = standings.values("board").annotate(run=Max("evaluation")).values("run")
    named = Evaluation.objects.filter(pk__in=newest).exclude(protocol="")
    return list(named.values_list("protocol", flat=True)[:PROTOCOLS_OFFERED])
