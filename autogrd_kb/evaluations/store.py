"""The one way in for results, whatever their source: all of a batch is stored, or none of it."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter

from boltons.iterutils import bucketize, chunked_iter
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.references import Part, Reference
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.errors import DatasetNotReady
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.revisions import note_change
from autogrd_kb.evaluations import derived
from autogrd_kb.evaluations.algorithms import scope_of
from autogrd_kb.evaluations.checks import LARGEST_COUNT, ResultValidator, check_each, once
from autogrd_kb.evaluations.models import Algorithm, Evaluation, Event, EventKind, Source
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.evaluations.receipts import SubmissionOutcome, notes_on, shown
from autogrd_kb.evaluations.repeats import Stored, sort_out
from autogrd_kb.evaluations.rows import EvaluationRow, insert, select
from autogrd_kb.evaluations.versions import settle
from ranking.results.problems import FieldError, Problem, RowsRefused
from ranking.results.result import Result
from ranking.vocabulary.words import counted

PROGRESS_ROWS = 5_000
CORRECTIONS_LISTED = 10  # in one audit event


@dataclass(frozen=True)
class Insertion:
    """Results that are in the database, but not yet in the standings."""

    user: User | None
    source: str
    datasets: dict[int, Dataset]  # locked
    added: dict[int, EvaluationRow]  # by their new ids
    outcomes: list[Stored | int]  # as in `DeduplicatedBatch`
    checker: ResultValidator


@transaction.atomic
def store(
    user: User | None,
    results: Sequence[Result],
    *,
    source: str = Source.SUBMITTED,
    problems: Sequence[Problem] = (),
    reason: str = "",
) -> SubmissionOutcome:
    """Check every result, and store those that are new. `reason` is that of any corrections."""
    insertion = insert_results(user, results, source, problems)
    corrections = [(pk, row.dataset_id) for pk, row in insertion.added.items() if row.supersedes_id]
    shared = {"kind": EventKind.CORRECTED.value, "user_id": user and user.pk, "reason": reason}
    insert(Event, ("evaluation_id", "dataset_id"), corrections, **shared)
    return conclude(insertion)


def insert_results(
    user: User | None,
    results: Sequence[Result],
    source: str,
    problems: Sequence[Problem] = (),
    progress: Callable[[int, int], None] = lambda stored, total: None,
) -> Insertion:
    """The first half of `store`. In the same transaction, add any events and call `conclude`.

    `problems` are those of rows that the caller could not even parse: they are reported
    together with any found here.
    """
    require_contributor(user)
    datasets, checker = _Datasets(user, results), ResultValidator(user, source)
    rows, faults = check_each(results, lambda sent: checker.row(sent, *datasets.find(sent.dataset)))
    batch = sort_out(user, source, results, rows)
    if everything := [*problems, *faults, *batch.problems]:
        raise RowsRefused(sorted(everything, key=lambda problem: problem.row or 0))

    ids: list[int] = []
    for part in chunked_iter(batch.fresh, PROGRESS_ROWS):
        progress(len(ids), len(batch.fresh))
        ids += insert(Evaluation, EvaluationRow._fields, part, source=source)
    added = dict(zip(ids, batch.fresh, strict=True))
    return Insertion(user, source, datasets.locked, added, batch.outcomes, checker)


def conclude(
    insertion: Insertion, affected: Collection[int] = (), copies: Collection[int] = ()
) -> SubmissionOutcome:
    """Derive what counts now, update the standings, and announce the change.

    `affected` are older versions that have new events. `copies` are versions that the caller added.
    """
    user, added, checker = insertion.user, insertion.added, insertion.checker
    corrections = {pk: row.supersedes_id for pk, row in added.items() if row.supersedes_id}
    toggled = settle(user, [*corrections, *affected, *copies])
    if insertion.source == Source.STARTER:  # it is no news, and it brings its own models
        derived.enter_pack(added)
        notes = []
    else:
        # A new version that was superseded at once has never been in the standings.
        derived.follow({*added, *copies} ^ toggled.keys())
        notes = notes_on(added, insertion.outcomes, checker.new_algorithms)
        _announce(insertion, set(toggled.values()))
        _announce_corrections(insertion, corrections)
    ids = tuple(added)
    return SubmissionOutcome(
        ids=tuple(ids[each] if isinstance(each, int) else each.id for each in insertion.outcomes),
        created=len(ids),
        repeated=len(insertion.outcomes) - len(ids),
        superseded=len(toggled.keys() & set(corrections.values())),
        new_algorithms=tuple(checker.new_algorithms),
        notes=(*dict.fromkeys(checker.notes), *notes),
        new_ids=ids,
    )


class _Datasets:
    """The datasets that a batch names, locked: of two requests with one key, the second waits."""

    def __init__(self, user: User | None, results: Sequence[Result]) -> None:
        self._named = once("dataset", lambda name: find_dataset(user, name).pk)
        self.find = once("dataset", self._find)
        references = {sent.dataset for sent in results}
        ids = {ref for ref in references if isinstance(ref, int) and 0 < ref < LARGEST_COUNT}
        for name in (ref for ref in references if isinstance(ref, str)):
            with suppress(FieldError):  # it is reported later, with its row
                ids.add(self._named(name))
        self.locked = derived.lock(Dataset.objects.visible_to(user).filter(pk__in=ids))

    def _find(self, reference: int | str) -> tuple[str, int, int | None]:
        """Its task, its id, and the scope of the names that are new on it."""
        pk = reference if isinstance(reference, int) else self._named(reference)
        dataset = self.locked.get(pk)
        if dataset is None:
            raise FieldError("dataset", f"There is no dataset with the id {pk}.")
        if not dataset.task:
            raise FieldError("dataset", f"Its task is not known. {DatasetNotReady(dataset)}")
        return dataset.task, pk, scope_of(dataset)


def _announce(insertion: Insertion, also_changed: set[int]) -> None:
    datasets, counts = insertion.datasets, Counter(r.dataset_id for r in insertion.added.values())
    for pk, count in counts.items():
        detail = f"{Source(insertion.source).label}: {counted(count, 'result')}"
        audit.record(insertion.user, Action.RESULTS_ADDED, datasets[pk], detail, dataset_id=pk)
    note_change(*(datasets[pk] for pk in counts.keys() | also_changed))


def _announce_corrections(insertion: Insertion, corrections: Collection[int]) -> None:
    about, scores = ("pk", "dataset", "algorithm", "metric__name"), ("supersedes__value", "value")
    columns = Evaluation.objects.values_list(*about, "supersedes", *scores)
    rows = sorted(select(columns, "pk", corrections))
    for pk, own in bucketize(rows, itemgetter(1)).items():
        detail: list[Part] = []
        for new, _, algorithm, metric, old, was, value in own[:CORRECTIONS_LISTED]:
            change = f"{shown(was)} (evaluation {old}) is now {shown(value)} (evaluation {new})"
            detail += ["; ", Reference.to(Algorithm, algorithm), f", {metric}: {change}"]
        if (hidden := len(own) - CORRECTIONS_LISTED) > 0:
            detail.append(f"; and {hidden:,} more")
        dataset = insertion.datasets[pk]
        audit.record(insertion.user, Action.RESULTS_SUPERSEDED, dataset, *detail[1:], dataset_id=pk)
