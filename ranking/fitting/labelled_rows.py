"""New rows whose target is known, read as a model's training rows were."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ranking.tables import Layout, Piece, ReadOptions, read_new_rows
from ranking.tables.cells.numbers import AsNumber
from ranking.tables.cells.spelling import AsCode
from ranking.tables.new_rows import warn_caller
from ranking.tables.new_rows.values import level_key
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.words import counted, listed


@dataclass(frozen=True, eq=False)
class LabelledRows:
    features: pd.DataFrame  # the typed frame
    truth: np.ndarray  # values, or places in the model's classes
    positions: np.ndarray  # among the input's rows, from 0
    weights: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    def take(self, rows: Any) -> Self:
        """A subset, by a mask or by places."""
        weights = None if self.weights is None else self.weights[rows]
        parts = (self.features.iloc[rows], self.truth[rows], self.positions[rows], weights)
        return type(self)(*parts, self.notes)


def read_labelled_rows(
    source: Any,
    layout: Layout,
    classes: Sequence[str],
    options: ReadOptions | None = None,
    limits: Limits | None = None,
    *,
    sample_weight: Any = None,
    warn: Callable[[str], object] = warn_caller,
) -> LabelledRows:
    """Rows without a target, or of a class that the model does not have, are left out and noted.

    `sample_weight` is a column's name, or a number for each row.
    """
    reading = layout
    if is_column := isinstance(sample_weight, str):
        reading = replace(layout, features={sample_weight: AsNumber(), **layout.features})
    pieces = list(read_new_rows(source, reading, options, limits, with_target=True, warn=warn))
    features = joined_features(pieces)
    cells = pd.Series(np.concatenate([np.asarray(piece.target) for piece in pieces]))
    truth = _class_codes(cells, layout, classes) if classes else cells.to_numpy(float)
    kept, notes = ~np.isnan(truth), _left_out(cells, truth, layout.target, classes)
    for note in notes:
        warn(note)
    weights = None
    if sample_weight is not None:
        given = features[sample_weight] if is_column else sample_weight
        weights = checked_weights(_one_for_each_row(given, len(kept))[kept])
    truth = truth[kept].astype(np.int64 if classes else float)
    features = features.loc[kept, list(layout.features)]
    return LabelledRows(features, truth, np.flatnonzero(kept), weights, notes)


def joined_features(pieces: Iterable[Piece]) -> pd.DataFrame:
    return stacked([piece.features for piece in pieces])


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Typed frames as one, though their categorical columns have different levels."""
    if len(frames) == 1:
        return frames[0]
    whole = pd.concat(frames, ignore_index=frames[0].index.name is None)
    for name in frames[0].select_dtypes("category"):
        parts = [frame[name].array for frame in frames]
        as_objects = [part.rename_categories(part.categories.astype(object)) for part in parts]
        whole[name] = union_categoricals(as_objects)
    return whole


def _class_codes(cells: pd.Series, layout: Layout, classes: Sequence[str]) -> np.ndarray:
    if isinstance(how := layout.target_spelling, AsCode) and not isinstance(how.of, AsNumber):
        classes = [how.of.label(how.of.value(name)) for name in classes]
    exact = {name: code for code, name in enumerate(classes)}
    loose = {level_key(name): code for name, code in exact.items()}
    codes = {cell: exact.get(cell, loose.get(level_key(cell))) for cell in cells.dropna().unique()}
    return cells.map(codes).to_numpy(float, na_value=np.nan)


def _left_out(
    cells: pd.Series, truth: np.ndarray, target: str, classes: Sequence[str]
) -> tuple[str, ...]:
    gaps, unknown = int(cells.isna().sum()), cells[cells.notna() & np.isnan(truth)].astype(str)
    if gaps == len(cells):
        raise InputError(f"No row has a value in {target!r}. Give rows whose outcome is known.")
    names = listed(unknown.unique())
    if 2 * len(unknown) > len(cells) - gaps:
        raise InputError(
            f"Most values of {target!r} are not among the model's classes: {names}. Write them as "
            f"the training rows did: {listed(classes)}."
        )
    notes = [f"Left out {counted(gaps, 'row')} without a value in {target!r}."] * bool(gaps)
    if len(unknown):
        notes.append(
            f"Left out {counted(len(unknown), 'row')} of a class that the model cannot predict: "
            f"{names}."
        )
    return tuple(notes)


def _one_for_each_row(given: Any, rows: int) -> np.ndarray:
    try:
        return np.asarray(given, float).reshape(rows)
    except (TypeError, ValueError):
        raise InputError(
            f"sample_weight must be a column's name, or a number for each of the {rows:,} rows."
        ) from None


def checked_weights(weights: np.ndarray) -> np.ndarray:
    if bad := np.count_nonzero(~(np.isfinite(weights) & (weights >= 0))):
        raise InputError(f"{bad:,} of the weights are missing or negative. Give each row one.")
    if not weights.any():
        raise InputError("All the weights are zero. Give some rows a weight above 0.")
    return weights
