"""Work out how each column is spelled, from a sample of its cells.

`1,234` and `03/04/2024` can each be read two ways. A column that settles the matter for itself
also settles it for the columns that cannot, and where none does the user is told of the guess.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.errors import InputError
from ranking.tables import dates, numbers
from ranking.tables.names import listed
from ranking.tables.source import Source
from ranking.tables.spelling import MISSING, MISSING_VALUE, NO, YES, Kind, Spelling
from ranking.tables.table import ColumnType, ReadOptions

# A column of many different numbers or dates stays one despite some stray words: a small share
# of its cells, or a few words used often ("unknown", "<0.1").
_STRAY_SHARE = 0.05
_STRAY_WORDS = 3
_MANY_VALUES = 10

# By the convention that it assumes: a spelling, and which of the distinct values it can read.
_Candidates = dict[str | bool | None, tuple[Spelling, np.ndarray]]


@dataclass(frozen=True)
class Spellings:
    columns: Mapping[str, Spelling]
    decimal: str
    day_first: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Readings:
    """The spellings that fit a column best, by the convention that each assumes."""

    by_convention: Mapping[str | bool | None, Spelling]  # a decimal mark, day-first, or neither

    @property
    def settled(self) -> str | bool | None:
        return next(iter(self.by_convention)) if len(self.by_convention) == 1 else None


def infer_spellings(
    sample: Mapping[str, pa.Array],
    source: Source,
    options: ReadOptions,
    wanted: Mapping[str, ColumnType],
    target: str | None = None,
) -> Spellings:
    """`wanted` holds the types that the user insists on."""
    readings = {
        name: _readings(name, cells, options, wanted.get(name), source.declared.get(name))
        for name, cells in sample.items()
    }
    votes = Counter(reading.settled for reading in readings.values())
    decimal = options.decimal or ("," if votes[","] > votes["."] else ".")
    day_first = votes[True] > votes[False] if votes[True] or votes[False] else decimal == ","

    columns, unsure_numbers, unsure_dates = {}, {}, {}
    for name, reading in readings.items():
        choices = reading.by_convention
        if len(choices) == 1:
            spelling = choices[reading.settled]
        elif "." in choices:
            has_commas = pc.any(pc.match_substring(sample[name], ",")).as_py()
            unsure = has_commas and not (votes["."] or votes[","])
            spelling = choices[source.likely_decimal if unsure else decimal]
            if unsure or (not has_commas and spelling.decimal == ","):
                unsure_numbers[name] = spelling
        else:
            unsure = not (votes[True] or votes[False])
            dotted = any(form.startswith("%d.") for form in choices[True].formats)
            spelling = choices[day_first or (unsure and dotted)]
            if unsure:
                unsure_dates[name] = spelling
        if name == target and spelling.kind == Kind.TEXT and "NA" not in options.missing:
            spelling = replace(spelling, missing=spelling.missing - {"NA"})
        columns[name] = spelling

    notes = []
    if unsure_numbers:
        decimal = next(iter(unsure_numbers.values())).decimal
        notes.append(
            f"Numbers such as 1,234 or 1.234 in {listed(unsure_numbers)} can be read two ways. "
            f"The decimal mark was taken to be {decimal!r}: set `decimal` if it is not."
        )
    if unsure_dates:
        day_first = any(f.startswith("%d") for s in unsure_dates.values() for f in s.formats)
        notes.append(
            f"Dates such as 03/04/2024 in {listed(unsure_dates)} can be read two ways. The "
            f"{'day' if day_first else 'month'} was taken to be first: set `day_first` to change it."
        )
    if options.day_first is not None:
        day_first = options.day_first
    return Spellings(columns, decimal, day_first, tuple(notes))


def _readings(
    name: str,
    cells: pa.Array,
    options: ReadOptions,
    wanted: ColumnType | None,
    declared: ColumnType | None,
) -> _Readings:
    base = Spelling(Kind.NUMBER, MISSING_VALUE | set(options.missing))
    if pa.types.is_timestamp(cells.type):
        return _Readings({None: replace(base, kind=Kind.DATE)})
    if pa.types.is_boolean(cells.type):
        return _Readings({None: replace(base, kind=Kind.FLAG)})
    if not pa.types.is_string(cells.type) and wanted != ColumnType.DATE:
        return _Readings({None: base})

    tally = pc.value_counts(base.text(cells).drop_null())
    distinct, counts = tally.field("values"), tally.field("counts").to_numpy()
    is_label = (wanted or declared) in (ColumnType.CATEGORICAL, ColumnType.BOOLEAN)
    insisted = wanted in (ColumnType.NUMERIC, ColumnType.DATE)

    def fits(readable: np.ndarray) -> bool:
        if readable.all() or (insisted and readable.any()):
            return True
        if is_label or readable.sum() <= _MANY_VALUES:
            return False
        few_cells = counts[~readable].sum() <= max(1, _STRAY_SHARE * counts.sum())
        return few_cells or (~readable).sum() <= _STRAY_WORDS

    found: _Candidates = {}
    if len(distinct) and wanted != ColumnType.DATE:
        found = _as_numbers(distinct, base, options.decimal)
    if (
        len(distinct)
        and wanted != ColumnType.NUMERIC
        and not any(fits(r) for _, r in found.values())
    ):
        found = _as_dates(distinct, base, options.day_first, insisted)
    fitting = {key: pair for key, pair in found.items() if fits(pair[1])}
    as_text = _as_text(distinct, options, declared)
    # Among labels, "none" or "-" is one more label, though the others be numbers or yes and no.
    # So it is beside a single other value, as in "none" or "yes".
    has_words = (is_label or (len(distinct) == 1 and not insisted)) and (
        len(as_text.text(cells).drop_null()) > counts.sum()
    )
    if fitting and not has_words:
        best = max(counts[readable].sum() for _, readable in fitting.values())
        return _Readings({k: s for k, (s, r) in fitting.items() if counts[r].sum() == best})
    if wanted != ColumnType.DATE and not has_words and _is_flag(distinct):
        return _Readings({None: replace(base, kind=Kind.FLAG)})
    if insisted and len(distinct):
        raise InputError(
            f"{name!r} cannot be read as {wanted}: it holds {listed(distinct[:3].to_pylist())}. "
            "Give it another type."
        )
    return _Readings({None: as_text})


def _as_numbers(distinct: pa.Array, base: Spelling, decimal: str | None) -> _Candidates:
    if decimal != "," and (values := numbers.cast_numbers(distinct)) is not None:
        everything = np.ones(len(distinct), bool)
        if not pc.any(pc.match_substring(distinct, ".")).as_py():
            return {None: (base, everything)}
        if np.nanmax(np.abs(values)) >= 1000 or not numbers.is_number(distinct[:16], ",").all():
            return {".": (base, everything)}
    if not pc.any(pc.match_substring_regex(distinct, "[.,]")).as_py():
        return {None: (base, numbers.is_number(distinct, "."))}
    return {
        mark: (replace(base, decimal=mark), numbers.is_number(distinct, mark))
        for mark in decimal or ".,"
    }


def _as_dates(
    distinct: pa.Array, base: Spelling, day_first: bool | None, insisted: bool
) -> _Candidates:
    found: _Candidates = {}
    for order in (True, False) if day_first is None else (day_first,):
        formats = dates.find_formats(distinct, order)
        if insisted and not formats:
            formats = (dates.ISO,)  # also reads 2024 and 20240131
        if formats:
            spelling = replace(base, kind=Kind.DATE, formats=formats)
            key = order if dates.order_matters(formats) else None
            found[key] = spelling, ~np.isnan(spelling.values(distinct))
    return found


def _is_flag(distinct: pa.Array) -> bool:
    if not 0 < len(distinct) <= 20:
        return False
    words = {word.lower() for word in distinct.to_pylist()}
    # Letters of both pairs, or a letter without its opposite, are codes for something else.
    letters = words & {"y", "n", "t", "f"}
    return (
        words <= {*YES, *NO, "0", "1"}
        and (letters <= {"y", "n"} or letters <= {"t", "f"})
        and (not letters or bool(words & set(YES) and words & set(NO)))
    )


def _as_text(distinct: pa.Array, options: ReadOptions, declared: ColumnType | None) -> Spelling:
    missing = MISSING
    if declared == ColumnType.CATEGORICAL:
        missing = frozenset({"", "?"})
    elif len(distinct) > 1 and pc.all(pc.match_substring_regex(distinct, "^[A-Z]{2}$")).as_py():
        missing -= {"NA"}  # among EU and AS it is North America
    return Spelling(Kind.TEXT, missing | set(options.missing))
