"""How one record mentions another.

A copied name would still be there when its dataset goes private. So audit events, advice and jobs
store references, and `names_for` turns those into names for one reader, at the time of reading.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.apps import apps
from django.db.models import Model

from autogrd_kb.accounts.models import DeletedRecord, User

# When a record of these kinds is deleted, admins can still read its name in the audit trail.
NAMED_AFTER_DELETION = (
    "datasets.Dataset",
    "datasets.FormerName",
    "evaluations.Algorithm",
    "fits.FittedModel",
    "webhooks.Webhook",
)


@dataclass(frozen=True)
class Reference:
    model: str  # as in "datasets.dataset"
    id: int

    @classmethod
    def to(cls, model: type[Model], pk: int) -> Self:
        return cls(model._meta.label_lower, pk)


Part = str | Model | Reference
StoredParts = list[Any]  # text, and the fields of each `Reference`


def stored_parts(parts: Iterable[Part]) -> StoredParts:
    """A line of text and records, as JSON."""
    linked = (Reference(p._meta.label_lower, p.pk) if isinstance(p, Model) else p for p in parts)
    return [vars(part) if isinstance(part, Reference) else part for part in linked if part]


def texts_for(reader: User | None, lines: Sequence[StoredParts]) -> list[str]:
    """Each line in words. A record that the reader may not see is only described."""
    parsed = [[p if isinstance(p, str) else Reference(**p) for p in line] for line in lines]
    names = names_for(reader, (p for line in parsed for p in line if isinstance(p, Reference)))

    def in_words(part: str | Reference) -> str:
        if isinstance(part, str):
            return part
        kind = apps.get_model(part.model)._meta.verbose_name
        return names.get(part, f"a private or deleted {kind}")

    return ["".join(map(in_words, line)) for line in parsed]


def names_for(reader: User | None, references: Iterable[Reference]) -> dict[Reference, str]:
    """The present names of the records that `reader` may see. The others are left out."""
    ids = defaultdict(set)
    for reference in references:
        ids[reference.model].add(reference.id)
    return {
        Reference(model, pk): name
        for model, wanted in ids.items()
        for pk, name in _names_by_id(reader, model, wanted).items()
    }


def _names_by_id(reader: User | None, model: str, ids: set[int]) -> dict[int, str]:
    sees_all = reader is None or reader.is_admin
    records: Any = apps.get_model(model)._default_manager.all()
    if not sees_all and hasattr(records, "visible_to"):
        records = records.visible_to(reader)
    names = {pk: str(record) for pk, record in records.in_bulk(ids).items()}
    deleted = DeletedRecord.objects.filter(model=model, record_id__in=ids - names.keys())
    for each in deleted:
        if each.merged_into and (name := _names_by_id(reader, model, {each.merged_into})):
            names[each.record_id] = name[each.merged_into]
        elif sees_all:
            names[each.record_id] = each.name
    return names


def keep_name(instance: Model, **signal: object) -> None:
    """Receives `pre_delete`."""
    DeletedRecord.objects.update_or_create(
        model=instance._meta.label_lower, record_id=instance.pk, defaults={"name": str(instance)}
    )


def merge(duplicate: Model, original: Model) -> None:
    """Delete `duplicate`. References to it mean `original` from now on."""
    deleted = DeletedRecord.objects.filter(model=original._meta.label_lower, record_id=duplicate.pk)
    duplicate.delete()
    deleted.update(merged_into=original.pk)
