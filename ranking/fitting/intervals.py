"""Conformal prediction intervals, from the errors of the out-of-fold predictions.

A small booster learns how large a row's error tends to be. Errors divided by that size are the
conformity scores (Lei and others, JASA 2018). They are calibrated apart in bands of the prediction
(Mondrian conformal prediction), so that low and high predictions are covered alike.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd

from ranking.catalogue.parts.rich import RichColumns
from ranking.runner.out_of_fold import OutOfFold
from ranking.tables import Table
from ranking.vocabulary.errors import InputError

_MOST_ROWS = 20_000
_FOLDS = 4
_BAND_ROWS = {10: 5000, 5: 1000, 2: 400}  # so many bands need so many rows
_BOOSTER = {
    **{"objective": "gamma", "learning_rate": 0.1, "num_leaves": 12, "min_child_samples": 40},
    **{"colsample_bynode": 0.6, "reg_lambda": 10, "max_bin": 63, "early_stopping_round": 10},
    **{"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1},
}


@dataclass(frozen=True, eq=False)
class HeldOutErrors:
    """Held-out training rows and their errors. They stay in memory, and are never saved."""

    features: pd.DataFrame
    truth: np.ndarray
    predicted: np.ndarray
    # Where folds of later rows or new entities were clearly harder: the predictions on those.
    harder: np.ndarray | None = None  # NaN for a row that they never held out

    @classmethod
    def of(cls, table: Table, found: OutOfFold, harder: OutOfFold | None) -> Self:
        chosen = np.sort(np.random.default_rng(0).permutation(len(found.rows))[:_MOST_ROWS])
        rows, on_harder = found.rows[chosen], None
        if harder:
            on_harder = pd.Series(harder.predictions, harder.rows).reindex(rows).to_numpy()
        parts = (table.features.iloc[rows], found.truth[chosen], found.predictions[chosen])
        return cls(*parts, on_harder)


@dataclass(frozen=True, eq=False)
class Intervals:
    encoder: Any
    boosters: list[Any]  # none, if all errors are of one size
    scores: list[np.ndarray]  # rows of (prediction, score): for familiar rows, and for others
    limits: tuple[float, float]  # that the target cannot pass

    @classmethod
    def calibrate(cls, found: HeldOutErrors) -> Self:
        errors = np.abs(found.truth - found.predicted)
        sizes, encoder, boosters = np.ones(len(errors)), None, list[Any]()
        if len(errors) >= 200 and (usual := errors.mean()) > 0:
            errors = np.minimum(errors, np.quantile(errors, 0.995)) / usual + 0.01
            features, encoder = found.features.reset_index(drop=True), RichColumns()
            encoded = encoder.fit_transform(features, np.log(errors))
            boosters, sizes = _cross_fit(np.column_stack([encoded, found.predicted]), errors)
        scores = [
            np.column_stack([each, (found.truth - each) / sizes])[~np.isnan(each)]
            for each in (found.predicted, found.harder)
            if each is not None
        ]
        return cls(encoder, boosters, scores, _limits(found.truth))

    def around(
        self, predicted: np.ndarray, features: pd.DataFrame, is_novel: np.ndarray, coverage: float
    ) -> np.ndarray:
        """(rows, 2). `is_novel` marks the rows that are like those of the harder folds."""
        sizes: Any = 1.0
        if self.boosters:
            matrix = np.column_stack([self.encoder.transform(features), predicted])
            sizes = np.mean([each.predict(matrix) for each in self.boosters], axis=0)[:, None]
        offsets = _offsets(self.scores[0], predicted, coverage)
        if is_novel.any():
            offsets[is_novel] = _offsets(self.scores[-1], predicted[is_novel], coverage)
        return np.clip(predicted[:, None] + sizes * offsets, *self.limits)


def check_coverage(coverage: Any) -> None:
    if not isinstance(coverage, Real) or not 0 < float(coverage) < 1:
        raise InputError(f"coverage is a share between 0 and 1, such as 0.9, not {coverage!r}.")


def _cross_fit(matrix: np.ndarray, errors: np.ndarray) -> tuple[list[Any], np.ndarray]:
    """Boosters, and each row's expected error by the one that did not learn from it."""
    fold = np.random.default_rng(0).permutation(len(errors)) % _FOLDS
    folds = [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(_FOLDS)]
    data = lightgbm.Dataset(matrix, errors, params=_BOOSTER)
    found: Any = lightgbm.cv(_BOOSTER, data, 150, folds, return_cvbooster=True)["cvbooster"]
    boosters = [lightgbm.Booster(model_str=each.model_to_string()) for each in found.boosters]
    sizes = np.empty(len(errors))
    for booster, (_, held) in zip(boosters, folds, strict=True):
        sizes[held] = booster.predict(matrix[held], num_threads=1)
    return boosters, sizes


def _offsets(scores: np.ndarray, predicted: np.ndarray, coverage: float) -> np.ndarray:
    """For each prediction, the least and the greatest score to allow."""
    if len(scores) < (needed := math.ceil((1 + coverage) / (1 - coverage) - 1e-6)):
        raise InputError(
            f"A coverage of {coverage:g} needs {needed:,} held-out rows, and the model had "
            f"{len(scores):,}. Ask for less, or fit it on more rows."
        )
    count = next(
        (n for n, rows in _BAND_ROWS.items() if len(scores) >= max(rows, 5 * n * needed)), 1
    )
    ordered = scores[np.argsort(scores[:, 0], kind="stable")]
    # Rows with equal predictions share a band, so a cut that would leave a thin one is dropped.
    cuts, start = list[float](), 0
    for cut in ordered[np.arange(1, count) * len(ordered) // count, 0]:
        if (end := int(np.searchsorted(ordered[:, 0], cut))) - start >= len(ordered) / count / 2:
            cuts, start = [*cuts, cut], end
    bands = np.split(ordered[:, 1], np.searchsorted(ordered[:, 0], cuts))
    windows = np.array([_window(np.sort(band), coverage) for band in bands])
    return windows[np.searchsorted(cuts, predicted, side="right")]


def _window(scores: np.ndarray, coverage: float) -> tuple[float, float]:
    """A short range that holds 0, and in which a new score falls with this probability.

    Few ranges are tried: the shortest of all would fit these scores better than new ones.
    """
    span = min(math.ceil(coverage * (len(scores) + 1) - 1e-9), len(scores) - 1)
    spare = len(scores) - 1 - span
    firsts = np.linspace(0, spare, 5).round().astype(int) if spare >= 10 else [spare // 2]
    lows, highs = np.minimum(scores[firsts], 0), np.maximum(scores[np.add(firsts, span)], 0)
    best = np.argmin(highs - lows)
    return lows[best], highs[best]


def _limits(truth: np.ndarray) -> tuple[float, float]:
    """Zero for a target that is never negative, and an end of the range at which rows pile up."""
    low, high = float(truth.min()), float(truth.max())
    at_low, at_high = (np.count_nonzero(truth == end) > 5 + len(truth) / 50 for end in (low, high))
    return low if at_low else 0.0 if low >= 0 else -np.inf, high if at_high else np.inf
