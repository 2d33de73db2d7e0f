"""Dates as people write them. A date is held as microseconds since 1970, in UTC."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ISO = "ISO8601"
_ISO = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d[\d:.]* ?(Z|[+-][\d:]+)?)?)?$")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Stricter than strptime, which would take the version 1.2.10 for a date.
LOOKS_LIKE_DATE = (
    r"(?i)^(?:\d{4}[-/]\d\d$|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|(?:[a-z]+,? )?(?:\d\d?[-/ ]?{_MONTH}[-/, ]*\d\d|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}))"
)
_UNAMBIGUOUS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y/%m", "%d%b%Y"),
    *(
        day.replace("%b", month)
        for month in ("%b", "%B")
        for day in (
            *("%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%d-%b-%y", "%d %b %y", "%d %b, %Y"),
            *("%b %d, %Y", "%b %d %Y", "%b %Y", "%b-%Y", "%a, %d %b %Y", "%A, %b %d, %Y"),
        )
    ),
)
_TIMES = (
    *("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %H.%M.%S"),
    *(" %H:%M:%S%z", " %H:%M:%S %z", " %H:%M:%S %Z", ", %H:%M", ", %H:%M:%S", ", %I:%M:%S %p"),
)
_MOST_SHAPES = 12
_TRIES_PER_SHAPE = 3


def find_formats(distinct: pa.Array, day_first: bool) -> tuple[str, ...]:
    """The formats that these values are in, found by trying a few values of each shape."""
    dated = distinct.filter(pc.match_substring_regex(distinct, LOOKS_LIKE_DATE))
    shapes = pc.replace_substring_regex(dated, r"\d\d?", "9")
    shapes = pc.replace_substring_regex(shapes, "[A-Za-z]{1,3}", "a")
    found: dict[str | None, None] = {}
    for shape in pc.unique(shapes)[:_MOST_SHAPES]:
        for example in dated.filter(pc.equal(shapes, shape))[:_TRIES_PER_SHAPE].to_pylist():
            found[_format_of(example, day_first)] = None
    return tuple(filter(None, found))


def order_matters(formats: Sequence[str]) -> bool:
    return any(re.match("%d.%m|%m.%d", form) for form in formats)


def parse_dates(text: pa.Array, formats: Sequence[str]) -> np.ndarray:
    """Trimmed cells as float64 microseconds, with NaN for what is in none of the formats."""
    coded = pc.dictionary_encode(text)
    distinct = coded.dictionary.to_pandas()
    values = np.full(len(distinct), np.nan)
    for form in formats:
        left = np.isnan(values) & distinct.str.contains(r"\d").to_numpy()  # pandas reads "today"
        moments = pd.to_datetime(distinct[left], format=form, errors="coerce", utc=True)
        values[left] = microseconds(moments.dt.tz_localize(None).to_numpy("datetime64[us]"))
    return pa.array(values).take(coded.indices).to_numpy(zero_copy_only=False)


def microseconds(moments: np.ndarray) -> np.ndarray:
    return np.where(np.isnat(moments), np.nan, moments.view(np.int64))


@lru_cache(maxsize=1024)
def _format_of(example: str, day_first: bool) -> str | None:
    if _ISO.match(example):
        return ISO
    order = ("%d", "%m") if day_first else ("%m", "%d")
    ordered = [mark.join((*order, year)) for mark in "/.-" for year in ("%Y", "%y")]
    for time in _TIMES[1:] if re.search(r" \d\d?[:.]\d\d", example) else _TIMES[:1]:
        for day in (*ordered, *_UNAMBIGUOUS):
            try:
                datetime.strptime(example, day + time)
            except ValueError:
                continue
            return day + time
    return None
