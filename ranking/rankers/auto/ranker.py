"""From the blend's prediction to an outlook, and to an order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.rankers.auto.blend import AVERAGE, RankerBlend
from ranking.rankers.auto.neighbours import NeighbourResiduals
from ranking.rankers.auto.residuals import Residuals
from ranking.rankers.auto.scenarios import RegretScenarios
from ranking.rankers.auto.shrinkage import TRUSTED, CoverageShrinkage
from ranking.rankers.auto.targets import centred
from ranking.rankers.auto.tuning import Tuning, tune
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features


@dataclass(frozen=True, eq=False)
class AutoRanker:
    candidates: tuple[str, ...]
    families: tuple[str, ...]
    tuning: Tuning
    blend: RankerBlend
    look_alikes: NeighbourResiduals
    caution: CoverageShrinkage
    surprises: Residuals
    surprises_without_probes: Residuals

    @classmethod
    def fit(cls, evidence: Evidence, tuning: Tuning | None = None) -> Self:
        """With `tuning` given, as for a quick refit, nothing is validated."""
        tuning = tuning or tune(evidence)
        return cls.around(RankerBlend.fit(evidence, tuning.weights), evidence, tuning)

    @classmethod
    def around(cls, blend: RankerBlend, evidence: Evidence, tuning: Tuning) -> Self:
        features, caution = evidence.features, CoverageShrinkage.fit(evidence)
        errors = centred(np.sqrt(evidence.regrets) - blend.roots(features, tuning.large_share))
        return cls(
            evidence.candidates,
            evidence.families,
            tuning,
            blend,
            NeighbourResiduals.fit(caution.space.locate(features), errors),
            caution,
            Residuals.fit(evidence, blend.plain_roots(features), caution.proven, tuning.regret),
            Residuals.fit(evidence, blend.plain_roots(features.without("probes")), caution.proven),
        )

    def trust(self, features: Features) -> np.ndarray:
        kinship = self.look_alikes.kinship(self.caution.space.locate(features))
        return self.caution.trust(features, kinship)

    def roots(self, features: Features) -> np.ndarray:
        """(datasets, candidates): the predicted square roots of the regrets."""
        roots = self.blend.roots(features, self.tuning.large_share)
        if self.blend.weights != AVERAGE:  # if profiles tell nothing, neither does looking alike
            roots += self.look_alikes.correction(self.caution.space.locate(features))
        return self.caution.temper(roots, self.trust(features))

    def outlooks(self, features: Features) -> Iterator[RegretScenarios]:
        proven = self.caution.proven
        datasets = zip(self.roots(features), self.trust(features), features.unprobed, strict=True)
        for roots, trust, unprobed in datasets:
            surprises = self.surprises_without_probes if unprobed else self.surprises
            scenarios = surprises.scenarios(roots, proven)
            credible = trust >= TRUSTED * trust.max()
            yield RegretScenarios(
                self.candidates, scenarios, credible, proven, np.zeros_like(proven), roots
            )

    def scores(self, features: Features) -> np.ndarray:
        """Expected RMV, handed out along the order of the picks."""
        scores = np.empty((len(features), len(self.candidates)))
        for row, outlook in zip(scores, self.outlooks(features), strict=True):
            order = outlook.order(np.ones(len(row), bool), self.families)
            row[order] = 1 - np.sort(outlook.expected_regrets) - 1e-9 * np.arange(len(row))
        return scores
