"""What every format gives the reader: named columns, in batches of rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from ranking.tables.table import ColumnType

BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class LoaderNeeds:
    """What pandas must be told if it is to see the cells that the reader saw."""

    file: str
    as_text: tuple[str, ...] = ()  # columns that pandas would convert wrongly
    missing: tuple[str, ...] = ()  # cells that mean missing in every column
    keep_words: bool = False  # a word such as "NA" or "None" is a real value
    decimal: str = "."


@dataclass(frozen=True)
class Source:
    """A table's cells, not yet interpreted.

    A batch's columns are string, int64, float64, bool or timestamp[us], the same in each batch.
    """

    names: tuple[str, ...]  # distinct, and none blank
    batches: Callable[[], Iterator[pa.RecordBatch]]  # may be called again
    how: str  # the format and dialect, for the user
    code: Callable[[LoaderNeeds], str] | None = None  # pandas code that sets `frame`
    all_text: bool = False  # that code leaves text as text, where read_csv would convert it
    takes_decimal: bool = False  # and whether it heeds `LoaderNeeds.decimal`
    header: tuple[str, ...] | None = None  # the names as a text file or sheet spells them
    unnamed: frozenset[str] = frozenset()  # columns that the reader had to name
    declared: Mapping[str, ColumnType] = field(default_factory=dict)  # by the file itself
    likely_decimal: str = "."  # for numbers such as 1,234 when nothing else decides
    notes: tuple[str, ...] = ()  # guesses that the user should hear of
    line_numbers: Callable[[], Iterator[int]] | None = None  # each row's line in the file


def batch_rows(columns: int) -> int:
    """Rows in a batch: few enough to bound memory, and enough to spread each column's overhead."""
    return max(500, BATCH_CELLS // max(columns, 1))


def text_batch(rows: Sequence[Sequence[str | None]], names: Sequence[str]) -> pa.RecordBatch:
    columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
    return pa.record_batch(columns, names=list(names))
