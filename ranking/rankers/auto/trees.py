"""Boosted trees that predict a root from one row for each (dataset, candidate).

All candidates share the trees, and are told apart by their family, their record and their probes.
So what size or text does to one linear model is also expected of another that was never run there.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.catalogue.packages import load
from ranking.rankers.auto.targets import RegretTargets
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import Features
from ranking.rankers.forest import Forest
from ranking.rankers.scaling import QuantileScale

_ROUNDS = 100
_SETTINGS = {
    "max_depth": 5,
    "learning_rate": 0.12,
    "colsample_bynode": 0.3,
    "min_child_weight": 8,
    "max_bin": 32,
    "base_score": 0,
    "seed": 0,
    "nthread": 1,
}
_MAX_RESULTS = 30_000
_RECORD = 10  # groups; the record of a candidate with fewer only repeats its few results


@dataclass(frozen=True, eq=False)
class PairFeatures:
    """Describes every candidate on a dataset."""

    resembles: np.ndarray  # (probes, candidates)
    traits: np.ndarray  # (candidates, k): the usual root, then a column for each family
    medians: np.ndarray  # fill a gap, or the trees would learn which release made a profile

    @classmethod
    def fit(cls, evidence: Evidence, targets: RegretTargets) -> Self:
        in_family = np.array(evidence.families)[:, None] == np.unique(evidence.families)
        traits = np.column_stack([targets.usual, in_family])
        medians = QuantileScale.fit(_of_table(evidence.features)).medians
        return cls((evidence.affinity.T > 0) * 1.0, traits, np.nan_to_num(medians))

    def rows(self, features: Features, dataset: np.ndarray, candidate: np.ndarray) -> np.ndarray:
        table = _of_table(features)
        table = np.where(np.isnan(table), self.medians, table)
        probes = len(self.resembles)
        gaps, second_gaps, statistics = np.split(table, [probes, 2 * probes], axis=1)
        middle = np.median(gaps, axis=1, keepdims=True)
        with np.errstate(invalid="ignore"):  # NaN for a candidate that resembles no probe
            own, second = (
                g @ self.resembles / self.resembles.sum(axis=0) for g in (gaps, second_gaps)
            )
        return np.column_stack(
            [
                *(values[dataset, candidate] for values in (own, second, own - middle)),
                np.hstack([statistics, gaps, middle])[dataset],
                self.traits[candidate],
            ]
        )


def _of_table(features: Features) -> np.ndarray:
    return np.hstack(
        [np.sqrt(features.probes), np.sqrt(features.second_probes), features.statistics]
    )


@dataclass(frozen=True, eq=False)
class RegretTrees:
    pairs: PairFeatures
    forest: Forest

    @classmethod
    def fit(cls, evidence: Evidence, targets: RegretTargets) -> Self:
        pairs = PairFeatures.fit(evidence, targets)
        results = np.random.default_rng(0).permutation(np.argwhere(evidence.seen))[:_MAX_RESULTS]
        row, candidate = results.T
        record = np.minimum(evidence.weights @ evidence.seen / _RECORD, 1)
        xgboost = load("xgboost")
        data = xgboost.DMatrix(
            pairs.rows(evidence.features, row, candidate),
            label=targets.roots[row, candidate] - targets.usual[candidate],
            weight=evidence.weights[row] * record[candidate] ** 2,
            nthread=1,
        )
        return cls(pairs, Forest.of_xgboost(xgboost.train(_SETTINGS, data, _ROUNDS)))

    def scores(self, features: Features) -> np.ndarray:
        usual = self.pairs.traits[:, 0]
        row, candidate = np.indices((len(features), len(usual))).reshape(2, -1)
        departures = self.forest.predict(self.pairs.rows(features, row, candidate))
        return -(usual + departures.reshape(len(features), -1))
