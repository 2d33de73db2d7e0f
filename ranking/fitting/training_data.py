"""A whole table to fit on, with the weights of its rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ranking.fitting.settings import FitSettings
from ranking.runner.run import EVERY_ROW
from ranking.runner.split_choice import with_split
from ranking.tables import ReadOptions, Table, read_table
from ranking.tables.columns.names import find_column
from ranking.tables.split import Split
from ranking.vocabulary.errors import InputError


@dataclass(frozen=True, eq=False)
class TrainingData:
    table: Table
    row_ids: np.ndarray  # a frame's own index if that is of whole numbers, or else positions
    weights: np.ndarray | None = None
    weights_code: str | None = None  # the weights, as the model's code names them


def read_training_data(
    source: Any,
    options: ReadOptions,
    settings: FitSettings,
    name: str | None = None,
    split: Split | None = None,
) -> TrainingData:
    """`source` is a frame or a file's path. `name` and `split` are those of a stored dataset."""
    read, weights = partial(read_table, name=name, max_rows=EVERY_ROW), settings.sample_weight
    if isinstance(weights, str):
        options = replace(options, column_types={**options.column_types, weights: "numeric"})
    data = TrainingData(table := read(source, options), _row_ids(source, table))
    if isinstance(weights, str):
        data = _with_weight_column(table, data.row_ids, weights)
    elif weights is not None:
        weights = checked_weights(_of_kept_rows(weights, table))
        data = replace(data, weights=weights, weights_code="sample_weight")
    return replace(data, table=with_split(data.table, split))


def _row_ids(source: Any, table: Table) -> np.ndarray:
    is_numbered = isinstance(source, pd.DataFrame) and source.index.dtype.kind in "iu"
    return source.index.to_numpy(np.int64)[table.positions] if is_numbered else table.positions


def _with_weight_column(table: Table, row_ids: np.ndarray, sample_weight: str) -> TrainingData:
    name = find_column(sample_weight, list(table.features), "name")
    spellings = {each: how for each, how in table.layout.features.items() if each != name}
    if not spellings:
        raise InputError(f"No feature is left beside the weights in {name!r}. Add features.")
    features, layout = table.features.drop(columns=name), replace(table.layout, features=spellings)
    weights = checked_weights(table.features[name].to_numpy(float))
    table = replace(table, features=features, layout=layout)
    return TrainingData(table, row_ids, weights, f"frame[{name!r}]")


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


def checked_weights(weights: np.ndarray) -> np.ndarray:
    if bad := np.count_nonzero(~(np.isfinite(weights) & (weights >= 0))):
        raise InputError(f"{bad:,} of the weights are missing or negative. Give each row one.")
    if not weights.any():
        raise InputError("All the weights are zero. Give some rows a weight above 0.")
    return weights
