"""The part of the audit trail that members see."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from autogrd_kb.accounts.models import AuditEvent, User
from autogrd_kb.accounts.references import Part
from autogrd_kb.datasets.models import Dataset, FormerName


def events_for(user: User) -> QuerySet[AuditEvent]:
    """What happened to the datasets that `user` can see.

    For others, a dataset's history starts when it was last shared: earlier events quote the
    tags and sources that it had in private.
    """
    subject = Dataset.objects.visible_to(user).filter(pk=OuterRef("dataset_id")).order_by()
    if not user.is_admin:
        subject = subject.filter(
            Q(owner=user)
            | Q(visibility_changed_at=None)
            | Q(visibility_changed_at__lte=OuterRef("created_at"))
        )
    return AuditEvent.objects.filter(Exists(subject)).select_related("actor")


def describe_changes(
    dataset: Dataset, fields: Iterable[str], former: FormerName | None
) -> list[Part]:
    """An event's detail, once these fields have been changed. `former` is the name before."""
    parts: list[Part] = []
    for field in fields:
        parts += [", "] if parts else []
        match field:
            case "name" if former:
                parts += ["renamed from ", former]
            case "group":
                parts += _describe_group(dataset)
            case "as_of":
                parts.append(f"dated {dataset.date}")
            case "notes":
                parts.append("notes edited")
            case _:
                value = ", ".join(dataset.tag_names) if field == "tags" else getattr(dataset, field)
                parts.append(f"{field} set to “{value}”" if value else f"{field} removed")
    return parts


def _describe_group(dataset: Dataset) -> list[Part]:
    """A group often bears its first dataset's name, so the event refers to that dataset."""
    if not dataset.group:
        return ["taken out of its group"]
    members = Dataset.objects.seen_with(dataset).in_group(dataset.group).exclude(pk=dataset.pk)
    if first := members.order_by("pk").first():
        return ["joined the group of ", first]
    return ["put in a new group"]
