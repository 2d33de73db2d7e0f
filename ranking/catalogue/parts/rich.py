"""Use all that a table holds: many levels, dates and free text."""

import json
from copy import copy
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from ranking.catalogue.parts.features import (
    bounded,
    column_kind,
    date_parts,
    inner_folds,
    level_means,
)
from ranking.tables.cells.tokens import tokenisation


def target_columns(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The target as numbers, and as columns to average: standardised, or the commonest classes."""
    if np.asarray(y).dtype.kind == "f":
        y = np.asarray(y, float)
        return y, ((y - y.mean()) / (y.std() or 1))[:, None]
    y = pd.factorize(np.asarray(y))[0]  # by first row: what they are called has no say
    common = np.argsort(-np.bincount(y), kind="stable")[: 1 if y.max() == 1 else 10]
    return y, (y[:, None] == common).astype(float)


class Levels(BaseEstimator):
    """Indicators of the commonest levels; of a column with many, also its count and mean target."""

    def fit_transform(self, column: pd.Series, outputs: np.ndarray, folds: Any) -> np.ndarray:
        codes, levels = pd.factorize(column.astype(object).where(column.notna(), ""))
        self.levels_ = json.dumps(list(levels))  # one text is far quicker to save than many
        size = len(levels) + 1  # the last stands for an unseen level
        self.counts_ = np.bincount(codes, minlength=size)
        common = np.argsort(-self.counts_, kind="stable")[: min(len(levels), 12)]
        self.shown_ = common[: 1 if len(levels) == 2 else None]
        self.means_ = level_means(codes, outputs, size) if len(levels) > 4 else np.empty((size, 0))
        means = np.zeros((len(codes), self.means_.shape[1]))
        for train, held in folds if means.size else ():
            means[held] = level_means(codes[train], outputs[train], size)[codes[held]]
        # A rare level counts its other rows, as it will for a new row. A common one keeps its
        # count, since trees tell levels apart by it.
        counts = self.counts_[codes]
        return self._columns(codes, means, counts - (counts < 10))

    def transform(self, column: pd.Series) -> np.ndarray:
        levels = pd.Index(json.loads(self.levels_))
        codes = levels.get_indexer(column.astype(object).where(column.notna(), ""))
        return self._columns(codes, self.means_[codes], self.counts_[codes])

    def _columns(self, codes: np.ndarray, means: np.ndarray, others: np.ndarray) -> np.ndarray:
        counts = [np.log1p(others)] if len(self.counts_) > 21 else []
        return np.column_stack([codes[:, None] == self.shown_, means, *counts])


class Words(BaseEstimator):
    """Free text as its length, its main topics, and a ridge model's prediction from its words."""

    def fit_transform(self, column: pd.Series, outputs: np.ndarray, folds: Any) -> np.ndarray:
        token, longest = tokenisation(column.dropna())
        self.words_ = TfidfVectorizer(
            token_pattern=f"{token}|^$",
            ngram_range=(1, longest),
            min_df=2,
            max_features=30_000,
            sublinear_tf=True,
        )
        # Two more texts make sure of a vocabulary, whatever the column holds.
        words = self.words_.fit_transform([*column.fillna(""), "a b", "a b"])[:-2]
        topics = min(16, words.shape[1] - 1)
        self.topics_ = TruncatedSVD(topics, n_iter=2, random_state=0).fit(words)
        self.ridge_ = Ridge(2.0, solver="sparse_cg", tol=1e-2)
        centred, predicted = outputs - outputs.mean(axis=0), np.zeros(outputs.shape)
        for train, held in folds:
            fitted = self.ridge_.fit(words[train], centred[train])
            predicted[held] = fitted.predict(words[held]).reshape(len(held), -1)
        self.ridge_.fit(words, centred)
        return self._columns(column, words, predicted)

    def transform(self, column: pd.Series) -> np.ndarray:
        codes, texts = pd.factorize(column.fillna(""))  # an explanation repeats each many times
        words = self.words_.transform(texts)
        return self._columns(pd.Series(texts), words, self.ridge_.predict(words))[codes]

    def _columns(self, column: pd.Series, words: Any, predicted: np.ndarray) -> np.ndarray:
        length = np.log1p(bounded(column.fillna("").str.len()))
        return np.column_stack([length, self.topics_.transform(words), predicted])

    def __getstate__(self) -> dict[str, Any]:
        """The vocabulary as one text: a saved model would hold a file for each word."""
        state = dict(super().__getstate__())
        if "words_" in state:
            state["words_"] = copy(self.words_)
            state["words_"].vocabulary_ = "\n".join(self.words_.get_feature_names_out())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if words := state.get("words_"):
            words.vocabulary_ = {word: n for n, word in enumerate(words.vocabulary_.split("\n"))}
        super().__setstate__(state)


class RichColumns(TransformerMixin, BaseEstimator):
    """The typed frame as float32 with gaps, under the same index.

    What is learned from the target is cross-fitted: a training row gets it from other rows only,
    from earlier ones if the index is named "time", and from other groups if it is named "group".
    A target of floats is a quantity, and any other holds classes.
    """

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any) -> pd.DataFrame:
        y, outputs = target_columns(y)
        folds = inner_folds(X.index, y, 5)
        kinds: dict[str, Any] = {"level": Levels, "text": Words}
        self.encoders_ = {n: kinds[k]() for n, c in X.items() if (k := column_kind(c)) in kinds}
        encoded = [each.fit_transform(X[n], outputs, folds) for n, each in self.encoders_.items()]
        names = [name for name, _ in self._numbers(X.iloc[:0])]
        for name, block in zip(self.encoders_, encoded, strict=True):
            names += [f"{name} {place}" for place in range(block.shape[1])]
        self.names_ = json.dumps(names)
        return self._joined(X, encoded)

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return self._joined(X, [each.transform(X[name]) for name, each in self.encoders_.items()])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(json.loads(self.names_), object)

    def _numbers(self, X: pd.DataFrame) -> list[tuple[str, np.ndarray]]:
        parts = ("month", "day_of_week", "hour", "day_of_year")
        numbers = [(n, bounded(c)) for n, c in X.items() if column_kind(c) == "number"]
        dates = {n: date_parts(c, parts) for n, c in X.items() if column_kind(c) == "date"}
        numbers += [(f"{n} {part}", v) for n, date in dates.items() for part, v in date.items()]
        pairs = combinations(list(dates)[:4], 2)
        return numbers + [(f"{a} - {b}", dates[a]["days"] - dates[b]["days"]) for a, b in pairs]

    def _joined(self, X: pd.DataFrame, encoded: list[np.ndarray]) -> pd.DataFrame:
        numbers = (values for _, values in self._numbers(X))
        blocks = [block.reshape(len(X), -1) for block in (*numbers, *encoded)]
        return pd.DataFrame(np.hstack(blocks, dtype=np.float32), X.index, copy=False)
