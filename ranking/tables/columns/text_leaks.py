"""Find free text that states the outcome, such as a note that was written after the event."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ranking.tables.cells.numbers import AsNumber
from ranking.tables.cells.tokens import tokenisation

_ROWS = 1000
_CHARACTERS = 400  # from each end of a text
_FEW_LEVELS = 0.1  # as a share of the rows: such a column is judged by its levels instead
_PURITY = 0.98  # of the rows that hold a term, the share that must be of one class
_TERMS_FOR_A_CLASS = 5
_STATED_SHARE = 0.3  # of the rows, that must name their own class or value
_NUMBER = re.compile(r"\d[\d.,]*\d|\d")


def states_outcome(column: pd.Series, target: np.ndarray, classes: Sequence[str]) -> bool:
    """The rows come in random order. `target` holds numbers, or indices into `classes`."""
    if column.nunique() <= _FEW_LEVELS * len(column):
        return False
    # Rows of the rarer classes go first, so that enough of them are judged.
    order = pd.Series(target).groupby(target).cumcount().to_numpy() if classes else target * 0
    rows = np.argsort(order, kind="stable")[:_ROWS]
    texts = [
        (text if len(text) < 2 * _CHARACTERS else f"{text[:_CHARACTERS]} {text[-_CHARACTERS:]}")
        for text in column.iloc[rows].astype("string").fillna("").str.lower().tolist()
    ]
    if classes:
        return _tells_classes(texts, target[rows].astype(int), classes)
    # A number such as a year may be in every text, and so match by chance.
    values = target[rows]
    return _share_quoting(texts, values) > _STATED_SHARE + _share_quoting(texts, np.roll(values, 1))


def _share_quoting(texts: Sequence[str], values: np.ndarray) -> float:
    spellings = (AsNumber(), AsNumber(decimal=","))

    def quotes(text: str, value: float) -> bool:
        tolerance = 0.5 if abs(value) >= 100 else 0.005
        numbers = (how.value(found) for found in _NUMBER.findall(text)[:20] for how in spellings)
        return any(n is not None and abs(n - abs(value)) <= tolerance for n in numbers)

    return float(np.mean([quotes(*pair) for pair in zip(texts[:200], values, strict=False)]))


def _tells_classes(texts: Sequence[str], target: np.ndarray, classes: Sequence[str]) -> bool:
    """Whether a few terms sort nearly all rows into their classes, or many rows name their own."""
    token = re.compile(tokenisation(texts)[0])
    terms = [{*words, *map(" ".join, pairwise(words))} for words in map(token.findall, texts)]
    codes, known = pd.factorize(np.array([term for row in terms for term in sorted(row)], object))
    rows = np.repeat(np.arange(len(texts)), [len(row) for row in terms])
    counts, sizes = np.bincount(codes), np.bincount(target)

    told, named = np.full(len(texts), -1), 0
    for label in np.argsort(-sizes)[: min(20, np.count_nonzero(sizes))]:
        hits = np.bincount(codes[target[rows] == label], minlength=len(known))
        # Among thousands of terms, a rare one keeps to a single class by chance.
        is_sure = hits * np.log(len(texts) / sizes[label]) > np.log(100 * max(len(known), 1))
        pure = np.flatnonzero(is_sure & (hits >= _PURITY * counts))
        own = pure[known[pure] == " ".join(token.findall(classes[label].lower()))]
        named += hits[own].sum()
        for _ in range(_TERMS_FOR_A_CLASS if len(pure) else 0):
            gains = np.bincount(codes[told[rows] < 0], minlength=len(known))[pure]
            told[rows[codes == pure[gains.argmax()]]] = label

    rest = np.bincount(target[told < 0], minlength=1)
    errors = np.count_nonzero((told >= 0) & (told != target)) + rest.sum() - rest.max()
    minority = len(texts) - sizes.max()
    return bool(errors < 0.05 * minority or named > _STATED_SHARE * len(texts))
