"""A frame's columns as plain arrays, for the encoders that group rows by their values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd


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
                self._hashes[name] = self._hashed(name)
            keys = keys * np.uint64(1_000_003) + self._hashes[name]
        return keys

    def repeating(self, names: Iterable[str]) -> list[str]:
        """Those whose values recur, so that rows can be grouped by them."""
        columns = ((name, self.keys([name])) for name in names)
        return [name for name, keys in columns if 1 < len(pd.unique(keys)) <= len(keys) / 2]

    def _hashed(self, name: str) -> np.ndarray:
        if name in self.numbers:  # zero has two bit patterns, and a gap has many
            values = self.numbers[name]
            return pd.util.hash_array(np.where(np.isnan(values), np.inf, values + 0.0))
        codes, levels = pd.factorize(self.levels[name])
        return pd.util.hash_array(np.array([*levels, ""], object), categorize=False)[codes]


def places_in(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place among the sorted `known`, or the place after the last."""
    places = known[:-1].searchsorted(keys)
    return np.where(known[places] == keys, places, len(known))
