"""Retract results, and restore them. A retracted result stays on record, but does not count."""

from collections import Counter
from collections.abc import Collection, Mapping

from django.core.exceptions import PermissionDenied
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.revisions import note_change
from autogrd_kb.evaluations import derived
from autogrd_kb.evaluations.models import Evaluation, EvaluationQuerySet, Event, EventKind, Source
from autogrd_kb.evaluations.rows import insert
from autogrd_kb.evaluations.versions import histories, settle
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import counted

Target = tuple[int, int, int | None]  # the ids of a version, its dataset, and any import of it


@transaction.atomic
def retract(user: User | None, evaluations: EvaluationQuerySet, reason: str) -> int:
    """Retract all of them or none, and return how many had still counted.

    Where one is a correction, the score that it replaced counts again.
    """
    require_contributor(user)
    chosen = _plain(evaluations)
    if user and not user.is_admin and chosen.exclude(submitter=user).exists():
        raise PermissionDenied("Only the person who sent a result, or an admin, can retract it.")
    return _retract(user, chosen, checked_reason(reason))


def retract_measured(dataset: Dataset, user: User | None, **kwargs: object) -> None:
    """What the workers measured, they measured on the table as it was read before."""
    measured = dataset.evaluations.filter(source__in=[Source.RUNNER, Source.FIT])
    _retract(user, measured, "The table has since been read another way.")


@transaction.atomic
def restore(user: User | None, evaluations: EvaluationQuerySet) -> int:
    """Undo their retractions, and return how many count again. A later version keeps priority."""
    require_contributor(user)
    datasets = _lock(evaluations)
    ids = dict(_plain(evaluations).exclude(retracted_at=None).values_list("pk", "dataset"))
    runs = histories(ids)
    undone = {event: dataset for pk, dataset in ids.items() for event in runs[pk].obstacles(pk)}
    if not all(may_undo(user, event.user_id) for event in undone):
        raise PermissionDenied("Only whoever retracted a result, or an admin, can restore it.")
    targets = [(event.evaluation_id, dataset, event.record_id) for event, dataset in undone.items()]
    return len(add_events(user, EventKind.RESTORED, targets, datasets) & ids.keys())


def restorable(user: User, ids: Collection[int]) -> set[int]:
    """Those of these evaluations that are retracted, and that `user` may restore."""
    runs = histories(ids)
    obstacles = {pk: runs[pk].obstacles(pk) for pk in ids if pk in runs}
    return {
        pk
        for pk, events in obstacles.items()
        if events and all(may_undo(user, event.user_id) for event in events)
    }


def may_undo(user: User | None, retractor_id: int | None) -> bool:
    return user is None or user.is_admin or (user.can_contribute and user.pk == retractor_id)


def checked_reason(reason: str) -> str:
    if not (reason := reason.strip()):
        raise InputError("Give a reason, so that the team can tell why the result is gone.")
    return reason


def add_events(
    user: User | None,
    kind: EventKind,
    targets: Collection[Target],
    datasets: Mapping[int, Dataset],
    reason: str = "",
) -> set[int]:
    """Record retractions or restorations. Returns the evaluations that began or ceased to count.

    The caller has locked `datasets`.
    """
    shared = {"kind": kind.value, "user_id": user and user.pk, "reason": reason}
    insert(Event, ("evaluation_id", "dataset_id", "record_id"), sorted(targets, key=_id), **shared)
    ids = set(map(_id, targets))
    toggled = settle(user, ids)
    derived.follow(toggled)
    action = Action.RESULTS_RETRACTED if kind == EventKind.RETRACTED else Action.RESULTS_RESTORED
    for pk, count in Counter(toggled[pk] for pk in toggled.keys() & ids).items():
        detail = counted(count, "result") + (reason and f": {reason}")
        audit.record(user, action, datasets[pk], detail, dataset_id=pk)
    note_change(*(datasets[pk] for pk in set(toggled.values())))
    return set(toggled)


def _retract(user: User | None, evaluations: EvaluationQuerySet, reason: str) -> int:
    datasets = _lock(evaluations)
    rows = list(evaluations.values_list("pk", "dataset", "retracted_at"))
    live = {pk for pk, _, retracted_at in rows if retracted_at is None}
    # A superseded version is retracted too, so that it cannot come back with its correction gone.
    runs = histories([pk for pk, *_ in rows if pk not in live])
    targets = [
        (pk, dataset, None) for pk, dataset, _ in rows if pk in live or not runs[pk].retraction(pk)
    ]
    add_events(user, EventKind.RETRACTED, targets, datasets, reason)
    return len(live)


def _id(target: Target) -> int:
    return target[0]


def _plain(evaluations: EvaluationQuerySet) -> EvaluationQuerySet:
    """Without the joins, order or slice that chose them."""
    return Evaluation.objects.filter(pk__in=evaluations.values("pk")).order_by()


def _lock(evaluations: EvaluationQuerySet) -> dict[int, Dataset]:
    return derived.lock(Dataset.objects.filter(pk__in=evaluations.values("dataset")))
