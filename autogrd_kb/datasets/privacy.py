"""What the owner of a private dataset should be told about how private it is."""

from django.db.models import Q

from autogrd_kb.datasets.models import Dataset, DatasetQuerySet

KEPT_PRIVATE = (
    "It was kept private, because you made this table private after adding it under the same "
    "name. To share it, change its visibility."
)
COPIES_LISTED = 10


def shared_copies(dataset: Dataset) -> DatasetQuerySet:
    """The shared datasets with a private one's file, or with its rows in another format."""
    same = Q(pk__in=[])
    for field in ("file_hash", "content_hash"):
        if not dataset.is_shared and (digest := getattr(dataset, field)):
            same |= Q(**{field: digest})
    return Dataset.objects.shared().filter(same).select_related("owner").order_by("pk")


def privacy_warnings(dataset: Dataset, *, kept_private: bool = False) -> list[str]:
    """`kept_private` says that a request to share it has just been overruled."""
    warnings = [KEPT_PRIVATE] if kept_private or dataset.inherits_privacy else []
    if copies := list(shared_copies(dataset)):
        named = ", ".join(map(_described, copies[:COPIES_LISTED]))
        more = f" and {len(copies) - COPIES_LISTED:,} more" if len(copies) > COPIES_LISTED else ""
        warnings.append(
            f"The same table stays shared as {named}{more}. Making one dataset private does not "
            "change its copies: their owners or an admin can."
        )
    return warnings


def _described(copy: Dataset) -> str:
    owner = f", owned by {copy.owner}" if copy.owner else ""
    return f"{copy.name!r} (dataset {copy.pk}{owner})"
