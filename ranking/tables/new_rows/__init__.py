"""Read new rows for a model: a file or a frame, as typed pieces that match its `Layout`.

The input speaks first: its options, then its cells, wherever in it they stand. What the model
learned settles only what they leave open. What stays ambiguous is refused.
"""

import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.cells.arrow import as_series
from ranking.tables.cells.spelling import Spelling
from ranking.tables.formats import Readable
from ranking.tables.layout import Layout
from ranking.tables.new_rows.checks import row_warnings
from ranking.tables.new_rows.column import ColumnReader
from ranking.tables.new_rows.conventions import settle_conventions
from ranking.tables.new_rows.keys import key_columns
from ranking.tables.new_rows.ordinary_row import ordinary_numbers
from ranking.tables.new_rows.sources import CellBatch, open_source
from ranking.tables.table import ReadOptions
from ranking.vocabulary.limits import Limits

_MOST_WARNINGS = 10


@dataclass(frozen=True, eq=False)
class Piece:
    """Some consecutive rows."""

    features: pd.DataFrame  # the typed frame: see `Layout.parse`
    keys: pd.DataFrame | None = None  # what joins each row to its source, under a frame's index
    target: Any = None  # as the layout's target spelling reads it


def warn_caller(message: str) -> None:
    """As a warning from the user's own line, however deep in our packages this runs."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("ranking", "autogrd"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def read_new_rows(
    source: Readable,
    layout: Layout,
    options: ReadOptions | None = None,
    limits: Limits | None = None,
    *,
    keep: Sequence[str] | None = None,
    with_target: bool = False,
    warn: Callable[[str], object] = warn_caller,
) -> Iterator[Piece]:
    """Every row, in order. There is at least one piece, and a piece may be empty.

    With `keep`, even an empty one, the pieces have keys: the identifiers and those columns.
    Columns are judged by all their cells, so a refusal may come as late as the last piece. Show
    nothing of a piece to the user before that.
    """
    options = options or ReadOptions()
    only_features = keep is None and not with_target and options == ReadOptions()
    if only_features and (numbers := ordinary_numbers(source, layout)):
        yield Piece(_typed_frame(numbers, None))
        return
    needed: dict[str, Spelling] = dict(layout.features)
    if with_target and layout.target_spelling:
        needed[layout.target] = layout.target_spelling
    with open_source(
        source, layout, needed, options, limits or Limits.from_environment()
    ) as opened:
        keys = None if keep is None else key_columns(opened, layout, keep)
        conventions, notes = settle_conventions(opened, layout, needed, options)
        readers = {
            name: ColumnReader(
                name, how, layout.summaries.get(name), conventions.get(name), options
            )
            for name, how in needed.items()
        }
        checks = [reader.check for reader in readers.values()]
        piece, empty_rows = None, 0
        for batch in opened.batches():
            if piece is not None:
                yield piece
            values = {name: readers[name].read(batch.cells(opened.found[name])) for name in needed}
            index = _index(layout, values, batch, opened.found)
            target = values.pop(layout.target, None)
            features = _typed_frame(values, index)
            piece = Piece(features, None if keys is None else batch.keys(keys), target)
            if all(check.missing for check in checks):
                empty_rows += int(features.isna().all(axis=1).sum())

        told = [warning for check in checks for warning in check.verdict()]
        if (more := len(told) - _MOST_WARNINGS) > 1:
            told[-more:] = [f"There are {more:,} more warnings about columns."]
        for message in (*opened.notes, *notes, *told, *row_warnings(checks, empty_rows)):
            warn(message)
        assert piece is not None
        yield piece


def _typed_frame(values: dict[str, Any], index: pd.Index | None) -> pd.DataFrame:
    """Numbers alone go in as one block, which for a few rows is several times quicker."""
    if values and all(column.dtype == float for column in values.values()):
        names = _as_index(tuple(values))
        return pd.DataFrame(np.array([*values.values()]).T, index, names, copy=False)
    return pd.DataFrame(values, index, copy=False)


@lru_cache(maxsize=32)
def _as_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def _index(
    layout: Layout, values: Mapping[str, Any], batch: CellBatch, found: Mapping[str, str]
) -> pd.Index | None:
    """Each row's time or group, if the input has that column."""
    rows = layout.rows
    if rows is None or rows.column not in found:
        return None
    if rows.column in values and layout.features.get(rows.column) == rows.spelling:
        return rows.index(pd.Series(values[rows.column]))
    return rows.index(as_series(batch.cells(found[rows.column]), rows.spelling))
