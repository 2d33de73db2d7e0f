"""Releases 1.0 and 1.1 copied algorithms' names into recommendations and into jobs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import migrations

_BATCH = 500
_GONE = "is no longer in the catalogue."  # also said of another dataset's private recipe


class _AlgorithmFinder:
    def __init__(self, apps: Any) -> None:
        self._namesakes = defaultdict(list)
        rows = apps.get_model("evaluations.Algorithm").objects.order_by("pk")
        for task, name, *row in rows.values_list("task", "name", "pk", "dataset", "dataset__owner"):
            self._namesakes[task, name].append(row)

    def ids(self, task: str, names: list[str], dataset: int | None, user: int | None) -> dict:
        """By name: the dataset's own, the team's, or else the user's. Deleted ones have none."""

        def remoteness(row: list[Any]) -> tuple[bool, ...]:
            _, scope, owner = row
            return scope != dataset, scope is not None, owner != user

        found = {name: self._namesakes[task, name] for name in names}
        return {name: min(rows, key=remoteness)[0] for name, rows in found.items() if rows}


def _batches(records: Any) -> Iterator[list[Any]]:
    last = 0
    while batch := list(records.filter(pk__gt=last).order_by("pk")[:_BATCH]):
        yield batch
        last = batch[-1].pk


def names_to_references(apps: Any, schema_editor: Any) -> None:
    finder = _AlgorithmFinder(apps)
    recommendations = apps.get_model("advice.Recommendation").objects
    for batch in _batches(recommendations.select_related("metric")):
        for each in batch:
            ids = finder.ids(each.metric.task, each.algorithms, each.dataset_id, each.user_id)
            each.algorithm_ids = list(ids.values())
        recommendations.bulk_update(batch, ["algorithm_ids"])

    jobs = apps.get_model("jobs.Job").objects
    for batch in _batches(jobs.filter(kind="evaluate").select_related("dataset")):
        for job in batch:
            names, params = job.payload["algorithms"], job.payload.get("params", {})
            ids = finder.ids(job.dataset.task, names, job.dataset_id, job.owner_id)
            for name in names:
                job.error = job.error.replace(f"{name} {_GONE}", f"An algorithm {_GONE}")
            job.payload = {
                "algorithm_ids": list(ids.values()),
                "params": {str(pk): params[name] for name, pk in ids.items() if name in params},
            }
        jobs.bulk_update(batch, ["payload", "error"])


class Migration(migrations.Migration):
    dependencies = [
        ("advice", "0003_algorithm_ids"),
        ("evaluations", "0003_digests_and_private_names"),
        ("jobs", "0002_open_kinds"),
    ]
    operations = [migrations.RunPython(names_to_references)]
