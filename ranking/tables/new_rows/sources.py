"""A file or a frame as batches of cells, with its columns matched to a model's."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ranking.tables.cells.parser import as_frame, find_renamed
from ranking.tables.cells.spelling import Spelling
from ranking.tables.formats import Readable, check_options, open_table, sheet_names
from ranking.tables.formats.frame import frame_cells
from ranking.tables.formats.raw import RawTable
from ranking.tables.layout import Layout
from ranking.tables.new_rows.column import could_hold
from ranking.tables.new_rows.names import by_name, by_position, is_headerless, require_columns
from ranking.tables.scan.rows import header_repeats
from ranking.tables.table import ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.words import listed

_PIECE_ROWS = 50_000


@dataclass(frozen=True)
class CellBatch:
    cells: Callable[[str], pa.Array]  # of a column, in one of the types that a `RawTable` has
    keys: Callable[[Sequence[str]], pd.DataFrame]  # these columns as the user holds them


@dataclass(frozen=True)
class RowSource:
    names: Sequence[str]
    found: Mapping[str, str]  # the name here of each of the model's columns that is present
    batches: Callable[[], Iterator[CellBatch]]  # at least one; may be called again
    counter: str = ""  # the name under which a file's lines, or else its rows, are numbered
    likely_decimal: str = "."
    notes: tuple[str, ...] = ()


@contextmanager
def open_source(
    source: Readable,
    layout: Layout,
    needed: Mapping[str, Spelling],
    options: ReadOptions,
    limits: Limits,
) -> Iterator[RowSource]:
    check_options(options)
    if not isinstance(source, str | os.PathLike):
        yield _frame_source(source, layout, needed)
        return
    options = replace(options, sheet=options.sheet or _only_sheet(source, layout, options, limits))
    with _open_file(source, layout, options, limits) as (raw, found):
        require_columns(needed, found, raw.names)
        counter = "line" if raw.line_numbers else "row"
        batches = partial(_file_batches, raw, counter)
        yield RowSource(raw.names, found, batches, counter, raw.likely_decimal, raw.notes)


def _frame_source(source: Any, layout: Layout, needed: Mapping[str, Spelling]) -> RowSource:
    if isinstance(source, pd.Series) or (isinstance(source, Mapping) and _is_record(source)):
        source = pd.DataFrame([source])
    try:
        frame = find_renamed(as_frame(source), needed)
    except (ValueError, TypeError):
        raise InputError(
            f"A {type(source).__name__} is not a table. Pass a file's path, or a pandas or Polars "
            "DataFrame."
        ) from None
    names = frame.columns.tolist()
    found = by_name(names, layout)
    require_columns(needed, found, names)

    def batch(part: pd.DataFrame) -> CellBatch:
        def keys(columns: Sequence[str]) -> pd.DataFrame:
            return part[[name for name in columns if name not in part.index.names]]

        return CellBatch(frame_cells(part), keys)

    starts = range(0, len(frame), _PIECE_ROWS)
    parts = [frame.iloc[n : n + _PIECE_ROWS] for n in starts] if len(starts) > 1 else [frame]
    repeated = [name for name in needed if f"{name}_2" in names and f"{name}_2" not in found]
    labels = [*map(str, getattr(source, "columns", ()))] if repeated else []
    notes = tuple(
        f"Several columns are named {name!r}, and the first was read."
        for name in repeated
        if labels.count(name) > 1
    )
    return RowSource(names, found, [*map(batch, parts)].__iter__, notes=notes)


def _is_record(source: Mapping[Any, Any]) -> bool:
    return not any(map(pd.api.types.is_list_like, source.values()))


@contextmanager
def _open_file(
    path: Readable, layout: Layout, options: ReadOptions, limits: Limits
) -> Iterator[tuple[RawTable, dict[str, str]]]:
    # The header is the row that holds a feature's name, whatever stands above it.
    options = replace(options, target=next(iter(layout.features)))
    if options.header is not False:
        header = options.header or not is_headerless(layout) or None
        with open_table(path, replace(options, header=header), limits) as raw:
            found = _matched(raw, layout)
            if options.header or not _is_data(raw, found, layout):
                yield raw, found
                return
    with open_table(path, replace(options, header=False), limits) as raw:
        yield raw, _matched(raw, layout)


def _matched(raw: RawTable, layout: Layout) -> dict[str, str]:
    if raw.unnamed == set(raw.names) and raw.header is None:
        return by_position(raw.names, layout)
    return by_name(raw.names, layout)


def _is_data(raw: RawTable, found: Mapping[str, str], layout: Layout) -> bool:
    """Whether the first row is a row of a model that was fitted without a header."""
    if not is_headerless(layout) or raw.header is None:
        return raw.unnamed == set(raw.names)
    if any(name not in raw.unnamed for name in found.values()):
        return False
    cells = dict(zip(raw.names, raw.header, strict=True))
    places = by_position(raw.names, layout)
    fits = [
        could_hold(cells[places[name]], how, layout.summaries.get(name))
        for name, how in layout.features.items()
    ]
    return fits.count(True) >= fits.count(False)


def _only_sheet(path: Readable, layout: Layout, options: ReadOptions, limits: Limits) -> str | None:
    """Of a workbook with several sheets, the one that has the model's columns."""
    if len(sheets := sheet_names(path)) < 2:
        return None
    fitting = []
    for sheet in sheets:
        chosen = replace(options, sheet=sheet)
        with suppress(InputError), _open_file(path, layout, chosen, limits) as (_, found):
            fitting += [sheet] * (found.keys() >= layout.features.keys())
    if len(fitting) > 1:
        raise InputError(
            f"Several sheets have the model's columns: {listed(fitting, 20)}. Set `sheet` to the "
            "one to predict."
        )
    return fitting[0] if fitting else None


def _file_batches(raw: RawTable, counter: str) -> Iterator[CellBatch]:
    numbers = raw.line_numbers() if raw.line_numbers else count(1)  # read only if asked for
    is_empty = True
    for whole in raw.batches():
        is_empty = False
        yield _file_batch(whole, ~header_repeats(whole, raw), counter, numbers)
    if is_empty:
        none = pa.record_batch({name: pa.array([], pa.string()) for name in raw.names})
        yield _file_batch(none, np.zeros(0, bool), counter, numbers)


def _file_batch(
    whole: pa.RecordBatch, kept: np.ndarray, counter: str, numbers: Iterator[int]
) -> CellBatch:
    batch = whole if kept.all() else whole.filter(kept)

    def column(name: str) -> Any:
        if name == counter and name not in batch.schema.names:
            return np.fromiter(islice(numbers, len(whole)), np.int64)[kept]
        cells = batch[name].to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
        known = cells.dropna()
        if cells.dtype.kind == "f" and ((known == known.round()) & (known.abs() < 2**53)).all():
            return cells.astype("Int64")  # a sheet has only floats, and the id 7 is not 7.0
        return cells

    def keys(columns: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({name: column(name) for name in columns})

    return CellBatch(batch.column, keys)
