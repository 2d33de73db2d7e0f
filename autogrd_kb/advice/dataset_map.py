"""Datasets laid out on a plane, so that those with similar embeddings lie close together."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from autogrd_kb.accounts.models import User
from autogrd_kb.advice.win_rates import AlgorithmRecord
from autogrd_kb.datasets.models import Dataset, DatasetProfile, Origin
from ranking.profiles.profile import EMBEDDING_VERSION


@dataclass(frozen=True)
class MapPoint:
    id: int
    name: str
    starter: bool
    x: float
    y: float
    winner: str  # empty if no results on it are compared
    family: str


@dataclass(frozen=True)
class DatasetMap:
    places: list[MapPoint]
    explained: float  # the share of the embeddings' variance that the plane keeps

    def families(self) -> list[tuple[str, int]]:
        """How many datasets each has won, the most first and the undecided last."""
        counts = Counter(place.family for place in self.places)
        return sorted(counts.items(), key=lambda entry: (not entry[0], -entry[1]))


def dataset_map(user: User, task: str, winners: Mapping[int, AlgorithmRecord]) -> DatasetMap:
    """The plane is that of the first two principal components."""
    embedded = Dataset.objects.visible_to(user).filter(
        task=task, profile__embedding_version=EMBEDDING_VERSION
    )
    rows = list(embedded.order_by("pk").values_list("pk", "name", "origin", "profile__embedding"))
    if not rows:
        return DatasetMap([], 0)
    embeddings = DatasetProfile.unpack(row[3] for row in rows)
    centred = embeddings - embeddings.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    plane = axes[:, :-3:-1]
    # An axis has no sign of its own. Fixing one keeps the map from flipping as datasets arrive.
    plane *= np.sign(plane[np.abs(plane).argmax(axis=0), [0, 1]])
    places = []
    for (pk, name, origin, _), (x, y) in zip(rows, (centred @ plane).tolist(), strict=True):
        won = (winners[pk].name, winners[pk].family) if pk in winners else ("", "")
        places.append(MapPoint(pk, name, origin == Origin.STARTER, x, y, *won))
    total = variances.sum()
    return DatasetMap(places, float(variances[-2:].sum() / total) if total > 0 else 1)
