"""Find the rows of one snapshot in another, also where they were corrected in between.

Identifiers decide where they can. The same customers with mostly new values are new rows, and so
are rows that merely bear the same row number.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ranking.fitting.snapshots.reading import SnapshotRows

_DISTINCT = 0.9  # the share of distinct rows from which equal cells mean the same row
_RUN = 16  # else so many rows in a row must be equal
_OVERLAP = 0.1  # the share of equal rows from which nearly equal ones are corrections


@dataclass(frozen=True, eq=False)
class Fingerprints:
    cells: np.ndarray  # a digest of each cell: a column for each feature, and one for the target
    has_column: np.ndarray
    ids: np.ndarray | None

    @classmethod
    def of(cls, rows: SnapshotRows) -> Self:
        columns = [*(column for _, column in rows.features.items()), pd.Series(rows.truth)]
        cells = np.column_stack([_digests(column, place) for place, column in enumerate(columns)])
        return cls(cells, np.array([*rows.features.columns.isin(rows.columns), True]), rows.ids)


def places_in(rows: Fingerprints, other: Fingerprints) -> np.ndarray:
    """For each of `rows`, the place of its copy in `other`, or -1."""
    shared = rows.has_column & other.has_column
    ours, theirs = rows.cells[:, shared], other.cells[:, shared]
    features = [each[:, :-1].sum(axis=1) for each in (ours, theirs)]
    by_id = np.full(len(ours), -1)
    if rows.ids is not None and other.ids is not None:
        by_id = _matched(rows.ids, other.ids)
        if not (found := by_id >= 0).any():
            return by_id
        if np.mean(features[0][found] == features[1][by_id[found]]) >= 0.5:
            return by_id
    whole = [each.sum(axis=1) for each in (ours, theirs)]
    if len(pd.unique(features[0])) < _DISTINCT * len(ours) / _repeats(features[0]):
        return _matched_in_runs(*whole)
    places = _matched(*whole)
    if (by_id < 0).all():  # a corrected target
        places = _with_more(places, *features)
    if np.mean(places >= 0) >= _OVERLAP:
        exact = places
        for column in range(ours.shape[1]):
            rest = (whole[0] - ours[:, column], whole[1] - theirs[:, column])
            if len(pd.unique(rest[0])) >= _DISTINCT * len(pd.unique(whole[0])):
                places = _with_more(places, *rest)
        places = np.where(places == by_id, exact, places)  # a customer's newer values
    return places


def is_new(rows: SnapshotRows, earlier: Iterable[SnapshotRows]) -> np.ndarray:
    """Which rows are in none of the earlier snapshots, as they were or before a correction."""
    own, new = Fingerprints.of(rows), np.ones(len(rows.truth), bool)
    for each in earlier:
        places = places_in(Fingerprints.of(each), own)
        new[places[places >= 0]] = False
    return new


def _digests(column: pd.Series, salt: int) -> np.ndarray:
    if column.dtype.kind == "f":  # another export may write fewer digits
        fraction, exponent = np.frexp(column.to_numpy())
        column = pd.Series(np.ldexp(fraction.round(9), exponent) + 0.0)
    elif column.dtype.kind not in "iM":
        column = column.astype(object).fillna("").astype(str).str.strip().str.casefold()
    digests = pd.util.hash_pandas_object(column, index=False).to_numpy()
    return pd.util.hash_array(digests + np.uint64(salt))


def _repeats(keys: np.ndarray) -> int:
    """2 if the file simply holds every row twice, and mostly 1."""
    return int(pd.Series(keys).value_counts().min()) if len(pd.unique(keys)) > 100 else 1


def _matched(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The first of equal keys is paired with the first, the second with the second, and so on."""
    numbered = (
        pd.MultiIndex.from_arrays([keys, pd.Series(keys).groupby(keys).cumcount()])
        for keys in (theirs, ours)
    )
    return next(numbered).get_indexer(next(numbered))


def _with_more(places: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Pair by these keys the rows that have no partner yet."""
    free = np.setdiff1d(np.arange(len(theirs)), places)
    places, lone = places.copy(), places < 0
    places[lone] = np.append(free, -1)[_matched(ours[lone], theirs[free])]
    return places


def _matched_in_runs(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For columns of few values, where a row has many equals that are other cases."""
    places = np.full(len(ours), -1)
    if min(len(ours), len(theirs)) < _RUN:
        return places
    factors = pd.util.hash_array(np.arange(_RUN))
    runs = [np.lib.stride_tricks.sliding_window_view(k, _RUN) @ factors for k in (ours, theirs)]
    starts = _matched(*runs)
    found = np.flatnonzero(starts >= 0)
    for step in range(_RUN):
        places[found + step] = starts[found] + step
    return places
