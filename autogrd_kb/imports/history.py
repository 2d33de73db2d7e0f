"""Which of a file's results are here already, and which correct one that is.

A file's versions form a series. A file belongs to a series if it mostly agrees with it, or if the
same person sends it under the same name. Within a series, a score that has taken another's place
corrects it. A score that stands beside the other, or comes from another file, is a repeat.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any

from django.db.models import F

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.algorithms import Algorithms, scope_of
from autogrd_kb.evaluations.models import Evaluation, Source
from autogrd_kb.evaluations.rows import select
from autogrd_kb.imports.models import Entry
from ranking.results.importers.file import GLOBAL_RUN
from ranking.results.importers.mlflow import EXPERIMENT_PROTOCOL
from ranking.results.importers.openml import TASK_PROTOCOL
from ranking.results.result import Result, canonical_params, parameters_of, untyped_params
from ranking.results.scikit_learn import essential
from ranking.results.standings import protocol_key
from ranking.vocabulary.algorithms import name_key
from ranking.vocabulary.tasks import Task

FILE_PROTOCOL = "file-"
_OF_A_SERIES = re.compile(rf"({FILE_PROTOCOL}[0-9a-f]{{12}}|{EXPERIMENT_PROTOCOL}\d+)?")
_NOT_NAMED = re.compile(rf"({_OF_A_SERIES.pattern}|{TASK_PROTOCOL}\d+|halving)(, on \d+ rows)?")

Stored = Any  # a named tuple of the columns that `_load` asks for


class Changed(StrEnum):
    """What to make of a score that differs from the one that was imported before."""

    CORRECTIONS = "corrections"
    REPEATS = "repeats"


@dataclass(frozen=True)
class History:
    repeated: Mapping[int, Stored]  # by a result's position
    corrected: Mapping[int, Stored]
    series: str | None
    protocol: str | None  # of the series' results that named none
    strangers: int  # new results that repeat another file's runs, with other scores


def look_back(
    user: User | None,
    name: str,
    results: Sequence[Result],
    datasets: Mapping[int, Dataset],
    changed: Changed | None,
) -> History:
    """`results` have their datasets' ids, and those datasets are locked."""
    stored = _load(results, datasets)
    runs = _runs(user, results, datasets) if stored else []
    sent = {
        (run, _outcome(result)) for own, result in zip(runs, results, strict=False) for run in own
    }
    named = {run for run, _ in sent}
    by_series: dict[str, list[Stored]] = defaultdict(list)
    same, other = Counter[str](), Counter[str]()
    for row in stored:
        series = row.series or row.protocol  # the first release kept no record of its imports
        by_series[series].append(row)
        if (_run_of(row), _outcome(row)) in sent:
            same[series] += 1
        elif _run_of(row) in named and not row.retracted_at:
            other[series] += 1

    def is_same_file(series: str) -> bool:
        rows, overlap = by_series[series], same[series] + other[series]
        agrees = same[series] >= other[series] and 2 * overlap >= min(len(rows), len(results))
        is_namesake = any((row.file, row.submitter_id) == (name, user and user.pk) for row in rows)
        return agrees or is_namesake or changed is not None

    own = [series for series, _ in (same + same + other).most_common() if is_same_file(series)]
    in_series = {row.pk for series in own for row in by_series[series]}
    # A run's id, and a named protocol, mean the same in every file.
    known = [r for r in stored if r.pk in in_series or _is_global(r.run) or _named(r.protocol)]
    # A file may take back its own correction. An older copy of it, under another name, may not.
    undoable = {row.supersedes_id for row in stored if row.file == name and not row.retracted_at}
    repeated = _pair(
        {place: [(run, _outcome(results[place])) for run in own] for place, own in enumerate(runs)},
        (((_run_of(row), _outcome(row)), row) for row in known if row.pk not in undoable),
    )
    taken = {row.pk for row in repeated.values()}
    correctable = set() if changed == Changed.REPEATS else in_series
    corrected = _pair(
        {place: own for place, own in enumerate(runs) if place not in repeated},
        (
            (_run_of(row), row)
            for row in stored
            if not (row.retracted_at or row.pk in taken)
            and (row.pk in correctable or _is_global(row.run))
        ),
    )
    protocols = (row.protocol for series in own for row in by_series[series])
    return History(
        repeated,
        corrected,
        series=next(iter(own), None),
        protocol=next((text for text in protocols if _OF_A_SERIES.fullmatch(text)), None),
        strangers=sum(
            count
            for series, count in other.items()
            if series not in own and _named(by_series[series][0].protocol)
        ),
    )


