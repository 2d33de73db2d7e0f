"""What a model remembers of its training rows, to judge new rows by. It holds no row."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn.utils.extmath import randomized_svd

from ranking.fitting.distribution import Distribution, measured
from ranking.fitting.objective import Objective
from ranking.fitting.report import frozen
from ranking.fitting.saved_metric import SavedMetric
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.tables import Layout

_MOST_ROWS = 50_000  # a sample of a larger table. Its levels are still counted in full
_FACTORS, _ROWS_FOR_FACTORS = 16, 3000
_ROWS_FOR_MEAN = 1500


@dataclass(frozen=True)
class TrainingSummary:
    columns: Mapping[str, Distribution]
    # A Gaussian copula: each column's loadings on a few common factors.
    loadings: tuple[tuple[float, ...], ...]
    metric: SavedMetric
    constant: tuple[Any, Any]  # the output and the decision of the best constant guess, or rate
    mean_output: Any  # of the model
    group_size: float = 1.0
    weight_column: str | None = None

    @classmethod
    def of(
        cls, training: TrainingData, objective: Objective, settings: FitSettings, blend: Any
    ) -> Self:
        table = training.table
        features, target = table.features, table.target.astype(float)
        groups = groups_of(table.layout, features)
        shuffled = np.random.default_rng(0).permutation(len(features))
        columns = {}
        for name, column in features.items():
            rows = shuffled if name in table.layout.levels else shuffled[:_MOST_ROWS]
            within = None if groups is None else groups[rows]
            columns[name] = Distribution.of(column.iloc[rows], target[rows], within)
        truth, weights = table.target, training.weights
        if training.exposure:
            exposure = features[training.exposure].to_numpy()
            truth, weights = truth / exposure, exposure * (1 if weights is None else weights)
        guess = objective.constant(truth, weights, len(table.classes))
        return cls(
            columns,
            _loadings(columns, features.iloc[shuffled[:_ROWS_FOR_FACTORS]]),
            SavedMetric.of(objective, settings.metric),
            frozen([np.asarray(part).tolist() for part in guess]),
            frozen(blend.output(features.iloc[shuffled[:_ROWS_FOR_MEAN]]).mean(axis=0).tolist()),
            group_size(groups),
            settings.sample_weight if isinstance(settings.sample_weight, str) else None,
        )

    def is_novel(self, layout: Layout, features: pd.DataFrame) -> np.ndarray:
        """Which rows are of a later time, or of a new entity, where such rows proved harder."""
        if not (layout.split and layout.split.is_cautious and layout.split.column in features):
            return np.full(len(features), bool(layout.split and layout.split.is_cautious))
        known, cells = self.columns[layout.split.column], features[layout.split.column]
        if known.kind == "level":
            return ~cells.isin(known.values).to_numpy()
        return (measured(cells) > known.bounds[1]) | (not layout.split.goes_forward)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "columns": [[name, vars(each)] for name, each in self.columns.items()],
            "metric": vars(self.metric),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        known = {f.name: frozen(stored[f.name]) for f in fields(cls) if f.name in stored}
        known["metric"] = SavedMetric(**stored["metric"])
        known["columns"] = {
            name: Distribution(**{key: frozen(value) for key, value in each.items()})
            for name, each in stored["columns"]
        }
        return cls(**known)


def group_column(layout: Layout) -> str | None:
    """The column whose rows belong together: the user named it, or the fit found it."""
    split = layout.split
    return layout.group_column or (split.column if split and split.kind == "entity" else None)


def groups_of(layout: Layout, features: pd.DataFrame) -> np.ndarray | None:
    if (column := group_column(layout)) in features:
        return pd.factorize(features[column], use_na_sentinel=False)[0]
    return pd.factorize(features.index)[0] if column and features.index.name == "group" else None


def group_size(groups: np.ndarray | None) -> float:
    """The size of a row's group, on average over the rows."""
    return 1.0 if groups is None else float(np.bincount(groups)[groups].mean())


def _loadings(columns: Mapping[str, Distribution], sample: pd.DataFrame) -> Any:
    scores = ndtri(np.column_stack([each.ranks(sample[name]) for name, each in columns.items()]))
    scores = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-6)
    _, strengths, directions = randomized_svd(scores, min(_FACTORS, *scores.shape), random_state=0)
    return frozen((directions.T * strengths / np.sqrt(len(scores))).round(3).tolist())
