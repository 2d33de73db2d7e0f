"""How a file reads under the user's choices. A bad choice still leaves something to choose from."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ranking.runner.split_choice import with_split
from ranking.tables import Column, Inspection, ReadOptions, inspect_table, is_small
from ranking.vocabulary.errors import InputError

COLUMNS_SHOWN = 300  # each is a field of the form, and Django takes 1,000 fields
VALUES_SHOWN = 4
# A web request reads a file that unpacks to so many bytes, or else so many rows of it.
BYTES_READ, ROWS_READ = 20 << 20, 20_000


@dataclass(frozen=True)
class ColumnSample:
    column: Column
    values: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    options: ReadOptions  # those given, with a suggested target and without absent columns
    inspection: Inspection | None  # none if the file does not read as a table
    error: str = ""
    # Choices about columns that this reading lacks. They apply again once the columns are back.
    waiting: ReadOptions = field(default_factory=ReadOptions)

    def absent_columns(self) -> list[str]:
        return sorted(_columns_named(self.waiting))

    def samples(self) -> list[ColumnSample]:
        """Of a very wide table, the columns that most deserve a look."""
        if self.inspection is None:
            return []
        columns, rows = self.inspection.columns, self.inspection.preview[:VALUES_SHOWN]
        named = {self.options.target, *self.options.column_types}
        by_interest = sorted(
            range(len(columns)),
            key=lambda place: (columns[place].name not in named, not columns[place].ignored),
        )
        return [
            ColumnSample(columns[place], tuple(row[place] for row in rows))
            for place in sorted(by_interest[:COLUMNS_SHOWN])
        ]


def preview_table(path: Path, name: str, options: ReadOptions, waiting: ReadOptions) -> Preview:
    attempt = partial(_attempt, path, name, None if is_small(path, BYTES_READ) else ROWS_READ)
    first = attempt(options) if options.target else None
    if first and first.inspection and not _columns_named(waiting):
        return first
    plain = _only_about(options, set())
    outline = first if first and first.inspection else attempt(plain)
    # Another sheet or delimiter brings other columns, or none.
    present = (
        {column.name for column in outline.inspection.columns} if outline.inspection else set()
    )
    absent = (_columns_named(options) | _columns_named(waiting)) - present
    mended = _overlaid(_only_about(options, present), _only_about(waiting, present))
    waiting = _overlaid(_only_about(options, absent), _only_about(waiting, absent))
    if outline.inspection is None:
        return Preview(mended, None, outline.error, waiting)

    mended = replace(mended, target=mended.target or outline.inspection.suggested_target)
    if mended.target is None:
        second = Preview(mended, None, "Which column should be predicted? Choose the target.")
    else:
        second = first if first and mended == options else attempt(mended)
    return replace(second, inspection=second.inspection or outline.inspection, waiting=waiting)


def _attempt(path: Path, name: str, head: int | None, options: ReadOptions) -> Preview:
    try:
        inspection = inspect_table(path, options, name=name, head=head, with_split=with_split)
    except InputError as error:
        return Preview(options, None, str(error))
    return Preview(replace(options, target=inspection.target), inspection)


def _columns_named(options: ReadOptions) -> set[str]:
    named = (options.target, options.time_column, options.group_column, *options.column_types)
    return set(filter(None, named))


def _overlaid(options: ReadOptions, over: ReadOptions) -> ReadOptions:
    """`options`, but for what `over` says about columns."""
    about_target = over if over.target else options
    return replace(
        options,
        target=about_target.target,
        positive_class=about_target.positive_class,
        time_column=over.time_column or options.time_column,
        group_column=over.group_column or options.group_column,
        column_types={**options.column_types, **over.column_types},
    )


def _only_about(options: ReadOptions, columns: set[str]) -> ReadOptions:
    def kept(name: str | None) -> str | None:
        return name if name in columns else None

    return replace(
        options,
        target=kept(options.target),
        positive_class=options.positive_class if kept(options.target) else None,
        time_column=kept(options.time_column),
        group_column=kept(options.group_column),
        column_types={name: kind for name, kind in options.column_types.items() if kept(name)},
    )
