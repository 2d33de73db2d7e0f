"""Forests of approximate ranking trees (ART; Sun and Pfahringer, 2013).

A tree splits to reduce the Spearman distance between the rank vectors in a node. That equals their
squared error, so a multi-output regression forest on the rank vectors is the same model.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ranking.rankers.average import completed_ranks
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.forest import Forest
from ranking.rankers.meta_features import MetaFeatures, RuleKind

_MAX_ROWS = 1000  # for one tree
_RANK_STEPS = 64  # a leaf needs no finer ranks, and they would be most of a stored model


@dataclass(frozen=True, eq=False)
class ARTRanker:
    meta: MetaFeatures
    forest: Forest

    @classmethod
    def fit(cls, evidence: Evidence, rules: RuleKind = None) -> Self:
        return cls.on(MetaFeatures.fit(evidence, rules), evidence)

    @classmethod
    def on(cls, meta: MetaFeatures, evidence: Evidence, trees: int = 100) -> Self:
        from sklearn.ensemble import RandomForestRegressor  # slow to import, and only fits need it

        grown = RandomForestRegressor(
            trees,
            max_features="sqrt",
            min_samples_leaf=2,
            max_samples=min(len(evidence), _MAX_ROWS),
            random_state=0,
        ).fit(meta.transform(evidence.features), completed_ranks(evidence), evidence.weights)
        forest = Forest.of_scikit_learn(grown)
        ranks = (forest.values * _RANK_STEPS).round() / _RANK_STEPS
        return cls(meta, replace(forest, values=ranks.astype(np.float16)))

    def scores(self, features: Features) -> np.ndarray:
        return 1 - self.forest.predict(self.meta.transform(features))
