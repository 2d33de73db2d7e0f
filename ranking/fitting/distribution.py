"""How one column's values were distributed over the training rows: counts, and never a row."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from ranking.tables.cells.parser import as_floats

_BINS, _FEWEST_IN_A_BIN = 32, 5
_MOST_WORDS, _FEWEST_TEXTS = 100, 10
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Distribution:
    """Numbers, dates (in microseconds) and texts' lengths fall in bins. Levels are counted."""

    kind: Literal["number", "date", "text", "level"]
    missing: int
    counts: tuple[int, ...] = ()
    values: tuple[Any, ...] = ()  # each bin's mean, or the levels in order of their mean target
    cuts: tuple[float, ...] = ()  # between the bins
    bounds: tuple[float, ...] = ()  # the least and the greatest
    words: tuple[tuple[str, int], ...] = ()  # the commonest, and how many texts hold each
    group_correlation: float = 0.0  # between two rows of one group

    @classmethod
    def of(cls, column: pd.Series, target: np.ndarray, groups: np.ndarray | None) -> Self:
        missing = int(column.isna().sum())
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = pd.Series(target).groupby(column.array, observed=True).agg(["sum", "size"])
            # Shrunk towards the mean, so that rare levels do not take both ends.
            lift = (levels["sum"] - levels["size"] * target.mean()) / (levels["size"] + 10)
            counts = levels["size"].iloc[np.argsort(lift.to_numpy(), kind="stable")]
            found = cls("level", missing, tuple(counts.tolist()), tuple(counts.index))
        elif isinstance(column.dtype, pd.StringDtype):
            common = texts_by_word(column).most_common(_MOST_WORDS)
            words = tuple(pair for pair in common if pair[1] >= _FEWEST_TEXTS)
            found = cls("text", missing, words=words, **_binned(measured(column)))
        else:
            kind: Any = "date" if column.dtype.kind == "M" else "number"
            found = cls(kind, missing, **_binned(measured(column)))
        if groups is None:
            return found
        return replace(found, group_correlation=_correlation(found.ranks(column), groups))

    @property
    def filled(self) -> int:
        return sum(self.counts)

    @property
    def rows(self) -> int:
        return self.missing + self.filled

    def bins(self, column: pd.Series) -> np.ndarray:
        """Each cell's place in `counts`: -1 for a gap, and `len(counts)` for an unseen level."""
        if self.kind == "level":
            places = pd.Index(self.values, object).get_indexer(column.cat.categories)
            return np.append(np.where(places < 0, len(self.counts), places), -1)[column.cat.codes]
        numbers = measured(column)
        return np.where(np.isnan(numbers), -1, np.searchsorted(self.cuts, numbers))

    def ranks(self, column: pd.Series) -> np.ndarray:
        """Of training cells: the share of rows that come before each. Gaps come first."""
        counts = np.array([self.missing, *self.counts])
        return ((counts.cumsum() - counts / 2) / self.rows)[self.bins(column) + 1]

    def at(self, ranks: np.ndarray, random: np.random.Generator) -> Any:
        """Typical cells at these ranks, as a column of the typed frame."""
        places = np.searchsorted(np.cumsum([self.missing, *self.counts]), ranks * self.rows)
        cells = np.array([None, *self.values], object)[places]
        if self.kind == "level":
            return pd.Categorical(cells)
        if self.kind == "text":
            return pd.array([n and self._text(n, random) for n in cells], "string")
        numbers = cells.astype(float)
        return numbers.astype("datetime64[us]") if self.kind == "date" else numbers

    def _text(self, length: float, random: np.random.Generator) -> str:
        words, counts = zip(*self.words or [("x", 1)], strict=True)
        drawn = random.choice(words, int(length) // 2 + 1, p=np.divide(counts, sum(counts)))
        return " ".join(drawn)[: int(length)]


def measured(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, pd.StringDtype):
        return column.str.len().to_numpy(float, na_value=np.nan)
    return as_floats(column.to_numpy())


def texts_by_word(column: pd.Series) -> Counter[str]:
    texts = column.dropna()
    return Counter(word for text in texts for word in dict.fromkeys(_WORD.findall(text.lower())))


def _binned(numbers: np.ndarray) -> dict[str, Any]:
    """Bins of about equally many rows. A common value has a bin of its own."""
    distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if not len(distinct):
        return {}
    size = max(counts.sum() / _BINS, _FEWEST_IN_A_BIN)
    opens = np.diff((counts.cumsum() - counts) // size, prepend=-1) > 0
    starts = np.flatnonzero(opens | (counts >= size))
    sizes = np.add.reduceat(counts, starts)
    means = np.add.reduceat(
        distinct * (counts / sizes.repeat(np.diff([*starts, len(counts)]))), starts
    )
    return {
        "counts": tuple(sizes.tolist()),
        "values": tuple((means if (distinct % 1).any() else means.round()).tolist()),
        "cuts": tuple((distinct[starts[1:] - 1] / 2 + distinct[starts[1:]] / 2).tolist()),
        "bounds": (float(distinct[0]), float(distinct[-1])),
    }


def _correlation(values: np.ndarray, groups: np.ndarray) -> float:
    centred, sizes = values - values.mean(), np.bincount(groups)
    pairs, squares = sizes @ (sizes - 1), centred @ centred
    if not pairs or squares < 1e-12:
        return 0.0
    products = (np.bincount(groups, centred) ** 2).sum() - squares
    return float(np.clip(products / pairs / (squares / len(values)), 0, 1))
