"""Results as rows of text, from a file in any format or from a tracker."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ranking.results.importers.file import ImportOptions
from ranking.tables.formats import open_table
from ranking.tables.scan.rows import text_rows
from ranking.tables.table import ReadOptions
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.metrics import metric_key

FOLDS_PER_RESULT = 10  # how far past the limit a file may go if its rows will be averaged
_FOLDED = re.compile("fold|split|score_time")
# Pages that export CSV put a quote before what a spreadsheet would take for a formula.
_GUARDED = ("'-", "'+", "'=", "'@")


class SheetRow(dict[str, str]):
    """The cells that are filled, by column. Any other reads as ""."""

    __slots__ = ("line",)

    def __init__(self, line: int, cells: Mapping[str, str]) -> None:
        super().__init__((name, cell) for name, cell in cells.items() if cell)
        self.line = line

    def __missing__(self, name: str) -> str:
        return ""


@dataclass(frozen=True)
class Sheet:
    names: tuple[str, ...]
    rows: list[SheetRow]
    unnamed: frozenset[str] = frozenset()  # columns with no heading, such as a frame's index
    notes: tuple[str, ...] = ()
    likely_decimal: str = "."

    @classmethod
    def of(cls, records: Iterable[Mapping[str, str]]) -> "Sheet":
        rows = [SheetRow(line, cells) for line, cells in enumerate(records, 1)]
        return cls(tuple({name: None for row in rows for name in row}), rows)

    @cached_property
    def keys(self) -> dict[str, str]:
        """The columns, by the form in which names are compared."""
        return {metric_key(name): name for name in reversed(self.names)}

    @cached_property
    def filled(self) -> set[str]:
        return {name for row in self.rows for name in row}

    def column(self, name: str) -> list[str]:
        return [row[name] for row in self.rows]


def load_sheet(path: str | Path, options: ImportOptions, limits: Limits) -> Sheet:
    reading = ReadOptions(
        header=True,
        delimiter=options.delimiter,
        encoding=options.encoding,
        decimal=options.decimal,
        sheet=options.sheet,
    )
    with open_table(path, reading, limits) as table:
        has_folds = "fold" in options.columns or any(_FOLDED.search(n.lower()) for n in table.names)
        rows: list[SheetRow] = []
        for line, cells in text_rows(table):
            bare = {n: cell[1:] if cell.startswith(_GUARDED) else cell for n, cell in cells.items()}
            rows.append(SheetRow(line, bare))
            limits.check_evaluations(len(rows) // (FOLDS_PER_RESULT if has_folds else 1))
    indexes = {name for name in table.names if re.fullmatch(r"(?i)unnamed: \d+|index", name)}
    return Sheet(table.names, rows, table.unnamed | indexes, table.notes, table.likely_decimal)
