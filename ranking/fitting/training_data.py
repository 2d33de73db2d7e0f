"""A whole table to fit on, with the weights of its rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ranking.catalogue.estimator import as_call
from ranking.catalogue.snippet import WeightsCode
from ranking.fitting.labelled_rows import LabelledRows, checked_weights
from ranking.fitting.objective import (
    PINBALL,
    Objective,
    default_metric,
    objective_for,
    pinball_scorer,
)
from ranking.fitting.report import HistoryReport
from ranking.fitting.settings import FitSettings
from ranking.runner.cross_fit import FoldData
from ranking.runner.folds import Splitter
from ranking.runner.run import EVERY_ROW
from ranking.runner.split_choice import with_split
from ranking.tables import ReadOptions, Table, read_table
from ranking.tables.columns.names import find_column
from ranking.tables.split import SplitRule
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import metric_key
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import counted

_GIVEN_WEIGHTS = "globals().get('sample_weight')"  # the code runs without them too


@dataclass(frozen=True, eq=False)
class TrainingData:
    table: Table
    row_ids: np.ndarray  # a frame's own index if that is of whole numbers, or else positions
    weights: np.ndarray | None = None
    weights_code: WeightsCode = None
    exposure: str | None = None  # one of the table's features, which no member learns from
    holdout: LabelledRows | None = None  # the user's own test rows
    # Of a table that was made from several snapshots:
    recency: np.ndarray | None = None
    snapshots: np.ndarray | None = None
    history: HistoryReport | None = None

    def in_folds(self, splitter: Splitter) -> FoldData:
        """With an exposure, members learn the rate, from rows that weigh as much as theirs."""
        if self.exposure is None:
            return FoldData(self.table, splitter, self.weights, recency=self.recency)
        table, exposure = self.table, self.table.features[self.exposure].to_numpy()
        features = table.features.drop(columns=self.exposure)
        rates = replace(table, features=features, target=table.target / exposure)
        weights = exposure if self.weights is None else exposure * self.weights
        return FoldData(rates, splitter, weights, exposure, self.recency)

    def objective(self, settings: FitSettings) -> Objective:
        table, asked = self.table, settings.metric
        if settings.quantile is not None and not isinstance(asked, Objective):
            if asked and metric_key(str(getattr(asked, "name", asked))) not in PINBALL:
                raise InputError("A quantile is scored by its pinball loss. Leave out `metric`.")
            asked = pinball_scorer(settings.quantile)
        elif asked in (None, ""):
            asked = default_metric(table, has_exposure=self.exposure is not None)
        if not isinstance(asked, Objective):
            asked = objective_for(table.task, asked, table.labels)
        return asked.for_target(self.in_folds(Splitter("", ())).table.target, self.weights)

    def signs(self, settings: FitSettings) -> dict[int, int]:
        """The monotone constraints, by each column's place among the numbers that members see."""
        features, signs = self.table.features, {}
        numbers = [name for name in features.select_dtypes("float") if name != self.exposure]
        for asked, sign in settings.monotone.items():
            if (name := find_column(asked, list(features), "monotone column")) not in numbers:
                raise InputError(f"{name!r} is no numeric feature, so it cannot be monotone.")
            if len(self.table.classes) > 2:
                raise InputError("A monotone constraint needs two classes, or a quantity.")
            signs[numbers.index(name)] = int(sign)
        return {place: sign for place, sign in signs.items() if sign}


def read_training_data(
    source: Any,
    options: ReadOptions,
    settings: FitSettings,
    name: str | None = None,
    split: SplitRule | None = None,
) -> TrainingData:
    """`source` is a frame or a file's path. `name` and `split` are those of a stored dataset."""
    table = read_whole_table(source, options, settings, name)
    data = prepared(table, row_ids(source, table.positions), settings)
    return replace(data, table=with_split(data.table, split))


def read_whole_table(
    source: Any, options: ReadOptions, settings: FitSettings, name: str | None = None
) -> Table:
    """With the columns that the settings name as numbers, whatever they look like."""
    named = (settings.sample_weight, settings.exposure, *settings.monotone)
    numbers = {each: "numeric" for each in named if isinstance(each, str)}
    options = replace(options, column_types={**numbers, **options.column_types})
    if settings.needs_a_quantity:
        if options.task == Task.CLASSIFICATION:
            raise InputError("An exposure or a quantile needs a quantity: set task to regression.")
        options = replace(options, task=Task.REGRESSION)
    return read_table(source, options, name=name, max_rows=EVERY_ROW)


def prepared(table: Table, ids: np.ndarray, settings: FitSettings) -> TrainingData:
    data, weights = TrainingData(table, ids), settings.sample_weight
    if isinstance(weights, str):
        data = _with_weight_column(table, ids, weights)
    elif weights is not None:
        weights = checked_weights(_of_kept_rows(weights, table))
        data = replace(data, weights=weights, weights_code=_GIVEN_WEIGHTS)
    if settings.exposure is None:
        return data
    return replace(data, exposure=checked_exposure(data.table, settings.exposure))


def row_ids(source: Any, positions: np.ndarray) -> np.ndarray:
    is_numbered = isinstance(source, pd.DataFrame) and source.index.dtype.kind in "iu"
    return source.index.to_numpy(np.int64)[positions] if is_numbered else positions


def checked_exposure(table: Table, asked: str) -> str:
    name = find_column(asked, list(table.features), "exposure")
    if bad := np.count_nonzero(~(pd.to_numeric(table.features[name], errors="coerce") > 0)):
        raise InputError(
            f"The exposure {name!r} is missing, zero or negative in {counted(int(bad), 'row')}. "
            "Correct or remove those rows."
        )
    if table.features.shape[1] == 1:
        raise InputError(f"No feature is left beside the exposure in {name!r}. Add features.")
    return name


def _with_weight_column(table: Table, ids: np.ndarray, sample_weight: str) -> TrainingData:
    name = find_column(sample_weight, list(table.features), "weight column")
    spelling = table.layout.features[name]
    spellings = {each: how for each, how in table.layout.features.items() if each != name}
    if not spellings:
        raise InputError(f"No feature is left beside the weights in {name!r}. Add features.")
    features, layout = table.features.drop(columns=name), replace(table.layout, features=spellings)
    weights = checked_weights(table.features[name].to_numpy(float))
    table = replace(table, features=features, layout=layout)
    return TrainingData(table, ids, weights, (name, as_call(spelling)))


def _of_kept_rows(given: Any, table: Table) -> np.ndarray:
    try:
        weights = np.asarray(given, float)
    except (TypeError, ValueError):
        raise InputError("sample_weight must be numbers, or the name of a column.") from None
    target = next(column for column in table.columns if column.name == table.layout.target)
    least = table.positions[-1] + 1
    if weights.ndim != 1 or not least <= len(weights) <= max(least, table.rows + target.missing):
        raise InputError(
            f"sample_weight has the shape {weights.shape}. Give one number for each row."
        )
    return weights[table.positions]
