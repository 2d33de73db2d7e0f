"""The audit trail. An event is written in the transaction of the change that it records."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from autogrd_kb.accounts.models import Action, AuditEvent, User
from autogrd_kb.accounts.references import Part, Reference, StoredParts, stored_parts, texts_for

_BATCH = 500  # events whose references are looked up together


@dataclass(frozen=True)
class AuditLine:
    """An event, in words for one reader."""

    id: int
    created_at: datetime
    actor: str | None
    action: str
    title: str
    subject: str
    detail: str
    dataset_id: int | None
    dataset: str


def record(
    actor: User | None,
    action: Action,
    subject: Part,
    *detail: Part,
    dataset_id: int | None = None,
) -> None:
    """To mention a record, pass the record itself and never its name."""
    AuditEvent.objects.create(
        actor=actor,
        action=action,
        subject_parts=stored_parts([subject]),
        detail_parts=stored_parts(detail),
        dataset_id=dataset_id,
    )


def lines_for(reader: User | None, events: Iterable[AuditEvent]) -> Iterator[AuditLine]:
    remaining = iter(events)
    while batch := list(islice(remaining, _BATCH)):
        subjects = texts_for(reader, [event.subject_parts for event in batch])
        details = texts_for(reader, [event.detail_parts for event in batch])
        datasets = texts_for(reader, [_dataset_of(event) for event in batch])
        for event, subject, detail, dataset in zip(batch, subjects, details, datasets, strict=True):
            yield AuditLine(
                id=event.pk,
                created_at=event.created_at,
                actor=event.actor.username if event.actor else None,
                action=event.action,
                title=event.get_action_display(),
                subject=subject,
                detail=detail,
                dataset_id=event.dataset_id,
                dataset=dataset,
            )


def _dataset_of(event: AuditEvent) -> StoredParts:
    return stored_parts(
        [Reference("datasets.dataset", event.dataset_id)] if event.dataset_id else []
    )
