"""The imported runs that a file's rows may be, in a form that rows can be compared with."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.algorithms import AlgorithmIndex, scope_of
from autogrd_kb.evaluations.models import Evaluation, Event, EventKind
from autogrd_kb.evaluations.rows import select
from autogrd_kb.imports.protocols import named_key
from ranking.results.importers.cells import with_decimal_commas
from ranking.results.importers.file import GLOBAL_RUN, run_labels
from ranking.results.result import Result, canonical_params, parameters_of, untyped_params
from ranking.results.scikit_learn import essential
from ranking.vocabulary.algorithms import name_key
from ranking.vocabulary.tasks import Task

_OF_EVENT = ("evaluation_id", "label", "record__series", "record__name", "record__submitter_id")
_OF_VERSION = (
    *("id", "first_version", "dataset_id", "algorithm__key", "metric__name", "protocol", "params"),
    *("value", "status", "submitter__username", "retracted_at"),
)


class RunDescription(NamedTuple):
    """What a row, or a stored version, says about which run it is."""

    subject: tuple[int | str, str, str]  # the dataset, the algorithm's key and the metric
    protocol: str  # from `named_key`
    params: str  # from `_comparable`
    label: str  # the run's id or seed, if the file has one

    @property
    def is_global(self) -> bool:
        """Its id means the same in every file."""
        return self.label.startswith(GLOBAL_RUN)

    @property
    def identity(self) -> "RunDescription":
        return self._replace(params="") if self.is_global else self


class Version(NamedTuple):
    description: RunDescription
    score: str  # from `score_of`
    row: Any  # a named tuple of the columns in `_OF_VERSION`


@dataclass(eq=False)
class StoredRun:
    series: str  # shared by the versions of the file that it came from
    files: set[tuple[str, int | None]] = field(default_factory=set)  # by name and importer
    versions: list[Version] = field(default_factory=list)  # oldest first

    @property
    def counted(self) -> Version | None:
        return next((each for each in self.versions if each.row.retracted_at is None), None)

    @property
    def current(self) -> Version:
        return self.counted or self.versions[-1]

    def version(self, pk: int) -> Version:
        return next(each for each in self.versions if each.row.id == pk)


def score_of(run: Any) -> str:
    """Of a result or a stored row, to the digits that survive a spreadsheet."""
    return str(run.status) if run.value is None else f"{run.value + 0.0:.12g}"


def load_runs(results: Sequence[Result], datasets: Collection[int]) -> list[StoredRun]:
    """Those that count come first, so that they are matched first."""
    added = Event.objects.filter(kind=EventKind.ADDED, dataset__in=list(datasets))
    rows = added.values_list(*_OF_EVENT, named=True)
    # Of a long study, only the trials that are being sent are loaded.
    ids = {each for r in results if r.key.startswith(GLOBAL_RUN) for each in run_labels(r.key)}
    found = [*rows.exclude(label__startswith=GLOBAL_RUN), *select(rows, "label", ids)]
    events = defaultdict(list)
    for event in found:
        events[event.evaluation_id].append(event)

    stored = Evaluation.objects.values_list(*_OF_VERSION, named=True)
    versions = {row.id: row for row in select(stored, "pk", events)}
    firsts = {row.first_version or row.id for row in versions.values()}
    versions |= {row.id: row for row in select(stored, "pk", firsts - versions.keys())}
    versions |= {row.id: row for row in select(stored, "first_version", firsts)}

    runs: dict[int, StoredRun] = {}
    for pk, row in sorted(versions.items()):
        own, first = events.get(pk, []), row.first_version or pk
        # Release 1.0 kept no record of its imports, and kept some incidental parameters.
        unrecorded = bool(own) and own[0].record__series is None
        params = (
            canonical_params(essential(parameters_of(row.params))) if unrecorded else row.params
        )
        if (run := runs.get(first)) is None:
            run = runs[first] = StoredRun((own and own[0].record__series) or row.protocol)
        earlier = run.versions[-1].description.label if run.versions else ""
        description = RunDescription(
            (row.dataset_id, row.algorithm__key, row.metric__name),
            named_key(row.protocol),
            _comparable(params),
            own[0].label if own else earlier,
        )
        run.versions.append(Version(description, score_of(row), row))
        run.files.update((event.record__name, event.record__submitter_id) for event in own)
    return sorted(runs.values(), key=lambda run: run.counted is None)


def describe(
    user: User | None,
    results: Sequence[Result],
    datasets: Mapping[int, Dataset],
    runs: Sequence[StoredRun],
) -> list[RunDescription]:
    """`results` have their datasets' ids. Of a run's several labels, a stored one is used."""
    algorithms = cache(lambda task: AlgorithmIndex(Task(task), user))
    stored = {version.description.label for run in runs for version in run.versions}

    @cache
    def key_of(name: str, pk: int) -> str:
        dataset = datasets[pk]
        found = dataset.task and algorithms(dataset.task).find(name, scope_of(dataset))
        return found.key if found else name_key(name)

    def label_of(key: str) -> str:
        labels = run_labels(key)
        return next((label for label in labels if label in stored), labels[0])

    return [
        RunDescription(
            (r.dataset, key_of(r.algorithm, r.dataset), r.metric),
            named_key(r.protocol),
            _comparable(r.params),
            label_of(r.key),
        )
        for r in results
    ]


def _comparable(params: str) -> str:
    """Equal for 1 and 1.0, which spreadsheets confuse, and for 0.3 and "0,3", which 1.1 stored."""
    if re.search(r'"-?\d+,\d', params):
        params = canonical_params(with_decimal_commas(parameters_of(params)))
    return untyped_params(params)
