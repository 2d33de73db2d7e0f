"""How much of a score is chance: the noise of its folds, and the luck of the best of many trials.

The interval is the corrected resampled t of Nadeau and Bengio (Machine Learning, 2003). Folds
share most of their training rows, so the variance of their mean is s²(1/k + test/train), not s²/k.
"""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist, median

import numpy as np

CONFIDENCE = 0.95
# Results do not say how their rows were split. More folds than this are taken for repeats of five
# folds, which errs towards a wide interval.
_MAX_PLAIN_FOLDS = 10
# Without folds, noise cannot be told from a real difference between trials. Their spread is then
# taken for noise up to this share of the score.
_USUAL_NOISE = 0.01


def margin(folds: Sequence[float]) -> float | None:
    """Half the interval of the mean of these folds' scores, or of their paired differences."""
    if (count := len(folds)) < 2:
        return None
    mean = sum(folds) / count
    deviation = math.hypot(*(fold - mean for fold in folds)) / math.sqrt(count - 1)
    test_to_train = 1 / (count - 1) if count <= _MAX_PLAIN_FOLDS else 1 / 4
    return _t_quantile(count - 1) * deviation * math.sqrt(1 / count + test_to_train)


def luck(scores: Sequence[float], folds: Sequence[Sequence[float]], count: int) -> float:
    """By how much the best of `count` trials is expected to flatter its parameters.

    `scores` and `folds` are those of the leading trials, highest first. Only trials that chance
    could have put first are its rivals, so a trial far ahead of the rest keeps its whole lead, and
    the best of many alike falls back to their middle.
    """
    if len(scores) < 2:
        return 0.0
    better = min(len(scores), max(2, count // 2))
    noise = _fold_noise(folds[:better])
    if noise is None:
        expected = np.array([_expected(place, count) for place in range(better)])
        expected -= expected.mean()
        slope = abs(float(expected @ scores[:better] / (expected @ expected)))
        noise = min(slope, _USUAL_NOISE * abs(scores[0]))
    rivals = [score for score in scores if score >= scores[0] - 2 * noise * _expected(0, count)]
    if len(rivals) == len(scores) < count:  # the rivals go on beyond those that are given
        return noise * _expected(0, count)
    return min(noise * _expected(0, len(rivals)), scores[0] - median(rivals))


def _fold_noise(folds: Sequence[Sequence[float]]) -> float | None:
    """The error of a trial's mean, less the part that all share because some folds are harder."""
    count = len(folds[0])
    table = np.array([trial for trial in folds if len(trial) == count])
    if count < 2 or len(table) < 2:
        return None
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    return math.hypot(*residuals.flat) / math.sqrt((len(table) - 1) * (count - 1) * count)


def _expected(place: int, count: int) -> float:
    """The highest (place 0), or a later one, of this many standard normal draws: Blom's formula."""
    return NormalDist().inv_cdf((count - place - 0.375) / (count + 0.25))


@cache
def _t_quantile(freedom: int) -> float:
    from scipy.special import stdtrit  # slow to import, and advice without folds never needs it

    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2))
