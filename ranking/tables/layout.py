"""What was learned of a table's columns, for whatever reads its rows again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import pandas as pd

from ranking.tables.cells import parser
from ranking.tables.cells.dates import AsDate
from ranking.tables.cells.numbers import AsFlag, AsNumber, AsSeconds
from ranking.tables.cells.spelling import AsCode, AsLevel, AsText, Spelling
from ranking.tables.split import SplitRule
from ranking.tables.summary import ColumnSummary, summarise
from ranking.vocabulary.errors import InputError

_KINDS: dict[str, Any] = {
    **{"number": AsNumber, "seconds": AsSeconds, "flag": AsFlag, "date": AsDate},
    **{"level": AsLevel, "code": AsCode, "text": AsText},
}

# A stored dataset is always read by the rules that first read it, since its results describe those
# rows, classes and folds. Version 2 keeps labels such as 1.1 and 1.10 apart, leaves out rows of
# totals, and knows full-width digits and text without spaces.
READER_VERSION = 2


@dataclass(frozen=True)
class Layout:
    target: str
    features: Mapping[str, Spelling]
    target_spelling: Spelling | None = None
    time_column: str | None = None
    group_column: str | None = None
    index_spelling: Spelling | None = None  # of the time column, or else of the group column
    loader: str = ""  # Python that reads the file into `frame` with pandas, imported as `pd`
    width: int = 0  # of the file: without a header, it tells whether the target is there
    columns: tuple[str, ...] = ()  # all of the file's, in order
    identifiers: tuple[str, ...] = ()  # columns that name the rows
    totals: tuple[int, ...] = ()  # the positions of the rows of totals, which were left out
    # Labels that Python would print otherwise than the file wrote them, such as ("True", "TRUE").
    written_labels: tuple[tuple[str, str], ...] = ()
    summaries: Mapping[str, ColumnSummary] = field(default_factory=dict)  # of the features
    reader_version: int = 1
    split: SplitRule | None = None  # until it is chosen, folds are shuffled

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"summaries": {}} | state)  # release 1.1 pickled none

    @property
    def numbers(self) -> tuple[str, ...]:
        return self._read_as(AsNumber, AsSeconds, AsFlag)

    @property
    def levels(self) -> tuple[str, ...]:
        return self._read_as(AsLevel, AsCode)

    @property
    def dates(self) -> tuple[str, ...]:
        return self._read_as(AsDate)

    @property
    def texts(self) -> tuple[str, ...]:
        return self._read_as(AsText)

    @property
    def rows(self) -> parser.ByTime | parser.ByGroup | None:
        """What labels the typed frame's rows."""
        if self.index_spelling and self.time_column:
            return parser.ByTime(self.time_column, self.index_spelling)
        if self.index_spelling and self.group_column:
            return parser.ByGroup(self.group_column, self.index_spelling)
        return None

    def parse(self, frame: Any) -> pd.DataFrame:
        """The typed frame: finite float64, `category` of str, datetime64[us], and string for text.

        Its index holds each row's "time", or else its "group", if the frame has such a column.
        """
        columns = parser.find_renamed(parser.as_frame(frame), self.features)
        try:
            typed = parser.parse(columns, self.features, self.rows)
        except ValueError as error:
            raise InputError(str(error)) from None
        parser.warn_of_misfits(columns, self.features, typed)
        return typed

    def summarised(self, features: pd.DataFrame) -> Self:
        """With the levels and ranges of these training rows."""
        summaries = {}
        for name, column in features.items():
            written = self.summaries.get(name, ColumnSummary())
            summaries[name] = summarise(column, written.strays, written.commas)
        return replace(self, summaries=summaries)

    def to_json(self) -> dict[str, Any]:
        """Features are a list, since PostgreSQL reorders an object's keys."""
        return {f.name: _to_json(getattr(self, f.name)) for f in fields(self)} | {
            "features": [[name, _to_json(how)] for name, how in self.features.items()],
            "summaries": [[name, _to_json(each)] for name, each in self.summaries.items()],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        known: dict[str, Any]
        known = {f.name: _from_json(stored[f.name]) for f in fields(cls) if f.name in stored}
        known |= {key: dict(known.get(key, ())) for key in ("features", "summaries")}
        known["split"] = (split := known.get("split")) and SplitRule(*split)
        return cls(**known)

    def _read_as(self, *kinds: type) -> tuple[str, ...]:
        return tuple(name for name, how in self.features.items() if type(how) in kinds)


def _to_json(value: Any) -> Any:
    if isinstance(value, Spelling):
        kind = next(name for name, made in _KINDS.items() if type(value) is made)
        return {"kind": kind} | {name: _to_json(part) for name, part in vars(value).items() if part}
    if isinstance(value, ColumnSummary):
        parts = {f: getattr(value, f.name) for f in fields(value)}
        return {f.name: _to_json(part) for f, part in parts.items() if part != f.default}
    return [*map(_to_json, value)] if isinstance(value, tuple) else value


def _from_json(value: Any) -> Any:
    if isinstance(value, dict):
        parts = {k: v if k == "aliases" else _from_json(v) for k, v in value.items()}
        return (_KINDS[parts.pop("kind")] if "kind" in parts else ColumnSummary)(**parts)
    return tuple(map(_from_json, value)) if isinstance(value, list) else value
