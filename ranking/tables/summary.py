"""What the training rows held in a column, to judge new rows by. It holds no row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ranking.tables.cells.parser import as_floats

UNUSUAL_SHARE = 0.05  # of the training values, at most so many are smaller than usual, or larger
_LONGEST_PLACEHOLDER = 12
_USUAL_FACTOR = 20  # of the median: a change of unit, such as cents for dollars, goes past it


@dataclass(frozen=True)
class ColumnSummary:
    missing: float | None = None  # the share of rows with no value, if that is known
    strays: tuple[str, ...] = ()  # words that stood in for a value, such as "unknown"
    commas: bool = False  # its numbers were written with commas

    levels: tuple[str, ...] = ()  # commonest first
    rare: float = 0  # the share of values that occur once, and so of new ones to expect

    bounds: tuple[float, ...] = ()  # the lowest and highest number, or date in microseconds
    sizes: tuple[float, ...] = ()  # the least and greatest usual magnitude, zeros aside
    whole: bool = False

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(sorted(self.levels))

    @cached_property
    def codes(self) -> dict[str, int]:
        """Each level's code in `dtype`."""
        return {level: code for code, level in enumerate(sorted(self.levels))}

    def within(self, values: np.ndarray, spans: float, margin: float = 0) -> np.ndarray:
        """Which lie in the range, once it is widened by so many times its width, or by `margin`."""
        low, high = self.bounds
        margin = max(margin, spans * (high - low or abs(high)))
        return (values >= low - margin) & (values <= high + margin)

    def is_ordinary(self, number: Any) -> bool:
        """Within the range, and zero or of the usual size."""
        least, greatest = self.sizes or (0, np.inf)
        is_inside = bool(self.bounds) and self.bounds[0] <= number <= self.bounds[1]
        return is_inside and (not number or least <= abs(number) <= greatest)

    def of_usual_size(self, values: np.ndarray) -> np.ndarray:
        least, greatest = self.sizes or (0, np.inf)
        return (np.abs(values) >= least) & (np.abs(values) <= greatest)


def summarise(column: pd.Series, strays: tuple[str, ...], commas: bool) -> ColumnSummary:
    """Of a column of the typed frame."""
    missing = float(column.isna().mean())
    if isinstance(column.dtype, pd.StringDtype):
        short = column[column.str.len() <= _LONGEST_PLACEHOLDER].value_counts()
        return ColumnSummary(missing, tuple(short.index[short > 1][:3]))
    if missing == 1:
        return ColumnSummary(missing, strays, commas)
    if isinstance(column.dtype, pd.CategoricalDtype):
        counts = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        levels, rare = tuple(counts.index[counts > 0]), float((counts == 1).sum() / counts.sum())
        return ColumnSummary(missing, strays, commas, levels, rare)

    values = as_floats(column.to_numpy())
    values = values[~np.isnan(values)]
    sizes: tuple[float, ...] = ()
    if column.dtype.kind == "f" and len(magnitudes := np.sort(np.abs(values[values != 0]))):
        shares = (UNUSUAL_SHARE, 0.5, 1 - UNUSUAL_SHARE)
        small, median, large = (float(magnitudes[int(q * len(magnitudes))]) for q in shares)
        sizes = (min(small, median / _USUAL_FACTOR), max(large, min(median * _USUAL_FACTOR, 1e308)))
    bounds, whole = (float(values.min()), float(values.max())), bool((values % 1 == 0).all())
    return ColumnSummary(missing, strays, commas, bounds=bounds, sizes=sizes, whole=whole)
