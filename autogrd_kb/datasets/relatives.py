"""Which other datasets are the same table, a later snapshot of it, or merely alike."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.groups import group_to_join, is_private_name
from autogrd_kb.datasets.models import Dataset, DatasetProfile, DatasetQuerySet, Visibility
from ranking.profiles.embedding.distance import graphlet_distances


@dataclass(frozen=True)
class SimilarDataset:
    id: int
    name: str
    group: str
    distance: float


def duplicate_of(user: User | None, dataset: Dataset) -> Dataset | None:
    earlier = Dataset.objects.visible_to(user).filter(pk__lt=dataset.pk)
    return _first(earlier, content_hash=dataset.content_hash)


def sibling_of(user: User | None, dataset: Dataset) -> Dataset | None:
    """An earlier dataset with the same columns and target, whose group this one could join."""
    if dataset.group:
        return None
    earlier = Dataset.objects.visible_to(user).filter(pk__lt=dataset.pk)
    sibling = _first(earlier, schema_hash=dataset.schema_hash)
    return sibling if sibling and group_to_join(sibling) else None


def offered_group(user: User | None, dataset: Dataset) -> str | None:
    """What the group would be called. A private sibling does not name a shared dataset's."""
    if not (sibling := sibling_of(user, dataset)):
        return None
    hidden = dataset.is_shared and is_private_name(user, sibling.group_name)
    return dataset.name if hidden else sibling.group_name


def join_duplicate(dataset: Dataset) -> None:
    """Put a copy of a table in the original's group. Everyone may see a group's name."""
    if not dataset.group:
        shared = Dataset.objects.filter(visibility=Visibility.TEAM)
        earlier = shared.filter(Q(pk__lt=dataset.pk) if dataset.pk else Q())
        if original := _first(earlier, content_hash=dataset.content_hash):
            dataset.group = group_to_join(original)


def similar_datasets(user: User | None, dataset: Dataset) -> list[SimilarDataset]:
    """The task's other datasets, nearest first by graphlet correlation distance."""
    require_ready(dataset)
    own = dataset.profile
    if own.embedding is None:
        return []
    others = (
        Dataset.objects.visible_to(user)
        .filter(task=dataset.task, profile__embedding_version=own.embedding_version)
        .exclude(pk=dataset.pk)
    )
    rows = list(others.values_list("pk", "name", "group", "profile__embedding"))
    if not rows:
        return []
    distances = graphlet_distances(
        DatasetProfile.unpack([own.embedding])[0], DatasetProfile.unpack(row[3] for row in rows)
    )
    nearest = np.argsort(distances, kind="stable")
    return [
        SimilarDataset(rows[i][0], rows[i][1], rows[i][2], float(distances[i])) for i in nearest
    ]


def _first(datasets: DatasetQuerySet, **hashes: str) -> Dataset | None:
    return datasets.filter(**hashes).order_by("pk").first() if all(hashes.values()) else None
