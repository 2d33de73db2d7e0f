"""How a column's cells are written, and their values once that is known."""

import contextlib
import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.dates import microseconds, parse_dates
from ranking.tables.numbers import cast_numbers, parse_numbers


def _cases(*words: str) -> frozenset[str]:
    return frozenset(form for word in words for form in (word, word.upper(), word.title()))


# Words that mean "missing" in any column, and those that do only among numbers, dates or flags:
# "None" is a fine answer to "which garage?".
MISSING = _cases("", "?", "n/a", "null", "nan", "#n/a", "<na>") | {"NA", "NaN", "NaT", "\\N"}
MISSING_VALUE = MISSING | _cases(
    *("na", "n.a.", "none", "nil", "missing", "(null)", "-nan", "-", "--", "–", "—", ".", ".."),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
)
YES = ("yes", "true", "y", "t")
NO = ("no", "false", "n", "f")


class Kind(Enum):
    NUMBER = auto()
    FLAG = auto()
    DATE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Spelling:
    kind: Kind
    missing: frozenset[str] = MISSING_VALUE
    decimal: str = "."
    formats: tuple[str, ...] = ()  # of dates

    @property
    def missing_numbers(self) -> tuple[float, ...]:
        """The user's codes for missing, such as −999."""
        return _missing_numbers(self.missing)

    def text(self, cells: pa.Array) -> pa.Array:
        """The cells as trimmed strings, null where missing."""
        trimmed = pc.utf8_trim_whitespace(pc.cast(cells, pa.string()))
        return pc.if_else(pc.is_in(trimmed, _value_set(self.missing)), None, trimmed)

    def values(self, cells: pa.Array) -> np.ndarray:
        """The cells as float64, with NaN where missing or unreadable. Not for `Kind.TEXT`."""
        return self.read(cells)[0]

    def read(self, cells: pa.Array) -> tuple[np.ndarray, list[str]]:
        """The values, and the cells that are neither missing nor readable."""
        values = self._direct(cells)
        strays = []
        if values is None:
            text = self.text(cells)
            values = self._parse(text)
            strays = text.filter(np.isnan(values)).drop_null().to_pylist()
        if self.kind == Kind.NUMBER and (codes := self.missing_numbers):
            values = np.where(np.isin(values, codes), np.nan, values)
        return values, strays

    def _direct(self, cells: pa.Array) -> np.ndarray | None:
        if pa.types.is_timestamp(cells.type):
            return microseconds(cells.to_numpy(zero_copy_only=False))
        if pa.types.is_string(cells.type):
            return cast_numbers(cells) if (self.kind, self.decimal) == (Kind.NUMBER, ".") else None
        if self.kind == Kind.DATE:
            return None
        return pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)

    def _parse(self, text: pa.Array) -> np.ndarray:
        if self.kind == Kind.NUMBER:
            return parse_numbers(text, self.decimal)
        if self.kind == Kind.DATE:
            return parse_dates(text, self.formats)
        place = pc.index_in(pc.utf8_lower(text), pa.array((*NO, "0", *YES, "1")))
        return place.to_numpy(zero_copy_only=False).astype(float) // (len(NO) + 1)


def number_label(value: float) -> str:
    """A number as a class or level: 1.0 and 1 are the same one."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(value)


@lru_cache(maxsize=64)
def _value_set(words: frozenset[str]) -> pa.Array:
    return pa.array(sorted(words), pa.string())


@lru_cache(maxsize=64)
def _missing_numbers(words: frozenset[str]) -> tuple[float, ...]:
    codes = []
    for word in words - MISSING_VALUE:
        with contextlib.suppress(ValueError):
            codes.append(float(word))
    return tuple(sorted(filter(math.isfinite, codes)))
