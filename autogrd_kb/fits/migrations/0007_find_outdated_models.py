"""The audit trail tells which models were built before their dataset was corrected."""

from typing import Any

from django.db import migrations


def mark_outdated(apps: Any, schema_editor: Any) -> None:
    changes = apps.get_model("accounts.AuditEvent").objects.filter(action="dataset.changed")
    built = apps.get_model("fits.FittedModel").objects.filter(state="ready")
    for dataset, detail, time in changes.values_list("dataset_id", "detail_parts", "created_at"):
        if detail == ["Read another way"]:
            built.filter(dataset=dataset, created_at__lt=time).update(outdated=True)


class Migration(migrations.Migration):
    dependencies = [("fits", "0006_models_in_use")]
    operations = [migrations.RunPython(mark_outdated, migrations.RunPython.noop)]
