"""Releases 1.0 and 1.1 noted when a dataset joined a group only in the audit trail."""

from typing import Any

from django.db import migrations


def date_group_changes(apps: Any, schema_editor: Any) -> None:
    datasets = apps.get_model("datasets.Dataset").objects
    changes = apps.get_model("accounts.AuditEvent").objects.filter(action="dataset.changed")
    for event in changes.order_by("pk"):
        if any(str(part).startswith(("joined the", "group set")) for part in event.detail_parts):
            datasets.filter(pk=event.dataset_id).update(group_changed_at=event.created_at)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_names_to_references"), ("datasets", "0006_group_changed_at")]
    operations = [migrations.RunPython(date_group_changes)]
