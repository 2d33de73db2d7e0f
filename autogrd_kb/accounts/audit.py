"""The audit trail. An event is written in the transaction of the change that it records."""

from autogrd_kb.accounts.models import Action, AuditEvent, User


def record(
    actor: User | None,
    action: Action,
    subject: object,
    detail: str = "",
    *,
    dataset_id: int | None = None,
) -> None:
    AuditEvent.objects.create(
        actor=actor, action=action, subject=str(subject), detail=detail, dataset_id=dataset_id
    )
