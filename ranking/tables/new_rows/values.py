"""From a column's distinct cells to the values that a model knows, in whatever form they come."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.arrow import matches, read_cells
from ranking.tables.cells.date_formats import find_formats, is_day_first
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsFlag, AsNumber
from ranking.tables.cells.parser import as_floats, loose_name
from ranking.tables.summary import ColumnSummary

YEAR_FIRST = "year first"  # a convention of dates, beside the day first or not
DAY = 86_400e6  # in microseconds, as dates are
YEARS_ASIDE = 5 * 365 * DAY  # new rows may be this far from the training dates and not be odd
_RECENT = ColumnSummary(bounds=(7_300 * DAY, 36_500 * DAY))  # about 1990 to 2070
# How programs write a date as a number: the unit, the origin, and the least number to believe.
_SERIALS = (
    (DAY, -25_569 * DAY, 1_000),  # Excel's days
    *((unit, 0, 1e6) for unit in (1e6, 1e3, 1, 1e-3)),  # seconds to nanoseconds since 1970
)
SHORT_DATE = r"^(?P<first>\d\d)[-/.](?P<second>\d\d)[-/.](?P<third>\d\d)\b"
_FLOURISHES = {
    r"(\d)(?:st|nd|rd|th)\b": r"\1",
    r"\bSept\b": "Sep",
    r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]": r"\1-\2-\3",
    r"^(\d{8})\.0$": r"\1",
}
_FORMAT_SEARCHES = 4  # each finds the formats of a dozen shapes


def read_numbers(
    text: pa.Array, learned: AsNumber, marks: Sequence[str], summary: ColumnSummary | None
) -> np.ndarray:
    """By the first of `marks` that fits each cell."""
    spellings: list[AsNumber | AsFlag] = [replace(learned, decimal=mark) for mark in marks]
    if summary and summary.whole and summary.bounds == (0, 1):
        spellings.append(AsFlag())
    values = np.array(read_cells(text, replace(spellings[0], missing=())))
    for spelling in spellings[1:]:
        if (lost := np.isnan(values)).any():
            values[lost] = read_cells(text.filter(lost), replace(spelling, missing=()))
    return values


def percentage_points(text: pa.Array, values: np.ndarray, summary: ColumnSummary) -> np.ndarray:
    """Which cells are as 45% where the training rows had 45, so that 0.45 would be wrong."""
    if not summary.sizes or summary.bounds[0] < -100 or not 5 < summary.bounds[1] <= 100:
        return np.zeros(len(text), bool)
    return matches(text, "%") & (np.abs(values) <= 1)


def read_dates(
    text: pa.Array, learned: AsDate, orders: Sequence[bool], summary: ColumnSummary | None
) -> np.ndarray:
    """By the learned formats, then the reader's others, with the day first as `orders` say."""
    text = _simplified(text)
    formats = tuple(form for form in learned.formats if is_day_first([form]) in (None, orders[0]))
    how = AsDate(formats=formats)
    if len(text) == 1:  # pandas takes a millisecond to start
        values = how.array([how.value(text[0].as_py())])
    else:
        values = np.array(read_cells(text, how))
    for day_first in orders:
        for _ in range(_FORMAT_SEARCHES):
            lost = np.isnat(values)
            if not (lost.any() and (found := find_formats(text.filter(lost), day_first))):
                break
            values[lost] = read_cells(text.filter(lost), AsDate(formats=found))
    known = summary if summary and summary.bounds else None
    if (lost := np.isnat(values)).any():
        values[lost] = _from_serials(read_cells(text.filter(lost), AsNumber()), known or _RECENT)
    return _in_their_century(text, values, known) if known else values


def with_year_first(text: pa.Array) -> pa.Array:
    """23-02-11 as 2023-02-11."""
    return pc.replace_substring_regex(text, SHORT_DATE, r"20\1-\2-\3")


def _simplified(text: pa.Array) -> pa.Array:
    if matches(text, "|".join(_FLOURISHES)).any():
        for pattern, plain in _FLOURISHES.items():
            text = pc.replace_substring_regex(text, pattern, plain)
    return text


def _from_serials(numbers: np.ndarray, summary: ColumnSummary) -> np.ndarray:
    """In the coarsest unit that brings each near the training dates."""
    values = np.full(len(numbers), np.datetime64("NaT", "us"))
    for unit, origin, least in reversed(_SERIALS):
        with np.errstate(over="ignore"):
            moments = numbers * unit + origin
        fits = (np.abs(numbers) >= least) & summary.within(moments, 0, YEARS_ASIDE)
        values[fits] = (np.rint(moments[fits] / 1000).astype(np.int64) * 1000).view(values.dtype)
    return values


def _in_their_century(text: pa.Array, values: np.ndarray, summary: ColumnSummary) -> np.ndarray:
    """A year of two digits is read as 1969 to 2068, but a date of birth in '55 is not to come."""
    if not (late := as_floats(values) > summary.bounds[1] + YEARS_ASIDE).any():
        return values
    months = values.astype("datetime64[M]")
    earlier = months - np.timedelta64(1200, "M") + (values - months)
    fits = late & ~matches(text, r"\d{4}") & summary.within(as_floats(earlier), 0, YEARS_ASIDE)
    return np.where(fits, earlier, values)


def level_key(level: str) -> str:
    """Equal for two spellings of a level: in another case, with other spaces, or 1.0 for 1."""
    key = loose_name(level)
    if re.fullmatch(r"-?\d+[.,]\d+", key):
        return re.sub(r"\.0+$", "", key.replace(",", "."))
    return key
