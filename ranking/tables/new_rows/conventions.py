"""Settle how `1,234` and `03/04/2024` are meant, in each column of a whole input.

In order: the user's option, the column's other cells, the other columns, and then the model.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.arrow import matches, narrowed, read_cells
from ranking.tables.cells.candidates import Convention, plainly_fractions
from ranking.tables.cells.date_formats import is_day_first
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import NUMBER, AsNumber
from ranking.tables.cells.spelling import Spelling
from ranking.tables.layout import Layout
from ranking.tables.new_rows.sources import RowSource
from ranking.tables.new_rows.values import DAY, SHORT_DATE, YEAR_FIRST
from ranking.tables.summary import ColumnSummary
from ranking.tables.table import ReadOptions
from ranking.vocabulary.errors import InputError

_DAY_AND_MONTH = r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]\d\d"
_ODD_SHARE = 0.1  # so few cells in the other convention are slips, and do not unsettle a column


@dataclass
class _Usage:
    """What a column's cells show of their convention, counted over the whole input."""

    name: str  # in the input
    learned: Spelling
    summary: ColumnSummary | None = None
    cells: int = 0
    only: Counter[Convention] = field(default_factory=Counter)  # cells that can be read one way
    two_ways: int = 0
    example: str = ""  # the first of those in alphabetical order, and so in any order of rows
    # Of those, how many lie in the training range, and are of the usual size, if read each way.
    possible: Counter[Convention] = field(default_factory=Counter)
    usual: Counter[Convention] = field(default_factory=Counter)
    # Dates such as 23-02-11 that have one of the training years first, and last.
    year_first: int = 0
    year_last: int = 0

    @property
    def is_date(self) -> bool:
        return isinstance(self.learned, AsDate)

    @property
    def shown(self) -> Convention:
        """The convention of nearly all the cells that show one."""
        if self.year_first > max(2 * self.year_last, (1 - _ODD_SHARE) * self.cells):
            return YEAR_FIRST
        best, count = max(self.only.items(), key=lambda pair: pair[1], default=(None, 0))
        odd = self.only.total() - count
        if count == 1 < self.two_ways and (fitting := self.favoured(self.possible)):
            return fitting  # one odd cell does not put all the others out of range
        return best if count > odd and (odd <= 1 or odd <= _ODD_SHARE * count) else None

    @property
    def habit(self) -> Convention:
        """The convention that the training rows showed, if they showed any."""
        if isinstance(self.learned, AsDate):
            return is_day_first(self.learned.formats)
        mark: str = getattr(self.learned, "decimal", ".")
        summary = self.summary or ColumnSummary()
        return mark if mark == "," or summary.commas or not summary.whole else None

    def add(self, cells: pa.Array, missing: tuple[str, ...]) -> None:
        marked = r"^\s*\d\d?[-/.]|[－．／]" if self.is_date else "[.,．，]"
        if cells.type != pa.string() or not matches(cells, marked).any():
            return
        if not self.is_date and plainly_fractions(cells, AsNumber()):
            self.cells += len(cells)
            self.only["."] += len(cells)
            return
        tally = pc.value_counts(pc.utf8_trim_whitespace(cells).drop_null())
        text, counts = narrowed(tally.field("values")), tally.field("counts").to_numpy()
        counts = counts * ~np.isin(text.to_numpy(zero_copy_only=False), ["", *missing])
        self.cells += counts.sum()
        fits, differs = _date_readings(text) if self.is_date else _number_readings(text)
        if self.is_date and self.summary and self.summary.bounds:
            self._add_years(text, counts, self.summary.bounds)
        both = np.all(list(fits.values()), axis=0)
        self.only += Counter({way: int(counts[fit & ~both].sum()) for way, fit in fits.items()})
        if (two_ways := both & differs & (counts > 0)).any():
            self._add_two_ways(text.filter(two_ways), counts[two_ways])

    def _add_years(self, text: pa.Array, counts: np.ndarray, bounds: tuple[float, ...]) -> None:
        low, high = (1970 + int(bound // (365.25 * DAY)) for bound in bounds)
        years = np.arange(low - 1, high + 3) % 100
        first, month, last = _numbers_in(text, SHORT_DATE)
        self.year_first += counts[np.isin(first, years) & (month <= 12) & (last <= 31)].sum()
        self.year_last += counts[np.isin(last, years)].sum()

    def _add_two_ways(self, text: pa.Array, counts: np.ndarray) -> None:
        self.two_ways += counts.sum()
        self.example = min(filter(None, [self.example, pc.min(text).as_py()]))
        if self.is_date or not (summary := self.summary) or not summary.bounds:
            return
        for mark in ".,":
            values = read_cells(text, AsNumber(decimal=mark))
            possible = summary.within(values, 0.1) & ((values % 1 == 0) | (not summary.whole))
            self.possible[mark] += counts[possible].sum()
            self.usual[mark] += counts[possible & summary.of_usual_size(values)].sum()

    def favoured(self, counts: Counter[Convention]) -> Convention:
        ways = [way for way, count in counts.items() if count > self.two_ways / 2]
        return ways[0] if len(ways) == 1 else None


def settle_conventions(
    source: RowSource, layout: Layout, needed: Mapping[str, Spelling], options: ReadOptions
) -> tuple[dict[str, Convention], list[str]]:
    """The decimal mark, or whether the day comes first, by the model's column; and warnings."""
    usages: dict[str, _Usage] = {}
    settled: dict[str, Convention] = {}
    for name, spelling in needed.items():
        how = getattr(spelling, "of", spelling)
        if type(how) in (AsNumber, AsDate):
            settled[name] = options.day_first if type(how) is AsDate else options.decimal or None
            if settled[name] is None:
                usages[name] = _Usage(source.found[name], how, layout.summaries.get(name))
    _count(source, usages.values(), options)
    settled |= {name: usage.shown for name, usage in usages.items()}

    notes = []
    unsettled = {
        name: each for name, each in usages.items() if each.two_ways and each.shown is None
    }
    for is_date in {usage.is_date for usage in unsettled.values()}:
        alike = [usage for usage in usages.values() if usage.is_date == is_date]
        shown = _shown_elsewhere(source, alike, options)
        for name, usage in unsettled.items():
            if usage.is_date != is_date:
                continue
            way = shown
            if way is None:
                way = _learned_order(usage, alike) if is_date else _learned_mark(usage, source)
                if way == "," and "," not in (source.likely_decimal, usage.habit, *usage.example):
                    notes.append(_thousands_note(usage))
            if way is None or usage.only:
                raise _ambiguous(usage)
            settled[name] = way
    return settled, notes


def _count(source: RowSource, usages: Iterable[_Usage], options: ReadOptions) -> None:
    if usages := list(usages):
        for batch in source.batches():
            for usage in usages:
                usage.add(batch.cells(usage.name), (*usage.learned.missing, *options.missing))


def _number_readings(text: pa.Array) -> tuple[dict[Any, np.ndarray], np.ndarray]:
    """Which cells can be read each way, and for which the way matters."""
    fits = {mark: matches(text, NUMBER[mark].pattern) for mark in ".,"}
    return fits, matches(text, r"\d[.,]\d")


def _date_readings(text: pa.Array) -> tuple[dict[Any, np.ndarray], np.ndarray]:
    first, second = _numbers_in(text, _DAY_AND_MONTH)
    valid = (np.minimum(first, second) > 0) & (np.maximum(first, second) <= 31)
    return {True: valid & (second <= 12), False: valid & (first <= 12)}, first != second


def _numbers_in(text: pa.Array, pattern: str) -> list[np.ndarray]:
    """For each of the pattern's groups; −1 where a cell does not match."""
    parts = pc.extract_regex(text, pattern).flatten()
    return [pc.cast(part, pa.int8()).fill_null(-1).to_numpy() for part in parts]


def _shown_elsewhere(source: RowSource, alike: list[_Usage], options: ReadOptions) -> Convention:
    """The one convention that the other columns show, even those that the model does not use."""
    used = {usage.name for usage in alike}
    kind = type(alike[0].learned)
    others = [_Usage(name, kind()) for name in source.names if name not in used]
    _count(source, others, options)
    voters = alike + [each for each in others if each.only.total() + each.two_ways > each.cells / 2]
    if len({usage.habit for usage in alike} - {None}) > 1:
        # The training table mixed them too, so only a column that has changed is a sign.
        voters = [usage for usage in alike if usage.shown != usage.habit]
    shown = {usage.shown for usage in voters} - {None, YEAR_FIRST}
    return shown.pop() if len(shown) == 1 else None


def _learned_order(usage: _Usage, alike: list[_Usage]) -> Convention:
    learned = getattr(usage.learned, "formats", ())
    if "." in usage.example[:3] and not any(form.startswith("%m.") for form in learned):
        return True  # no country writes the month first between dots
    habits = {usage.habit} - {None} or {each.habit for each in alike} - {None}
    return habits.pop() if len(habits) == 1 else None


def _learned_mark(usage: _Usage, source: RowSource) -> Convention:
    if mark := usage.favoured(usage.possible):
        return mark
    if usage.habit == ",":
        return ","
    has_comma, usual = "," in usage.example, source.likely_decimal == "."
    if usage.summary is None:  # the layout is older than summaries
        return "." if usual or not has_comma else None
    if usage.summary.commas or (usual and not has_comma):
        return "."
    return usage.favoured(usage.usual)


def _thousands_note(usage: _Usage) -> str:
    return (
        f"The point in {usage.example!r} in {usage.name!r} was taken to mark thousands, since only "
        "that fits the training rows. Set `decimal` to '.' if it does not."
    )


def _ambiguous(usage: _Usage) -> InputError:
    mixed = ", and other cells there are written both ways" if usage.only else ""
    if usage.is_date:
        doubt, remedy = "the day or the month may come first", "`day_first` to true or false"
    else:
        doubt, remedy = "its mark may be for decimals or thousands", "`decimal` to '.' or ','"
    return InputError(
        f"{usage.name!r} holds {usage.example!r}, which can be read two ways: {doubt}{mixed}. "
        f"Set {remedy}."
    )
