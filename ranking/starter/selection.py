"""Which tables of an index enter the starter pack, and how many rows of each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranking.tables import ReadOptions, Table, read_table
from ranking.tables.index import IndexEntry

ROWS = 5_000
LARGE_ROWS = 20_000
LARGE_TABLES = 20
PER_SYNTHETIC_GROUP = 4


@dataclass(frozen=True)
class Selected:
    entry: IndexEntry
    rows: int

    def read(self) -> Table:
        """The sample, as a table in its own right: its results say nothing of the larger one."""
        options = ReadOptions(target=self.entry.target, task=self.entry.task)
        table = read_table(self.entry.file, options, max_rows=self.rows)
        return replace(table, rows=len(table.target))


def select(entries: Sequence[IndexEntry], rows: Mapping[str, int]) -> list[Selected]:
    """Every real table and a spread of each synthetic group's, the smallest first."""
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
    selected = [
        Selected(entry, min(rows[entry.name], LARGE_ROWS if entry.name in large else ROWS))
        for entry in chosen
    ]
    return sorted(selected, key=lambda item: (item.rows, item.entry.name))
