"""Keep what is derived from evaluations up to date: standings, flags, and news of a champion.

The work follows the size of the change, not of the history. Callers hold the datasets' locks.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from boltons.iterutils import bucketize
from django.db import transaction
from django.db.models import Q

from autogrd_kb.datasets.models import Dataset, DatasetQuerySet
from autogrd_kb.evaluations.boards import boards_of
from autogrd_kb.evaluations.champions import announce_change
from autogrd_kb.evaluations.flags import Range, too_good, update_flags
from autogrd_kb.evaluations.models import Evaluation, Event, Flag, Metric, Source, StoredStanding
from autogrd_kb.evaluations.models.results import MEASURED
from autogrd_kb.evaluations.rows import EvaluationRow, in_parts, insert, select
from autogrd_kb.evaluations.runs import (
    Run,
    StandingKey,
    as_result,
    as_runs,
    by_trial,
    leading_runs,
    runs_of,
)
from autogrd_kb.evaluations.versions import settle
from ranking.results.standings import LEADING, standing
from ranking.vocabulary import metrics

_COLUMNS = (*StandingKey._fields, "evaluation_id", "value", "adjusted", "repeats", "trials")
_FEW = 100  # with more values than this, a filter costs more than it saves

# By entry and trial, the evaluations that have just begun or ceased to count.
Changes = dict[StandingKey, dict[int | None, set[int]]]


def lock(datasets: DatasetQuerySet) -> dict[int, Dataset]:
    """By id. The fixed order rules out a deadlock."""
    light = datasets.defer("columns", "layout").order_by("pk")
    return {dataset.pk: dataset for dataset in light.select_for_update(no_key=True)}


def follow(ids: Collection[int]) -> None:
    """These evaluations have just begun or ceased to count."""
    tables: dict[tuple[int, int], Changes] = defaultdict(dict)
    located = Evaluation.objects.values_list("pk", "trial", *StandingKey._fields)
    for pk, trial, *place in select(located, "pk", ids):
        entry = StandingKey(*place)
        tables[entry[:2]].setdefault(entry, {}).setdefault(trial, set()).add(pk)
    known = Metric.objects.in_bulk()
    for (dataset, metric), changes in tables.items():
        _update(dataset, known[metric], changes)


def enter_pack(added: Mapping[int, EvaluationRow]) -> None:
    """The starter pack has one run of each algorithm, which on an empty dataset is its standing."""
    stood = StoredStanding.objects.values_list("dataset", flat=True).distinct()
    in_use = set(select(stood, "dataset", {row.dataset_id for row in added.values()}))
    alone = [
        (*row[: len(StandingKey._fields)], pk, row.value, row.value, 1, 1)
        for pk, row in added.items()
        if row.dataset_id not in in_use
    ]
    insert(StoredStanding, _COLUMNS, alone)
    recompute(in_use)


def discard_pack() -> None:
    """Delete the starter pack's results, which are the product's and not the team's record."""
    pack = Evaluation.objects.filter(source=Source.STARTER)
    touched = Dataset.objects.filter(pk__in=pack.values("dataset"))
    StoredStanding.objects.filter(dataset__in=lock(touched)).delete()
    others = Evaluation.objects.filter(dataset__in=touched).exclude(source=Source.STARTER)
    in_use = set(others.values_list("dataset", flat=True))
    Evaluation.objects.filter(supersedes__in=pack).update(supersedes=None)
    Event.objects.filter(evaluation__in=pack).delete()
    pack.delete()
    recompute(in_use)


def recompute(datasets: Collection[int]) -> None:
    """The standings and flags of these datasets, from all their evaluations."""
    known = Metric.objects.in_bulk()
    for dataset in datasets:
        StoredStanding.objects.filter(dataset=dataset).delete()
        live = as_runs(Evaluation.objects.live().filter(dataset=dataset))
        for pk, runs in bucketize(live, "metric_id").items():
            metric = known[pk].definition
            insert(StoredStanding, _COLUMNS, _standing_rows(runs, metric))
            if any(run.source != Source.STARTER or run.flag for run in runs):
                update_flags(runs, metric, too_good(boards_of(dataset, known[pk]), metric))


