"""The standings that a dataset already has, as advice uses and shows them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ranking.profiles.profile import Profile
from ranking.rankers.auto.scenarios import Comparison
from ranking.rankers.evidence import comparable_values
from ranking.rankers.features import regrets_on
from ranking.results.comparison import ties
from ranking.results.standings import Boards, Standing, main_protocol, ranked
from ranking.vocabulary.metrics import Metric


@dataclass(frozen=True, eq=False)
class MeasuredStandings:
    metric: Metric
    profile: Profile
    boards: Boards  # the main protocol first, and then the fuller ones

    @classmethod
    def of(cls, boards: Boards, metric: Metric, profile: Profile) -> Self:
        main = main_protocol(boards)
        protocols = sorted(boards, key=lambda each: (each != main, -len(boards[each]), each))
        return cls(metric, profile, {p: ranked(boards[p], metric) for p in protocols if boards[p]})

    @property
    def protocol(self) -> str | None:
        return next(iter(self.boards), None)

    @cached_property
    def by_algorithm(self) -> Mapping[str, Mapping[str, Standing]]:
        """Each algorithm's standings by protocol, in the order of the boards."""
        found: dict[str, dict[str, Standing]] = defaultdict(dict)
        for protocol, board in self.boards.items():
            for standing in board:
                found[standing.algorithm][protocol] = standing
        return dict(found)

    @cached_property
    def comparisons(self) -> Mapping[str, Comparison]:
        """The regrets under each protocol that compares two or more, the best first."""
        found = {}
        for protocol, board in self.boards.items():
            if values := comparable_values(board):
                gaps = regrets_on(self.profile, np.array(list(values.values())), self.metric)
                found[protocol] = dict(zip(values, gaps.tolist(), strict=True))
        return found

    def failed(self, name: str) -> bool:
        standings = self.by_algorithm.get(name, {}).values()
        return bool(standings) and all(standing.value is None for standing in standings)

    def tied(self, protocol: str) -> frozenset[str]:
        if protocol not in self._ties:
            self._ties[protocol] = ties(self.boards[protocol], self.metric)
        return self._ties[protocol]

    @cached_property
    def _ties(self) -> dict[str, frozenset[str]]:
        return {}


def by_family(comparisons: Sequence[Comparison], families: Mapping[str, str]) -> list[Comparison]:
    """The same comparisons between families, each as its best measured member."""
    merged = (
        {families[name]: gap for name, gap in reversed(list(comparison.items()))}
        for comparison in comparisons
    )
    return [comparison for comparison in merged if len(comparison) > 1]
