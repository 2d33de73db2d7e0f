"""Checking a table, sampling it, and putting its values in a form that the forest can take."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ranking.profiles.embedding.splits import TARGET_STEPS, TIE
from ranking.tables.sampling import sample_rows
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

MAX_ROWS = 20_000  # memory grows with the square of the rows, and time with their fourth power
_LARGEST_FEATURE = 1e30  # well inside float32
_OUTLIER_SPREADS = 256


def prepare(
    X: ArrayLike, y: ArrayLike, task: Task, max_rows: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Float32 features of the sampled rows, and their class numbers or target steps."""
    if not isinstance(max_rows, Integral) or max_rows < 2:
        raise InputError(f"max_rows must be a whole number of at least 2, not {max_rows!r}.")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise InputError(f"seed must be a whole number from 0 to 2**32 - 1, not {seed!r}.")
    features = _checked_features(X)
    target = _checked_target(y, task, len(features))

    rows = sample_rows(target, task, max_rows, seed)
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"A graph of {len(rows):,} rows is too large. Set max_rows to {MAX_ROWS:,} or fewer."
        )
    target = target[rows] if task == Task.CLASSIFICATION else target_steps(target[rows])
    return single_precision(features[rows]), target


def single_precision(features: np.ndarray) -> np.ndarray:
    """The features as float32, which is what scikit-learn's trees see.

    A column that would overflow, or lose most of its distinct values, is replaced by its ranks:
    a tree needs little more than their order.
    """
    columns = np.array(features.T, dtype=np.float64, order="C")
    for column in columns:
        known = ~np.isnan(column)
        values = np.unique(column[known])
        if len(values) and not _fits_single_precision(values):
            column[known] = np.searchsorted(values, column[known])
    return columns.astype(np.float32).T


def _fits_single_precision(sorted_values: np.ndarray) -> bool:
    if np.abs(sorted_values).max() > _LARGEST_FEATURE:
        return False
    gaps = np.diff(sorted_values.astype(np.float32))
    return bool(2 * np.count_nonzero(gaps > TIE) >= len(gaps))


def target_steps(target: np.ndarray) -> np.ndarray:
    """A numeric target as whole numbers from 0 to `TARGET_STEPS`.

    Sums of these are exact, so neither the target's unit nor the order of additions can decide
    between two splits.
    """
    quarter = target / 4  # differences of the largest floats would overflow
    distinct = np.unique(quarter)
    low, high = np.quantile(distinct, [0.1, 0.9], method="nearest").tolist()
    if high > low:
        # One wild value must not squeeze all the others into a single step.
        reach = _OUTLIER_SPREADS * (high - low)
        quarter = quarter.clip(low - reach, high + reach)
    shares = (quarter - quarter.min()) / (np.ptp(quarter) or 1.0)
    return np.rint(shares * TARGET_STEPS).astype(np.int64)


def _checked_features(X: ArrayLike) -> np.ndarray:
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix. Pass X.toarray().")
    features = _numbers(X, "X must be a table of numbers. Encode text and dates first")
    if features.ndim != 2:
        raise InputError(
            f"X must have the shape (rows, features), not {features.shape}. "
            "For a single feature, pass X.reshape(-1, 1)."
        )
    if len(features) < 2 or features.shape[1] < 1:
        raise InputError(f"X needs at least 2 rows and 1 feature: its shape is {features.shape}.")
    return features


def _checked_target(y: ArrayLike, task: Task, rows: int) -> np.ndarray:
    given = np.asarray(y)
    if given.shape not in {(rows,), (rows, 1)}:
        raise InputError(
            f"y must hold one value for each of X's {rows:,} rows, but its shape is {given.shape}."
        )
    if task == Task.CLASSIFICATION:
        target = _class_numbers(given.ravel())
    else:
        problem = "For regression, y must be numbers. For labels, use task='classification'"
        target = _numbers(given.ravel(), problem).astype(np.float64)
        _refuse_gaps(~np.isfinite(target))
    if target.min() == target.max():
        raise InputError("y has one value only, so there is nothing to learn. Check the target.")
    return target


def _class_numbers(labels: np.ndarray) -> np.ndarray:
    if labels.dtype == object:
        texts = labels.astype(str)  # labels of mixed types cannot be sorted
        is_text = np.array([isinstance(label, str) for label in labels])
        _refuse_gaps(np.isin(texts, ("None", "nan", "<NA>", "NaT")) & ~is_text)
        labels = texts
    elif labels.dtype.kind == "f":
        _refuse_gaps(~np.isfinite(labels))
    classes, numbers = np.unique(labels, return_inverse=True)
    if labels.dtype.kind == "f" and np.any(classes % 1) and 2 * len(classes) > len(labels):
        raise InputError(
            f"y looks continuous: {len(classes):,} distinct numbers in {len(labels):,} rows. "
            "Use task='regression'."
        )
    return numbers.astype(np.int64)


def _refuse_gaps(gaps: np.ndarray) -> None:
    if gaps.any():
        raise InputError(
            f"y is missing or infinite in {gaps.sum():,} of {len(gaps):,} rows, first at position "
            f"{gaps.argmax()}. Drop those rows."
        )


def _numbers(values: ArrayLike, problem: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"found {array.dtype}")
        return array if array.dtype.kind in "biuf" else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{problem} ({error}).") from None
