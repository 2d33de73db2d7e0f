"""A source's rows that hold data: not the empty ones, nor repeats of the header."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.source import Source

_CACHED_BYTES = 64 * 2**20

Batch = tuple[pa.RecordBatch, np.ndarray]  # rows, and their positions in the source


class Rows:
    """Can be passed over more than once. A small table is parsed only the first time."""

    def __init__(self, source: Source) -> None:
        self.repeated_headers = 0
        self._source = source
        self._cache: list[Batch] | None = None

    def __iter__(self) -> Iterator[Batch]:
        if self._cache is not None:
            yield from self._cache
            return
        cache: list[Batch] = []
        start = size = self.repeated_headers = 0
        for batch in self._source.batches():
            positions = np.arange(start, start + len(batch))
            start += len(batch)
            skipped = _rows_equal_to(batch, [""] * batch.num_columns)
            if self._source.header and not self._source.header[-1].isdigit():
                repeats = _rows_equal_to(batch, self._source.header)
                self.repeated_headers += int(repeats.sum())
                skipped |= repeats
            if skipped.any():
                batch, positions = batch.filter(~skipped), positions[~skipped]
            if not len(batch):
                continue
            size += batch.get_total_buffer_size()
            cache = [*cache, (batch, positions)] if size <= _CACHED_BYTES else []
            yield batch, positions
        if size <= _CACHED_BYTES:
            self._cache = cache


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
