"""How good the advice was on held-out groups. `dataclasses.asdict` gives the JSON."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Measures:
    """Means over datasets, each group weighing the same."""

    datasets: int
    rmv_at_1: float  # percent
    rmv_at_3: float
    regret_at_1: float  # percent: 100 − RMV
    regret_at_3: float
    best_share: float  # 0 to 1
    mrr: float
    spearman: float
    intervals: Mapping[str, tuple[float, float]]  # 95%, by the name of a measure above
    top_k: tuple[float, ...]  # RMV of the best of the first 1, 2, … picks


@dataclass(frozen=True)
class ValidationReport:
    metric: str
    level: str
    datasets: int
    groups: int
    folds: int
    methods: Mapping[str, Measures]
    by_size: Mapping[str, Mapping[str, Measures]]  # "under 300 rows" → method → measures
    by_origin: Mapping[str, Mapping[str, Measures]]  # "team" and "starter"
    friedman_p: float | None  # that all methods are alike
    wilcoxon_p: Mapping[str, float]  # that a method is no different from the average ranking


@dataclass(frozen=True)
class MethodRecord:
    """One method's line of a report, as it comes with advice."""

    datasets: int
    groups: int
    regret_at_1: float  # percent
    regret_at_3: float
    best_share: float
    average_regret_at_1: float  # the average ranking's
    text: str
