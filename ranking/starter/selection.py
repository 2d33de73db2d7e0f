"""Which tables enter the starter pack, at which sizes, and what is run on each."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranking.catalogue import Configuration, configurations
from ranking.catalogue.columns import Columns
from ranking.runner.dealing import FOLDS, SEED
from ranking.runner.folds import SMALL_TABLE, Splitter, make_folds
from ranking.runner.run import PROTOCOL
from ranking.tables import ReadOptions, Table, read_table
from ranking.tables.index import IndexEntry

ROWS = 5_000
LARGE_ROWS = 20_000
LARGE_TABLES = 20
PER_SYNTHETIC_GROUP = 4
WORKING_ROWS = 10_000  # a working table enters at this size, and whole if it is twice as large
HOLDOUT = "autogrd-holdout"  # one third of the rows is scored, which is enough on a large table

# On working tables, the rich entries meet these: the best of the others on large clean tables,
# and those that the probes' small sample flatters. The first few are cheap enough for any size.
_AT_ANY_SIZE = ("hist-boosting-leafwise", "xgboost-additive", "spline-logistic", "ridge-splines")
_CONTENDERS = (
    *_AT_ANY_SIZE,
    *("xgboost-deep", "xgboost-shallow", "logistic-ridge", "logistic-balanced", "ridge-tuned"),
    *("extra-trees-calibrated", "extra-trees-smooth", "stack-light", "stack-diverse", "mlp-small"),
)


@dataclass(frozen=True)
class Selected:
    entry: IndexEntry
    name: str
    rows: int
    protocol: str = PROTOCOL

    def read(self) -> Table:
        """The sample, as a table in its own right: its results say nothing of the larger one."""
        options = ReadOptions(target=self.entry.target, task=self.entry.task)
        table = read_table(self.entry.file, options, max_rows=self.rows)
        return replace(table, rows=len(table.target))

    def splitter(self, table: Table) -> Splitter:
        """The pack has fewer folds on its larger tables, since it runs every entry on each."""
        rows = np.arange(table.rows)
        if self.protocol == HOLDOUT:
            return Splitter(HOLDOUT, tuple(make_folds(table, rows, 3, seed=1)[-1:]))
        count = FOLDS if table.rows <= SMALL_TABLE else 3
        return Splitter(PROTOCOL, tuple(make_folds(table, rows, count, SEED)))

    def entries(self, table: Table) -> list[Configuration]:
        shape = (table.rows, table.features.shape[1], len(table.classes))
        advised = (entry for entry in configurations(table.task) if not entry.averaged_as)
        able = [entry for entry in advised if not entry.obstacle(*shape)]
        if self.protocol == PROTOCOL:
            return able
        plain = _CONTENDERS if self.rows <= LARGE_ROWS else _AT_ANY_SIZE
        return [entry for entry in able if entry.columns == Columns.RICH or entry.name in plain]


def select(entries: Sequence[IndexEntry], rows: Mapping[str, int]) -> list[Selected]:
    """Of a corpus: every real table, and a spread of each synthetic group's."""
    by_size = sorted(entries, key=lambda entry: (rows[entry.name], entry.name))
    real = [entry for entry in by_size if entry.origin != "synthetic"]
    synthetic = defaultdict(list)
    for entry in by_size:
        if entry.origin == "synthetic":
            synthetic[entry.group].append(entry)
    chosen = list(real)
    for group in synthetic.values():
        places = np.linspace(0, len(group) - 1, min(len(group), PER_SYNTHETIC_GROUP))
        chosen += [group[round(place)] for place in places]

    largest_of_group = {entry.group: entry.name for entry in real}
    large = sorted(largest_of_group.values(), key=lambda name: -rows[name])[:LARGE_TABLES]
    return [
        Selected(e, e.name, min(rows[e.name], LARGE_ROWS if e.name in large else ROWS))
        for e in chosen
    ]


def select_working(entries: Sequence[IndexEntry], rows: Mapping[str, int]) -> list[Selected]:
    """Large tables at two sizes, from which a ranker learns what more rows change."""
    selected = []
    for entry in entries:
        if rows[entry.name] > 2 * WORKING_ROWS:
            selected.append(Selected(entry, f"{entry.name}_sample", WORKING_ROWS, HOLDOUT))
        selected.append(Selected(entry, entry.name, rows[entry.name], HOLDOUT))
    return selected


def by_lot(items: Sequence[Selected]) -> list[Selected]:
    """So that a build that is stopped has measured a fair sample."""
    return sorted(items, key=lambda item: zlib.crc32(item.name.encode()))
