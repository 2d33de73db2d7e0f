"""The spellings that fit one column, judged by its cells alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.arrow import matches, narrowed, plain_values, present, read_cells
from ranking.tables.cells.date_formats import find_formats, is_day_first
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import CLOCK, NO, NUMBER, YES, AsFlag, AsNumber, AsSeconds
from ranking.tables.cells.spelling import MISSING, AsLevel, Spelling
from ranking.tables.table import ColumnType, ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

# A column of many different numbers or dates stays one despite some stray words: a small share
# of its cells, or a few words used often ("unknown", "<0.1").
_STRAY_SHARE = 0.05
_STRAY_WORDS = 3
_MANY_VALUES = 10
_NEAR_MISS = 0.8  # with this share of numbers or dates, a column read as text is worth a word
_TYPED = {pa.timestamp("us"): AsDate, pa.duration("us"): AsSeconds}

Convention = str | bool | None  # what a spelling assumes: a decimal mark, day-first, or nothing
_Tried = dict[Convention, tuple[Spelling, np.ndarray]]  # with the values that each can read


@dataclass(frozen=True)
class Candidates:
    fitting: Mapping[Convention, Spelling]  # more than one if they fit equally well
    note: str = ""


def candidates_of(
    name: str,
    cells: pa.Array,
    options: ReadOptions,
    wanted: ColumnType | None,
    declared: ColumnType | None = None,
) -> Candidates:
    """`wanted` is the column's type according to the user, and `declared` to the file."""
    number = AsNumber(missing=tuple(str(code).strip() for code in options.missing))
    if cells.type == pa.bool_():
        return Candidates({None: AsFlag(missing=number.missing, boolean=True)})
    if cells.type in _TYPED or (cells.type != pa.string() and wanted != ColumnType.DATE):
        return Candidates({None: _TYPED.get(cells.type, AsNumber)(missing=number.missing)})
    if wanted != ColumnType.DATE and options.decimal != "," and plainly_fractions(cells, number):
        return Candidates({".": number})

    tally = pc.value_counts(present(cells, number).drop_null())
    distinct, counts = tally.field("values"), tally.field("counts").to_numpy()
    if options.version > 1:
        distinct = narrowed(distinct)
    insisted = wanted in (ColumnType.NUMERIC, ColumnType.DATE)
    is_label = (wanted or declared) in (ColumnType.CATEGORICAL, ColumnType.BOOLEAN)
    is_target = name == options.target

    def as_levels(is_target: bool) -> AsLevel:
        kept = _real_words(cells, distinct, declared, is_target)
        return AsLevel(missing=number.missing, aliases=dict(zip(kept, kept, strict=True)))

    # Among labels, or beside a single other value, "none" or "-" is a value rather than a gap.
    doubtful = not insisted and (is_label or len(distinct) <= 1)
    if doubtful and not 0 < len(present(cells, as_levels(False)).drop_null()) <= counts.sum():
        return Candidates({None: as_levels(is_target)})
    if not len(distinct):
        return Candidates({None: AsDate() if wanted == ColumnType.DATE else number})
    no_strays = is_label or (is_target and options.task == Task.CLASSIFICATION)

    def fits(readable: np.ndarray) -> bool:
        if readable.all() or (insisted and readable.any()):
            return True
        if no_strays or readable.sum() <= _MANY_VALUES:
            return False
        few_cells = counts[~readable].sum() <= max(1, _STRAY_SHARE * counts.sum())
        return few_cells or (~readable).sum() <= _STRAY_WORDS

    tried = {} if wanted == ColumnType.DATE else _as_numbers(distinct, number, options.decimal)
    if not any(fits(readable) for _, readable in tried.values()):
        slots = is_target and options.task != Task.REGRESSION and len(distinct) <= 2 * _MANY_VALUES
        if tried and not slots and fits(clocks := matches(distinct, CLOCK)):
            tried = {None: (AsSeconds(missing=number.missing), clocks)}
        elif wanted != ColumnType.NUMERIC:
            tried = _as_dates(distinct, number.missing, options.day_first, insisted) or tried
    read = {key: counts[readable].sum() for key, (_, readable) in tried.items() if fits(readable)}
    if read:
        return Candidates({key: tried[key][0] for key in read if read[key] == max(read.values())})
    if wanted != ColumnType.DATE and _is_flag(distinct):
        boolean = bool(matches(distinct, "(?i)^(true|false)$").all())
        return Candidates({None: AsFlag(missing=number.missing, boolean=boolean)})
    if insisted:
        raise InputError(
            f"{name!r} cannot be read as {wanted}: it holds {listed(distinct[:3].to_pylist())}. "
            "Give it another type."
        )
    note = "" if is_label else _near_miss(name, distinct, counts, tried)
    return Candidates({None: as_levels(is_target)}, note)


