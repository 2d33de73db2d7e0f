"""Which of a snapshot's new rows to keep from a model, so that it can be compared on them."""

import numpy as np

from ranking.fitting.training_summary import groups_of
from ranking.runner.dealing import copy_groups
from ranking.runner.folds import times_by
from ranking.tables import Table

_SHARE, _MAX_ROWS = 0.3, 3000


def rows_to_withhold(table: Table, new: np.ndarray) -> np.ndarray:
    """Some of the positions `new`: the latest rows, or else whole groups of rows, at random.

    The table has its split. Copies of a row, and the rows of one customer, are not parted.
    """
    rows, split, times = np.isin(table.positions, new), table.layout.split, table.times
    if times is None and split and split.goes_forward and split.column in table.features:
        times = times_by(table, split.column)
    groups = groups_of(table.layout, table.features) if table.groups is None else table.groups
    if groups is None:
        groups = copy_groups(table.features).to_numpy()
    draws = np.random.default_rng(0).random(groups.max() + 1)[groups]
    ranks = draws if times is None else _time_ranks(times) + draws
    wanted = min(int(_SHARE * rows.sum()), _MAX_ROWS)
    if not wanted:
        return np.empty(0, int)
    return table.positions[rows & (ranks >= np.sort(ranks[rows])[-wanted])]


def _time_ranks(times: np.ndarray) -> np.ndarray:
    return np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1]
