"""Data frames in memory: pandas, and whatever converts to Arrow, such as Polars."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.parser import as_frame
from ranking.tables.cells.spelling import text_of
from ranking.tables.formats.raw import RawTable, batch_rows, name_columns
from ranking.tables.table import ColumnType
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

_FEW_ROWS = 20
_ARROW_TYPES = {np.dtype(name): pa.type_for_alias(name) for name in ("float64", "int64", "bool")}


def open_frame(frame: Any, limits: Limits) -> RawTable:
    """A column's name is its label as text. The index is not data."""
    if hasattr(frame, "to_arrow") and re.search("Int128|Object", str(getattr(frame, "dtypes", ""))):
        frame = as_frame(frame)  # these types of Polars' mean nothing to Arrow
    if isinstance(frame, pd.DataFrame):
        limits.check_columns(frame.shape[1])
        whole = pa.table([_from_pandas(c) for _, c in frame.items()], [*map(str, frame.columns)])
    elif hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "columns"):
        whole = frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame)
    else:
        raise InputError(
            f"A {type(frame).__name__} is not a table. Pass a file's path, or a pandas or Polars "
            "DataFrame."
        )
    whole = flattened(whole)
    limits.check_columns(whole.num_columns)
    if not whole.num_columns:
        raise InputError("The frame is empty: it has no columns.")
    names, _, notes = name_columns(whole.column_names)

    def batches() -> Iterator[pa.RecordBatch]:
        for start in range(0, len(whole), size := batch_rows(len(names))):
            yield pa.record_batch([*map(plain_cells, whole.slice(start, size).columns)], names)

    return RawTable(
        names, batches, "data frame", declared=declared_types(whole, names), notes=notes
    )


def flattened(table: pa.Table) -> pa.Table:
    """Structures become columns such as `address.city`."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def declared_types(table: pa.Table, names: tuple[str, ...]) -> dict[str, ColumnType]:
    kinds = zip(names, table.schema.types, strict=True)
    return {name: ColumnType.CATEGORICAL for name, kind in kinds if pa.types.is_dictionary(kind)}


def plain_cells(cells: Any) -> pa.Array:
    """Any Arrow column as one of the types that a `RawTable` may give."""
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return plain_cells(cells.dictionary).take(cells.indices)
    if pa.types.is_boolean(kind):
        return cells
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return pc.cast(cells, pa.int64())
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return pc.cast(cells, pa.float64(), safe=False)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return pc.cast(cells, pa.timestamp("us"), safe=False)
    if pa.types.is_time(kind):
        return pc.cast(cells, pa.time64("us"), safe=False).view(pa.duration("us"))
    if pa.types.is_duration(kind):
        return pc.cast(cells, pa.duration("us"), safe=False)
    if getattr(kind, "extension_name", "") == "pandas.period":
        return plain_cells(_from_pandas(cells.to_pandas()))
    if not isinstance(kind, pa.BaseExtensionType):
        with suppress(pa.ArrowException):
            return pc.cast(cells, pa.string())
    return _as_text(cells.to_pandas())  # lists, maps, intervals, UUIDs and raw bytes


def series_cells(series: pd.Series) -> pa.Array:
    """A column of a pandas frame as one of the types that a `RawTable` may give."""
    if isinstance(series.dtype, np.dtype) and series.dtype in _ARROW_TYPES:
        return pa.array(series.to_numpy())
    if isinstance(series.dtype, pd.StringDtype) and series.dtype.storage == "pyarrow":
        return plain_cells(pa.array(series.array))
    return plain_cells(_from_pandas(series))


def frame_cells(frame: pd.DataFrame) -> Callable[[str], pa.Array]:
    """`series_cells` by a column's name. For a few rows, making each series would cost the most."""
    if len(frame) > _FEW_ROWS:
        return cache(lambda name: series_cells(frame[name]))
    unpacked = zip(frame.dtypes.tolist(), frame.to_numpy(object).T.tolist(), strict=True)
    columns = dict(zip(frame.columns.tolist(), unpacked, strict=True))

    def cells(name: str) -> pa.Array:
        dtype, values = columns[name]
        if isinstance(dtype, np.dtype) and dtype in _ARROW_TYPES:
            return pa.array(values, _ARROW_TYPES[dtype])
        if all(type(value) is str and value.isascii() for value in values):
            return pa.array(values, pa.string())
        return series_cells(frame[name])

    return cache(cells)


def _from_pandas(series: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):  # of mixed types
        if not isinstance((cells := pa.array(series, from_pandas=True)).type, pa.BaseExtensionType):
            return cells
    return _as_text(series)


def _as_text(series: pd.Series) -> pa.Array:
    text = [text_of(cell).encode(errors="replace") for cell in series]
    return pa.array(text, pa.string(), mask=series.isna().to_numpy())
