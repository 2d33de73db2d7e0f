"""Dealing rows into folds. A model's code carries this, so it knows nothing of tables.

The folds are those of scikit-learn's `TimeSeriesSplit`, `GroupKFold`, `StratifiedKFold` and `KFold`
with the same seed. They are dealt here because a protocol must not move with a library's version,
and because importing those classes takes longer than a whole profile.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ranking.vocabulary.errors import InputError

Fold = tuple[np.ndarray, np.ndarray]  # the rows to train on, and the rows to score

FOLDS = 5
SEED = 20_191_103  # no probe uses it


def bagging_folds(index: pd.Index, y: np.ndarray, seed: int, rows: int | None) -> list[Fold]:
    """Those whose boosters a model averages. Unless it goes by time, they are the protocol's."""
    groups = index.to_numpy() if index.name == "group" else None
    return deal_folds(y, groups, sample_of(len(y), rows, seed), FOLDS, SEED + seed)


def copy_groups(features: pd.DataFrame) -> pd.Index:
    """A number for each row, the same for its copies. As an index, it keeps them in one fold."""
    digests = pd.util.hash_pandas_object(features, index=False)
    return pd.Index(pd.factorize(digests)[0], name="group")


def sample_of(count: int, size: int | None, seed: int = 0) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(count)[:size])


def deal_folds(y: np.ndarray, groups: Any, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
    """By whole groups, stratified if `y` holds class codes, or plainly shuffled."""
    random, target = np.random.RandomState(seed % 2**32), y[rows]
    if groups is not None:
        fold_of = _by_group(groups[rows], count, random)
    elif y.dtype.kind != "f" and np.bincount(target).max() >= count:
        fold_of = _stratified(target, count, random)
    else:
        fold_of = _shuffled(len(rows), count, random)
    return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in np.unique(fold_of)]


def forward_folds(times: np.ndarray, count: int) -> Iterator[Fold]:
    """Rows of one moment stay together. A row with no time counts as the earliest."""
    moments, moment = np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)
    if len(moments) < 2:
        raise InputError("The time column has a single value. Name another one, or none.")
    count = min(count, len(moments) - 1)
    span = len(moments) // (count + 1)
    for start in range(len(moments) - count * span, len(moments), span):
        yield moment < start, (start <= moment) & (moment < start + span)


def _by_group(groups: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    # Numbered by first row, so that the folds do not depend on what the groups are called.
    group, names = pd.factorize(groups, use_na_sentinel=False)
    if len(names) < 2:
        raise InputError("The group column has a single value. Name another one, or none.")
    return _shuffled(len(names), count, random)[group]


def _stratified(target: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    """The rows are dealt round the folds, one class after another."""
    fold_of, dealt = np.empty(len(target), int), 0
    for label in pd.unique(target):
        members = np.flatnonzero(target == label)
        fold_of[members] = random.permutation(np.sort((dealt + np.arange(len(members))) % count))
        dealt += len(members)
    return fold_of


def _shuffled(size: int, count: int, random: np.random.RandomState) -> np.ndarray:
    fold_of = np.empty(size, int)
    fold_of[random.permutation(size)] = np.sort(np.arange(size) % count)
    return fold_of
