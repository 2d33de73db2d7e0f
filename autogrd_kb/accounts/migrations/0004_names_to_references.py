"""Releases 1.0 and 1.1 copied names into audit events. Each becomes a reference to its record."""

import ast
import re
from typing import Any

from django.db import migrations

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_CHANGE = re.compile(rf"notes edited|(\w+) set to ({_QUOTED}|\((?:{_QUOTED},? ?)*\))")
_CORRECTION = re.compile(
    r"(?:^|(?<=\); )).+?(, [^,]+: [^(]+ \(evaluation (\d+)\) is now [^(]+ \(evaluation \d+\))"
)
_BATCH = 500


def _reference(model: str, pk: int) -> dict[str, Any]:
    return {"model": model, "id": pk}


def _dataset(pk: int) -> dict[str, Any]:
    return _reference("datasets.dataset", pk)


class _Converter:
    """Takes the events oldest first, and so knows what each dataset was called at the time."""

    def __init__(self, apps: Any) -> None:
        self.model = apps.get_model
        self.stored = dict(self.model("datasets.Dataset").objects.values_list("pk", "name"))
        self.last_names: dict[int, str] = {}
        # The oldest dataset that has or had each name.
        self.bearers: dict[str, int] = {}
        named = self.model("accounts.AuditEvent").objects.filter(action__startswith="dataset.")
        for pk, name in sorted([*self.stored.items(), *named.values_list("dataset_id", "subject")]):
            self.bearers.setdefault(name, pk)

    def convert(self, event: Any) -> None:
        subject, detail, pk = [event.subject], [event.detail], event.dataset_id
        kind = event.action.partition(".")[0]
        if event.action == "dataset.changed":
            detail = self.changes(event) or detail
        elif event.action == "results.superseded":
            detail = self.corrections(event.detail)
        elif event.action == "recipe.registered":
            detail = [f"Version {event.detail.rpartition(' v')[2]}"]

        if pk and kind in ("dataset", "results"):
            subject, self.last_names[pk] = [_dataset(pk)], event.subject
        elif pk and kind == "model":
            subject = [f"{event.subject.partition(' of ')[0]} of ", _dataset(pk)]
        elif kind in ("recipe", "algorithm"):
            named = self.model("evaluations.Algorithm").objects.filter(name=event.subject)
            found = named.filter(dataset=pk).first() or named.filter(dataset=None).first()
            subject = [_reference("evaluations.algorithm", found.pk)] if found else subject
        elif kind == "import":
            named = self.model("imports.Import").objects.filter(name=event.subject)
            found = named.filter(entries__dataset=pk).first()
            subject = [_reference("imports.import", found.pk)] if found else subject
        event.subject_parts, event.detail_parts = subject, [part for part in detail if part]

    def changes(self, event: Any) -> list[Any]:
        parts: list[Any] = []
        for change in _CHANGE.finditer(event.detail):
            parts += [", "] if parts else []
            field, literal = change.groups()
            parts += self.change(event, field, ast.literal_eval(literal)) if field else [change[0]]
        return parts

    def change(self, event: Any, field: str, value: Any) -> list[Any]:
        pk = event.dataset_id
        if field == "name" and pk in self.stored:
            if pk not in self.last_names:
                return ["renamed"]
            names = self.model("datasets.FormerName").objects
            former = names.create(dataset_id=pk, name=self.last_names[pk])
            return ["renamed from ", _reference("datasets.formername", former.pk)]
        if field == "group" and not value:
            return ["taken out of its group"]
        if field == "group" and value == event.subject:
            return ["group set to “", _dataset(pk), "”"]
        if field == "group" and value in self.bearers:
            return ["joined the group of ", _dataset(self.bearers[value])]
        text = ", ".join(value) if field == "tags" else value
        return [f"{field} set to “{text}”" if text else f"{field} removed"]

    def corrections(self, detail: str) -> list[Any]:
        parts, end = [], 0
        evaluations = self.model("evaluations.Evaluation").objects
        for told in _CORRECTION.finditer(detail):
            if pk := evaluations.filter(pk=told[2]).values_list("algorithm", flat=True).first():
                parts += [detail[end : told.start()], _reference("evaluations.algorithm", pk)]
                end = told.start(1)
        return [*parts, detail[end:]]


def names_to_references(apps: Any, schema_editor: Any) -> None:
    converter, last = _Converter(apps), 0
    events = apps.get_model("accounts.AuditEvent").objects
    while batch := list(events.filter(pk__gt=last).order_by("pk")[:_BATCH]):
        for event in batch:
            converter.convert(event)
        events.bulk_update(batch, ["subject_parts", "detail_parts"])
        last = batch[-1].pk
    deleted = apps.get_model("accounts.DeletedRecord")
    deleted.objects.bulk_create(
        deleted(model="datasets.dataset", record_id=pk, name=name)
        for pk, name in converter.last_names.items()
        if pk not in converter.stored
    )


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_references"),
        ("datasets", "0005_former_names"),
        ("evaluations", "0003_digests_and_private_names"),
        ("imports", "0001_initial"),
    ]
    operations = [migrations.RunPython(names_to_references)]
