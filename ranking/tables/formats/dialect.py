"""Find a delimited file's delimiter and quoting from its first lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ranking.errors import InputError
from ranking.tables.formats.header import HEAD_ROWS, filled, usual_width

SPACES = " "
DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", SPACES: "spaces"}
_BY_NAME = {name: mark for mark, name in DELIMITERS.items()} | {"\\t": "\t", "space": SPACES}
LONGEST_ROW = 32 * 2**20

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # spaces stand between a delimiter and an opening quote

    def reader(self, lines: Iterable[str], strict: bool = False) -> "csv._reader":  # type: ignore[name-defined]
        if self.delimiter == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.padded or self.delimiter == SPACES,
            strict=strict,
        )

    def rows(self, head: str) -> Iterator[list[str]]:
        return islice(self.reader(io.StringIO(head, newline="")), HEAD_ROWS)


def find_dialect(head: str, delimiter: str | None) -> Dialect:
    if delimiter:
        delimiter = _BY_NAME.get(delimiter.lower(), delimiter)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise InputError(
                f"{delimiter!r} cannot be the delimiter. Give one character, or one of: "
                f"{', '.join(DELIMITERS.values())}."
            )
        return _quoting(head, delimiter)

    fits = [_Fit.of(head, _quoting(head, mark)) for mark in DELIMITERS if mark in head]
    fits = [fit for fit in fits if fit.width > 1]
    marked = [fit for fit in fits if fit.dialect.delimiter != SPACES]
    if any(fit.share >= 0.5 and fit.start <= fits[-1].start for fit in marked):
        # Spaces are everywhere, so they must do better than a real delimiter to be one.
        if not (
            fits[-1].share == 1 and all(fit.decimal_commas for fit in marked) and fits[-1].width > 2
        ):
            fits = marked
    if not fits:
        return Dialect(",")
    # The true delimiter splits the header too, and one that only occurs in cells does not.
    earliest = min(fit.start for fit in fits)
    return max(
        fits,
        key=lambda fit: (
            fit.share + 0.25 * (fit.start == earliest),
            not fit.decimal_commas,
            fit.width,
        ),
    ).dialect


@dataclass(frozen=True)
class _Fit:
    dialect: Dialect
    width: int
    share: float  # of rows that have that width, from the first that does
    start: int
    decimal_commas: bool

    @classmethod
    def of(cls, head: str, dialect: Dialect) -> "_Fit":
        rows = [row for row in dialect.rows(head) if filled(row) or len(row) > 1]
        if not any(map(filled, rows)):
            return cls(dialect, 0, 0, 0, False)
        width = usual_width(rows)
        fitting = [len(row) == width for row in rows]
        between_digits = dialect.delimiter == "," and not re.search(r"\D,|,\D|,\d+,\d+\.", head)
        start = fitting.index(True)
        return cls(dialect, width, sum(fitting) / len(fitting), start, between_digits)


def _quoting(head: str, delimiter: str) -> Dialect:
    mark = re.escape(delimiter)
    dialect = Dialect(delimiter, padded=bool(re.search(f'{mark} +"[^"{mark}\r\n]', head)))
    quoted = re.findall(f"(?m)(?:^|{mark}) *'[^'\r\n]*'(?={mark}|\r?$)", head)
    if (
        '"' not in head
        and delimiter != "'"
        and len(quoted) > 1
        and 2 * len(quoted) >= 0.9 * head.count("'")
    ):
        dialect = replace(dialect, quote="'", padded=f"{delimiter} '" in head)
    if '\\"' in head and delimiter != "\\" and not _is_strict(head, dialect):
        escaped = replace(dialect, escape="\\")
        return escaped if _is_strict(head, escaped) else dialect
    return dialect


def _is_strict(head: str, dialect: Dialect) -> bool:
    try:
        list(islice(dialect.reader(io.StringIO(head, newline=""), strict=True), HEAD_ROWS))
    except csv.Error:
        return False
    return True
