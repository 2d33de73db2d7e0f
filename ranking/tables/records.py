"""A source row by row, for files that are lists of records rather than data to learn from."""

import unicodedata
from collections.abc import Iterator
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.rows import Rows
from ranking.tables.source import Source


def text_records(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, as trimmed text by column, with its line in the file."""
    lines = enumerate(source.line_numbers() if source.line_numbers else count(1))
    for batch, positions in Rows(source):
        columns = [
            pc.utf8_trim_whitespace(pc.cast(cells, pa.string())).fill_null("").to_pylist()
            for cells in batch.columns
        ]
        for position, row in zip(positions.tolist(), zip(*columns, strict=True), strict=True):
            line = next((line for place, line in lines if place == position), position + 1)
            texts = (unicodedata.normalize("NFC", cell) for cell in row)
            yield line, dict(zip(source.names, texts, strict=True))