@transaction.atomic
def rebuild() -> None:
    settle(None, list(Evaluation.objects.exclude(first_version=None).values_list("pk", flat=True)))
    recompute(list(Dataset.objects.values_list("pk", flat=True)))


def _update(dataset: int, metric: Metric, changes: Changes) -> None:
    definition, before = metric.definition, boards_of(dataset, metric)
    touched = _replace_standings(dataset, metric, changes)
    after = boards_of(dataset, metric)
    suspect = too_good(after, definition)
    update_flags(touched, definition, suspect)
    if before and suspect != too_good(before, definition):
        update_flags(_suspects(dataset, metric, suspect), definition, suspect)
    announce_change(dataset, metric, before, after)


def _replace_standings(dataset: int, metric: Metric, changes: Changes) -> list[Run]:
    """Returns the runs whose repeats may have changed."""
    nearby = Q(dataset=dataset, metric=metric)
    nearby &= _among("algorithm_id", changes) & _among("board", changes)
    stored = StoredStanding.objects.filter(nearby).values_list(*_COLUMNS, named=True)
    old = {StandingKey.of(row): row for row in stored}
    sweeps = [entry for entry, row in old.items() if row.trials > LEADING]

    # Entries with few trials are read whole, all in one query.
    short, definition = changes.keys() - sweeps, metric.definition
    others = (~Q(algorithm=entry.algorithm_id, board=entry.board) for entry in sweeps[:_FEW])
    read: Iterable[Run] = (
        as_runs(Evaluation.objects.live().filter(nearby, *others)) if short else ()
    )
    touched = [run for run in read if StandingKey.of(run) in short]
    rows = _standing_rows(touched, definition)
    # Of a long sweep, only the trials that changed and the leading ones are read.
    for entry in changes.keys() & sweeps:
        changed, gained = _changed_trials(entry, changes[entry])
        touched += changed
        if count := old[entry].trials + gained:
            leading = leading_runs(entry, metric.higher_is_better, LEADING)
            rows += _standing_rows(leading, definition, count)
        else:
            rows += _standing_rows(as_runs(entry.evaluations.live()), definition)

    replaced = [old[entry].evaluation_id for entry in changes.keys() & old]
    for part in in_parts(StoredStanding.objects.all(), "pk", replaced):
        part.delete()
    insert(StoredStanding, _COLUMNS, rows)
    return touched


def _changed_trials(
    entry: StandingKey, toggled: Mapping[int | None, set[int]]
) -> tuple[list[Run], int]:
    """Their runs that now count, and by how many the entry's trials have grown."""
    trials = by_trial(runs_of(entry.evaluations, toggled))
    live = [run for same in trials.values() for run in same if run.retracted_at is None]
    counted_before = sum(
        any((run.retracted_at is None) != (run.id in toggled[trial]) for run in same)
        for trial, same in trials.items()
    )
    return live, len(by_trial(live)) - counted_before


def _suspects(dataset: int, metric: Metric, suspect: Range | None) -> Iterator[Run]:
    """The runs that gain or lose a flag because their rivals have changed, with their repeats."""
    flagged, now = Q(flag=Flag.TOO_GOOD), Q(value__range=suspect) & ~Q(source__in=MEASURED)
    runs = Evaluation.objects.live().filter(dataset=dataset, metric=metric)
    trials = defaultdict(set)
    for run in as_runs(runs.filter(flagged ^ now if suspect else flagged)):
        trials[StandingKey.of(run)].add(run.trial)
    for entry, chosen in trials.items():
        yield from runs_of(entry.evaluations.live(), chosen)


def _among(field: str, entries: Collection[StandingKey]) -> Q:
    values = {getattr(entry, field) for entry in entries}
    return Q(**{f"{field}__in": values}) if len(values) <= _FEW else Q()


def _standing_rows(
    runs: Iterable[Run], metric: metrics.Metric, trials: int | None = None
) -> list[tuple]:
    """One for each entry among the runs."""
    entries = defaultdict(list)
    for run in sorted(runs):
        entries[StandingKey.of(run)].append(as_result(run))
    found = ((entry, standing(own, metric, trials)) for entry, own in entries.items())
    return [(*entry, s.evaluation, s.value, s.adjusted, s.repeats, s.trials) for entry, s in found]
