"""What each member is expected to add to a blend, and to cost, from what it did on other tables.

Each known table is a scenario. It counts for more the more it resembles this table: in a few
statistics, in how its probes compare, and in how the members that have been tried here compare.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.record_table import RecordTable
from ranking.profiles.profile import Profile
from ranking.rankers.features import best_gain, loss_regrets

Traits = tuple[float | None, ...]

_STATISTICS = (
    "categorical_share",
    "most_levels",
    "discrete_share",
    "text_share",
    "target_skewness",
)
_WEIGHT_OF_SIZE = 0.3
_RELATIVES_WEIGHT = 3  # against all the other tables together


def traits_of(profile: Profile) -> Traits:
    statistics = map(profile.statistic, _STATISTICS)
    measured = np.array([*statistics, best_gain(profile), *loss_regrets(profile)], float)
    known = (None if np.isnan(each) else round(each, 5) for each in measured.tolist())
    return profile.rows, profile.features, profile.classes, *known


@dataclass(frozen=True)
class KnownBlend:
    record: BlendRecord
    traits: Traits

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(BlendRecord.from_json(data["record"]), tuple(data["traits"]))


@dataclass(frozen=True, eq=False)
class BlendPrior:
    others: Sequence[KnownBlend] = ()
    traits: Traits = ()  # of this table
    relative: BlendRecord | None = None  # of the last fit on this table, or on a relative

    @cached_property
    def table(self) -> RecordTable:
        records = [each.record for each in self.others]
        return RecordTable([*records, self.relative] if self.relative else records)

    def gains(self, losses: Mapping[str, float]) -> dict[str, float]:
        """The share by which each would lower the loss of a blend of those with these `losses`."""
        table = self.table
        tried = [name for name in losses if name in table.places]
        own = np.log([losses[name] + 1e-300 for name in tried])
        theirs = table.log_losses[:, [table.places[name] for name in tried]]
        distances = _distances(theirs[:, 1:] - theirs[:, :1], own[1:] - own[:1])
        return self._means(table.gains(tried), distances)

    def costs(self) -> dict[str, float]:
        means = self._means(np.log(self.table.costs), 0.0)
        return {name: float(np.exp(mean)) for name, mean in means.items()}

    @cached_property
    def _trait_distances(self) -> np.ndarray:
        known = np.array([each.traits for each in self.others], float)
        known = known.reshape(len(self.others), len(self.traits))
        own = np.array(self.traits, float)
        # Gains on few rows are partly luck, so the first trait, the size, counts once more.
        sizes = np.sum(np.log(known[:, :1] / own[:1]) ** 2, axis=1)
        return _distances(known, own) + _WEIGHT_OF_SIZE * sizes

    def _means(self, values: np.ndarray, distances: Any) -> dict[str, float]:
        """Of each member that some table has a value for."""
        count, is_known = len(self.others), ~np.isnan(values)
        distances = np.broadcast_to(distances, len(values))[:count] + self._trait_distances
        weights = is_known.astype(float)
        weights[:count] *= np.exp(-distances)[:, None]
        weights[count:] *= _RELATIVES_WEIGHT * weights[:count].sum(axis=0) + 1e-300
        sums, totals = np.nansum(weights * values, axis=0), weights.sum(axis=0)
        return {n: float(sums[p] / totals[p]) for n, p in self.table.places.items() if totals[p]}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, sent: Mapping[str, Any]) -> Self:
        others = [KnownBlend.from_json(each) for each in sent["others"]]
        relative = sent["relative"] and BlendRecord.from_json(sent["relative"])
        return cls(others, tuple(sent["traits"]), relative)


def _distances(known: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The mean squared difference from each row, in standardised ranks. A gap is the median."""
    values = np.vstack([known, own])[:, ~np.isnan(own)]
    ranks = np.nansum(np.sign(values[:, None] - values), axis=1)
    ranks /= np.sqrt(np.sum(ranks**2, axis=0) / np.sum(~np.isnan(values), axis=0)) + 1e-9
    return np.sum((ranks[:-1] - ranks[-1]) ** 2, axis=1) / max(values.shape[1], 1)
