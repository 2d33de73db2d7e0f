"""What an import adds for each of its rows: a run, a version of one, or only an event."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from django.db.models import Exists, OuterRef

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Event, EventKind
from autogrd_kb.evaluations.models.events import IMPORT_KINDS
from autogrd_kb.evaluations.rows import select
from autogrd_kb.evaluations.versions import RunHistory, histories
from autogrd_kb.imports.matching import Changed, FileRows, Match, match_rows
from autogrd_kb.imports.models import Import
from autogrd_kb.imports.protocols import file_protocols, is_default, named_key
from autogrd_kb.imports.stored_runs import (
    RunDescription,
    StoredRun,
    Version,
    describe,
    load_runs,
    score_of,
)
from ranking.results.importers.file import run_labels
from ranking.results.result import Result, parameters_of
from ranking.results.standings import protocol_label


class Effect(Enum):
    # These add an evaluation.
    NEW = auto()  # a run that is not here
    CORRECTED = auto()  # another score, or other parameters
    MOVED = auto()  # the same score, under a protocol that is named only now
    # These name one that is here.
    UNCHANGED = auto()  # as in the latest import of its run
    CONFIRMED = auto()  # as it was corrected by hand
    OUTDATED = auto()  # as it was before a file of another name corrected it
    BROUGHT_BACK = auto()  # as in an import that is retracted
    RETRACTED = auto()  # as it was retracted, and it stays so


@dataclass(frozen=True, slots=True)
class Step:
    effect: Effect
    result: Result  # as it would be stored, with the run's label for its `key`
    stored: Version | None = None  # the version that it names, or else follows
    replaces: Version | None = None  # the version that counts until now
    keeps_correction: bool = False  # `replaces` was made by hand, and its score is to stay
    equals: tuple[int, ...] = ()  # the ids of its run's versions that say the same, newest first

    @property
    def adds_version(self) -> bool:
        return self.effect in (Effect.NEW, Effect.CORRECTED, Effect.MOVED)

    @property
    def is_idle(self) -> bool:
        return self.effect in (Effect.UNCHANGED, Effect.OUTDATED, Effect.RETRACTED)

    @property
    def event(self) -> EventKind:
        if self.adds_version or self.effect == Effect.BROUGHT_BACK:
            return EventKind.ADDED
        return EventKind.OUTDATED if self.effect == Effect.OUTDATED else EventKind.REPEATED


@dataclass(frozen=True)
class ImportPlan:
    steps: Sequence[Step]  # one for each result
    series: str | None  # of the file's earlier versions
    strangers: int  # new results that repeat another file's runs, with other scores
    resent: Import | None  # a retracted import that had just these rows

    @property
    def changes_anything(self) -> bool:
        return not all(step.is_idle for step in self.steps)


def plan_import(
    user: User | None,
    name: str,
    results: Sequence[Result],
    datasets: Mapping[int, Dataset],
    changed: Changed | None,
    is_tracker: bool,
) -> ImportPlan:
    """`results` have their datasets' ids, and those datasets are locked."""
    runs = load_runs(results, datasets)
    rows = FileRows((), ())
    if runs:
        rows = FileRows(describe(user, results, datasets, runs), list(map(score_of, results)))
    matches = match_rows(rows, runs, (name, user.pk if user else None), changed)
    # Most runs have one version, which counts. Their events need not be read.
    eventful = [m.run for m in matches.by_row.values() if m.run.versions != [m.run.counted]]
    events = histories([run.versions[0].row.id for run in eventful])
    records = {event.record_id for run in events.values() for event in run.imports}
    namesakes = Import.objects.values_list("pk", flat=True)
    if changed != Changed.CORRECTIONS:
        namesakes = namesakes.filter(name=name)
    undoable = set(select(namesakes, "pk", records - {None}))

    steps = []
    for at, result in enumerate(results):
        if match := matches.by_row.get(at):
            history = events.get(match.run.versions[0].row.id)
            steps.append(_step(user, result, rows.descriptions[at], match, history, undoable))
        else:
            label = run_labels(result.key)[0]
            steps.append(
                Step(Effect.NEW, result if label == result.key else replace(result, key=label))
            )

    # A scheduler sends the same results again and again, which must not undo a retraction.
    series = next(iter(matches.series), None)
    resent = None if is_tracker else _resent(steps, series, datasets)
    for at, step in enumerate(steps):
        if (resent and not step.is_idle) or (is_tracker and step.effect == Effect.BROUGHT_BACK):
            version = matches.by_row[at].run.version(step.equals[0])
            steps[at] = Step(Effect.RETRACTED, step.result, version)
    own = [run for run in runs if run.series in matches.series]
    steps = _with_protocols(steps, results, own, None if is_tracker else name)
    return ImportPlan(steps, series, matches.strangers, resent)


