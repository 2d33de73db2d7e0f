"""A table's rows that hold data: not the empty ones, nor repeats of the header."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.formats.raw import RawTable

_CACHED_BYTES = 64 * 2**20

Batch = tuple[pa.RecordBatch, np.ndarray]  # rows, and their positions in the file


class Rows:
    """Can be passed over more than once. A small table is parsed only the first time."""

    def __init__(self, raw: RawTable, most: int | None = None) -> None:
        self.cut_short = False  # there are more than the `most` that are given
        self._most = most
        self.repeated_headers = self.empty = 0
        self.raw = raw
        self._cache: list[Batch] | None = None
        self.totals: tuple[int, ...] = ()
        self._target = ""

    def leave_out(self, totals: tuple[int, ...], target: str) -> None:
        """From now on, the rows at these positions have no target."""
        self.totals, self._target = totals, target

    def __iter__(self) -> Iterator[Batch]:
        for batch, positions in self._batches():
            if self.totals and (blank := np.isin(positions, self.totals)).any():
                cells = dict(zip(batch.schema.names, batch.columns, strict=True))
                cells[self._target] = pc.if_else(blank, None, cells[self._target])
                batch = pa.record_batch(cells)
            yield batch, positions

    def _batches(self) -> Iterator[Batch]:
        if self._cache is not None:
            yield from self._cache
            return
        cache: list[Batch] = []
        start = size = self.repeated_headers = self.empty = 0
        for batch in self.raw.batches():
            if self._most is not None and start + len(batch) > self._most:
                batch, self.cut_short = batch[: self._most - start], True
            positions = np.arange(start, start + len(batch))
            start += len(batch)
            skipped = _rows_equal_to(batch, [""] * batch.num_columns)
            repeats = header_repeats(batch, self.raw)
            self.repeated_headers += int(repeats.sum())
            self.empty += int(skipped.sum())
            if (skipped := skipped | repeats).any():
                batch, positions = batch.filter(~skipped), positions[~skipped]
            if len(batch):
                size += batch.get_total_buffer_size()
                cache = [*cache, (batch, positions)] if size <= _CACHED_BYTES else []
                yield batch, positions
            if start == self._most and self.cut_short:
                break
        if size <= _CACHED_BYTES:
            self._cache = cache


def text_rows(raw: RawTable) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row as trimmed text by column, with its line: for a file that lists records."""
    lines = enumerate(raw.line_numbers() if raw.line_numbers else count(1))
    for batch, positions in Rows(raw):
        columns = [pc.utf8_trim_whitespace(as_text(cells)).to_pylist() for cells in batch.columns]
        for position, row in zip(positions.tolist(), zip(*columns, strict=True), strict=True):
            line = next((line for place, line in lines if place == position), position + 1)
            texts = (unicodedata.normalize("NFC", cell) for cell in row)
            yield line, dict(zip(raw.names, texts, strict=True))


def as_text(cells: pa.Array) -> pa.Array:
    """A gap is blank, and a time or a duration is its seconds."""
    if pa.types.is_duration(cells.type):
        cells = pa.array(cells.to_pandas().dt.total_seconds())
    return pc.cast(cells, pa.string()).fill_null("")


def header_repeats(batch: pa.RecordBatch, raw: RawTable) -> np.ndarray:
    if raw.header and not raw.header[-1].isdigit():
        return _rows_equal_to(batch, raw.header)
    return np.zeros(len(batch), bool)


def holds(cells: pa.Array, text: str) -> np.ndarray:
    """Which cells hold this text, apart from spaces. A null holds the empty text."""
    if pa.types.is_string(cells.type):
        same = pc.fill_null(pc.equal(pc.utf8_trim_whitespace(cells), text), not text)
    elif text:
        return np.zeros(len(cells), bool)
    else:
        same = pc.is_null(cells, nan_is_null=True)
    return same.to_numpy(zero_copy_only=False)


def _rows_equal_to(batch: pa.RecordBatch, row: Sequence[str]) -> np.ndarray:
    equal = np.ones(len(batch), bool)
    for place, text in enumerate(row):
        equal &= holds(batch.column(place), text.strip())
        if not equal.any():
            break
    return equal
