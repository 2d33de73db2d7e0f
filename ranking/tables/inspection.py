"""How a file is read, for a user to check before anything is computed from it."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow.compute as pc

from ranking.tables.columns.suggestion import suggest_target
from ranking.tables.formats import Readable, open_table
from ranking.tables.read import build_table, examine
from ranking.tables.scan.rows import Rows, as_text
from ranking.tables.table import Column, ReadOptions, Table
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.tasks import Task

_LONGEST_CELL = 100


@dataclass(frozen=True)
class Inspection:
    rows: int  # those with a target, if one was named
    task: Task | None
    target: str | None
    columns: tuple[Column, ...]
    warnings: tuple[str, ...]
    how: str  # the format and dialect
    preview: tuple[tuple[str, ...], ...]  # the first rows, a cell for each of `columns`
    suggested_target: str | None  # None if no column stands out
    classes: tuple[str, ...] = ()
    partial: bool = False  # only the first rows were read
    folds: str = ""  # why they will not be plainly shuffled


def inspect_table(
    source: Readable,
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
    limits: Limits | None = None,
    head: int | None = None,
    with_split: Callable[[Table], Table] = lambda table: table,
) -> Inspection:
    """Like `read_table`, with the same refusals, but the target may be left out.

    With `head`, only that many rows are read.
    """
    options, limits = options or ReadOptions(), limits or Limits.from_environment()
    with open_table(source, options, limits) as raw:
        found = examine(Rows(raw, head), options, None, limits)
    table = build_table(found, name or "") if found.target else None
    cells = [
        pc.utf8_slice_codeunits(as_text(c), 0, _LONGEST_CELL) for c in found.survey.head.columns
    ]
    return Inspection(
        rows=found.kept.seen,
        task=table.task if table else None,
        target=table.layout.target if table else None,
        columns=found.columns,
        warnings=table.warnings if table else found.warnings,
        how=raw.how,
        preview=tuple(zip(*(column.to_pylist() for column in cells), strict=True)),
        suggested_target=table.layout.target
        if table
        else suggest_target(found.columns, found.survey.sample),
        classes=table.classes if table else (),
        partial=found.rows.cut_short,
        folds=str(with_split(table).layout.split or "") if table else "",
    )
