"""Predictions for datasets whose whole group was held out of the fit."""

import numpy as np

from ranking.rankers.evidence import Evidence
from ranking.rankers.ranker import Fit


def group_folds(evidence: Evidence, count: int, seed: int = 0) -> list[np.ndarray]:
    """A mask of the rows held out, for each fold. Needs two groups."""
    codes, group = np.unique(evidence.groups, return_inverse=True)
    fold = np.random.default_rng(seed).permutation(len(codes))[group] % count
    return [fold == number for number in np.unique(fold)]


def held_out_scores(fit: Fit, evidence: Evidence, folds: list[np.ndarray]) -> np.ndarray:
    """`fit` sees only the training rows, so all that it learns or chooses stays inside the fold."""
    scores = np.empty(evidence.scores.shape)
    for held in folds:
        scores[held] = fit(evidence[~held]).scores(evidence.features[held])
    return scores


def regrets_in_order(scores: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Each row's regrets in the predicted order. What was not run cannot be judged: NaN, last."""
    order = np.argsort(np.where(evidence.seen, -scores, np.inf), axis=1, kind="stable")
    return np.take_along_axis(evidence.regrets, order, axis=1)
