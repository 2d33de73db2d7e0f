"""One ridge model of all levels, a curve for each number, and the words and letters of texts."""

import json
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import HashingVectorizer

from ranking.catalogue.parts.column_arrays import ColumnArrays, places_in

_QUANTILES = np.linspace(0.005, 0.995, 9)
_PENALTIES = np.array([1.0, 5.0, 25.0, 125.0])
_ITERATIONS = 30
_TERMS = 2**17
_WORDS, _LETTERS = 3000, 120  # the characters of a text whose words, and whose letters, count
# What each kind of column is multiplied by. The larger it is, the less its weight is penalised.
INTERCEPT, CURVE, LEVEL, NUMBER_AS_LEVEL, TEXT = 10.0, 2.0, 2.0, 0.5, 1.5


def ridge_weights(design: Any, targets: Any, used: Any, penalties: Any) -> np.ndarray:
    """A ridge regression for each column of `targets`, on the rows that its column of `used` marks.

    They share the passes of one conjugate gradient descent, which costs little more than one.
    """
    scale = 1 / (design.power(2).T @ used + penalties)
    residual = design.T @ (used * targets)
    weights, direction = np.zeros_like(residual), scale * residual
    size = start = np.einsum("ij,ij->j", residual, direction) + 1e-30
    for _ in range(_ITERATIONS):
        change = design.T @ (used * (design @ direction)) + penalties * direction
        step = size / (np.einsum("ij,ij->j", direction, change) + 1e-30)
        weights += step * direction
        residual -= step * change
        before, size = size, np.einsum("ij,ij->j", residual, scale * residual) + 1e-30
        if (size < 1e-6 * start).all():
            break
        direction = scale * residual + size / before * direction
    return weights


def terms_of(column: Any) -> Any:
    codes, texts = pd.factorize(column)
    texts = [*texts, ""]
    shared = {"n_features": _TERMS // 2, "alternate_sign": False, "norm": None, "binary": True}
    words = HashingVectorizer(ngram_range=(1, 2), **shared)
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(4, 4), **shared)
    blocks = [
        v.transform([t[:n] for t in texts]) for v, n in ((words, _WORDS), (letters, _LETTERS))
    ]
    return sparse.hstack(blocks, "csr")[codes]


class LinearScores(BaseEstimator):
    """A training row's scores are cross-fitted, and one of the folds chooses the penalty."""

    def fit(self, arrays: ColumnArrays, outputs: np.ndarray, folds: Any) -> np.ndarray:
        rows, width = outputs.shape
        knots = pd.DataFrame(arrays.numbers).quantile(_QUANTILES).fillna(0)
        self.knots_ = knots.to_numpy(float).T
        self.levels_ = json.dumps([*arrays.levels, *arrays.repeating(arrays.numbers)])
        self.keys_ = [np.unique(arrays.keys([name])) for name in json.loads(self.levels_)]
        terms = [terms_of(column) for column in arrays.texts.values()]
        counts = [np.bincount(each.indices, minlength=_TERMS) for each in terms]
        self.terms_ = [np.flatnonzero(each > 1).astype(np.int32) for each in counts]
        self.rarity_ = [np.log1p(rows / each[each > 1]).astype(np.float32) for each in counts]
        design, centred = self._design(arrays, terms, np.float32), outputs - outputs.mean(axis=0)

        def weights(trains: list[Any], penalties: Any) -> np.ndarray:
            used = np.column_stack([np.bincount(train, minlength=rows) for train in trains])
            problems = (
                np.tile(centred, len(trains)),
                used.repeat(width, 1),
                penalties.repeat(width),
            )
            return ridge_weights(design, *(each.astype(np.float32) for each in problems))

        every = np.arange(rows)
        train, held = folds[-1] if folds else (every, every)
        tried = design[held] @ weights([train] * len(_PENALTIES), _PENALTIES)
        errors = tried.reshape(len(held), -1, width) - centred[held, None]
        penalty = _PENALTIES[np.sum(errors**2, axis=(0, 2)).argmin()]
        trains = [*(train for train, _ in folds), every]
        *others, own = np.hsplit(weights(trains, np.full(len(trains), penalty)), len(trains))
        self.weights_, scores = own.copy(), np.zeros(outputs.shape)
        for (_, held), each in zip(folds, others, strict=True):
            scores[held] = design[held] @ each
        return scores

    def transform(self, arrays: ColumnArrays) -> np.ndarray:
        """In double precision, so that rounding never moves a row across a tree's threshold."""
        terms = list(map(terms_of, arrays.texts.values()))
        return self._design(arrays, terms, float) @ self.weights_

    def _design(self, arrays: ColumnArrays, terms: list[Any], dtype: Any) -> Any:
        rows = len(next(iter({**arrays.numbers, **arrays.levels, **arrays.texts}.values())))
        places, values, width = [np.zeros(rows, int)], [np.full(rows, INTERCEPT)], 1
        for column, knots in zip(arrays.numbers.values(), self.knots_, strict=True):
            # A value is shared between the two knots that it lies between. A gap has its own place.
            position = np.interp(column, knots, np.arange(len(knots)))
            share, below = np.modf(np.where(np.isnan(position), len(knots), position))
            places += [width + below.astype(int), width + below.astype(int) + 1]
            values += [CURVE * (1 - share), CURVE * share]
            width += len(knots) + 2
        for name, keys in zip(json.loads(self.levels_), self.keys_, strict=True):
            places.append(width + places_in(keys, arrays.keys([name])))
            values.append(np.full(rows, NUMBER_AS_LEVEL if name in arrays.numbers else LEVEL))
            width += len(keys) + 1
        cells = (np.array(values, dtype).T.ravel(), np.array(places).T.ravel())
        blocks = [sparse.csr_array((*cells, np.arange(rows + 1) * len(places)), (rows, width))]
        for each, kept, rarity in zip(terms, self.terms_, self.rarity_, strict=True):
            weighed = sparse.csr_array(each[:, kept], dtype=dtype) * rarity
            blocks.append(weighed * (TEXT / np.sqrt(1e-9 + weighed.power(2).sum(axis=1)))[:, None])
        return sparse.hstack(blocks, "csr", dtype) if terms else blocks[0]
