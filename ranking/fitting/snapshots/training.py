"""From snapshots, oldest first, to the rows that one model learns from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ranking.fitting.budget import Budget
from ranking.fitting.report import HistoryReport
from ranking.fitting.settings import FitSettings
from ranking.fitting.snapshots.history import HistoryChoice, choose_history
from ranking.fitting.snapshots.reading import Snapshot, latest_date
from ranking.fitting.snapshots.stacking import ALL_COPIES, Stack, stack
from ranking.fitting.training_data import (
    TrainingData,
    prepared,
    read_training_data,
    read_whole_table,
)
from ranking.runner.dealing import FOLDS
from ranking.runner.folds import Splitter, times_by
from ranking.runner.split_choice import event_dates, has_copies, with_split
from ranking.tables import ReadOptions, Table
from ranking.tables.split import SplitRule
from ranking.vocabulary.errors import InputError

BEFORE_A_BREAK = "It came before the break."

_FEWEST_IN_A_FOLD = 40  # rows. Smaller periods are held out together
_ENOUGH_PERIODS = 4  # with fewer, a date column cuts the folds


def read_snapshots(
    snapshots: Sequence[Snapshot],
    settings: FitSettings,
    budget: Budget,
    withheld: Sequence[int] = (),
) -> TrainingData:
    """The newest decides the columns and the classes, and its options hold the target.

    Its rows at the positions `withheld` are left out.
    """
    if not isinstance(settings.sample_weight, str | None):
        raise InputError("With several snapshots, sample_weight must be the name of a column.")
    last = snapshots[-1]
    newest = read_whole_table(last.source, last.options, settings, last.name)
    if len(withheld):
        newest = _rows_of(newest, np.flatnonzero(~np.isin(newest.positions, withheld)))
    whole = stack(snapshots, newest, budget)
    order = _in_time_order(whole)
    table, period = _rows_of(whole.table, order), _periods(whole.period[order])
    choice = HistoryChoice()
    if period.max():
        data = prepared(table, table.positions, settings)
        objective = data.objective(settings)
        choice = choose_history(data.in_folds(Splitter("", ())), period, objective, budget)
    recency = choice.weights(period)
    kept, period = order[recency > 0], period[recency > 0]
    if len(kept) == newest.rows and not np.ptp(period):  # the newest snapshot alone
        data = prepared(newest, newest.positions, settings)
        return replace(
            data,
            table=with_split(data.table),
            snapshots=whole.snapshot[kept],
            history=_report(len(snapshots), whole, kept, choice),
        )
    table = _rows_of(whole.table, kept)
    table = replace(table, layout=table.layout.summarised(table.features))
    data = prepared(table, table.positions, settings)
    return replace(
        data,
        table=_with_folds(data.table, period - period.min()),
        recency=recency[recency > 0] if choice.decay < 1 else None,
        snapshots=whole.snapshot[kept],
        history=_report(len(snapshots), whole, kept, choice),
    )


def read_in_date_order(
    sources: Sequence[Any], options: ReadOptions, settings: FitSettings, budget: Budget
) -> TrainingData:
    """Files or frames that are read alike. Snapshots keep their places in the list as given."""
    if len(sources) == 1:
        return read_training_data(sources[0], options, settings)
    order = np.array(_date_order(sources, options, settings))
    data = read_snapshots([Snapshot(sources[place], options) for place in order], settings, budget)
    assert data.history and data.snapshots is not None
    rows, reasons = (
        tuple(each[n] for n in order.argsort())
        for each in (data.history.rows, data.history.reasons)
    )
    history = replace(data.history, rows=rows, reasons=reasons)
    return replace(data, snapshots=order[data.snapshots], history=history)


def _date_order(sources: Sequence[Any], options: ReadOptions, settings: FitSettings) -> list[int]:
    """The places of these files or frames, oldest first. Without dates, they stay as given."""

    def day(place: int) -> Any:
        snapshot = Snapshot(sources[place], options)
        try:
            return latest_date(snapshot, read_whole_table(snapshot.source, options, settings))
        except InputError:
            return None

    places = list(range(len(sources)))
    # Reading every file costs time, so they are sorted only if the last few are out of order.
    known = {place: day(place) for place in dict.fromkeys([0, *places[-2:]])}
    if None in known.values() or list(known.values()) == sorted(known.values()):
        return places
    days = [known.get(place) or day(place) for place in places]
    return places if None in days else sorted(places, key=days.__getitem__)


def _in_time_order(whole: Stack) -> np.ndarray:
    """Within a period by date, or else shuffled: the file's own order may be by anything."""
    dates = _date_column(whole.table, whole.period)
    random = np.random.default_rng(0).random(len(whole.period))
    within = np.nan_to_num(times_by(whole.table, dates), nan=-np.inf) if dates else random
    return np.lexsort([random, within, whole.period])


def _date_column(table: Table, period: np.ndarray) -> str | None:
    """One whose values rise from period to period."""
    for name in event_dates(table) if np.ptp(period) else ():
        if pd.Series(times_by(table, name)).corr(pd.Series(period), "spearman") > 0.7:
            return name
    return None


def _periods(first_seen: np.ndarray) -> np.ndarray:
    """Numbered from 0. Going back from the newest, one with few rows joins those before it."""
    _, codes, sizes = np.unique(first_seen, return_inverse=True, return_counts=True)
    ages, age, filled = np.zeros(len(sizes), int), 0, 0
    for place in reversed(range(len(sizes))):
        if filled >= _FEWEST_IN_A_FOLD and sizes[: place + 1].sum() >= _FEWEST_IN_A_FOLD:
            age, filled = age + 1, 0
        ages[place], filled = age, filled + sizes[place]
    return (age - ages)[codes]


def _with_folds(table: Table, period: np.ndarray) -> Table:
    """Each of the last periods is a fold, which is scored by a model of those before it."""
    if not period.max() or table.layout.split == SplitRule():  # the user asked for shuffled folds
        return with_split(table)
    dates, copies = _date_column(table, period), has_copies(table)
    if dates and period.max() + 1 < _ENOUGH_PERIODS and table.features[dates].nunique() > FOLDS:
        return with_split(table, SplitRule("time", dates, copies))
    table = with_split(table, SplitRule("snapshot", copies=copies))
    return replace(table, times=period.clip(period.max() - FOLDS).astype(float))


def _rows_of(table: Table, rows: np.ndarray) -> Table:
    features = table.features.iloc[rows]
    features = features if features.index.name else features.reset_index(drop=True)
    columns = {name: getattr(table, name) for name in ("target", "positions", "times", "groups")}
    parts = {name: column[rows] for name, column in columns.items() if column is not None}
    return replace(table, features=features, rows=len(rows), **parts)


def _report(count: int, whole: Stack, kept: np.ndarray, choice: HistoryChoice) -> HistoryReport:
    rows, before = (
        np.bincount(of, minlength=count) for of in (whole.snapshot[kept], whole.snapshot)
    )
    reasons = [
        "" if rows[n] else whole.left_out.get(n) or (BEFORE_A_BREAK if before[n] else ALL_COPIES)
        for n in range(count)
    ]
    kind = "break" if choice.start else "recent" if choice.decay < 1 else "all"
    return HistoryReport(kind, choice.decay, choice.gain, tuple(rows.tolist()), tuple(reasons))
