"""From a file or a data frame to a `Table`, in two passes.

The first learns how the table is written. The second counts, digests and samples it.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from ranking.tables.cells.arrow import as_series, matches
from ranking.tables.cells.inference import infer_spellings
from ranking.tables.cells.parser import parse
from ranking.tables.cells.spelling import AsLevel, Spelling
from ranking.tables.columns import roles, types
from ranking.tables.columns.leaks import leak_warnings
from ranking.tables.columns.target import Target, understand_target
from ranking.tables.columns.totals import find_totals
from ranking.tables.formats import Readable, open_table
from ranking.tables.scan.census import Census, hashes
from ranking.tables.scan.reservoir import Reservoir
from ranking.tables.scan.rows import Rows
from ranking.tables.scan.survey import Survey, survey
from ranking.tables.split import SplitRule, asked_split
from ranking.tables.summary import summarise
from ranking.tables.table import Column, ColumnType, Layout, ReadOptions, Table
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import counted, listed

MAX_ROWS = 50_000
_MAX_CELLS = 10_000_000  # a wide table keeps fewer rows,
_FEWEST_KEPT = 2_000  # but as many as the embedding takes


@dataclass(frozen=True)
class Findings:
    """All that the two passes learned."""

    rows: Rows
    survey: Survey
    target: Target | None
    time_column: str | None
    group_column: str | None
    split: SplitRule | None
    kept: Reservoir  # of the rows that have a target
    censuses: Mapping[str, Census]
    columns: tuple[Column, ...]
    warnings: tuple[str, ...]


def read_table(
    source: Readable,
    options: ReadOptions,
    *,
    name: str | None = None,
    max_rows: int | None = None,
    limits: Limits | None = None,
) -> Table:
    """Read a file of any supported format, or a pandas, Polars or Arrow frame.

    `name` is what the user calls a file that was sent. Of a long table, `max_rows` rows are kept:
    by default 50,000, or fewer if it is very wide. Raises `InputError` for what cannot be learned.
    """
    if options.target in (None, ""):
        raise InputError("No target was given. Name the column to predict.")
    limits = limits or Limits.from_environment()
    file = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    with open_table(source, options, limits) as raw:
        found = examine(Rows(raw), options, max_rows, limits)
        return build_table(found, PurePath(name).name if name else file)


def examine(rows: Rows, options: ReadOptions, max_rows: int | None, limits: Limits) -> Findings:
    raw = rows.raw
    name, time_column, group_column = roles.find_roles(rows, options)
    split = asked_split(options.split, time_column or group_column)
    usual_size = int(np.clip(_MAX_CELLS // len(raw.names), _FEWEST_KEPT, MAX_ROWS))
    options = replace(options, target=name, task=Task.parse(options.task) if options.task else None)
    first, chosen, spellings, notes = _first_pass(rows, options, usual_size, limits)
    target = None
    if name is not None:
        if options.version > 1 and (totals := find_totals(rows, first, spellings, name)):
            rows.leave_out(totals, name)
            first, chosen, spellings, notes = _first_pass(rows, options, usual_size, limits)
            notes.append(f"Left out {counted(len(totals), 'row')} of totals.")
        stated = chosen.get(name) or raw.declared.get(name)
        target = understand_target(name, first, spellings[name], stated, options, limits)
        notes += target.notes

    censuses = {name: Census(spelling) for name, spelling in spellings.items()}
    kept = _second_pass(rows, target, censuses, max_rows or usual_size)
    version = options.version
    columns = _columns(first, censuses, raw.declared, chosen, target, group_column, version)
    if rows.repeated_headers:
        notes.append(f"Skipped {counted(rows.repeated_headers, 'repeat')} of the header.")
    if dropped := first.rows - kept.seen - len(rows.totals):
        notes.append(f"Dropped {counted(dropped, 'row')} with no target.")
    told = (*raw.notes, *notes, *types.column_warnings(columns, censuses))
    return Findings(
        rows, first, target, time_column, group_column, split, kept, censuses, columns, told
    )


def build_table(found: Findings, file: str) -> Table:
    target, group = found.target, found.group_column
    assert target is not None
    sample, positions = found.kept.sample()
    layout = _layout(found, target, sample, file)
    rows = layout.rows
    spellings = {**({rows.column: rows.spelling} if rows else {}), **layout.features}
    cells = {name: as_series(sample[name], spelling) for name, spelling in spellings.items()}
    features = parse(cells, layout.features, rows)
    values = target.encode(sample[target.name])
    summaries = {
        name: summarise(column, tuple(found.censuses[name].examples), _has_commas(sample[name]))
        for name, column in features.items()
    }
    content_hash, schema_hash = hashes(found.censuses, target.name)
    return Table(
        features=features,
        target=values.astype(np.int64) if target.classes else values,
        task=target.task,
        layout=replace(layout, summaries=summaries),
        rows=found.kept.seen,
        positions=positions,
        classes=target.classes,
        labels=target.labels(found.rows.raw.untyped),
        times=features.index.to_numpy() if found.time_column else None,
        groups=roles.group_codes(group, found.censuses[group], sample[group]) if group else None,
        columns=found.columns,
        warnings=(*found.warnings, *leak_warnings(features, values, target.task, target.classes)),
        content_hash=content_hash,
        schema_hash=schema_hash,
    )


def _first_pass(
    rows: Rows, options: ReadOptions, size: int, limits: Limits
) -> tuple[Survey, dict[str, ColumnType | None], dict[str, Spelling], list[str]]:
    """With the user's types, each column's spelling, and notes of the guesses."""
    name = options.target
    # A class may be spelled in several ways, so the survey counts well past the limit.
    first = survey(rows, name, size, most_values=10 * limits.classes + 1000)
    first = replace(first, sample=first.labelled(name))
    chosen = types.chosen_types(options.column_types, list(first.sample))
    cells = dict(first.sample)
    if name is not None:
        cells[name] = pa.concat_arrays([cells[name], first.target_cells])
    return first, chosen, *infer_spellings(cells, rows.raw, options, chosen)


def _second_pass(
    rows: Rows, target: Target | None, censuses: Mapping[str, Census], size: int
) -> Reservoir:
    classes = len(target.classes) if target else 0
    reservoir = Reservoir(size, classes or 1)
    for batch, positions in rows:
        codes = None
        if target is not None:
            censuses[target.name].add(batch[target.name])
            values = target.encode(batch[target.name])
            if not (labelled := ~np.isnan(values)).any():
                continue
            if not labelled.all():
                batch, positions = batch.filter(labelled), positions[labelled]
            codes = values[labelled].astype(np.int64) if classes else None
        for name, census in censuses.items():
            if target is None or name != target.name:
                census.add(batch[name])
        reservoir.add(batch, positions, codes)
    return reservoir


def _columns(
    first: Survey,
    censuses: Mapping[str, Census],
    declared: Mapping[str, ColumnType],
    chosen: Mapping[str, ColumnType | None],
    target: Target | None,
    group_column: str | None,
    reader_version: int,
) -> tuple[Column, ...]:
    columns: list[Column] = []
    for name, census in censuses.items():
        cells, stated = first.sample[name], declared.get(name)
        column = types.judge_column(
            name, cells, census, first.rows, stated, not columns, reader_version
        )
        if target is not None and name == target.name:
            kind = types.PLAIN_TYPES[type(census.spelling)]
            as_classes = target.classes and kind == ColumnType.NUMERIC
            column = Column(name, ColumnType.CATEGORICAL if as_classes else kind, census.missing)
        elif name == group_column:
            column = replace(column, ignored=True, reason="it is the group column")
        elif name in chosen:
            aside = chosen[name] not in types.FEATURE_TYPES
            kind = chosen[name] or column.type
            column = Column(name, kind, census.missing, aside, "as asked" if aside else "")
        columns.append(column)

    if target is not None and sum(not column.ignored for column in columns) == 1:
        # With nothing else to learn from, 1, 2, 3… is a series' step rather than an id.
        for place, column in enumerate(columns):
            if column.reason == types.ROW_NUMBER:
                columns[place] = Column(column.name, ColumnType.NUMERIC, column.missing)
    return tuple(columns)


def _layout(found: Findings, target: Target, sample: pa.RecordBatch, file: str) -> Layout:
    raw, censuses = found.rows.raw, found.censuses
    time, group = found.time_column, found.group_column
    full = {name for name, census in censuses.items() if raw.untyped and not census.missing}
    features = {
        c.name: types.spelling_as(c.type, censuses[c.name].spelling, sample[c.name], c.name in full)
        for c in found.columns
        if not c.ignored and c.name != target.name
    }
    if not features:
        aside = [f"{c.name!r} ({c.reason})" for c in found.columns if c.ignored]
        raise InputError(
            f"No feature is left to learn from. Set aside: {', '.join(aside[:10])}. Give a column "
            "a type to keep it."
            if aside
            else f"The table has no column but its target, {listed([target.name])}. Add features, "
            "or set `delimiter` if the columns were not told apart."
        )
    kind = ColumnType.CATEGORICAL if target.classes else ColumnType.NUMERIC
    gapless = target.name in full and not found.rows.empty  # pandas gives an empty row a gap
    how = types.spelling_as(kind, target.spelling, found.survey.target_cells, gapless)
    if found.rows.repeated_headers and raw.header and isinstance(how, AsLevel):
        how = replace(how, missing=(*how.missing, raw.header[raw.names.index(target.name)].strip()))
    index = roles.group_spelling(censuses[group]) if group else None
    if time:
        index = roles.time_spelling(time, censuses[time])

    spellings = {time or group or "": index, **features, target.name: how}
    verbatim = [name for name in raw.names if _misread_by_pandas(spellings.get(name))]
    loader = raw.loader(file, verbatim) if file and raw.loader else ""
    return Layout(
        target=target.name,
        features=features,
        target_spelling=how,
        time_column=time,
        group_column=group,
        index_spelling=index,
        loader=loader,
        width=len(censuses),
        columns=tuple(censuses),
        identifiers=tuple(c.name for c in found.columns if c.type == ColumnType.ID),
        written_labels=target.written_labels(raw.untyped),
        totals=found.rows.totals,
        reader_version=target.reader_version,
        split=found.split,
    )


def _has_commas(cells: pa.Array) -> bool:
    return cells.type == pa.string() and bool(matches(cells[:2000], r"\d,\d").any())


def _misread_by_pandas(spelling: Spelling | None) -> bool:
    spelling = getattr(spelling, "of", spelling)
    return getattr(spelling, "decimal", ".") == "," or bool(getattr(spelling, "aliases", ()))
