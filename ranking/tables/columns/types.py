"""Each column's type, and whether it is set aside. In doubt, a column stays a feature."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.cells.arrow import matches, present, read_cells
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.inference import with_aliases
from ranking.tables.cells.numbers import AsFlag, AsNumber, AsSeconds
from ranking.tables.cells.spelling import AsCode, AsLevel, AsText, Spelling
from ranking.tables.cells.tokens import UNSPACED
from ranking.tables.columns.names import find_column
from ranking.tables.scan.census import Census
from ranking.tables.table import Column, ColumnType
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed

IGNORE = "ignore"
ROW_NUMBER = "it numbers the rows"
FEATURE_TYPES = frozenset(ColumnType) - {ColumnType.ID, ColumnType.CONSTANT}
PLAIN_TYPES = {
    AsNumber: ColumnType.NUMERIC,
    AsSeconds: ColumnType.NUMERIC,
    AsFlag: ColumnType.BOOLEAN,
    AsDate: ColumnType.DATE,
    AsLevel: ColumnType.CATEGORICAL,
}
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|pk|idx)$|^id[\W_]|^(index|#|no\.?|nr\.?)$|^unnamed: \d+$"
    r"|^(row|record|case|serial|customer|user|order|account|phone|invoice)[\W_]?"
    r"(id|no\.?|num|number|names?)$)|[a-z](Id|ID)$"
)
_FEWEST_TO_JUDGE = 10  # values, before "all different" means anything
_NEARLY_ALL = 0.95
_YEARS = range(1500, 2200)
_MOST_STRAY_WARNINGS = 10


def chosen_types(given: Mapping[str, str], names: Sequence[str]) -> dict[str, ColumnType | None]:
    """The user's overrides by column, with None for one to ignore."""
    chosen: dict[str, ColumnType | None] = {}
    for name, text in given.items():
        word = str(text).strip().lower()
        if word != IGNORE and word not in tuple(ColumnType):
            raise InputError(
                f"{text!r} is not a column type. Use one of: {', '.join([*ColumnType, IGNORE])}."
            )
        chosen[find_column(name, names, "name")] = None if word == IGNORE else ColumnType(word)
    return chosen


def is_identifier_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def judge_column(
    name: str,
    sample: pa.Array,
    census: Census,
    rows: int,
    declared: ColumnType | None,
    first: bool,
    reader_version: int,
) -> Column:
    """`sample` is in the file's order and drawn from `rows` rows."""
    spelling = census.spelling
    kind, reason = PLAIN_TYPES[type(spelling)], ""
    if not census.varies:
        kind = ColumnType.CONSTANT
        reason = "it is empty" if census.missing else "it has one value"
    elif isinstance(spelling, AsLevel):
        kind, reason = _judge_text(name, present(sample, spelling).drop_null(), reader_version)
    elif type(spelling) is AsNumber:
        if reason := _why_an_id(name, read_cells(sample, spelling), rows, first):
            kind = ColumnType.ID
        elif declared == ColumnType.CATEGORICAL:
            kind = declared
    return Column(name, kind, census.missing, bool(reason), reason)


def spelling_as(kind: ColumnType, spelling: Spelling, cells: pa.Array, gapless: bool) -> Spelling:
    """What gives the column as a `kind`. `gapless` is for a full column of an untyped file."""
    if isinstance(spelling, AsLevel):
        spelling = with_aliases(spelling, cells, gapless)
    elif kind in (ColumnType.CATEGORICAL, ColumnType.BOOLEAN):
        return AsCode(of=spelling)
    if kind == ColumnType.TEXT:
        return AsText(missing=spelling.missing, aliases=getattr(spelling, "aliases", {}))
    return spelling


def column_warnings(columns: Sequence[Column], censuses: Mapping[str, Census]) -> list[str]:
    aside: dict[str, list[str]] = {}
    strays = []
    for column in columns:
        if column.ignored:
            aside.setdefault(column.reason, []).append(column.name)
        elif censuses[column.name].strays and column.type != ColumnType.TEXT:
            strays.append(censuses[column.name].warning(column.name))
    if (more := len(strays) - _MOST_STRAY_WARNINGS) > 1:
        strays[-more:] = [f"There are {more:,} more warnings of unreadable cells."]
    return [f"Set aside {listed(names, 20)}: {why}." for why, names in aside.items()] + strays


def _why_an_id(name: str, values: np.ndarray, rows: int, first: bool) -> str:
    if len(values) < _FEWEST_TO_JUDGE:
        return ""
    if _ID_NAME.search(name):
        known = values[np.isfinite(values)]
        # float64 cannot tell the longest ids apart.
        distinct = len(np.unique(known[known < 2**53])) + np.count_nonzero(known >= 2**53)
        if (known == np.rint(known)).all() and distinct >= _NEARLY_ALL * len(values):
            return "it is an identifier"
    if not (np.isfinite(values).all() and (values[1:] > values[:-1]).all()):
        return ""
    start, end = values[0], values[-1]
    if (values != np.rint(values)).any() or end >= start + rows:
        return ""
    from_zero_or_one = start >= 0 and end <= rows
    years = int(start) in _YEARS and int(end) in _YEARS
    return ROW_NUMBER if from_zero_or_one or (first and start >= 100 and not years) else ""


def _judge_text(name: str, text: pa.Array, reader_version: int) -> tuple[ColumnType, str]:
    distinct = pc.unique(text)
    if len(distinct) < _FEWEST_TO_JUDGE:
        return ColumnType.CATEGORICAL, ""
    share = len(distinct) / len(text)
    words = 1 + pc.mean(pc.count_substring(distinct, " ")).as_py()
    if reader_version > 1 and not _ID_NAME.search(name):
        words = max(words, _words_without_spaces(distinct[:1000]))
    if (words >= 3 and share > 0.5) or (words >= 8 and share > 0.1 and len(distinct) > 50):
        return ColumnType.TEXT, ""
    if share >= _NEARLY_ALL or (share > 0.8 and _ID_NAME.search(name)):
        if words >= 2:
            return ColumnType.TEXT, ""
        return ColumnType.ID, "nearly every row has its own value"
    return ColumnType.CATEGORICAL, ""


def _words_without_spaces(texts: pa.Array) -> float:
    """About how many there are in a cell: Chinese or Thai, or a long run of letters alone."""
    characters = pc.mean(pc.count_substring_regex(texts, f"[{UNSPACED}]")).as_py()
    lengths = pc.utf8_length(texts).to_numpy()
    # A key or a digest has digits, or a fixed length.
    run_together = matches(texts, r"^[\pL_,;|!?]{20,}\.?$").mean() > 0.5 and np.ptp(lengths) > 2
    return max(characters / 2, run_together * lengths.mean() / 6)
