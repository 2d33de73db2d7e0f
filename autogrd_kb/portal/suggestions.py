"""Names to offer while someone types. Each list is short, however much is stored."""

from django.db.models import QuerySet

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, Origin
from autogrd_kb.evaluations.models import Algorithm, Evaluation

OFFERED = 200


def dataset_names(user: User) -> list[str]:
    return _first(_from_team(user), "name")


def group_names(user: User) -> list[str]:
    return _first(_from_team(user).exclude(group=""), "group")


def algorithm_names(user: User, task: str | None) -> list[str]:
    visible = Algorithm.objects.visible_to(user).order_by("name")
    return _first(visible.filter(task=task) if task else visible, "name")


def protocol_names(dataset: Dataset) -> list[str]:
    named = Evaluation.objects.live().filter(dataset=dataset).exclude(protocol="")
    return _first(named.order_by("protocol").distinct(), "protocol")


def _from_team(user: User) -> QuerySet:
    return Dataset.objects.visible_to(user).exclude(origin=Origin.STARTER)


def _first(rows: QuerySet, field: str) -> list[str]:
    return list(dict.fromkeys(rows.values_list(field, flat=True)[:OFFERED]))
