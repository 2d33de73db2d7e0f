"""A dataset's relatives: those of its group, and other snapshots of the same table."""

import math
from dataclasses import dataclass

from ranking.profiles.profile import Profile
from ranking.profiles.vocabulary import CONSTANT_PROBE
from ranking.results.standings import Boards
from ranking.vocabulary.tasks import Task

MAX_RELATIVES = 24

# Shares and correlations, which depend neither on a table's units nor much on its size.
_STABLE_STATISTICS = (
    "categorical_share",
    "binary_share",
    "discrete_share",
    "missing_share",
    "feature_correlation",
    "intrinsic_dimension",
    "class_balance",
    "largest_class_share",
    "strongest_association",
    "mean_association",
)
_MAX_DISTANCE = 0.06
_MORE_FEATURES = 0.1
_RESCALED = 2


@dataclass(frozen=True)
class Relative:
    name: str
    profile: Profile
    boards: Boards
    same_group: bool = False


def is_close(one: Profile, other: Profile) -> bool:
    """Whether two profiles are as alike as two snapshots of one table tend to be."""
    if (one.task, one.classes) != (other.task, other.classes):
        return False
    if abs(one.features - other.features) > _MORE_FEATURES * max(one.features, other.features):
        return False
    if one.task == Task.REGRESSION:
        small, large = sorted(p.probe_score(CONSTANT_PROBE, "mae") or 0 for p in (one, other))
        if large > _RESCALED * small > 0:
            return False
    pairs = ((one.statistic(name), other.statistic(name)) for name in _STABLE_STATISTICS)
    gaps = [a - b for a, b in pairs if a is not None and b is not None]
    return (
        len(gaps) > len(_STABLE_STATISTICS) / 2
        and math.hypot(*gaps) / math.sqrt(len(gaps)) < _MAX_DISTANCE
    )
