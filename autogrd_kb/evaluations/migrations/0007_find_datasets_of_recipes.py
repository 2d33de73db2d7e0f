"""Release 1.1 forgot a recipe's dataset once that was shared. The audit trail has it."""

from typing import Any

from django.db import migrations


def find_datasets(apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("evaluations.RecipeVersion").objects
    for pk, dataset in versions.values_list("pk", "algorithm__dataset"):
        versions.filter(pk=pk).update(dataset=dataset)

    # One whose dataset is private again has been the team's, and stays so.
    shared = apps.get_model("datasets.Dataset").objects.filter(visibility="team")
    events = apps.get_model("accounts.AuditEvent").objects
    for event in events.filter(action="recipe.registered", dataset_id__in=shared.values("pk")):
        (subject,), (detail,) = event.subject_parts, event.detail_parts
        if isinstance(subject, dict):
            version = versions.filter(
                algorithm=subject["id"], number=detail.removeprefix("Version ")
            )
            version.filter(author=event.actor_id, dataset=None).update(dataset=event.dataset_id)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_names_to_references"),
        ("evaluations", "0006_datasets_of_recipes"),
    ]
    operations = [migrations.RunPython(find_datasets)]
