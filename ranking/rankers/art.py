"""Forests of approximate ranking trees (ART; Sun and Pfahringer, 2013).

A tree splits to reduce the Spearman distance between the rank vectors in a node. That equals their
squared error, so a multi-output regression forest on the rank vectors is the same model.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.rankers.average import completed_ranks
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.forest import Forest
from ranking.rankers.meta_features import MetaFeatures, RuleKind


@dataclass(frozen=True, eq=False)
class ARTRanker:
    meta: MetaFeatures
    forest: Forest

    @classmethod
    def fit(cls, evidence: Evidence, rules: RuleKind = None) -> Self:
        from sklearn.ensemble import RandomForestRegressor  # slow to import, and only fits need it

        meta = MetaFeatures.fit(evidence, rules)
        forest = RandomForestRegressor(100, max_features="sqrt", min_samples_leaf=2, random_state=0)
        forest.fit(meta.transform(evidence.features), completed_ranks(evidence), evidence.weights)
        return cls(meta, Forest.of(forest))

    def scores(self, features: Features) -> np.ndarray:
        return 1 - self.forest.predict(self.meta.transform(features))
