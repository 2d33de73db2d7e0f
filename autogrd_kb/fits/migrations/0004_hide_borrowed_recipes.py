"""Release 1.1 could build a model with a recipe that was kept to another private dataset.

The model's report, code and file hold the recipe, so the model becomes as private as that dataset.
Its scores were stored under a copy of the recipe's name, which is replaced.
"""

from typing import Any

from django.db import migrations
from django.db.models import Q

from ranking.vocabulary.algorithms import name_key


def hide_borrowed_recipes(apps: Any, schema_editor: Any) -> None:
    algorithms = apps.get_model("evaluations.Algorithm").objects
    models = apps.get_model("fits.FittedModel").objects
    recipes = algorithms.exclude(versions=None)
    for recipe in recipes.exclude(dataset=None).select_related("dataset"):
        namesakes = Q(task=recipe.task, key=recipe.key)
        others = models.filter(dataset__owner=recipe.dataset.owner_id, dataset__task=recipe.task)
        for pk, dataset, report in others.values_list("pk", "dataset", "report"):
            known_there = namesakes & (Q(dataset=dataset) | Q(dataset=None))
            tried = {row["algorithm"] for row in report.get("leaderboard", ())}
            if recipe.name not in tried or recipes.filter(known_there).exists():
                continue
            models.filter(pk=pk).update(recipe_source=recipe.dataset_id)
            for copy in algorithms.filter(known_there):
                if not copy.evaluations.exclude(source="fit").exists():  # or someone published it
                    copy.name = f"private recipe {copy.pk}"
                    copy.key = name_key(copy.name)
                    copy.save()


class Migration(migrations.Migration):
    # The first two find algorithms by the names that this one replaces.
    dependencies = [
        ("accounts", "0004_names_to_references"),
        ("advice", "0004_names_to_references"),
        ("fits", "0003_recipe_source"),
    ]
    operations = [migrations.RunPython(hide_borrowed_recipes)]
