"""Hand the reader's Arrow columns to the parser."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsNumber
from ranking.tables.cells.spelling import MISSING, NARROW, AsLevel, Spelling

# Among numbers, dates or flags, these too are gaps rather than faults to report.
MISSING_VALUE = frozenset(MISSING) | {
    case(word)
    for word in (
        *("na", "n.a.", "none", "nil", "missing", "(null)", "-nan", "-", "--", "–", "—", ".", ".."),
        *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
    )
    for case in (str.lower, str.upper, str.title)
}

FULL_WIDTH = "[\uff01-\uff5e\uffe5]"


def read_cells(cells: pa.Array, spelling: Spelling) -> Any:
    return spelling.read(as_series(cells, spelling))


def as_series(cells: pa.Array, spelling: Spelling) -> pd.Series:
    """Plain numbers and uniform dates are converted on the way, which is far faster."""
    if pa.types.is_string(cells.type) and (plain := plain_values(cells, spelling)) is not None:
        cells = plain
    if pa.types.is_string(cells.type) or (pa.types.is_integer(cells.type) and cells.null_count):
        return pd.Series(pd.arrays.ArrowExtensionArray(cells))
    return pd.Series(cells.to_numpy(zero_copy_only=False), copy=False)


def plain_values(text: pa.Array, spelling: Spelling) -> pa.Array | None:
    """The values, if every cell is a gap or written as a program would write it."""
    if isinstance(spelling, AsDate) and not spelling.formats:
        return _cast(present(text, spelling), pa.timestamp("us"))
    if (
        isinstance(spelling, AsDate)
        and not matches(text := present(text, spelling), r"^\D*$").any()
    ):
        with suppress(ValueError):  # words were ruled out, since pandas would read "today"
            return pa.array(pd.to_datetime(text.to_pandas(), format=spelling.formats[0], utc=True))
    if not isinstance(spelling, AsNumber):
        return None
    if spelling.decimal == ".":
        return _cast(text, pa.float64()) or _cast(present(text, spelling), pa.float64())
    if matches(text := present(text, spelling), "[.]").any():
        return None
    return _cast(pc.replace_substring(text, ",", "."), pa.float64())


def plain_floats(text: pa.Array) -> pa.Array | None:
    """The numbers, if every cell is blank or written as a program would write it."""
    return _cast(pc.if_else(pc.equal(text, ""), None, text), pa.float64())


def present(cells: pa.Array, spelling: Spelling) -> pa.Array:
    """The cells as trimmed text, null where they say that the value is missing."""
    kept = tuple(MISSING.intersection(spelling.aliases)) if isinstance(spelling, AsLevel) else None
    trimmed = pc.utf8_trim_whitespace(pc.cast(cells, pa.string()))
    return pc.if_else(pc.is_in(trimmed, _gap_words(spelling.missing, kept)), None, trimmed)


def narrowed(text: pa.Array) -> pa.Array:
    """With full-width digits and signs in their ASCII forms."""
    if pc.all(pc.string_is_ascii(text)).as_py() or not matches(text, FULL_WIDTH).any():
        return text
    return pa.array([cell and cell.translate(NARROW) for cell in text.to_pylist()], pa.string())


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _cast(text: pa.Array, kind: pa.DataType) -> pa.Array | None:
    try:
        pc.cast(text[:16], kind)  # a cast is slow to fail, so a few cells go first
        return pc.cast(text, kind)
    except pa.ArrowInvalid:
        return None


@lru_cache(maxsize=64)
def _gap_words(codes: tuple[str, ...], kept: tuple[str, ...] | None) -> pa.Array:
    usual = MISSING_VALUE if kept is None else MISSING.difference(kept)
    return pa.array([*usual, *codes], pa.string())
