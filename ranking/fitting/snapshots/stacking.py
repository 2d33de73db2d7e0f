"""Snapshots as one table, in which every row stands once, in the period that brought it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ranking.fitting.budget import Budget
from ranking.fitting.labelled_rows import stacked
from ranking.fitting.schedule import affordable_rows
from ranking.fitting.snapshots.copies import Fingerprints, places_in
from ranking.fitting.snapshots.reading import Snapshot, SnapshotRows, read_snapshot
from ranking.tables import Table
from ranking.vocabulary.errors import InputError

_READING_SHARE = 0.2  # of the budget,
_ALWAYS_READ = 20_000  # once there are so many rows
_PASSES = 10  # a fit over snapshots goes over its rows about so many times as often as one booster
_MOST_WITHOUT_NEWS = 6  # cumulative snapshots in a row that add no row, before the rest are skipped
_COMPARED = 12  # a row is looked for in so many of the next snapshots

NOT_REACHED = "The budget went to newer snapshots."
ALL_COPIES = "Its rows are all in newer snapshots."


@dataclass(frozen=True, eq=False)
class Stack:
    table: Table  # in the newest snapshot's layout. `positions` are within each row's own snapshot
    snapshot: np.ndarray  # the place of the snapshot that each row's values come from
    period: np.ndarray  # the place of the earliest snapshot that held it
    left_out: dict[int, str]  # the reason, by a snapshot's place


@dataclass(eq=False)
class _Layer:
    place: int
    rows: SnapshotRows
    prints: Fingerprints
    origin: np.ndarray  # for each row, its newest copy's number among the kept rows of all layers
    is_kept: np.ndarray


def stack(snapshots: Sequence[Snapshot], newest: Table, budget: Budget) -> Stack:
    """From the newest backwards, as far as the budget reaches."""
    layers: list[_Layer] = []
    period, left_out = np.empty(0, int), dict[int, str]()
    most = max(_ALWAYS_READ, affordable_rows(newest, budget) // _PASSES)
    for place in reversed(range(len(snapshots))):
        is_late = len(period) > _ALWAYS_READ and budget.spent > _READING_SHARE * budget.seconds
        recent = layers[-_MOST_WITHOUT_NEWS:]
        if len(period) >= most or is_late:
            left_out[place] = NOT_REACHED
        elif len(recent) == _MOST_WITHOUT_NEWS and not any(each.is_kept.any() for each in recent):
            left_out[place] = ALL_COPIES
        else:
            try:
                rows = read_snapshot(snapshots[place], newest.layout, newest.classes)
            except InputError as reason:
                if not layers:
                    raise
                left_out[place] = str(reason)
                continue
            if not layers:  # without its rows of totals
                rows = _only(rows, np.isin(rows.positions, newest.positions))
            layers.append(layer := _layer(place, rows, layers, len(period)))
            period = np.append(period, np.zeros(layer.is_kept.sum(), int))
            period[layer.origin] = place
    return _joined(layers, period, newest, left_out)


def _layer(place: int, rows: SnapshotRows, newer: Sequence[_Layer], kept_so_far: int) -> _Layer:
    prints, origin = Fingerprints.of(rows), np.full(len(rows.truth), -1)
    for other in _to_compare(newer):
        if (origin < 0).any():
            places = places_in(prints, other.prints)
            origin = np.where((origin < 0) & (places >= 0), other.origin[places], origin)
    is_kept = origin < 0
    origin[is_kept] = kept_so_far + np.arange(is_kept.sum())
    return _Layer(place, rows, prints, origin, is_kept)


def _to_compare(newer: Sequence[_Layer]) -> Iterator[_Layer]:
    """The next ones, and the newest, which may be a whole export after many monthly ones."""
    yield from reversed(newer[-_COMPARED:])
    yield from newer[: len(newer) > _COMPARED]


def _only(rows: SnapshotRows, chosen: np.ndarray) -> SnapshotRows:
    ids = None if rows.ids is None else rows.ids[chosen]
    parts = (rows.features[chosen], rows.truth[chosen], rows.positions[chosen])
    return SnapshotRows(*parts, rows.columns, ids)


def _joined(
    layers: Sequence[_Layer], period: np.ndarray, newest: Table, left_out: dict[int, str]
) -> Stack:
    parts = [_only(layer.rows, layer.is_kept) for layer in layers]
    snapshot = np.repeat([layer.place for layer in layers], [len(part.truth) for part in parts])
    order = np.argsort(period, kind="stable")
    frames = [part.features for part in parts if len(part.truth)]
    features = stacked([frame.reset_index(drop=True) for frame in frames]).iloc[order]
    truth, positions = (
        np.concatenate([getattr(part, of) for part in parts])[order]
        for of in ("truth", "positions")
    )
    # Periods take the place of a time or group column, whose values need not span the files.
    layout = replace(newest.layout, loader="", totals=(), index_spelling=None)
    table = replace(
        newest,
        features=features.set_axis(pd.RangeIndex(len(order))),
        target=truth,
        layout=replace(layout, time_column=None, group_column=None),
        rows=len(order),
        positions=positions,
        times=None,
        groups=None,
    )
    return Stack(table, snapshot[order], period[order], left_out)
