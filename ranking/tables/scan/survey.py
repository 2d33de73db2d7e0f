"""The first pass over a table: a sample to infer from, and every value of the target."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ranking.tables.scan.reservoir import Reservoir
from ranking.tables.scan.rows import Rows, holds
from ranking.vocabulary.errors import InputError


@dataclass(frozen=True)
class Survey:
    rows: int
    sample: Mapping[str, pa.Array]  # without the columns that have neither a name nor a value
    head: pa.RecordBatch  # the first ten rows
    tail: pa.RecordBatch  # and the last
    # Each different cell of the target with its count, so that a rare class cannot be missed.
    # Counting stops when there are too many to be classes.
    target_cells: pa.Array
    target_counts: np.ndarray

    def labelled(self, target: str | None) -> Mapping[str, pa.Array]:
        """The sample without the odd row that has no target, such as a total, which misleads."""
        if target is None or not 0 < (blank := holds(self.sample[target], "")).mean() < 0.5:
            return self.sample
        return {name: cells.filter(~blank) for name, cells in self.sample.items()}


def survey(rows: Rows, target: str | None, size: int, most_values: int) -> Survey:
    reservoir = Reservoir(size)
    empty = set(rows.raw.unnamed) - {target}
    tally: Counter[object] = Counter()
    head = tail = None
    for batch, positions in rows:
        head = batch.take(np.arange(min(len(batch), 10))) if head is None else head
        tail = batch.take(np.arange(len(batch))[-10:])
        reservoir.add(batch, positions)
        empty = {name for name in empty if holds(batch[name], "").all()}
        if target is not None and len(tally) <= most_values:
            if pa.types.is_timestamp(batch[target].type):
                continue
            cells = batch[target].filter(~holds(batch[target], ""))
            found = pc.value_counts(cells)[: most_values + 1]
            values, counts = (field.to_pylist() for field in found.flatten())
            tally.update(dict(zip(values, counts, strict=True)))
    if head is None or tail is None:
        raise InputError("The table has column names but no rows. Check that it is complete.")

    names = list(rows.raw.names)
    while names[-1] in empty:
        names.pop()
    if len(rows.raw.unnamed) < len(rows.raw.names):  # without a header, a gap keeps its number
        names = [name for name in names if name not in empty]
    sample, _ = reservoir.sample()
    return Survey(
        rows=reservoir.seen,
        sample={name: sample[name] for name in names},
        head=head.select(names),
        tail=tail.select(names),
        target_cells=pa.array(list(tally), head[target].type if target else pa.string()),
        target_counts=np.array(list(tally.values()), np.int64),
    )
