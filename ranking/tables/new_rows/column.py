"""Read one of a model's columns, a batch at a time, and count what does not fit it."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.arrow import MISSING_VALUE, as_series, narrowed, plain_floats
from ranking.tables.cells.candidates import Convention
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsFlag, AsNumber, AsSeconds
from ranking.tables.cells.spelling import AsCode, AsLevel, AsText, Spelling, text_of
from ranking.tables.new_rows.checks import ColumnCheck
from ranking.tables.new_rows.values import (
    YEAR_FIRST,
    level_key,
    percentage_points,
    read_dates,
    read_numbers,
    with_year_first,
)
from ranking.tables.summary import ColumnSummary
from ranking.tables.table import ReadOptions

# A spreadsheet's errors, and what stands in for a value that was withheld.
_NO_VALUE = re.compile(
    r"(?i)#(div/0|value|ref|num|null|spill)!|#name\?|#{3,}|\*{3,}|\W?redacted\W?"
)


class ColumnReader:
    def __init__(
        self,
        name: str,
        learned: Spelling,
        summary: ColumnSummary | None,
        convention: Convention,
        options: ReadOptions,
    ) -> None:
        self._code = learned if isinstance(learned, AsCode) else None
        self._spelling: Any = self._code.of if self._code else learned
        if options.missing:
            missing = (*self._spelling.missing, *map(str.strip, options.missing))
            self._spelling = replace(self._spelling, missing=missing)
        self._summary, self._convention, self._options = summary, convention, options
        self._strays = summary.strays if summary else ()
        self.check = ColumnCheck(name, self._spelling, summary)

    def read(self, cells: pa.Array) -> Any:
        """The column of the typed frame."""
        self.check.rows += len(cells)
        if isinstance(self._spelling, AsLevel):
            return self._levels(cells)
        values = self._values(cells)
        if self._code is None:
            self.check.add_values(values)
            return values
        codes, distinct = pd.factorize(values, sort=True)
        return self._categorical([*map(self._code.of.label, distinct), None], codes)

    def _values(self, cells: pa.Array) -> np.ndarray:
        how, kind = self._spelling, cells.type
        if kind == pa.string():
            is_plain = type(how) is AsNumber and self._convention != ","
            if is_plain and (numbers := plain_floats(cells)) is not None:
                return self._values(numbers)
        elif pa.types.is_timestamp(kind):
            if isinstance(how, AsDate):
                return self._without_codes(cells.to_numpy(zero_copy_only=False))
        elif pa.types.is_duration(kind):
            if isinstance(how, AsSeconds):
                return how.read(as_series(cells, how))
        elif not isinstance(how, AsDate):
            values = cells.to_numpy(zero_copy_only=False).astype(float)
            if not isinstance(how, AsFlag) or np.isin(values[~np.isnan(values)], (0, 1)).all():
                if (infinite := np.isinf(values)).any():
                    if "inf" not in self._strays:
                        self.check.add_unreadable("inf", int(infinite.sum()))
                    values[infinite] = np.nan
                return self._without_codes(values)
        return self._from_text(*_distinct(cells))

    def _from_text(self, words: list[str], codes: np.ndarray) -> np.ndarray:
        how, summary = self._spelling, self._summary
        text = narrowed(pa.array(words, pa.string()))
        if isinstance(how, AsDate):
            text = with_year_first(text) if self._convention == YEAR_FIRST else text
            first = self._convention is not False
            orders = [first] if self._options.day_first is not None else [first, not first]
            values = read_dates(text, how, orders, summary)
        elif type(how) is AsNumber:
            marks = self._options.decimal or (",." if self._convention == "," else ".,")
            values = read_numbers(text, how, marks, summary)
            if summary and (points := percentage_points(text, values, summary)).any():
                values[points] = np.round(values[points] * 100, 12)
                self.check.percentage = words[points.argmax()]
        else:
            values = how.array([how.value(word) for word in words])

        gaps = {*how.missing, *self._strays}
        counts = np.bincount(codes, minlength=len(words))
        for place in np.flatnonzero(pd.isna(values)):
            word = words[place]
            if word not in gaps and (word not in MISSING_VALUE or _NO_VALUE.fullmatch(word)):
                self.check.add_unreadable(word, counts[place])
        if how.missing:
            values[np.isin(words, how.missing)] = None
        return self._without_codes(values)[codes]

    def _without_codes(self, values: np.ndarray) -> np.ndarray:
        """Blank the values that the user named as missing, however they were written."""
        return self._spelling.read(pd.Series(values)) if self._spelling.missing else values

    def _levels(self, cells: pa.Array) -> Any:
        how = self._spelling
        words, codes = _distinct(cells)
        levels = [None if word in how.missing else how.value(word) for word in words]
        if isinstance(how, AsText):
            return how.array(self._counted(levels, codes))[codes]
        return self._categorical(levels, codes)

    def _categorical(self, levels: list[str | None], codes: np.ndarray) -> pd.Categorical:
        levels = self._counted(levels, codes)
        summary = self._summary
        if summary and all(level is None or level in summary.codes for level in levels):
            places = np.array([summary.codes.get(level or "", -1) for level in levels], int)
            return pd.Categorical.from_codes(places[codes], dtype=summary.dtype, validate=False)
        return pd.Categorical(np.array(levels, object))[codes]

    def _counted(self, levels: list[str | None], codes: np.ndarray) -> list[str | None]:
        """Each level as the training rows spelled it."""
        known = self._summary.codes if self._summary else {}
        counts = np.bincount(codes % max(len(levels), 1), minlength=len(levels)).tolist()
        unseen: Counter[str] = Counter()
        for place, level in enumerate(levels):
            if level is None:
                self.check.missing += counts[place]
            elif level in known or level in self._strays or self._summary is None:
                continue
            elif known and (same := self._levels_by_key.get(level_key(level))):
                levels[place] = same
            elif _NO_VALUE.fullmatch(level):
                self.check.add_unreadable(level, counts[place])
                self.check.missing += counts[place]
                levels[place] = None
            elif known:
                unseen[level] += counts[place]
        self.check.add_unseen(unseen)
        return levels

    @cached_property
    def _levels_by_key(self) -> dict[str, str]:
        """Of levels that differ only in spelling, the commonest."""
        levels = self._summary.levels if self._summary else ()
        return {level_key(level): level for level in reversed(levels)}


def could_hold(cell: str, learned: Spelling, summary: ColumnSummary | None) -> bool | None:
    """Whether this is a value of the column, rather than its name. None if that cannot be told."""
    reader = ColumnReader("", learned, summary, None, ReadOptions())
    (value,) = reader.read(pa.array([cell]))
    if cell.strip() in MISSING_VALUE:
        return None
    if isinstance(learned, AsLevel):
        return value in summary.codes if summary and summary.levels else None
    return not pd.isna(value)


def _distinct(cells: pa.Array) -> tuple[list[str], np.ndarray]:
    """Each different cell as text, and every cell's place among them."""
    coded = pc.dictionary_encode(cells, null_encoding="encode")
    distinct = coded.dictionary.to_pylist()
    return ["" if pd.isna(cell) else text_of(cell) for cell in distinct], coded.indices.to_numpy()
