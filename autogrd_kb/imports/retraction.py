"""Withdraw an import as one, and bring it back."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import BigIntegerField
from django.db.models.functions import Coalesce
from django.utils import timezone

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.derived import lock
from autogrd_kb.evaluations.models import Evaluation, EventKind, Source
from autogrd_kb.evaluations.retraction import add_events, checked_reason
from autogrd_kb.imports.models import Import


@transaction.atomic
def retract_import(user: User | None, record: Import, reason: str) -> int:
    """Returns how many results ceased to count. Those that another import gives go on counting."""
    datasets = _locked(user, record)
    if record.retracted_at:
        return 0
    reason, before = checked_reason(reason), _counting(record)
    record.retracted_at, record.retracted_by, record.retraction_reason = (
        timezone.now(),
        user,
        reason,
    )
    _change(user, record, datasets, EventKind.RETRACTED, Action.IMPORT_RETRACTED)
    return len(before - _counting(record))


@transaction.atomic
def restore_import(user: User | None, record: Import) -> int:
    """Returns how many results count again. A later import still has priority."""
    datasets = _locked(user, record)
    if not record.retracted_at:
        return 0
    if not record.can_be_restored_by(user):
        raise PermissionDenied("Only whoever retracted an import, or an admin, can restore it.")
    before = _counting(record)
    record.retracted_at, record.retracted_by, record.retraction_reason = None, None, ""
    _change(user, record, datasets, EventKind.RESTORED, Action.IMPORT_RESTORED)
    return len(_counting(record) - before)


def _locked(user: User | None, record: Import) -> dict[int, Dataset]:
    """Its datasets. Under their locks, the record is read afresh."""
    if not record.can_be_retracted_by(user):
        raise PermissionDenied("Only the person who imported it, or an admin, can do that.")
    datasets = lock(Dataset.objects.filter(pk__in=record.events.values("dataset")))
    record.refresh_from_db()
    return datasets


def _counting(record: Import) -> set[int]:
    """Its results that count, and the corrections of its runs that do."""
    own = record.evaluations
    runs = own.annotate(run=Coalesce("first_version", "pk", output_field=BigIntegerField()))
    later = Evaluation.objects.filter(first_version__in=runs.values("run"))
    by_hand = later.exclude(source=Source.IMPORTED)
    return {pk for rows in (own, by_hand) for pk in rows.live().values_list("pk", flat=True)}


def _change(
    user: User | None, record: Import, datasets: dict[int, Dataset], kind: EventKind, action: Action
) -> None:
    record.save()
    targets = [(*row, record.pk) for row in record.evaluations.values_list("pk", "dataset")]
    add_events(user, kind, targets, datasets, record.retraction_reason)
    for dataset in datasets:
        audit.record(user, action, record, record.retraction_reason, dataset_id=dataset)