def plainly_fractions(cells: pa.Array, number: AsNumber) -> bool:
    """A short cut for the commonest column: numbers whose point can only be a decimal mark."""
    first = [cell for cell in cells[:16].to_pylist() if cell and "." in cell]
    telling = any(NUMBER["."].match(cell) and not NUMBER[","].match(cell) for cell in first)
    return telling and plain_values(cells, number) is not None


def _as_numbers(distinct: pa.Array, number: AsNumber, decimal: str | None) -> _Tried:
    if not matches(distinct, r"[.,]\d|\d[.,]").any():
        return {None: (number, matches(distinct, NUMBER["."].pattern))}
    return {
        mark: (replace(number, decimal=mark), matches(distinct, NUMBER[mark].pattern))
        for mark in decimal or ".,"
    }


def _as_dates(
    distinct: pa.Array, missing: tuple[str, ...], day_first: bool | None, insisted: bool
) -> _Tried:
    orders = (True, False) if day_first is None else (day_first,)
    found = [forms for order in orders if (forms := find_formats(distinct, order)) is not None]
    spellings = [AsDate(missing=missing, formats=f) for f in found or [("%Y",)] * insisted]
    by_order = {is_day_first(spelling.formats): spelling for spelling in spellings}
    return {order: (how, ~np.isnat(read_cells(distinct, how))) for order, how in by_order.items()}


def _is_flag(distinct: pa.Array) -> bool:
    if len(distinct) > 20:
        return False
    words = {word.lower() for word in distinct.to_pylist()}
    # Letters of both pairs, or a letter without its opposite, are codes for something else.
    letters = words & {"y", "n", "t", "f"}
    return (
        words <= {*YES, *NO}
        and (letters <= {"y", "n"} or letters <= {"t", "f"})
        and (not letters or all(any(map(str.isalpha, words & {*side})) for side in (YES, NO)))
    )


def _real_words(
    cells: pa.Array, distinct: pa.Array, declared: ColumnType | None, is_target: bool
) -> list[str]:
    """The words that elsewhere mean missing, and are values in this column."""
    if declared == ColumnType.CATEGORICAL:
        words = MISSING - {"", "?"}
    elif is_target or (len(distinct) > 1 and matches(distinct, "^[A-Z]{2}$").all()):
        words = {"NA"}  # among EU and AS it is North America
    else:
        return []
    return sorted(words.intersection(pc.utf8_trim_whitespace(pc.unique(cells)).to_pylist()))


def _near_miss(name: str, distinct: pa.Array, counts: np.ndarray, tried: _Tried) -> str:
    spelling, best = max(tried.values(), key=lambda pair: counts[pair[1]].sum())
    somehow = np.any([readable for _, readable in tried.values()], axis=0)
    mostly = somehow.sum() > _MANY_VALUES and counts[somehow].sum() >= _NEAR_MISS * counts.sum()
    if not (somehow.all() or mostly):
        return ""
    others, kind = ("dates", "date") if isinstance(spelling, AsDate) else ("numbers", "numeric")
    return (
        f"{name!r} was read as text, because {listed(distinct.filter(~best).to_pylist(), 3)} did "
        f"not fit its other {others}. Correct such cells, or give the column the type '{kind}' to "
        "take them as missing."
    )
