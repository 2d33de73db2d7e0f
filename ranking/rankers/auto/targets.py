"""What `auto` predicts: the square root of a regret, called a root.

The root keeps a few disasters from drowning the small gaps near the top. A comparison's level is
set apart from the differences within it, because the level depends on who took part: the better of
two weak algorithms has a regret of 0. So a missing result is neither good nor bad.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.rankers.evidence import Evidence

_PRIOR_WEIGHT = 0.3  # in groups: how hard a candidate with few results is drawn to the mean of all


@dataclass(frozen=True, eq=False)
class RegretTargets:
    levels: np.ndarray  # (rows,): centred on 0
    roots: np.ndarray  # (rows, candidates): less the row's level; NaN for what was not run
    usual: np.ndarray  # (candidates,): the mean of each one's roots

    @classmethod
    def of(cls, evidence: Evidence, emphasis: np.ndarray | float = 1) -> Self:
        roots, weights = np.sqrt(evidence.regrets), evidence.weights * emphasis
        levels, anchors = np.zeros(len(roots)), anchors_of(evidence.seen, weights)
        for _ in range(20):
            usual = column_means(roots - levels[:, None], weights)
            levels = np.sum(anchors * np.nan_to_num(roots - usual), axis=1)
            levels -= np.average(levels, weights=weights)
        return cls(levels, roots - levels[:, None], usual)


def anchors_of(seen: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(rows, candidates): each result's share in its row's level.

    The best known candidates set it. So when a newcomer beats them, that is to its credit, and not
    to the credit of their likes that were not run.
    """
    shares = seen * (weights @ seen) ** 2
    return shares / shares.sum(axis=1, keepdims=True)


def column_means(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted means over the known values."""
    overall = np.average(np.nanmean(values, axis=1), weights=weights)
    known = weights @ ~np.isnan(values)
    return (weights @ np.nan_to_num(values) + _PRIOR_WEIGHT * overall) / (known + _PRIOR_WEIGHT)


def centred(values: np.ndarray) -> np.ndarray:
    """Each row less its mean."""
    return values - np.nanmean(values, axis=1, keepdims=True)
