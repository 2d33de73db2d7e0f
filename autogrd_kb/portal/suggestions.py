"""Names to offer while someone types. Each list is short, however much is stored."""

from boltons.iterutils import unique
from django.db.models import QuerySet

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, Origin
from autogrd_kb.evaluations.boards import protocols_to_offer
from autogrd_kb.evaluations.models import Algorithm
from ranking.results.standings import protocol_key

OFFERED = 200


def dataset_names(user: User) -> list[str]:
    return _first(_from_team(user), "name")


def group_names(user: User) -> list[str]:
    return _first(_from_team(user).exclude(group=""), "group")


def algorithm_names(user: User, task: str | None) -> list[str]:
    visible = Algorithm.objects.visible_to(user).order_by("name")
    return _first(visible.filter(task=task) if task else visible, "name")


def runnable_names(dataset: Dataset) -> list[str]:
    runnable = Algorithm.objects.known_on(dataset).filter(runnable=True)
    return _first(runnable.order_by("built_in", "name"), "name")


def protocol_names(
    user: User, dataset: Dataset | None = None, first: str | None = None
) -> list[str]:
    """The dataset's own come before the others."""
    own = protocols_to_offer(user, dataset) if dataset else []
    return unique(filter(None, [first, *own, *protocols_to_offer(user)]), protocol_key)


def _from_team(user: User) -> QuerySet:
    return Dataset.objects.visible_to(user).exclude(origin=Origin.STARTER)


def _first(rows: QuerySet, field: str) -> list[str]:
    return list(dict.fromkeys(rows.values_list(field, flat=True)[:OFFERED]))
