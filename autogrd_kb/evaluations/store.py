"""The one way in for results, whatever their source: all of a batch is stored, or none of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from boltons.iterutils import chunked_iter
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.errors import DatasetNotReady
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.revisions import note_change
from autogrd_kb.evaluations import upkeep
from autogrd_kb.evaluations.algorithms import scope_of
from autogrd_kb.evaluations.checks import LARGEST_COUNT, Checker, check_each, once
from autogrd_kb.evaluations.models import Evaluation, Source
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.evaluations.receipts import SubmissionOutcome, notes_on
from autogrd_kb.evaluations.repeats import sort_out
from autogrd_kb.evaluations.retraction import retract_superseded
from autogrd_kb.evaluations.rows import Row, insert
from ranking.results.problems import FieldError, Problem, RowsRefused
from ranking.results.result import Result
from ranking.vocabulary.words import counted

PROGRESS_ROWS = 5_000


@transaction.atomic
def store(
    user: User | None,
    results: Sequence[Result],
    *,
    source: str = Source.SUBMITTED,
    dry_run: bool = False,
    problems: Sequence[Problem] = (),
    progress: Callable[[int, int], None] = lambda stored, total: None,
) -> SubmissionOutcome:
    """Check every result, store those that are new, and retract what they supersede.

    `problems` are those of rows that the caller could not even parse: they are reported
    together with any found here.
    """
    require_contributor(user)
    datasets, checker = _Datasets(user, results), Checker(user)
    rows, faults = check_each(results, lambda sent: checker.row(sent, *datasets.find(sent.dataset)))
    batch = sort_out(user, source, results, rows)
    if everything := [*problems, *faults, *batch.problems]:
        raise RowsRefused(sorted(everything, key=lambda problem: problem.row or 0))

    ids: list[int] = []
    sender = {"source": source, "submitter_id": user and user.pk}
    for part in chunked_iter(batch.fresh, PROGRESS_ROWS):
        progress(len(ids), len(batch.fresh))
        ids += insert(Evaluation, Row._fields, part, **sender)
    added = dict(zip(ids, batch.fresh, strict=True))

    if source == Source.STARTER:  # it is no news, and it brings its own models
        upkeep.enter_pack(added)
        superseded, notes = [], []
    else:
        superseded = retract_superseded(user, [p for p, r in added.items() if r.supersedes_id])
        upkeep.follow([*ids, *superseded])
        notes = notes_on(added, batch.outcomes, checker.new_algorithms)
        _announce(user, batch.fresh, datasets.locked, source)
    if dry_run:
        transaction.set_rollback(True)
    every = (ids[found] if isinstance(found, int) else found.id for found in batch.outcomes)
    return SubmissionOutcome(
        ids=() if dry_run else tuple(every),
        created=len(ids),
        repeated=len(batch.outcomes) - len(ids),
        superseded=len(superseded),
        new_algorithms=tuple(checker.new_algorithms),
        notes=(*dict.fromkeys(checker.notes), *notes),
        new_ids=() if dry_run else tuple(ids),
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
        self.locked = upkeep.lock(Dataset.objects.visible_to(user).filter(pk__in=ids))

    def _find(self, reference: int | str) -> tuple[str, int, int | None]:
        """Its task, its id, and the scope of the names that are new on it."""
        pk = reference if isinstance(reference, int) else self._named(reference)
        dataset = self.locked.get(pk)
        if dataset is None:
            raise FieldError("dataset", f"There is no dataset with the id {pk}.")
        if not dataset.task:
            raise FieldError("dataset", f"Its task is not known. {DatasetNotReady(dataset)}")
        return dataset.task, pk, scope_of(dataset)


def _announce(
    user: User | None, rows: list[Row], datasets: dict[int, Dataset], source: str
) -> None:
    counts = Counter(row.dataset_id for row in rows)
    for pk, count in counts.items():
        detail = f"{Source(source).label}: {counted(count, 'result')}"
        audit.record(user, Action.RESULTS_ADDED, datasets[pk], detail, dataset_id=pk)
    note_change(*(datasets[pk] for pk in counts))
