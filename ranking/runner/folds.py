"""A table's folds: the protocol that `verify`, `fit` and anyone else can join."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ranking.runner.dealing import FOLDS, SEED, Fold, deal_folds, forward_folds, sample_of
from ranking.runner.run import PROTOCOL
from ranking.tables.cells.parser import as_floats
from ranking.tables.split import SplitRule
from ranking.tables.table import Table
from ranking.vocabulary.errors import InputError

SMALL_TABLE = 2000  # rows. Above that, `PROTOCOL` itself stands for three folds


@dataclass(frozen=True, eq=False, repr=False)
class Splitter:
    """A protocol's folds, as a scikit-learn `cv`."""

    protocol: str
    folds: tuple[Fold, ...]
    is_forward: bool = False  # each fold is later than the one before
    is_bagging: bool = False  # these are the folds whose boosters a model averages

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Fold]:
        needed = 1 + self.every_row().max()
        if X is not None and np.shape(X)[0] < needed:
            raise InputError(
                f"These folds reach row {needed:,}, but X has {np.shape(X)[0]:,}. Pass every row "
                "of the table that they were made for, those without a target too."
            )
        return iter(self.folds)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.folds)

    @property
    def order(self) -> list[int]:
        """In which the folds are fitted: in time, the latest says most."""
        return sorted(range(len(self.folds)), reverse=self.is_forward)

    def every_row(self) -> np.ndarray:
        return np.union1d(*self.folds[-1])

    def held_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The held-out rows in the order of fitting, and the fold of each."""
        held = [self.folds[fold][1] for fold in self.order]
        return np.concatenate(held), np.repeat(self.order, list(map(len, held)))

    def first(self, count: int) -> Self:
        """Only the folds that are fitted first."""
        folds = tuple(self.folds[fold] for fold in sorted(self.order[:count]))
        return replace(self, protocol=f"{self.protocol}-{count}of{len(self.folds)}", folds=folds)

    def learning_from(self, most: int) -> Self:
        """The same held-out rows, and a sample of each fold's training rows."""
        folds = ((train[sample_of(len(train), most)], held) for train, held in self.folds)
        return replace(self, folds=tuple(folds))

    def __repr__(self) -> str:
        return f"Splitter({self.protocol!r}, {len(self.folds)} folds)"


def protocol_of(table: Table) -> str:
    """Scores share a protocol only if they share their folds."""
    split = table.layout.split or SplitRule()
    name = PROTOCOL if table.rows <= SMALL_TABLE else f"{PROTOCOL}{FOLDS}"
    if table.times is not None or split.goes_forward:
        return f"{name}-time"
    if table.groups is not None or split.kind == "entity":
        return f"{name}-group"
    return f"{name}-copies" if split.copies else name


def folds_of(table: Table, seed: int = 0, rows: int | None = None) -> Splitter:
    """The protocol's folds of a whole table. Another seed, or a sample, has a longer name."""
    split, keyed = table.layout.split or SplitRule(), table
    if split.goes_forward and table.times is None:
        keyed = replace(table, times=times_by(table, split.column))
    elif split.kind == "entity":
        keyed = replace(table, groups=groups_by(table, split.column))
    elif split.copies:
        keyed = replace(table, groups=table.features.index.to_numpy())
    folds = make_folds(keyed, sample_of(len(table.target), rows, seed), FOLDS, SEED + seed)
    words = [protocol_of(table), f"seed{seed}" if seed else "", f"{rows}rows" if rows else ""]
    is_forward, protocol = keyed.times is not None, "-".join(filter(None, words))
    return Splitter(protocol, tuple(folds), is_forward, not (is_forward or split.is_cautious))


def times_by(table: Table, column: str) -> np.ndarray:
    return as_floats(table.features[column].to_numpy())


def groups_by(table: Table, column: str) -> np.ndarray:
    """A row with a gap there is a group of its own."""
    codes = pd.factorize(table.features[column])[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def splitter_for(table: Table) -> Splitter:
    """By row position in the user's own frame, where rows with no target are in no fold."""
    ours = folds_of(table)
    folds = ((table.positions[train], table.positions[test]) for train, test in ours.folds)
    return replace(ours, folds=tuple(folds))


def make_folds(table: Table, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
    """Folds of `rows`: forward in time, or else as `deal_folds` gives them."""
    if table.times is not None:
        return [
            (rows[past], rows[future]) for past, future in forward_folds(table.times[rows], count)
        ]
    return deal_folds(table.target, table.groups, rows, count, seed)
