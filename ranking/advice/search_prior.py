"""What a search plans from: each algorithm's expected regret and cost, and what to try next."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from ranking.advice.forecast import Forecast, within_bounds
from ranking.advice.model import RankingModel
from ranking.advice.picks import can_run
from ranking.advice.relatives import Relative
from ranking.profiles.profile import Profile
from ranking.profiles.vocabulary import CONSTANT_PROBE
from ranking.rankers.auto.scenarios import RegretScenarios
from ranking.results.standings import Boards, regrets
from ranking.vocabulary.metrics import Metric
from ranking.vocabulary.tasks import Task

_MASKS = ("credible", "proven", "tried")


@dataclass(frozen=True, eq=False)
class SearchPrior:
    metric: Metric
    constant: float | None  # the constant predictor's score
    outlook: RegretScenarios
    costs: Mapping[str, float | None]  # seconds for one fit, of each that can run on the table
    winner: str | None = None  # on the dataset or its relatives

    @classmethod
    def of(
        cls,
        model: RankingModel,
        profile: Profile,
        known: Boards | None = None,
        relatives: Sequence[Relative] = (),
    ) -> Self:
        """`known` scores inform it, but a search has yet to try everything for itself."""
        forecast = Forecast.of(model, profile, known or {}, relatives)
        outlook, seconds = forecast.algorithms, model.fit_times.on(profile)
        return cls(
            model.metric,
            profile.probe_score(CONSTANT_PROBE, model.metric.name),
            replace(outlook, tried=np.zeros_like(outlook.tried)),
            {n: seconds.get(n) for n in outlook.names if can_run(n, profile)},
            forecast.winner.name if forecast.winner else None,
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.costs)

    def expected_regret(self, name: str) -> float:
        return float(self.outlook.expected_regrets[self.outlook.columns[name]])

    def seconds(self, name: str) -> float | None:
        return self.costs.get(name)

    def given(self, scores: Mapping[str, float]) -> Self:
        """With all the scores so far, under one protocol. A name may be new."""
        if not scores:
            return self
        gaps = regrets(np.array(list(scores.values()), float), self.metric, self.constant)
        outlook = self.outlook.given([dict(zip(scores, gaps.tolist(), strict=True))])
        return replace(self, outlook=within_bounds(outlook, scores, self.metric))

    def gains(self, among: Collection[str] | None = None) -> dict[str, float]:
        """For each untried one, how far it is expected to lower the regret of the best so far."""
        gains = self.outlook.gains()
        return {self.outlook.names[c]: float(gains[c]) for c in np.flatnonzero(self._open(among))}

    def order(self, among: Collection[str] | None = None) -> list[str]:
        """The untried ones, each chosen to complement those tried and those before it."""
        outlook = self.outlook
        first = outlook.columns[self.winner] if self.winner else None
        if first is None or outlook.tried[first]:
            first = min(np.flatnonzero(outlook.tried).tolist(), default=None)
        order = outlook.order(self._open(among) | outlook.tried, first=first)
        return [outlook.names[column] for column in order if not outlook.tried[column]]

    def _open(self, among: Collection[str] | None) -> np.ndarray:
        wanted = self.costs.keys() & set(self.costs if among is None else among)
        return np.array([name in wanted for name in self.outlook.names], bool) & ~self.outlook.tried

    def to_json(self) -> dict[str, Any]:
        outlook = self.outlook
        return {
            "metric": asdict(self.metric),
            "constant": self.constant,
            "costs": dict(self.costs),
            "winner": self.winner,
            "names": list(outlook.names),
            "scenarios": outlook.scenarios.round(5).tolist(),
            "roots": None if outlook.roots is None else outlook.roots.tolist(),
            **{name: getattr(outlook, name).tolist() for name in _MASKS},
        }

    @classmethod
    def from_json(cls, sent: Mapping[str, Any]) -> Self:
        metric = sent["metric"]
        outlook = RegretScenarios(
            tuple(sent["names"]),
            np.array(sent["scenarios"], float),
            roots=None if sent["roots"] is None else np.array(sent["roots"]),
            **{name: np.array(sent[name], bool) for name in _MASKS},
        )
        typed = {"task": Task(metric["task"]), "aliases": tuple(metric["aliases"])}
        return cls(
            Metric(**metric | typed), sent["constant"], outlook, sent["costs"], sent["winner"]
        )
