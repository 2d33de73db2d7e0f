"""A weighted mean of rankers: `auto`'s own two, and two of the papers'."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.rankers.art import ARTRanker
from ranking.rankers.auto.large import moved, usual_when_large
from ranking.rankers.auto.process import RegretProcess
from ranking.rankers.auto.targets import RegretTargets, centred
from ranking.rankers.auto.trees import RegretTrees
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.knn import NeighboursRanker
from ranking.rankers.meta_features import MetaFeatures, RuleKind
from ranking.rankers.ranker import Ranker

Weights = Mapping[str, float]  # by part; they sum to 1

PARTS = ("process", "trees", "art+hmr", "knn+hmr")
AVERAGE: Weights = {"average": 1.0}

_RANK_PARTS = ("art+hmr", "knn+hmr")  # these predict ranks, and the others roots
_ART_TREES = 40


@dataclass(frozen=True, eq=False)
class AverageRegret:
    """The same roots for every dataset."""

    roots: np.ndarray

    def scores(self, features: Features) -> np.ndarray:
        return np.tile(-self.roots, (len(features), 1))


@dataclass(frozen=True, eq=False)
class RankerBlend:
    weights: Weights
    parts: Mapping[str, Ranker]
    rank_scale: float = 1.0  # the roots that lie between the first and the last rank
    when_large: np.ndarray | None = None

    @classmethod
    def fit(cls, evidence: Evidence, weights: Weights, rules: RuleKind = "hmr") -> Self:
        targets = RegretTargets.of(evidence)
        if weights == AVERAGE:
            return cls(weights, {"average": AverageRegret(targets.usual)})
        meta = MetaFeatures.fit(evidence, rules)
        fits: dict[str, Callable[[], Ranker]] = {
            "process": lambda: RegretProcess.fit(evidence, targets, meta),
            "trees": lambda: RegretTrees.fit(evidence, targets),
            "art+hmr": lambda: ARTRanker.on(meta, evidence, _ART_TREES),
            "knn+hmr": lambda: NeighboursRanker.on(meta, evidence),
        }
        quartiles = np.quantile(targets.usual, [0.25, 0.75])
        parts = {name: fits[name]() for name in ("process", *weights.keys() - {"process"})}
        return cls(
            weights,
            dict(sorted(parts.items())),
            2 * float(np.ptp(quartiles)),
            usual_when_large(evidence),
        )

    def plain_roots(self, features: Features) -> np.ndarray:
        """By the one part that also predicts a dataset's level, and hardly fits its own rows."""
        return -(self.parts.get("process") or self.parts["average"]).scores(features)

    def roots(self, features: Features, large_share: float) -> np.ndarray:
        level = self.plain_roots(features).mean(axis=1, keepdims=True)
        opinion = np.tensordot(list(self.weights.values()), self.opinions(features), 1)
        if self.when_large is not None:
            opinion = moved(opinion, self.when_large, features, large_share)
        return level + opinion

    def opinions(self, features: Features) -> np.ndarray:
        """(weights, datasets, candidates): each part's roots, less their mean."""
        scales = {name: self.rank_scale if name in _RANK_PARTS else 1 for name in self.weights}
        return np.array([-s * centred(self.parts[n].scores(features)) for n, s in scales.items()])
