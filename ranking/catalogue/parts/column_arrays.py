"""A frame's columns as plain arrays, for the encoders that group rows by their values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

KEY_FACTOR = np.uint64(1_000_003)


class ColumnArrays:
    """Numbers, levels and texts, each by its column's name."""

    def __init__(
        self, numbers: Mapping[str, Any], levels: Mapping[str, Any], texts: Mapping[str, Any]
    ) -> None:
        self.numbers, self.levels, self.texts = numbers, levels, texts
        self._hashes: dict[str, np.ndarray] = {}

    def keys(self, names: Iterable[str]) -> np.ndarray:
        """A hash for each row, which is equal for rows that agree in these numbers and levels."""
        keys: Any = np.uint64(0)
        for name in names:
            if name not in self._hashes:
                is_number = name in self.numbers
                column = self.numbers[name] if is_number else self.levels[name]
                self._hashes[name] = (hash_numbers if is_number else hash_levels)(column)
            keys = keys * KEY_FACTOR + self._hashes[name]
        return keys

    def repeating(self, names: Iterable[str]) -> list[str]:
        """Those whose values recur, so that rows can be grouped by them."""
        columns = ((name, self.keys([name])) for name in names)
        return [name for name, keys in columns if 1 < len(pd.unique(keys)) <= len(keys) / 2]


def hash_numbers(values: np.ndarray) -> np.ndarray:
    """Zero has two bit patterns, and a gap has many, so each is first made one."""
    return pd.util.hash_array(np.where(np.isnan(values), np.inf, values + 0.0))


def hash_levels(values: Any) -> np.ndarray:
    codes, levels = pd.factorize(values)
    return pd.util.hash_array(np.array([*levels, ""], object), categorize=False)[codes]


def places_in(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place among the sorted `known`, or the place after the last."""
    places = known[:-1].searchsorted(keys)
    return np.where(known[places] == keys, places, len(known))
