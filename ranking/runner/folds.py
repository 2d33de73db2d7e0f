"""How the runner splits a table: the protocol that anyone can join."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, TimeSeriesSplit

from ranking.errors import InputError
from ranking.runner.run import MAX_ROWS, PROTOCOL
from ranking.sampling import sample_rows
from ranking.tables.table import Table
from ranking.tasks import Task

Fold = tuple[np.ndarray, np.ndarray]  # the rows to train on, and the rows to score

_SEED = 20_191_103  # no probe uses it


def protocol_of(table: Table) -> str:
    if table.times is not None:
        return f"{PROTOCOL}-time"
    return PROTOCOL if table.groups is None else f"{PROTOCOL}-group"


def runner_folds(table: Table) -> list[Fold]:
    rows = sample_rows(table.target, table.task, MAX_ROWS, _SEED)
    return make_folds(table, rows, 5 if len(rows) <= 2000 else 3, _SEED)


def make_folds(table: Table, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
    """Folds of `rows`: forward in time, by whole groups, stratified, or plainly shuffled."""
    if table.times is not None:
        splits = _forward_in_time(table.times[rows], count)
    elif table.groups is not None:
        splits = _by_group(table.groups[rows], count, seed)
    else:
        splits = _shuffled(table.target[rows], table.task, count, seed)
    return [(rows[train], rows[test]) for train, test in splits]


def _forward_in_time(times: np.ndarray, count: int) -> list[Fold]:
    """Rows of one moment stay together. A row with no time counts as the earliest."""
    moments, moment = np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)
    if len(moments) < 3:
        raise InputError("The time column has fewer than 3 values. Name another one, or none.")
    return [
        (np.flatnonzero(moment <= past[-1]), np.flatnonzero(np.isin(moment, future)))
        for past, future in TimeSeriesSplit(min(count, len(moments) - 1)).split(moments)
    ]


def _by_group(groups: np.ndarray, count: int, seed: int) -> list[Fold]:
    # Numbered by first row, so that the folds do not depend on what the groups are called.
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) < 2:
        raise InputError("The group column has a single value. Name another one, or none.")
    splitter = GroupKFold(min(count, len(first)), shuffle=True, random_state=seed)
    return list(splitter.split(groups, groups=first[group]))


def _shuffled(target: np.ndarray, task: Task, count: int, seed: int) -> list[Fold]:
    stratify = task == Task.CLASSIFICATION and np.bincount(target).max() >= count
    splitter = (StratifiedKFold if stratify else KFold)(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # a class may have fewer rows than folds
        return list(splitter.split(target, target))


@dataclass(frozen=True, eq=False, repr=False)
class Splitter:
    """The runner's folds as a scikit-learn `cv`, by row position in the user's own frame.

    Rows with no target, and rows outside the runner's sample, are in no fold.
    """

    protocol: str
    folds: tuple[Fold, ...]

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Fold]:
        needed = 1 + max(max(train.max(), test.max()) for train, test in self.folds)
        if X is not None and np.shape(X)[0] < needed:
            raise InputError(
                f"These folds reach row {needed:,}, but X has {np.shape(X)[0]:,}. Pass every row "
                "of the table that they were made for, those without a target too."
            )
        return iter(self.folds)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.folds)

    def __repr__(self) -> str:
        return f"Splitter({self.protocol!r}, {len(self.folds)} folds)"


def splitter_for(table: Table) -> Splitter:
    folds = ((table.positions[train], table.positions[test]) for train, test in runner_folds(table))
    return Splitter(protocol_of(table), tuple(folds))
