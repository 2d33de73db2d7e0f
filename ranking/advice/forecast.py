"""All that is expected on one dataset: the model's outlook, informed by what has been measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from ranking.advice.measured import MeasuredStandings, by_family
from ranking.advice.model import RankingModel
from ranking.advice.relatives import MAX_RELATIVES, Relative
from ranking.advice.winner import Winner, find_winner, noise_on
from ranking.profiles.profile import Profile
from ranking.rankers.auto.scenarios import Comparison, RegretScenarios
from ranking.rankers.features import Features
from ranking.results.standings import Boards
from ranking.vocabulary.metrics import Metric

_CHAMPIONS = 2
_DRIFT = 0.01  # in regret: how far a gap between two algorithms moves from a relative to the next


@dataclass(frozen=True, eq=False)
class Forecast:
    model: RankingModel
    features: Features
    measured: MeasuredStandings
    relatives: Sequence[tuple[str, MeasuredStandings]]

    @classmethod
    def of(
        cls, model: RankingModel, profile: Profile, known: Boards, relatives: Sequence[Relative]
    ) -> Self:
        kin = [r for r in relatives if r.boards and r.profile.task == profile.task][:MAX_RELATIVES]
        return cls(
            model,
            model.features(profile),
            MeasuredStandings.of(known, model.metric, profile),
            [(r.name, MeasuredStandings.of(r.boards, model.metric, r.profile)) for r in kin],
        )

    @cached_property
    def prior(self) -> RegretScenarios:
        """Of the algorithms, from the profile alone."""
        return self._prior("algorithm")

    @cached_property
    def winner(self) -> Winner | None:
        return find_winner(self.measured, self.relatives, self.prior)

    @property
    def champions(self) -> list[str]:
        """The team's own algorithms that head a board here, or else on the newest relative.

        Little else is known of them, so they are worth a look even if their lead was not clear.
        """
        proven = set(compress(self.prior.names, self.prior.proven))
        here = [next(iter(comparison)) for comparison in self._own]
        there = [next(iter(comparison)) for comparison in self._hints[:1]]
        there = [name for name in there if name not in self.measured.by_algorithm]
        return [name for name in dict.fromkeys(here + there) if name not in proven][:_CHAMPIONS]

    @cached_property
    def algorithms(self) -> RegretScenarios:
        outlook, winner = self.prior.hinted(self._hints, self._noise).given(self._own), self.winner
        if winner and all(duel.dataset for duel in winner.duels):
            outlook = outlook.with_newcomers([{winner.name: 0, winner.duels[0].rival: winner.lead}])
        leaders = {
            b[0].algorithm: b[0].value for b in reversed(list(self.measured.boards.values()))
        }
        return within_bounds(outlook, leaders, self.model.metric)

    def families(self, family_of: Mapping[str, str]) -> RegretScenarios:
        hints, own = (by_family(each, family_of) for each in (self._hints, self._own))
        outlook = self._prior("family").hinted(hints, self._noise).given(own)
        leaders = {family_of[b[0].algorithm]: b[0].value for b in self.measured.boards.values()}
        return within_bounds(outlook, leaders, self.model.metric)

    def _prior(self, level: str) -> RegretScenarios:
        auto = self.model.auto(level)
        if auto is None:
            return RegretScenarios((), np.zeros((1, 0)), *np.zeros((3, 0), bool))
        return next(auto.outlooks(self.features))

    @property
    def _own(self) -> list[Comparison]:
        return list(self.measured.comparisons.values())

    @property
    def _hints(self) -> list[Comparison]:
        """Each relative's fullest comparison."""
        return [next(iter(m.comparisons.values())) for _, m in self.relatives if m.comparisons]

    @property
    def _noise(self) -> float:
        return _DRIFT + noise_on(self.measured)


def within_bounds(
    outlook: RegretScenarios, scores: Mapping[str, float | None], metric: Metric
) -> RegretScenarios:
    """With an accuracy of 0.99 in hand, nothing else can be 5% better."""
    if not metric.higher_is_better or metric.minimum is None or metric.maximum is None:
        return outlook
    known = {name: v for name, v in scores.items() if v is not None and name in outlook.columns}
    if not known:
        return outlook
    best = max(known, key=known.__getitem__)
    return outlook.capped(best, (metric.maximum - known[best]) / (metric.maximum - metric.minimum))
