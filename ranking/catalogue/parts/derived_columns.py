"""Columns made from two others. Each kind proposes candidates, and computes those that are kept."""

import json
from itertools import combinations, product
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ranking.catalogue.parts.column_arrays import ColumnArrays, places_in
from ranking.catalogue.parts.features import level_means


class Arithmetic(BaseEstimator):
    """The sum, difference, product or ratio of two numbers."""

    def __init__(self, left: str, sign: str, right: str) -> None:
        self.left, self.sign, self.right = left, sign, right

    @classmethod
    def candidates(cls, arrays: ColumnArrays, ranked: list[str]) -> list[Self]:
        numbers = [name for name in ranked if name in arrays.numbers][:7]
        return [cls(a, sign, b) for a, b in combinations(numbers, 2) for sign in "+-*/"]

    def fit(self, arrays: ColumnArrays, outputs: np.ndarray, folds: Any) -> np.ndarray:
        return self.transform(arrays)

    def transform(self, arrays: ColumnArrays) -> np.ndarray:
        operation = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}[self.sign]
        with np.errstate(all="ignore"):
            values = operation(arrays.numbers[self.left], arrays.numbers[self.right])
        return values.clip(-1e30, 1e30)[:, None]

    def describe(self) -> str:
        sign = {"-": "−", "*": "×", "/": "÷"}.get(self.sign, self.sign)
        return f"{self.left} {sign} {self.right}"


class GroupMean(BaseEstimator):
    """A number's mean within each value of another column, and its distance from that mean."""

    def __init__(self, number: str, within: str) -> None:
        self.number, self.within = number, within

    @classmethod
    def candidates(cls, arrays: ColumnArrays, ranked: list[str]) -> list[Self]:
        numbers = [name for name in ranked if name in arrays.numbers][:6]
        levels = sorted(arrays.repeating(ranked[:12]), key=lambda name: name not in arrays.levels)
        return [cls(number, by) for number, by in product(numbers, levels[:5]) if number != by]

    def fit(self, arrays: ColumnArrays, outputs: np.ndarray, folds: Any) -> np.ndarray:
        self.keys_, codes = np.unique(arrays.keys([self.within]), return_inverse=True)
        means = pd.Series(arrays.numbers[self.number]).groupby(codes).mean()
        self.means_ = np.append(means, np.nan)
        return self.transform(arrays)

    def transform(self, arrays: ColumnArrays) -> np.ndarray:
        means = self.means_[places_in(self.keys_, arrays.keys([self.within]))]
        return np.column_stack([means, arrays.numbers[self.number] - means])

    def describe(self) -> str:
        return f"{self.number} against its mean by {self.within}"


class TargetMean(BaseEstimator):
    """The target's cross-fitted mean for a few columns together. Numbers count as levels."""

    def __init__(self, columns: str) -> None:
        self.columns = columns  # as JSON: one text is quicker to save than a list

    @classmethod
    def candidates(cls, arrays: ColumnArrays, ranked: list[str]) -> list[Self]:
        repeating = arrays.repeating(ranked[:16])
        alone = [(name,) for name in repeating if name in arrays.numbers]
        together = [*combinations(repeating[:8], 2), *combinations(repeating[:5], 3)]
        return [cls(json.dumps(names)) for names in (*alone, *together)]

    def fit(self, arrays: ColumnArrays, outputs: np.ndarray, folds: Any) -> np.ndarray:
        self.keys_, codes = np.unique(arrays.keys(json.loads(self.columns)), return_inverse=True)
        outputs, size = outputs[:, :3], len(self.keys_) + 1
        self.means_ = level_means(codes, outputs, size).astype(np.float32)
        means = np.zeros(outputs.shape)
        for train, held in folds:
            means[held] = level_means(codes[train], outputs[train], size)[codes[held]]
        return means

    def transform(self, arrays: ColumnArrays) -> np.ndarray:
        return self.means_[places_in(self.keys_, arrays.keys(json.loads(self.columns)))]

    def describe(self) -> str:
        return f"the target's mean by {' and '.join(json.loads(self.columns))}"
