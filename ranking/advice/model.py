"""A trained model: all that advice in one metric needs, and the record of how good it has been."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ranking.advice import first_format, storage
from ranking.advice.splits import HierarchySplit, ReadableRule
from ranking.profiles.profile import Profile
from ranking.rankers import art, autogrd, average, baselines, knn
from ranking.rankers.auto import (
    AutoRanker,
    blend,
    neighbours,
    process,
    residuals,
    shrinkage,
    space,
    trees,
)
from ranking.rankers.auto.tuning import Tuning
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import FeatureNames, Features, features_of
from ranking.rankers.fit_times import FitTimes
from ranking.rankers.forest import Forest
from ranking.rankers.meta_features import MetaFeatures
from ranking.rankers.ranker import Ranker
from ranking.rankers.registry import RANKERS
from ranking.rankers.rules import meta_rules
from ranking.rankers.scaling import QuantileScale
from ranking.rankers.validation.report import Measures, ValidationReport
from ranking.vocabulary.metrics import Metric
from ranking.vocabulary.tasks import Task

ENOUGH_GROUPS = 10  # with fewer, a metric borrows, and advice says that evidence is thin

_PART_TITLES = {
    "average": "the average ranking",
    "process": "a Gaussian process",
    "trees": "boosted trees",
}


class DamagedModel(Exception):
    """The bytes are not a model that this version can read."""


@dataclass(frozen=True, eq=False)
class RankingModel:
    metric: Metric
    evidence: Evidence  # at the level of algorithms
    rankers: Mapping[str, Mapping[str, Ranker]]  # by level, then by method
    fit_times: FitTimes
    splits: tuple[HierarchySplit, ...] = ()  # root first
    reports: Mapping[str, ValidationReport] = field(default_factory=dict)  # by level
    borrowed_from: str | None = None  # the related metric that supplied some of the evidence
    own_datasets: int = 0  # those with results in this very metric
    contested: bool = False  # whether this fit ran the contest, or carried its outcome over
    contest_marks: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))

    @property
    def datasets(self) -> int:
        return self.evidence.dataset_count

    @property
    def groups(self) -> int:
        return self.evidence.group_count

    @property
    def results(self) -> int:
        return int(self.evidence.seen.sum())

    @property
    def blend(self) -> blend.Weights:
        """The weight of each part in `auto`'s ranking of algorithms."""
        auto = self.auto("algorithm")
        return auto.blend.weights if auto else blend.AVERAGE

    @property
    def chosen(self) -> str:
        """The same in words."""
        parts = {_PART_TITLES.get(name, name): weight for name, weight in self.blend.items()}
        if len(parts) == 1:
            return next(iter(parts))
        return "a blend of " + ", ".join(f"{name} ({weight:.0%})" for name, weight in parts.items())

    def features(self, profile: Profile) -> Features:
        return features_of([profile], self.metric, self.evidence.features.columns)

    def at(self, level: str) -> Evidence:
        return self._by_family if level == "family" else self.evidence

    def auto(self, level: str) -> AutoRanker | None:
        """None where there is no comparison to learn from."""
        found = self.rankers.get(level, {}).get("auto")
        return found if isinstance(found, AutoRanker) else None

    def ranker(self, level: str, method: str) -> Ranker:
        """A method that is not stored is fitted from the stored evidence when first asked for."""
        if stored := self.rankers[level].get(method):
            return stored
        if (level, method) not in self._fitted_later:
            self._fitted_later[level, method] = RANKERS[method](self.at(level))
        return self._fitted_later[level, method]

    @cached_property
    def _by_family(self) -> Evidence:
        return self.evidence.by_family()

    @cached_property
    def _fitted_later(self) -> dict[tuple[str, str], Ranker]:
        return {}

    def to_bytes(self) -> bytes:
        return storage.dumps(self, STORED_CLASSES)

    @classmethod
    def from_bytes(cls, data: bytes) -> "RankingModel":
        try:
            model = storage.loads(
                bytes(data), STORED_CLASSES, {1: first_format.makers(RankingModel)}
            )
        except _UNREADABLE as error:
            raise DamagedModel(f"The model cannot be read: {error}") from error
        if not isinstance(model, RankingModel):
            raise DamagedModel("The file holds something other than a model.")
        return model


_UNREADABLE = (
    ValueError,
    KeyError,
    TypeError,
    OSError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)

# These keys, and the classes' fields, are the stored format. A class itself may be renamed.
STORED_CLASSES: dict[str, type] = {
    "Model": RankingModel,
    "Split": HierarchySplit,
    "StatedRule": ReadableRule,
    "Metric": Metric,
    "Task": Task,
    "FitTimes": FitTimes,
    "Report": ValidationReport,
    "Measures": Measures,
    "Evidence": Evidence,
    "Features": Features,
    "Columns": FeatureNames,
    "Forest": Forest,
    "MetaFeatures": MetaFeatures,
    "QuantileScale": QuantileScale,
    "MetaRules": meta_rules.MetaRules,
    "MetaRule": meta_rules.LearnedRule,
    "Condition": meta_rules.Condition,
    "Contrast": meta_rules.Contrast,
    "AverageRanker": average.AverageRanker,
    "AutoGRDRanker": autogrd.AutoGRDRanker,
    "NeighboursRanker": knn.NeighboursRanker,
    "ARTRanker": art.ARTRanker,
    "AlwaysRandomForest": baselines.AlwaysRandomForest,
    "BestProbeWins": baselines.BestProbeWins,
    "AutoRanker": AutoRanker,
    "Blend": blend.RankerBlend,
    "Usual": blend.AverageRegret,
    "Process": process.RegretProcess,
    "Basis": process.KernelBasis,
    "Trees": trees.RegretTrees,
    "Pairs": trees.PairFeatures,
    "Space": space.FeatureSpace,
    "Centring": space.Centring,
    "LookAlikes": neighbours.NeighbourResiduals,
    "Caution": shrinkage.CoverageShrinkage,
    "Surprises": residuals.Residuals,
    "Tuning": Tuning,
}