def _step(
    user: User | None,
    result: Result,
    row: RunDescription,
    match: Match,
    history: RunHistory | None,
    undoable: Collection[int],
) -> Step:
    """`undoable` are the imports whose corrections this file may take back."""
    run, score = match.run, score_of(result)
    counted, last, stands = run.counted, run.versions[0], True
    if history:  # `last` becomes what the latest import gave, even if that import is retracted
        given = history.imports or [e for e in history.events if e.kind in IMPORT_KINDS]
        last, stands = run.version(given[-1].evaluation_id), bool(history.imports)
    if stands:
        result, row = _completed(user, result, row, last)
    if result.key != row.label:
        result = replace(result, key=row.label)

    def says(version: Version) -> bool:
        said = version.description
        same_params = row.is_global or said.params == row.params
        return version.score == score and said.protocol == row.protocol and same_params

    same = [version for version in reversed(run.versions) if says(version)]
    step = partial(Step, result=result, equals=tuple(version.row.id for version in same))
    retracted = [v for v in run.versions if history and history.retraction(v.row.id)]
    if last in retracted and last.score == score:
        return step(Effect.RETRACTED, stored=last, equals=(last.row.id,))
    if last in same:
        return step(Effect.UNCHANGED if stands else Effect.BROUGHT_BACK, stored=last)
    if counted in same:
        return step(Effect.CONFIRMED, stored=counted)
    if still := [version for version in same if version in retracted]:
        return step(Effect.RETRACTED, stored=still[0])
    # A file may take back its own correction. An older copy of it, under another name, may not.
    if history and stands and (older := [v for v in same if v.row.id < last.row.id]):
        files = {event.record_id for event in history.imports if event.evaluation_id == last.row.id}
        if files.isdisjoint(undoable):
            return step(Effect.OUTDATED, stored=older[0])

    unchanged = last.score == score and counted is not None
    is_moved = unchanged and (row.is_global or last.description.params == row.params)
    return step(
        Effect.MOVED if is_moved else Effect.CORRECTED,
        stored=run.current,
        replaces=counted,
        keeps_correction=unchanged and counted != last,
    )


def _completed(
    user: User | None, result: Result, row: RunDescription, last: Version
) -> tuple[Result, RunDescription]:
    """A row that leaves out its run's protocol, or some of its parameters, keeps them."""
    stored, said = last.row, last.description
    if not row.protocol:
        protocol = stored.protocol
        if stored.submitter__username != (user and user.username):  # it stays on its board
            protocol = protocol_label(protocol, stored.submitter__username)
        result, row = replace(result, protocol=protocol), row._replace(protocol=said.protocol)
    if row.params != said.params and not row.is_global:
        known = parameters_of(said.params)
        if all(item in known.items() for item in parameters_of(row.params).items()):
            result, row = replace(result, params=stored.params), row._replace(params=said.params)
    return result, row


def _resent(steps: Sequence[Step], series: str | None, datasets: Collection[int]) -> Import | None:
    """The file's latest import, if that is retracted and the file has not changed since."""
    events = Event.objects.filter(record=OuterRef("pk"), dataset__in=list(datasets))
    latest = Import.objects.filter(Exists(events), series=series).first() if series else None
    if latest is None or not latest.retracted_at:
        return None
    given = set(latest.evaluations.values_list("pk", flat=True))
    has_news = any(given.isdisjoint(step.equals) for step in steps if not step.is_idle)
    return None if has_news or given.difference(*(step.equals for step in steps)) else latest


def _with_protocols(
    steps: Sequence[Step], sent: Sequence[Result], own: Sequence[StoredRun], name: str | None
) -> list[Step]:
    """A new row that names no protocol gets that of the file's other such rows.

    `own` are the runs of the file's earlier versions. Only a file has a `name` to fall back on.
    """
    inherited: dict[int, set[str]] = defaultdict(set)
    wanted: dict[int, set[str]] = defaultdict(set)
    for step, result in zip(steps, sent, strict=True):
        if step.stored and is_default(result.protocol) and step.result.protocol != result.protocol:
            inherited[int(result.dataset)].add(step.result.protocol)
        elif not step.result.protocol and name is not None:
            wanted[int(result.dataset)].add(result.metric)
    chosen = {pk: min(protocols) for pk, protocols in inherited.items() if len(protocols) == 1}
    if len(everywhere := set(chosen.values())) == 1 and named_key(only := min(everywhere)):
        chosen = dict.fromkeys(wanted, only) | chosen
    versions = (version.row for run in own for version in run.versions)
    earlier = {row.dataset_id: row.protocol for row in versions if is_default(row.protocol)}
    defaults = earlier | chosen
    if name is not None:
        unknown = {pk: metrics for pk, metrics in wanted.items() if pk not in defaults}
        defaults |= file_protocols(name, unknown, sorted(set(earlier.values()) - {""}))

    def completed(step: Step) -> Step:
        dataset, protocol = int(step.result.dataset), step.result.protocol
        if step.effect == Effect.NEW and is_default(protocol) and dataset in chosen:
            protocol = chosen[dataset]
        elif not protocol and name is not None and not step.replaces:
            protocol = defaults[dataset]
        if protocol == step.result.protocol:
            return step
        return replace(step, result=replace(step.result, protocol=protocol))

    return list(map(completed, steps))
