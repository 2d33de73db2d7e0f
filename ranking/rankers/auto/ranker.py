"""Choose by validation what to predict from, and turn the prediction into an order."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ranking.rankers.auto.caution import Caution
from ranking.rankers.auto.outlook import Outlook
from ranking.rankers.auto.regression import RegretRegression, column_means, root_regrets
from ranking.rankers.auto.relatives import Relatives
from ranking.rankers.average import AverageRanker
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.holdout import group_folds, held_out_scores, regrets_in_order
from ranking.rankers.ranker import Fit

Uses = tuple[str, ...]  # sets of features; none means the average ranking

# The first is kept unless another is clearly better: choosing among equals only adds noise.
_DESIGNS: tuple[Uses, ...] = (
    ("probes", "statistics"),
    ("probes", "statistics", "embedding"),
    ("probes", "statistics", "embedding", "rules"),
)
_MIN_GROUPS = 4
_FOLDS = 5
_PLACE_WEIGHTS = np.array([0.6, 0.25, 0.15])  # steadier to judge by than the first pick alone


@dataclass(frozen=True, eq=False)
class Learned:
    regression: RegretRegression
    relatives: Relatives
    caution: Caution

    @classmethod
    def fit(cls, evidence: Evidence, uses: Uses) -> Self:
        regression, caution = RegretRegression.fit(evidence, uses), Caution.fit(evidence)
        errors = root_regrets(evidence) - regression.predict(evidence.features)
        relatives = Relatives.fit(caution.space.locate(evidence.features), errors)
        return cls(regression, relatives, caution)

    def scores(self, features: Features) -> np.ndarray:
        correction = self.relatives.correction(self.caution.space.locate(features))
        return -self.caution.temper(self.regression.predict(features) + correction, features)


@dataclass(frozen=True, eq=False)
class AutoRanker:
    uses: Uses
    learned: Learned | None
    usual: np.ndarray  # root regrets in the average ranking's order
    errors: np.ndarray  # (candidates, candidates): factors of the root regrets' error covariance
    families: tuple[str, ...] = ()

    @classmethod
    def fit(cls, evidence: Evidence, uses: Uses | None = None) -> Self:
        """With `uses` given, as for a quick refit, nothing is validated."""
        uses = choose(evidence) if uses is None else uses
        targets = root_regrets(evidence)
        places = np.argsort(np.argsort(-AverageRanker.fit(evidence).strengths, kind="stable"))
        usual = np.sort(column_means(targets, evidence.weights))[places] + 1e-6 * places
        learned = Learned.fit(evidence, uses) if uses else None
        fitted = learned.regression.predict(evidence.features) if learned else usual
        errors = _error_factors(targets - fitted, evidence.weights)
        return cls(uses, learned, usual, errors, evidence.families)

    def outlooks(self, features: Features) -> list[Outlook]:
        return [
            Outlook(roots, self.errors.astype(float), self.families)
            for roots in self.roots(features)
        ]

    def roots(self, features: Features) -> np.ndarray:
        """(datasets, candidates): the predicted square roots of the regrets."""
        if self.learned is None:
            return np.tile(self.usual, (len(features), 1))
        return -self.learned.scores(features)

    def scores(self, features: Features) -> np.ndarray:
        """Expected RMV, handed out along the order of the picks."""
        scores = np.empty((len(features), len(self.usual)))
        for row, outlook in zip(scores, self.outlooks(features), strict=True):
            row[outlook.order(np.ones(len(row), bool))] = 1 - np.sort(outlook.expected_regrets)
        return scores


def choose(evidence: Evidence) -> Uses:
    """The best design on held-out groups, or none unless it beats the average ranking there."""
    if evidence.group_count < _MIN_GROUPS:
        return ()
    folds = group_folds(evidence, _FOLDS, seed=1)

    def losses(fit: Fit) -> np.ndarray:
        top = regrets_in_order(held_out_scores(fit, evidence, folds), evidence)[:, :3]
        by_row = np.nan_to_num(top) @ _PLACE_WEIGHTS[: top.shape[1]]
        return np.bincount(evidence.groups, evidence.weights * by_row)[np.unique(evidence.groups)]

    tried = {uses: losses(partial(Learned.fit, uses=uses)) for uses in _DESIGNS}
    best = _DESIGNS[0]
    for uses in _DESIGNS[1:]:
        if _beats(tried[uses], tried[best], standard_errors=2):
            best = uses
    return best if _beats(tried[best], losses(AverageRanker.fit), standard_errors=0) else ()


def _beats(losses: np.ndarray, rival: np.ndarray, standard_errors: float) -> bool:
    gains = rival - losses
    return bool(gains.mean() > standard_errors * gains.std(ddof=1) / np.sqrt(len(gains)))


def _error_factors(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A square root of the errors' covariance, shrunk towards independent errors of one size."""
    known, pull = ~np.isnan(errors), 5
    weighted = np.sqrt(weights[:, None]) * np.nan_to_num(errors)
    counts = weights @ known + pull
    prior = pull * max(float(np.nanmean(errors**2)), 0.003) * np.eye(errors.shape[1])
    covariance = (weighted.T @ weighted + prior) / np.sqrt(np.outer(counts, counts))
    return np.linalg.cholesky(covariance).astype(np.float32)