def _load(results: Sequence[Result], datasets: Collection[int]) -> list[Stored]:
    """Those that count come first, so that they are matched first."""
    rows = Evaluation.objects.annotate(
        run=F("entry__run"),
        series=F("entry__record__series"),
        file=F("entry__record__name"),
        algorithm_key=F("algorithm__key"),
        metric_name=F("metric__name"),
    ).values_list(
        *("pk", "dataset_id", "algorithm_key", "metric_name", "protocol", "params", "value"),
        *("status", "run", "series", "file", "submitter_id", "supersedes_id", "retracted_at"),
        named=True,
    )
    # Of a long study, only the trials that are being sent are loaded.
    ids = {result.key for result in results if _is_global(result.key)}
    entries = Entry.objects.filter(dataset__in=list(datasets)).values_list("pk", flat=True)
    wanted = [*entries.exclude(run__startswith=GLOBAL_RUN), *select(entries, "run", ids)]
    unrecorded = rows.filter(source=Source.IMPORTED, dataset__in=list(datasets), run=None)
    found = [*unrecorded.order_by(), *select(rows, "pk", wanted)]
    return sorted(found, key=lambda row: (bool(row.retracted_at), row.pk))


def _runs(
    user: User | None, results: Sequence[Result], datasets: Mapping[int, Dataset]
) -> list[list[Hashable]]:
    """For each result, what its run may be stored as: with its id or seed, or without."""
    algorithms = cache(lambda task: Algorithms(Task(task), user))

    @cache
    def key_of(name: str, pk: int) -> str:
        dataset = datasets[pk]
        found = dataset.task and algorithms(dataset.task).find(name, scope_of(dataset))
        return found.key if found else name_key(name)

    return [
        [
            _run(r.dataset, key_of(r.algorithm, r.dataset), r.metric, r.protocol, r.params, label)
            for label in dict.fromkeys((r.key, ""))
        ]
        for r in results
    ]


def _run_of(row: Stored) -> Hashable:
    place = row.dataset_id, row.algorithm_key, row.metric_name
    # The first release kept some incidental parameters.
    params = (
        canonical_params(essential(parameters_of(row.params))) if row.run is None else row.params
    )
    return _run(*place, row.protocol, params, row.run or "")


def _run(
    dataset: int | str, algorithm: str, metric: str, protocol: str, params: str, label: str
) -> Hashable:
    params = "" if _is_global(label) else untyped_params(params)
    return dataset, algorithm, metric, _named(protocol), params, label


def _outcome(run: Result | Stored) -> str:
    """To the digits that survive a spreadsheet."""
    return str(run.status) if run.value is None else f"{run.value + 0.0:.12g}"


def _is_global(label: str | None) -> bool:
    return bool(label and label.startswith(GLOBAL_RUN))


@lru_cache(maxsize=4096)
def _named(protocol: str) -> str:
    """Its key, or nothing if it is one that an import gave."""
    return "" if _NOT_NAMED.fullmatch(protocol) else protocol_key(protocol)


def _pair(
    wanted: Mapping[int, Sequence[Hashable]], offered: Iterable[tuple[Hashable, Stored]]
) -> dict[int, Stored]:
    """Each row goes to one result at most, so equal rows remain as many repeats as there are."""
    free: dict[Hashable, list[Stored]] = defaultdict(list)
    for key, row in reversed(list(offered)):
        free[key].append(row)
    pairs = {}
    for place, keys in wanted.items():
        if rows := next(filter(None, map(free.get, keys)), None):
            pairs[place] = rows.pop()
    return pairs
