"""A short cut for the commonest request of a service: one row of ordinary numbers."""

from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.cells.numbers import AsNumber
from ranking.tables.layout import Layout


def ordinary_numbers(source: Any, layout: Layout) -> dict[str, np.ndarray] | None:
    """The typed columns, if no cell of the row needs to be parsed, matched or warned of."""
    if type(source) is not pd.DataFrame or len(source) != 1 or layout.rows:
        return None
    if any(type(how) is not AsNumber or how.missing for how in layout.features.values()):
        return None
    row = dict(zip(source.columns.tolist(), source.to_numpy(object)[0], strict=True))
    for name in layout.features:
        cell: Any = row.get(name)
        known = layout.summaries.get(name)
        if type(cell) not in (int, float) or not (known and known.bounds and known.within(cell, 1)):
            return None
    if len(row) < source.shape[1]:  # two columns have one name
        return None
    return {name: np.array([row[name]], float) for name in layout.features}
