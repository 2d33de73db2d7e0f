"""One snapshot, read in the terms of the newest: its columns, its levels and its classes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ranking.fitting.labelled_rows import LabelledRows, read_labelled_rows
from ranking.runner.split_choice import event_dates
from ranking.tables import ColumnType, Layout, ReadOptions, Table, read_new_rows
from ranking.tables.cells.spelling import AsLevel, Spelling
from ranking.tables.new_rows.sources import open_source
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

_YEAR_AND_MONTH = r"(19|20)\d\d[-/.](0?[1-9]|1[0-2])\b"


@dataclass(frozen=True, eq=False)
class Snapshot:
    source: Any  # a frame, or a file's path
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str | None = None  # what the user calls a file that was sent


@dataclass(frozen=True, eq=False)
class SnapshotRows:
    features: pd.DataFrame  # every column of the newest snapshot: those that it lacks are empty
    truth: np.ndarray
    positions: np.ndarray  # among the snapshot's own rows
    columns: tuple[str, ...]  # the features that it has
    ids: np.ndarray | None  # a digest of the identifier columns, if it has them


def read_snapshot(snapshot: Snapshot, layout: Layout, classes: tuple[str, ...]) -> SnapshotRows:
    """Its labelled rows. An `InputError` says why it cannot be used, and quotes no cell."""
    with open_source(
        snapshot.source, layout, {}, snapshot.options, Limits.from_environment()
    ) as opened:
        present = set(opened.found)
    if layout.target not in present:
        raise InputError(f"It has no column {layout.target!r}.")
    features = {name: how for name, how in layout.features.items() if name in present}
    if 2 * len(features) < len(layout.features):
        raise InputError("It lacks most of the newest snapshot's columns.")
    ids = (
        {name: AsLevel() for name in layout.identifiers} if present >= {*layout.identifiers} else {}
    )
    try:
        rows = _read(snapshot, layout, features | ids, classes)
    except InputError:  # a column that held something else then counts as absent
        features = {n: how for n, how in features.items() if _reads(snapshot, layout, {n: how})}
        try:
            rows = _read(snapshot, layout, features | ids, classes)
        except InputError:
            raise InputError(
                f"Its {layout.target!r} is empty, or holds other values than the newest snapshot's."
            ) from None
    gaps = pd.Series([None] * len(rows.truth), dtype=object)
    columns = {
        name: rows.features[name].array if name in features else how.read(gaps)
        for name, how in layout.features.items()
    }
    digests = _digests(rows.features[list(ids)]) if ids else None
    frame = pd.DataFrame(columns, rows.features.index if rows.features.index.name else None)
    return SnapshotRows(frame, rows.truth, rows.positions, tuple(features), digests)


def latest_date(snapshot: Snapshot, table: Table) -> date | None:
    """That of its latest row, or the one date that all its rows bear."""
    for name in event_dates(table):
        if name in table.layout.dates:
            return table.features[name].max().date()
    for column in (each for each in table.columns if each.type == ColumnType.CONSTANT):
        layout = replace(table.layout, features={column.name: AsLevel()})
        piece = next(read_new_rows(snapshot.source, layout, snapshot.options, warn=str))
        text = piece.features[column.name].dropna().astype(str)[:1]
        with suppress(ValueError):
            if text.str.match(_YEAR_AND_MONTH).any():
                return pd.Timestamp(text.iloc[0]).date()
    return None


def _read(
    snapshot: Snapshot, layout: Layout, columns: Mapping[str, Spelling], classes: tuple[str, ...]
) -> LabelledRows:
    # That older rows have other levels and ranges is no news, so the warnings go nowhere.
    reading = replace(layout, features=columns)
    return read_labelled_rows(snapshot.source, reading, classes, snapshot.options, warn=str)


def _reads(snapshot: Snapshot, layout: Layout, columns: Mapping[str, Spelling]) -> bool:
    with suppress(InputError):
        reading = replace(layout, features=columns)
        return bool(list(read_new_rows(snapshot.source, reading, snapshot.options, warn=str)))
    return False


def _digests(frame: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()
